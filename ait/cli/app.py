"""The list of commands, and the one place where an error becomes a message and exit code 2."""

from importlib import import_module
from typing import Any

import click

from ait.cli.options import host_option, named_hosts, socket_option
from ait.errors import AitError
from ait.text import plain

COMMANDS = {
    "monitor": "Full-screen dashboard: agents, live preview, advice.",
    "minimonitor": "The same list and actions in a 40-column pane.",
    "shadow": "Open a shadow beside an agent.",
    "capture": "Inside a shadow: the followed agent's screen and recent turns.",
    "context": "Inside a shadow: the followed agent's task, plan and changes.",
    "review": "Review an agent or a transcript once, without a pane.",
    "check": "Run the model-free fact checks.",
    "recap": "Say what agents were asked, and what they did and verified.",
    "ls": "List the agents and their states.",
    "status": "Print one short line for tmux's status bar.",
    "wait": "Block until an agent is in a given state.",
    "watch": "A monitor with no screen: one line for each event, and the alerts.",
    "explain": "Say which evidence decided an agent's state.",
    "history": "List, show and follow past advice and summaries.",
    "skills": "List the skills and personas.",
    "hooks": "Install or remove the optional hooks.",
    "doctor": "Check the set-up, and say how to fix it.",
    "demo": "Take a tour with replayed agents.",
}
_UNLISTED = ("remote",)
"""Run by ait itself."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*COMMANDS, *_UNLISTED):
            return None
        command: click.Command = import_module(f"ait.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in (*COMMANDS, *_UNLISTED) and not ctx.resilient_parsing:
            from ait.config import nearest

            raise AitError(f"There is no command {args[0]!r}. Did you mean {nearest(args[0], COMMANDS)!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        # The default would import every command to read its summary.
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise  # Click has its own ending for these.
        except AitError as error:
            message = str(error)
        except Exception as error:
            from ait import log

            message = log.fault(f"running `ait {ctx.invoked_subcommand or 'monitor'}`", error)
        click.echo(f"ait: {plain(message)}", err=True)
        raise click.exceptions.Exit(2)


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ait-shadow")
@socket_option
@host_option
@click.pass_context
def app(ctx: click.Context) -> None:
    """See which coding agent in tmux needs you, and catch what it gets wrong.

    With no command, ait opens the monitor.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(import_module("ait.cli.monitor").command)
    elif named_hosts():
        options = import_module(f"ait.cli.{ctx.invoked_subcommand}").command.params
        if not any(option.name == "host" for option in options):
            raise AitError(f"`ait {ctx.invoked_subcommand}` works only on this machine. Run it on the host itself.")
