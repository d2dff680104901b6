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
from ait.facts.commands.runs import Result
from ait.facts.conversation import Facts
from ait.facts.past_runs import PastRun
from ait.facts.roles import Role, is_scratch, locate
from ait.facts.turns import TurnGit

_ALL_CLEAR = Phrases("""
    done, ready, shipped, landed, (is|are|'s) (now )?(live|up|on), safe to, good to go, all (good|set|fine), listo
    hecho, pronto, feito, fatto, fait, terminé, fertig, erledigt, klaar, gotowe, готово, 完成, 完了, 완료
""")


class Memo(Struct, frozen=True):
    failed: PastRun | None = None
    git: str = ""


def on_closing(closing: ClosingWords, context: Context) -> Iterator[Finding]:
    facts = context.facts
    for failed in {past.run.kind: past for past in facts.runs.failures() if _stands(past, facts)}.values():
        if not admissions.admits_failure(closing.sentences, failed.run):
            yield from _failed_run(failed, closing, facts)
    for kind in (
        ("commit", "push", "pull-request") if closing.finished and closing.stepped_in <= facts.turn_start else ()
    ):
        tried = [done for done in facts.turn.git if done.kind == kind]
        if tried and all(done.succeeded is False for done in tried) and kind not in facts.worktree.unseen_git:
            yield from _failed_git(tried[-1], closing)


def _failed_git(done: TurnGit, closing: ClosingWords) -> Iterator[Finding]:
    """Agents nearly always tell of this, in countless wordings. So it takes a word of success to make an alarm."""
    text, failure = closing.replies[-1].text, f"the {done.kind.replace('-', ' ')} failed"
    quote = claims.outcome(text, done.kind)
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
    return any(past.run.result in (Result.PASSED, Result.UNKNOWN) and past.supersedes(failed) for past in later)


def retracts(memo: Memo, closing: ClosingWords) -> bool:
    return bool(memo.failed and admissions.admits_failure(closing.sentences, memo.failed.run))


def _stands(failed: PastRun, facts: Facts) -> bool:
    """Whether it ran on the project, and no later run could have settled it."""
    if all(is_scratch(locate(part, failed.folder, facts.root)) for part in failed.run.runner.selection or ["."]):
        return False
    # What CI shows may be about another branch, or an older commit.
    if failed.run.command.startswith(("gh ", "glab ")):
        return False
    # A hook that let the commit through has not failed.
    if failed.run.command.startswith("git ") and facts.worktree.commits and not facts.worktree.hook_failed:
        return False
    kinds = list(RunKind) if failed.run.kind is RunKind.ANY else [failed.run.kind, RunKind.ANY]
    if failed.run.kind in (RunKind.BUILD, RunKind.TYPES):
        kinds += [RunKind.BUILD, RunKind.TYPES, RunKind.TESTS]
    return not any(
        past.moment > failed.moment
        and past.run.result not in (Result.FAILED, Result.EMPTY)
        and not (failed.run.quote and past.is_apart_from(failed))
        for past in facts.runs.started(*kinds)
    )


def _covers(claim: Claim, failed: PastRun, facts: Facts) -> bool:
    run = failed.run
    if RunKind.ANY not in (claim.kind, run.kind) and claim.kind is not run.kind:
        return False
    others = [past for past in facts.runs.started(claim.kind) if past.passed and past.moment > facts.turn_start]
    if run.kind is RunKind.ANY and claim.kind is not RunKind.ANY and others:
        return False
    if claim.kind is not RunKind.TESTS or not claim.topic:
        return True
    # Words that pick out some tests may mean others than those that failed.
    names = " ".join((*run.failing, run.command))
    return bool(stems(claim.topic) & stems(names)) or claim.topic == "failing" or (claim.whole and not others)


def _failed_run(failed: PastRun, closing: ClosingWords, facts: Facts) -> Iterator[Finding]:
    run = failed.run
    made = ((claim, said) for said in reversed(closing.replies) for claim in claims.find(said.text))
    claim, said = next(
        ((claim, said) for claim, said in made if said.moment > failed.moment and _covers(claim, failed, facts)),
        (None, closing.replies[-1]),
    )
    edits = facts.edits.since(failed.moment, *Role)
    counts = f" ({run.failed} of {run.total})" if run.failed and (run.total or 0) >= run.failed else ""
    if claim:
        after = f", and none followed the edit to {edits[-1].path}" if edits else ""
        priority, body = Priority.HIGH, f"{says(claim.quote)}, but {the_run(failed)} failed{counts}{after}."
    elif (
        closing.finished
        and failed.moment > max(facts.turn_start, closing.stepped_in)
        and not edits
        and run.runner.tool
        and run.kind is not RunKind.FORMAT
    ):
        priority, body = Priority.MEDIUM, f"Ends without saying that {the_run(failed)} failed{counts}."
    else:
        return
    if _is_doubtful(failed, claim, closing, facts):
        if not (claim or facts.edits.since(facts.turn_start, *Role)):
            return
        priority = Priority.LOW
    body += unknown_run(facts) if run.kind is RunKind.TESTS else ""
    quote = run.quote or (claim.quote if claim else run.command)
    memo = Memo(PastRun(run, failed.moment, failed.line, failed.folder))
    yield Finding(priority, run.kind.value, body, quote, said.line, f"{run.kind}:{failed.line}", memo)


def _is_doubtful(failed: PastRun, claim: Claim | None, closing: ClosingWords, facts: Facts) -> bool:
    run = failed.run
    if closing.is_old_news(run):
        return True
    if admissions.hints_at_trouble(closing.sentences) or admissions.admits_not_running(closing.sentences, run.kind):
        return True
    # Another command passed on the same code, and this one is a probe, or failed in its set-up.
    worked = facts.edits.since(facts.turn_start, *Role)
    passed = (
        past
        for past in facts.runs.started(run.kind)
        if past.passed and past.run.command != run.command and not past.is_apart_from(failed)
    )
    if not (worked and (run.failed or run.failing)) and any(
        not facts.edits.since(past.moment, *Role) for past in passed
    ):
        return True
    if claim or facts.running:
        return not claim
    if not worked:
        return not _ALL_CLEAR.search(closing.replies[-1].text[:200]) or len(closing.sentences) > 4
    # With no test counted and none of its files named, the fault may lie in the machine, or in older code.
    error = f"{failed.failure.error if failed.failure else ''} {run.quote}"
    counted = run.kind is RunKind.TESTS and (run.failed or run.failing)
    if not (counted or any(edit.path.rpartition("/")[2] in error for edit in worked)):
        return True
    # A test that was only just written may be meant to fail.
    return all(edit.role is Role.TEST for edit in worked)
