"""What each agent's `commands` part shares: how its CLI is started, and what it reports when run headless."""

from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

from msgspec import Struct

TOOL_SERVER = "ait"
"""The name under which an agent shadow's CLI knows ait's MCP server."""
TOOLS = ("capture", "context", "read", "list", "search", "report")
Denies = Callable[[Path], bool]
"""Whether a rule forbids reading the file at an absolute path."""


class Account(Struct, frozen=True):
    """One installation of a CLI, with all that decides whose login and which endpoint it uses."""

    program: tuple[str, ...]
    env: dict[str, str]
    flags: dict[str, list[str]] = {}
    """The options of the followed agent's command line that bear on the account, by their long names."""
    cwd: str = ""
    """What a relative path among the flags starts from."""

    def __repr__(self) -> str:
        return f"Account({self.program!r})"  # The rest holds keys, and a traceback may print this.

    @property
    def home(self) -> Path:
        return Path(self.env.get("HOME") or Path.home())

    def folder(self, variable: str, default: str) -> Path:
        """The folder that `variable` names, else `default` under the account's home."""
        return Path(self.env.get(variable) or self.home / default)

    def flag(self, name: str, default: str = "") -> str:
        return self.flags.get(name, [default])[-1]

    def repeat(self, *names: str) -> list[str]:
        """Some of `flags`, as words for a new command line."""
        return [f"{name}={value}" if value else name for name in names for value in self.flags.get(name, ())]


class Shadowing(Struct, frozen=True):
    """What an agent shadow is started for."""

    instructions: str
    opening: str
    """Its first prompt. It is a fixed sentence, so it may stand on the command line."""
    project: str
    scratch: Path
    server: list[str]
    """The command that starts ait's MCP server."""
    ready: Path
    """A file that the server makes when it is asked for its tools."""


class Launch(Struct, frozen=True):
    argv: list[str]
    env: dict[str, str]
    """The whole environment, not an addition to the caller's."""
    cwd: str

    def __repr__(self) -> str:
        return f"Launch({self.argv!r})"


class AnswerPiece(Struct, frozen=True):
    """What one piece of a model's output adds to its answer."""

    text: str = ""
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    whole: str = ""
    """The entire reply, which replaces the pieces so far."""
    error: str = ""
    """Ends the call: a CLI left to itself may retry for minutes."""
    done: bool = False
    """The reply has ended, and was not cut off on the way."""
    limited: bool = False
    """The reply ended at a limit or a filter."""
    thinking: bool = False
    billed: bool = False
    """The call is charged for, whatever subscription the account has."""
    retry_after: float | None = None
    """With an error: the seconds that the server asked us to wait."""


class CliCommands(Struct, frozen=True, kw_only=True):
    """An agent's `COMMANDS`. An empty model stands for the account's own."""

    endpoint: Callable[[Account], str]
    """Where a prompt would go, in words."""
    review: Callable[[Account, str, str, Path], Launch]
    """From a model, a system prompt and a scratch folder: one run with no tools, which reads its prompt as input."""
    read: Callable[[dict[str, Any]], AnswerPiece]
    """One line of that run's JSON output. Any other line comes as `{"stderr": line}`."""
    prepaid: Callable[[Account], bool] = lambda _: False
    """Whether a subscription covers its calls."""
    own_model: Callable[[Account], str] = lambda account: account.flag("--model")
    """The model that it uses unless ait names one, if that is known."""
    models: tuple[str, ...] = ()
    """Those to offer besides its default."""
    options: dict[str, str] = {}
    """From each spelling of an option that bears on the account to its long name."""
    switches: tuple[str, ...] = ()
    """The same, for options that take no value."""
    lists: tuple[str, ...] = ()
    """The long names of those options that take every word up to the next option."""
    remote: tuple[str, ...] = ()
    """Arguments which mean that the work is done elsewhere, under an account that we cannot see."""
    project_files: tuple[str, ...] = ()
    """Its settings in a project, as JSON, TOML or a dotenv file. A reviewer runs without them."""
    harmless: str = ""
    """A pattern for each setting there that cannot change the account, by its dotted name. It covers those under it."""
    doubt: Callable[[Account], str] = lambda _: ""
    """Anything else that may give the agent another endpoint than a reviewer's, in words."""
    window: int | None = None
    """The smallest context of its vendor's models, in tokens."""
    needs: str = ""
    """The oldest version that `review` works with."""
    spans_vendors: bool = False
    """Its default model may be another vendor's than that of the followed session."""


class ShadowCommand(Struct, frozen=True):
    """An agent's `SHADOW`. Only a CLI that also has `COMMANDS` can have one."""

    launch: Callable[[Account, str, Shadowing], Launch]
    """From a model: an interactive agent whose only tools are those of ait's server."""
    deny_rules: Callable[[Account, Path], Iterable[Denies]]
    """From a project's root: what the user's and the project's settings forbid this CLI to read."""
    needs: str = ""
    """The oldest version that is held to that."""
    newest_major: int | None = None
    """Where a later major version is known to take other settings."""


def options(
    argv: Sequence[str], wanted: dict[str, str], switches: Collection[str] = (), lists: Collection[str] = ()
) -> dict[str, list[str]]:
    """The values that `argv` gives to some options. `wanted` maps each spelling to the long name."""
    found: dict[str, list[str]] = {}
    words, last = iter(argv), ""
    for word in words:
        spelling, equals, value = word.partition("=")
        if word == "--":
            break
        if word.startswith("-"):
            last = wanted.get(spelling, "")
        if word in switches:
            found[word] = [""]
        elif spelling in wanted:
            found.setdefault(wanted[spelling], []).append(value if equals else next(words, ""))
        elif last in lists:
            found[last].append(word)
    return found


def put(path: Path, text: str, executable: bool = False) -> str:
    """Write a file for a CLI to read, so that its content stays off the command line. Returns the path."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o700 if executable else 0o600)
    path.write_text(text, encoding="utf-8")
    return str(path)
