"""A recap as labelled lines, which the command and the monitors both draw."""

import os
import time
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct

from ait.capture.repo.readiness import Readiness
from ait.capture.transcript.events import Ending
from ait.concerns import Concern, Priority, Status
from ait.facts.turns import TestStatus, Turn, TurnFile, TurnGit, TurnRun
from ait.recap.prose import with_code, without_marks
from ait.recap.tones import Piece, Tone
from ait.recap.values import AgentRecap, Recap
from ait.recap.wording import overlap_in_words, size_of, tests_in_words
from ait.text import counted, dollars, duration, one_line, plain

_PROMPT = 600
_NAMED_FILES = 12
_NAMED_PASSES = 4


class Line(Struct, frozen=True):
    """Its text wraps beside its label."""

    label: Piece | None = None
    pieces: Sequence[Piece] = ()
    is_heading: bool = False
    is_markdown: bool = False
    hangs: bool = False
    """Its later rows are indented, as in a list."""


_TEST_TONES = {TestStatus.PASSED: Tone.GOOD, TestStatus.FAILED: Tone.BAD, TestStatus.NO_CODE: Tone.DIM}
_STATE_TONES = {"waiting": Tone.WARN, "error": Tone.BAD, "done": Tone.ACCENT, "working": Tone.BUSY}
_MARKS = {True: ("✓", Tone.GOOD), False: ("✗", Tone.BAD), None: ("?", Tone.WARN)}


def needs_user(agent: AgentRecap) -> bool:
    if agent.state in ("waiting", "error") or agent.unread_id:
        return True
    return agent.state in ("idle", "working") and bool(agent.asks or _serious(agent))


def opening(recap: Recap) -> Iterator[Line]:
    period = f" since {_clock(recap.since)}" if recap.since else ""
    if not recap.agents:
        yield Line(None, [(f"No agent is running, and ait knows of none that has worked{period}.", Tone.PLAIN)])
        return
    needy = sum(map(needs_user, recap.agents))
    need = f"{needy} {'needs' if needy == 1 else 'need'} you" if needy else "none needs you"
    yield Line(None, [(f"{counted(len(recap.agents), 'agent')}{period}: {need}", Tone.STRONG)], is_heading=True)


def in_brief(agent: AgentRecap) -> Iterator[Line]:
    yield Line(_state(agent), _dotted(_name(agent), *_marks(agent)))
    if gist := _gist(agent):
        yield Line(("", Tone.DIM), [gist])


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
        return _words(serious[0].body, 160), Tone.PLAIN
    if agent.asks:
        return _words(agent.asks, 160), Tone.WARN
    asked = next((turn.prompt for turn in reversed(agent.turns) if turn.prompt), "")
    return (f"Asked: {_words(asked, 100)}", Tone.DIM) if asked else None


def _serious(agent: AgentRecap) -> list[Concern]:
    return [c for c in agent.concerns if c.priority is not Priority.LOW and c.status is not Status.SPUN_OFF]


def heading(agent: AgentRecap) -> Iterator[Line]:
    yield Line(None, _dotted(_name(agent), _state(agent)), is_heading=True)


