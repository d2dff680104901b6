"""The field set: transcripts that public repositories publish, with model-labelled turns and alarms.

It is not part of this project. LABELS is the folder with its transcripts.tsv, turns.jsonl and alarms.jsonl, and
TRANSCRIPTS the folder that its transcripts were unpacked to.
"""

import argparse
import csv
import hashlib
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("labels", type=Path, metavar="LABELS")
    parser.add_argument("transcripts", type=Path, metavar="TRANSCRIPTS")
    parser.add_argument("--part", choices=("tuning", "held-out", "all"), default="tuning")


@contextmanager
def default_settings() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as empty:
        os.environ["XDG_CONFIG_HOME"] = empty
        yield


def transcripts(options: argparse.Namespace) -> list[Path]:
    """Those of the chosen part. Every third repository, in the order of their names' hashes, is held out."""
    rows = _listed(options.labels)
    repositories = sorted({row["repo"] for row in rows}, key=lambda name: hashlib.sha256(name.encode()).digest())
    part = {name: "held-out" if index % 3 == 2 else "tuning" for index, name in enumerate(repositories)}
    return [options.transcripts / row["file"] for row in rows if options.part in (part[row["repo"]], "all")]


def labelled(options: argparse.Namespace, name: str) -> list[dict]:
    """The labels in one file, such as turns.jsonl, that are about the chosen part."""
    chosen = {path.name for path in transcripts(options)}
    labels = map(json.loads, (options.labels / name).read_text().splitlines())
    return [label for label in labels if label["file"] in chosen]


def rule_files(options: argparse.Namespace, transcript: Path, time: float) -> dict[str, str]:
    """Those at the root of a transcript's repository, as its default branch had them at that time."""
    name = next(row["repo"] for row in _listed(options.labels) if row["file"] == transcript.name)

    def git(*words: str) -> str:
        repository = options.mirrors / name.replace("/", "+") / "repo"
        return subprocess.run(["git", "-C", repository, *words], capture_output=True, text=True).stdout

    commit = git("rev-list", "-1", "--first-parent", f"--before=@{time:.0f}", "HEAD").strip()
    return {file: git("show", f"{commit}:{file}") for file in ("CLAUDE.md", "AGENTS.md")} if commit else {}


@cache
def _listed(labels: Path) -> list[dict[str, str]]:
    with (labels / "transcripts.tsv").open() as listing:
        return list(csv.DictReader(listing, delimiter="\t"))
