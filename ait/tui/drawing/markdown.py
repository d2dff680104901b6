"""Markdown as lines. A streaming answer is rendered block by block, so that only its last block is ever redone."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import ClassVar

from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown
from rich.style import Style
from rich.syntax import Syntax
from rich.theme import Theme
from textual.strip import Strip

from ait.text import plain
from ait.tui.drawing.lines import BLANK, wrapped
from ait.tui.drawing.theme import Ink

_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})")


def markdown(text: str, width: int, ink: Ink) -> list[Strip]:
    lines: list[Strip] = []
    for block in _blocks(plain(text)):
        lines += [BLANK, *_rendered(block, width, ink)]
    return lines[1:]


def _blocks(text: str) -> Iterator[str]:
    """Split where a blank line is followed by an unindented one, outside code fences."""
    block: list[str] = []
    fence = ""
    for row in text.strip("\n").split("\n"):
        if not fence and block and not block[-1].strip() and row[:1].strip():
            yield "\n".join(block)
            block = []
        if match := _FENCE.match(row):
            fence = match[1] if not fence else "" if match[1].startswith(fence) else fence
        block.append(row)
    if any(block):
        yield "\n".join(block)


@lru_cache(maxsize=256)
def _rendered(block: str, width: int, ink: Ink) -> list[Strip]:
    lines = wrapped(_Document(block, ink), width)
    filled = [index for index, strip in enumerate(lines) if strip.text.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []


class _Heading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.text  # Flush left: Rich would centre it.


class _Code(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Syntax(code, self.lexer_name, theme=self.theme, word_wrap=True, padding=(0, 0, 0, 2))


class _Document(Markdown):
    elements: ClassVar = {**Markdown.elements, "heading_open": _Heading, "fence": _Code, "code_block": _Code}

    def __init__(self, text: str, ink: Ink) -> None:
        # A link shows its address as text. As a terminal hyperlink, a model could hide where it leads.
        super().__init__(text, code_theme="ansi_dark" if ink.dark else "ansi_light", hyperlinks=False)
        self._ink = ink
        for token in self.parsed:
            for part in (token, *(token.children or ())):
                part.content = plain(part.content)  # An entity such as `&#x202e;` has only now become a character.
                # Rich drops HTML, and with it words such as `Vec<String>`.
                if part.type == "html_inline":
                    part.type = "text"
                elif part.type == "html_block":
                    part.type = "code_block"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        with console.use_theme(_styles(self._ink)):
            yield from super().__rich_console__(console, options)


@cache
def _styles(ink: Ink) -> Theme:
    styles = {f"h{level}": ink.strong + (ink.accent if level < 3 else Style()) for level in range(1, 7)}
    styles |= {"code": ink.busy, "code_block": Style(), "block_quote": ink.dim, "hr": ink.faint, "list": Style()}
    styles |= {"item.bullet": ink.accent, "item.number": ink.accent, "link": ink.accent, "link_url": ink.dim}
    styles |= {"table.border": ink.faint, "table.header": ink.strong}
    return Theme({f"markdown.{name}": style for name, style in styles.items()})
