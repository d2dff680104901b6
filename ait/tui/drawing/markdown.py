"""Markdown as lines. A streaming answer is rendered block by block, so that only its last block is ever redone."""

from functools import cache, lru_cache
from itertools import pairwise
from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown
from rich.style import Style
from rich.syntax import Syntax
from rich.theme import Theme
from textual.strip import Strip

from ait.text import plain
from ait.tui.drawing.lines import BLANK, wrapped
from ait.tui.drawing.theme import Ink


def markdown(text: str, width: int, ink: Ink) -> list[Strip]:
    lines: list[Strip] = []
    for block in _splitter().blocks(plain(text)):
        lines += [BLANK, *_rendered(block, width, ink)]
    return lines[1:]


class _Splitter:
    """Splits a text where a block, or an item of a list, starts after a blank line."""

    def __init__(self) -> None:
        self._parser = MarkdownIt().enable("table").disable("inline")
        self._text = ""
        self._settled: list[str] = []
        """The last text's blocks that more text cannot change. A stream is parsed only from there on."""

    def blocks(self, text: str) -> list[str]:
        known = "".join(f"{block}\n" for block in self._settled)
        settled, rest = (self._settled, text[len(known) :]) if text.startswith(self._text) else ([], text)
        rows = rest.split("\n")
        starts = {
            token.map[0]
            for token in self._parser.parse(rest)
            if token.map and token.level == (1 if token.type == "list_item_open" else 0)
        }
        cuts = [0, *sorted(row for row in starts if row and not rows[row - 1].strip() and rows[row][:1].strip())]
        blocks = [*settled, *("\n".join(rows[start:end]) for start, end in pairwise([*cuts, len(rows)]))]
        # The last block's first line may be unfinished, and turn out to belong to the block before.
        self._text, self._settled = text, blocks[:-2]
        return [block for block in blocks if block.strip()]


@cache
def _splitter() -> _Splitter:
    return _Splitter()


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
