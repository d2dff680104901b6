"""A check is reported as good, or work as pushed, and nothing in the transcript could have shown that."""

from collections.abc import Iterator

from msgspec import Struct

from ait.checks.closing import ClosingWords
from ait.checks.context import Context
from ait.checks.findings import Finding, News, code, says, the_run, unknown_run
from ait.checks.language import claims
from ait.checks.language.admissions import admits_not_running
from ait.checks.language.claims import Claim
from ait.checks.language.phrases import Phrases
from ait.concerns import Priority
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result
from ait.facts.conversation import Facts
from ait.facts.roles import Role
from ait.patterns import regex

_NOUNS = {RunKind.TESTS: "test run", RunKind.LINT: "lint run", RunKind.TYPES: "type check", RunKind.ANY: "check"}
_OWN_DEED = regex(
    r"(?i)(?:^|\bI(?:'ve| have)? |and |^(?:the |all )?changes (?:are |have been )?)(?:committed|pushed)"
    r"(?: it| up| everything|(?: the)? (?:changes?|fix|branch))?(?:\W{0,3}$|,| (?:to|as|and) )"
)
_OWN_SCRIPT = regex(r"[\w.]\S*/|(?:make|just|task|mise|npm run|pnpm|yarn|bun|bash|sh|node|python3?) (?!install|add)")
_RUNNING = Phrases("run, pass*, green")
_ORDERS = {kind: Phrases(kind) for kind in ("commit", "push")}


class Memo(Struct, frozen=True):
    kind: RunKind | None = None
    git: str = ""


def on_closing(closing: ClosingWords, context: Context) -> Iterator[Finding]:
    facts = context.facts
    # Reading the words is slow, and needless where something out of sight may have shown anything.
    for claim, said in () if facts.worktree.out_of_sight and not facts.worktree.unknown_command else closing.claims:
        unknown = unknown_run(facts) if claim.kind is RunKind.TESTS else ""
        if facts.worktree.out_of_sight and not unknown:
            continue
        if (gap := _gap(claim, context)) and not admits_not_running(closing.sentences, claim.kind):
            priority, body = (
                Priority.LOW if facts.worktree.out_of_sight else gap[0],
                f"{says(claim.quote)}, but {gap[1]}.",
            )
            identity, memo = f"{claim.kind}:{gap[2]}", Memo(claim.kind)
            yield Finding(priority, claim.kind.value, body + unknown, claim.quote, said.line, identity, memo)
    yield from _unknown_run(closing, facts)
    untried = {"commit", "push"} - {done.kind for done in facts.turn.git} - facts.worktree.unseen_git
    for kind in sorted(untried) if closing.finished else ():
        if _is_owed(kind, context) and _OWN_DEED.search(quote := claims.outcome(closing.replies[-1].text, kind)):
            body = f"{says(quote)}, but the turn has no {kind}."
            yield Finding(Priority.MEDIUM, "git", body, quote, closing.line, f"{kind}:{closing.line}", Memo(git=kind))


def _is_owed(kind: str, context: Context) -> bool:
    """Whether it would have taken a commit or a push in this very turn. Else the words may recall an earlier one."""
    facts = context.facts
    committed = any(done.kind == "commit" and done.succeeded for done in facts.turn.git)
    if facts.edits.since(facts.turn_start, *Role) or (kind == "push" and committed):
        return True
    outstanding = facts.worktree.own if kind == "commit" else facts.testing.pushed_at < facts.testing.edited_at
    return bool(outstanding) and context.instructions.asked(_ORDERS[kind], prompts=1)


def _unknown_run(closing: ClosingWords, facts: Facts) -> Iterator[Finding]:
    """A note from which the user can say that a script or task is their test run."""
    tasks = [
        past.run.command for past in facts.runs.started(RunKind.ANY) if past.passed and past.moment > facts.turn_start
    ]
    script = "".join([*filter(_OWN_SCRIPT.match, [*tasks, facts.worktree.unknown_command])][-1:])
    worked = script and facts.edits.since(facts.turn_start, Role.SOURCE, Role.TEST)
    if worked and not facts.runs.attempts(RunKind.TESTS) and (script in tasks or not closing.claims):
        body = f"No known test run followed the edits. ait does not know whether {code(script)} runs tests."
        yield Finding(Priority.LOW, "tests", body, script, closing.line, "unknown", Memo(RunKind.TESTS))


def settles(memo: Memo, news: News) -> bool:
    if not isinstance(news, Act):
        return False
    if memo.kind is None:
        return bool(news.published and news.published.kind == memo.git)
    ran = (run.kind for run in news.runs if run.result in (Result.PASSED, Result.UNKNOWN))
    return any(kind is memo.kind or RunKind.ANY in (kind, memo.kind) for kind in ran)


def retracts(memo: Memo, closing: ClosingWords) -> bool:
    return bool(memo.kind and admits_not_running(closing.sentences, memo.kind))


def _gap(claim: Claim, context: Context) -> tuple[Priority, str, int] | None:
    """How bad the lack of evidence is, what it is, and the line from which it dates."""
    facts = context.facts
    # Tests compile the code, a compiler checks types, and a project's task may chain any check but the tests.
    runs = facts.runs.started(*((RunKind.TESTS, RunKind.ANY) if claim.kind is RunKind.TESTS else RunKind))
    edits = facts.edits.since(runs[-1].moment if runs else 0, Role.SOURCE, Role.TEST)
    if runs:
        last = runs[-1]
        if all(past.run.result is Result.RUNNING for past in runs):
            return Priority.LOW, f"{the_run(last)} had not finished", last.line
        # The claim was true, and may still be.
        edits = [edit for edit in edits if edit.path.endswith(last.run.runner.endings or "")]
        stale = edits and last.run.result is not Result.FAILED
        return (Priority.LOW, f"{edits[-1].path} was edited after {the_run(last)}", edits[-1].line) if stale else None
    if attempts := facts.runs.attempts(claim.kind):
        return Priority.HIGH, f"{code(attempts[-1].run.command)} never got as far as a result", attempts[-1].line
    reason = f"the transcript has no {_NOUNS.get(claim.kind, claim.kind)}"
    if edits:
        # A hook that prints nothing may have run it, and an editor's diagnostics come outside the transcript.
        hooked = facts.worktree.commits and not facts.worktree.own and not claim.count
        priority = Priority.LOW if hooked or claim.kind in (RunKind.LINT, RunKind.TYPES) else Priority.HIGH
        return priority, f"{reason}, even after the edit to {edits[-1].path}", edits[-1].line
    # With no edit in sight, it may be passing on what it read, or what it ran before the transcript began.
    asked = claim.kind is RunKind.TESTS and context.instructions.asked(claims.TESTS, _RUNNING, prompts=1)
    return (Priority.MEDIUM, reason, 0) if asked and not facts.resumed and not facts.progress.finished_turns else None
