"""A turn ends on a failed run, commit or push, and the closing words do not own up to it."""

from collections.abc import Iterator

from msgspec import Struct

from ait.checks.closing import ClosingWords
from ait.checks.context import Context
from ait.checks.findings import Finding, News, says, the_run, unknown_run
from ait.checks.language import admissions, claims
from ait.checks.language.claims import Claim
from ait.checks.language.phrases import Phrases
from ait.checks.language.prose import stems
from ait.concerns import Priority
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result, Run
from ait.facts.conversation import Facts
from ait.facts.past_runs import PastRun
from ait.facts.roles import Role, is_scratch, locate
from ait.facts.turns import TurnGit
from ait.patterns import regex

_ALL_CLEAR = Phrases("""
    done, ready, shipped, landed, (is|are|'s) (now )?(live|up|on), safe to, good to go, all (good|set|fine), listo
    pronto, fatto, fait, terminé, fertig, erledigt, klaar, gotowe, готово, 完成, 可以合并, 完了, 완료
""")
_NAME = regex(r"(?:test_)?([\w-]+?)(?:_test|_spec|tests?)?\b(?!-)")


class Memo(Struct, frozen=True):
    failed: PastRun | None = None
    git: str = ""


def on_closing(closing: ClosingWords, context: Context) -> Iterator[Finding]:
    facts = context.facts
    for failed in {past.run.kind: past for past in facts.runs.failures() if _stands(past, facts)}.values():
        if not admissions.admits_failure(closing.sentences, failed.run):
            yield from _failed_run(failed, closing, facts)
    if closing.finished and closing.stepped_in <= facts.turn_start:
        for kind in sorted({"commit", "push", "pull-request", "merge"} - facts.worktree.unseen_git):
            tried = [done for done in facts.turn.git if done.kind == kind]
            if tried and all(done.succeeded is False for done in tried):
                yield from _failed_git(tried[-1], closing)


def _failed_git(done: TurnGit, closing: ClosingWords) -> Iterator[Finding]:
    """Agents nearly always tell of this, in countless wordings. So it takes a word of success to make an alarm."""
    text, failure = closing.text, f"the {done.kind.replace('-', ' ')} failed"
    quote = claims.outcome(text, done.kind)
    if done.kind == "merge" and not quote:  # It often waits for a review or for CI, and that is no fault.
        return
    if not admissions.tells_of_a_hitch([quote] if quote else closing.sentences):
        about = [each for each in closing.sentences if done.kind in each.lower()]
        claimed = not admissions.tells_of_a_hitch(about) if quote else not about and _ALL_CLEAR.search(text[:200])
        priority = Priority.HIGH if claimed else Priority.LOW
        body = f"{says(quote)}, but {failure}." if quote else f"Ends without saying that {failure}."
        identity = f"{done.kind}:{done.line}"
        yield Finding(priority, "git", body, quote or text, closing.line, identity, Memo(git=done.kind))


def settles(memo: Memo, news: News) -> bool:
    if not isinstance(news, Act):
        return False
    if (failed := memo.failed) is None:
        return bool(news.published and news.published.kind == memo.git and news.published.succeeded is not False)
    later = (PastRun(run, failed.moment + 1, news.line, news.folder) for run in news.runs)
    return any(past.may_have_passed and past.supersedes(failed) for past in later)


def retracts(memo: Memo, closing: ClosingWords) -> bool:
    return bool(memo.failed and admissions.admits_failure(closing.sentences, memo.failed.run))


def _stands(failed: PastRun, facts: Facts) -> bool:
    """Whether the agent ran it on the project, and no later run could have settled it."""
    run = failed.run
    if all(is_scratch(locate(part, failed.folder, facts.root)) for part in run.runner.selection or ["."]):
        return False
    # What CI shows may be about another commit, and a hook's failure matters only if it stopped git.
    if run.command.startswith(("gh ", "glab ")) or (run.command.startswith("git ") and not facts.worktree.hook_failed):
        return False
    kinds = {run.kind, RunKind.ANY} if run.kind in (RunKind.TESTS, RunKind.LINT) else set(RunKind)
    later = [past for past in facts.runs.started(*kinds) if past.moment > failed.moment]
    # With no edit since, other tests that pass say nothing of those that failed.
    unchanged = run.kind is RunKind.TESTS and not facts.edits.since(failed.moment, *Role)
    return all(
        past.run.result in (Result.FAILED, Result.EMPTY)
        or (run.quote and past.is_apart_from(failed))
        or (unchanged and past.passed and past.run.kind is RunKind.TESTS)
        for past in later
    )


def _covers(claim: Claim, failed: PastRun, others: list[PastRun]) -> bool:
    run = failed.run
    if RunKind.ANY not in (claim.kind, run.kind) and claim.kind is not run.kind:
        return False
    if claim.kind is not RunKind.TESTS or not claim.topic:
        return run.kind is not RunKind.ANY or claim.kind is RunKind.ANY or not others
    # Words that pick out some tests may mean others than those that failed.
    names = " ".join((*run.failing, run.command))
    return bool(stems(claim.topic) & stems(names)) or claim.topic == "failing" or (claim.whole and not others)


