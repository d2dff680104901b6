"""`ait explain`."""

from typing import TextIO

import click

from ait import config
from ait.capture import plugins
from ait.capture.agent import Verdict
from ait.capture.screen import state
from ait.cli.options import chosen_tmux, json_option, pane_option, print_json, socket_option
from ait.errors import AitError

_MAX_CHARACTERS = 16_000_000


@click.command()
@pane_option
@click.option(
    "--screen",
    type=click.File(encoding="utf-8-sig", errors="replace"),
    metavar="FILE",
    help="Output of `tmux capture-pane -p`, with or without colours. `-` reads standard input.",
)
@click.option("--agent", metavar="NAME", help="Whose screen it is. An unknown name gets the general rules.")
@click.option("--title", metavar="TEXT", help="The pane's title when the screen was captured.")
@json_option
@socket_option
def command(pane: str | None, screen: TextIO | None, agent: str | None, title: str | None, as_json: bool) -> None:
    """Say which evidence decided an agent's state."""
    if screen and agent and not pane:
        agent = plugins.named(agent)
        verdict = state.decide(agent, _text(screen), title or "")
    elif pane and not (screen or agent or title):
        agent, verdict = _live(pane)
    else:
        raise AitError("Give either --pane ID, or --screen FILE with --agent NAME. `ait ls` lists the panes.")
    if as_json:
        print_json(
            {
                "agent": agent,
                "state": verdict.state,
                "rule": verdict.rule,
                "detail": verdict.detail,
                "plan": verdict.plan,
            }
        )
        return
    click.echo(f"{plugins.label(agent)}: {verdict.state}" + (f" ({verdict.detail})" if verdict.detail else ""))
    click.echo(f"{verdict.rule}: {state.reason(verdict.rule)}")


def _text(screen: TextIO) -> str:
    text = screen.read(_MAX_CHARACTERS + 1)
    if len(text) > _MAX_CHARACTERS:
        raise AitError(f"{screen.name} has over {_MAX_CHARACTERS:,} characters. Give one screen, without scrollback.")
    if "\0" in text:
        raise AitError(f"{screen.name} is not UTF-8 text. Save a screen with `tmux capture-pane -p > FILE`.")
    return text


def _live(pane: str) -> tuple[str, Verdict]:
    from ait.capture.tracking.survey import look_at

    found = look_at(chosen_tmux(), config.load(), pane)
    return found.name, found.verdict
