"""The answers that a dialog offers: a list, or a row of buttons. Each finder gives the row at which they begin."""

import re
from collections.abc import Sequence

from ait.capture.screen.rows import Edge, ScreenRow, in_reply, paragraph
from ait.patterns import regex

_POINTER = regex(r"(?:[❯›>→➜➤▶▸►‣●◉]|[(\[][•●*x][)\]]) +(?=\S)")
_NUMBER = regex(r"[\[(]?(\d{1,2})[.)\]] +\S")
_RADIO = regex(r"(?:\w )?\([●○]\) ")
_MORE = regex(r"[▲▼]$|(?:[↑↓] |… \+)\d+ ")
# A radio button or the key to press, then a word that consents or refuses.
_ANSWER = regex(
    r"(?:[^\w\s] ?|[(\[]\w?[)\]] ?|(?:\w|\d[.)]|enter|esc) )?"
    r"(?:yes|yep|allow|always|approve|accept|trust|proceed|continue|confirm|run|exit|quit"
    r"|(?P<refusal>no|nope|deny|reject|decline|cancel|skip|don't|abort))\b",
    re.I,
)
# These two are seldom needed, so they stay text.
_BUTTON = r"(?:(?:\W{0,2}|\[\w\] )[A-Z]|(?:[a-z]|enter|esc) )[A-Za-z' ,!]{1,30}(?: \(\w+\)|\])?"
_KEYED = r"\[\w\] .*|.* \(\w\)"

_SHORT = 32
_LAST_ROWS = 6


def pointed(rows: Sequence[ScreenRow], start: int, has_legend: bool) -> int | None:
    """A pointer at one of several options that line up."""
    for index in reversed(range(start, len(rows))):
        first = None
        if pointer := _POINTER.match(rows[index].text):
            chosen, column = rows[index].text[pointer.end() :], rows[index].indent + pointer.end()
            if _NUMBER.match(chosen):
                first = _first_numbered(rows, index, column, has_legend)
            elif _is_picker(rows, start, index, column):
                first = index
            else:
                first = _first_unnumbered(rows, index, column, has_legend)
        elif rows[index].side and _RADIO.match(rows[index].text):
            radios = [i for i in paragraph(rows, index) if _RADIO.match(rows[i].text)]
            first = radios[0] if len(radios) > 1 else None
        if first is not None and (has_legend or not in_reply(rows, index)):
            return first
    return None


def _first_numbered(rows: Sequence[ScreenRow], index: int, column: int, has_legend: bool) -> int | None:
    def is_option(i: int) -> bool:
        return abs(rows[i].indent - column) <= 1 and _NUMBER.match(rows[i].text) is not None

    near = range(max(0, index - 8), min(len(rows), index + 9))
    # A short pane shows one option at a time, and an arrow for the rest.
    if not (has_legend or any(is_option(i) or _MORE.match(rows[i].text) for i in near)):
        return None
    upwards = (i for i in reversed(range(index + 1)) if i == index or is_option(i))
    return next((i for i in upwards if re.match(r"\W*1\b", rows[i].text)), index)


def _is_picker(rows: Sequence[ScreenRow], start: int, index: int, column: int) -> bool:
    """A list under a search field, or under a title in the box that ends the screen."""
    row = rows[index]
    if index <= start or row.text[0] not in "❯›→":
        return False
    if any(other.text == ">" for other in rows[start:index]):
        return True
    ends_screen = rows[-1].edge is Edge.BOTTOM and all(other.side for other in rows[index - 1 : -1])
    return ends_screen and sum(other.indent == column for other in rows[index:]) > 1


def _first_unnumbered(rows: Sequence[ScreenRow], index: int, column: int, has_legend: bool) -> int | None:
    """Any wrapped line has this shape, so something more must say that it is a list of answers."""
    others = [i for i in paragraph(rows, index) if rows[i].indent == column or rows[i].text[0] in "○◯"]
    if not others:
        return None
    chosen = rows[index].text[column - rows[index].indent :]
    has_answer = any(_ANSWER.match(rows[i].text) for i in others)
    first = min(index, *others)
    follows_question = first > 0 and not rows[first].gap and rows[first - 1].text.startswith("? ")
    # A prompt's footer lines up with its draft too.
    ends_screen = max(index, *others) == len(rows) - 1 and not re.search(r" · |\d%", rows[-1].text)
    is_last_list = ends_screen and (follows_question or (has_answer and len(chosen) < _SHORT))
    has_keys = all(re.fullmatch(_KEYED, text) for text in (chosen, rows[others[0]].text))
    has_radios = bool(rows[index].side) and rows[index].text[0] == "●" and rows[others[0]].text[0] in "○◯"
    is_list = has_legend or has_radios or has_keys or is_last_list or (has_answer and _ANSWER.match(chosen))
    return first if is_list else None


def stacked(rows: Sequence[ScreenRow]) -> int | None:
    """A consent over a refusal near the end of the screen, where only colour shows which is chosen."""
    for index in range(max(1, len(rows) - _LAST_ROWS), len(rows)):
        upper, lower = rows[index - 1], rows[index]
        is_pair = upper.indent == lower.indent and not lower.gap and _ANSWER.match(upper.text)
        if is_pair and _refuses(lower.text) and not in_reply(rows, index):
            return index - 1
    return None


def buttons(rows: Sequence[ScreenRow], start: int) -> int | None:
    """Answers side by side, in a frame or in the last rows. A table would have a line between them."""
    for index in reversed(range(start, len(rows))):
        row = rows[index]
        is_framed = row.side or "│" in row.text
        if (is_framed or index >= len(rows) - 2) and ("  " in row.text or " / " in row.text):
            cells = (re.split(r"  +| / ", cell.strip()) for cell in row.text.split("│"))
            if any(map(_are_buttons, cells)) and not (is_framed and in_reply(rows, index)):
                return index
    return None


def _are_buttons(labels: list[str]) -> bool:
    # Columns of code or of a command's output have other signs in them, or no capital and no key.
    pair = set(labels[:2])
    if len(pair) < 2 or not all(re.fullmatch(_BUTTON, label) for label in pair):
        return False
    return all(map(_ANSWER.match, pair)) or (bool(re.fullmatch(_KEYED, labels[0])) and any(map(_refuses, labels)))


def _refuses(label: str) -> bool:
    answer = _ANSWER.match(label)
    return bool(answer and answer["refusal"])
