"""How Codex's rollout files belong together. A fork, a rewind and a sub-agent each begin a new one."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec import Struct

from ait.capture.agent import Session
from ait.capture.sessions.candidates import modified
from ait.capture.transcript.decoding import decode, first_value
from ait.capture.transcript.file_bytes import Part, Stamp, Unwritten, file_stamp, first_line
from ait.capture.transcript.sub_agent_files import SubAgentListing

_NAME = re.compile(r"rollout-(\d{4}-\d\d-\d\d)T[\d-]{8}-([0-9a-f-]{36})(?:_([0-9a-f-]{36}))?\.jsonl(?:\.zst)?")
_HEAD_LIMIT = 4 << 20
_MAX_PARTS = 200
_MAX_DAYS = 3660


class _Rollout(Struct, frozen=True, order=True):
    id: str
    """Ids sort by time. A thread's first rollout has the thread's id, and each rewind makes another."""
    thread_id: str
    path: Path


class _Base(Struct):
    thread_id: str
    """In truth, the id of a rollout."""
    end_byte_offset: int


class _Meta(Struct):
    history_base: _Base | None = None


class _Head(Struct):
    payload: _Meta


_HEAD = msgspec.json.Decoder(_Head)


class History(Struct, frozen=True):
    parts: tuple[Part, ...] = ()
    """The files that a rollout continues, oldest first."""
    whole: bool = True


def history(path: Path) -> History:
    """A fork has its origin up to where it parted. A rewind keeps all, since the commands that it drops did run."""
    try:
        known = _history(path)
        if not all(os.path.exists(part) for part, _ in known.parts):  # Since compressed, archived or deleted.
            _history.cache_clear()
        return _history(path)
    except Unwritten:
        return History()


def earlier(path: Path) -> tuple[Part, ...]:
    return history(path).parts


def sub_agents(session: Session) -> SubAgentListing:
    """Those that it started, or they in turn. A fork also has those that its origin had started by then."""
    path = Path(session.path)
    if (own := _rollout(path)) is None:
        return SubAgentListing()
    lineage = [*filter(None, (_rollout(part) for part, _ in earlier(path))), own]
    threads = sorted({rollout.thread_id for rollout in lineage})
    folders, latest = _folders_since(lineage[0].path, path)
    children: defaultdict[str, list[_Rollout]] = defaultdict(list)
    for folder in folders:
        for rollout in _rollouts_in(folder, file_stamp(folder)):
            if rollout.id > threads[0]:
                with suppress(Unwritten):
                    children[_parent(rollout.path)].append(rollout)
    found = [
        child
        for thread, fork in zip(threads, [*threads[1:], "~"], strict=True)
        for child in children.pop(thread, ())
        if child.id < fork
    ]
    for child in found:
        found += children.pop(child.thread_id, ())
    return SubAgentListing({child.id: child.path for child in found}, latest)


def name(path: Path) -> str:
    head = first_line(path, 4096)
    task = (first_value(head, "agent_path") or "").removeprefix("/root/")
    return task or first_value(head, "agent_nickname") or first_value(head, "subagent") or "agent"


@lru_cache(maxsize=512)
def _history(path: Path) -> History:
    own, base = _rollout(path), _base(path)
    if base is None and (own is None or own.id == own.thread_id):
        return History()
    others = sorted(_all_rollouts(path))
    parts: list[Part] = []
    while len(parts) < _MAX_PARTS:
        rewound = [other for other in others if own and other.thread_id == own.thread_id and other.id < own.id]
        if not (rewound or base):
            return History(tuple(parts))
        origins = rewound or [other for other in others if base and other.id == base.thread_id]
        if not origins:
            break
        others.remove(own := origins[-1])
        parts.insert(0, (own.path, base.end_byte_offset if base and not rewound else None))
        base = _base(own.path)
    return History(tuple(parts), whole=False)


def _base(path: Path) -> _Base | None:
    if not (line := first_line(path, _HEAD_LIMIT)).rstrip().endswith(b"}"):
        raise Unwritten
    return head.payload.history_base if (head := decode(_HEAD, line)) else None


@lru_cache(maxsize=1 << 14)
def _parent(path: Path) -> str:
    """Empty unless it is a sub-agent that works for its parent. Others name the thread, or judge its requests."""
    head = first_line(path, 4096)
    if len(head) < 4096 and not head.endswith(b"\n"):
        raise Unwritten
    works = re.search(rb'"subagent"\s*:\s*(?:\{\s*"thread_spawn"|"review")', head)
    return (first_value(head, "parent_thread_id") or "") if works else ""


def _rollout(path: Path) -> _Rollout | None:
    return _Rollout(found[3] or found[2], found[2], path) if (found := _NAME.fullmatch(path.name)) else None


@lru_cache(maxsize=512)
def _rollouts_in(folder: Path, _unchanged_since: Stamp) -> tuple[_Rollout, ...]:
    try:
        names = sorted(os.listdir(folder), reverse=True)
    except OSError:
        return ()
    # While a file is being compressed it is there twice, and the plain one is whole.
    found = (_rollout(folder / name) for name in names if name.startswith("rollout-"))
    return tuple({rollout.id: rollout for rollout in found if rollout}.values())


def _sessions_folder(path: Path) -> Path | None:
    """The top of the folders by date. A rollout that was copied elsewhere has only its neighbours."""
    if path.parent.name == "archived_sessions":
        return path.parent.with_name("sessions")
    return path.parents[3] if re.search(r"/\d{4}/\d\d/\d\d$", str(path.parent)) else None


def _all_rollouts(path: Path) -> Iterator[_Rollout]:
    folders = {path.parent}
    if top := _sessions_folder(path):
        folders |= {*top.glob("*/*/*"), top.parent / "archived_sessions"}
    return (rollout for folder in folders for rollout in _rollouts_in(folder, file_stamp(folder)))


def _folders_since(first: Path, path: Path) -> tuple[list[Path], tuple[Path, ...]]:
    """The folders of the days on which a conversation went on, and those of them in which it may go on now."""
    top, named = _sessions_folder(path), _NAME.fullmatch(first.name)
    with suppress(ValueError, OverflowError):
        if top and named:
            began = date.fromisoformat(named[1])
            # Codex's time zone may be ahead of ours.
            span = min(max((date.fromtimestamp(modified(path)) - began).days, 0) + 1, _MAX_DAYS)
            days = [top / f"{began + timedelta(day):%Y/%m/%d}" for day in range(span + 1)]
            return [*dict.fromkeys([path.parent, *days])], tuple(days[-2:])
    return [path.parent], (path.parent,)
