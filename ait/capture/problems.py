"""Keeps a fault in reading one pane from reaching the others."""

from collections.abc import Iterator
from contextlib import contextmanager

from ait.errors import AitError
from ait.text import one_line
from ait.tmux.server import TmuxError


class Problems:
    """The steps that fail for one pane. Each stands until that step next succeeds."""

    def __init__(self, pane: str) -> None:
        self._pane = pane
        self._standing: dict[str, str] = {}
        self._logged: dict[tuple[str, type], str] = {}

    @property
    def first(self) -> str:
        return next(iter(self._standing.values()), "")

    @contextmanager
    def guard(self, doing: str) -> Iterator[None]:
        """Carry on after the block if it fails. Trouble with tmux is every pane's, so that is passed on."""
        try:
            yield
        except TmuxError:
            raise
        except Exception as error:
            self.note(doing, error)
        else:
            self._standing.pop(doing, None)

    def note(self, doing: str, error: Exception) -> None:
        if isinstance(error, AitError):
            self._standing[doing] = one_line(str(error))
            return
        if (kind := (doing, type(error))) not in self._logged:
            from ait import log

            self._logged[kind] = log.fault(f"{doing} of pane {self._pane}", error)
        self._standing[doing] = self._logged[kind]
