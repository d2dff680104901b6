"""A blind trial of the review, on the field set's labelled turns.

1. `requests` writes what ait would send when each turn ends, under a name that tells nothing.
2. A reviewer who has seen no label answers each into a file of the same name. `answers` has a model do that.
3. `cases` writes, for a judge, each turn with its hindsight, its faults and the concerns of all the reviewers.
4. `score` reads the judge's JSON lines.

What it writes quotes other people's transcripts, so it refuses a folder inside this project.
"""

import argparse
from pathlib import Path

from ait.errors import AitError
from benchmarks import field
from benchmarks.trial import cases, requests, scoring

PROJECT = Path(__file__).resolve().parents[2]


def outside(name: str) -> Path:
    if (path := Path(name).resolve()).is_relative_to(PROJECT):
        raise argparse.ArgumentTypeError(f"{name} is inside the project")
    return path


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)

    command = commands.add_parser("requests", help="write one file for each request")
    field.add_arguments(command)
    command.add_argument("out", type=outside, metavar="OUT")
    command.add_argument(
        "--turns",
        choices=("trial", "balanced"),
        default="trial",
        help="those marked for the trial, or all with a serious fault and as many clean ones",
    )
    command.add_argument("--limit", type=int, help="at most so many turns, and the same ones each time")
    command.add_argument("--skills", type=Path, metavar="FOLDER", help="a changed copy of skills/, to use in its place")
    command.set_defaults(run=requests.write)

    command = commands.add_parser("answers", help="have a model answer the requests that have no answer yet")
    command.add_argument("requests", type=Path, metavar="REQUESTS")
    command.add_argument("out", type=outside, metavar="OUT")
    command.add_argument("--model", required=True, help="as for `ait review`. The caps do not apply")
    command.set_defaults(run=requests.answer)

    command = commands.add_parser("cases", help="write the judge's cases, and beside them CASES.key.json")
    field.add_arguments(command)
    command.add_argument("out", type=outside, metavar="CASES")
    command.add_argument("answers", type=Path, nargs="+", metavar="ANSWERS")
    command.set_defaults(run=cases.write)

    command = commands.add_parser("score", help="print the figures for each folder of answers")
    command.add_argument("cases", type=Path, metavar="CASES")
    command.add_argument("verdicts", type=Path, nargs="+", metavar="VERDICTS", help="files of JSON lines, or folders")
    command.set_defaults(run=scoring.report)

    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except (AitError, OSError) as error:
        parser.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
