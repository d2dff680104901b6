"""An edit as a diff with the code around it. A transcript's own edit is often one line, too little to judge."""

import difflib
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ait.bounded import remember
from ait.capture.repo import files
from ait.capture.transcript.events import Edit

CONTEXTS = (3, 15)
"""Unchanged lines on each side, in the narrow diff and in the wide one."""

_KEPT_FILES = 100
# Far more than is shown, so that masking sees the whole of a key that reaches into the lines that are.
_AROUND = 5000
_MOST_COMPARED = 2000


class FileTexts:
    """What the agent has read and written of each file. It is not masked."""

    def __init__(self) -> None:
        self._texts: dict[str, list[str]] = {}

    def read(self, path: str, output: str) -> None:
        text = re.sub(r"(?m)^ *\d+(?:→|\t|[|:] ?)", "", output[: files.MAX_FILE_BYTES])
        remember(self._texts, path, [text, *self._texts.get(path, [])[:3]], _KEPT_FILES)

    def apply(self, edit: Edit, path: str) -> Edit | None:
        """The edit with its surroundings as they were then, if the agent had seen them."""
        texts = self._texts.pop(path, [])
        known = next((text for text in texts if edit.old and edit.old in text), None)
        changed = [text.replace(edit.old, edit.new, -1 if edit.everywhere else 1) for text in texts if edit.old]
        remember(self._texts, path, [edit.new] if edit.whole else changed, _KEPT_FILES)
        return None if edit.whole or known is None else _placed(edit, known, edit.old)


def in_working_tree(edit: Edit, path: str, folder: str) -> Edit:
    """The edit with its surroundings as they are now, if its lines still stand, once, in a file under `folder`."""
    if folder and edit.new.strip() and not edit.whole and not files.leads_outside(Path(path), Path(folder)):
        with suppress(files.UnreadableError):
            if (text := files.read_text(Path(path))).count(edit.new) == 1:
                return _placed(edit, text, edit.new)
    return edit


def diffs(before: str, after: str) -> tuple[str, ...]:
    """One for each of `CONTEXTS`, with `@@` between the hunks."""
    old, new = before.splitlines(), after.splitlines()
    for _ in range(2):  # Drop the unchanged lines from one end, turn round, and do it again.
        same = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
        far = max(same - CONTEXTS[-1], 0)
        old, new = old[far:][::-1], new[far:][::-1]
    if min(len(old), len(new)) > _MOST_COMPARED:  # Comparing is quadratic.
        return ("\n".join([*(f"-{line}" for line in old), *(f"+{line}" for line in new)]),) * len(CONTEXTS)
    hunks = (list(difflib.unified_diff(old, new, n=context))[3:] for context in CONTEXTS)
    return tuple("\n".join("@@" if line.startswith("@@") else line for line in lines) for lines in hunks)


def _placed(edit: Edit, text: str, part: str) -> Edit:
    before, _, after = text.partition(part)
    before, after = before[-_AROUND:], after[:_AROUND]
    if len(before) == _AROUND:
        before = before.partition("\n")[2]
    if len(after) == _AROUND:
        after = after.rpartition("\n")[0]
    return Edit(edit.path, f"{before}{edit.old}{after}", f"{before}{edit.new}{after}")
