"""`ait check`."""

import click

from ait import config
from ait.capture.repo import changes
from ait.capture.transcript import reading
from ait.checks import Checker
from ait.cli.options import chosen_tmux, json_option, pane_option, print_json, socket_option
from ait.concerns import Concern, Priority
from ait.errors import AitError
from ait.recap.as_json import concern_as_json
from ait.record.advancing import advance
from ait.record.intake import overview_of
from ait.store import Overview, Store
from ait.text import counted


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
        name, overview, concerns = _in_file(file)
    elif pane and not file:
        name, overview, concerns = _in_pane(pane)
    else:
        raise AitError("Give either a transcript FILE or --pane ID. `ait ls` lists the panes.")
    if as_json:
        listed = list(map(concern_as_json, concerns))
        counts = {"prompts": overview.prompts, "tool_calls": overview.tool_calls}
        print_json({"agent": name, **counts, "concerns": listed, "problems": overview.problems})
    else:
        for concern in concerns:
            _print(concern)
        found = counted(len(concerns), "concern") if concerns else "No concerns"
        read = f"{counted(overview.prompts, 'prompt')} and {counted(overview.tool_calls, 'tool call')}"
        if overview.problems:
            click.echo(f"{f'{found}, and part' if concerns else 'Part'} of the work is unchecked, in {read}.")
        else:
            click.echo(f"{found} in {read}.")
    for problem in overview.problems:
        click.echo(f"ait: {problem}", err=True)
    if any(concern.priority is not Priority.LOW for concern in concerns):
        ctx.exit(1)
    # A broken check must not pass for an all-clear.
    ctx.exit(2 if overview.problems else 0)


def _in_file(file: str) -> tuple[str, Overview, list[Concern]]:
    session, checker = reading.open_file(file), Checker.at("")
    checker.feed(reading.events(session))
    return session.agent, overview_of(checker), checker.concerns(turn_over=True)


def _in_pane(pane: str) -> tuple[str, Overview, list[Concern]]:
    from ait.capture.tracking import survey

    agent = survey.look_at(chosen_tmux(), config.load(), pane)
    if agent.session is None:
        raise AitError(f"No transcript is known for the agent in {pane}. `ait doctor` says why; or give the FILE.")
    store = Store()
    record = advance(store, agent, changes.collect(agent.cwd, agent.process.started if agent.process else None))
    return agent.name, record.overview, store.advice(agent.key, latest=0).findings


def _print(concern: Concern) -> None:
    place = f"line {concern.line}" if concern.line else concern.region
    place += f" · turn {concern.turn}" if concern.turn else ""
    click.echo(f"{concern.priority} · {concern.check} · {place}\n  {concern.body}")
    if concern.evidence and concern.evidence not in concern.body:
        click.echo(f'  Evidence: "{concern.evidence}"')
    click.echo()
