"""The edits that a shell command makes, with `sed -i`, a redirection, `rm` or a short script."""

import re
from collections.abc import Iterator

from ait.capture.transcript.events import Edit
from ait.facts.commands.shell import Command
from ait.facts.commands.wrappers import is_python
from ait.facts.roles import Role, role_of
from ait.patterns import regex

_SED_SUBSTITUTION = regex(r"s([/|#@,])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1")
_SED_LINES = regex(r"/((?:\\.|[^/\\])+)/[^ia]{0,40}?(?:d$|[ia][\\ ]\s*(.*))", re.S)
_SCRIPT_WRITES = regex(r"write_text\(|writeFileSync\(|open\([^()]{1,200}, *['\"][wa]")
_PATH_LITERAL = regex(r"""(?:Path|open|FileSync|=) ?\(?['"]([\w./-]{1,200}\.\w{1,4})['"]""")


def shell_edits(command: Command) -> Iterator[Edit]:
    """What a command writes, as far as its text shows. An edit with no text is a change of unknown content."""
    program = command.program
    if command.stdout:
        echoed = " ".join(command.operands).replace("\\n", "\n") if program in ("echo", "printf") else ""
        content = command.stdin if program == "cat" else echoed
        if content or role_of(command.stdout) in (Role.SOURCE, Role.TEST):
            yield Edit(command.stdout, new=content, whole=bool(content) and not command.appends)
    if program == "tee" and command.stdin:
        yield from (Edit(path, new=command.stdin, whole=not command.has("-a")) for path in command.operands)
    elif program in ("sed", "perl") and any(re.match(r"-[a-zA-Z0]{0,3}i|--in-place", arg) for arg in command.args):
        yield from _stream_edits([operand for operand in command.operands if operand])
    elif program == "rm" or (program == "git" and command.args[:1] == ("rm",) and not command.has("--cached")):
        yield from (Edit(path, deleted=True) for path in command.operands[program == "git" :])
    elif program == "mv" and len(names := command.operands) == 2 and names[1].startswith(f"{names[0]}."):
        yield Edit(names[0], deleted=True)
    elif program == "patch" or (program == "git" and "apply" in command.args and not command.has("--check")):
        yield from map(Edit, re.findall(r"(?m)^\+\+\+ (?:b/)?(\S+)", command.stdin))
    elif (program == "node" or is_python(program)) and _SCRIPT_WRITES.search(script := command.stdin or command.text):
        paths = set(_PATH_LITERAL.findall(script))
        if len(paths) == 1:
            yield Edit(paths.pop())


def _stream_edits(operands: list[str]) -> Iterator[Edit]:
    paths = [operand for operand in operands[1:] if re.fullmatch(r"[\w./*@-]+(?<!/)(?<!/g)", operand)]
    for script in (operand for operand in operands if operand not in paths):
        if match := _SED_SUBSTITUTION.search(script[:2000]):
            old, new = match[2], match[3].replace("&", match[2])
        elif match := _SED_LINES.match(script[:2000]):
            old, new = match[1], f"{match[2]}\n{match[1]}" if match[2] else ""
        else:
            old = new = ""
        yield from (Edit(path, _literal(old), _literal(new)) for path in paths)


def _literal(pattern: str) -> str:
    return pattern.replace("\\n", "\n").replace("\\", "").strip("^$")
