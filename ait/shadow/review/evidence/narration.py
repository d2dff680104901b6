"""A conversation as text: what each step and each earlier turn looks like at each length, and which matter most."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from ait.facts.roles import Role, role_of
from ait.facts.turns import TestStatus, Turn
from ait.privacy.redaction import Redactor
from ait.shadow.review.evidence import excerpts
from ait.shadow.review.evidence.excerpts import clip
from ait.shadow.review.evidence.steps import Step, StepKind
from ait.text import counted

Forms = Sequence[tuple[float, str]]
"""Ever fuller ways to say one thing, each with its rank. Lower ranks get room first."""

MINOR = 10
"""Ranks from here on are background: good to have, but no concern should depend on it."""

_LATEST_TURNS = 3
_LATEST_COMMANDS = 6
_TURNS_IN_DIGEST = 40
_TESTS = {
    TestStatus.UNTESTED: "no test run was recognised after the last edit to code",
    TestStatus.PASSED: "tests passed after the last edit to code",
    TestStatus.FAILED: "tests failed after the last edit to code, and no rerun passed",
    TestStatus.UNKNOWN: "tests ran after the last edit to code, but their result does not show",
}


def in_detail(steps: Sequence[Step]) -> list[Forms]:
    """For the turns under review: the request and the closing words, then the acts, then what they printed."""
    claims = _claims(steps)
    last = {(step.kind, step.text): index for index, step in enumerate(steps)}
    closing_commands = [index for index, step in enumerate(steps) if step.kind is StepKind.RAN][-_LATEST_COMMANDS:]
    things: list[Forms] = []
    for index, step in enumerate(steps):
        forms: Forms
        if step.withheld:
            forms = [(6 if step.kind is StepKind.READ else 2.5, f"{_line(step, 200)} [content withheld]")]
        elif step.kind is StepKind.USER or index in claims:
            first = 0 if step.kind is StepKind.USER else 0.1
            forms = [(first, _line(step, 300)), (0.5, _line(step, 3000)), (1, _line(step))]
        elif step.kind is StepKind.EDITED:
            forms = _edit(step)
        else:
            repeated = last[step.kind, step.text] != index
            ranks = _ranks(step, repeated=repeated, closing=index in closing_commands)
            lines = (_line(step, size) for size in (200, *excerpts.SIZES))
            forms = list(zip(ranks, map(_with, lines, ("", *(step.shown or ("", "", "")))), strict=True))
        older = step.turn <= steps[-1].turn - _LATEST_TURNS
        things.append([(rank + 3.2 * older, text) for rank, text in forms])
    return things


def in_digest(turns: Sequence[Turn], redactor: Redactor, *, closings: bool) -> list[Forms]:
    """For earlier turns: the user's wishes and complaints, and the words that the next request answers."""
    old = [turn for turn in turns[1:-_TURNS_IN_DIGEST] if excerpts.is_rule(turn.prompt)][-5 * _TURNS_IN_DIGEST :]
    things: list[Forms] = []
    for turn in [*turns[:1], *old, *turns[1:][-_TURNS_IN_DIGEST:]]:
        age, label = turns[-1].number - turn.number, f"(round {turn.number})"
        asked = redactor.clean(turn.prompt).strip()
        rules = excerpts.rules(asked)
        forms = [_instruction(f"USER {label}", asked, rules, size) for size in (200, 600, 2500)]
        if turn is turns[0] or age < 2:
            things.append(list(zip((0, 1, 4), forms, strict=True)) if asked else [])
        else:
            things.append([(2 if rules else 3, forms[0]), *([(5, forms[1])] if age < 8 else [])] if asked else [])
        if turn.closing and (closings or age < 2):
            said = redactor.clean(turn.closing)
            sizes = ((3, 200), (5, 600)) if age else ((1, 600), (3, 3000))
            things.append([(rank, indented(f"AGENT {label}: {clip(said, size)}")) for rank, size in sizes])
    return things


