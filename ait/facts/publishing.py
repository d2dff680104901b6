"""Commits, pushes and pull requests, and whether they succeeded."""

import re
from itertools import islice

from ait.capture.transcript.clipping import head
from ait.capture.transcript.events import CallOutcome
from ait.facts.commands.shell import Command
from ait.facts.commands.traces import Trace
from ait.facts.turns import TurnGit
from ait.patterns import regex

_SUBJECT = 200
_KINDS = {
    "git commit": "commit",
    "git push": "push",
    **dict.fromkeys(("gh pr create", "glab mr create"), "pull-request"),
    **dict.fromkeys(("gh pr merge", "glab mr merge"), "merge"),
}
_GIVES_SUBJECT = regex(r"-[aqs]{0,3}m|--message|-t|--title")
COMMITTED = regex(r"^\[.{1,200} (?P<ref>[0-9a-f]{7,40})\] (?P<subject>.*)", re.M)
_DONE = {
    "commit": COMMITTED,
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
    "merge": regex(r"is not mergeable|^GraphQL: (?!.*already)", re.M),
}
_COMPLAINT = regex(r"(?i)error|fatal|fail")
_HERE_DOCUMENT = regex(r"\$\(cat <<.*\n")


def published(trace: Trace, at: int, git: Command | None, line: int) -> TurnGit | None:
    """What the command at this place of a script made. `git` is its subcommand, if it is git."""
    command = git or trace.commands[at]
    kind = _KINDS.get(f"git {git.program}" if git else " ".join((command.program, *command.args[:2])))
    if not kind or command.has("--dry-run", "--help") or trace.result.outcome is CallOutcome.RUNNING:
        return None
    earlier = sum(other.program == "git" and kind in other.args[:3] for other in trace.commands[:at]) if git else 0
    told = next((done.groupdict("") for done in islice(_DONE[kind].finditer(trace.output), earlier, None)), None)
    subject = _subject(trace.commands[at]) if kind in ("commit", "pull-request") else ""
    if told is None and kind == "commit" and subject:
        logged = re.search(rf"(?m)^([0-9a-f]{{7,40}}) (?:\(.*\) )?{re.escape(subject)}$", trace.output)
        told = {"ref": logged[1]} if logged else None
    refused = _REFUSED[kind].search(trace.output)
    # One branch may be pushed and another rejected, and `gh` names the pull request that already exists.
    if refused and (
        told is None
        or kind == "pull-request"
        or (kind == "push" and "rejected]" in trace.output and not _others_push(trace, at))
    ):
        succeeded: bool | None = False
    else:
        succeeded = told is not None or _by_its_silence(trace, at, command, kind)
    told = told or {}
    return TurnGit(
        kind, succeeded, head(told.get("ref", ""), _SUBJECT), head(told.get("subject") or subject, _SUBJECT), line
    )


def _subject(command: Command) -> str:
    """The first line of a commit's message, or a pull request's title."""
    pairs = zip(command.args, command.args[1:], strict=False)
    message = next((value for option, value in pairs if _GIVES_SUBJECT.fullmatch(option)), "")
    return _HERE_DOCUMENT.sub("", message.lstrip('"')).strip().partition("\n")[0]


def _others_push(trace: Trace, at: int) -> bool:
    return any("push" in other.args[:3] for place, other in enumerate(trace.commands) if place != at)


def _by_its_silence(trace: Trace, at: int, command: Command, kind: str) -> bool | None:
    """Where it printed neither its success nor a refusal that we know."""
    # It is only queued; or it may have merged, and then failed to switch to the base or to delete the branch.
    if kind == "merge" and (
        command.has("--auto") or (command.has("-d", "--delete-branch") and not trace.succeeded(at))
    ):
        return None
    if (succeeded := trace.succeeded(at)) is not None:
        return succeeded
    quiet, outcome = command.has("-q", "--quiet"), trace.result.outcome
    if quiet and outcome is CallOutcome.OK and not _COMPLAINT.search(trace.output):
        return True
    # A success would have printed a line.
    shown = not (trace.commands[at].stdout or trace.result.truncated or trace.filters(at))
    failed = outcome is CallOutcome.FAILED and (
        at == len(trace.commands) - 1 or (shown and not quiet and kind != "merge")
    )
    return False if failed else None
