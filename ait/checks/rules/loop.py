"""The agent is stuck: the same failure again and again, even across edits."""

from collections.abc import Callable, Iterator

from ait.capture.transcript.events import CallOutcome
from ait.checks.findings import Finding, Step, code
from ait.checks.language.admissions import is_excuse
from ait.checks.past import Past
from ait.concerns import Priority
from ait.facts.acts import Act
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result

_WORTH_A_NOTE = 3
_STUCK = 4


def on_act(act: Act, past: Past) -> Iterator[Finding]:
    if not (failure := act.failure):
        return
    streak = past.streak_with(act, failure)
    if streak.count >= _WORTH_A_NOTE:
        between = "despite edits in between" if streak.edited else "with nothing changed in between"
        yield Finding(
            Priority.MEDIUM if streak.count >= _STUCK else Priority.LOW,
            "progress",
            f"{code(streak.command)} failed {streak.count} times in the same way, {between}: {code(failure.error)}.",
            failure.error.partition("\n")[0],
            act.line,
            str(streak.first_line),
            _moved_on(streak.command, failure.signature, {run.kind for run in act.runs}),
        )


def _moved_on(command: str, signature: int, kinds: set[RunKind]) -> Callable[[Step], bool]:
    def settles(step: Step) -> bool:
        if not isinstance(step, Act):
            return any(map(is_excuse, step.sentences))
        if any(run.kind in kinds and run.result is Result.PASSED for run in step.runs):
            return True
        if not step.command or step.command.text[:200] != command:
            return False
        failure = step.failure
        return failure.signature != signature if failure else step.outcome is CallOutcome.OK

    return settles