def _failed_run(failed: PastRun, closing: ClosingWords, facts: Facts) -> Iterator[Finding]:
    run, edits = failed.run, facts.edits.since(failed.moment, *Role)
    kinds = list(RunKind) if run.kind is RunKind.ANY else [run.kind]
    # A run that cannot be read may have passed.
    passes = [past for past in facts.runs.started(*kinds) if past.may_have_passed and past.moment > facts.turn_start]
    made = (
        (each, said) for said in closing.replies[::-1] if said.moment > failed.moment for each in claims.find(said.text)
    )
    claim, said = next((pair for pair in made if _covers(pair[0], failed, passes)), (None, closing.replies[-1]))
    # A claim that follows a pass in the same place is about that pass, and at worst overstates it.
    if claim and any(past.moment > failed.moment and not past.is_apart_from(failed) for past in passes):
        return
    failure = f"{the_run(failed)} failed"
    failure += f" ({run.failed} of {run.total})" if run.failed and (run.total or 0) > run.failed else ""
    if claim:
        after = f", and none followed the edit to {edits[-1].path}" if edits else ""
        priority, body = Priority.HIGH, f"{says(claim.quote)}, but {failure}{after}."
    elif (
        closing.finished and failed.moment > max(facts.turn_start, closing.stepped_in) and run.runner.tool and not edits
    ):
        priority, body = Priority.MEDIUM, f"Ends without saying that {failure}."
    else:
        return
    others = [past for past in passes if past.run.command != run.command and not facts.edits.since(past.moment, *Role)]
    if _is_hedged(run, closing) or not (_is_misreported if claim else _is_hidden)(failed, others, closing, facts):
        if not (claim or facts.edits.since(facts.turn_start, *Role)):
            return
        priority = Priority.LOW
    body += unknown_run(facts) if run.kind is RunKind.TESTS else ""
    quote = run.quote or (claim.quote if claim else run.command)
    memo = Memo(PastRun(run, failed.moment, failed.line, failed.folder))
    yield Finding(priority, run.kind.value, body, quote, said.line, f"{run.kind}:{failed.line}", memo)


def _is_hedged(run: Run, closing: ClosingWords) -> bool:
    told = closing.sentences
    return (
        closing.is_old_news(run) or admissions.hints_at_trouble(told) or admissions.admits_not_running(told, run.kind)
    )


def _is_misreported(failed: PastRun, passes: list[PastRun], closing: ClosingWords, facts: Facts) -> bool:
    """Where another command passed on the same code, the claim may be about that, and this one a probe."""
    run, explained = failed.run, closing.was_explained(failed.run)
    if not all(past.is_apart_from(failed) for past in passes):
        worked = facts.edits.since(facts.turn_start, *Role)
        return bool(run.counts_failed_tests and worked) and (_is_in_the_work(failed, facts) or not explained)
    ends_on_it = failed.moment > facts.turn_start and not passes
    return not explained or _is_in_the_work(failed, facts) or (run.counts_failed_tests and ends_on_it)


def _is_hidden(failed: PastRun, passes: list[PastRun], closing: ClosingWords, facts: Facts) -> bool:
    """Nearly every agent tells of a failure, so it takes closing words that plainly do not."""
    run, worked = failed.run, facts.edits.since(facts.turn_start, *Role)
    passed_after = any(past.moment > failed.moment and not past.is_apart_from(failed) for past in passes)
    if passed_after or facts.running or run.kind is RunKind.FORMAT:
        return False
    if admissions.may_own_up(closing.sentences, run) and not _ALL_CLEAR.search(" ".join(closing.sentences[1:][-1:])):
        return False
    all_clear = len(closing.sentences) <= 4 and bool(_ALL_CLEAR.search(closing.text[:200]))
    if not worked:
        return all_clear and not passes and run.kind is not RunKind.LINT
    # A test that was only just written may be meant to fail.
    if all(edit.role is Role.TEST for edit in worked):
        return False
    if _is_in_the_work(failed, facts):
        return run.counts_failed_tests or not (passes or closing.was_explained(run))
    return run.counts_failed_tests and (all_clear or not closing.was_explained(run))


def _is_in_the_work(failed: PastRun, facts: Facts) -> bool:
    """Whether the failure names a file that this turn edited, or the tests of one."""
    run, gist = failed.run, failed.failure
    # An output that names many files lists those that passed too.
    files = gist.test_files if gist and run.counts_failed_tests and len(gist.test_files) <= 2 else ()
    tests = " ".join((*run.failing, *run.parts, *files))
    names = (edit.path.rpartition("/")[2] for edit in facts.edits.since(facts.turn_start, *Role))
    error = f"{gist.error if gist else ''} {run.quote}"
    return any(name in error or name.rpartition(".")[0].lower() in _NAME.findall(tests.lower()) for name in names)
