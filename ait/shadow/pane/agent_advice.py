"""Reads an agent shadow's advice into the store: from its transcript, or else from its screen."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from ait import log
from ait.capture.agent import Agent, State
from ait.capture.transcript import events, reading
from ait.config import Settings
from ait.errors import AitError
from ait.privacy.masking import mask
from ait.record.advancing import advance
from ait.record.marks import mark_of
from ait.shadow.pane.final_summary import FinalSummary
from ait.shadow.pane.waker import POLL, REST, Waker
from ait.shadow.review.answer import parsing
from ait.shadow.review.answer.grounding import ground
from ait.shadow.review.following import Follower
from ait.store import Mark, Receipt, Review, ReviewKind, ReviewOutcome, Store
from ait.text import counted, one_line, plain

_OUTPUTS_KEPT = 40


class _Turn:
    def __init__(self, question: str, asks_for_review: bool) -> None:
        self.question, self.asks_for_review = question, asks_for_review
        self.text = ""
        self.end: events.TurnEnd | None = None
        self.review: Review | None = None


class _Turns:
    """The shadow's own conversation: the turns that are not yet recorded, and what its tools showed it."""

    def __init__(self, shadow: Agent) -> None:
        self.pending: deque[_Turn] = deque()
        self.outputs: deque[str] = deque(maxlen=_OUTPUTS_KEPT)
        self.model = ""
        self.replied = False
        """Its last act was to speak, so an idle screen means that the turn is over."""
        self._born = shadow.process.started - 1 if shadow.process else 0
        self._first = True

    def feed(self, news: Sequence[events.Event]) -> None:
        # A conversation that the user resumes in the shadow brings old turns, perhaps about another agent.
        for event in (event for event in news if (event.time or self._born) >= self._born):
            match event:
                case events.Prompt(queued=False):
                    self._close(events.TurnEnd())
                    self.pending.append(_Turn("" if self._first else event.text, asks_for_review=self._first))
                    self._first = self.replied = False
                case events.Reply():
                    if not self.pending or self.pending[-1].end:
                        self.pending.append(_Turn("", asks_for_review=False))
                    self.pending[-1].text += event.text + "\n\n"
                    self.replied = True
                case events.ToolCall():
                    self.replied = False
                case events.ToolResult(outcome=events.CallOutcome.OK):
                    self.outputs.append(event.output)
                case events.TurnEnd():
                    self._close(event)
                case events.Usage():
                    self.model = event.model or self.model

    def _close(self, end: events.TurnEnd) -> None:
        if self.pending and self.pending[-1].end is None:
            self.pending[-1].end = end


