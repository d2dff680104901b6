"""Which agent a process is, judged by the program that it runs and never by what its arguments mention."""

import os
import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ait.capture import processes
from ait.capture.plugins import Profile
from ait.capture.processes import Process

JAVASCRIPT = frozenset({"node", "nodejs", "bun", "deno", "tsx"})
SHELLS = frozenset({"sh", "bash", "dash", "zsh", "fish", "ksh", "ash", "csh", "tcsh", "nu"})
_INTERPRETERS = JAVASCRIPT | SHELLS | {"python", "pypy", "ruby", "perl"}
_INLINE_CODE = re.compile(r"-[a-z]*c|-[ep]|--eval|--print|eval")
_TAKES_VALUE = frozenset({"-r", "--require", "--import", "--loader", "--preload", "-X", "-W", "-o", "--rcfile"})
# With one of these first, an agent's program is a server or a one-off command, not a session.
_NO_SESSION = frozenset({
    "mcp", "mcp-server", "app-server", "serve", "web", "acp", "--acp", "--stdio", "login", "logout", "auth",
    "install", "update", "upgrade", "doctor", "config", "completion", "--version", "--help", "-h",
})  # fmt: skip
# With one of these anywhere, it answers another program, as our own reviewers do.
_FOR_A_PROGRAM = frozenset({"--json", "--format", "--output-format", "stream-json"})


class Program(Struct, frozen=True):
    path: str
    arguments: Sequence[str]
    is_script: bool = False


def name_of(path: str) -> str:
    """A program's name without what a login shell (`-zsh`), Nix (`.claude-wrapped`) or npm (`claude.exe`) adds."""
    name = os.path.basename(path).lower().lstrip("-.").removesuffix(".exe")
    return re.sub(r"(?:-(?:un)?wrapped_{0,3}){1,3}$", "", name) if "wrapped" in name else name


def program(process: Process) -> Program | None:
    """What a process runs: for an interpreter its script or module, and None if it has neither."""
    first, *arguments = process.argv or (process.exe,)
    if name_of(first).rstrip("0123456789.") not in _INTERPRETERS:
        return Program(first.strip(), arguments)
    for index, word in enumerate(arguments):
        if _INLINE_CODE.fullmatch(word):
            break
        is_value = index > 0 and arguments[index - 1] in _TAKES_VALUE
        if not (word.startswith("-") or word == "run" or is_value):
            return Program(word, arguments[index + 1 :], is_script=True)
    return None


def agent_of(process: Process, program: Program, profiles: Mapping[str, Profile]) -> str | None:
    verb = program.arguments[0] if program.arguments else "-"
    if verb in _NO_SESSION or not _FOR_A_PROGRAM.isdisjoint(program.arguments):
        return None
    paths = (program.path, _script_file(process, program) if program.is_script else process.exe)
    names = {name for path in paths for name in _names(path)}
    found = next((agent for agent, profile in profiles.items() if not names.isdisjoint(profile.programs)), None)
    found = found or next((agent for agent, profile in profiles.items() if _installed_as(paths[1], profile)), None)
    verbs = profiles[found].verbs if found else None
    return found if verbs is None or verb.startswith("-") or verb in verbs else None


def _script_file(process: Process, script: Program) -> str:
    folder = "" if os.path.isabs(script.path) else processes.cwd(process.pid) or ""
    return os.path.realpath(os.path.join(folder, script.path))


def _names(path: str) -> tuple[str, ...]:
    name = name_of(path)
    # `bin/codex.js` is a launcher, while a `codex.js` anywhere else is somebody's own script.
    stem = re.sub(r"\.[cm]?js$", "", name) if os.path.dirname(path).endswith("bin") else name
    # Release downloads carry their platform or version: `codex-aarch64-apple-darwin`, `claude-2.1.34`.
    return name, re.sub(r"-(?:x86_64|aarch64|linux|darwin|v?\d+\.\d)[\w.-]*$", "", stem)


def _installed_as(path: str, profile: Profile) -> bool:
    # What lies in a package's own `node_modules` or `vendor` folder is a tool that it bundles.
    inside = (path.partition(f"/{folder}/")[2] for folder in profile.folders)
    return any(rest and "node_modules/" not in rest and "vendor/" not in rest for rest in inside)
