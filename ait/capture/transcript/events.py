"""What happens in a conversation, in the same terms for every vendor."""

from enum import StrEnum

from msgspec import Struct


class _Event(Struct, frozen=True, kw_only=True, gc=False):
    line: int = 0
    """Where it stands in the transcript file, from 1. For a database, its place in the session."""
    time: float | None = None


class Start(_Event, frozen=True):
    """Facts about the session as a whole. A later one adds to them, as when a newer CLI has resumed it."""

    cwd: str = ""
    version: str = ""


class Prompt(_Event, frozen=True):
    """Something that the user typed."""

    text: str
    queued: bool = False
    """Typed while a turn was under way, and taken into that turn."""


class Aside(_Event, frozen=True):
    """Input that nobody typed as a prompt: a `!` command and its output, a slash command, a sub-agent's notice."""

    text: str
    instructs: bool = False
    """It gives the agent work and opens a turn, as an approved plan or a custom command does."""


class Reply(_Event, frozen=True):
    """Text that the agent showed to the user. Its reasoning is left out."""

    text: str


class Plan(_Event, frozen=True):
    text: str


class ToolKind(StrEnum):
    SHELL = "shell"
    READ = "read"
    EDIT = "edit"
    ASK = "ask"
    DELEGATE = "delegate"
    OTHER = "other"


class Edit(Struct, frozen=True, gc=False):
    """One change to one file: `old` becomes `new`. Both may hold unchanged lines."""

    path: str
    old: str = ""
    new: str = ""
    whole: bool = False
    """`new` is the file's entire content."""
    deleted: bool = False
    everywhere: bool = False
    """Every occurrence of `old` in the file is replaced."""


class ToolCall(_Event, frozen=True):
    id: str
    kind: ToolKind
    name: str
    """The vendor's name for the tool."""
    target: str = ""
    """The shell command, the path, the question or the sub-agent's task."""
    cwd: str = ""
    """Where it acted. A sub-agent may have a worktree of its own."""
    edits: tuple[Edit, ...] = ()
    actor: str = ""
    """The name of the sub-agent that made it. Empty for the agent itself."""
    extra: bool = False
    """A further act of a call that is already counted, such as the second command of one script."""


class CallOutcome(StrEnum):
    OK = "ok"
    FAILED = "failed"
    REFUSED = "refused"
    """The user or a policy said no, so nothing ran."""
    RUNNING = "running"
    """Still going. Another result for the same call may follow, with the output since."""


class ToolResult(_Event, frozen=True):
    call_id: str
    outcome: CallOutcome
    output: str = ""
    exit_code: int | None = None
    truncated: bool = False
    """The agent's CLI left part of the output out of the transcript."""
    exit_hidden: bool = False
    """A script of the model's ran the command and printed only its output, so `OK` speaks of the script alone."""


class Ending(StrEnum):
    DONE = "done"
    INTERRUPTED = "interrupted"
    ERROR = "error"


class TurnEnd(_Event, frozen=True):
    """Present only where the transcript marks it. The next prompt, or an idle agent, ends a turn too."""

    ending: Ending = Ending.DONE
    detail: str = ""


class Compaction(_Event, frozen=True):
    summary: str = ""


class Usage(_Event, frozen=True):
    model: str = ""
    context_tokens: int = 0
    context_window: int = 0


class Spent(_Event, frozen=True):
    """What the agent or a sub-agent used since the last such event, so that they add up."""

    input_tokens: int = 0
    """All that the model was sent, from its cache or not."""
    output_tokens: int = 0
    """Reasoning included."""
    cached_tokens: int = 0
    """The part of `input_tokens` that came from the cache."""
    dollars: float | None = None
    """Only where the transcript itself gives a cost."""


class Unreadable(_Event, frozen=True):
    """An entry, or part of one, that could hold an act or a reply and was not understood."""

    reason: str
    """A few words that quote none of the conversation, such as `damaged JSON`."""


Event = (
    Start | Prompt | Aside | Reply | Plan | ToolCall | ToolResult | TurnEnd | Compaction | Usage | Spent | Unreadable
)
