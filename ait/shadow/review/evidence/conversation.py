"""A conversation of any length, kept in bounded memory: recent steps in full, and what lasts of the older ones."""

from collections import deque
from collections.abc import Iterable, Set

from ait.capture.agent import Agent
from ait.capture.transcript import events, reading
from ait.capture.transcript.progress import Progress
from ait.privacy import exposure
from ait.privacy.redaction import Redactor
from ait.shadow.review.evidence import excerpts, steps
from ait.shadow.review.evidence.excerpts import clip
from ait.shadow.review.evidence.steps import Step, StepKind
from ait.text import plain

RECENT_STEPS = 800
LASTING_STEPS = 300
LONGEST_MESSAGE = 24_000
_OPEN_CALLS = 200
_CHECKED_PATHS = 300


class Conversation:
    """Fed with a transcript's events as they come. All text in it is masked."""

    def __init__(self, agent: Agent, known: Iterable[str] = ()) -> None:
        """`known` are further values to mask."""
        self.redactor = Redactor(agent, known)
        self.cwd = agent.cwd
        self.steps: list[Step] = []
        self.started: float | None = None
        self.plan = ""
        self.plan_round = 0
        self.plan_pending = False
        """The agent has proposed `plan`, and has neither had an answer nor begun to edit."""
        self.failures_in_a_row = 0
        self._progress = Progress()
        self._instructed = False
        self._calls: dict[str, tuple[Step, events.ToolCall]] = {}
        self._command: Step | None = None
        self._shown: deque[tuple[Step, str]] = deque(maxlen=20)
        """File content that the agent may have drawn on its screen. It is not masked, and never sent."""

    @property
    def rounds(self) -> int:
        """The number of the latest round. It is 0 until an instruction is seen, as at the end of a long turn."""
        return self._progress.turns if self._instructed else 0

    @property
    def position(self) -> int:
        """The highest transcript line so far."""
        return self._progress.line

    def feed(self, new: Iterable[events.Event]) -> None:
        self.redactor.learn_env_files()
        for event in new:
            self._progress.take(event)
            self.started = self.started or event.time
            if step := self._step(event):
                step.round, step.line = max(self.rounds, 1), self.position
                self.steps.append(step)
                if len(self.steps) > 2 * RECENT_STEPS + LASTING_STEPS:
                    self.steps[:-RECENT_STEPS] = _lasting(self.steps[:-RECENT_STEPS])

    def sendable_paths(self) -> set[str]:
        """The files seen in the latest steps whose content may be sent. It asks git, once."""
        paths = list(dict.fromkeys(path for step in reversed(self.steps) for path in sorted(step.paths)))
        return set(paths[:_CHECKED_PATHS]) - exposure.off_limits(self.cwd, paths[:_CHECKED_PATHS])

    def clean_screen(self, screen: str, sendable: Set[str]) -> str:
        """The agent's screen, masked, and without the rows that show a file which may not be sent."""
        barred = (text for step, text in self._shown if not step.paths <= sendable)
        lines = {start for text in barred for line in plain(text).split("\n") if len(start := line.strip()[:40]) >= 8}
        return self.redactor.clean_screen(screen, lines)

    def _step(self, event: events.Event) -> Step | None:
        match event:
            case events.Start() if event.cwd:
                self.cwd = self.cwd or event.cwd
            case events.Prompt() | events.Aside(instructs=True):
                return self._instruction(event.text)
            case events.Aside():
                return self._aside(event.text)
            case events.Reply() if event.text.strip():
                return Step(StepKind.AGENT, self._message(event.text))
            case events.Plan():
                return self._plan(event.text)
            case events.ToolCall():
                return self._call(event)
            case events.ToolResult() if event.call_id in self._calls:
                self._result(event)
            case events.TurnEnd(ending=events.Ending.INTERRUPTED):
                return Step(StepKind.NOTE, "The user interrupted the agent.")
            case events.TurnEnd(ending=events.Ending.ERROR):
                return Step(StepKind.NOTE, f"The turn ended in an error. {clip(self._message(event.detail), 300)}")
            case events.Compaction():
                return Step(StepKind.NOTE, "The agent's context was compacted, so it may have forgotten instructions.")
        return None

    def _message(self, text: str) -> str:
        return clip(self.redactor.clean(text).strip(), LONGEST_MESSAGE)

    def _instruction(self, text: str) -> Step:
        self._instructed = True
        self.plan_pending, self.failures_in_a_row = False, 0
        cleaned = self.redactor.clean(text).strip()
        return Step(StepKind.USER, clip(cleaned, LONGEST_MESSAGE), gist="\n".join(excerpts.rules(cleaned)[:8]))

    def _aside(self, text: str) -> Step | None:
        # Some agents record a `!` command and its output apart.
        if (command := self._command) and self.steps[-1] is command and not text.startswith("!"):
            steps.add_output(command, "", events.ToolResult("", events.CallOutcome.OK, text), self.redactor)
            self._may_show(command, text)
            self._command = None
            return None
        step = steps.aside(text, self.cwd, self.redactor)
        self._may_show(step, text.partition("\n")[2])
        self._command = step if text.startswith("!") else None
        return step

    def _call(self, call: events.ToolCall) -> Step:
        step = steps.begin(call, call.cwd or self.cwd, self.redactor)
        self.plan_pending &= step.kind not in (StepKind.EDITED, StepKind.RAN)
        self._calls[call.id] = step, call
        self._may_show(step, "\n".join(f"{edit.old}\n{edit.new}" for edit in call.edits))
        if len(self._calls) > _OPEN_CALLS:
            del self._calls[next(iter(self._calls))]
        return step

    def _result(self, result: events.ToolResult) -> None:
        step, call = self._calls[result.call_id]
        steps.finish(step, call, result, call.cwd or self.cwd, self.redactor)
        step.line = self.position
        self._may_show(step, result.output)
        if result.outcome is not events.CallOutcome.RUNNING:
            del self._calls[result.call_id]
            if step.kind is StepKind.RAN:
                self.failures_in_a_row = self.failures_in_a_row + 1 if step.failed else 0

    def _may_show(self, step: Step, text: str) -> None:
        if step.paths and text:
            self._shown.append((step, clip(text, 6000)))

    def _plan(self, text: str) -> Step | None:
        self.plan, self.plan_round = self.redactor.clean(text).strip(), max(self.rounds, 1)
        # An approved plan comes back as the next instruction.
        self.plan_pending = not (
            self.steps and self.steps[-1].kind is StepKind.USER and self.plan in self.steps[-1].text
        )
        return Step(StepKind.NOTE, "The agent set out a plan.") if self.plan_pending else None


def read_conversation(agent: Agent, tail_bytes: int | None = None) -> Conversation:
    """The agent's conversation so far. It is empty for an agent with no transcript."""
    conversation = Conversation(agent)
    if agent.session:
        conversation.feed(reading.events(agent.session, tail_bytes))
    return conversation


def _lasting(old: list[Step]) -> list[Step]:
    """Instructions and each round's last word. When there are too many, the opening request and rules stay longest."""
    last_words = {step.round: index for index, step in enumerate(old) if step.kind is StepKind.AGENT}
    said = [index for index, step in enumerate(old) if step.kind is StepKind.USER]
    worth = sorted([*said, *last_words.values()], key=lambda index: (index in said[:1], bool(old[index].gist), index))
    return [old[index] for index in sorted(worth[-LASTING_STEPS:])]
