"""What a command can do to the files of a project, judged by its words alone."""

from enum import Enum, auto

from ait.facts.commands import runners
from ait.facts.commands.reading import only_reads
from ait.facts.commands.runners import RunKind
from ait.facts.commands.shell import Command
from ait.facts.edits.generators import rewrites_source
from ait.patterns import regex, word_set


class Writes(Enum):
    NOTHING = auto()
    """Apart from the file that takes its output."""
    NAMED = auto()
    """It writes only the files that it names."""
    RUNS = auto()
    """A test, a build or a server. It seldom writes what git would show, and lasts long enough for the user to."""
    INSTALLS = auto()
    RESTORES = auto()
    """Git brings back what anybody may have written, and may merge it with what is there."""
    REWRITES = auto()
    GENERATES = auto()
    UNKNOWN = auto()


_IDLE = word_set("sleep wait export set source . kill ps pgrep pkill lsof seq env ping nc dig mkdir rmdir exit read")
_NAME_THEIR_FILES = word_set("cp mv rm touch chmod ln tee sed sort truncate curl")
_GIT = {
    **dict.fromkeys(word_set("status diff log show push fetch branch tag remote config rev-parse"), Writes.NOTHING),
    **dict.fromkeys(word_set("add mv rm"), Writes.NAMED),
    **dict.fromkeys(word_set("stash merge pull rebase cherry-pick checkout switch reset restore"), Writes.RESTORES),
    "commit": Writes.RUNS,  # Its hooks.
    "clone": Writes.GENERATES,
}
_MAKERS = word_set("tar unzip cookiecutter copier yo degit hygen plop")
_MAKES = regex(r"(?:init|new|create(?:-.*)?|generate|g|scaffold|start(?:app|project)|makemigrations|revision|make:.*)$")
_SERVERS = word_set("uvicorn gunicorn hypercorn vite nodemon http.server serve flask streamlit jupyter watch air")
_SERVES = regex(r"(?:dev|start|serve|server|runserver|watch|preview|up|logs)(?:$|:)")
_INSTALLS = word_set("install i ci add remove uninstall update upgrade sync get tidy require")
_FIXES = regex(r"(?:^--?|:)(?:fix|write|u|update\w*|snapshot-update|update-snapshots|autocorrect|apply)$")


def effect_of(command: Command) -> Writes:
    program, words = command.program, command.operands[:3]
    if program == "git":
        verb = next((word for word in command.operands if word in _GIT), "")
        return _GIT.get(verb, Writes.UNKNOWN)
    hides_names = any(sign in word for word in (*command.args, command.stdout) for sign in "$*`")
    if program in _IDLE or only_reads(" ".join([program, *command.args]) if command.stdout else command.text):
        return Writes.UNKNOWN if "$" in command.stdout else Writes.NOTHING
    if program in _NAME_THEIR_FILES:
        return Writes.UNKNOWN if hides_names else Writes.NAMED
    if kinds := {runner.kind for runner in runners.identify(command)}:
        return Writes.REWRITES if RunKind.FORMAT in kinds or any(map(_FIXES.search, command.args)) else Writes.RUNS
    if rewrites_source(command) or program in _MAKERS or any(map(_MAKES.match, (program, *words))):
        return Writes.GENERATES
    if program in _SERVERS or command.then == "&" or any(map(_SERVES.match, words)):
        return Writes.RUNS
    return Writes.UNKNOWN if _INSTALLS.isdisjoint(words[:2]) else Writes.INSTALLS
