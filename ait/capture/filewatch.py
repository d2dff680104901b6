"""Tells a callback at once when files change in a set of folders."""

import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

FILES_MS = 500
"""How often the named files are looked at. macOS reports no write to a file until it is closed."""
_Stamps = dict[Path, tuple[int, int] | None]


class FolderWatch:
    """A short cut only: whoever uses it also looks by the clock, since a folder cannot always be watched."""

    def __init__(self, callback: Callable[[set[Path]], None], step_ms: int = 60) -> None:
        self._callback = callback
        self.step_ms = step_ms
        """A change is told after one to two steps, and each step wakes a thread. The next `watch` takes it up."""
        self._running_step_ms = step_ms
        self._folders: set[Path] = set()
        self._files: set[Path] = set()
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []

    def watch(self, folders: set[Path], files: Collection[Path] = ()) -> None:
        """`files` are those in the folders that their writer may hold open."""
        if (folders, set(files), self.step_ms) == (self._folders, self._files, self._running_step_ms):
            return
        self._stop.set()
        self._folders, self._files, self._stop = folders, set(files), threading.Event()
        self._running_step_ms = self.step_ms
        if folders:
            thread = threading.Thread(target=self._run, args=(folders, _stamps(files), self._stop), daemon=True)
            thread.start()
            self._threads = [thread, *filter(threading.Thread.is_alive, self._threads)]

    def stop(self) -> None:
        """Wait for the threads: Python aborts if it exits while watchfiles is in native code."""
        self.watch(set())
        for thread in self._threads:
            thread.join()

    def _run(self, folders: set[Path], stamps: _Stamps, stop: threading.Event) -> None:
        import watchfiles

        # Events carry real paths, and the caller knows the files by the names that it gave.
        given = {folder.resolve(): folder for folder in folders}
        with suppress(OSError, RuntimeError):  # The folder has gone, or the user's inotify watches are used up.
            for changes in watchfiles.watch(
                *given,
                watch_filter=None,
                recursive=False,
                debounce=1,
                step=self._running_step_ms,
                stop_event=stop,
                rust_timeout=FILES_MS,
                yield_on_timeout=bool(stamps),
            ):
                paths = {Path(name) for _, name in changes}
                paths = {given.get(path.parent, path.parent) / path.name for path in paths}
                before, stamps = stamps, _stamps(stamps)
                if paths := paths | {file for file, stamp in stamps.items() if stamp != before[file]}:
                    self._callback(paths)


def _stamps(files: Collection[Path]) -> _Stamps:
    stamps: _Stamps = dict.fromkeys(files)
    for file in files:
        with suppress(OSError):
            found = file.stat()
            stamps[file] = found.st_size, found.st_mtime_ns
    return stamps