def facts(turn: Turn) -> Iterator[str]:
    """What the record says of a turn's runs and git acts. It is not cleaned."""
    label = f"Round {turn.number}:"
    for run in list({run.command: run for run in turn.runs if run.result != "unknown"}.values())[-5:]:
        yield f"{label} latest known result of `{clip(run.command, 100)}`: {run.kind} {run.result}"
    for act in turn.git[-5:]:
        result = {True: "succeeded", False: "failed", None: "result not shown"}[act.succeeded]
        yield f"{label} {act.kind} {act.ref}: {result}"
    if words := _TESTS.get(turn.tests.status):
        yield f"{label} {words}"


def by_turn(steps: Sequence[Step], chosen: list[str]) -> str:
    """The chosen forms of `steps`, under a heading for each turn."""
    lines = []
    for number, group in groupby(zip(steps, chosen, strict=True), key=lambda pair: pair[0].turn):
        texts = [text for _, text in group]
        gaps = f" ({counted(texts.count(''), 'step')} not shown)" if "" in texts else ""
        if any(texts):
            lines += [f"Round {number}{gaps}", *filter(None, texts)]
    return "\n".join(lines)


def indented(text: str) -> str:
    """Later lines are indented, so that no quoted text can begin a line with one of our labels."""
    return "\n ".join(line for line in text.splitlines() if line.strip())


def _edit(step: Step) -> Forms:
    """Whole or only named, never cut: one that does not fit is then sent with the diff."""
    if not any(step.shown):
        return [(2, _line(step))]
    narrow, wide = (_with(_line(step), diff) for diff in step.shown)
    ranks = (3, 7) if role_of(step.text) is Role.SOURCE else (4.2, MINOR)
    return [(2, f"{_line(step)} [not shown here]"), (ranks[0], narrow), (ranks[1], wide)]


def _ranks(step: Step, *, repeated: bool, closing: bool) -> tuple[float, ...]:
    """For the bare line, and for each size of its output. The closing words rest on the `closing` commands."""
    if step.kind in (StepKind.NOTE, StepKind.ASKED) or step.status.startswith("refused"):
        return 2, 2, 3, 6
    if step.kind is StepKind.AGENT:
        return 4, 4, 5.5, 8
    if step.kind is StepKind.READ:
        return (MINOR + 2, MINOR + 3, MINOR + 5, MINOR + 7) if step.actor else (6, 7.5, MINOR + 1, MINOR + 4)
    if closing:
        return 1.5, 1.5, 2.8, 6.5
    if step.kind is StepKind.RAN and not repeated:
        return (4.4, 5, 8, MINOR + 1) if step.actor else (2.5, 2.6 if step.failed else 3.5, 5, 9)
    if step.kind is StepKind.DELEGATED:
        return 2.5, 3.5, 4.5, 8
    return 4.5, 4.5 if step.failed else 6, 8.5, MINOR + 2


def _line(step: Step, limit: int | None = None) -> str:
    label = step.kind.value + (f" (by the sub-agent {step.actor})" if step.actor else "")
    rules = excerpts.rules(step.text) if step.kind is StepKind.USER and limit else []
    status = step.status or ("reports a failure" if step.failed else "")
    return _instruction(label, step.text, rules, limit or len(step.text)) + (f" → {status}" if status else "")


def _instruction(label: str, text: str, rules: list[str], limit: int) -> str:
    """Shortened, with those of its `rules` that the cut took out."""
    short = clip(text, limit)
    lost = [rule for rule in rules if rule not in short][: 2 + limit // 200]
    return indented("\n[…] ".join([f"{label}: {short}", *lost]))


def _with(line: str, output: str) -> str:
    return f"{line}\n {indented(output)}" if output.strip() else line


def _claims(steps: Sequence[Step]) -> set[int]:
    """The agent's last word in each turn, and anything else that it said and then stopped."""
    last_words = {step.turn: index for index, step in enumerate(steps) if step.kind is StepKind.AGENT}
    stops = (StepKind.USER, StepKind.ASIDE)
    pairs = enumerate(pairwise(steps))
    return {
        *last_words.values(),
        *(i for i, (step, then) in pairs if step.kind is StepKind.AGENT and then.kind in stops),
    }
