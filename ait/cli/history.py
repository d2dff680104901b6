"""`ait history`"""

from collections.abc import Iterable
from contextlib import suppress

import click

from ait import config
from ait.cli.options import chosen_tmux, json_option, pane_option, print_json, socket_option
from ait.errors import AitError
from ait.shadow.advice import history
from ait.store import LogEntry, Review, Store


@click.command("history")
@click.argument("which", metavar="[ID|last]", required=False)
@pane_option
@click.option("--follow", "-f", is_flag=True, help="Keep printing, as reviews end or events happen.")
@click.option("--log", is_flag=True, help="Show the event log: what fired, what was held back, and why.")
@click.option("--limit", "-n", type=click.IntRange(1, 1_000_000), default=50, metavar="N", help="List the latest N.")
@json_option
@socket_option
def command(which: str | None, pane: str | None, follow: bool, log: bool, limit: int, as_json: bool) -> None:
    """List past advice and summaries, or show one, as Markdown."""
    if which and (follow or log):
        raise AitError("Give an id, or --follow or --log, but not both.")
    if follow and as_json:
        raise AitError("--follow prints Markdown. Leave out --json.")
    store = Store()
    key = _key(store, pane) if pane else None
    if follow:
        with suppress(KeyboardInterrupt):
            _print(store, history.follow_log(store, key, limit) if log else history.follow_reviews(store, key))
        return
    reviews = [_one(store, key, which)] if which else [] if log else store.reviews.latest(key, limit)
    entries = store.log.entries(key, limit=limit) if log else []
    for path in store.set_aside()[-1:]:
        click.echo(f"ait: an earlier store was damaged, and is kept as {path}.", err=True)
    if as_json:
        print_json(reviews[0] if which else reviews or entries)
    elif which or entries:
        _print(store, reviews or entries)
    elif reviews:
        click.echo(history.table(reviews, {record.key: record for record in store.records.all()}))
    else:
        click.echo("Nothing is recorded yet. Press e in `ait monitor`, or run `ait review`.", err=True)


def _key(store: Store, pane: str) -> str:
    """The agent that is in the pane now, else the last one that was."""
    from ait.capture.tracking import survey

    tmux, settings = chosen_tmux(), config.load()
    with suppress(AitError):
        return survey.look_at(tmux, settings, pane).key
    for record in store.records.all():
        if record.pane in (pane, f"%{pane}"):
            return record.key
    raise AitError(f"Nothing is recorded for pane {pane}. `ait history` lists all that is.")


def _one(store: Store, key: str | None, which: str) -> Review:
    if which.lower() == "last":
        review = next(iter(store.reviews.latest(key, 1)), None)
    else:
        review = store.reviews.get(int(which)) if which.isdecimal() and len(which) < 19 else None
    if review is None:
        raise AitError(f"There is no review {which!r}. `ait history` lists their ids.")
    return review


def _print(store: Store, items: Iterable[Review | LogEntry]) -> None:
    for item in items:
        record = store.records.get(item.key)
        click.echo(
            history.log_line(item, record) if isinstance(item, LogEntry) else history.document(item, record) + "\n"
        )
