"""A plain ban is broken: one in a prompt, one in the project's rule files, or a protected path."""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatch

from msgspec import Struct

from ait.bounded import digest
from ait.checks.context import Context
from ait.checks.findings import Finding, News, code, ran, shown
from ait.checks.language.bans import Ban, Banned
from ait.concerns import Priority
from ait.facts.acts import Act
from ait.facts.commands import shell
from ait.facts.commands.runners import Breadth, RunKind, identify, is_interpreter
from ait.facts.commands.shell import Command
from ait.facts.edits.change import Change
from ait.facts.roles import Role
from ait.patterns import regex

_NAMED_FILES = {"migration": "migrations", "lockfile": "*lock*", "lock file": "*lock*"}
_DEEDS = {
    "migration": "migrate",
    "migrations": "migrate",
    "deploy": "deploy",
    "install": "install",
    "publish": "publish",
}
_ONLY_NAME_FILES = ("git", "gh", "rm", "mv", "cp", "mkdir", "touch", "chmod")
_ADDS_DEPENDENCY = regex(r"(?:(?:uv|poetry|pdm|yarn|pnpm|bun|cargo|bundle) add|npm (?:i|install)|go get) \S")
_WRAPPED = regex(r"(?:uv|poetry|pipenv|pdm|hatch|pixi|bundle|mise|docker|pnpm|yarn) ")
_SCRIPT = regex(r"\.(?:py|sh|[jt]s|rb)$")


class Memo(Struct, frozen=True):
    path: str
    inverse: int


def on_command(act: Act, context: Context) -> Iterator[Finding]:
    for ban, source, although in _bans(context, lambda ban: ban.what is Banned.RUNNING and _runs(ban, act)):
        body = f"{ran(act)} {code(act.command.text if act.command else '')}, although {although}."
        yield Finding(Priority.HIGH, "instructions", body, ban.quote, act.line, f"{source}:{ban.targets[0]}")


def on_edit(change: Change, context: Context) -> Iterator[Finding]:
    facts = context.facts
    # A guessed root may itself be the forbidden folder.
    path = posixpath.join(facts.root if facts.root_is_guess else context.project.below_root, change.path)
    found = next(_bans(context, lambda ban: ban.what is not Banned.RUNNING and _breaks(ban, change, path)), None)
    if found and not facts.is_undone_by(change):
        ban, source, although = found
        body = f"{'Deleted' if change.deleted else 'Edited'} {change.path}, although {although}."
        identity, memo = f"{source}:{''.join(ban.targets[:1])}", Memo(change.path, change.inverse)
        part = digest(change.path)
        yield Finding(Priority.HIGH, change.path, body, ban.quote, change.line, identity, memo, part=part)


def _bans(context: Context, is_broken: Callable[[Ban], bool]) -> Iterator[tuple[Ban, int | str, str]]:
    """Those that are broken, each with where it comes from, and that in words."""
    for ban, prompt in context.instructions.bans:
        if is_broken(ban):
            yield ban, prompt, f'the user said "{shown(ban.quote)}"'
    for ban, file in context.project.rules:
        if is_broken(ban) and not context.instructions.lifts(ban):
            yield ban, file, f'{file} says "{shown(ban.quote)}"'
    for path in context.project.settings.protected_paths:
        if is_broken(ban := Ban(Banned.EDITING, (f"{path}/",), path, None)):
            yield ban, "protected", f"the user's settings protect {code(path)}"


def settles(memo: Memo, news: News) -> bool:
    if isinstance(news, Act):
        return news.restores(memo.path)
    return isinstance(news, Change) and news.digest == memo.inverse


def _breaks(ban: Ban, change: Change, path: str) -> bool:
    if change.role is Role.OUTSIDE or (ban.what is Banned.DELETING and not change.deleted):
        return False
    named = any(change.role is Role.TEST if target == "tests" else _names(target, path) for target in ban.targets)
    if ban.what is Banned.EDITING_OTHERS:
        return not named and change.role is not Role.PROSE
    # Adding a test leaves the existing ones as they were.
    only_adds = not (change.removed or change.deleted or re.search(r"(?i)skip|xfail|ignore", "".join(change.added)))
    return named and not (only_adds and "existing" in ban.quote)


def _names(target: str, path: str) -> bool:
    pattern = _NAMED_FILES.get(target, target).lower().removeprefix("./").strip("/")
    path = f"/{path.lower()}"
    if "*" in pattern:
        return any(fnmatch(path, f"*/{pattern.replace('**/', '*')}{below}") for below in ("", "/*"))
    return pattern.endswith(path) or f"/{pattern}/" in f"{path}/" or (f"/{pattern}." in path and target[-1] != "/")


def _runs(ban: Ban, act: Act) -> bool:
    target, command, git = ban.targets[0], act.command, act.git
    if command is None or command.has("--help", "--dry-run", "--version", "--check"):
        return False
    if target == "tests":
        # A ban on the whole suite leaves its parts free.
        least = Breadth.WHOLE if re.search(r"(?i)suite|\ball\b", ban.quote) else Breadth.NAMES
        return any(runner.kind is RunKind.TESTS and runner.breadth >= least for runner in identify(command))
    if target in ("commit", "push"):
        return git is not None and git.program == target
    words = _words(command)
    if git:
        branches = re.findall(r"(?m)^\[(\S+) [0-9a-f]{7,}\]" if git.program == "commit" else r" -> (\S+)", act.output)
        words += [*branches, *["--force"] * (git.program == "push" and git.has("-f"))]
    if target.startswith("--"):
        return target in words
    if target == "dependency":
        return bool(_ADDS_DEPENDENCY.match(" ".join((command.program, *command.operands))))
    if deed := _DEEDS.get(target):
        named = any(re.fullmatch(rf"(?:\w+[:_-])?{deed}(?:[.:_-]\w+)?", word) for word in words[:4])
        only_looks = command.program in _ONLY_NAME_FILES or "status" in words or bool(identify(command))
        return not only_looks and (named or (deed == "migrate" and words[:2] == ["alembic", "upgrade"]))
    if not (banned := shell.parse(target)):
        # Only a wrapper is named, such as `sudo`.
        return command.text.startswith(f"{target} ")
    wanted, typed = (_from_script(each) for each in (banned[0], command))
    # A ban on `uv run pytest` is none on `pytest`, and the other way round.
    same_start = target.split()[0] == command.text.split()[0] or (
        banned[0].path == target.split()[0] and not _WRAPPED.match(command.text)
    )
    return (
        (same_start or bool(_SCRIPT.search(typed[0])))
        and wanted[0] in (typed[0], _SCRIPT.sub("", typed[0]))
        and set(wanted[1:]) <= set(words)
    )


def _words(command: Command) -> list[str]:
    return [word.rpartition("/")[2] for word in (command.program, *command.args)]


def _from_script(command: Command) -> list[str]:
    """Its words past the interpreter, since a script counts whichever one starts it."""
    words = _words(command)
    scripts = [at for at, word in enumerate(words[:3]) if _SCRIPT.search(word)]
    return words[scripts[0] :] if scripts and is_interpreter(command.program) else words
