"""opencode's screen."""

import re
from collections.abc import Sequence

from ait.capture.screen.rows import ScreenRow, block_start, joined
from ait.capture.screen.style import Style

_TOOL_MARKS = "$#←→"


def _failure(rows: Sequence[ScreenRow]) -> str:
    """An error has no mark. It is a barred block, like the user's, in a turn whose closing line has no duration."""
    # A toast may float at the right.
    rows = [row for row in rows if row.indent < 12]
    if rows and rows[-1].side and re.match(r"\w+Error: ", rows[-1].text):
        return rows[-1].text  # Early versions have no closing line, but name the error.
    if len(rows) < 2 or not re.match(r"▣(?!.* · (?:[\d.]+m?s\b|\d+[mh]\b|interrupted))", rows[-1].text):
        return ""
    start = block_start(rows, len(rows) - 2)
    opens_turn = start > 0 and rows[start - 1].text[0] == "▣"
    text = joined(rows[start:-1])
    if opens_turn or not rows[-2].side or text[0] in _TOOL_MARKS:
        return ""
    # Some versions report the user's own interrupt as an error.
    return "" if "operation was aborted" in text else text


SCREEN = Style(
    margin=0,
    heading="△ ",
    # In a narrow pane, a retry's message is written over the bar.
    status=r"⬝|■\S",
    sidebar=r"(?<=  )• Open ?Code \d",
    failure=_failure,
)
