"""Somebody's words on one line, without the marks of Markdown. No parser will do, since they may be cut off."""

import re

from ait.patterns import regex
from ait.recap.tones import CODE, Piece, Tone
from ait.text import one_line

_MARKS = regex(
    r"```\w*"
    r"|`(?P<code>[^`]+)(?:`|$)"
    r"|!?\[(?P<label>[^\[\]]+)\]\((?:[^\s()]*[/.#][^\s()]*\)|[^\s()]*…$)"
    r"|(?<![A-Za-z0-9_*/])\*{2,3}(?P<bold>[^\s*/].*?)(?:\*{2,3}|(?=…$))"
    r"|(?<![\w*/])\*(?P<slanted>\w[^*]*?)(?<=\S)\*(?!\w)"
    r"|(?:^#|(?<!\S)##)#{0,4} "
)
_RULE = regex(r"[-|:*_= ]{3,}…?")
_BLOCK = regex(r"(?P<heading>#{1,6} )|(?P<item>[-*+] )|(?P<row>\|)|> ?|")
_CODE_OR_BOLD = regex(r"(?<!`)`([^`]+)`(?!`)|(?<![\w*/])\*\*(\w[^*`]*)(?<=\S)\*\*(?!\w)")


def without_marks(text: str) -> str:
    return one_line(_without_inline_marks(one_line(" ".join(map(_without_block_marks, text.split("\n"))))))


def _without_block_marks(line: str) -> str:
    line = line.strip()
    if _RULE.fullmatch(line) or not (mark := _BLOCK.match(line)):
        return ""
    rest = line[mark.end() :]
    if mark["heading"]:
        return rest + ":" * rest.rstrip("*`")[-1:].isalnum()
    if mark["row"]:
        return "• " + ", ".join(filter(None, map(str.strip, rest.split("|"))))
    return "• " + rest if mark["item"] else rest


def _without_inline_marks(text: str) -> str:
    def words(mark: re.Match[str]) -> str:
        return mark["code"] or _without_inline_marks(mark["label"] or mark["bold"] or mark["slanted"] or "")

    return _MARKS.sub(words, text)


def with_code(text: str, tone: Tone) -> list[Piece]:
    """All of its words, where code and bold have a tone in place of their marks."""
    parts = _CODE_OR_BOLD.split(one_line(text))
    return [(part, (tone, CODE, Tone.STRONG)[index % 3]) for index, part in enumerate(parts) if part]
