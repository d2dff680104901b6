"""Syntax colour, in a theme's own colours."""

from functools import lru_cache

from rich.style import Style
from rich.syntax import ANSISyntaxTheme, Syntax
from rich.text import Text

from ait.tui.drawing.theme import Ink

_LANGUAGES = {"h": "c", "hpp": "cpp", "cc": "cpp", "yml": "yaml", "mjs": "js", "cjs": "js", "pyi": "py", "kt": "kotlin"}
"""Endings that are not also a name for their language."""


def coloured(code: str, language: str, ink: Ink) -> Text:
    """`language` is a name or a file's ending."""
    return _painter(language.lower(), ink).highlight(code)


@lru_cache(maxsize=64)
def _painter(language: str, ink: Ink) -> Syntax:
    styles: dict[tuple[str, ...], Style] = {
        ("Comment",): ink.dim,
        ("Generic", "Heading"): ink.strong,
        ("Generic", "Subheading"): ink.strong,
        ("Generic", "Inserted"): ink.good,
        ("Generic", "Deleted"): ink.bad,
        **dict.fromkeys([("Keyword",), ("Operator", "Word"), ("Name", "Decorator")], ink.accent),
        **dict.fromkeys([("Name", kind) for kind in ("Function", "Class", "Builtin", "Tag")], ink.busy),
        ("Literal",): ink.warn,
    }
    lexer = Syntax("", _LANGUAGES.get(language, language or "text")).lexer
    return Syntax("", lexer or "text", theme=ANSISyntaxTheme(styles))
