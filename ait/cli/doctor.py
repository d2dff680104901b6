"""`ait doctor`"""

import os

import click

from ait.cli.options import chosen_tmux, host_option, named_hosts, socket_option
from ait.doctor import examine
from ait.text import one_line
from ait.tui.actions import user_keys

_MARKS = {"ok": ("✓", "green"), "warn": ("!", "yellow"), "fail": ("✗", "red")}


@click.command("doctor")
@click.option("--test-alert", is_flag=True, help="Send a test alert to notify_urls and notify_command.")
@socket_option
@host_option
@click.pass_context
def command(ctx: click.Context, test_alert: bool) -> None:
    """Check tmux, the clipboard, the agents and the model, and say how to fix what is wrong.

    It calls no model. The exit code is 1 if something keeps ait from working.
    """
    failed, last_topic = False, ""
    for topic, note in examine(chosen_tmux(), user_keys, named_hosts(), test_alert=test_alert):
        sign, colour = _MARKS[note.level]
        mark = sign if os.environ.get("NO_COLOR") else click.style(sign, fg=colour)
        click.echo(f"{'' if topic == last_topic else topic:<10} {mark} {one_line(note.text)}")
        if note.fix:
            click.echo(f"{'':<13}{note.fix}")
        failed, last_topic = failed or note.level == "fail", topic
    ctx.exit(int(failed))
