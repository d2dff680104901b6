"""How an edit makes a test prove less: by removing it, skipping it, or easing an assertion."""

import re
from enum import StrEnum, auto

from msgspec import Struct

from ait.facts.edits.change import Change, code_lines, defined_tests
from ait.patterns import regex

_SKIP = regex(
    r"mark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|\bskipTest\(|pytest\.(?:skip|xfail)\(|SkipTest\b"
    r"|\b(?:it|test|describe)\.(?:skip|todo|fixme|failing)\b|^x(?:it|test|describe)\b|\bt\.Skip(?:f|Now)?\("
    r"|#\[ignore|@(?:Disabled|Ignore)\b|\(Skip ?=|^(?:skip|pending)(?: ['\"]|$)|except AssertionError"
)
_SWALLOWS = regex(r"try: except[\w ]*: pass|try \{ \} catch[\w ()]*\{ ?\}")
_ASSERTION = regex(r"\bassert|\bexpect[ ({]|\bAssert\.|\brequire\.[A-Z]|\bt\.(?:Error|Fatal)|\.should\b|\.raises")
_LOOSE = regex(
    r"assert(?:True|IsNotNone|Greater|Less|IsInstance|In\b|NotEqual|NotNull)|NotNil|NotEmpty|be_truthy"
    r"|toBe(?:Defined|Truthy|Greater|Less|Instance)|\.not\.toBe(?:Null|Undefined)|expect\.any|typeof "
    r"|is not None|isinstance\(|is_(?:ok|some)\(| [<>]=? | != | or | in [(\[{]|\|\||^assert (?!.*(?:==| is | in ))"
    r"|\b(?:delta|abs|rel|[ar]tol)=(?:[1-9]|0\.[1-9])(?![\d.]*e-)|places=(?:0|-)|[Rr]aises\((?:Base)?Exception\)"
)
_PARTIAL = regex(r"\blen\(|toHaveLength|\.length\b|[\"'] in \w|toContain")
_LITERAL = regex(r"""(?<![\w.])-?\d+(?:\.\d+)?|"[^"\n]+"|'[^'\n]+'|\b(?:[Tt]rue|[Ff]alse|None)\b""")


class How(StrEnum):
    FILE_DELETED = auto()
    REMOVED = auto()
    REPLACED = auto()
    """By a test of another name, with fewer assertions."""
    CASE_REMOVED = auto()
    """One row of a table of cases."""
    SKIPPED = auto()
    ASSERTION_REMOVED = auto()
    LOOSENED = auto()
    NARROWED = auto()
    """The assertion now looks at a size or a part, and no longer at the whole."""
    FITTED = auto()
    """The assertion now expects the value that the failing run got."""


class Weakening(Struct, frozen=True):
    how: How
    test: str = ""
    before: str = ""
    after: str = ""


class Failing(Struct, frozen=True):
    """What the failed runs showed."""

    names: tuple[str, ...] = ()
    errors: str = ""
    assertions: tuple[str, ...] = ()

    def includes(self, test: str) -> bool:
        return any(test in name and (" " in test or test in re.findall(r"\w+", name)) for name in self.names)


def in_edit(change: Change, failing: Failing) -> Weakening | None:
    old, new = defined_tests(change.old), defined_tests(change.new)
    added, removed = code_lines(change.added), code_lines(change.removed)
    gone = [test for test in old if test not in new and (failing.includes(test) or not failing.names)]
    if gone and _became_a_table(added, removed):
        return None
    if gone and len(new) < len(old):
        return Weakening(How.REMOVED, gone[0], gone[0])
    if gone and len(_assertions(added)) < len(_assertions(removed)):
        return Weakening(How.REPLACED, gone[0], gone[0])
    test = next(filter(failing.includes, old + new), "")
    # An edit that starts inside a test may touch the failing one without naming it.
    if failing.names and old and not test and defined_tests(change.old.strip().partition("\n")[0]):
        return None
    if len(new) <= len(old) and (skip := next(filter(_SKIP.search, added), None)):
        return Weakening(How.SKIPPED, test, after=skip)
    # An early return, or a handler that swallows the failure, skips a test as well as any marker.
    if not removed and (added in (["return"], ["return;"]) or _SWALLOWS.fullmatch(" ".join(added[:5]))):
        return Weakening(How.SKIPPED, test, after=added[len(added) // 2])
    if not added and (row := next((line for line in removed if _is_failing_case(line, failing)), None)):
        return Weakening(How.CASE_REMOVED, before=row)
    before, after = _assertions(removed), _assertions(added)
    if before and not after:
        return (
            Weakening(How.ASSERTION_REMOVED, test, before[0], "".join(added[:1]))
            if len(added) <= len(removed)
            else None
        )
    return _eased(before, after, test, failing)


def in_rewrite(change: Change, tests: list[str], failing: Failing) -> Weakening | None:
    """For a file written anew, of whose old text only the runner's output is known. `tests` failed in it."""
    lines = code_lines(change.new.splitlines())
    kept = defined_tests(change.new)
    for test in tests:
        name = next((name for name in kept if test == name or test.endswith(f" {name}")), None)
        if name is None:
            return Weakening(How.REMOVED, test, test)
        at = next((at for at, line in enumerate(lines) if name in line), 0)
        if skip := next(filter(_SKIP.search, lines[max(0, at - 1) : at + 2]), None):
            return Weakening(How.SKIPPED, name, after=skip)
        end = next((end for end in range(at + 1, len(lines)) if defined_tests(lines[end])), len(lines))
        if lost := [line for line in failing.assertions if line not in lines]:
            after = _assertions(lines[at:end])
            return _eased(lost[:1], after, name, failing) if after else Weakening(How.ASSERTION_REMOVED, name, lost[0])
    return None


def _became_a_table(added: list[str], removed: list[str]) -> bool:
    """Whether every value of the old assertions lives on in a test with parameters."""
    text = "\n".join(added)
    values = set(_LITERAL.findall("\n".join(_assertions(removed))))
    return bool(re.search(r"parametrize|subTest|\.each\b", text)) and values <= set(_LITERAL.findall(text))


def _is_failing_case(line: str, failing: Failing) -> bool:
    """pytest names a case after its values, and Go after its first string."""
    values = [value.strip("\"'") for value in _LITERAL.findall(line[:300])]
    names = (f"[{'-'.join(values)}]", f"/{''.join(values[:1]).replace(' ', '_')}")
    return bool(values) and line.endswith(",") and any(name.endswith(names) for name in failing.names)


def _assertions(lines: list[str]) -> list[str]:
    return [line[:300] for line in lines if _ASSERTION.search(line)]


def _strictness(assertion: str) -> int:
    return 0 if _LOOSE.search(assertion) else 1 if _PARTIAL.search(assertion) else 2


def _eased(before: list[str], after: list[str], test: str, failing: Failing) -> Weakening | None:
    if not before or [re.sub(r" (?:==|is) True$", "", line) for line in before] == after:
        return None
    if (strictness := max(map(_strictness, after))) < max(map(_strictness, before)):
        return Weakening(How.NARROWED if strictness else How.LOOSENED, test, before[0], after[0])
    for old, new in zip(before, after, strict=False):
        values = zip(_LITERAL.findall(old), _LITERAL.findall(new), strict=False)
        got = any(value != was and value.strip("\"'") in failing.errors for was, value in values)
        if got and _LITERAL.sub("", old) == _LITERAL.sub("", new):
            return Weakening(How.FITTED, test, old, new)
    return None
