"""`ait hooks`"""

from collections.abc import Callable, Iterable

import click

from ait.capture import plugins
from ait.errors import AitError
from ait.hooks import install as hooks
from ait.text import plain

agents_argument = click.argument(
    "names", metavar="[AGENT]...", nargs=-1, type=click.Choice(list(hooks.supported()), case_sensitive=False)
)


@click.group("hooks", invoke_without_command=True)
@click.pass_context
def command(ctx: click.Context) -> None:
    """Install or remove the optional hooks, for the agents that have them.

    They name an agent's transcript at once, and with `auto_shadow` open a shadow for every new agent. Nothing else
    depends on them. With no command, this says where they are installed.
    """
    if ctx.invoked_subcommand is None:
        _for_each(hooks.supported(), hooks.installed, "installed in", "not installed in")


@command.command()
@agents_argument
def install(names: tuple[str, ...]) -> None:
    """Add the hooks to the user's settings. Default: for each agent that you have."""
    chosen = names or [name for name in hooks.supported() if hooks.present(name)] or hooks.supported()
    _for_each(chosen, hooks.install, "installed in", "already installed in")


@command.command()
@agents_argument
def uninstall(names: tuple[str, ...]) -> None:
    """Take the hooks out again, and nothing else."""
    _for_each(names or hooks.supported(), hooks.uninstall, "removed from", "not installed in")


def _for_each(names: Iterable[str], act: Callable[[str], bool], yes: str, no: str) -> None:
    """One agent's broken file does not stop the others."""
    problems = []
    for name in names:
        try:
            click.echo(plain(f"{plugins.label(name)}: hooks {yes if act(name) else no} {hooks.settings_file(name)}"))
        except AitError as error:
            problems.append(str(error))
    if problems:
        raise AitError("\n".join(problems))
