"""What `gh` and `glab` show of the test jobs of a CI run."""

from ait.facts.commands.shell import Command
from ait.patterns import regex

_ASKS = regex(r"^(?:pr checks|run |ci )|statusCheckRollup|check-runs|actions/runs")
_TEST_JOB = regex(r"(?i)(?<![a-z])(?:(?:py|vi|unit)?tests?|r?specs?|e2e|jest|unit)(?![a-z])")
_JOBS = (
    regex(r"(?m)^(?P<name>[^\t\n]{1,120})\t(?P<state>pass|fail|pending)(?:\t|$)"),  # gh pr checks
    regex(r"(?m)^(?P<state>[✓X*]) (?P<name>.{1,120}) \(ID \d+\)"),  # gh run view, gh run watch
    regex(r"(?m)^\((?P<state>success|failed|running|pending)\) • .{1,30}\t(?P<name>.{1,120})"),  # glab ci status
    regex(r'"conclusion": ?"(?P<state>\w*)",[^{}]{0,400}?"name": ?"(?P<name>[^"]{1,120})"'),
    regex(r'"name": ?"(?P<name>[^"]{1,120})",[^{}]{0,400}?"(?:conclusion|state)": ?"(?P<state>\w*)"'),
    regex(r"(?mi)^(?P<name>[^\t\n:]{1,120})[:\t] ?(?:completed\W{1,3})?(?P<state>success|failure|in_progress)\b"),
)
_STATES = {
    **dict.fromkeys(("pass", "✓", "success"), True),
    **dict.fromkeys(("fail", "x", "failed", "failure", "timed_out"), False),
    **dict.fromkeys(("pending", "*", "running", "in_progress", "queued", "cancelled", ""), None),
}
_LOG_PREFIX = regex(r"(?m)^(?:[^\t\n]{1,120}\t[^\t\n]{1,120}\t)?\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ")


def asks(command: Command) -> bool:
    return command.program in ("gh", "glab") and bool(_ASKS.search(" ".join(command.args)[:300]))


def jobs_that_test(command: Command, output: str) -> dict[str, bool | None]:
    """Whether each passed, or None if it has no result. A list of runs mixes old ones in, so it tells nothing."""
    if command.args[1:2] == ("list",):
        return {}
    # Watching prints every job again and again, and the last word counts.
    states = {job["name"].strip(): job["state"].lower() for pattern in _JOBS for job in pattern.finditer(output)}
    return {name: _STATES[state] for name, state in states.items() if state in _STATES and _TEST_JOB.search(name)}


def bare_log(output: str) -> str:
    """A job's log as the runner printed it."""
    return _LOG_PREFIX.sub("", output)
