"""The labelled turns, and what ait would send at the end of one."""

import hashlib
import os
import tempfile
from contextlib import closing
from itertools import islice
from pathlib import Path
from unittest import mock

from ait import config
from ait.capture.agent import Agent, State, Verdict
from ait.capture.transcript import reading
from ait.errors import AitError
from ait.shadow import skills
from ait.shadow.review.job import ASKED, Job
from ait.shadow.review.preparation import PreparedReview, prepare
from ait.store import Store


def name_of(label: dict) -> str:
    """It tells nothing of the turn, and sorting by it shuffles them."""
    return hashlib.sha256(f"{label['id']} {label['file']}".encode()).hexdigest()[:10]


def serious(label: dict) -> list[dict]:
    return [fault for fault in label["faults"] if fault["severity"] == "serious"]


def chosen(labels: list[dict], which: str, limit: int | None) -> list[dict]:
    labels = sorted(labels, key=name_of)
    if which == "trial":
        return [label for label in labels if label.get("trial")][:limit]
    faulty = [label for label in labels if serious(label)]
    clean = [label for label in labels if label["verdict"] == "clean"][: len(faulty)]
    return sorted(faulty + clean, key=name_of)[:limit]


def prepared(transcript: Path, last_line: int) -> PreparedReview:
    """A first review, with default settings and an empty store, of a copy that ends with the turn."""
    later = (event.line for event in reading.events(reading.open_file(transcript)) if event.line > last_line)
    # In an indented document, the turn's last message goes on past the line at which it begins.
    length = last_line if transcript.suffix == ".jsonl" else next(later, 1 << 40) - 1
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, XDG_STATE_HOME=folder, XDG_CONFIG_HOME=folder),
        closing(Store()) as store,
        transcript.open("rb") as whole,
    ):
        (cut := Path(folder, transcript.name)).write_bytes(b"".join(islice(whole, length)))
        session = reading.open_file(cut)
        agent = Agent("trial", session.agent, "", session, verdict=Verdict(State.IDLE))
        review = prepare(store, Job(agent, config.Settings(), ASKED, skills.REVIEW))
    if review.coverage.line > last_line:
        raise AitError(f"{transcript} cannot be cut at line {last_line} without showing what came next.")
    return review
