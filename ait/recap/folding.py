"""Folding text to a width."""

from itertools import pairwise

from rich.cells import cell_len, chop_cells
from rich.text import Text


def fold(text: Text, width: int | None) -> list[Text]:
    """With no width, only its own line breaks part it."""
    whole = text.plain
    if "\n" not in whole and not (width and cell_len(whole) > width):
        return [text]
    cuts, start = [], 0
    for line in whole.split("\n"):
        for first, end in spans(line, width) if width else [(0, len(line))]:
            cuts += [start + first, start + first + len(line[first:end].rstrip())]
        start += len(line) + 1
    return list(text.divide(cuts))[1::2]


def spans(line: str, width: int) -> list[tuple[int, int]]:
    """Where each row of a line starts and ends. Only a word that is too long for any row is split."""
    cuts, width = [0], max(2, width)
    while True:
        ahead = line[cuts[-1] : cuts[-1] + 4 * width]  # Marks that combine take no room.
        fits = min(width, len(ahead)) if ahead.isascii() else len(next(iter(chop_cells(ahead, width)), ahead))
        if cuts[-1] + fits >= len(line):
            return list(pairwise([*cuts, len(line)]))
        word = ahead.rfind(" ", 0, fits + 1) + 1
        moves_whole = ahead[:word].strip() and cell_len(ahead[word:].partition(" ")[0]) <= width
        cuts.append(cuts[-1] + (word if moves_whole else max(1, fits)))
        if cuts[-1] == len(line):
            return list(pairwise(cuts))
