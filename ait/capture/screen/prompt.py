"""Finding the place where the user types."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ait.capture.screen.rows import BULLETS, Edge, ScreenRow, block_start, paragraph
from ait.capture.screen.style import Style
from ait.patterns import regex

_MARK = regex(r"(?:[❯›>→➜!#*]|\(r:\))(?: |$)")
_BARE = regex(
    r"(?:[❯›→🪿]|[✨💫📋]$|[\w.-]{1,40}@[\w.-]{1,40}[✨💫📋]"
    r"|(?:\( O\)|(?:\[[^\]]{1,60}\] ?){0,2}(?:\d+% )?(?:[!λ] ?){0,2})>)(?: |$)"
)
# With nothing after it, a prompt may have a name: `architect>`, `dev@shop✨`.
_LAST_LINE = regex(r"(?:[\w-]{1,20} ?){0,2}>$|\S{0,60}[✨💫]$")
# A frame's corner that is left open for the draft.
_HOOK = r"╰─(?: (?!.*╯)|$)"
_PLACEHOLDER = regex(r"[A-Za-z].* ↵(?:  |$)|\w+ is working(?: ·|$)")
_SHELL = regex(r"(?:\(\S+\) )?(?:\[?[\w.-]+@[\w.-]+[: ].*(?<!\d)[$#%]|[\w/~. -]{0,24}[$#])$")

_FRAMES = ((Edge.TOP, Edge.BOTTOM), (Edge.RULE, Edge.RULE), (Edge.BAND, Edge.BAND))
_POPUP_ROWS = 40
_FOOTER_ROWS = 6
_SMALL_FRAME = 4
_NARROWEST = 32
# Frames further right than this are side panels.
_LEFT = 12


class InputBox(Struct, frozen=True):
    start: int
    stop: int
    """With `start`, the rows that it takes up, frame included."""
    text: str = ""
    """The user's draft, or a placeholder."""
    certain: bool = False
    """It is empty, or has both a frame and a prompt's mark. Anything less may be part of a dialog."""

    @property
    def completing(self) -> bool:
        """Whether a list of commands or files may be open beside it."""
        return self.text.startswith("/") or "@" in self.text.rpartition(" ")[2][:1]


def find(rows: Sequence[ScreenRow], style: Style) -> InputBox | None:
    if style.line_prompt:
        line = _in_last_paragraph(rows, style.line_prompt)
        return line if line and not _was_sent(rows, line.start) else None
    if _LAST_LINE.match(rows[-1].text) and not rows[-1].side:
        return InputBox(len(rows) - 1, len(rows), certain=True)
    if hook := _in_last_paragraph(rows, _HOOK):
        return hook
    framed = _framed(rows)
    if framed and (framed.certain or (style.margin is None and framed.completing)):
        return framed
    if style.margin is None and (guttered := _guttered(rows)):
        return guttered
    if bare := _bare(rows, framed.stop if framed else 0):
        is_line = style.hides_prompt and bare.text and ">" in rows[bare.start].text
        return None if is_line and (_was_sent(rows, bare.start) or _is_reply(rows, bare)) else bare
    if style.margin is None and (headed := _headed(rows)):
        return headed
    if framed is None or len(rows) - framed.stop > _FOOTER_ROWS:
        return None
    if style.hides_prompt and any(row.text.startswith(BULLETS) for row in rows[framed.stop :]):
        return None  # A reply follows, so this is the user's last message.
    return framed if style.margin is None or framed.stop - framed.start <= _SMALL_FRAME else None


def ends_in_shell(rows: Sequence[ScreenRow]) -> bool:
    """Whether a shell's prompt is below what an agent left on the screen."""
    return rows[-1].indent == 0 and _SHELL.match(rows[-1].text) is not None


def _in_last_paragraph(rows: Sequence[ScreenRow], pattern: str) -> InputBox | None:
    for index in reversed(paragraph(rows, len(rows) - 1)):
        if rows[index].indent == 0 and (mark := re.match(pattern, rows[index].text)):
            return InputBox(index, index + 1, rows[index].text[mark.end() :].strip())
    return None


