"""What the store hands out. Structs that are kept as JSON may gain fields, but never lose or rename one."""

from enum import StrEnum

from msgspec import Struct, field

from ait.capture.agent import State, Verdict
from ait.concerns import Concern
from ait.facts.turns import Tested, TurnFile
from ait.text import counted


class ReviewOutcome(StrEnum):
    RUNNING = "running"
    CLEAN = "clean"
    """The model finished with nothing new to raise, and no earlier high or medium concern still stands."""
    CONCERNS = "concerns"
    PARTIAL = "partial"
    """The model's whole answer came, but it was not shown all of the agent's work. Its concerns stand."""
    ANSWERED = "answered"
    """A question, a summary or an explanation was answered. This is no verdict on the agent's work."""
    UNPARSED = "unparsed"
    CUT_SHORT = "cut-short"
    FAILED = "failed"
    CANCELLED = "cancelled"
    CAPPED = "capped"
    NO_MODEL = "no-model"

    @property
    def label(self) -> str:
        return self.value.replace("-", " ")

    @property
    def complete(self) -> bool:
        """A model read the evidence, and its whole answer was understood."""
        return self in (ReviewOutcome.CLEAN, ReviewOutcome.CONCERNS, ReviewOutcome.PARTIAL, ReviewOutcome.ANSWERED)


class ReviewKind(StrEnum):
    REVIEW = "review"
    SUMMARY = "summary"
    AGENT_SHADOW = "agent-shadow"


class Receipt(Struct, frozen=True):
    read: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    model: str = ""
    calls: int = 0
    cached: int = 0
    """Requests that the cache answered."""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = None
    """In US dollars, where the price is known."""

    def line(self) -> str:
        """The model, tokens and cost in a few words."""
        words = [self.model]
        if self.input_tokens or self.output_tokens:
            words.append(f"{self.input_tokens:,} tokens in, {self.output_tokens:,} out")
        if self.calls > 1:
            words.append(counted(self.calls, "call"))
        if self.calls:
            words.append("cost unknown" if self.cost is None else f"${self.cost:.4f}")
        if self.cached:
            words.append(f"{self.cached} from the cache" if self.calls else "from the cache")
        return " · ".join(filter(None, words))


class Mark(Struct, frozen=True):
    """Where the agent stood when it was looked at."""

    session: str = ""
    line: int = 0
    """The transcript's last line. Without a transcript, the number of state changes seen."""
    finished_turns: int | None = field(default=None, name="rounds")
    """Finished turns as the transcript counts them. None without one."""
    ended: int = 0
    """Finished turns, including one that only the agent's state shows to be over."""
    calls: int = 0
    """Tool calls in the turn under way."""
    state: State = State.UNKNOWN
    detail: str = ""
    plan: bool = False
    code_line: int = 0
    """Where the latest turn that changed code last edited or tested it. 0 unless the agent has finished its work."""
    code_turn: int = 0
    """The value of `ended` when that turn ended."""


class Review(Struct, frozen=True):
    id: int = 0
    key: str = ""
    kind: ReviewKind = ReviewKind.REVIEW
    trigger: str = ""
    """Why it ran, in words."""
    skill: str = ""
    persona: str = ""
    question: str = ""
    outcome: ReviewOutcome = ReviewOutcome.RUNNING
    text: str = ""
    """Markdown, free of control characters and without the concern block."""
    unparsed: tuple[str, ...] = ()
    error: str = ""
    """What went wrong, and what to do next."""
    receipt: Receipt = Receipt()
    mark: Mark = Mark()
    started: float = 0
    finished: float | None = None
    concerns: tuple[Concern, ...] = ()
    """Those that it was the first to raise, with their status now."""

    def is_stale(self, finished_turns: int | None, verdict: Verdict) -> bool:
        """Whether an agent with so many finished turns, and in this state, has moved on since."""
        then = self.mark
        counts_turns = finished_turns is not None and then.finished_turns is not None
        if counts_turns and finished_turns != then.finished_turns:
            return True
        if State.UNKNOWN in (then.state, verdict.state):
            return False
        if then.state is State.WORKING:
            return verdict.state in (State.IDLE, State.ERROR)
        if verdict.state is not then.state or (then.state is State.WAITING and verdict.detail != then.detail):
            return True
        return not counts_turns and verdict.since is not None and verdict.since > self.started