def as_it_stands(agent: AgentRecap) -> Iterator[Line]:
    if agent.state in ("waiting", "error") and agent.detail:
        yield _line(agent.state.capitalize(), (agent.detail, _STATE_TONES[agent.state]))
    if agent.asks:
        yield _line("Asks", (without_marks(agent.asks), Tone.WARN))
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
        if first := next((turn.prompt for turn in agent.turns if turn.prompt), ""):
            yield _line("Began", (_words(first, _PROMPT // 3), Tone.PLAIN))
        if sum(bool(turn.files) for turn in agent.turns) > 1:
            yield from _listed("Changed", _files(agent.files, _NAMED_FILES // 2))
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


def of_turn(turn: Turn, blocked: float, standing: set[str]) -> Iterator[Line]:
    took = turn.ended - turn.began if turn.began and turn.ended else 0
    endings = {None: "not finished", Ending.INTERRUPTED: "interrupted", Ending.ERROR: "ended in an error"}
    yield Line(
        (f"Turn {turn.number}", Tone.ACCENT),
        _dotted(
            (_clock(turn.began) if turn.began else "", Tone.DIM),
            (f"took {duration(took)}" if took >= 1 else "", Tone.DIM),
            (endings.get(turn.ending, ""), Tone.WARN),
            (tests_in_words(turn.tests, turn.files), _TEST_TONES.get(turn.tests.status, Tone.WARN)),
            *_spent(blocked, turn.tokens, turn.cost),
        ),
    )
    if turn.prompt:
        yield _line("Asked", (_words(turn.prompt, _PROMPT), Tone.STRONG))
    yield from _listed("Files", _files(turn.files, _NAMED_FILES))
    yield from _listed("Ran", _runs(turn))
    yield from _listed("Git", [_git(act) for act in turn.git])
    for concern in turn.concerns:
        yield _concern(concern, "" if concern.key in standing else "settled since")
    if turn.closing:
        yield Line(("Said", Tone.DIM), [(plain(turn.closing).expandtabs(4), Tone.PLAIN)], is_markdown=True)


def _files(files: Sequence[TurnFile], most: int) -> list[list[Piece]]:
    """The largest changes first. Those outside the agent's folder, as in a worktree, are named from where they part."""
    shown = sorted(files, key=lambda file: -file.added - file.removed)[: most + (len(files) == most + 1)]
    outside = [file.path for file in shown if file.path.startswith("/")]
    folder = os.path.commonpath(outside).rstrip("/") if len(set(outside)) > 1 else ""
    found: list[list[Piece]] = []
    for file in shown:
        path = f"…{file.path.removeprefix(folder)}" if folder and file.path in outside else file.path
        size = [(f" +{file.added}", Tone.GOOD), (f" −{file.removed}", Tone.BAD)] if _has_counts([file]) else []
        found.append([(one_line(path), Tone.PLAIN), *size])
    notes = _dotted(
        (f"and {len(files) - len(shown)} more" * (len(files) > len(shown)), Tone.DIM),
        (folder and f"… is {folder}", Tone.DIM),
    )
    return [*found, notes] if notes else found


def _runs(turn: Turn) -> list[list[Piece]]:
    """Each command once, with how its last run ended. Of many that passed, only the last are named."""
    by_command: dict[str, list[TurnRun]] = {}
    for run in turn.runs:
        by_command[run.command] = [*by_command.pop(run.command, []), run]
    passes = [command for command, runs in by_command.items() if runs[-1].result == "passed"]
    unnamed = passes[:-_NAMED_PASSES] if len(passes) > _NAMED_PASSES + 1 else []
    found: list[list[Piece]] = [[("✓ ", Tone.GOOD), (f"{len(unnamed)} earlier commands", Tone.DIM)]] * bool(unnamed)
    for *earlier, last in (runs for command, runs in by_command.items() if command not in unnamed):
        mark, tone = _MARKS[{"passed": True, "failed": False}.get(last.result)]
        notes = [
            last.quote or last.result.replace("_", " "),
            "before the last edit" * (turn.tests.status is TestStatus.UNTESTED and last.line < turn.tests.line),
            f"run {len(earlier) + 1} times" * bool(earlier),
            last.actor and "by a sub-agent",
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
    lead = _dotted((concern.priority, tone), (note, Tone.ACCENT))
    return Line(("Concern", Tone.DIM), [*lead, (" · ", Tone.DIM), *with_code(concern.body, Tone.PLAIN)])


def _status(agent: AgentRecap) -> Piece:
    if agent.tests is None:
        return "not read" if agent.transcript_id else "no transcript", Tone.DIM
    tone = Tone.BAD if agent.failing else _TEST_TONES.get(agent.tests.status, Tone.WARN)
    return tests_in_words(agent.tests, agent.files, agent.failing), tone


def _spent(blocked: float, tokens: int, cost: float | None) -> Iterator[Piece]:
    if blocked >= 1:
        yield f"blocked {duration(blocked)}", Tone.DIM
    if tokens:
        yield f"{tokens:,} tokens" if tokens < 1e6 else f"{tokens / 1e6:.1f}M tokens", Tone.DIM
    if cost:
        yield dollars(cost), Tone.DIM


def _has_counts(files: Sequence[TurnFile]) -> bool:
    return any(file.added or file.removed for file in files)


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED_FILES} more" if len(names) > _NAMED_FILES else ""
    return ", ".join(names[:_NAMED_FILES]) + more


def _words(markdown: str, limit: int) -> str:
    return one_line(without_marks(markdown[: 4 * limit] + "…" * (len(markdown) > 4 * limit)), limit)


def _clock(moment: float) -> str:
    then = time.localtime(moment)
    days_ago = (date(*time.localtime(time.time())[:3]) - date(*then[:3])).days
    return time.strftime({0: "%H:%M", 1: "yesterday %H:%M"}.get(days_ago, "%Y-%m-%d %H:%M"), then)


def _line(label: str, *pieces: Piece) -> Line:
    return Line((label, Tone.DIM), _dotted(*pieces))


def _listed(label: str, items: list[list[Piece]]) -> Iterator[Line]:
    return (Line(("" if index else label, Tone.DIM), item, hangs=True) for index, item in enumerate(items))


def _dotted(*pieces: Piece) -> list[Piece]:
    return [part for text, tone in pieces if text for part in ((" · ", Tone.DIM), (one_line(text), tone))][1:]
