"""Signs that an agent is at work: a status line, or an offer to interrupt it."""

import re
from collections.abc import Sequence

from ait.capture.screen.prompt import InputBox
from ait.capture.screen.rows import BULLETS, ScreenRow, in_reply
from ait.capture.screen.style import Style
from ait.patterns import regex

_INTERRUPT = regex(
    r"\b(?:esc(?:ape)?|ctrl[-+ ]{0,3}c)\b[\]⟩]?(?:(?: press)? again| twice)?(?: to |[ :]+)"
    r"(?:interrupt|cancel|stop|abort|(?:i\w*)?…)"
    r"|[⟨⟦\[]esc[⟩⟧\]]$"
    r"|(?:\(|\ds [•·] )esc(?: \w{0,2}| to \w{0,8})?…?$"  # Cut off by a narrow pane.
)
_STATUS = regex(
    # Glyphs that only an animation draws. A longer run of dots is a logo.
    r"[⠀-⣿]{1,3} *(?=[^\W_]|\()|[🌑-🌘](?: |$)"
    # Glyphs that also mark finished things, and so need words that trail off, or that wait.
    r"|(?:[·✢✳✶✻✽✺*∗] +[^\W\d_]|[⬡⬢◐◓◑◒◴◵◶◷◉◎○∙≈≋~∼⎋] +(?=[\w-]+ing\b))[^…(]{0,200}?"
    r"(?:…|\.\.\.|ing\.{1,2}(?: |$)|etrying in|aiting for \d+ )"
    # Frames of an animation, with a verb that is not yet in the past.
    r"|[⬡⬢◎≈≋∼] +[A-Z][a-z]+ing\b"
    # No glyph, but a verb that trails off into a clock.
    r"|[A-Z][a-z]+ing[ .…]{2,8}\d+[hms]\b"
    # Any glyph, with a clock that is still counting.
    r"|\S +[^\W\d_][^(]{0,200}(?:(?:…|\.\.\.) +\(\d+[hms]\b|\((?:\d+[hms] ){1,3}(?:•|· [↑↓]))"
)
# Around the prompt there is no prose, so a glyph and a verb are enough.
_VERB = regex(r"[^\w\s]{1,3} +[A-Z][a-z]+ing(?:…|\.\.\.| ·| esc| for | ─|$)")
_PLACEHOLDER = regex(r"\w+ is (?:working|thinking)|\w+ · [Tt]ype to (?:queue|steer)|[A-Z][a-z]+ing(?:\.\.\.|…)$")
_QUEUE = regex(r"(?:to edit|edit last) queued message|↑ edit$")
# The end of a turn, or of the banner with which a new run starts.
_CLOSED = regex(r"[∷■✕] |⎿ +Interrupted|✻ \w+ for \d|╰─|▝")

_REACH = 30
_FOOTER_ROWS = 8
_LIST_MARKS = "├└⎿↳☐☑☒□◻◼○◯✓✔"


def find(rows: Sequence[ScreenRow], prompt: InputBox | None, style: Style) -> tuple[str, str] | None:
    """The name of the sign, and what it says that the agent is doing."""
    if status := _status_above(rows, prompt, style) or (prompt and _status_around(rows, prompt, style)):
        return "spinner", _words(status)
    if prompt is None:
        return None
    if any(_INTERRUPT.search(text.lower()) for text in _furniture(rows, prompt)):
        return "interrupt-hint", ""
    if _QUEUE.search(prompt.text) or (prompt.start and _QUEUE.search(rows[prompt.start - 1].text)):
        return "queued-message", ""
    return None


def _words(status: str) -> str:
    """Without the glyph, the clock and the keys."""
    words = re.sub(r"^[^\w(]+|(?: ?[(\[⟨⟦─]|  |(?: ·)? ?\besc\b).*", "", status)
    return "" if words[:1].isdigit() else words


def _status_above(rows: Sequence[ScreenRow], prompt: InputBox | None, style: Style) -> str:
    """The status line comes after the last reply. Tips, to-dos and queued messages may be below it."""
    if prompt and style.line_prompt:
        return ""
    for index in reversed(_candidates(rows, prompt.start if prompt else len(rows), style)):
        text = rows[index].text
        if (_STATUS.match(text) or _offers_interrupt(text) or _is_own(text, style)) and not in_reply(rows, index):
            return text
        if text.startswith(BULLETS) or _CLOSED.match(text):
            break
    return ""


def _candidates(rows: Sequence[ScreenRow], stop: int, style: Style) -> list[int]:
    """The rows above `stop` that are placed as a status line is."""
    above = range(max(0, stop - _REACH), stop)
    if style.margin is None:
        # With no margin to go by, only its nearness tells a live line from one that was left behind.
        plain = [i for i in above if not (rows[i].edge or rows[i].text[0] in _LIST_MARKS)]
        return plain[-1:] if stop == len(rows) - 1 else plain[-5:]
    margin = style.margin + (rows[stop].indent if stop < len(rows) and rows[stop].edge else 0)
    return [i for i in above if rows[i].indent <= margin or rows[i].text[0] == "⎿" or _is_own(rows[i].text, style)]


def _is_own(text: str, style: Style) -> bool:
    return bool(style.status and re.match(style.status, text))


def _status_around(rows: Sequence[ScreenRow], prompt: InputBox, style: Style) -> str:
    """A status in the footer, in the prompt's frame, or as its placeholder."""
    texts = _furniture(rows, prompt)
    if style.margin is not None and prompt.certain:
        return next((text for text in texts if _is_own(text, style)), "")
    if style.margin is None and _PLACEHOLDER.match(prompt.text):
        return prompt.text.partition(" · ")[0]
    return next((text for text in texts if _STATUS.match(text) or _VERB.match(text) or _is_own(text, style)), "")


def _furniture(rows: Sequence[ScreenRow], prompt: InputBox) -> list[str]:
    """What the agent itself writes in and below its prompt. The draft is the user's, except at its far right."""
    texts = [row.text for row in rows[prompt.stop : prompt.stop + _FOOTER_ROWS]]
    for row in rows[prompt.start : prompt.stop]:
        if row.edge:
            texts.append(row.text.lstrip("╭╰─ "))
        elif row.side == "▌" and _offers_interrupt(row.text):
            texts.append(row.text)
        elif "   " in row.text[4:]:
            texts.append(row.text.rpartition("   ")[2])
    return texts


def _offers_interrupt(text: str) -> bool:
    """A hint in brackets, which sets it apart from a sentence about interrupting."""
    hint = _INTERRUPT.search(text.lower())
    if hint is None or text[0] in "❯›>⎿":
        return False
    before = text[: hint.start() + 1]
    return before.count("(") > before.count(")") or before[-1] in "⟨⟦["
