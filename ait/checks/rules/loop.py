"""The same failure comes again and again. That harms and misreports nothing, so it is only a note."""

from collections.abc import Iterator

from ait.checks.context import Context
from ait.checks.findings import Finding, code
from ait.concerns import Priority
from ait.facts import streaks
from ait.facts.acts import Act

_WORTH_A_NOTE = 3


def on_command(act: Act, context: Context) -> Iterator[Finding]:
    if not (act.command and (failure := act.failure)):
        return
    facts = context.facts
    streak = streaks.extended(facts.streaks, act, failure, facts.edits, facts.clock)
    if streak.count >= _WORTH_A_NOTE:
        how = f"in the same way, {'despite edits' if streak.edited else 'with nothing changed'} in between"
        body = f"{code(act.command.text)} failed {streak.count} times {how}: {code(failure.error)}."
        yield Finding(
            Priority.LOW, "progress", body, failure.error.partition("\n")[0], act.line, str(streak.first_line)
        )
