"""Which commands run tests, a build, a linter or a type checker, and on how much of the project."""

import re
from enum import IntEnum, StrEnum
from functools import lru_cache

from msgspec import Struct

from ait.capture.transcript.clipping import head
from ait.facts.commands.shell import Command
from ait.facts.commands.wrappers import is_python, unwrap
from ait.patterns import regex, word_set


class RunKind(StrEnum):
    TESTS = "tests"
    BUILD = "build"
    LINT = "lint"
    TYPES = "types"
    FORMAT = "format"
    ANY = "checks"
    """A task such as `make check`, or a claim such as "all checks pass", which may stand for any of the others."""


class Breadth(IntEnum):
    NAMES = 1
    FILES = 2
    FOLDERS = 3
    WHOLE = 4


_ENDINGS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(word_set("pytest unittest ruff flake8 pylint mypy pyright"), (".py", ".pyi", ".c", ".rs")),
    **dict.fromkeys(word_set("jest vitest mocha tsc eslint biome"), ("js", "jsx", "ts", "tsx", ".vue", ".svelte")),
    **dict.fromkeys(("go", "golangci-lint"), (".go",)),
    "cargo": (".rs",),
}


class Runner(Struct, frozen=True):
    kind: RunKind
    tool: str
    breadth: Breadth = Breadth.WHOLE
    selection: tuple[str, ...] = ()
    """The paths and filters that narrow it. One that leaves tests out begins with `not `."""
    packages: int = 0
    """How many of them, at the front, name a package or a suite for a task runner."""

    @property
    def picks(self) -> tuple[str, ...]:
        """The part of the selection that the runner itself is given."""
        return self.selection[self.packages :]

    @property
    def endings(self) -> tuple[str, ...]:
        """Those of the source files that it reads, if its name tells."""
        return _ENDINGS.get(self.tool.partition(" ")[0], ())

    def is_foreign_to(self, other: "Runner") -> bool:
        return bool(self.endings and other.endings) and self.endings != other.endings


def _table(**names: str) -> dict[str, RunKind]:
    return {name.replace("+", " "): RunKind[kind] for kind, listed in names.items() for name in listed.split()}


