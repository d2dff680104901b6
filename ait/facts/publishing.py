"""Commits, pushes and pull requests, and whether they succeeded."""

import re

from ait.capture.transcript.clipping import head
from ait.capture.transcript.events import CallOutcome, ToolResult
from ait.facts.commands.shell import Command, vouched
from ait.facts.turns import TurnGit
from ait.patterns import regex

_SUBJECT = 200
_REQUESTS = {
    ("gh", "pr", "create"): "pull-request",
    ("glab", "mr", "create"): "pull-request",
    ("gh", "pr", "merge"): "merge",
    ("glab", "mr", "merge"): "merge",
}
_DONE = {
    "commit": regex(r"^\[.{1,200} (?P<ref>[0-9a-f]{7,40})\] (?P<subject>.*)", re.M),
    "push": regex(
        r"^ ?[ +*-]? *(?:[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}|\[(?:new \w+|deleted)\]) +(?:\S+ -> )?(?P<ref>\S+)"
        r"|^Everything up-to-date",
        re.M,
    ),
    "pull-request": regex(r"^(?P<ref>https?://\S+/(?:pull|merge_requests)/\d+)\s*$", re.M),
    "merge": regex(r"^\W{0,3}(?:\w+ and m|M)erged(?: pull request \S*(?P<ref>#\d+)|!)", re.M),
}
_REFUSED = {
    "commit": regex(r"^(?:nothing (?:added )?to commit|no changes added to commit|Aborting commit|husky - )", re.M),
    "push": regex(r"^(?:error: failed to push| ! \[|fatal: )", re.M),
    "pull-request": regex(r"already exists:|create failed|^aborted: ", re.M),
    "merge": regex(r"is not mergeable|^GraphQL: "),
}


def published(
    commands: tuple[Command, ...], at: int, git: Command | None, result: ToolResult, output: str, line: int
) -> TurnGit | None:
    """What the command at this place of a script made. `git` is its subcommand, if it is git."""
    command = git or commands[at]
    if git:
        kind = git.program if git.program in ("commit", "push") else None
    else:
        kind = _REQUESTS.get((command.program, *command.args[:2]))  # type: ignore[arg-type]
    if not kind or command.has("--dry-run", "--help") or result.outcome is CallOutcome.RUNNING:
        return None
    done = list(_DONE[kind].finditer(output))
    earlier = sum(other.program == "git" and kind in other.args[:3] for other in commands[:at]) if git else 0
    told = done[earlier].groupdict("") if earlier < len(done) else None
    refused = _REFUSED[kind].search(output)
    if told is not None and not (refused and kind == "pull-request"):
        succeeded: bool | None = True
    elif refused:
        succeeded = False
    elif result.outcome is CallOutcome.OK:
        succeeded = [*vouched(commands, pipefail=False)][-1 - at] or None
    else:
        succeeded = False if at == len(commands) - 1 else None
    told = told or {}
    return TurnGit(kind, succeeded, head(told.get("ref", ""), _SUBJECT), head(told.get("subject", ""), _SUBJECT), line)
