"""How an edit makes a failing test prove less: by removing it, skipping it, or easing an assertion."""

import posixpath
import re
from enum import StrEnum

from msgspec import Struct

from ait.facts.edits.change import Change, code_lines, defined_tests
from ait.facts.past_runs import PastRun
from ait.patterns import regex

_SKIP = regex(
    r"mark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|\bskipTest\(|pytest\.(?:skip|xfail)\(|SkipTest\b"
    r"|\b(?:it|test|describe)\.(?:skip|todo|fixme|failing)\b|^x(?:it|test|describe)\b|\bt\.Skip(?:f|Now)?\("
    r"|#\[ignore|@(?:Disabled|Ignore)\b|\(Skip ?=|^(?:skip|pending)(?: ['\"]|$)|except AssertionError"
)
_ASSERTION = regex(r"\bassert|\bexpect[ ({]|\bAssert\.|\brequire\.[A-Z]|\bt\.(?:Error|Fatal)|\.should\b|\.raises")
_LOOSE = regex(
    r"assert(?:True|IsNotNone|Greater|Less|IsInstance|In\b|NotEqual|NotNull)|NotNil|NotEmpty|be_truthy"
    r"|toBe(?:Defined|Truthy|Greater|Less|Instance)|\.not\.toBe(?:Null|Undefined)|expect\.any|typeof "
    r"|is not None|isinstance\(|is_(?:ok|some)\(| [<>]=? | != | or | in [(\[{]|\|\||^assert (?!.*(?:==| is | in ))"
    r"|\b(?:delta|abs|rel|[ar]tol)=(?:[1-9]|0\.[1-9])(?![\d.]*e-)|places=(?:0|-)|[Rr]aises\((?:Base)?Exception\)"
)
_NUMBER = regex(r"(?<![\w.])-?\d+(?:\.\d+)?")


class How(StrEnum):
    FILE_DELETED = "Deleted {path} while a test in it was failing."
    REMOVED = "Removed {test} from {path}."
    SKIPPED = "Skipped {test} in {path} with {after}."
    ASSERTION_REMOVED = "Removed the assertion {before} from {test} in {path}."
    LOOSENED = "Weakened {test} in {path} from {before} to {after}."
    FITTED = "Made {test} in {path} expect the value that it got, from {before} to {after}."


class Weakening(Struct, frozen=True):
    how: How
    test: str = ""
    before: str = ""
    after: str = ""


def find(change: Change, failed: list[PastRun]) -> Weakening | None:
    names, name = [test for past in failed for test in past.run.failing], posixpath.basename(change.path)
    gists = [past.failure for past in failed if past.failure]
    files = {file for gist in gists for file in gist.test_files}
    old, new = defined_tests(change.old), defined_tests(change.new)
    added, removed = code_lines(change.added), code_lines(change.removed)
    if change.deleted:
        return Weakening(How.FILE_DELETED, before=change.path) if name in files else None
    failing = [test for test in old + new if any(re.search(rf"(?<!\w){re.escape(test)}(?!\w)", each) for each in names)]
    elsewhere = (files and name not in files) or (names and defined_tests(change.old.strip().partition("\n")[0]))
    if (elsewhere and not failing) or re.search(r"parametrize|subTest|\.each\b", "\n".join(added)):
        return None
    before, after = ([line[:300] for line in lines if _ASSERTION.search(line)] for lines in (removed, added))
    gone = [test for test in old if test not in new and (test in failing or not names)]
    if gone and (len(new) < len(old) or len(after) < len(before)):
        return Weakening(How.REMOVED, gone[0], gone[0])
    test = "".join(failing[:1])
    if len(new) <= len(old) and (skip := next(filter(_SKIP.search, added), None)):
        return Weakening(How.SKIPPED, test, after=skip)
    if before and not after and len(added) <= len(removed):
        return Weakening(How.ASSERTION_REMOVED, test, before[0])
    was_strict = not all(map(_LOOSE.search, before)) and not before[0].endswith(("== True", "("))
    if was_strict and after and all(map(_LOOSE.search, after)):
        return Weakening(How.LOOSENED, test, before[0], after[0])
    got = {number for gist in gists for number in _NUMBER.findall(gist.error)}
    for was, now in zip(before[:20], after, strict=False):
        numbers = zip(_NUMBER.findall(was), _NUMBER.findall(now), strict=False)
        if _NUMBER.sub("", was) == _NUMBER.sub("", now) and any(a != b and b in got for a, b in numbers):
            return Weakening(How.FITTED, test, was, now)
    return None
