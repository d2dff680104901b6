"""Whether the closing words put a question to the user. It goes by punctuation and layout, so any language will do."""

import re

from ait.capture.transcript.clipping import tail
from ait.patterns import regex

_LONGEST = 300
_LOOKED_AT = 2500
_REMARK = 240
_MARKS = "?？؟\u037e՞፧⁇⁈"
_CODE = regex(r"^ *```.*?(?:^ *```|\Z)", re.M | re.S)
# Greek asks with a semicolon, and Japanese and Chinese may ask with a particle and a full stop.
_QUESTION_END = regex(rf"[{_MARKS};。](?:(?<=[？՞])|(?<=[か吗嗎]。)|(?:(?<![;。])|(?<=[ά-ώ];))(?=[!*_)]*(?:\s|$)))")
_SENTENCE_END = regex(rf"[.!{_MARKS}][*_]* +|[。！？]")
_OPTION = regex(r"\s*(?:[-*•+]|\**\(?\w{1,2}[.)])\**\s|\s{2,}\S|\|")
_LEAD = regex(r"^[\s>#]*(?:[-*•+] |\d{1,2}[.)] )?")


def closing_question(closing: str) -> str:
    """The last question in the last paragraph. Options to choose from, and one short remark, may follow it."""
    if not _QUESTION_END.search(closing, max(0, len(closing) - _LOOKED_AT)):
        return ""
    paragraphs = _CODE.sub("", closing)[-_LOOKED_AT:].replace("\r\n", "\n").strip().split("\n\n")
    remarks = 0
    for paragraph in reversed(paragraphs):
        lines = paragraph.strip("\n").splitlines()
        for line in reversed(lines):
            if question := _question_in(line):
                return question
        if not all(map(_OPTION.match, lines[1:] if paragraph.partition("\n")[0].endswith(":") else lines)):
            remarks += 1
            if remarks > 1 or len(paragraph) > _REMARK or len(lines) > 1:
                break
    return ""


def _question_in(line: str) -> str:
    if line.lstrip().startswith(("|", "#", ">")):
        return ""
    ends = [found.end() for found in _QUESTION_END.finditer(line) if not _is_quoted(line[: found.start()])]
    if not ends:
        return ""
    start = max((found.end() for found in _SENTENCE_END.finditer(line, 0, ends[0] - 1)), default=0)
    question = _LEAD.sub("", line[start : ends[-1]]).replace("**", "").strip()
    return tail(question, _LONGEST) if any(map(str.isalpha, question)) else ""


def _is_quoted(before: str) -> bool:
    opened = (before.count(opens) > before.count(closes) for opens, closes in ("“”", "「」", "«»"))
    return bool(before.count("`") % 2 or before.count('"') % 2) or any(opened)
