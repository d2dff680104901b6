"""One agent's row: who it is, what it was asked, what came of that, and the facts."""

from functools import lru_cache

from msgspec import Struct
from rich.cells import cell_len, set_cell_size
from rich.text import Text
from textual.strip import Strip

from ait.capture.agent import State
from ait.monitor.rows import Row
from ait.recap.folding import spans
from ait.recap.prose import without_marks
from ait.text import one_line
from ait.tui.drawing.lines import joined, line
from ait.tui.drawing.theme import Ink
from ait.tui.monitor import row_marks as marks

_ROOMY = 72
"""From this width on, the tests and the size of the change fit on a row's first line."""
_WHEREABOUTS = 26
_PROMPT = "❯ "
_LONGEST = 800


class Shape(Struct, frozen=True):
    """The room that a row is given."""

    width: int
    chip: int
    prompt_lines: int = 0
    """With none, the prompt gets what is left of the first line."""
    outcome_lines: int = 1

    @property
    def is_roomy(self) -> bool:
        return self.width >= _ROOMY

    @property
    def inner(self) -> int:
        """The columns to the right of the chip."""
        return self.width - self.chip - 5

    @property
    def text_width(self) -> int:
        return self.inner - (_WHEREABOUTS + 1 if self.is_roomy else 0)


def row_height(row: Row, shape: Shape) -> int:
    has_facts, has_warnings = _has_facts_line(row, shape), bool(row.overlaps or row.badge.forwarded)
    if not shape.prompt_lines:
        return 2 + (has_facts or has_warnings)
    if shape.prompt_lines == shape.outcome_lines == 1:  # As in a long list, whose rows are not worth folding unseen.
        return 2 + bool(row.overview.last_prompt) + has_facts + has_warnings
    return 1 + len(_prompt(row, shape)) + len(_outcome(row, shape)) + has_facts + has_warnings


def _has_facts_line(row: Row, shape: Shape) -> bool:
    # Not by whether its record has been read yet, which would make the rows jump after the first paint.
    return not shape.is_roomy and row.agent.session is not None


def _prompt(row: Row, shape: Shape) -> tuple[str, ...]:
    if not (prompt := row.overview.last_prompt):
        return ()
    return folded(prompt, shape.text_width - len(_PROMPT), shape.prompt_lines, is_markdown=True)


def _outcome(row: Row, shape: Shape) -> tuple[str, ...]:
    state, doing = row.agent.verdict.state, row.doing
    if state is State.WORKING and doing == row.overview.last_prompt and shape.prompt_lines:
        doing = "Working"
    elif state is State.IDLE and _is_start_of(doing, row.overview.last_reply):
        doing = row.overview.last_reply
    was = f"was {state}{doing and ': '}" if row.cut_off else ""
    # What it is busy with changes every few seconds, and the rows below must not move with it.
    is_brief = state is State.WORKING or not (shape.is_roomy or row.agent.session)
    return folded(was + doing, shape.text_width, 1 if is_brief else shape.outcome_lines, is_markdown=row.says_prose)


@lru_cache(maxsize=512)
def _is_start_of(detail: str, reply: str) -> bool:
    """A state's detail is short, and has lost the line breaks that tell a heading from a sentence."""
    return bool(detail) and one_line(reply, len(detail) + 1).startswith(detail.removesuffix("…"))


@lru_cache(maxsize=512)
def folded(text: str, width: int, most: int, *, is_markdown: bool) -> tuple[str, ...]:
    """In at most so many lines. The last holds all that is left, for whoever draws it to cut."""
    words = one_line(without_marks(text[:_LONGEST]) if is_markdown else text, _LONGEST)
    *whole, (start, _) = spans(words, width)[:most] if most > 1 else [(0, 0)]
    return (*(words[first:end].rstrip() for first, end in whole), words[start:])


