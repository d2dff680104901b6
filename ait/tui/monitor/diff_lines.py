"""What the diff view shows, in sections: an opening, each file's stretches, and a closing on what is left out."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from ait.monitor.diff import Diff, FileDiff
from ait.recap.folding import fold
from ait.text import one_line
from ait.tui.drawing.lines import BLANK, OnDemand, cropped, joined, line, wrapped
from ait.tui.drawing.patch import patch_lines, stretches
from ait.tui.drawing.theme import Ink

_OTHERS = "Not changed by this agent"
_MOST_COMMITS = 8
DiffSection = tuple[int, int]
"""The index of a file, and of a stretch of its patch. The opening is file -1, and the closing follows the last."""


def sections(diff: Diff) -> list[DiffSection]:
    files = [(index, stretch) for index, file in enumerate(diff.files) for stretch in range(stretches(file.patch))]
    return [(-1, 0), *files, *[(len(diff.files), 0)] * bool(diff.others or diff.left_out)]


def section_lines(diff: Diff, section: DiffSection, width: int, ink: Ink) -> Sequence[Strip]:
    index, stretch = section
    if index < 0:
        return _opening(diff, width, ink)
    if index == len(diff.files):
        others = _listed(_OTHERS, diff.others, ink.dim, width, ink)
        return [*others, *_listed("Left out", diff.left_out, ink.dim, width, ink)]
    file = diff.files[index]
    head = [] if stretch else _title(file, width, ink)
    body = patch_lines(file.path, file.patch, stretch, width, ink)
    end = len(head) + len(body)
    gap = stretch + 1 == stretches(file.patch)
    return OnDemand(end + gap, lambda y: head[y] if y < len(head) else body[y - len(head)] if y < end else BLANK)


def _title(file: FileDiff, width: int, ink: Ink) -> list[Strip]:
    title = Text.assemble((one_line(file.path), ink.accent + ink.strong), "  ", (one_line(file.note), ink.dim))
    rows = [
        cropped(Text.assemble(("  " if number else "▸ ", ink.accent), row), width)
        for number, row in enumerate(fold(title, width - 2))
    ]
    if file.shared_with:
        warning = f"Also changed by {', '.join(file.shared_with)}, whose edits may be among these."
        rows += wrapped(Text(one_line(warning), ink.warn), width, Text("  "))
    return [strip.adjust_cell_length(width).apply_style(ink.selected) for strip in rows]


def _opening(diff: Diff, width: int, ink: Ink) -> list[Strip]:
    size = _size(sum(file.added for file in diff.files), sum(file.removed for file in diff.files), ink)
    texts = [Text.assemble(one_line(diff.overview), "  ", size)]
    if (earlier := len(diff.commits) - _MOST_COMMITS) > 0:
        texts.append(Text(f"Earlier commits: {earlier}", ink.dim))
    texts += (Text(f"Commit: {one_line(subject)}", ink.dim) for subject in diff.commits[-_MOST_COMMITS:])
    lines = [strip for text in texts for strip in wrapped(text, width)]
    return [*lines, BLANK, *_listed("Not read", diff.unread, ink.warn, width, ink)]


def _listed(heading: str, items: Sequence[str], tone: Style, width: int, ink: Ink) -> list[Strip]:
    if not items:
        return []
    text = Text("\n".join(map(one_line, items)), tone)
    return [*wrapped(Text(heading, ink.strong), width), *wrapped(text, width, Text("  ")), BLANK]


def file_list(diff: Diff, current: int, width: int, ink: Ink) -> OnDemand:
    """The agent's files, and under them those of others."""

    def draw(index: int) -> Strip:
        if index >= len(diff.files):
            other = index - len(diff.files) - 1
            text = Text(f" {_OTHERS}", ink.dim) if other < 0 else Text(f"   {one_line(diff.others[other])}", ink.faint)
            return line(text, width)
        strip = _entry(diff.files[index], index == current, width, ink)
        return strip.apply_style(ink.selected) if index == current else strip

    return OnDemand(list_height(diff), draw)


def list_height(diff: Diff) -> int:
    return len(diff.files) + len(diff.others) + bool(diff.others)


def _entry(file: FileDiff, is_current: bool, width: int, ink: Ink) -> Strip:
    size = Text.assemble(_size(file.added, file.removed, ink), " ")
    folder, slash, name = one_line(file.path).rpartition("/")
    folder, room = folder + slash, width - size.cell_len - 4 - cell_len(name)
    if len(folder) > room:  # The end of a path says most.
        folder = f"…{folder[len(folder) - room + 1 :]}" if room > 1 else ""
    marks = {"new": ("A ", ink.good), "deleted": ("D ", ink.bad), "renamed": ("R ", ink.busy)}
    mark = marks.get(file.note.partition(" ")[0].rstrip(","), ("M ", ink.faint))
    return line(
        Text.assemble(
            ("▌" if is_current else " ", ink.accent),
            mark,
            (folder, ink.dim),
            (name, ink.warn if file.shared_with else ""),
        ),
        width,
        size,
    )


def _size(added: int, removed: int, ink: Ink) -> Text:
    return joined(
        [Text(f"+{added}" if added else "", ink.good), Text(f"−{removed}" if removed else "", ink.bad)], Text(" ")
    )
