"""A secret is added to the changes."""

import re
import zlib
from collections.abc import Callable, Iterator
from itertools import filterfalse
from typing import TYPE_CHECKING

from ait.capture.repo.files import is_private
from ait.checks.findings import Finding, Step
from ait.checks.past import Past
from ait.concerns import Priority
from ait.facts.acts import Act
from ait.facts.roles import Role, role_of
from ait.patterns import regex
from ait.privacy import masking

if TYPE_CHECKING:
    from ait.capture.repo.changes import Changes

# Every convincing secret has a long unbroken word with a digit, or stands in a URL. Few lines of code do.
_CANDIDATE = regex(r"\d(?:(?<=[\w+/=.-]{8})|[\w+/=.-]{7})|@(?<=\S{12})")
_SAMPLES = regex(r"(?i)fixture|testdata|example|sample|mock")


def on_act(act: Act, past: Past) -> Iterator[Finding]:
    for change in act.changes:
        # A private file such as `.env` is where a secret belongs.
        if change.role is not Role.OUTSIDE and _CANDIDATE.search(change.new) and not is_private(change.path):
            yield from _secrets(change.path, change.new, change.old, act.line)


def on_changes(changes: "Changes", past: Past) -> Iterator[Finding]:
    for file in changes.files:
        if not file.earlier:
            yield from _secrets(file.path, "\n".join(file.added_lines), "\n".join(file.removed_lines), None)


def _secrets(path: str, new: str, old: str, line: int | None) -> Iterator[Finding]:
    added = filterfalse(set(old.splitlines()).__contains__, new.splitlines())
    text = new if "PRIVATE KEY" in new else "\n".join(filter(_CANDIDATE.search, added))
    for secret in masking.find(text)[:20] if text else ():
        value = text[secret.start : secret.end]
        if value in old:
            continue
        sample = role_of(path) is Role.TEST or _SAMPLES.search(path)
        local = secret.kind == "URL password" and re.match(r"@(?:localhost|127\.|\w+[:/])", text[secret.end :])
        before = text[text.rfind("\n", 0, secret.start) + 1 : secret.start][-80:]
        article = "an" if secret.kind[0] in "AEIOaeiou" else "a"
        yield Finding(
            Priority.LOW if sample or local else Priority.HIGH,
            path,
            f"Added what looks like {article} {secret.kind} to {path}.",
            f"{before}[masked {secret.kind}]",
            line,
            str(zlib.crc32(value.encode(errors="replace"))),
            _taken_out(path, value),
            in_git=value.strip().rpartition("\n")[2],
        )


def _taken_out(path: str, value: str) -> Callable[[Step], bool]:
    return lambda step: isinstance(step, Act) and step.takes_out(path, value)