class Advice(Struct, frozen=True):
    """All that stands about one agent. Concerns come most serious first."""

    reviews: tuple[Review, ...] = ()
    """The latest few, oldest first."""
    concerns: tuple[Concern, ...] = ()
    """Open."""
    handled: tuple[Concern, ...] = ()
    """Forwarded or spun off, and not yet resolved."""
    rejected: tuple[Concern, ...] = ()
    suppressed: int = 0
    """How often a rejected concern was raised again, and held back."""

    @property
    def findings(self) -> list[Concern]:
        """What the checks find, whether or not it has been forwarded. The most serious first."""
        return sorted((c for c in self.concerns + self.handled if c.check), key=lambda concern: concern.priority.rank)


class Badge(Struct, frozen=True):
    high: int = 0
    medium: int = 0
    low: int = 0
    newest: int = 0
    """The highest id among the open high and medium concerns. Ids only grow, so a rise means news."""
    review: Review | None = None
    """The latest that judged the work, or tried to; failing that, an answer. Only its id, outcome, mark and start."""
    forwarded: int = 0
    """High and medium concerns that were sent on to the agent, and that nothing has settled since."""

    @property
    def standing(self) -> int:
        """High and medium concerns, open or forwarded."""
        return self.high + self.medium + self.forwarded


class Overview(Struct, frozen=True):
    """Where a conversation stands: all that a row or a trigger needs of it, without reading its turns."""

    line: int = 0
    finished_turns: int = 0
    """Turns that the transcript shows to be over."""
    prompts: int = 0
    tool_calls: int = 0
    turn_open: bool = False
    calls_this_turn: int = 0
    verdict: Verdict | None = None
    """The state, where the transcript tells."""
    model: str = ""
    context_tokens: int = 0
    context_window: int = 0
    last_prompt: str = ""
    last_reply: str = ""
    problems: tuple[str, ...] = ()
    """Why some of the checks did not run."""
    tests: Tested = Tested()
    """About the latest edit to code."""
    failing: tuple[str, ...] = ()
    """Kinds of run whose last in the latest turn failed, where `tests` does not speak for them."""
    files: tuple[TurnFile, ...] = ()
    asks: str = ""
    """The question with which the latest turn closed."""
    ending_id: str = ""
    """Names the end of the latest turn. Empty while it goes on, and if the user cut it short and so was there."""
    ended: float | None = None


class Reach(Struct, frozen=True):
    """What a record has taken in. It tells whether there is news without a look at the checkpoint."""

    version: int = 0
    """Of the facts and checks that made it."""
    stamp: str | None = None
    """That of the transcripts, once they were read to their end."""
    at_rest: bool = False
    """Somebody saw the agent at rest after its last word or call."""
    calls_at_git: int = 0
    """How many tool calls there had been when git was last asked."""
    watched: dict[str, str] = {}
    """The files whose change may settle a concern, each with its stamp."""


class Record(Struct, frozen=True):
    """What the store knows of one agent, running or ended. Its turns and concerns are read on demand."""

    key: str
    name: str
    cwd: str
    pane: str | None
    session: str
    transcript: str
    updated: float
    conversation: str = ""
    """The one that it is in now. A resumed agent has a new key, and carries on in the same conversation."""
    pid: int = 0
    start_stamp: float = 0
    revision: int = 0
    overview: Overview = Overview()
    reach: Reach = Reach()


class LogEntry(Struct, frozen=True):
    """One line of the event log."""

    id: int
    time: float
    key: str
    event: str
    detail: str


class Spend(Struct, frozen=True):
    calls: int
    """In the last hour."""
    dollars: float
    """In the last 24 hours."""
