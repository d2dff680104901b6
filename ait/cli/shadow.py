"""`ait shadow`"""

import click

from ait import config
from ait.capture.tracking.survey import Observer, survey
from ait.cli.options import chosen_tmux, pane_option, socket_option
from ait.shadow.pane.caller import calling_agent, leave_agent_environment
from ait.shadow.pane.launch import open_shadow


@click.command("shadow")
@pane_option
@click.option(
    "--model", metavar="M", help="A litellm name, cli/<agent>[:model] or none. With --agent: that CLI's model."
)
@click.option("--agent", "cli", metavar="CLI", help="Run this coding agent, read-only, as the shadow.")
@click.option("--persona", metavar="NAME", help="The reviewer's standing voice. `ait skills` lists them.")
@click.option("--task", metavar="ID", help="The aitasks task. Default: from the window's name or the branch.")
@socket_option
def command(pane: str | None, model: str | None, cli: str | None, persona: str | None, task: str | None) -> None:
    """Open a shadow beside an agent, and print the shadow's pane id.

    With no --pane, it is for the agent whose prompt this was typed in, as in `!ait shadow`.
    """
    if cli and model and not model.startswith("cli/"):
        model = f"cli/{cli}:{model}"
    tmux, settings = chosen_tmux(), config.load()
    agent = calling_agent(survey(tmux, settings)) if pane is None else Observer(tmux, settings, pane).look()
    leave_agent_environment(agent)
    settings = config.load(model=model, persona=persona)
    opened = open_shadow(tmux, settings, agent, cli=cli, task=task)
    click.echo(opened.message, err=True)
    click.echo(opened.pane)
