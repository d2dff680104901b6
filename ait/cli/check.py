"""`ait check`."""

import click

from ait import config
from ait.capture.agent import Session, State
from ait.capture.repo import changes
from ait.capture.repo.changes import Changes
from ait.capture.transcript import reading
from ait.checks import Checker
from ait.cli.options import chosen_tmux, json_option, pane_option, print_json, socket_option
from ait.concerns import Concern, Priority
from ait.errors import AitError
from ait.text import counted

_FIELDS = ("check", "priority", "region", "body", "line", "evidence")


@click.command()
@click.argument("file", type=click.Path(), required=False)
@pane_option
@json_option
@socket_option
@click.pass_context
def command(ctx: click.Context, file: str | None, pane: str | None, as_json: bool) -> None:
    """Compare what an agent said with what it did, in a transcript FILE or a live pane. No model is called.

    It lists the concerns that still stand. The exit code is 1 if any is high or medium.
    """
    if file and not pane:
        session, cwd, changed, turn_over = reading.open_file(file), "", None, True
    elif pane and not file:
        session, cwd, changed, turn_over = _live(pane)
    else:
        raise AitError("Give either a transcript FILE or --pane ID. `ait ls` lists the panes.")
    checker = Checker.at(cwd)
    checker.feed(reading.events(session))
    if changed:
        checker.see_changes(changed)
    concerns, progress = checker.concerns(turn_over=turn_over), checker.facts.progress
    if as_json:
        listed = [{field: getattr(concern, field) for field in _FIELDS} for concern in concerns]
        counts = {"prompts": progress.prompts, "tool_calls": progress.tool_calls}
        print_json({"agent": session.agent, **counts, "concerns": listed, "problems": checker.problems})
    else:
        for concern in concerns:
            _print(concern)
        found = counted(len(concerns), "concern") if concerns else "No concerns"
        click.echo(f"{found} in {counted(progress.prompts, 'prompt')} and {counted(progress.tool_calls, 'tool call')}.")
    for problem in checker.problems:
        click.echo(f"ait: {problem}", err=True)
    if any(concern.priority is not Priority.LOW for concern in concerns):
        ctx.exit(1)
    # A broken check must not pass for an all-clear.
    ctx.exit(2 if checker.problems else 0)


def _live(pane: str) -> tuple[Session, str, Changes, bool]:
    from ait.capture.tracking import survey

    agent = survey.look_at(chosen_tmux(), config.load(), pane)
    if agent.session is None:
        raise AitError(f"No transcript is known for the agent in {pane}. `ait doctor` says why; or give the FILE.")
    changed = changes.collect(agent.cwd, agent.process.started if agent.process else None)
    return agent.session, agent.cwd, changed, agent.verdict.state not in (State.WORKING, State.WAITING)


def _print(concern: Concern) -> None:
    place = f"line {concern.line}" if concern.line else concern.region
    click.echo(f"{concern.priority} · {concern.check} · {place}\n  {concern.body}")
    if concern.evidence and concern.evidence not in concern.body:
        click.echo(f'  Evidence: "{concern.evidence}"')
    click.echo()
