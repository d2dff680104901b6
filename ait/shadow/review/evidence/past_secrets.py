"""The secrets that a whole conversation has shown, since its latest rounds may repeat one.

They are never stored, so each process reads the transcript for itself, and from then on only what is new.
"""

import threading

from ait.bounded import remember
from ait.capture.agent import Agent, Session
from ait.capture.transcript import events
from ait.capture.transcript.events import ToolCall, ToolResult
from ait.capture.transcript.reading import TranscriptReader
from ait.privacy.redaction import Redactor
from ait.shadow.review.evidence.steps import of_aside

_CALLS_AT_ONCE = 500
_SESSIONS_KEPT = 8


class _Learner:
    def __init__(self, agent: Agent, session: Session) -> None:
        self._reader, self._redactor = TranscriptReader(session), Redactor(agent)
        self._calls: dict[str, ToolCall] = {}
        self._users_command: ToolCall | None = None

    def catch_up(self) -> frozenset[str]:
        shown: list[tuple[ToolCall, ToolResult]] = []
        while self._reader.behind:
            shown += filter(None, map(self._take, self._reader.read()))
            if len(shown) >= _CALLS_AT_ONCE:
                self._redactor.study(shown)
                shown = []
        self._redactor.study(shown)
        return self._redactor.known

    def _take(self, event: events.Event) -> tuple[ToolCall, ToolResult] | None:
        match event:
            case ToolCall():
                remember(self._calls, event.id, event)
            case ToolResult() if call := self._calls.get(event.call_id):
                return call, event
            case events.Aside(instructs=False):
                # Some agents record a `!` command and its output apart.
                typed, self._users_command = self._users_command, None
                if typed and not event.text.startswith("!"):
                    return typed, ToolResult("", events.CallOutcome.OK, event.text)
                call, result = of_aside(event.text)
                self._users_command = call if event.text.startswith("!") else None
                return call, result
        return None


_learners: dict[Session, _Learner] = {}
_lock = threading.Lock()


def past_secrets(agent: Agent, session: Session) -> frozenset[str]:
    with _lock:
        learner = _learners.get(session) or _Learner(agent, session)
        remember(_learners, session, learner, _SESSIONS_KEPT)
        return learner.catch_up()
