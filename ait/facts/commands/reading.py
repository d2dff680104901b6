"""Which commands only read, and which of those print what a file holds."""

import re

from ait.facts.commands import shell
from ait.facts.commands.shell import Command
from ait.patterns import regex, word_set

PRINTERS = word_set("""
    cat bat nl head tail less more sed awk cut sort uniq grep egrep fgrep rg ag jq yq diff strings xxd od base64
""")
"""These print the content of the files that they are given."""
_READERS = PRINTERS | word_set("ls tree find fd wc stat file tr cd pushd popd pwd echo printf which true test [ date")
_GIT_READERS = word_set("diff show log grep blame ls-files")
VIEWERS = _READERS | word_set("source . export set sleep wait tee xargs")
"""The readers and the shell's own plumbing. What they print is no result of theirs."""
_HANDLERS = word_set("source . cd pushd cp mv rm ln ls touch chmod test [")
_GIT_HANDLERS = word_set("add rm check-ignore status")

# The arguments, joined by spaces and with one in front, that make a reader write a file or start a program.
_ACTS = {
    "sed": regex(r" -[a-zA-Z]{0,4}i| --in-place|[/\d ;][gp]?[we] "),
    "awk": regex(r" -i |system ?\(|\bprintf?\b[^;}]{0,200}[>|]|\| ?getline"),
    "yq": regex(r" -[a-zA-Z]{0,4}i| --inplace"),
    "find": regex(r" -(?:delete|exec|ok|fprint|fls)"),
    "fd": regex(r" -[a-zA-Z]{0,4}[xX]| --exec"),
    "git": regex(r" --output"),
    **dict.fromkeys(("sort", "tree", "base64"), regex(r" -[a-zA-Z]{0,4}o| --output")),
    **dict.fromkeys(("uniq", "xxd"), regex(r" [^-\d ]\S* [^- ]")),
}
_LONGEST = 4000

# Most scripts are a few plain looks at files, and those need no parser. Each character can match in one way only.
_ARGUMENTS = r"""(?: (?:[^;&<>()|#\n'"`$\\]|'[^']*'|"(?:[^"$`\\]|\\.)*"|(?<= 2)>(?:&1|/dev/null)(?![^ ;&|]))*)?"""
_PLAIN_LOOK = (
    rf"(?:(?:{'|'.join(map(re.escape, sorted(_READERS - _ACTS.keys())))}|git (?:{'|'.join(sorted(_GIT_READERS))}))"
    rf"{_ARGUMENTS}|sed -n '?\d+,\d+p'?(?: [\w./][\w./@-]*)? ?)"
)
_PLAIN_LOOKS = regex(rf"{_PLAIN_LOOK}(?:(?:\|\|?|&&|;) *{_PLAIN_LOOK})*")


def only_reads(script: str) -> bool:
    """Whether `script` does nothing but read and search. In doubt, it does more."""
    if len(script) > _LONGEST:
        return False
    return bool("--output" not in script and _PLAIN_LOOKS.fullmatch(script)) or _all_read(script)


def only_handles_files(command: Command) -> bool:
    """Whether it lists, moves or loads the files that it names, and shows nothing of what they hold."""
    return _git_verb(command) in _GIT_HANDLERS if command.program == "git" else command.program in _HANDLERS


def _all_read(script: str, depth: int = 0) -> bool:
    commands = shell.parse(script)
    return (
        0 < len(commands) < shell.MAX_COMMANDS
        and depth <= shell.MAX_NESTING
        # A substitution may also stand outside any command, as in `[ -n "$(make)" ]`.
        and all(script.count(mark) == sum(command.text.count(mark) for command in commands) for mark in ("$(", "`"))
        and all(map(_reads, commands))
        and all(_all_read(inner, depth + 1) for command in commands for inner in command.substitutions)
    )


def _reads(command: Command) -> bool:
    if command.stdin or command.stdout not in ("", "/dev/null"):
        return False
    if (acts := _ACTS.get(command.program)) and acts.search(" ".join(("", *command.args))):
        return False
    return _git_verb(command) in _GIT_READERS if command.program == "git" else command.program in _READERS


def _git_verb(command: Command) -> str:
    before = ("", *command.args)
    return next((arg for at, arg in enumerate(command.args) if arg[:1] != "-" and before[at] not in ("-C", "-c")), "")