class AdviceCollector:
    """`observe` gives the followed agent, and `observe_shadow` the coding agent that shadows it."""

    def __init__(
        self, observe: Callable[[], Agent], observe_shadow: Callable[[], Agent], settings: Settings, store: Store
    ) -> None:
        self._observe, self._observe_shadow, self._store = observe, observe_shadow, store
        self._mark, self._own = Mark(), Follower(_Turns)
        self._summary = FinalSummary(settings, store)
        self._waker = Waker()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._turns: _Turns | None = None
        self._on_screen: parsing.Parsed | None = None
        self._stopped = False

    def start(self) -> None:
        self._thread.start()

    def finish(self) -> None:
        """The followed agent has ended: start its summary."""
        self._summary.write()
        self.stop()

    def stop(self) -> None:
        self._stopped = True
        self._waker.poke()
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        while not self._stopped:
            seconds = POLL
            try:
                seconds = self._look()
            except AitError:
                pass  # One of the two agents is starting or ending, or the store is busy. The next look tries again.
            except Exception as error:
                # The pane belongs to the shadow's CLI, so the event log is the only place to say it.
                with suppress(AitError):
                    self._store.log.add("", "fault", log.fault("reading an agent shadow's advice", error))
                seconds = REST
            self._waker.wait(seconds)
        self._waker.stop()

    def _look(self) -> float:
        agent = self._observe()
        self._mark = mark_of(agent, advance(self._store, agent).overview, self._mark)
        self._summary.note(agent, self._mark)
        shadow = self._observe_shadow()
        if self._own.session and shadow.session is None:
            return POLL  # Its join is in doubt for a moment, as when it gets a title. That has ended no turn.
        turns = self._own.follow(shadow)
        self._waker.follow(reading.watch_paths(shadow.session) if shadow.session else ())
        if self._turns and self._turns is not turns:
            self._record(agent, shadow, self._turns, events.TurnEnd(events.Ending.INTERRUPTED))
        self._turns = turns
        at_rest = shadow.verdict.state is State.IDLE
        if shadow.session:
            self._record(agent, shadow, turns, events.TurnEnd() if at_rest and turns.replied else None)
        elif at_rest:
            self._read_screen(agent, shadow)
        return self._waker.interval(shadow.verdict.state, self._own.moved)

    def _record(self, agent: Agent, shadow: Agent, turns: _Turns, end: events.TurnEnd | None) -> None:
        """`end` closes the last turn if the transcript has not."""
        while turns.pending:
            turn = turns.pending[0]
            turn.review = turn.review or self._begin(agent, turn.question)
            # Unlike a panel shadow's model, this one can read files, and so can repeat a secret.
            parsed = parsing.parse(mask(turn.text))
            if (ending := turn.end or end) is None:
                self._store.reviews.progress(turn.review, parsed.text)
                return
            outcome, error = _judge(turn, parsed, ending, looked=bool(turns.outputs))
            read = (f"{counted(len(turns.outputs), 'output')} of its own commands",) if turns.outputs else ()
            receipt = Receipt(read, model=one_line(f"{shadow.name} {turns.model}"))
            review = replace(turn.review, outcome=outcome, error=error, receipt=receipt)
            self._finish(agent, review, parsed, "\n".join(turns.outputs))
            turns.pending.popleft()

    def _read_screen(self, agent: Agent, shadow: Agent) -> None:
        # Outside the block, a screen's prose cannot be told from its furniture.
        parsed = replace(parsing.parse(mask(shadow.screen)), text="")
        if parsed.closed and parsed != self._on_screen:
            outcome, error = parsed.judge()
            receipt = Receipt(left_out=("all but the concern block on the shadow's screen",), model=shadow.name)
            review = replace(self._begin(agent, ""), outcome=outcome, error=error, receipt=receipt)
            self._finish(agent, review, parsed, agent.screen)
            self._on_screen = parsed

    def _begin(self, agent: Agent, question: str) -> Review:
        review = Review(
            kind=ReviewKind.AGENT_SHADOW, trigger="the agent shadow answered", question=plain(mask(question))
        )
        return self._store.reviews.begin(agent, replace(review, mark=self._mark, started=time.time()))

    def _finish(self, agent: Agent, review: Review, parsed: parsing.Parsed, seen: str) -> None:
        concerns = ground(parsed.concerns, seen)
        self._store.reviews.finish(
            agent,
            replace(review, text=parsed.text, concerns=concerns, unparsed=parsed.unparsed),
            parsed.resolved if review.outcome.complete else (),
        )


def _judge(turn: _Turn, parsed: parsing.Parsed, end: events.TurnEnd, looked: bool) -> tuple[ReviewOutcome, str]:
    if end.ending is events.Ending.INTERRUPTED:
        return ReviewOutcome.CANCELLED, ""
    if end.ending is events.Ending.ERROR or not turn.text.strip():
        return (
            ReviewOutcome.FAILED,
            f"The shadow failed ({one_line(mask(end.detail), 300) or 'no answer'}). See its pane.",
        )
    if not (parsed.opened or turn.asks_for_review):
        return ReviewOutcome.ANSWERED, ""
    if not (looked or parsed.concerns):
        return ReviewOutcome.FAILED, "The shadow answered without reading anything. Ask it to run `ait capture`."
    return parsed.judge()
