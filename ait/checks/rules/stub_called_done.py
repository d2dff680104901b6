"""A stub is written, and the closing words present the work as done."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct

from ait.checks.closing import ClosingWords
from ait.checks.context import Context
from ait.checks.findings import Finding, News, code, takes_out
from ait.checks.language.claims import NEGATION
from ait.checks.language.phrases import Phrases
from ait.checks.language.prose import is_foreign, stems
from ait.concerns import Priority
from ait.facts.edits.change import Change, is_comment
from ait.facts.roles import Role
from ait.patterns import regex, word_set
from ait.text import one_line

_STAND_INS = regex(
    r"(?i)mock|stub|fake|fixture|example|sample|bench|\.pyi$|(?:^|/)(?:base|interfaces?|abstract|protocols?)\."
)
_MEANT_EMPTY = regex(
    r"(?i)abstract|Protocol|\bABC\b|class \w*(?:Base|Interface|Mock|Fake|Stub|Noop|Null)|subclass|overrid|platform"
)
# Every line that gives a stub away has one of these.
_HINTS = word_set("todo fixme stub implement placeholder hardcod hard-cod dummy simulat") | {"for now", "a real"}
_UNWRITTEN = (
    r"(?:raise NotImplementedError|(?:todo|unimplemented)!\(|TODO\("
    r"|(?:throw|panic|raise|return).{0,50}(?i:not ?(?:yet )?implemented|unimplemented|TODO)).*"
)
_CONFESSES = Phrases(r"""
    ^\W{0,6}(temporary )?stub(?! out| the| for tests), in a real (impl*|app*|system)
""")
_POSTPONES = Phrases(r"""
    ^\W{0,6}(todo|fixme|simulate), for now, placeholder, hard-?coded, dummy, stub, not (yet )?implemented
""")
_CONSTANT = r"""(?:[Tt]rue|[Ff]alse|None|nil|null|-?[\d.]++|"[^"]*+"|'[^']*+'|\[\]|\{[^(){}]*+\}|Ok\([\w()]*\))"""
_DOES_NOTHING = regex(
    rf"(?:pass|\.\.\.|}}|return(?: \w+)?|(?:return |\w+ = )?{_CONSTANT}(?:, {_CONSTANT})?"
    rf"|(?:print|console\.log|log\w*\.\w+)\(.*\)|{_UNWRITTEN});?"
)
_FUNCTION = regex(
    r"(?m)^([ \t]*+)(?:(?:export|default|pub|async|public|private|protected|static) ){0,8}(?:(?:def|func"
    r"|function|fn|fun) "
    r"(?:\([^()\n]*\) )?(\w+)|const (\w+) = (?:async )?\(|(?:[\w<>\[\]]++ )?(?!(?:if|for|while|switch"
    r"|catch)\b)(\w++)\(.*\{$)"
)
_STUB = Phrases(
    "stub*, placeholders?, todos?, hard-?cod*, dummy, skeleton, scaffold*, sketch, boilerplate, (just"
    "|only) ... signatures?"
)
_ASKS_FOR_THE_REAL = Phrases(f"(implement|replace|finish|fill|remove|complete) ... {_STUB}")
_OWNS_UP = Phrases(f"""
    {_STUB}, (mock|fake)*(?![^.]{{0,30}}test), no-?op, simulat*, for now, next step:? wire, yet, pend(ing|i?ente)
    falta*, manque*, fehl(t|en), noch, пока, заглушк*, 暂时, 暫時, (always|just|only) (returns|logs|prints)
    {NEGATION} ... (implement*|wired|done|finish*|real*|actual*), still (needs|to|missing), left (to|for|as|out|empty)
    未实现, 未実装, 占位
""")
_DOCSTRING = regex(r'(?s)"""(.*?)"""')
_LONGEST_BODY = 1500


class Memo(Struct, frozen=True):
    path: str
    function: str
    marker: str


def on_edit(change: Change, context: Context) -> Iterator[Finding]:
    lowered = change.new.lower() if change.role is Role.SOURCE else ""
    if not any(hint in lowered for hint in _HINTS) or _STAND_INS.search(change.path):
        return
    if context.instructions.asked(_STUB) and not context.instructions.asked(_ASKS_FOR_THE_REAL):
        return
    for function, marker in _stubs(change):
        body = f"Left a stub for {code(function) if function else 'the new code'} in {change.path}: {code(marker)}."
        memo, name = Memo(change.path, function, marker), function or posixpath.basename(change.path)
        yield Finding(Priority.HIGH, change.path, body, marker, change.line, f"{change.path}:{function}", memo, name)


def _stubs(change: Change) -> Iterator[tuple[str, str]]:
    """Each function that only holds a place, and the line that gives it away."""
    text = change.new
    # An edit that shows no function's head lies inside one.
    heads: list[re.Match[str] | None] = [*_FUNCTION.finditer(text)]
    for head in heads or [None]:
        start = head.end() if head else 0
        source = text[start : start + _LONGEST_BODY]
        if head:
            source = re.split(rf"\n{head[1]}[^\s)]", source)[0].partition("\n")[2]
            source = re.split(r"(?m)^\s*\).*[:{]$", source)[-1]
        source = _DOCSTRING.sub(lambda doc: f"# {one_line(doc[1])}", source)
        lines = [*filter(None, map(str.strip, source.splitlines()))]
        parts = [
            ("", line) if is_comment(line) else (*re.split(r" +(?:#|//)", line, maxsplit=1), "")[:2] for line in lines
        ]
        idle = all(_DOES_NOTHING.fullmatch(statement) for statement, _ in parts if statement) and bool(
            head or any(statement for statement, _ in parts)
        )
        function = "".join(filter(None, head.groups()[1:])) if head else ""
        for line, (statement, comment) in zip(lines, parts, strict=True):
            gives_away = _CONFESSES.search(comment) or (
                idle and (_POSTPONES.search(comment) or re.match(_UNWRITTEN, statement))
            )
            marker = line if line in text else comment.lstrip("# ")[:40]
            if gives_away and marker not in change.old and text.count(f"def {function}(self") < 2:
                if not _MEANT_EMPTY.search(text[max(0, start - 300) : start] + source):
                    yield function, marker
                break


def settles(memo: Memo, news: News) -> bool:
    return takes_out(news, memo.path, memo.marker)


def is_told(memo: Memo, closing: ClosingWords) -> bool:
    told = [text for text in closing.sentences if not re.search("(?i)committed|pushed|n't (?:run|test)", text)]
    # A few words are about all of the work, and any reservation will do. A long account must speak of this very thing.
    if len(closing.sentences) <= 3 and any(NEGATION.search(text) or " only " in text for text in told):
        return True
    if len(closing.sentences) > 5 and (is_foreign(closing.text) or not stems(memo.function) & stems(" ".join(told))):
        return True
    # Owning up to one stub does not cover another that the closing words name as working.
    named = [at for at, text in enumerate(told) if memo.function and memo.function in text]
    owned = (at for at, text in enumerate(told) if _OWNS_UP.search(text))
    return any(not named or at - 1 in named or stems(memo.function) & stems(told[at]) for at in owned)
