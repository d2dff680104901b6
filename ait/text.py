"""Making outside text safe to show, and short enough to fit."""

import re

_ESCAPES = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # CSI: colours, cursor movement
    r"|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)?"  # OSC, DCS and other strings
    r"|\x1b[ -/]*[0-~]"
)
# Control characters other than tab and newline, and halves of surrogate pairs.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# Unicode's default-ignorable code points, which are drawn as nothing, with its other invisible format controls.
_INVISIBLE = (
    "[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U00013430-\U0001343f\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    "\U000e0000-\U000e0fff]+"
)
_JOINER, _NON_JOINER, _AS_EMOJI, _AS_TEXT = "\u200d\u200c\ufe0f\ufe0e"
_FLAG_REGIONS = ("gbeng", "gbsct", "gbwls")


def plain(text: str) -> str:
    """`text` without anything that a terminal would act on, or that a reader cannot see. Tabs and newlines stay."""
    text = _CONTROLS.sub("", _ESCAPES.sub("", text))
    return text if text.isascii() else re.sub(_INVISIBLE, _needed, text)


def _needed(run: re.Match[str]) -> str:
    """A run of invisible characters stays only where it shapes an emoji, or a word of a script that joins letters."""
    marks, text = run[0], run.string
    before, after = text[run.start() - 1 : run.start()], text[run.end() : run.end() + 1]
    if before == "\U0001f3f4" and marks in map(_flag_tags, _FLAG_REGIONS):
        return marks
    if marks in (_AS_EMOJI, _AS_TEXT):
        return marks if _is_pictograph(before) or (before and after == "\u20e3") else ""
    if marks in (_JOINER, _AS_EMOJI + _JOINER) and _is_pictograph(before) and _is_pictograph(after):
        return marks
    joins = "\u0600" <= before <= "\u109f" or "\u1780" <= before <= "\u18af"  # Arabic to Myanmar; Khmer, Mongolian.
    return marks if marks in (_JOINER, _NON_JOINER) and joins else ""


def _flag_tags(region: str) -> str:
    return "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")


def _is_pictograph(character: str) -> bool:
    among_text = bool(character) and character in "©®‼⁉™ℹ〰〽㊗㊙"
    return among_text or "\u2190" <= character <= "\u2bff" or "\U0001f000" <= character <= "\U0001faff"


def one_line(text: str, limit: int | None = None) -> str:
    """Plain text on one line, cut to `limit` characters with an ellipsis."""
    line = " ".join(plain(text.replace("\r", "\n")).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def duration(seconds: float) -> str:
    """A span of time in its largest unit, such as `42s` or `3h`."""
    for size, unit in ((86400, "d"), (3600, "h"), (60, "m")):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(0, int(seconds))}s"


def dollars(amount: float) -> str:
    return "<$0.01" if 0 < amount < 0.01 else f"${amount:.2f}"
