"""An event: a change in masked words, as the desktop, the notifiers, `ait watch` and `ait wait` all get it."""

import json

import msgspec
from msgspec import Struct

from ait.capture.agent import State
from ait.errors import AitError
from ait.facts.turns import TestStatus
from ait.monitor.alerts.changes import EventKind, Transition
from ait.monitor.alerts.words import AlertWords
from ait.monitor.sources import Source
from ait.text import counted, one_line

_LONGEST = 300
_NEWS = {
    EventKind.WAITING: "is waiting",
    EventKind.FINISHED: "has finished",
    EventKind.ERROR: "hit an error",
    EventKind.CONCERN: "has a new concern",
    EventKind.ENDED: "has ended",
}


class Event(Struct, frozen=True, kw_only=True):
    """Its fields are the keys of its JSON. Each text is one plain line."""

    event: EventKind | None
    host: str | None = None
    pane: str
    agent: str
    project: str
    detail: str = ""
    tests: TestStatus | None = None
    state: State | None = None
    branch: str = ""
    socket: str | None = None
    asks: str | None = None
    concerns: int = 0
    concern: str | None = None
    review: str | None = None
    time: int = 0
    title: str
    summary: str = ""

    @property
    def body(self) -> str:
        return "\n".join(filter(None, [self.summary, self.concern]))

    @property
    def line(self) -> str:
        pane = f"{self.host}:{self.pane}" if self.host else self.pane
        return "  ".join(filter(None, [pane, self.title, self.summary, self.concern]))

    def as_json(self) -> str:
        """One line of ASCII."""
        return json.dumps(msgspec.to_builtins(self))


def event_of(change: Transition, source: Source) -> Event:
    """It may block."""
    from ait.privacy.masking import mask

    row, agent, kind = change.row, change.row.agent, change.kind
    # Without the facts, the record's last words are those of an earlier turn.
    said = "" if kind is EventKind.ENDED else agent.verdict.detail if change.lacks_facts else row.doing
    try:
        words = source.masked_words(agent, said)
    except AitError:
        words = AlertWords()  # Only its own machine knows all of its secrets.
    detail, concern = (one_line(mask(text), _LONGEST) for text in (words.detail, words.concern))
    project, branch = one_line(mask(agent.project)), one_line(mask(agent.branch))
    news = _NEWS[kind] if kind else f"is {agent.verdict.state}"
    has_facts = row.recorded.overview is not None and not change.lacks_facts
    return Event(
        event=kind,
        host=row.host or None,
        pane=agent.pane.id,
        agent=agent.name,
        project=project,
        detail=detail,
        tests=row.overview.tests.status if has_facts else TestStatus.UNKNOWN if agent.session else None,
        state=None if kind is EventKind.ENDED else agent.verdict.state,
        branch=branch,
        socket=None if row.host else agent.source or None,
        asks=(detail or None) if has_facts and said == row.asks else None,
        concerns=row.badge.standing,
        concern=concern or None,
        review=row.review_word or None,
        time=round(change.at),
        title=one_line(f"{agent.name} {news}: {project}" + (f" on {row.host}" if row.host else "")),
        summary=summary(change, detail),
    )


def summary(change: Transition, detail: str) -> str:
    """The facts first. The agent's own account follows only if it has been checked, and nothing speaks against it."""
    row = change.row
    facts = [
        "" if change.lacks_facts else row.tests,
        f"✗ {counted(row.badge.standing, 'concern')}" if row.badge.standing else "",
        "unchecked" if row.problem or change.lacks_facts else "",
        row.review_word if row.reviewing else row.review_word and f"review: {row.review_word}",
    ]
    if change.lacks_facts:
        is_doubted = row.agent.session is not None
    else:
        is_doubted = row.agent.verdict.state is State.IDLE and row.in_trouble and not row.asks
    return " · ".join(filter(None, [*facts, "" if is_doubted else detail]))
