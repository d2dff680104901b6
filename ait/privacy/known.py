"""The secrets that an agent has around it, which are masked by their value wherever they turn up."""

import os
import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from ait.capture import processes
from ait.capture.agent import Agent
from ait.capture.repo import files, git
from ait.capture.repo.authorship import PACKAGE_FOLDERS
from ait.patterns import regex
from ait.privacy import masking, values
from ait.privacy.names import describes
from ait.text import plain

MAX_KNOWN = 2000
_MOST_FOLDERS = 1500
_SEARCH_LASTS = 60
"""Seconds for which a search of the project stands. The root and the agent's folder are listed every time."""
_SETTING = regex(r"""(?a)\b(\w{1,80}+)[ \t]?=[ \t]?(?:"([^"\n]{1,999})"|'([^'\n]{1,999})'|([^\s"']{1,999}))""")


def known_secrets(agent: Agent) -> frozenset[str]:
    """Those in our environment, the agent's and its project's `.env` files. The agent's can be read while it lives."""
    theirs = processes.environ(agent.process.pid) if agent.process else {}
    return frozenset(masking.secret_values(os.environ) | masking.secret_values(theirs) | in_env_files(agent.cwd))


def in_env_files(cwd: str) -> set[str]:
    repo = git.locate(cwd) if cwd else None
    near = [cwd, *([str(repo.root), str(repo.main)] if repo else [])] if cwd else []
    deep = _folders_with_env_files(str(repo.root), int(time.monotonic() / _SEARCH_LASTS)) if repo else ()
    found: set[str] = set()
    for entry in (entry for folder in {*near, *deep} for entry in _entries(folder) if _is_env_file(entry.name)):
        with suppress(OSError):
            status = entry.stat()
            found |= _in_file(entry.path, status.st_mtime_ns, status.st_size)
    return found


def in_private_text(text: str) -> set[str]:
    """The secrets among the settings in it. An application's name or a plain word would spoil the code that uses it."""
    text = plain(text)
    settings = {match[1]: match[2] or match[3] or match[4] for match in _SETTING.finditer(text)}
    settings = {name: value for name, value in settings.items() if name.isupper() or not values.is_code(value)}
    unnamed = (value for name, value in settings.items() if name.isupper() and _is_private(name, value))
    by_place = (text[found.start : found.end] for found in masking.suspects(text))
    ordinary = masking.ordinary_values(settings)
    distinct = {value for value in (*unnamed, *by_place) if masking.is_distinct(value) and len(value) < 1000}
    return set(sorted(masking.secret_values(settings) | (distinct - ordinary))[:MAX_KNOWN])


def _is_private(name: str, value: str) -> bool:
    """For a setting whose name promises no secret."""
    if re.match(r"https?://", value):
        return any(values.is_opaque(part, 16) for part in re.split(r"[/?&=]", value)[3:])
    return not describes(name) and (
        values.is_opaque(value) or bool(re.fullmatch(r"[a-z]{3,}(?:[- ][a-z]{3,}){2,}", value))
    )


@lru_cache(maxsize=256)
def _in_file(path: str, *_stamp: int) -> frozenset[str]:
    try:
        return frozenset(in_private_text(files.read_text(Path(path))))
    except files.UnreadableError:
        return frozenset()


@lru_cache(maxsize=64)
def _folders_with_env_files(root: str, _period: int) -> tuple[str, ...]:
    """The nearest first, since the search ends after so many folders."""
    queue, found = deque([root]), []
    for _ in range(_MOST_FOLDERS):
        entries = list(_entries(folder := queue.popleft())) if queue else []
        if any(_is_env_file(entry.name) for entry in entries):
            found.append(folder)
        inner = (entry for entry in entries if entry.is_dir(follow_symlinks=False))
        queue += (entry.path for entry in inner if entry.name not in PACKAGE_FOLDERS and entry.name != ".git")
    return tuple(found)


def _entries(folder: str) -> Iterator[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from entries


def _is_env_file(name: str) -> bool:
    name = name.lower()
    return (
        ("env" in name or name == ".dev.vars")
        and files.is_private(name)
        and not re.search("example|sample|template|dist", name)
    )
