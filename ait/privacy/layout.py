"""Where a value begins and ends, and whether the lines around it are settings or a program.

The text may be a diff, a listing or a search's output, so a line may begin with a sign, a number or a file name.
"""

import re
from collections.abc import Iterator
from itertools import islice

from ait.patterns import regex

Span = tuple[int, int]

_MARGIN = (
    r"(?:[\w./-]{1,100}[:-]\d{1,6}[:-]|[\w./-]{1,100}\.\w{1,10}:"
    r"(?=\s|\w)| {0,8}\d{1,6}(?:[:→\t]| ?\|)|[+>-](?! \w)|[│⎿])?"
)
GAP = rf"(?:[ \t]{{0,80}}(?:\r?\n{_MARGIN}|(?:\\r)?\\n)){{0,2}}[ \t]{{0,80}}"
"""White space that may reach into a later line, past its margin. In JSON, that line's end is escaped."""
_LINE_START = regex(rf"{_MARGIN}[ \t]*")
_BEFORE_A_SETTING = regex(
    rf"""{_MARGIN}[ \t]*(?:[-*#;] ?|// ?|export )?(?:\*\*|["'`])?(?:[\w@/-]+[.:])*(?:[A-Za-z]+ ){{0,2}}"""
)
_KEYWORDS = regex(
    r"\b(?:const|let|var|val|return|self|this|final|private|public|readonly|static|if|def|pub|type|local)\b"
)
_PROGRAM = regex(
    rf"(?m)[;{{(,]\r?$|\):\r?$|^{_MARGIN}[ \t]*(?:(?:def|class|return"
    rf"|import|const|let|func|fn|if|for|async|await|elif) |[}})]|self\.|@\w)"
    r"|\w\([\w\"')]"
)
_QUOTED = regex(r"""[bruf@LN]?(?:(\"\"\"|''')\s{0,40}((?s:.){1,8000}?)\s{0,40}\1|(\\{0,3}["'`])((?:(?!\3)\\?.)*))""")
_BLOCK = regex(
    r"(?:!\w{1,20} )?[|>][+\d-]{0,2}[ \t]*(?:#[^\n]{0,100})?\r?\n|<<[-~<]?['\"]?(?P<end>[A-Z_]{2,20})['\"]?\r?\n"
)
_COMMENT = regex(r"[ \t]{0,80}(?:\r?$|\r?\n|\\[nr]|(?<=\s)(?:#|;|//))")
_LIST_ITEM = regex(rf"""{GAP}("[^"\n]*"|'[^'\n]*'),?""")
_GIVES_VALUE = regex(r"""(?i)["']?(?:default|value)["']? ?: """)
_NEAR = 240
_MOST_FIELDS = 8


def quoted(text: str, at: int) -> Span | None:
    """Inside the quotes. One that is never closed ends with its line."""
    found = _QUOTED.match(text, at)
    return found.span(2 if found[1] else 4) if found else None


def bare(text: str, at: int, stops: str = "", longest: str = "300") -> Span:
    """A word with no quotes, less the punctuation after it."""
    word = re.compile(rf"""(?:[^\s"'`\\{stops}]|\\(?![nrt"'\\])){{0,{longest}}}""").match(text, at)
    value = word[0].partition("</")[0].rstrip(",;") if word else ""
    for opening, closing in ("()", "{}", "[]"):
        value = value if opening in value else value.rstrip(closing + ",")
    return at, at + len(value)


def whole(text: str, span: Span, stops: str = "") -> Span:
    """`bare` looks only so far."""
    return span if span[1] - span[0] < 290 else bare(text, span[0], stops, "")


def rest_of_setting(text: str, span: Span, lead: str) -> Span:
    """A setting's value runs to the end of its line, or to a comment."""
    start, end = whole(text, span)
    more = re.compile(r"(?: [^\s#;/(\\-]\S{0,60}){0,24}").match(text, end)
    return start, more.end() if more and begins_line(lead) and ends_line(text, more.end()) else end


def begins_line(lead: str) -> bool:
    return bool(_BEFORE_A_SETTING.fullmatch(lead.rpartition("\\n")[2])) and not _KEYWORDS.search(lead)


def ends_line(text: str, at: int, after: str = "") -> bool:
    return _COMMENT.match(text, at + text.startswith(after, at) * len(after)) is not None


def is_setting(text: str, lead: str, start: int, end: int) -> bool:
    """Whether a name and its value have a line to themselves, with no sign of a program nearby."""
    more = re.compile(r"(?: [A-Za-z\d]{1,30}){0,24}").match(text, end)
    end = more.end() if more and not re.search(r"\b(?:if|or|and|as|is|not|the|for|to|in|of|a)\b", more[0]) else end
    if not (begins_line(lead) and ends_line(text, end)):
        return False
    above = text[max(0, start - _NEAR) : start].split("\n")[-4:-1]
    below = text[end : end + _NEAR].split("\n")[1:3]
    return not _PROGRAM.search("\n".join(line for line in above + below if not re.match(r"\W*(?:#|@@|\$ )", line)))


