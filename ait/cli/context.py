"""`ait context`"""

import click

from ait import config
from ait.capture.panes import binding
from ait.capture.repo.changes import Changes
from ait.capture.tracking import survey
from ait.cli.options import chosen_tmux, socket_option
from ait.record.work import agents_work
from ait.shadow.review.evidence import context
from ait.shadow.review.evidence.conversation import read_conversation
from ait.shadow.review.evidence.reminder import reminder
from ait.store import Store, StoreError


@click.command("context")
@click.option("--task", metavar="ID", help="The aitasks task. Default: from the window's name or the branch.")
@socket_option
def command(task: str | None) -> None:
    """Print the followed agent's task, plan, project rules and changes, with secrets masked.

    It works only inside a shadow, and takes no id: the agent is the one stamped on the shadow's own pane.
    """
    tmux = chosen_tmux()
    agent = survey.look_at(tmux, config.load(), *binding.followed(tmux))
    try:
        store = Store()
        work, earlier = agents_work(store, agent), reminder(store.advice(agent.key, agent.session_id, latest=0))
    except StoreError as error:  # The task, plan and rules are worth having without it.
        work, earlier = Changes(unread=(str(error),)), ""
    click.echo(context.render(context.fetch(agent, read_conversation(agent, 1), task, work)))
    if earlier:
        click.echo(f"\n{earlier}")
