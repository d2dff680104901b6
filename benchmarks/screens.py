"""Scores the state rules on labelled screens, and times them.

    python benchmarks/screens.py FOLDER... [--no-titles] [--as-unknown]

A screen is a JSON object with `agent`, `state`, `screen` and perhaps `pane_title`, alone in a `.json` file or on a
line of a `.jsonl` file.
"""

import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import msgspec

from ait.capture.agent import State
from ait.capture.screen.cleaning import clean
from ait.capture.screen.state import decide

COLUMNS = ("screens", "right", "waits missed", "false waits")


class Screen(msgspec.Struct, frozen=True):
    agent: str
    state: State
    screen: str
    pane_title: str | None = None


def load(folder: Path) -> Iterator[tuple[str, Screen]]:
    decoder = msgspec.json.Decoder(Screen)
    for path in sorted(folder.rglob("*.json")):
        yield str(path), decoder.decode(path.read_bytes())
    for path in sorted(folder.rglob("*.jsonl")):
        for number, screen in enumerate(decoder.decode_lines(path.read_bytes()), 1):
            yield f"{path}:{number}", screen


def milliseconds(agent: str, text: str) -> float:
    started = time.process_time()
    decide(agent, text, "")
    return (time.process_time() - started) * 1000


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--no-titles", is_flag=True, help="Judge by the screen alone.")
@click.option("--as-unknown", is_flag=True, help="Use the general rules for every agent.")
def main(folders: tuple[Path, ...], no_titles: bool, as_unknown: bool) -> None:
    scores: dict[str, Counter[str]] = defaultdict(Counter)
    times = []
    for name, shot in (found for folder in folders for found in load(folder)):
        agent = "unknown" if as_unknown else shot.agent
        verdict = decide(agent, shot.screen, "" if no_titles else shot.pane_title or "")
        times.append(milliseconds(agent, clean(shot.screen)))
        wrong = verdict.state is not shot.state
        outcomes = (True, not wrong, wrong and shot.state is State.WAITING, wrong and verdict.state is State.WAITING)
        scores[shot.agent].update(dict(zip(COLUMNS, map(int, outcomes), strict=True)))
        if wrong:
            click.echo(f"{name}: {verdict.state} by {verdict.rule}, not {shot.state}")
    if not times:
        raise click.ClickException("These folders hold no screens.")
    click.echo(" " * 12 + "".join(f"{column:>14}" for column in COLUMNS))
    for agent, score in [*sorted(scores.items()), ("all", sum(scores.values(), Counter()))]:
        click.echo(f"{agent:12}" + "".join(f"{score[column]:14}" for column in COLUMNS))
    click.echo(f"CPU for a screen without colours: median {statistics.median(times):.2f} ms, worst {max(times):.2f} ms")


if __name__ == "__main__":
    main()