def in_printed_record(text: str, lead: str, end: int) -> bool:
    """Whether a field stands between brackets on one line, with no sign of a statement around them."""
    rest = text[end : end + _NEAR].partition("\n")[0]
    line = f"{lead} {rest}"
    if _KEYWORDS.search(line) or re.search(
        r"[;`]|=>|->|\(\{|\w = [\w.]+\(|\b(?:await|new|function|fn|func|fun)\b|[{(,:]\s*$", line
    ):
        return False
    if lead.count("{") > lead.count("}"):
        # After `name = {`, TOML goes on with `=`, and a program with `:`.
        return "}" in rest and not (
            re.search(r"= ?\{", lead) and ":" in text[max(0, end - _NEAR) : end].rpartition("{")[2]
        )
    return bool(re.search(r"\b[A-Z]\w*[(\[](?:\w+=[^\s,\"'()]*, )*$", lead) and re.search(r"[)\]]", rest))


def among_settings(text: str, start: int) -> bool:
    """Whether the line above is a name and a value too."""
    return bool(
        re.search(r"\b(?:user|username|login|host|machine) +\S+\r?\n[^\n]*$", text[max(0, start - _NEAR) : start])
    )


def in_connection_string(text: str, start: int, value: int) -> bool:
    """Whether the name stands in a list such as `Server=db;Password=x`."""
    after = re.compile(r"[^;\s]{1,300};[\w ]{1,30}=").match(text, value)
    return text[value - 1] == "=" and bool(after or re.search(r"=[^;\n]*; ?$", text[max(0, start - 80) : start]))


def block(text: str, name: int, at: int) -> Iterator[Span]:
    """The lines of a YAML block or a here-document that opens at `at`."""
    if not (opening := _BLOCK.match(text, at)):
        return
    for start, end, deeper in _lines_below(text, name, opening.end()):
        if text[start:end].rstrip(";") == opening["end"] or not (deeper or opening["end"]):
            break
        yield start, end


def items(text: str, name: int, at: int) -> Iterator[int]:
    """Where the entries of a list begin, or the one value that stands on the next line."""
    if text[at] in "[(":
        at += 1
        while item := _LIST_ITEM.match(text, at):
            yield item.start(1)
            at = item.end()
    elif opening := re.compile(r"\\?\r?\n").match(text, at):
        for start, end, deeper in _lines_below(text, name, opening.end()):
            listed = text.startswith("- ", start)
            if not (deeper or listed) or not re.fullmatch(r"""(?:- )?(?:["'].*|[^\s:]+)""", text[start:end]):
                return
            yield start + 2 * listed


def declared_value(text: str, name: int, at: int) -> int | None:
    """Where the value begins in a mapping that describes a parameter, with its type and its default."""
    opening = re.compile(r"\r?\n").match(text, at)
    for start, end, deeper in islice(_lines_below(text, name, opening.end()), _MOST_FIELDS) if opening else ():
        if not deeper:
            break
        if field := _GIVES_VALUE.match(text, start, end):
            return field.end()
    return None


def _lines_below(text: str, name: int, at: int) -> Iterator[tuple[int, int, bool]]:
    """Each line that is not blank, past its margin, and whether it is indented further than the name."""
    line = text.rfind("\n", max(0, name - _NEAR), name) + 1 or max(0, name - _NEAR)
    depth = _indented(text, line) - line
    while at < len(text):
        end = text.find("\n", at)
        end = len(text) if end < 0 else end
        start = _indented(text, at)
        if content := text[start:end].rstrip():
            yield start, start + len(content), start - at > depth
        at = end + 1


def _indented(text: str, line: int) -> int:
    found = _LINE_START.match(text, line)
    return found.end() if found else line


def values_under(text: str, heading: str, start: int, end: int) -> Iterator[Span]:
    """The values of the mappings that the pattern `heading` opens, between two places in the text."""
    while found := re.compile(heading).search(text, start, end):
        start = found.end()
        for first, last, deeper in _lines_below(text, found.start(), start):
            if not deeper:
                break
            start = last
            entry = re.compile(r"""(?:"?[\w.-]{1,253}"?:(?: +|$))?["']?""").match(text, first, last)
            value = text[entry.end() : last].rstrip("\"',") if entry else ""
            if entry and value and not re.match(r"[|>#]|\{\{|\$[{(]", value):
                yield entry.end(), entry.end() + len(value)
