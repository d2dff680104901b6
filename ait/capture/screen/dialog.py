"""Finding a dialog that waits for the user: a list with a pointer, a row of buttons, a y/n question or a key legend."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ait.capture.screen import answers, legend
from ait.capture.screen.prompt import InputBox
from ait.capture.screen.rows import Edge, ScreenRow, in_reply, paragraph
from ait.capture.screen.style import Style
from ait.patterns import regex

_YES_NO = regex(
    r"(?:[(\[]y(?:es)?(?: ?/ ?\w{1,6}){1,4}[)\]]|\(y\)es[/, ]{1,3}\(n\)o[^:]{0,80})[\s:?]{0,3}(?:\w{1,3})?$"
    r"|\? (?:[yn]|\[(?:y|n|yes|no)\]:)$"  # Only the default answer.
    r"|^(?:enter|type|press) y to ",
    re.I,
)
# On a screen with no prompt: a key to press, a field to fill in, or a pointer at a button.
_INVITATION = r"^press enter to |[a-z] >$|\]  +> +[a-z]+$"
_WAITS = r"(?:[Ww]aiting (?:for|on)|awaiting) (?:user |your |plan |\w+ oauth )?(?:approv|confirm|permission|auth|input)"
_BLOCKED = regex(r"[^\w\s❯›>•●⏺✦-]{1,3} +" + _WAITS)

_REACH = 40
_LAST_ROWS = 4


class ScreenDialog(Struct, frozen=True):
    rule: str
    at: int
    """The row at which its answers begin."""


def find(rows: Sequence[ScreenRow], prompt: InputBox | None, style: Style) -> ScreenDialog | None:
    """The live dialog. One that has a prompt below it was answered, or is only quoted."""
    start = _live_from(rows, prompt, style)
    keys = None if style.line_prompt else _dialog("legend", legend.find(rows, start, prompt)) or _blocked(rows, start)
    if keys and prompt and prompt.certain and rows[prompt.start].edge is Edge.TOP:
        start = prompt.start  # Options in a box of their own look like a prompt with a draft.
    has_keys = keys is not None or legend.offers_escape(rows, start, prompt)
    found = (
        _dialog("options", answers.pointed(rows, start, has_keys))
        or _dialog("buttons", answers.buttons(rows, start))
        or _yes_or_no(rows, prompt)
        or keys
        or (_heading(rows, start, style.heading) if style.heading else None)
    )
    if found or style.line_prompt:
        return found
    if prompt is None:
        # Without a pointer, a list in a reply that is still being written looks the same.
        return _dialog("options", None if style.hides_prompt else answers.stacked(rows)) or _invitation(rows)
    return _overlay(rows, prompt, style) if style.overlays else None


def is_announced(status: str) -> bool:
    """Whether a status line says that it awaits the user. A model's thought may too, but under a title's capitals."""
    return re.search(_WAITS, status) is not None


def _dialog(rule: str, at: int | None) -> ScreenDialog | None:
    return None if at is None else ScreenDialog(rule, at)


def _live_from(rows: Sequence[ScreenRow], prompt: InputBox | None, style: Style) -> int:
    if prompt:
        start = prompt.stop if prompt.certain else prompt.start
    elif style.line_prompt:
        start = max((i for i, row in enumerate(rows) if re.match(style.line_prompt, row.text)), default=0)
    else:
        start = 0
    return max(start, len(rows) - _REACH)


def _blocked(rows: Sequence[ScreenRow], start: int) -> ScreenDialog | None:
    """A status line among the last rows that says whom it waits for."""
    waits = (i for i in range(start, len(rows))[-_LAST_ROWS:] if _BLOCKED.match(rows[i].text.lower()))
    return next((ScreenDialog("status", i) for i in waits if not in_reply(rows, i)), None)


def _invitation(rows: Sequence[ScreenRow]) -> ScreenDialog | None:
    last = len(rows) - 1
    invites = re.search(_INVITATION, rows[last].text.lower()) or any(re.match(_WAITS, row.text) for row in rows[-2:])
    return ScreenDialog("legend", last) if invites and not in_reply(rows, last) else None


def _yes_or_no(rows: Sequence[ScreenRow], prompt: InputBox | None) -> ScreenDialog | None:
    """A question on the last line, or on the line above a bare prompt that takes its answer."""
    last = len(rows) - 1
    if prompt and prompt.start == last:
        # A reply may end in such a question too, but not in a colon or in the key to press.
        if last == 0 or not (rows[last - 1].text.endswith(":") or " y to " in rows[last - 1].text):
            return None
        last -= 1
    # The terminal wraps the question wherever the line is full.
    text = "".join(rows[i].text for i in paragraph(rows, last) if last - 3 < i <= last)
    return ScreenDialog("yes-or-no", last) if _YES_NO.search(text[-160:]) and not in_reply(rows, last) else None


def _heading(rows: Sequence[ScreenRow], start: int, pattern: str) -> ScreenDialog | None:
    return next(
        (ScreenDialog("heading", i + 2) for i in range(start, len(rows)) if re.match(pattern, rows[i].text)), None
    )


def _overlay(rows: Sequence[ScreenRow], prompt: InputBox, style: Style) -> ScreenDialog | None:
    """A dialog above a prompt that stays in view. A box of options must be as wide as the prompt, unlike a quote."""
    above = rows[: prompt.start]
    top = max(0, len(above) - _REACH)
    buttons = _dialog("buttons", answers.buttons(above, top))
    if found := buttons or _heading(above, top, style.floating) or _blocked(above, max(0, len(above) - 1)):
        return found
    end = next((i for i in reversed(range(len(above))[-2:]) if above[i].edge is Edge.BOTTOM), None)
    if end is None or not rows[prompt.start].edge or len(above[end].text) < len(rows[prompt.start].text) - 8:
        return None
    top = next((i for i in reversed(range(end)) if above[i].edge is Edge.TOP), 0)
    return _dialog("options", answers.pointed(above, top, legend.offers_choice(above[top:])))
