"""Edits that are written as a patch. Any CLI that runs OpenAI's models meets their format."""

import re

from ait.capture.transcript.events import Edit

_SIDES = {sign: re.compile(f"\n[ {sign}](.*)") for sign in "+-"}


def patch_edits(patch: str) -> tuple[Edit, ...]:
    """The edits in the `*** Begin Patch` format that OpenAI's models write: one for each hunk."""
    edits: list[Edit] = []
    pieces = re.split(r"\n\*\*\* (Add|Update|Delete) File: (.*)", "\n" + patch)
    for action, path, body in zip(pieces[1::3], map(str.strip, pieces[2::3]), pieces[3::3], strict=True):
        if action == "Delete":
            edits.append(Edit(path, deleted=True))
        elif action == "Add":
            edits.append(Edit(path, new=_side(body, "+"), whole=True))
        else:
            moved = re.match(r"\n\*\*\* Move to: (.*)", body)
            edits += hunk_edits(moved[1].strip() if moved else path, body)
    return tuple(edits)


def hunk_edits(path: str, diff: str) -> list[Edit]:
    """One edit for each `@@` hunk of a diff of one file."""
    sides = ((_side(hunk, "-"), _side(hunk, "+")) for hunk in re.split(r"\n@@.*", "\n" + diff) if hunk)
    return [Edit(path, old, new) for old, new in sides if old != new] or [Edit(path)]


def _side(hunk: str, sign: str) -> str:
    lines = _SIDES[sign].findall("\n" + hunk)
    return "\n".join([*lines, ""])
