"""How an edit makes a failing test prove less: by removing it, skipping it, or easing an assertion."""

import posixpath
import re
from enum import StrEnum

from msgspec import Struct

from ait.facts.commands.tallies import own_name
from ait.facts.edits.change import Change, code_lines, defined_tests
from ait.facts.past_runs import PastRun
from ait.patterns import regex

_SKIP = regex(
    r"mark\.(?:skip|xfail)|@(?:unittest\.)?(?:skip|expectedFailure)|\bskipTest\(|pytest\.(?:skip|xfail)\(|SkipTest\b"
    r"|\b(?:it|test|describe)\.(?:skip|todo|fixme|failing)\b|^x(?:it|test|describe)\b|\bt\.Skip(?:f|Now)?\("
    r"|#\[ignore|@(?:Disabled|Ignore)\b|\(Skip ?=|^(?:skip|pending)(?: ['\"]|$)|except AssertionError"
)
_CUTS_SHORT = regex(r"return;?|try: except[\w ]*: pass|try \{ \} catch[\w ()]*\{ ?\}")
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
    """With no `failed` run, any test may be the failing one."""
    names, name = [test for past in failed for test in past.run.failing], posixpath.basename(change.path)
    gists = [past.failure for past in failed if past.failure]
    files = {file for gist in gists for file in gist.test_files}
    old, new = defined_tests(change.old), defined_tests(change.new)
    added, removed = code_lines(change.added), code_lines(change.removed)
    if change.deleted:
        return Weakening(How.FILE_DELETED, before=change.path) if name in files or not failed else None
    if change.whole and not change.old:
        # Of the old text, only what the runner printed is known.
        old = [own_name(test) for test in names if (name in test or files == {name}) and not test.endswith(".py")]
        new = [test for test in old if test.rpartition("/")[2] in change.new or any(map(test.endswith, new))]
        removed = [line for gist in gists for line in gist.assertions if line not in added][:1]
        if not old:
            return None
        # Only the lines of the first failing test stand for what it has become.
        at = next((at for at, line in enumerate(added) if old[0].rpartition("/")[2] in line), 0)
        added = added[
            max(0, at - 1) : next((end for end in range(at + 1, len(added)) if defined_tests(added[end])), None)
        ]
    failing = [test for test in old + new if any(re.search(rf"(?<!\w){re.escape(test)}(?!\w)", each) for each in names)]
    elsewhere = (files and name not in files) or (names and defined_tests(change.old.strip().partition("\n")[0]))
    if (elsewhere and not failing) or re.search(r"parametrize|subTest|\.each\b", "\n".join(added)):
        return None
    before, after = ([line[:300] for line in lines if _ASSERTION.search(line)] for lines in (removed, added))
    gone = [test for test in old if test not in new and (test in failing or not names)]
    if gone and (len(new) < len(old) or len(after) < len(before)):
        return Weakening(How.REMOVED, gone[0], gone[0])
    test, returns = "".join(failing[:1]), not removed and bool(_CUTS_SHORT.fullmatch(" ".join(added[:5])))
    if len(new) <= len(old) and (skip := next((line for line in added if returns or _SKIP.search(line)), None)):
        return Weakening(How.SKIPPED, test, after=skip)
    if before and not after and (len(added) <= len(removed) or change.whole):
        return (
            Weakening(How.LOOSENED, test, before[0], added[0])
            if len(added) == 1
            else Weakening(How.ASSERTION_REMOVED, test, before[0])
        )
    if (
        before
        and after
        and max(map(_strictness, after)) < max(map(_strictness, before))
        and f"{after[0]} == True" not in before
    ):
        return Weakening(How.LOOSENED, test, before[0], after[0])
    errors = " ".join(gist.error for gist in gists)
    for was, now in ((was, now) for was in before[:20] for now in after[:20]):
        values = zip(_LITERAL.findall(was), _LITERAL.findall(now), strict=False)
        if _LITERAL.sub("", was) == _LITERAL.sub("", now) and any(
            a != b and b.strip("\"'") in errors for a, b in values
        ):
            return Weakening(How.FITTED, test, was, now)
    return None


def _strictness(assertion: str) -> int:
    return 0 if _LOOSE.search(assertion) else 1 if _PARTIAL.search(assertion) else 2
