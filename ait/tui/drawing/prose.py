"""A few lines of somebody's words, without the marks of Markdown."""

from functools import lru_cache

from rich.cells import cell_len, chop_cells

from ait.patterns import regex
from ait.text import one_line

_LONGEST = 600
# No parser will do: the text has lost its line breaks, and may be cut off inside a mark.
_MARKS = regex(
    r"```\w*"
    r"|`(?P<code>[^`]+)(?:`|$)"
    r"|!?\[(?P<label>[^\[\]]+)\]\((?:[^\s()]*[/.#][^\s()]*\)|[^\s()]*…$)"
    r"|(?<![\w*/])\*{2,3}(?P<bold>[^\s*/].*?)(?:\*{2,3}|(?=…$))"
    r"|(?<![\w*/])\*(?P<slanted>\w[^*]*?)(?<=\S)\*(?!\w)"
    r"|(?:^#|(?<!\S)##)#{0,4} "
)


def without_marks(text: str) -> str:
    return _MARKS.sub(
        lambda mark: mark["code"] or without_marks(mark["label"] or mark["bold"] or mark["slanted"] or ""), text
    )


@lru_cache(maxsize=512)
def folded(text: str, width: int, most: int, *, is_markdown: bool) -> tuple[str, ...]:
    """In at most so many lines. The last holds all that is left, for whoever draws it to cut."""
    rest = one_line(text, _LONGEST)
    rest = one_line(without_marks(rest)) if is_markdown else rest
    lines: list[str] = []
    while len(lines) < most - 1 and cell_len(rest) > width > 1:
        fits = chop_cells(rest, width)[0]
        end = space if (space := rest.rfind(" ", 0, len(fits) + 1)) > 0 else len(fits)
        lines.append(rest[:end])
        rest = rest[end:].lstrip()
    return (*lines, rest)