def _was_sent(rows: Sequence[ScreenRow], index: int) -> bool:
    """Whether output follows a prompt's line. A draft wraps only at the full width, and completions are indented."""
    if index == len(rows) - 1:
        return False
    is_full = len(rows[index].text) >= max(_NARROWEST, *(len(row.text) for row in rows)) - 1
    return any(row.gap for row in rows[index + 1 :]) or not (is_full or rows[index + 1].indent)


def _is_reply(rows: Sequence[ScreenRow], line: InputBox) -> bool:
    """Whether the line has a plain mark, in a session whose prompt has a name in front of it."""
    is_plain = rows[line.start].text.startswith("> ")
    return is_plain and any(row.text[0] == "[" and _BARE.match(row.text) for row in rows[: line.start])


def _guttered(rows: Sequence[ScreenRow]) -> InputBox | None:
    """A draft whose further rows each start with `:::`."""
    last = next((i for i in reversed(range(len(rows))[-_FOOTER_ROWS:]) if rows[i].text.startswith(":::")), None)
    if last is None or rows[last].indent > 2:
        return None
    start = paragraph(rows, last).start
    return InputBox(start, last + 1, re.sub(r"^[^\w/@]+", "", rows[start].text))


def _headed(rows: Sequence[ScreenRow]) -> InputBox | None:
    """A draft with no mark, set off below a rule and a row of facts about the session."""
    for index in range(max(0, len(rows) - _FOOTER_ROWS), len(rows) - 2):
        rule, facts, draft = rows[index : index + 3]
        is_open = not any(row.edge for row in rows[index + 1 :])
        if rule.edge is Edge.RULE and is_open and " · " in facts.text and not facts.gap and draft.gap:
            return InputBox(index, index + 3, draft.text)
    return None


def _framed(rows: Sequence[ScreenRow]) -> InputBox | None:
    """The lowest frame."""
    edges = (i for i in reversed(range(len(rows))) if rows[i].edge and (rows[i].indent < _LEFT or "╹" in rows[i].text))
    end = next(edges, None)
    if end is None or len(rows) - end > _POPUP_ROWS:
        return None
    if rows[end].text.startswith("╹"):  # The foot of a bar, whose last row names the model.
        top = block_start(rows, end)
        return InputBox(top, end + 1, rows[top].text if end - top > 1 else "", certain=True)
    start = next(edges, None)
    if start is None or (rows[start].edge, rows[end].edge) not in _FRAMES:
        return None
    inside = rows[start + 1].text if end > start + 1 else ""
    # A mark that is set off from the frame, or from rows below it, is a menu's search field.
    is_search = inside and (rows[start + 1].apart or (inside == ">" and end > start + 2 and rows[start + 2].apart))
    certain = not inside or (_MARK.match(inside) is not None and not is_search)
    return InputBox(start, end + 1, re.sub(r"^[^\w/@]+", "", inside), certain)


def _bare(rows: Sequence[ScreenRow], lowest: int) -> InputBox | None:
    """A mark or a bar with no frame. The user's earlier messages look the same, but a reply follows them."""
    for index in reversed(range(max(lowest, len(rows) - _POPUP_ROWS), len(rows))):
        row = rows[index]
        mark = _BARE.match(row.text)
        is_barred = row.side in ("▌", "┃")
        if is_barred or (row.indent <= 2 and (mark or _PLACEHOLDER.match(row.text))):
            start = block_start(rows, index) if is_barred else index
            found = InputBox(start, index + 1, row.text[mark.end() if mark else 0 :].strip())
            is_near = len(rows) - paragraph(rows, index).stop <= _FOOTER_ROWS
            # A draft of several paragraphs hangs under its mark.
            is_long = row.text[0] == "›" and all(later.indent >= row.indent + 2 for later in rows[index + 1 :])
            return found if is_near or is_long or found.completing else None
        if row.text.startswith(BULLETS) and row.indent < 2:
            break
    return None
