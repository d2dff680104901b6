"""One turn of a conversation: what was asked, done and said. It is stored for good, so each field has a default."""

from enum import StrEnum

from msgspec import Struct, field

from ait.capture.transcript.events import Ending
from ait.concerns import Concern


class TestStatus(StrEnum):
    """What the runs since the last edit to code say about it."""

    __test__ = False  # pytest would take it for a class of tests.

    NO_CODE = "no-code"
    UNTESTED = "untested"
    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"
    """Tests ran and the transcript does not show how they ended."""

    @classmethod
    def _missing_(cls, value: object) -> "TestStatus":
        return cls.UNKNOWN


class Tested(Struct, frozen=True):
    status: TestStatus = TestStatus.NO_CODE
    passed: int = 0
    failed: int = 0
    """Both are 0 where the runner gave no count."""
    whole: bool = False
    """No path or filter narrowed the run that decides."""
    command: str = ""
    line: int = 0
    """That of the run that decides, or else of the last edit to code."""

    @property
    def words(self) -> str:
        """The text for a row. It is empty where no code was edited."""
        match self.status:
            case TestStatus.PASSED:
                return f"✓ {self.passed or 'tests'} passed"
            case TestStatus.FAILED:
                return f"✗ {self.failed or 'tests'} failed"
            case TestStatus.UNKNOWN:
                return "tests unknown"
            case TestStatus.UNTESTED:
                return "untested"
        return ""


class TurnGit(Struct, frozen=True):
    kind: str = ""
    """`commit`, `push`, `pull-request` or `merge`, which is that of a pull request."""
    succeeded: bool | None = None
    """None where the transcript does not show it."""
    ref: str = ""
    """The commit's hash, the branch that was pushed, or the pull request's address."""
    subject: str = ""
    line: int = 0


class TurnFile(Struct, frozen=True):
    """All of a turn's edits to one file. The counts leave out blank lines, and what the transcript lacks."""

    path: str = ""
    """Relative to the agent's folder, if it lies there."""
    added: int = 0
    removed: int = 0
    actor: str = ""
    """The sub-agent that changed it. Empty if the agent itself did."""


class TurnRun(Struct, frozen=True):
    """`kind` and `result` are plain text, so that a value from another release still opens."""

    kind: str = ""
    """A value of `RunKind`, such as `tests` or `lint`."""
    result: str = "unknown"
    """A value of `Result`, such as `passed` or `failed`."""
    command: str = ""
    line: int = 0
    whole: bool = False
    """No path or filter narrowed it."""
    failed: int = 0
    total: int | None = None
    quote: str = ""
    """The runner's own summary line."""
    actor: str = ""
    """The sub-agent that ran it. Empty if the agent itself did."""


class Turn(Struct, frozen=True):
    """From one prompt to the next. Work that comes before any prompt is a turn too."""

    number: int = 1
    line: int = 0
    """Where it opens in the transcript."""
    last_line: int = 0
    began: float | None = None
    ended: float | None = None
    ending: Ending | None = None
    """None while it goes on, and if it stopped with neither a mark nor a last reply."""
    prompt: str = ""
    """With whatever the user typed while it was under way."""
    closing: str = ""
    """What the agent said after its work."""
    files: tuple[TurnFile, ...] = ()
    runs: tuple[TurnRun, ...] = ()
    tests: Tested = Tested()
    git: tuple[TurnGit, ...] = ()
    asks: str = ""
    """The question to the user with which the closing words end, if they do."""
    tokens: int = 0
    """Sent and received, with those from the cache."""
    cost: float | None = None
    """In US dollars. None where the transcript does not say."""
    seconds_asking: float = 0.0
    """How long the agent's questions waited for an answer."""
    write_spans: tuple[tuple[float, float | None], ...] = ()
    """When commands ran that may write files, merged and in order. One that still runs has no end."""
    folders: tuple[str, ...] = field(default=(), name="folder_ids")
    """Where commands ran: relative to the agent's folder, if they lie there."""
    concerns: tuple[Concern, ...] = ()
    """Those first raised in it that stood at its end."""
