"""Where one agent's screen departs from the common shape."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from ait.capture.agent import State
from ait.capture.screen.rows import ScreenRow


class Style(Struct, frozen=True):
    """The defaults read an agent that we know nothing about. Patterns stay text until they are used."""

    margin: int | None = None
    """How far its status line is indented at most. Replies are indented further, which tells a quoted one apart.

    Giving it also says that a large frame with no mark is not its prompt, and that users may write its footer.
    """
    overlays: bool = True
    """Whether a dialog may be drawn while the prompt stays in view."""
    floating: str = r"[A-Z][\w ]{2,30}\w {12,}esc(?:  |$)"
    """The pattern of such a dialog's title. By default the key that closes it stands at its far right."""
    line_prompt: str = ""
    """The pattern of its prompt, if it prints line by line, and has no prompt but that one."""
    hides_prompt: bool = False
    """Whether it takes its prompt away while it works, in some versions at least."""
    heading: str = ""
    """The pattern of a row that only a live dialog has, for one whose answers may not be on the screen."""
    status: str = ""
    """The pattern of a status line of its own that the margin would rule out, or that is in its footer."""
    sidebar: str = ""
    """The pattern of a text near the bottom that starts at the left edge of a side panel."""
    error: str = ""
    """The pattern of an error message of its own that has no mark, and any amount of detail after it."""
    failure: Callable[[Sequence[ScreenRow]], str] | None = None
    """Given the conversation, the error that ended it."""
    unfinished: Callable[[Sequence[ScreenRow]], bool] | None = None
    """Given the conversation, whether its last turn lacks the line that closes one."""
    streams_unseen: bool = False
    """Whether it can look idle while it writes, with a transcript that records every turn's end."""
    titles: tuple[tuple[str, State], ...] = (("[⠁-⣿] ", State.WORKING),)
    """Patterns for the start of the pane's title, each with the state that it stands for."""