@lru_cache(maxsize=128)
def row_lines(row: Row, shape: Shape, selected: bool, pinned: bool, age: str, ink: Ink) -> tuple[Strip, ...]:
    bar, gutter = Text("▌" if selected else " ", ink.accent), shape.chip + 3
    work = [marks.tests_mark(row, ink), Text(row.size, ink.dim)]
    signs = [marks.review_mark(row, shape.width, ink), marks.concerns_mark(row, ink), Text(f"{age:>3}", ink.dim)]
    right = _apart([*(work if shape.is_roomy else ()), joined(signs, Text(" "))])
    title = _title(row, shape, pinned, shape.width - right.cell_len - 3, ink)
    lines = [line(Text.assemble(bar, title), shape.width, Text.assemble(right, " "))]
    body = (_grown_body if shape.prompt_lines else _compact_body)(row, shape, [] if shape.is_roomy else work, ink)
    # Where no line has room for its place, that goes under its name.
    labels = [row.agent.name, "" if any(aside for _, aside in body) else marks.place(row, gutter - 4)]
    for number, (text, aside) in enumerate(body):
        margin = f" {one_line(labels[number], gutter - 2)}" if number < len(labels) else ""
        overhangs = number == len(body) - 1 > 0 and not shape.prompt_lines and text.cell_len > shape.inner + 1
        left = Text.assemble(bar, (" " if overhangs else set_cell_size(margin, gutter), ink.faint), text)
        lines.append(line(left, shape.width, Text(f"{aside} ", ink.faint) if aside else None))
    return tuple(each.apply_style(ink.selected) if selected else each for each in lines)


def _title(row: Row, shape: Shape, pinned: bool, room: int, ink: Ink) -> Text:
    agent = row.agent
    title = Text.assemble(
        ink.chip(row.word, marks.state_tone(row, ink), shape.chip), " ", ("◆ " if pinned else "", ink.accent),
        (marks.source_mark(row, shape.width), ink.accent), (agent.project, ink.dim if row.cut_off else ink.strong),
        " ", (agent.task or agent.branch, ink.dim),
    )  # fmt: skip
    if not shape.prompt_lines and room - title.cell_len >= 14 and (prompt := _prompt(row, shape)):
        title = Text.assemble(title, (f" {_PROMPT}", ink.faint), prompt[0])
        title.truncate(room - 1, overflow="ellipsis")
    return title


def _compact_body(row: Row, shape: Shape, work: list[Text], ink: Ink) -> list[tuple[Text, str]]:
    """Each line, with what stands at its right end."""
    outcome, warnings = _outcome_texts(row, shape, ink)[0], marks.warning_marks(row, ink)
    room = shape.inner - 1 - min(outcome.cell_len, max(28, shape.width // 2))
    body = [(outcome, marks.whereabouts(row, shape.width, room))]
    if warnings or _has_facts_line(row, shape):
        facts = _apart([*work, *warnings])
        body.append((facts if facts.cell_len < shape.width - 2 else _apart([*work[:1], *warnings]), ""))
    return body


def _grown_body(row: Row, shape: Shape, work: list[Text], ink: Ink) -> list[tuple[Text, str]]:
    texts = [
        Text.assemble((" " * len(_PROMPT) if number else _PROMPT, ink.faint), words)
        for number, words in enumerate(_prompt(row, shape))
    ]
    body = [(text, "") for text in (*texts, *_outcome_texts(row, shape, ink))]
    if _has_facts_line(row, shape):
        facts = _apart(work)
        place = marks.whereabouts(row, shape.width, shape.inner - facts.cell_len - 2)
        body.append((facts, place if facts.cell_len + cell_len(place) < shape.inner else ""))
    else:
        room = _WHEREABOUTS if shape.is_roomy else shape.inner - 1 - body[0][0].cell_len
        body[0] = (body[0][0], marks.whereabouts(row, shape.width, room))
    warnings = marks.warning_marks(row, ink)
    return [*body, (_apart(warnings), "")] if warnings else body


def _outcome_texts(row: Row, shape: Shape, ink: Ink) -> list[Text]:
    tone = marks.state_tone(row, ink) if row.word in ("waiting", "error") else ink.warn if row.asks else ink.dim
    return [Text(words, tone) for words in _outcome(row, shape)]


def _apart(parts: list[Text]) -> Text:
    return joined(parts, Text("  "))