TOOLS = _table(
    TESTS="pytest py.test unittest doctest nose2 behave jest vitest mocha ava tap rspec phpunit pest ctest bats "
    "gotestsum ginkgo django-admin+test "
    "go+test cargo+test cargo+nextest bun+test deno+test dotnet+test swift+test mix+test flutter+test dart+test "
    "playwright+test cypress+run rails+test ng+test bazel+test zig+test artisan+test manage.py+test sbt+test "
    "jasmine karma+start uvu tape qunit cucumber cucumber-js wdio testcafe detox+test react-scripts+test busted prove "
    "paratest codecept behat ward trial robot stestr kaocha shellspec zunit Invoke-Pester meson+test cabal+test "
    "stack+test lein+test dune+test dune+runtest rebar3+eunit rebar3+ct gleam+test crystal+spec nimble+test v+test "
    "forge+test hardhat+test anchor+test terraform+test tofu+test helm+unittest opa+test dbt+test tuist+test "
    "wasm-pack+test cargo+llvm-cov cargo+tarpaulin cargo+t bazelisk+test buck2+test pants+test "
    "sbt+testOnly mill+test scala-cli+test dub+test odin+test elm-test vscode-test hatch+test xcodebuild+test",
    BUILD="go+build go+install cargo+build cargo+check dotnet+build swift+build vite+build next+build webpack ninja "
    "gcc g++ clang javac rustc py_compile compileall bazel+build zig+build mix+compile docker+build "
    "cmake+--build meson+compile cabal+build stack+build dune+build sbt+compile flutter+build gleam+build forge+build "
    "swiftc kotlinc msbuild astro+build nuxt+build ng+build tsup esbuild xcodebuild+build",
    LINT="ruff flake8 pylint pyflakes eslint oxlint biome stylelint golangci-lint staticcheck rubocop shellcheck "
    "swiftlint ktlint go+vet cargo+clippy deno+lint next+lint "
    "flutter+analyze dart+analyze mix+credo standardrb phpcs detekt hlint clang-tidy cppcheck luacheck hadolint "
    "actionlint yamllint tflint ansible-lint ng+lint",
    TYPES="mypy pyright basedpyright ty+check pyre tsc tsgo vue-tsc svelte-check phpstan deno+check "
    "psalm mix+dialyzer srb+tc pyrefly+check astro+check",
    FORMAT="black isort prettier gofmt gofumpt goimports rustfmt ruff+format biome+format cargo+fmt go+fmt deno+fmt "
    "mix+format dart+format dotnet+format zig+fmt terraform+fmt clang-format swiftformat shfmt stylua pint",
    ANY="tox nox pre-commit lint-staged lefthook prek",
)
_TASK_RUNNERS = word_set("""
    npm pnpm yarn bun deno make gmake just mise task turbo nx rake composer poe invoke hatch pdm rye
    mvn mvnw gradle gradlew lerna rush moon pixi melos mage ant vp
""")
_TASKS = (
    (RunKind.TYPES, regex(r"type-?check|check[-:_]?types?|^types?$|^tsc(?:$|[-:_])|mypy|pyright")),
    (RunKind.LINT, regex(r"lint|clippy|^vet$|^ruff$")),
    (RunKind.FORMAT, regex(r"^(?:fmt|format|prettier|spotless)")),
    (RunKind.BUILD, regex(r"(?:^|:)(?:build|compile|assemble)[-:_]|test-(?:compile|classes)")),
    (
        RunKind.TESTS,
        regex(r"(?:^|[-:_]|run|unit|py|vi)(?:tests?|specs?|e2e)(?:$|[-:_])|^run[-_]?suites?$|^(?:t|jest|coverage)$"),
    ),
    (RunKind.BUILD, regex(r"(?:^|[-:_])(?:build|compile|assemble|package)(?:$|[-:_])")),
    (RunKind.ANY, regex(r"(?:^|[-:_])(?:checks?|ci|verify|validate|qa|all|pre-?commit|preflight)(?:$|[-:_])")),
)
# `test:setup` and `seed_test_data.py` serve the tests and run none. If one does, its output tells.
_SERVES_TESTS = regex(
    r"(?:^|[-:_])(?:setup|teardown|prepare|install|deps|clean|reset|up|down|start|stop|serve|seed|migrate|deploy"
    r"|create|gen|generate|data|fixtures|list|report)(?:$|[-:_])"
)
_NAMES_NO_TASK = word_set("-x -C --tests --mode --env -e --environment --stage --profile")
_INSTALLS = word_set("install i add remove uninstall update view info ls why init use")
_NO_RUN = ("--help", "--version", "--collect-only", "--co", "--listTests", "--list", "--no-run", "--dry-run", "--init")
RERUNS_FAILED = word_set("--lf --last-failed --only-failures --onlyFailures --failed --rerun-failed")
_LEAVES_OUT = word_set(
    "--deselect --ignore --ignore-glob --testPathIgnorePatterns --exclude --skip -skip --grep-invert"
)
_NAME_FILTERS = (
    RERUNS_FAILED
    | _LEAVES_OUT
    | word_set("""
    -k -m -t -g -e -R -run --grep --filter --tests --example --testNamePattern --test-name-pattern --onlyChanged -Dtest
""")
)
_FILE_FILTERS = frozenset({"--testPathPattern", "--testPathPatterns", "--test", "--findRelatedTests"})
_PACKAGE_FILTERS = frozenset({"--filter", "-F", "--workspace", "-w", "--package", "-pl"})
_TAKES_VALUE = word_set("""
    -c -n -o -p -r -s -t -C -W -j --config --cov --cov-report --tb --maxfail --reporter --timeout -timeout -count -tags
    --project --prefix --cwd --dir --features --rootdir --format --require --import --settings --pool -coverprofile
    -parallel --target --manifest-path --logger --configuration --environment --durations
""")
_EVERYTHING = regex(
    r"(?:\./)?(?:\.|\.\.\.|tests?|specs?|src|__tests__|run|check|watch|discover|\w+=.*|\d+|.*\*.*|\$.*)?/?"
)
_TESTS_INLINE = regex(r"\b(?:testthat::test_|devtools::test|Pkg\.test)")
_SKIPS_TESTS = ("-DskipTests", "-Dmaven.test.skip")
_HUMP = regex(r"(?<=[a-z])(?=[A-Z])")
_ONE_SUITE = regex(r"unit|integration|e2e|smoke|fast|quick")
_INTERPRETERS = word_set("bash sh zsh node ruby php tsx ts-node perl lua Rscript julia pwsh")
_TAKES_PATHS = word_set("git rm ls cp mv grep rg cat pkill pgrep gh glab echo")
_OWN_TEST_TASK = regex(r"tests?(?:[:-][\w:-]+)?")
_STARTS_TESTS = regex(r"(?:^|/)tests?/(?:[\w-]+/)?(?:all|runner|run(?:[-_]\w+)?)$")
_BUILT = regex(r"(?:^|/)(?:target|dist|build|out|\.build)/")


def is_interpreter(program: str) -> bool:
    return program in _INTERPRETERS or is_python(program)


