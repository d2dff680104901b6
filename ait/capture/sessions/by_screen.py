"""Telling which of several conversations a pane shows, by the lines of prompts and replies that are on its screen."""

import re
from collections.abc import Iterable, Mapping

from ait.capture.agent import Session
from ait.capture.transcript.events import Plan, Prompt, Reply
from ait.capture.transcript.reading import TranscriptReader

_TAIL_BYTES = 512 * 1024
_LINES_KEPT = 200
_SHORTEST = 6
_COMPARED = 24


class Wording:
    """The latest lines of one conversation."""

    def __init__(self, session: Session) -> None:
        self._reader = TranscriptReader(session, tail_bytes=_TAIL_BYTES)
        self._lines: list[int] = []

    def lines(self) -> frozenset[int]:
        while self._reader.behind:
            texts = (event.text for event in self._reader.read() if isinstance(event, Prompt | Reply | Plan))
            self._lines += _keys(line for text in texts for line in text.split("\n"))
            del self._lines[:-_LINES_KEPT]
        return frozenset(self._lines)


def shown(screen: str, conversations: Mapping[Session, frozenset[int]]) -> Session | None:
    """The one conversation that accounts for every known line on the screen.

    One line is not enough: it may be a prompt that the user is typing again.
    """
    visible = visible_lines(screen)
    matches = {session: lines & visible for session, lines in conversations.items()}
    known = frozenset[int]().union(*matches.values())
    complete = [session for session, lines in matches.items() if lines == known]
    return complete[0] if len(complete) == 1 and len(known) > 1 else None


def visible_lines(screen: str) -> set[int]:
    # A wide gap parts the conversation from a side panel.
    return set(_keys(re.split(r"\n| {3}", screen)))


def _keys(lines: Iterable[str]) -> list[int]:
    """A line's first letters and digits, which survive wrapping, bullets and the rendering of Markdown."""
    starts = (re.sub(r"[\W_]+", "", line[: _COMPARED * 8])[:_COMPARED] for line in lines)
    return [hash(start) for start in starts if len(start) >= _SHORTEST]
