"""The one function that brings an agent's record up to date."""

import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from ait.capture.agent import Agent
from ait.errors import AitError
from ait.record.freshness import VERSION, is_current
from ait.store import Record, Store
from ait.store.locks import FileLock

if TYPE_CHECKING:
    from ait.capture.repo.changes import Changes

SLICE_SECONDS = 1.0
"""A long transcript is stored in steps of this much work, so that other processes see it and can take over."""
PATIENCE = 2.0
"""Seconds to wait for another process. It may be suspended, and the store refuses whichever write comes second."""

_LOCKS = 32


def advance(
    store: Store,
    agent: Agent,
    changes: "Changes | None" = None,
    *,
    seconds: float | None = None,
    pause: Callable[[], None] = lambda: None,
) -> Record:
    """Take in what the agent's transcripts have gained since their stored positions, and return its record.

    `agent` may be an old look: findings come from the transcript as it is now, and none is taken back for that.
    `changes` is what git shows, if the caller has just asked. With `seconds` it stops after about that much work, and
    `is_current` tells whether that was enough. `pause` is called between pieces, for a thread that gives way.
    """
    while True:
        record = store.records.open(agent)
        if changes is None and is_current(record, agent):
            return record
        from ait.record.intake import Intake

        with _one_at_a_time(record.conversation):
            record = store.records.open(agent)
            if agent.session is None or (changes is None and is_current(record, agent)):
                return record
            if record.overview.line and not os.path.exists(agent.session.path):
                return record  # The transcript has gone, so the record is all that is left of it.
            if record.reach.version > VERSION:
                raise AitError("A newer release of ait keeps this agent's record. Start this program again.")
            intake = Intake(agent, record, store.records.checkpoint(record) if record.reach.version == VERSION else b"")
            intake.read(time.monotonic() + (seconds or SLICE_SECONDS), pause)
            update = intake.finish(changes)
            saved = store.records.save(agent, record.revision, update)
        if saved and (update.reach.stamp is not None or seconds):
            return store.records.open(agent)


@contextmanager
def _one_at_a_time(conversation: str) -> Iterator[None]:
    """A fixed number of lock files, so that none has to be cleared away."""
    try:
        lock = FileLock.named(f"record-{zlib.crc32(conversation.encode()) % _LOCKS}")
    except OSError as error:
        raise AitError(f"Cannot use {error.filename}: {error.strerror}.") from error
    with closing(lock):
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline and not lock.take_if_free():
            time.sleep(0.005)
        yield