def runs_inline_code(command: Command) -> bool:
    """Whether an interpreter is given its program on the command line or as input."""
    return is_interpreter(command.program) and (command.has("-c", "-e") or not command.operands)


def identify(command: Command) -> list[Runner]:
    """What `command` checks, judged by its name alone."""
    program, args = command.program.removesuffix(".exe").removesuffix(".bat"), command.args
    if program == "cargo" and args[:1] and args[0].startswith("+"):
        args = args[1:]
    if args and is_interpreter(program):
        if "--test" in args and program in ("node", "tsx"):
            return [_runner(RunKind.TESTS, "node", tuple(arg for arg in args if arg != "--test"))]
        if program in ("Rscript", "julia") and _TESTS_INLINE.search(" ".join(args)):
            return [Runner(RunKind.TESTS, program)]
        if command.has("-c", "-e") or not command.operands:
            return []
        script = command.operands[0]
        name = script.rpartition("/")[2]
        installed = "node_modules/" in script and name.partition(".")[0]
        return _named(installed or name, script, args[args.index(script) + 1 :])
    if program == "xcodebuild":
        action = "test" if "test" in args or "test-without-building" in args else "build"
        only = tuple(arg.partition(":")[2] for arg in args if arg.startswith("-only-testing:"))
        asks = command.has("-list", "-version", "-showBuildSettings", "-showdestinations")
        return [] if asks else [_runner(TOOLS[f"xcodebuild {action}"], f"xcodebuild {action}", only)]
    if program == "zig" and args[:2] == ("build", "test"):
        args = args[1:]
    elif program == "cargo" and args[:1] in (("xtask",), ("make",)):
        return _tasks(f"cargo {args[0]}", args[1:])
    elif program == "go" and args[:1] == ("-C",):
        args = args[2:]
    if program == "go" and args[:1] == ("test",) and "-c" in args:
        return [Runner(RunKind.BUILD, "go test")]
    found = _named(program, command.path if "/" in command.path else "", args)
    return found or ([] if program in _TAKES_PATHS else _wrapped(args))


def _wrapped(args: tuple[str, ...]) -> list[Runner]:
    """Tools that set up an environment or fetch secrets take the real command after `--`, `exec` or `run`."""
    if "--" in args:
        starts = [args.index("--") + 1]
    elif args[:1] in (("exec",), ("run",)):
        starts = [1, 2]  # A folder or a service may come first.
    else:
        return []
    inner = filter(None, (unwrap(args[start:]) for start in starts))
    return next(filter(None, (_named(words[0].rpartition("/")[2], "", words[1:]) for words in inner)), [])


@lru_cache(maxsize=64)
def _named(program: str, script: str, args: tuple[str, ...]) -> list[Runner]:
    if args and (tool := f"{program} {args[0]}") in TOOLS:
        found = [_runner(TOOLS[tool], tool, args[1:])]
    elif program in TOOLS:
        found = (
            [] if args[:1] in (("version",), ("config",), ("install",)) else [_runner(TOOLS[program], program, args)]
        )
    elif program in _TASK_RUNNERS:
        found = _tasks(program, args)
    else:
        found = _script(script, args) if script else []
    return [] if found and any(arg in _NO_RUN for arg in args) else found


def _tasks(program: str, args: tuple[str, ...]) -> list[Runner]:
    if program in ("make", "gmake", "just") and "-n" in args:
        return []
    found: list[Runner] = []
    packages: tuple[str, ...] = ()
    java = program.startswith(("mvn", "gradle"))
    for at, arg in enumerate(args):
        before = args[at - 1] if at else ""
        if (before in _PACKAGE_FILTERS or before == "workspace") and (program, before) != ("pnpm", "-w"):
            packages += (arg,)
        elif program == "nx" and arg.startswith("--target=") and (kind := _task_kind(arg[9:])):
            return [Runner(kind, f"nx {arg[9:]}")]
        elif arg in _INSTALLS and not java and program != "make":
            break
        elif arg.startswith("-") or before in _NAMES_NO_TASK or (arg == "ci" and not at and program == "npm"):
            continue
        elif kind := _task_kind(_HUMP.sub("-", arg).lower() if java else arg.lower()) or (
            RunKind.BUILD if java and arg == "install" else None
        ):
            several = java or program.endswith("make") or "turbo" in (program, *args[:at])
            skips_tests = any(word == "-x" or word.startswith(_SKIPS_TESTS) for word in args)
            if java and kind in (RunKind.BUILD, RunKind.ANY) and "compile" not in arg.lower():
                kind = RunKind.BUILD if skips_tests else RunKind.ANY
            elif java and any(word.startswith(_SKIPS_TESTS) for word in args) and kind is RunKind.TESTS:
                kind = RunKind.BUILD
            rest = tuple(word for word in args[at + 1 :] if not several or word.startswith("-") or "--tests" in args)
            suite = (arg,) if kind is RunKind.TESTS and _ONE_SUITE.search(arg) else ()
            found.append(_runner(kind, f"{program} {arg}", rest, packages + suite))
            if not several:
                break
        elif arg in TOOLS or " ".join(args[at : at + 2]) in TOOLS:
            return _named(arg, "", args[at + 1 :])
    bare = program.endswith("make") and all(arg.startswith("-") or arg.isdigit() for arg in args)
    return [Runner(RunKind.BUILD, program)] if bare else found


