"""Carries out what the user decided in the picker. The clipboard is the only way from a concern to an agent."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from ait import clipboard, config
from ait.capture.agent import Agent
from ait.capture.repo import files, git
from ait.concerns import Concern, Status
from ait.config import Settings
from ait.store import Advice, Review, ReviewOutcome, Store
from ait.text import counted, one_line, plain
from ait.tmux.server import Tmux, TmuxError

PREAMBLE = "A second look at your work raised the points below. Check each one, then fix it or tell me why it is wrong."
ANSWER_PREAMBLE = "I asked for a second opinion on your work. Weigh it, then act on it or tell me why it is wrong."


class ConcernKeeper(Protocol):
    """Holds an agent's concerns, on the agent's machine."""

    def advice(self, agent: Agent, latest: int) -> Advice:
        """With the `latest` few reviews."""

    def decide(self, agent: Agent, concerns: Sequence[Concern], status: Status) -> list[str]:
        """Give the concerns this status. Returns the paths of the drafts, if they were spun off.

        To resolve one is to save its `test_command` in the settings of the agent's project.
        """


class StoredConcerns:
    def __init__(self, store: Store) -> None:
        self._store = store

    def advice(self, agent: Agent, latest: int) -> Advice:
        return self._store.advice(agent.key, agent.session_id, latest)

    def decide(self, agent: Agent, concerns: Sequence[Concern], status: Status) -> list[str]:
        from ait.shadow.advice import drafts

        drafted = drafts.spin_off(agent, concerns) if status is Status.SPUN_OFF else []
        if status is Status.RESOLVED:
            repo = git.locate(agent.cwd)
            for command in filter(None, (concern.test_command for concern in concerns)):
                config.add_test_command(repo.main if repo else files.real(Path(agent.cwd)), command)
        self._store.set_status([concern.id for concern in concerns], status)
        return [str(path) for path in drafted]


def answers(advice: Advice) -> list[Review]:
    """The whole answers to questions, and to skills that give no verdict. The latest first."""
    whole = (review for review in reversed(advice.reviews) if review.outcome.complete and review.text.strip())
    return [review for review in whole if review.question or review.outcome is ReviewOutcome.ANSWERED]


def message(concerns: Sequence[Concern], answered: Sequence[Review] = ()) -> str:
    parts = [PREAMBLE, "\n".join(concern.item() for concern in concerns)] if concerns else []
    for review in answered:
        asked = [f"Question: {one_line(review.question)}"] if review.question else []
        parts += [ANSWER_PREAMBLE, *asked, plain(review.text).strip()]
    # No final newline: pasted without bracketing, it would submit the prompt.
    return "\n\n".join(parts)


def go_to_agent(tmux: Tmux, agent: Agent) -> None:
    """From its shadow, for the paste."""
    tmux.run_all([("select-window", "-t", agent.pane.id), ("select-pane", "-t", agent.pane.id)])
    with suppress(TmuxError):  # It matters only if the agent has been moved to another session, and needs a terminal.
        tmux.run("switch-client", "-t", agent.pane.id)


def apply(
    tmux: Tmux,
    settings: Settings,
    keeper: ConcernKeeper,
    agent: Agent,
    decisions: Sequence[tuple[Concern, Status]],
    answered: Sequence[Review] = (),
) -> str:
    """Returns what was done, in words. A status is stored only after its deed has succeeded.

    `tmux` and the clipboard are the user's own, wherever the agent runs.
    """
    report = []
    forwarded = [concern for concern, decided in decisions if decided is Status.FORWARDED]
    if forwarded or answered:
        routes = clipboard.send(tmux, message(forwarded, answered), system=settings.clipboard == "auto")
        if forwarded:
            keeper.decide(agent, forwarded, Status.FORWARDED)
        sent = [counted(len(items), noun) for items, noun in ((forwarded, "concern"), (answered, "answer")) if items]
        report.append(f"Sent {' and '.join(sent)} to: {', '.join(routes)}. Paste it to the agent.")
    for status in (Status.SPUN_OFF, Status.RESOLVED, Status.REJECTED, Status.OPEN):
        if not (concerns := [concern for concern, decided in decisions if decided is status]):
            continue
        number = counted(len(concerns), "concern")
        if drafted := keeper.decide(agent, concerns, status):
            report.append(f"Drafted {', '.join(drafted)}.")
        elif status is Status.RESOLVED:
            commands = ", ".join(dict.fromkeys(f"`{concern.test_command}`" for concern in concerns))
            report.append(f"Saved {commands} as this project's test run.")
        else:
            report.append(f"{'Rejected' if status is Status.REJECTED else 'Restored'} {number}.")
    return " ".join(report) or "Nothing was marked, so nothing was copied."
