"""Markdown as rows of text.

Not Rich's own, which drops HTML such as `Vec<String>`, cuts a table's cells, and joins the lines of a message.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from rich.style import Style
from rich.text import Text

from ait.patterns import regex
from ait.recap.folding import fold
from ait.recap.tones import CODE, Tone
from ait.text import plain

Colour = Callable[[str, str], Text]
"""From code and the name of its language."""
_GAP = 2
_WORD_END = regex(r"[A-Za-z0-9/)]")
# CommonMark wants a space beside bold that begins or ends with punctuation, and Chinese and Japanese write none.
_BOLD_AMONG_IDEOGRAPHS = regex(r"\*\*(?=[^*]*[\u3000-\uffef])([^*]+)\*\*")
# Where tmux calls itself `screen`, it shows italics in reverse.
_EMPHASES = {"em": Style(underline=True), "strong": Style(bold=True), "s": Style(strike=True)}


def new_parser() -> MarkdownIt:
    # A link's definition would be drawn as nothing, and HTML is text to us.
    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("reference")


_parser = cache(new_parser)


def rendered(text: str, width: int | None, styles: Mapping[Tone, Style], colour: Colour | None = None) -> list[Text]:
    """With no width nothing is folded."""
    page = _Page(plain(text), width, styles, colour)
    page.lay_out()
    return page.rows


class _Page:
    def __init__(self, text: str, width: int | None, styles: Mapping[Tone, Style], colour: Colour | None) -> None:
        self.rows: list[Text] = []
        self._text, self._width, self._styles, self._colour = text, width, styles, colour
        self._source = text.split("\n")
        self._margins: list[tuple[Text, Text]] = []
        """For each open item or quote, what goes before its next row and before the later ones."""

    def lay_out(self) -> None:
        tokens, styles = iter(_parser().parse(self._text)), self._styles
        for token in tokens:
            match token.type:
                case "list_item_open":
                    mark = f"{token.info}. " if token.info else "• "
                    self._margins.append((Text(mark, styles[Tone.ACCENT]), Text(" " * len(mark))))
                case "blockquote_open":
                    self._margins.append((bar := Text("▏ ", styles[Tone.DIM]), bar))
                case "list_item_close" | "blockquote_close":
                    if self._margins[-1][0] is not self._margins[-1][1]:  # An item that is only its number.
                        self._add(token, [Text()])
                    self._margins.pop()
                case "heading_open":
                    words = self._inline(next(tokens))
                    words.stylize(
                        styles[Tone.STRONG] + styles[Tone.ACCENT if token.tag in ("h1", "h2") else Tone.PLAIN]
                    )
                    self._add(token, fold(words, self._room))
                case "inline":
                    self._add(token, fold(self._inline(token), self._room))
                case "fence" | "code_block":
                    self._add(token, self._code(token.content.rstrip().expandtabs(4), token.info.partition(" ")[0]))
                case "hr":
                    self._add(token, [Text("─" * min(self._room or 20, 20), styles[Tone.DIM])])
                case "table_open":
                    self._add(token, list(self._table(self._cells(tokens))))

    @property
    def _room(self) -> int | None:
        indent = sum(len(margin) for margin, _ in self._margins)
        return self._width and self._width - min(indent, self._width // 2)

    def _add(self, token: Token, rows: Sequence[Text]) -> None:
        if self.rows and token.map and not self._source[token.map[0] - 1].strip("> \t"):
            self.rows.append(Text())
        for row in rows:
            if self._margins:
                margin = Text.assemble(*(first for first, _ in self._margins))
                if self._width and len(margin) > self._width // 2:
                    margin = margin[len(margin) - self._width // 2 :]
                row = Text.assemble(margin, row)
                self._margins = [(later, later) for _, later in self._margins]
            self.rows.append(row)

    def _inline(self, token: Token) -> Text:
        text, styles = Text(), self._styles
        opened: list[tuple[int, Token | None]] = []
        for part in token.children or ():
            if part.nesting > 0:
                # As in `__init__.py` and `2*3*4`, whose marks are meant as they stand.
                is_literal = part.markup.startswith("_") or (part.markup == "*" and _WORD_END.match(text.plain[-1:]))
                opened.append((len(text), None if is_literal else part))
                text.append(part.markup if is_literal else "")
            elif part.nesting < 0:
                start, opening = opened.pop()
                if opening is None:
                    text.append(part.markup)
                    continue
                text.stylize(_EMPHASES.get(part.tag, styles[Tone.ACCENT]), start)
                if part.tag == "a" and opening.markup != "autolink":
                    self._add_address(text, str(opening.attrs["href"]), text.plain[start:])
            elif part.type.endswith("break"):
                text.append("\n")
            elif part.type == "text" and "**" in part.content:
                for index, words in enumerate(_BOLD_AMONG_IDEOGRAPHS.split(plain(part.content).expandtabs(4))):
                    text.append(words, _EMPHASES["strong"] if index % 2 else None)
            else:
                # An entity such as `&#x202e;` has only now become a character.
                text.append(plain(part.content).expandtabs(4), styles[CODE] if part.type == "code_inline" else None)
                if part.type == "image":
                    self._add_address(text, str(part.attrs["src"]), "")
        return text

    def _add_address(self, text: Text, address: str, label: str) -> None:
        """As text. In a terminal's hyperlink, a model could hide where it leads."""
        if address != label:
            text.append(f" ({plain(address)})", self._styles[Tone.DIM])

    def _code(self, code: str, language: str) -> list[Text]:
        text = self._colour(code, language) if self._colour else Text.assemble((code, self._styles[CODE]))
        text.rstrip()
        return [Text.assemble("  ", row) for row in fold(text, self._room and self._room - 2)]

    def _cells(self, tokens: Iterator[Token]) -> list[list[Text]]:
        table: list[list[Text]] = []
        while (token := next(tokens)).type != "table_close":
            if token.type == "tr_open":
                table.append([])
            elif token.type == "inline":
                table[-1].append(self._inline(token))
        return table

    def _table(self, table: list[list[Text]]) -> Iterator[Text]:
        heads, dim = table[0], self._styles[Tone.DIM]
        widths = [max(cell.cell_len for cell in column) for column in zip(*table, strict=True)]
        if self._room and not (widths := _narrowed(widths, self._room - _GAP * (len(widths) - 1))):
            for number, cells in enumerate(table[1:] or [[Text()] * len(heads)]):
                yield from [Text()] * bool(number)
                for head, cell in zip(heads, cells, strict=True):
                    yield from fold(Text.assemble((f"{head.plain}: " if head else "", dim), cell), self._room)
            return
        for head in heads:
            head.stylize(self._styles[Tone.STRONG])
        for cells in (heads, [Text("─" * width, dim) for width in widths], *table[1:]):
            folded = [fold(cell, width) for cell, width in zip(cells, widths, strict=True)]
            for y in range(max(map(len, folded))):
                row = Text()
                for rows, width in zip(folded, widths, strict=True):
                    part = rows[y] if y < len(rows) else Text()
                    row.append_text(part).append(" " * (width + _GAP - part.cell_len))
                row.rstrip()
                yield row


def _narrowed(widths: list[int], room: int) -> list[int]:
    """The widest columns give way. Empty if they would be too narrow to read."""
    for most in range(min(max(widths), room), 0, -1):
        if sum(min(width, most) for width in widths) <= room:
            return [min(width, most) for width in widths] if most >= min(16, max(widths)) else []
    return []
