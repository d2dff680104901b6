"""Facts in the few words that rows, lists, alerts and recaps all use."""

from collections.abc import Sequence

from ait.facts.turns import Tested, TurnFile
from ait.record.overlaps import Overlap
from ait.text import counted


def tests_in_words(tests: Tested, files: Sequence[TurnFile], failing: Sequence[str] = ()) -> str:
    """`failing` are the other kinds of run that failed."""
    failures = f"✗ {', '.join(failing)} failed" if failing else ""
    return " ".join(filter(None, [tests.words, failures])) or ("no code changed" if files else "no edits")


def size_of(files: Sequence[TurnFile]) -> str:
    """Lines added and removed. Where the transcript has no counts, the number of files."""
    added, removed = sum(file.added for file in files), sum(file.removed for file in files)
    if added or removed:
        return f"+{added} −{removed}"
    return counted(len(files), "file") if files else ""


def overlap_in_words(overlaps: Sequence[Overlap]) -> str:
    if not overlaps:
        return ""
    more = f" +{len(overlaps) - 1}" if len(overlaps) > 1 else ""
    return f"shares {overlaps[0].path.rpartition('/')[2]}{more}"
