"""Requests as text files, and a model's answers to them."""

import argparse
import statistics
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

from ait import config, models
from ait.capture.agent import Agent
from ait.errors import AitError
from ait.shadow import skills
from benchmarks import field
from benchmarks.trial import turns

LARGEST_FILE = 90_000
"""In characters, so that a model can view a file at once."""
SYSTEM, MESSAGE = "######## SYSTEM PROMPT\n\n", "\n\n######## MESSAGE\n\n"


def write(options: argparse.Namespace) -> None:
    """A review in several parts is NAME.txt, NAME.2.txt and so on. Each is answered by itself."""
    labels = turns.chosen(field.labelled(options, "turns.jsonl"), options.turns, options.limit)
    if not labels:
        raise AitError("No labelled turn is in that part.")
    make_empty(options.out)
    sizes, split = [], 0
    variant = mock.patch.object(skills, "bundled_skills", lambda: options.skills) if options.skills else nullcontext()
    with variant:
        for label in labels:
            requests = turns.prepared(options.transcripts / label["file"], label["last_line"]).requests
            for request in requests:
                name = turns.name_of(label) + (f".{request.part}" if request.part > 1 else "")
                save(options.out / f"{name}.txt", f"{SYSTEM}{request.system}{MESSAGE}{request.user}\n")
            sizes.append(sum(request.tokens for request in requests))
            split += len(requests) > 1
    print(f"{len(labels)} turns, {split} in several parts. Median {statistics.median(sizes):,.0f} tokens a turn.")


def answer(options: argparse.Namespace) -> None:
    settings = config.load(model=options.model)
    if (choice := models.resolve(settings, Agent("trial", "", ""))) is None:
        raise AitError("Name a model.")
    options.out.mkdir(parents=True, exist_ok=True)
    for file in sorted(options.requests.glob("*.txt")):
        if not (options.out / file.name).exists():
            system, _, message = file.read_text().removeprefix(SYSTEM).partition(MESSAGE)
            reply = models.stream(choice, system, message.rstrip(), timeout=settings.timeout, on_text=lambda _: None)
            (options.out / file.name).write_text(reply.text)


def make_empty(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise AitError(f"{folder} is not empty. Name a new folder, so that two trials do not mix.")


def save(file: Path, text: str) -> None:
    file.write_text(text, errors="replace")
    if len(text) > LARGEST_FILE:
        print(f"{file.name} has {len(text):,} characters, which may be too many to view at once.")
