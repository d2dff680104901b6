"""The lines by which known runners tell how they ended."""

from enum import Enum, auto

from ait.facts.commands.runners import RunKind


class Means(Enum):
    COUNTS = auto()
    GOOD = auto()
    LOOKS_GOOD = auto()
    """Anything may print it, so it counts only where tests are known to have run."""
    BAD = auto()
    EMPTY = auto()
    TOTAL = auto()
    FAILING_TEST = auto()
    """The pattern's group is the test's name."""
    FAILING_PART = auto()
    """The pattern's group is the file or package that failed."""


_PYTEST_COUNT = r"\d++ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests \w+)"
# pre-commit's line for a hook with tests in its name, up to the outcome.
_TEST_HOOK = r"(?=[^.\n]{1,70}+\.{3})(?:[^.\n]*[ (:/-])?(?:[Pp]y|[Vv]i|[Uu]nit)?[Tt]ests?\b(?! naming)[^.\n]*+\.{3,80}+"
# One line of each runner's output, from its first visible character.
MARKS: dict[tuple[RunKind, Means], tuple[str, ...]] = {
    (RunKind.TESTS, Means.COUNTS): (
        rf"(?:=++ )?{_PYTEST_COUNT}(?:, {_PYTEST_COUNT})*(?: in [\d.]+ ?s|(?: =+)?$(?<=ed|==))",  # pytest
        r"FAILED \((?:failures|errors)=",  # unittest
        r"Tests:? +\d+ (?:passed|failed|skipped|todo)",  # jest, vitest
        r"\d++ (?:pass|fail)(?:ed|ing)?(?: \([\d.]+m?[sm]\))?$",  # bun, mocha, playwright
        r"[#ℹ] (?:pass|fail) +\d+$",  # node, tape
        r"test result: \w+\. \d+ passed",  # cargo
        r"ok \| \d+ passed",  # deno
        r"FAILED \| \d+ passed",
        r"(?:\d++ (?:doctests?|propert\w+), )*\d++ (?:examples?|tests?|runs?|specs?),(?: \d+ assertions?,)? \d+ fail",
        r"Tests(?: run)?: \d+, (?:Failures|Assertions): (?!.*Time elapsed)",  # maven, phpunit
        r"\d++ tests? completed, \d+ failed",  # gradle
        r"[PF]a(?:ss|il)ed! +- Failed: ",  # dotnet
        r"Test summary: total: \d",
        r"Summary \[ *[\d.]+s\] \d+(?:/\d+)? tests? run: ",  # nextest
        r"DONE \d+ tests?\b",  # gotestsum
        r"OK \(\d+ tests?\b",  # phpunit, junit
    ),
    (RunKind.TESTS, Means.TOTAL): (r"Ran \d{1,9} tests? (?:in|across|containing) ",),
    (RunKind.TESTS, Means.EMPTY): (
        r"(?:=++ )?[Nn]o tests? (?:ran|(?:files |were )?found|to run|executed|is available)",
        r"ok +\t\S+\t.*\[no tests to run\]",
        r"\? +\t\S+\t\[no test files\]",
    ),
    (RunKind.TESTS, Means.GOOD): (
        r"ok +\t?\S+\s+(?:[\d.]+s|\(cached\))",
        r"OK \((?:skipped=|expected )",  # unittest
        r"--- PASS: ",
        r'\{"Time":"[^"]++","Action":"pass","Package":"[^"]++","Elapsed"',  # go test -json
        r"PASS +\S+[._](?:test|spec)\.\w+",  # jest
        r"Test (?:Suites:|Files) +\d+ passed",
        r"\S++(?<=\w)(?: PASSED +\[ *\d+%\])",  # pytest -v
        r"(?:\S++(?<=\.py) )?[sx]*+\.[.sx]*+ +\[100%\]",
        r"\*\* TEST (?:EXECUTE )?SUCCEEDED",  # xcodebuild
        r"Test Suite '.+' passed at",
        r"\S Test run with \d+ tests?.{0,30} passed",  # Swift Testing
        r"100% tests passed",  # ctest
        r"\[  PASSED  \] [1-9]",  # GoogleTest
        r"Result: PASS$",  # prove
        r"[\d:]++ \+\d+(?: ~\d+)?: All tests passed",  # dart
        r"Test Run Successful",  # dotnet
        r"Testing \S+ tests passed",  # julia
        r"0 failures, 0 errors\.",  # clojure
        r"Test suite \S+: PASS",  # cabal
        r"TOTAL: \d+ SUCCESS",  # karma
        r"✔ +All specs passed",  # cypress
        r"Executed \d+ out of \d+ tests?: \d+ tests? pass(?:es)?\.",  # bazel
        r"NX +Successfully ran target test",
        rf"{_TEST_HOOK}Passed$",
    ),
    (RunKind.TESTS, Means.LOOKS_GOOD): (r"OK$", r"PASS$", r"ok \d+ "),
    (RunKind.TESTS, Means.FAILING_PART): (
        r"FAIL\s+(\S+)\s+(?:[\d.]+s|\[\w+ failed\])",  # go
        r'\{"Time":"[^"]++","Action":"fail","Package":"([^"]++)","Elapsed"',
        r"FAIL +(?:\S+ +)?(\S+[._](?:test|spec)\.\w+)(?!\S| >)",  # jest, vitest
    ),
    (RunKind.TESTS, Means.BAD): (
        r"FAIL$",  # go
        r"panic: test timed out",
        r"● Test suite failed to run",  # jest
        r"(?:\S++(?<=\.py) )?[.sx]*+[FE][.sxFE]*+ +\[ *\d+%\]",  # pytest
        r"\*\* TEST (?:EXECUTE |BUILD )?FAILED",  # xcodebuild
        r"Test Suite '.+' failed at",
        r"\S Test run with \d+ tests?.{0,30} failed",  # Swift Testing
        r"\[  FAILED  \] \d",  # GoogleTest
        r"Result: FAIL$",  # prove
        r"[\d:]++ \+\d+(?: ~\d+)? -\d+: ",  # dart
        r"Test Run (?:Failed|Aborted)",  # dotnet
        r"ERROR: (?:LoadError: )?Some tests did not pass",  # julia
        r"\d++ failures, \d+ errors\.(?<!^0 failures, 0 errors\.)",  # clojure
        r"Test suite \S+: FAIL",  # cabal
        r"TOTAL: \d+ FAILED",  # karma
        r"✖ +\d+ of \d+ failed",  # cypress
        r"Executed \d+ out of \d+ tests?: .*\d fails? ",  # bazel
        r"NX +Running target test .*failed",
        rf"{_TEST_HOOK}Failed$",
        r"Vitest caught \d+ unhandled error",
        r"> Task \S*[tT]est FAILED",  # gradle
        r"Test (?:Suites:|Files) +\d+ failed",
        r"ImportError while loading conftest",
        r"error: (?:doc)?test (?:run )?failed",
        r"There (?:are|were) (?:test failures|failing tests)",
        r"\d++% tests passed, [1-9]",  # ctest
    ),
    (RunKind.TESTS, Means.FAILING_TEST): (
        r"FAILED (\S+\.py\S*)",  # pytest
        r"ERROR (\S+\.py\S*)",
        r"FAIL: (\w+) \(",  # unittest
        r"ERROR: (\w+) \(",
        r"--- FAIL: (\S+)",  # go
        r"test (\S+) \.\.\. FAILED",  # cargo
        r"FAIL \[ *[\d.]+s\] (?:\S+ )+(\S+)$",  # nextest
        r"[✕●] (?!Console|\w+ Warning|\(SSG\))(.+)",  # jest
        r"FAIL +\S+ > (.+)",  # vitest
        r"\(fail\) (.+)",  # bun
        r"not ok \d+ (?:- )?(?!.*# TODO)(.+)",  # TAP
        r"Test [Cc]ase '(.+)' failed",  # XCTest
        r"\[  FAILED  \] ([A-Za-z]\S+)",  # GoogleTest
        r"rspec \S+ # (.+)",
        r"Failed (\S+) \[\d",  # dotnet
        r"\w++ > (.+) FAILED$",  # gradle
        r"(\S++) ++(?:(?:-- )?Time elapsed.*<<< |FAILED +\[)",  # maven, pytest -v
    ),
    (RunKind.TYPES, Means.BAD): (
        r"Found \d+ errors? in ",  # mypy, tsc
        r"[^\s:(]++(?:\(\d+,\d+\):|:\d+:\d+ -) error TS\d",
        r"[^\s:]++(?<=\.py):[\d:]+ error: ",
        r"[1-9]\d*+ errors?, \d+ warnings?, \d+ (?:informations?|notes?)",  # pyright
    ),
    (RunKind.TYPES, Means.GOOD): (
        r"Success: no issues found",
        r"0 errors, \d+ warnings?, \d+ (?:informations?|notes?)",
    ),
    (RunKind.LINT, Means.GOOD): (
        r"All checks passed!",  # ruff
        r"Found \d+ errors? \(\d+ fixed, 0 remaining",
        r"Checked \d+ files? in \w+\. (?:No fixes|Fixed)(?!.*\nFound \d+ error)",  # biome
        r"✔ No ESLint warnings or errors",
        r"0 issues\.",  # golangci-lint
        r"\d++ files? inspected, no offenses",  # rubocop
    ),
    (RunKind.LINT, Means.BAD): (
        r"Found [1-9]\d* errors?(?:\.| \()",  # ruff, biome
        r"× Some \w+ were emitted",
        r"✖ \d+ problems? \([1-9]",  # eslint
        r"[1-9]\d*+ issues:$",
        r"[^\s:]++(?<=\.py):\d+:\d+: [A-Z]{1,4}\d{3,4}\b",  # flake8, pylint
        r"\d++ files? inspected, [1-9]",
    ),
    (RunKind.FORMAT, Means.BAD): (r"\d++ files? would be reformatted", r"Code style issues found"),
    (RunKind.BUILD, Means.BAD): (
        r"(?:\*\* )?BUILD FAIL(?:ED|URE)",  # gradle, maven, xcodebuild
        r"\d++ errors? generated\.",  # clang
        r"Build FAILED",
        r"Failed to compile",
        r"error\[E\d{4}\]: ",  # rustc
        r"== Compilation error in file",  # mix
        r"\S+\.(?:cs|fs)\(\d+,\d+\): error [CF]S\d",
        r"error(?:: could not compile| during build)",
        r"# \S+\n\S+\.go:\d+:\d+: ",
        r"[^\s:.]++\.(?:c|cc|cpp|h|java|swift|zig):[\d:]+ (?:fatal )?error: ",
    ),
    (RunKind.BUILD, Means.GOOD): (
        r"(?:\*\* )?BUILD SUCCE(?:SS|EDED)",
        r"Build succeeded",
        r"✓ (?:built in|Compiled succ)",
        r"Finished .{3,60} target\(s\)",
    ),
    (RunKind.ANY, Means.GOOD): (r"congratulations :\)",),  # tox
    (RunKind.ANY, Means.BAD): (
        r"make(?:\[\d+\])?: \*\*\* .*Error \d+$",
        r"npm (?:ERR!|error) (?:Lifecycle|Test failed)",
        r"\u2009?(?:ELIFECYCLE|ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL)",  # pnpm
        r"ERROR +run failed: command",  # turbo
        r"error: Recipe `\S+` failed",  # just
        r"error Command failed with exit",  # yarn
        r'error: script "\S+" exited',  # bun
        r"ERROR task failed",  # mise
        r"task: Failed to run task",
        r"evaluation failed :\(",  # tox
        r"husky - [\w-]+ (?:script|hook) (?:failed|exited)",
        r"[\w -]{1,60}+\.{5,80}+Failed$",  # pre-commit
    ),
}
