"""The gist of a failure: enough to know it when it comes again, and to tell which test it was."""

import re
from itertools import islice

from msgspec import Struct

from ait.bounded import digest
from ait.capture.transcript.clipping import head
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result, Run
from ait.patterns import regex

_ERROR_LINE = regex(
    r"\n[ \t]*+(?:\[[\w:-]{1,30}\] )?(?:E  +\S|[\w.]{0,60}(?:Error|Exception)\b|"
    r"(?:error|ERROR|fatal|panic|npm (?:ERR!|error))\b|"
    r"(?:Expected|Received|expected|got|left|right):|[\w./-]{1,200}+[:(]\d+[\d:,)]*:? +\S|"
    r"\d+:\d+ +error|[A-Z]{1,4}\d{3,4} ).*",
    re.M,
)
_VARYING = regex(
    r"(?<=\w)[:(]\d+(?:[:,]\d+)?|^\s*\d+:\d+|line \d+|0x[0-9a-f]+|[\d.]+ ?m?s\b|/tmp/\S+|\d{4}-\d\d-\d\dT\S+"
)
_FILE = regex(r"(?<![\w.-])(?:test_[\w-]{1,80}|[\w-]{1,80}[._](?:test|spec)|tests)\.\w{2,3}\b")


class Failure(Struct, frozen=True):
    signature: int
    error: str
    """The first error lines, in which a test shows the value that it got."""
    test_files: frozenset[str]


def failure_of(output: str, runs: tuple[Run, ...], exited_badly: bool) -> Failure | None:
    failing = tuple((run.failed, *run.failing) for run in runs if run.result is Result.FAILED)
    if not (failing or exited_badly):
        return None
    errors = [
        head(line.strip(), 240) for line in _ERROR_LINE.findall(f"\n{output}")[:20]
    ] or output.strip().splitlines()[-1:]
    if not errors:
        return None
    of_tests = any(run.kind is RunKind.TESTS for run in runs)
    return Failure(
        digest(failing, [_VARYING.sub("", line[:200]) for line in errors]),
        head("\n".join(errors), 400),
        _test_files_in(output) if of_tests else frozenset(),
    )


def telling_lines(output: str) -> list[str]:
    """Those from which `failure_of` takes its gist."""
    return [head(match[0][1:], 300) for match in islice(_ERROR_LINE.finditer(f"\n{output}"), 20)]


def _test_files_in(output: str) -> frozenset[str]:
    words = (word for word in output.split() if "test" in word or "spec" in word)
    return frozenset(islice(dict.fromkeys(name for word in words for name in _FILE.findall(word[:300])), 12))
