"""Markdown as lines. A streaming answer is rendered block by block, so that only its last block is ever redone."""

from functools import cache, lru_cache, partial
from itertools import pairwise

from textual.strip import Strip

from ait.recap.markdown import new_parser, rendered
from ait.text import plain
from ait.tui.drawing.colouring import coloured
from ait.tui.drawing.lines import BLANK, cropped
from ait.tui.drawing.theme import Ink, tones


def markdown(text: str, width: int, ink: Ink) -> list[Strip]:
    return [strip for block in blocks(text) for strip in (BLANK, *block_lines(block, width, ink))][1:]


def blocks(text: str) -> list[str]:
    return _splitter().blocks(plain(text))


@lru_cache(maxsize=256)
def block_lines(block: str, width: int, ink: Ink) -> list[Strip]:
    rows = rendered(block, width, tones(ink), partial(coloured, ink=ink))
    return [cropped(row, min(width, row.cell_len)) for row in rows]


class _Splitter:
    """Splits a text where a block, or an item of a list, starts after a blank line."""

    def __init__(self) -> None:
        self._parser = new_parser().disable("inline")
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
