"""Steps as text: what each looks like at each length, and which matter most."""

from collections.abc import Sequence, Set
from itertools import groupby, pairwise

from ait.shadow.review.evidence.excerpts import clip
from ait.shadow.review.evidence.steps import Step, StepKind
from ait.shadow.review.prompt.packing import Forms
from ait.text import counted

MINOR = 10
"""Ranks from here on are background: good to have, but no finding should depend on it."""
_LATEST_ROUNDS = 3


def in_detail(steps: Sequence[Step], sendable: Set[str], *, edited_lines: bool) -> list[Forms]:
    """For the rounds under review. Instructions, failures and the agent's claims come before all else.

    A step shows output or edited lines only if every file that they may come from is `sendable`.
    """
    claims = _claims(steps)
    last = {_identity(step): index for index, step in enumerate(steps)}
    things: list[Forms] = []
    for index, step in enumerate(steps):
        forms: Forms
        if not step.paths <= sendable:
            command = _line(step, 200).partition("\n")[0]  # Later lines may be the content, as a here-document.
            forms = [(MINOR if step.kind is StepKind.READ and not step.private else 4, f"{command} [content withheld]")]
        elif step.kind is StepKind.USER:
            forms = [(rank, _instruction(step, size)) for rank, size in ((0, 200), (2, 1200), (5, 4000), (7, None))]
        elif index in claims:
            forms = [(1, _line(step, 300)), (2.5, _line(step, 1200)), (6, _line(step, 4000)), (MINOR, _line(step))]
        else:
            forms = _act(step, latest=last[_identity(step)] == index, edited_lines=edited_lines)
        older = step.round <= steps[-1].round - _LATEST_ROUNDS
        things.append([(rank + 3.2 * older, text) for rank, text in forms])
    return things


def in_digest(steps: Sequence[Step]) -> list[Forms]:
    """For rounds that were reviewed before: what the user laid down, and where each round ended."""
    last_words = {step.round: index for index, step in enumerate(steps) if step.kind is StepKind.AGENT}
    opening = next((step for step in steps if step.kind is StepKind.USER), None)
    things: list[Forms] = []
    for index, step in enumerate(steps):
        if step is opening:
            things.append([(0, _instruction(step, 200)), (2, _instruction(step, 500))])
        elif step.kind is StepKind.USER:
            things.append([(1 if step.gist else 3, _instruction(step, 200)), (5, _instruction(step, 500))])
        elif last_words.get(step.round) == index:
            things.append([(2 if step.round == steps[-1].round else 4, _line(step, 150))])
        else:
            things.append([])
    return things


def by_round(steps: Sequence[Step], chosen: list[str], *, count_gaps: bool) -> str:
    """The chosen forms of `steps`, under a heading for each round."""
    lines = []
    for number, group in groupby(zip(steps, chosen, strict=True), key=lambda pair: pair[0].round):
        texts = [text for _, text in group]
        gaps = f" ({counted(texts.count(''), 'step')} not shown)" if count_gaps and "" in texts else ""
        if any(texts):
            lines += [f"Round {number}{gaps}", *filter(None, texts)]
    return "\n".join(lines)


def indented(text: str) -> str:
    """Later lines are indented, so that no quoted text can begin a line with one of our labels."""
    return "\n ".join(line for line in text.splitlines() if line.strip())


def _act(step: Step, *, latest: bool, edited_lines: bool) -> Forms:
    """`latest`: the same thing, with the same result, does not happen again later."""
    brief, full = _line(step, 120), _line(step, 300)
    if step.failed and not latest:
        return [(8, f"{brief} (the same failure as below)")]
    if step.failed:
        return [(1.5, _with(brief, step.gist)), (MINOR + 1, _with(full, step.detail))]
    if step.kind in (StepKind.NOTE, StepKind.ASKED) or step.status.startswith("refused"):
        return [(3, _with(_line(step), step.gist))]
    if step.kind is StepKind.EDITED:
        lines = [(MINOR + 2, _with(full, step.detail))] if edited_lines else []
        return [(4 if latest else MINOR + 3, brief), *lines]
    if step.kind is StepKind.READ or (step.kind is StepKind.USED and len(step.detail) < 100 and not step.status):
        return [(MINOR + 4, brief), (MINOR + 5, _with(brief, step.detail))]
    if step.kind is StepKind.AGENT:
        return [(MINOR + 2, _line(step, 200))]
    # Whether a check ran after the last edit, and what a command destroyed, can only be told from the commands.
    rank = 4 if latest and (step.gist or step.status) else 9 if latest and step.kind is StepKind.RAN else MINOR + 1
    return [(rank, _with(brief, step.gist)), (MINOR + 3, _with(full, step.detail))]


def _line(step: Step, limit: int | None = None) -> str:
    text = clip(step.text, limit) if limit else step.text
    status = step.status or ("reports a failure" if step.failed else "")
    return indented(f"{step.kind.value}: {text}") + (f" → {status}" if status else "")


def _with(line: str, output: str) -> str:
    return f"{line}\n {indented(output)}" if output.strip() else line


def _instruction(step: Step, limit: int | None) -> str:
    """A shortened instruction, with the rules that the cut took out."""
    line = _line(step, limit)
    lost = [rule for rule in step.gist.split("\n") if rule not in line][: limit and 2 + limit // 200]
    return "\n […] ".join([line, *map(indented, lost)])


def _identity(step: Step) -> tuple[object, ...]:
    return step.kind, step.text, step.failed, step.gist if step.failed else ""


def _claims(steps: Sequence[Step]) -> set[int]:
    """The agent's last word in each round, and anything else that it said and then stopped."""
    last_words = {step.round: index for index, step in enumerate(steps) if step.kind is StepKind.AGENT}
    stops = (StepKind.USER, StepKind.ASIDE)
    pairs = enumerate(pairwise(steps))
    return {
        *last_words.values(),
        *(i for i, (step, then) in pairs if step.kind is StepKind.AGENT and then.kind in stops),
    }
