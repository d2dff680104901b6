"""A file's patch with line numbers and syntax colour, one stretch at a time."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise, takewhile
from pathlib import PurePath
from typing import NamedTuple

from rich.text import Text
from textual.strip import Strip

from ait.patterns import regex
from ait.recap.folding import spans
from ait.text import plain
from ait.tui.drawing.colouring import coloured
from ait.tui.drawing.lines import OnDemand, cropped
from ait.tui.drawing.theme import Ink

STRETCH = 150
"""So many lines are laid out and coloured together, so that a string or a comment can span them."""
_HUNK = regex(r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@ ?(.*)")
_WORD = regex(r"\w+|\s+|.")
_LONGEST_COLOURED = 500


class _Line(NamedTuple):
    sign: str
    text: str
    old: int | None = None
    new: int | None = None


def stretches(patch: str) -> int:
    return patch.count("\n") // STRETCH + 1


def patch_lines(path: str, patch: str, stretch: int, width: int, ink: Ink) -> OnDemand:
    lines = list(_numbered(patch, stretch))
    digits, is_narrow = len(str(_highest_number(patch))), width < 60
    room = max(2, width - (digits + 1) * (1 if is_narrow else 2) - 1)
    pieces = [(number, *span) for number, line in enumerate(lines) for span in spans(line.text, room)]
    cuts = [0, *(number for number, line in enumerate(lines) if line.sign == "@"), len(lines)]
    hunk_of = [hunk for hunk in pairwise(cuts) for _ in range(*hunk)]

    @cache
    def code(first: int, end: int) -> list[Text]:
        texts = _coloured(path, lines[first:end], ink)
        _mark_changed_words(lines[first:end], texts, ink)
        return texts

    @cache
    def draw(index: int) -> Strip:
        number, start, end = pieces[index]
        line = lines[number]
        numbers = [line.new or line.old] if is_narrow else [line.old, line.new]
        gutter = "".join(f"{'' if start else each or '':>{digits}} " for each in numbers)
        if line.sign not in "+- ":
            return cropped(Text(f"{gutter}{' ' if start else '⋯'}{line.text[start:end]}", ink.faint), width)
        tone = {"+": ink.good, "-": ink.bad}.get(line.sign)
        words = code(*hunk_of[number])[number - hunk_of[number][0]][start:end]
        strip = cropped(Text.assemble((gutter, ink.faint), (" " if start else line.sign, tone or ""), words), width)
        return strip.apply_style(ink.tint(tone, 0.13)) if tone else strip

    return OnDemand(len(pieces), draw)


def _highest_number(patch: str) -> int:
    last = _HUNK.match(patch, patch.rfind("\n@@") + 1)
    return max(int(last[at]) + int(last[at + 1] or 1) - 1 for at in (1, 3)) if last else 0


def _numbered(patch: str, stretch: int) -> Iterator[_Line]:
    first = stretch * STRETCH
    rows = patch.split("\n", first + STRETCH)[: first + STRETCH] if patch else []
    old = new = 0
    before = "\n".join(rows[:first])
    if hunk := _HUNK.match(before, start := before.rfind("\n@@") + 1):
        others = before.count("\n", start) - before.count("\n\\", start)
        old, new = (int(hunk[at]) + others - before.count(sign, start) for at, sign in ((1, "\n+"), (3, "\n-")))
    for row in rows[first:]:
        sign, text = plain(row[:1]) or " ", plain(row[1:]).expandtabs(4)
        if sign in "+- ":
            yield _Line(sign, text, None if sign == "+" else old, None if sign == "-" else new)
            old, new = old + (sign != "+"), new + (sign != "-")
        elif hunk := _HUNK.match(row):
            old, new = int(hunk[1]), int(hunk[3])
            if max(old, new) > 1:  # At the top of a file, nothing has been skipped.
                yield _Line("@", plain(f" {hunk[5]}").expandtabs(4))
        else:
            yield _Line("\\", text)


def _coloured(path: str, lines: list[_Line], ink: Ink) -> list[Text]:
    """The old and the new text are read apart, since a mixture of the two is not a program."""
    texts = [Text(line.text) for line in lines]
    file = PurePath(path)
    for signs in ("- ", "+ "):
        side = [n for n, line in enumerate(lines) if line.sign in signs and len(line.text) <= _LONGEST_COLOURED]
        painted = coloured("\n".join(lines[n].text for n in side), file.suffix[1:] or file.name, ink)
        for number, text in zip(side, painted.split("\n", allow_blank=True), strict=False):
            if text.plain == lines[number].text:  # A lexer may drop or add characters.
                texts[number] = text
    return texts


def _mark_changed_words(lines: list[_Line], texts: list[Text], ink: Ink) -> None:
    """Where as many lines are added as were just removed, each is taken to replace its counterpart."""
    runs = [(sign, list(run)) for sign, run in groupby(range(len(lines)), lambda number: lines[number].sign)]
    for (sign, removed), (next_sign, added) in pairwise(runs):
        if sign + next_sign == "-+" and len(removed) == len(added):
            for old, new in zip(removed, added, strict=True):
                if alike := _alike(lines[old].text, lines[new].text):
                    for number, tone in ((old, ink.bad), (new, ink.good)):
                        texts[number].stylize(ink.tint(tone, 0.32), alike[0], len(lines[number].text) - alike[1])


def _alike(old: str, new: str) -> tuple[int, int] | None:
    """How many characters of whole words they share at their start and at their end, if that is a fair part."""
    if max(len(old), len(new)) > _LONGEST_COLOURED:
        return None
    before, after = _WORD.findall(old), _WORD.findall(new)
    start = _shared_start(before, after)
    end = _shared_start(before[start:][::-1], after[start:][::-1])
    head, tail = "".join(after[:start]), "".join(after[len(after) - end :])
    return (len(head), len(tail)) if 3 * len((head + tail).strip()) >= len(new.strip()) else None


def _shared_start(one: list[str], other: list[str]) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False)))
