"""A recap as labelled lines, which the command and the monitors both draw."""

import time
from collections.abc import Iterator, Sequence
from datetime import date
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from ait.capture.repo.readiness import Readiness
from ait.capture.transcript.events import Ending
from ait.concerns import Concern, Priority, Status
from ait.facts.turns import TestStatus, Turn, TurnFile, TurnGit, TurnRun
from ait.recap.values import AgentRecap, Recap
from ait.recap.wording import overlap_in_words, size_of, tests_in_words
from ait.text import counted, dollars, duration, one_line, plain

_PROMPT = 600
_NAMED_FILES = 12


class Tone(StrEnum):
    PLAIN = "plain"
    STRONG = "strong"
    DIM = "dim"
    ACCENT = "accent"
    GOOD = "good"
    WARN = "warn"
    BAD = "bad"
    BUSY = "busy"


Piece = tuple[str, Tone]


class Line(Struct, frozen=True):
    """Its text wraps beside its label. Only a closing message has line breaks."""

    label: Piece | None = None
    pieces: Sequence[Piece] = ()
    is_heading: bool = False


_BLANK = Line()
_TEST_TONES = {TestStatus.PASSED: Tone.GOOD, TestStatus.FAILED: Tone.BAD, TestStatus.NO_CODE: Tone.DIM}
_STATE_TONES = {"waiting": Tone.WARN, "error": Tone.BAD, "done": Tone.ACCENT, "working": Tone.BUSY}
_MARKS = {True: ("✓", Tone.GOOD), False: ("✗", Tone.BAD), None: ("?", Tone.WARN)}


def lines(recap: Recap, *, from_the_top: bool) -> list[Line]:
    """What matters most goes where the reader begins: at the top of a pager, and at the end of a command's output."""
    order = 1 if from_the_top else -1
    blocks = [_summary(recap)] if len(recap.agents) != 1 else []
    for agent in recap.agents:
        if agent.turns or not blocks:
            blocks.append(_agent(agent, order))
    return [line for block in blocks[::order] for line in (_BLANK, *block)][1:]


def needs_user(agent: AgentRecap) -> bool:
    if agent.state in ("waiting", "error") or agent.unread_id:
        return True
    return agent.state in ("idle", "working") and bool(agent.asks or _serious(agent))


def _summary(recap: Recap) -> list[Line]:
    period = f" since {_clock(recap.since)}" if recap.since else ""
    if not recap.agents:
        return [Line(None, [(f"No agent is running, and ait knows of none that has worked{period}.", Tone.PLAIN)])]
    needy = sum(map(needs_user, recap.agents))
    need = f"{needy} {'needs' if needy == 1 else 'need'} you" if needy else "none needs you"
    found = [Line(None, [(f"{counted(len(recap.agents), 'agent')}{period}: {need}", Tone.STRONG)], is_heading=True)]
    for agent in recap.agents:
        found.append(Line(_state(agent), _dotted(_name(agent), *_marks(agent))))
        if gist := _gist(agent):
            found.append(Line(("", Tone.DIM), [gist]))
    return found


def _state(agent: AgentRecap) -> Piece:
    is_bad = agent.state == "done" and (_serious(agent) or _status(agent)[1] is Tone.BAD)
    return agent.state, Tone.BAD if is_bad else _STATE_TONES.get(agent.state, Tone.DIM)


def _name(agent: AgentRecap) -> Piece:
    place = " ".join(filter(None, [agent.project, agent.branch]))
    who = " ".join(filter(None, [agent.agent, agent.pane, agent.host and f"on {agent.host}"]))
    return one_line(f"{place} ({who})" if place else who), Tone.STRONG


def _marks(agent: AgentRecap) -> Iterator[Piece]:
    yield _status(agent)
    yield size_of(agent.files), Tone.DIM
    if serious := _serious(agent):
        yield counted(len(serious), "concern"), Tone.BAD
    if agent.merge and agent.merge.conflicts:
        yield "conflicts", Tone.BAD
    yield overlap_in_words(agent.overlaps), Tone.WARN
    if agent.problem:
        yield "unchecked", Tone.WARN
    if agent.unread_id and agent.state != "done":
        yield "unread", Tone.ACCENT


