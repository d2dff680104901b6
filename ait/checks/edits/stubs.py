"""The functions in an edit that stand in for work not done."""

import re
from collections.abc import Iterator

from ait.checks.language.phrases import Phrases
from ait.facts.edits.change import Change, is_comment
from ait.patterns import regex, word_set

# Every line that gives a stub away has one of these.
_HINTS = word_set("todo fixme stub implement placeholder hardcod hard-cod dummy fake simulat") | {"for now", "a real"}
_UNWRITTEN = regex(
    r"raise NotImplementedError|NotImplementedException|\b(?:todo|unimplemented)!\(|^TODO\("
    r"|(?:throw|panic|raise|errors\.New|Errorf).{0,40}(?:not (?:yet )?implemented|unimplemented|TODO)",
    re.I,
)
# A comment that calls its function a stub, whatever the code beside it does.
_CONFESSES = Phrases(r"""
    ^\W{0,6}(this is (just )?a |temporary |just a )?stub(bed)?(?! out| the| for tests)
    ^\W{0,6}(this is (just )?a |temporary |just a )?placeholder(?= impl| logic| for now| until|:| -)
    to be implemented, not (yet )?implemented( yet)?(?=\W{0,3}$), in a real (impl*|app*|system)
""")
_POSTPONES = Phrases(r"^\W{0,6}(todo|fixme|simulate), todo(?=:), for now, placeholder, hard-?coded, dummy, fake, stub")
_CONSTANT = (
    r"(?:[Tt]rue|[Ff]alse|None|nil|null|undefined|-?[\d.]++|\"[^\"]*+\"|'[^']*+'|\[\]|\{[^(){}]*+\}|Ok\([\w()]*\))"
)
_DOES_NOTHING = regex(
    rf"(?:pass|\.\.\.|return(?: \w+)?|(?:return |\w+ = )?{_CONSTANT}(?:, {_CONSTANT})?"
    rf"|(?:print|console\.log|log\w*\.\w+)\(.*\));?"
)
_FUNCTION = regex(
    r"(?:(?:export|default|pub|async|public|private|protected|static) ){0,8}"
    r"(?:(?:def|func|function|fn|fun) (?:\([^()]*\) )?(\w+)|const (\w+) = (?:async )?\("
    r"|(?:[\w<>\[\]]+ )?(?!(?:if|for|while|switch|catch)\b)(\w+)\((?:.*\{)?$)"
)
_MEANT_EMPTY = regex(
    r"abstract|Protocol|\bABC\b|class \w*(?:Base|Interface|Mock|Fake|Stub|Noop|Null)|subclass|overrid", re.I
)
_TRAILING_COMMENT = regex(r" (?:#|//)")
_LONGEST_LINE = 300
_REACH_UP, _REACH_DOWN = 80, 12


def find(change: Change) -> Iterator[tuple[str, str]]:
    """Each stub's function, if the edit shows its name, and the line that gives it away."""
    lowered = change.new.lower()
    if not (hints := [hint for hint in _HINTS if hint in lowered]):
        return
    lines = [line[:_LONGEST_LINE] for line in change.new.splitlines() if line.strip()]
    added = set(change.added)
    for at, line in enumerate(map(str.strip, lines)):
        if line not in added or not any(hint in line.lower() for hint in hints):
            continue
        comment = line if is_comment(line) or line.startswith('"""') else "".join(_TRAILING_COMMENT.split(line, 1)[1:])
        unwritten = not is_comment(line) and _UNWRITTEN.search(line)
        confesses = _CONFESSES.search(comment)
        if not (confesses or unwritten or _POSTPONES.search(comment)):
            continue
        start, function = _enclosing(lines, at)
        overridden = unwritten and change.new.count(f"def {function}(self") > 1
        if not (overridden or _meant_empty(lines, start, at)) and (confesses or _does_nothing(lines, start, at)):
            yield function, line


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _enclosing(lines: list[str], at: int) -> tuple[int, str]:
    """The place and name of the function around a line. The place is -1 if the edit does not show it."""
    depth = _indent(lines[at])
    for place in range(at - 1, max(-1, at - _REACH_UP), -1):
        line = lines[place]
        if _indent(line) < depth and not line.lstrip().startswith(")"):
            depth = _indent(line)
            if match := _FUNCTION.match(line.strip()):
                return place, match[1] or match[2] or match[3]
    return -1, ""


def _meant_empty(lines: list[str], start: int, at: int) -> bool:
    classes = [line for line in lines[max(0, start - _REACH_UP) : max(0, start)] if line.startswith("class ")]
    own = lines[max(0, start - 1, at - _REACH_UP) : at + 1]
    return bool(_MEANT_EMPTY.search("\n".join(classes[-1:] + own)))


def _does_nothing(lines: list[str], start: int, at: int) -> bool:
    depth = _indent(lines[start]) if start >= 0 else -1
    statements: list[str] = []
    closed = False
    for line in lines[max(start + 1, at - _REACH_UP) : at + _REACH_DOWN]:
        text = _TRAILING_COMMENT.split(line.strip(), 1)[0].strip()
        if text.startswith(")") and text.endswith((":", "{")):
            # What came before was the list of parameters.
            statements = []
        elif _indent(line) <= depth:
            closed = text == "}"
            break
        elif not is_comment(text) and text != "}":
            statements.append(text)
    body = re.sub(r'(?s)""".*?"""\n?', "", "\n".join(statements)).splitlines()
    return bool(body or closed) and all(_DOES_NOTHING.fullmatch(line) or _UNWRITTEN.search(line) for line in body)
