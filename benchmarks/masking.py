"""Both sides of masking: how many of a public scanner's test secrets it hides, and how much real code it spoils.

    python benchmarks/masking.py secrets FOLDER...       # copies of gitleaks and detect-secrets
    python benchmarks/masking.py code LABELS TRANSCRIPTS

`--baseline PYTHON` measures release 0.1.0 as well, in the interpreter that has it installed.
"""

import argparse
import json
import subprocess
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import field
import scanner_vectors

from ait.capture.repo.files import is_private
from ait.capture.transcript import reading
from ait.capture.transcript.events import Event, ToolCall
from ait.errors import AitError
from ait.privacy.masking import mask

Masker = Callable[[list[str]], tuple[list[str], float]]

_BASELINE = """
import json, sys, time
from ait.shadow.privacy.masking import mask
texts, began = json.load(sys.stdin), time.process_time()
json.dump([[mask(text, ()) for text in texts], time.process_time() - began], sys.stdout)
"""
_TELLING = 8
"""A secret counts as hidden if no stretch of this length is left of its second half, where no prefix is."""


def current(texts: list[str]) -> tuple[list[str], float]:
    began = time.process_time()
    return [mask(text, ()) for text in texts], time.process_time() - began


def baseline(python: str, texts: list[str]) -> tuple[list[str], float]:
    return json.loads(subprocess.check_output([python, "-P", "-c", _BASELINE], input=json.dumps(texts), text=True))


def is_hidden(secret: str, masked: str) -> bool:
    starts = range(min(len(secret) // 2, max(0, len(secret) - _TELLING)), max(1, len(secret) - _TELLING + 1))
    return not any(secret[start : start + _TELLING] in masked for start in starts)


def secrets(options: argparse.Namespace, maskers: dict[str, Masker]) -> None:
    for folder in options.folders:
        for group, vectors in scanner_vectors.read(folder).items():
            for name, masker in maskers.items():
                masked, _ = masker([text for text, _ in vectors])
                hidden = sum(is_hidden(secret, text) for (_, secret), text in zip(vectors, masked, strict=True))
                print(f"{folder.name}, {group}, {name}: {hidden} of {len(vectors)} ({hidden / len(vectors):.1%})")


def events_in(path: Path) -> Iterable[Event]:
    try:
        return reading.events(reading.open_file(path))
    except AitError as error:
        print(f"Skipped: {error}")
        return ()


def edits(options: argparse.Namespace) -> list[str]:
    """What each distinct edit wrote, apart from those to private files, which are never sent."""
    events = (event for path in field.transcripts(options) for event in events_in(path))
    made = (edit for event in events if isinstance(event, ToolCall) for edit in event.edits)
    return list(dict.fromkeys(edit.new for edit in made if edit.new and not is_private(edit.path)))


def code(options: argparse.Namespace, maskers: dict[str, Masker]) -> None:
    texts = edits(options)
    lines, size = sum(text.count("\n") + 1 for text in texts), sum(map(len, texts))
    print(f"{len(texts)} edits, {lines} lines, {size / 1e6:.1f} million characters")
    for name, masker in maskers.items():
        masked, seconds = masker(texts)
        pairs = [(text, after) for text, after in zip(texts, masked, strict=True) if text != after]
        changed = sum(count_missing(text, after) for text, after in pairs)
        print(
            f"{name}: {changed} lines ({changed / lines:.3%}) in {len(pairs)} edits;",
            f"{seconds / size * 1e6:.2f} s of CPU per MB",
        )


def count_missing(text: str, masked: str) -> int:
    kept = set(masked.split("\n"))
    return sum(line not in kept for line in text.split("\n"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--baseline", metavar="PYTHON")
    sides = parser.add_subparsers(dest="side", required=True)
    sides.add_parser("secrets").add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    field.add_arguments(sides.add_parser("code"))
    options = parser.parse_args()
    maskers = {"now": current} | ({"0.1.0": partial(baseline, options.baseline)} if options.baseline else {})
    (secrets if options.side == "secrets" else code)(options, maskers)


if __name__ == "__main__":
    main()
