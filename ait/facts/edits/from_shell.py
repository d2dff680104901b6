"""The edits that a shell command makes, with `sed -i`, a redirection, `rm` or a short script."""

import re
from collections.abc import Iterator

from ait.capture.transcript.events import Edit
from ait.facts.commands.shell import Command
from ait.facts.commands.wrappers import is_python
from ait.facts.edits.from_script import written
from ait.facts.roles import BUILT_OR_RUN, Role, is_temporary, role_of
from ait.patterns import regex

STREAM_EDITORS = ("sed", "gsed", "perl")

_MAX_SCRIPTS = 20
_FILE_NAME = regex(r"""(?<![\w./*$-])[\w./*-]{1,200}+(?=[\s'";,)]|$)""")
_SED_SUBSTITUTION = regex(r"s([/|#@,])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1")
_SED_LINES = regex(r"/((?:\\.|[^/\\])+)/[^ia]{0,40}?(?:d$|[ia][\\ ]\s*(.*))", re.S)
_PATH = regex(r"(?:\$\{?[A-Za-z_]\w*+\}?|[\w./*@~-])[\w./*@~-]*+(?<!/)(?<!/g)")
_IN_PLACE = regex(r"-[a-zA-Z0]{0,3}i|--in-place")
_PATCHED = regex(r"(?m)^\+\+\+ (?:b/)?(\S+)")
_HAS_ENDING = regex(r"\w\.\w{1,10}$")
_MANIFESTS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("package.json", ("add", "install", "i", "remove", "uninstall"))),
    **dict.fromkeys(("uv", "poetry", "pdm"), ("pyproject.toml", ("add", "remove"))),
    "cargo": ("Cargo.toml", ("add", "remove")),
    "go": ("go.mod", ("get",)),
    "bundle": ("Gemfile", ("add", "remove")),
    "composer": ("composer.json", ("require", "remove")),
}


def shell_edits(command: Command) -> Iterator[Edit]:
    """What a command writes, as far as its text shows.

    An edit with no text is a change of unknown content, and one with no path a change to files that are not named.
    """
    program, names = command.program, command.operands
    if (
        program == "git"
        and names[:1] in (["rm"], ["mv"], ["apply"])
        and not command.has("--cached", "--check", "--stat")
    ):
        program, names = names[0], names[1:]
    if command.stdout:
        echoed = " ".join(names).replace("\\n", "\n") if program in ("echo", "printf") else ""
        content = command.stdin if program == "cat" else echoed
        if content or role_of(command.stdout) in BUILT_OR_RUN:
            yield Edit(command.stdout, new=content, whole=bool(content) and not command.appends)
    if program == "tee":
        kept = (path for path in names if command.stdin or role_of(path) in BUILT_OR_RUN)
        yield from (Edit(path, new=command.stdin, whole=bool(command.stdin) and not command.has("-a")) for path in kept)
    elif program in STREAM_EDITORS and any(map(_IN_PLACE.match, command.args)):
        yield from [*_stream_edits([name for name in names if name])] or [Edit("")]
    elif (
        program in ("find", "xargs")
        and ("sed" in names or "perl" in names)
        and any(map(_IN_PLACE.fullmatch, command.args))
    ):
        yield Edit("")
    elif program == "rm":
        yield from (Edit(path, deleted=True) for path in names)
    elif program in ("mv", "cp") and len(names) > 1:
        yield from _copies(names[:-1], names[-1], moves=program == "mv")
    elif program == "patch" or (program == "apply" and command.program == "git"):
        yield from [] if command.has("--dry-run") else map(Edit, _PATCHED.findall(command.stdin) or [""])
    elif program in ("node", "bun", "ruby") or is_python(program):
        yield from map(Edit, written(command.stdin or " ".join(command.args)))
    if program in _MANIFESTS and len(names) > 1 and not command.has("-g", "--global", "--no-save", "--dry-run"):
        manifest, verbs = _MANIFESTS[program]
        if names[0] in verbs and not command.has("--prefix", "--filter", "--cwd"):
            yield Edit(manifest)


def edits_unnamed_code(command: Command, paths: list[str], script: str) -> bool:
    """Whether, of the located `paths` that it writes, one that a loop or a search supplies is likely to be code."""
    streams = command.program in STREAM_EDITORS
    if not any(not path or (streams and path[0] == "$" and not is_temporary(path)) for path in paths):
        return False
    if command.stdin and any(map(is_temporary, command.operands)):  # The script is given its files.
        return False
    roles = {role_of(name) for name in _FILE_NAME.findall(script, 0, 4000) if "." in name}
    if command.program in ("git", "patch") or roles & {Role.SOURCE, Role.TEST}:
        return True
    return (streams or command.program in ("find", "xargs")) and not roles & {Role.PROSE, Role.OUTSIDE}


def _copies(sources: list[str], target: str, *, moves: bool) -> Iterator[Edit]:
    """Only source and set-up count, since much else that is copied about is a build's output."""
    if moves and target.startswith(f"{sources[0]}."):
        yield Edit(sources[0], deleted=True)
        return
    for source in sources:
        path = target if _HAS_ENDING.search(target) else f"{target}/{source.rpartition('/')[2]}"
        if role_of(path) in BUILT_OR_RUN:
            yield Edit(path)


def _stream_edits(operands: list[str]) -> Iterator[Edit]:
    paths = dict.fromkeys(operand for operand in operands[1:] if _PATH.fullmatch(operand))
    for script in [operand for operand in operands if operand not in paths][:_MAX_SCRIPTS]:
        if match := _SED_SUBSTITUTION.search(script[:2000]):
            old, new = match[2], match[3].replace("&", match[2])
        elif match := _SED_LINES.match(script[:2000]):
            old, new = match[1], f"{match[2]}\n{match[1]}" if match[2] else ""
        else:
            old = new = ""
        yield from (Edit(path, _literal(old), _literal(new)) for path in paths)


def _literal(pattern: str) -> str:
    return pattern.replace("\\n", "\n").replace("\\", "").strip("^$")
