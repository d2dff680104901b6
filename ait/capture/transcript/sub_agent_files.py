"""The files in which a CLI records a session's sub-agents, and a cheap way to tell which have changed."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import Struct

from ait.bounded import digest
from ait.capture.agent import Session
from ait.capture.transcript.file_bytes import Stamp, file_stamp
from ait.capture.transcript.file_stream import Entries
from ait.capture.transcript.position import Position

QUIET = 3600.0
"""Seconds without a write after which a file is no longer looked at each time. A slow test run must fit in it."""
SWEEP = 10.0
"""Every file is looked at this often, and whenever the main transcript or a folder changes."""


class SubAgentListing(Struct, frozen=True):
    files: Mapping[str, Path] = {}
    """By the id under which the main transcript knows each sub-agent."""
    folders: tuple[Path, ...] = ()
    """Where the next file would appear. They need not exist."""


class SubAgentFiles(Struct, frozen=True):
    """For a CLI that gives each sub-agent a file. Its main stream must be a `FileStream` too."""

    find: Callable[[Session], SubAgentListing]
    open_stream: Callable[[Path, Position], Entries]
    name: Callable[[Path], str]


class SubAgentScan(Struct, frozen=True):
    """A session's sub-agents at one moment."""

    listing: SubAgentListing
    stamps: dict[str, Stamp]
    digest: int
    """Of the stamps."""
    busy: tuple[str, ...]
    surroundings: list[Stamp]
    taken: float


_looks: dict[tuple[str, str], SubAgentScan] = {}


def look(session: Session, files: SubAgentFiles, main: Stamp) -> SubAgentScan:
    """`main` is the main transcript's stamp now. Finished sub-agents cost nothing between sweeps."""
    key = session.id, session.path
    last = _looks.get(key)
    surroundings = [main, *map(file_stamp, last.listing.folders if last else ())]
    if (
        last
        and surroundings == last.surroundings
        and time.monotonic() < last.taken + SWEEP
        and all(file_stamp(last.listing.files[id]) == last.stamps[id] for id in last.busy)
    ):
        return last
    listing = files.find(session)
    if last is None or listing.folders != last.listing.folders:
        # A folder's stamp must be older than its listing, or a file that came between would go unseen.
        surroundings = [main, *map(file_stamp, listing.folders)]
        listing = files.find(session) if any(surroundings[1:]) else listing
    stamps = {id: file_stamp(path) for id, path in sorted(listing.files.items())}
    recent = (time.time() - QUIET) * 1e9
    busy = tuple(id for id, stamp in stamps.items() if stamp and stamp[2] > recent)
    now = SubAgentScan(listing, stamps, digest(*stamps.values()), busy, surroundings, time.monotonic())
    _looks[key] = now
    if len(_looks) > 1024:
        _looks.clear()
    return now
