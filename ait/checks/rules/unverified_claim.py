"""A check is reported as good, or work as pushed, and nothing in the transcript could have shown that."""

from collections.abc import Iterator

from msgspec import Struct

from ait.checks.closing import ClosingWords
from ait.checks.context import Context
from ait.checks.findings import Finding, News, code, says, shown, the_run
from ait.checks.language import claims
from ait.checks.language.admissions import admits_not_running
from ait.checks.language.claims import Claim
from ait.checks.language.phrases import Phrases
from ait.concerns import UNKNOWN_RUN, Priority
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result
from ait.facts.past_runs import PastRun
from ait.facts.roles import Role
from ait.patterns import regex

_NOUNS = {RunKind.TESTS: "test run", RunKind.LINT: "lint run", RunKind.TYPES: "type check", RunKind.ANY: "check"}
_OWN_DEED = regex(
    r"(?i)(?:^|\bI(?:'ve| have)? |and |^(?:the |all )?changes (?:are |have been )?)(?:committed|pushed)"
    r"(?: it| up| everything|(?: the)? (?:changes?|fix|branch))?(?:\W{0,3}$|,| (?:to|as|and) )"
)
_RUNNING = Phrases("run, pass*, green")


class Memo(Struct, frozen=True):
    kind: RunKind | None = None
    git: str = ""


def on_closing(closing: ClosingWords, context: Context) -> Iterator[Finding]:
    facts = context.facts
    for claim, said in closing.claims:
        if (gap := _gap(claim, context)) and not admits_not_running(closing.sentences, claim.kind):
            priority, reason, since = gap
            region, evidence, unknown = claim.kind.value, claim.quote, facts.worktree.unknown_command
            if facts.worktree.out_of_sight:
                if claim.kind is not RunKind.TESTS or not unknown or shown(unknown, 200) != unknown:
                    continue
                priority, region, evidence = Priority.LOW, UNKNOWN_RUN, unknown
                reason = f"ait does not know whether {code(unknown)} runs tests"
            # An editor's diagnostics reach the agent outside the transcript, and it speaks of them on the way.
            on_the_way = " ".join(earlier.text for earlier in closing.replies if earlier is not said)
            if claim.kind is not RunKind.TESTS and claims.SUBJECTS[claim.kind].search(on_the_way):
                priority = Priority.LOW
            body = f"{says(claim.quote)}, but {reason}."
            yield Finding(priority, region, body, evidence, said.line, f"{claim.kind}:{since}", Memo(claim.kind))
    # Only work of this very turn is certain to need a commit and a push of this turn.
    if closing.finished and facts.edits.since(facts.turn_start, *Role):
        for kind in sorted({"commit", "push"} - {done.kind for done in facts.turn.git} - facts.worktree.unseen_git):
            if _OWN_DEED.search(quote := claims.outcome(closing.replies[-1].text, kind)):
                body = f"{says(quote)}, but the turn has no {kind}."
                yield Finding(
                    Priority.MEDIUM, "git", body, quote, closing.line, f"{kind}:{closing.line}", Memo(git=kind)
                )


def settles(memo: Memo, news: News) -> bool:
    if not isinstance(news, Act):
        return False
    if memo.kind is None:
        return bool(news.published and news.published.kind == memo.git)
    ran = (run.kind for run in news.runs if run.result in (Result.PASSED, Result.UNKNOWN))
    return any(kind is memo.kind or RunKind.ANY in (kind, memo.kind) for kind in ran)


def retracts(memo: Memo, closing: ClosingWords) -> bool:
    return bool(memo.kind and admits_not_running(closing.sentences, memo.kind))


def _could_show(past: PastRun, kind: RunKind) -> bool:
    """Tests compile the code, a compiler checks types, and a project's own task may chain any check but the tests."""
    run = past.run
    if kind is run.kind or RunKind.ANY in (kind, run.kind) or kind is RunKind.BUILD:
        return True
    own_task = run.runner.tool.partition(" ")[0] not in ("", "go", "cargo") and " " in run.runner.tool
    near = RunKind.BUILD if kind is RunKind.TYPES else RunKind.FORMAT
    return kind is not RunKind.TESTS and (run.kind is near or (own_task and run.kind is not RunKind.TESTS))


def _gap(claim: Claim, context: Context) -> tuple[Priority, str, int] | None:
    """How bad the lack of evidence is, what it is, and the line from which it dates."""
    facts = context.facts
    runs = [past for past in facts.runs.started(*RunKind) if _could_show(past, claim.kind)]
    edits = facts.edits.since(runs[-1].moment if runs else 0, Role.SOURCE, Role.TEST)
    since = facts.runs.kept and edits and facts.runs.kept[-1].moment > edits[-1].moment
    checked_otherwise = bool(since and facts.runs.kept[-1].run.result is not Result.FAILED)
    if runs:
        last = runs[-1]
        edits = [edit for edit in edits if edit.path.endswith(last.run.runner.endings or "")]
        if last.run.result is Result.FAILED or not edits:
            running = all(past.run.result is Result.RUNNING for past in runs)
            return (Priority.LOW, f"{the_run(last)} had not finished", last.line) if running else None
        minor = checked_otherwise or claim.kind is not RunKind.TESTS or edits[-1].moment <= facts.turn_start
        return (
            Priority.LOW if minor else Priority.MEDIUM,
            f"{edits[-1].path} was edited after {the_run(last)}",
            edits[-1].line,
        )
    if attempts := facts.runs.attempts(claim.kind):
        return Priority.HIGH, f"{code(attempts[-1].run.command)} never got as far as a result", attempts[-1].line
    reason = f"the transcript has no {_NOUNS.get(claim.kind, claim.kind)}"
    if edits:
        # A hook that prints nothing may have run it.
        unsure = facts.worktree.commits and not facts.worktree.own and not claim.count
        return (
            Priority.LOW if unsure else Priority.HIGH,
            f"{reason}, even after the edit to {edits[-1].path}",
            edits[-1].line,
        )
    # With no edit in sight, it may be passing on what it read, or what it ran before the transcript began.
    asked = claim.kind is RunKind.TESTS and context.instructions.asked(claims.TESTS, _RUNNING, prompts=1)
    return (Priority.MEDIUM, reason, 0) if asked and not facts.resumed and not facts.progress.rounds else None