def _gist(agent: AgentRecap) -> Piece | None:
    """One line on why it needs the user, or else on what it was asked. Never its own account of its work."""
    if agent.state in ("waiting", "error") and agent.detail:
        return one_line(agent.detail, 160), _STATE_TONES[agent.state]
    if serious := _serious(agent):
        return one_line(serious[0].body, 160), Tone.PLAIN
    if agent.asks:
        return one_line(agent.asks, 160), Tone.WARN
    asked = next((turn.prompt for turn in reversed(agent.turns) if turn.prompt), "")
    return (f"Asked: {one_line(asked, 100)}", Tone.DIM) if asked else None


def _serious(agent: AgentRecap) -> list[Concern]:
    return [c for c in agent.concerns if c.priority is not Priority.LOW and c.status is not Status.SPUN_OFF]


def _agent(agent: AgentRecap, order: int) -> list[Line]:
    standing = {concern.key for concern in agent.concerns}
    turns = list(agent.turns)
    if turns:  # The latest is right beside the list of what stands, and need not repeat it.
        turns[-1] = replace(turns[-1], concerns=tuple(c for c in turns[-1].concerns if c.key not in standing))
    blocks = [list(_turn(*each, standing)) for each in zip(turns, agent.seconds_blocked, strict=True)]
    blocks.append(list(_standing(agent)))
    heading = Line(None, _dotted(_name(agent), _state(agent)), is_heading=True)
    return [heading, *[line for block in blocks[::-order] for line in (_BLANK, *block)][1:]]


def _standing(agent: AgentRecap) -> Iterator[Line]:
    """How things are now."""
    if agent.state in ("waiting", "error") and agent.detail:
        yield _line(agent.state.capitalize(), (agent.detail, _STATE_TONES[agent.state]))
    if agent.asks:
        yield _line("Asks", (agent.asks, Tone.WARN))
    if agent.problem:
        yield _line("Problem", (agent.problem, Tone.WARN))
    size = f"{size_of(agent.files)} in {counted(len(agent.files), 'file')}" if _has_counts(agent.files) else ""
    partial = agent.tests and agent.tests.status is TestStatus.PASSED and not agent.tests.whole
    scope = "not the whole suite" if partial else ""
    yield _line("Status", _status(agent), (scope, Tone.WARN), (size, Tone.DIM))
    for concern in agent.concerns:
        yield _concern(concern, "" if concern.status is Status.OPEN else concern.status)
    if agent.merge:
        yield _line("Merge", *_merge(agent.merge))
    for overlap in agent.overlaps:
        yield _line("Overlap", (f"{overlap.path} was also changed by {', '.join(overlap.panes)}", Tone.WARN))
    if len(agent.turns) > 1:
        spent = _spent(sum(agent.seconds_blocked), agent.tokens, agent.cost)
        yield _line("In all", (counted(len(agent.turns), "turn"), Tone.DIM), *spent)
    elif agent.tests and not agent.turns:
        yield _line("Turns", ("none in this period", Tone.DIM))


def _merge(merge: Readiness) -> Iterator[Piece]:
    if merge.operation:
        yield f"a {merge.operation} is under way", Tone.WARN
    if base := merge.base:
        level = not (base.ahead or base.behind)
        yield (
            f"level with {base.name}" if level else f"{base.ahead} ahead of {base.name}, {base.behind} behind",
            Tone.PLAIN,
        )
        if merge.conflicts:
            yield f"conflicts in {_some(merge.conflicts)}", Tone.BAD
        elif merge.conflicts is None:
            yield "cannot tell of conflicts", Tone.WARN
        elif base.ahead:
            yield "no conflicts in what is committed" if merge.uncommitted else "no conflicts", Tone.GOOD
    else:
        yield ("cannot tell", Tone.WARN) if merge.problem else (f"on {merge.branch}, with no base branch", Tone.DIM)
    if merge.uncommitted:
        yield counted(merge.uncommitted, "uncommitted file"), Tone.WARN
    elif merge.uncommitted == 0:
        yield "all committed", Tone.DIM
    if merge.unpushed:
        yield counted(merge.unpushed, "unpushed commit"), Tone.WARN
    yield merge.problem, Tone.DIM


