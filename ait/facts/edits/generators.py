"""Commands that rewrite source without naming it: code generators and codemods."""

from ait.facts.commands.shell import Command
from ait.patterns import regex, word_set

_ALWAYS = word_set("protoc jscodeshift graphql-codegen orval mockery 2to3 pyupgrade rector")
_TAKE_TASKS = word_set("""
    npm pnpm yarn bun make just mise task turbo nx rake go buf sqlc templ ng rails mix openapi-generator-cli
""")
_TASK = regex(r"(?:^|[-:_.])(?:generate|codegen|gen|regen(?:erate)?|codemod)(?:$|[-:_.])")
# What these make is no source, or is kept out of the repository.
_NO_SOURCE = regex(r"docs?\b|check|verify|test|report|changelog|readme|key|secret|token|icon|image|prisma|db\b")
_TAKES_PACKAGES = word_set("install i add remove uninstall get why view info")


def rewrites_source(command: Command) -> bool:
    program = command.program
    if program in _ALWAYS:
        found = True
    elif program in ("ast-grep", "sg"):
        found = command.has("-U", "--update-all")
    elif program in _TAKE_TASKS:
        tasks = [name for name in command.operands[:4] if "/" not in name]
        found = any(map(_TASK.search, tasks)) and not any(map(_NO_SOURCE.search, tasks))
        found = found and _TAKES_PACKAGES.isdisjoint(tasks)
    else:
        return False
    return found and not command.has("--help", "--version", "--check", "--dry-run", "--dry")