@lru_cache(maxsize=256)
def _task_kind(name: str) -> RunKind | None:
    kind = next((kind for kind, pattern in _TASKS if pattern.search(name)), None)
    return None if kind is RunKind.TESTS and _SERVES_TESTS.search(name) else kind


def _script(path: str, args: tuple[str, ...]) -> list[Runner]:
    folder, _, name = path.rpartition("/")
    if path.startswith(("/tmp/", "/private/", "/var/")):  # A throwaway script is none of the project's checks.
        return []
    stem = name.partition(".")[0].lower()
    if re.match(r"test_.+\.py|.+[._](?:test|spec)\.(?:py|rb|lua|[cm]?[jt]s)$", name) and not stem.startswith("run"):
        return [Runner(RunKind.TESTS, name, Breadth.FILES, (path, *args[:3]))]
    in_tests = _STARTS_TESTS.search(f"{folder}/{stem}") and not _SERVES_TESTS.search(stem)
    kind = RunKind.TESTS if in_tests else _task_kind(stem) or (RunKind.LINT if folder.endswith("lint") else None)
    # A project's own task runner, such as `./dev test`. A program that was just built is being tried by hand.
    if not kind and args and not _BUILT.search(path):
        if _OWN_TEST_TASK.fullmatch(args[0]) and _task_kind(args[0]) is RunKind.TESTS:
            return [_runner(RunKind.TESTS, f"{name} {args[0]}", args[1:])]
        if args[0] in _TASK_RUNNERS or TOOLS.get(" ".join(args[:2]), TOOLS.get(args[0])) is RunKind.TESTS:
            return _named(args[0], "", args[1:])
    # `verify_fix.py` checks one thing, where `verify.sh` stands for the project's checks.
    one_off = kind is RunKind.ANY and re.search(r"[-_]", stem) and not re.search(r"all|pre-?commit|^(?:run|ci)", stem)
    return [_runner(kind, name, args)] if kind and not one_off else []


def _runner(kind: RunKind, tool: str, args: tuple[str, ...], packages: tuple[str, ...] = ()) -> Runner:
    narrowed = [(Breadth.FOLDERS, package) for package in packages]
    remaining = iter(args)
    before = ""
    for arg in remaining:
        option, equals, value = arg.partition("=")
        if not arg.startswith("-"):
            # A plain word after an option that we do not know is most likely its value.
            a_value = before.startswith("--") and before != "--" and arg.isalpha() and not tool.startswith("cargo")
            if not (_EVERYTHING.fullmatch(arg) or a_value):
                narrowed.append((_breadth_of(arg, tool), arg))
        elif breadth := _narrows(option, kind, tool):
            value = value or (arg if option in RERUNS_FAILED else next(remaining, arg))
            narrowed.append((breadth, f"not {value}" if option in _LEAVES_OUT else value))
        elif option in _TAKES_VALUE and not equals and (option, tool) != ("-s", "pytest"):
            next(remaining, None)
        before = arg
    breadth = min((breadth for breadth, _ in narrowed), default=Breadth.WHOLE)
    return Runner(kind, tool, breadth, tuple(head(value, 120) for _, value in narrowed[:8]), len(packages))


def _narrows(option: str, kind: RunKind, tool: str) -> Breadth | None:
    if option in ("--package", "-pl") or (option == "-p" and tool.startswith("cargo")):
        return Breadth.FOLDERS
    if kind is not RunKind.TESTS or (option, tool) == ("-t", "unittest"):
        return None
    if option in ("--workspace", "-w") and tool.startswith("npm"):
        return Breadth.FOLDERS
    return Breadth.FILES if option in _FILE_FILTERS else Breadth.NAMES if option in _NAME_FILTERS else None


def _breadth_of(operand: str, tool: str) -> Breadth:
    if "::" in operand or tool.startswith("cargo") or re.search(r":\d+$|\.[A-Z]\w*(?:\.test|$)", operand):
        return Breadth.NAMES
    is_file = re.search(r"\.\w+$", operand) or (tool != "go test" and "/" not in operand)
    return Breadth.FILES if is_file else Breadth.FOLDERS