def _turn(turn: Turn, blocked: float, standing: set[str]) -> Iterator[Line]:
    endings = {None: "not finished", Ending.INTERRUPTED: "interrupted", Ending.ERROR: "ended in an error"}
    yield Line(
        (f"Turn {turn.number}", Tone.ACCENT),
        _dotted(
            (_clock(turn.began) if turn.began else "", Tone.DIM),
            (f"took {duration(turn.ended - turn.began)}" if turn.began and turn.ended else "", Tone.DIM),
            (endings.get(turn.ending, ""), Tone.WARN),
            (tests_in_words(turn.tests, turn.files), _TEST_TONES.get(turn.tests.status, Tone.WARN)),
            *_spent(blocked, turn.tokens, turn.cost),
        ),
    )
    if turn.prompt:
        yield _line("Asked", (one_line(turn.prompt, _PROMPT), Tone.STRONG))
    if turn.files:
        yield _line(
            "Files", (_some([f"{f.path} {size_of([f]) * _has_counts([f])}".strip() for f in turn.files]), Tone.PLAIN)
        )
    yield from _listed("Ran", _runs(turn))
    yield from _listed("Git", [_git(act) for act in turn.git])
    for concern in turn.concerns:
        yield _concern(concern, "" if concern.key in standing else "settled since")
    if turn.closing:
        yield Line(("Said", Tone.DIM), [(plain(turn.closing).expandtabs(4), Tone.PLAIN)])


def _runs(turn: Turn) -> list[list[Piece]]:
    """Each command once, with how its last run ended."""
    by_command: dict[str, list[TurnRun]] = {}
    for run in turn.runs:
        by_command[run.command] = [*by_command.pop(run.command, []), run]
    found = []
    for *earlier, last in by_command.values():
        mark, tone = _MARKS[{"passed": True, "failed": False}.get(last.result)]
        notes = [
            last.quote or last.result.replace("_", " "),
            "before the last edit" * (turn.tests.status is TestStatus.UNTESTED and last.line < turn.tests.line),
            f"run {len(earlier) + 1} times" * bool(earlier),
            last.actor and f"by {last.actor}",
        ]
        details = [(f" · {one_line(note, 100)}", Tone.DIM) for note in notes if note]
        found.append([(f"{mark} ", tone), (one_line(last.command, 100), Tone.PLAIN), *details])
    return found


def _git(act: TurnGit) -> list[Piece]:
    mark, tone = _MARKS[act.succeeded]
    outcome = {False: "(failed)", None: "(outcome unknown)"}.get(act.succeeded, "")
    return [
        (f"{mark} ", tone),
        (one_line(f"{act.kind.replace('-', ' ')} {act.ref} {act.subject} {outcome}"), Tone.PLAIN),
    ]


def _concern(concern: Concern, note: str) -> Line:
    tone = {Priority.HIGH: Tone.BAD, Priority.MEDIUM: Tone.WARN}.get(concern.priority, Tone.DIM)
    return _line("Concern", (concern.priority, tone), (note, Tone.ACCENT), (concern.body, Tone.PLAIN))


def _status(agent: AgentRecap) -> Piece:
    if agent.tests is None:
        return "not read" if agent.transcript_id else "no transcript", Tone.DIM
    tone = Tone.BAD if agent.failing else _TEST_TONES.get(agent.tests.status, Tone.WARN)
    return tests_in_words(agent.tests, agent.files, agent.failing), tone


def _spent(blocked: float, tokens: int, cost: float | None) -> Iterator[Piece]:
    if blocked >= 1:
        yield f"blocked {duration(blocked)}", Tone.DIM
    if tokens:
        yield f"{tokens:,} tokens", Tone.DIM
    if cost:
        yield dollars(cost), Tone.DIM


def _has_counts(files: Sequence[TurnFile]) -> bool:
    return any(file.added or file.removed for file in files)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED_FILES} more" if len(names) > _NAMED_FILES else ""
    return ", ".join(names[:_NAMED_FILES]) + more


def _clock(moment: float) -> str:
    then = time.localtime(moment)
    days_ago = (date(*time.localtime(time.time())[:3]) - date(*then[:3])).days
    return time.strftime({0: "%H:%M", 1: "yesterday %H:%M"}.get(days_ago, "%Y-%m-%d %H:%M"), then)


def _line(label: str, *pieces: Piece) -> Line:
    return Line((label, Tone.DIM), _dotted(*pieces))


def _listed(label: str, items: list[list[Piece]]) -> Iterator[Line]:
    return (Line(("" if index else label, Tone.DIM), item) for index, item in enumerate(items))


def _dotted(*pieces: Piece) -> list[Piece]:
    return [part for text, tone in pieces if text for part in ((" · ", Tone.DIM), (one_line(text), tone))][1:]
