"""The same failure comes again and again. That harms and misreports nothing, so it is only a note."""

from collections.abc import Iterator

from msgspec import Struct

from ait.capture.transcript.events import CallOutcome
from ait.checks.context import Context
from ait.checks.findings import Finding, News, code
from ait.concerns import Priority
from ait.facts import streaks
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result

_WORTH_A_NOTE = 3


class Memo(Struct, frozen=True):
    command: int
    signature: int
    kinds: tuple[RunKind, ...]


def on_command(act: Act, context: Context) -> Iterator[Finding]:
    if not (act.command and (failure := act.failure)):
        return
    facts = context.facts
    streak = streaks.extended(facts.streaks, act, failure, facts.edits, facts.clock)
    if streak.count >= _WORTH_A_NOTE:
        between = "despite edits in between" if streak.edited else "with nothing changed in between"
        yield Finding(
            Priority.LOW,
            "progress",
            f"{code(act.command.text)} failed {streak.count} times in the same way, {between}: {code(failure.error)}.",
            failure.error.partition("\n")[0],
            act.line,
            str(streak.first_line),
            Memo(act.digest, failure.signature, tuple(run.kind for run in act.runs)),
        )


def settles(memo: Memo, news: News) -> bool:
    if not isinstance(news, Act):
        return False
    if any(run.kind in memo.kinds and run.result is Result.PASSED for run in news.runs):
        return True
    if news.digest != memo.command:
        return False
    return news.failure.signature != memo.signature if news.failure else news.outcome is CallOutcome.OK
