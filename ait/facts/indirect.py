"""Commands that act through `xargs`, `find`, a loop or a substitution, as the plain commands that they amount to."""

import re
import shlex
from collections.abc import Iterator
from itertools import takewhile

from msgspec.structs import replace

from ait.capture.transcript.events import ToolCall
from ait.facts import pending
from ait.facts.commands import shell
from ait.facts.commands.shell import Command
from ait.facts.pending import PendingCall
from ait.patterns import regex

_WORTH_A_LOOK = regex(r"xargs|-exec|-delete|(?:checkout|restore|rm|kill) [^\n;]{0,80}[$`]")
_LONGEST = 4000
_ACTING = ("git", "rm", "kill", "docker", "podman", "kubectl")
_CHANGED = regex(
    r"git (?:diff(?: --?[\w=-]+| HEAD)*|status(?: --?[\w=-]+)*|ls-files(?: -z)? (?:-m|--modified)) *(?:2>\S+ *)?[|)`]"
)
_UNTRACKED = regex(r"git ls-files(?: -[\w-]+)* (?:-o|--others)(?: -[\w-]+)* *[|)`]")
_NARROWED = regex(r"grep (?!-\w*v|'\^|\"\^)")
_PROCESS = regex(r"""(?:pgrep|pidof|ps [^|]{0,20}\| *grep)(?: -\w+)* ['"]?([^|)`'"]{1,80})""")
_LISTED = regex(r"(?:for \w+ in|echo|printf \S+)((?: [\w./-]+){1,40}) *(?:\| *xargs|[;\n]\s*do\s+(?:git|rm) )")
_PICKS = regex(r"-i?(?:name|path|regex)|-(?:empty|[acm](?:time|min)|newer|size)")
_EACH = regex(r"[$`%]|\{\}")


def spelled_out(call: ToolCall, root: str) -> PendingCall | None:
    """It is only judged, and adds no fact. Each command keeps the text that was typed."""
    script = call.target
    if len(script) > _LONGEST or not _WORTH_A_LOOK.search(script):
        return None
    found = [(command, words) for command in shell.parse(script) if (words := _words(command, script))]
    plain = [command for command, _ in found]
    kept, _ = pending.of_call(replace(call, target="\n".join(shlex.join(words) for _, words in found)), root)
    typed = zip(kept.commands, plain, strict=False)
    kept.commands = tuple(replace(new, bare=replace(new.bare, text=old.text[:300]), edits=()) for new, old in typed)
    return kept if any(command.program != "cd" for command in plain) else None


def _words(command: Command, script: str) -> list[str]:
    words = [command.program, *command.args]
    if command.program == "cd":
        return words
    if command.program == "find" and "-delete" in words:
        inner = ["rm", "{}"]
    elif command.program in ("xargs", "find"):
        inner = next((words[at:] for at, word in enumerate(words) if word in _ACTING), [])
    else:
        inner = words if command.program in ("git", "rm", "kill") and any(map(_EACH.search, command.args)) else []
    fixed = [word for word in inner if not _EACH.search(word) and word not in (";", "+")]
    targets = [*_targets(command, script)]
    if fixed[:1] == ["kill"]:
        return ["pkill", re.sub(r"[][]", "", name[1]).strip()] if (name := _PROCESS.search(script)) else []
    if fixed[:1] == ["rm"] and _UNTRACKED.search(script) and not _NARROWED.search(script):
        return ["git", "clean", "-f"]
    if fixed[:1] == ["rm"]:
        return ["rm", "-r", *targets] if targets else []
    if fixed[:1] == ["git"]:
        return [*fixed, *targets] if targets and {"checkout", "restore"} & set(fixed) else []
    return fixed


def _targets(command: Command, script: str) -> Iterator[str]:
    """What the list of files stands for, where the script tells."""
    find = next((other for other in (command, *shell.parse(script)) if other.program == "find"), None)
    if find and (find is command or command.program == "xargs" or "(find " in script):
        if "git" in command.args or not any(map(_PICKS.match, find.args)):
            yield from takewhile(lambda arg: not arg.startswith(("-", "!", "(")), find.args)
    elif _CHANGED.search(script):
        yield from () if _NARROWED.search(script) else (".",)
    elif listed := _LISTED.search(script):
        yield from listed[1].split()
