"""What a screen says when something fails."""

from ait import log
from ait.errors import AitError
from ait.text import plain


def explain(doing: str, error: BaseException) -> str:
    """One message for the user. A fault that ait did not expect also goes to the log."""
    if isinstance(error, AitError):
        return plain(str(error))
    hint = " If ait was upgraded or moved, start it again." if isinstance(error, ImportError) else ""
    return log.fault(doing, error) + hint
