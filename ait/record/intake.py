"""One step of a record: from its checkpoint, through the new events, to what is stored in its place."""

import json
import time
from collections.abc import Callable
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.capture.repo import changes
from ait.capture.transcript import reading
from ait.capture.transcript.events import Ending, Prompt, Reply, ToolCall
from ait.checks import Checker
from ait.concerns import Concern
from ait.facts.commands.runners import RunKind
from ait.facts.commands.runs import Result
from ait.facts.turns import TestStatus, Turn
from ait.privacy import at_rest
from ait.privacy.redaction import known_secrets
from ait.record.freshness import VERSION, git_is_due, is_at_rest, stamps
from ait.store import Overview, Reach, Record
from ait.store.records import Update
from ait.text import plain

PIECE = 128 * 1024
"""About two milliseconds of work."""
_OF_PROGRESS = (
    "line", "finished_turns", "prompts", "tool_calls", "turn_open", "calls_this_turn", "verdict", "model",
    "context_tokens", "context_window", "last_prompt", "last_reply",
)  # fmt: skip


class _Checkpoint(Struct):
    """All that it takes to carry on where the last process stopped."""

    positions: tuple[reading.Position, ...]
    checker: Checker


class Intake:
    def __init__(self, agent: Agent, record: Record, checkpoint: bytes) -> None:
        assert agent.session
        self._agent = agent
        # Taken before reading, so that what is written meanwhile counts as news.
        self._stamp = reading.stamp(agent.session)
        self._turns: list[Turn] = []
        self._caught_up = False
        try:
            stored = json.loads(checkpoint)
            saved = msgspec.convert(stored, _Checkpoint, str_keys=True)
            self._reader = reading.TranscriptReader(agent.session, saved.positions)
            self._checker, self._reach, self._afresh = saved.checker, record.reach, False
            self._masked = {text: text for text in at_rest.strings(stored)}
            if self._checker.is_outdated:
                self._reader = reading.TranscriptReader(agent.session)
                self._begin()
        except (ValueError, msgspec.ValidationError):  # There is none yet, or it has expired.
            self._reader, self._masked = reading.TranscriptReader(agent.session), {}
            self._begin()

    def read(self, deadline: float, pause: Callable[[], None]) -> None:
        """Feed the checker until the transcripts end, or at least one piece until the monotonic `deadline`."""
        while self._reader.behind:
            restarts = self._reader.restarts
            events = self._reader.read(PIECE)
            if self._reader.restarts != restarts:
                self._begin()
            if self._reach.at_rest and any(isinstance(event, Prompt | Reply | ToolCall) for event in events):
                self._reach = replace(self._reach, at_rest=False)
            self._turns += self._checker.feed(events)
            if time.monotonic() >= deadline and self._reader.behind:
                return
            pause()
        self._caught_up = True

    def finish(self, changed: changes.Changes | None) -> Update:
        checker, agent = self._checker, self._agent
        if self._caught_up:
            self._consult_git(changed)
            # Only new events undo this. Otherwise an older look at the agent would take back a turn's findings.
            self._reach = replace(self._reach, at_rest=self._reach.at_rest or is_at_rest(agent))
        turn_over, known = self._reach.at_rest, known_secrets(agent)

        def masked(value: object) -> Any:
            return at_rest.masked(value, known, self._masked)

        def masked_words(concern: Concern) -> Concern:
            words = {name: masked(getattr(concern, name)) for name in ("region", "body", "evidence")}
            return replace(concern, key=masked_key(concern), **words)

        def masked_key(concern: Concern) -> str:
            # Whole, a key such as `added-secret:settings.py` would pass for a secret's assignment.
            check, colon, identity = concern.key.partition(":")
            return f"{check}{colon}{masked(identity)}"

        def masked_turn(turn: Turn) -> Any:
            concerns = msgspec.to_builtins(list(map(masked_words, turn.concerns)))
            return masked(replace(turn, concerns=())) | {"concerns": concerns}

        latest = checker.latest_turn(turn_over=turn_over)
        return Update(
            msgspec.convert(masked(overview_of(checker, latest)), Overview),
            replace(self._reach, stamp=self._stamp if self._caught_up else None),
            # Not msgspec's JSON, which refuses a path that is not UTF-8.
            json.dumps(masked(_Checkpoint(self._reader.positions, checker)), separators=(",", ":")).encode(),
            [masked_turn(turn) for turn in (*self._turns, latest) if turn],
            list(map(masked_words, checker.concerns(turn_over=turn_over))) if self._caught_up else None,
            self._afresh,
        )

    def _begin(self) -> None:
        self._checker, self._reach, self._afresh = Checker.at(self._agent.cwd), Reach(VERSION), True
        self._turns.clear()

    def _consult_git(self, changed: changes.Changes | None) -> None:
        agent, checker = self._agent, self._checker
        calls, before = checker.facts.progress.tool_calls, _watched(checker)
        if changed is None and git_is_due(agent, self._reach, calls):
            changed = changes.collect(agent.cwd, agent.process.started if agent.process else None)
        if changed is None:
            # A file keeps the stamp that git last saw it with, or none, until git is asked again.
            # Git has nothing to say of settings and rule files, which have just been read.
            of_findings = set(map(plain, checker.standing.watched_files))
            known = {name: stamp for name, stamp in before.items() if name not in of_findings} | self._reach.watched
            self._reach = replace(self._reach, watched={name: known.get(name, "") for name in before})
        else:
            checker.see_changes(changed)
            watched = {name: before.get(name, stamp) for name, stamp in _watched(checker).items()}
            self._reach = replace(self._reach, calls_at_git=calls, watched=watched)


def _watched(checker: Checker) -> dict[str, str]:
    return stamps(map(plain, checker.watched_files))


def overview_of(checker: Checker, latest: Turn | None = None) -> Overview:
    facts, progress = checker.facts, checker.facts.progress
    known: dict[str, Any] = {name: getattr(progress, name) for name in _OF_PROGRESS}
    if latest and latest.ending not in (None, Ending.INTERRUPTED):
        # Not its line or time, which move on with the bookkeeping that follows the last words.
        ending = f"{latest.number}:{progress.tool_calls}:{progress.reply_checksum:x}"
        known |= {"asks": latest.asks, "ending_id": ending, "ended": latest.ended}
    last_results = {run.kind: run.result for run in latest.runs} if latest else {}
    if facts.tests.status is not TestStatus.NO_CODE:
        last_results.pop(RunKind.TESTS, None)
    known["failing"] = tuple(kind for kind, result in last_results.items() if result == Result.FAILED)
    problems = tuple(dict.fromkeys([*progress.problems, *checker.problems]))
    return Overview(**known, problems=problems, tests=facts.tests, files=facts.files)
