"""A secret is added to the changes."""

import os
import re
import zlib
from collections.abc import Iterator
from itertools import filterfalse
from typing import TYPE_CHECKING

from msgspec import Struct, field

from ait.bounded import digest
from ait.capture.repo.files import is_private
from ait.capture.transcript.clipping import tail
from ait.checks.context import Context
from ait.checks.findings import Finding, News
from ait.concerns import Priority
from ait.facts.acts import Act
from ait.facts.edits.change import Change
from ait.facts.roles import Role, locate, role_of
from ait.patterns import regex
from ait.privacy import masking
from ait.privacy.secret_rules import KEY_FORMATS

if TYPE_CHECKING:
    from ait.capture.repo.changes import Changes

# Every convincing secret has a long unbroken word with a digit, or stands in a URL. Few lines of code do.
_CANDIDATE = regex(r"\d(?:(?<=[\w+/=.-]{8})|[\w+/=.-]{7})|@(?<=\S{12})")
_SAMPLES = regex(r"(?i)fixture|testdata|example|sample|mock")
_SAMPLE_NAME = regex(r"(?:(?<![A-Za-z])|(?=[A-Z][a-z]))(?i:test|dummy|fake|mock|sample|example|demo)(?![a-z])")


class Memo(Struct, frozen=True):
    """Enough to know the secret again, and not enough to recover it. Of a private key, it is the longest line."""

    path: str = field(name="path_id")
    initial: str
    length: int
    digest: int

    def is_in(self, text: str) -> bool:
        starts = (match.start() for match in re.finditer(re.escape(self.initial), text))
        return any(digest(text[start : start + self.length]) == self.digest for start in starts)


def on_edit(change: Change, context: Context) -> Iterator[Finding]:
    # A private file such as `.env` is where a secret belongs.
    if change.role is not Role.OUTSIDE and _CANDIDATE.search(change.new) and not is_private(change.path):
        file = os.path.join(context.facts.root, change.path)
        yield from _secrets(change.path, file, change.new, change.old, change.line, context)


def on_changes(changes: "Changes", context: Context) -> Iterator[Finding]:
    for file in changes.files:
        if changes.repo and not file.earlier:
            new, old = "\n".join(file.added_lines), "\n".join(file.removed_lines)
            yield from _secrets(file.path, str(changes.repo.root / file.path), new, old, None, context)


def settles(memo: Memo, news: News) -> bool:
    if isinstance(news, Change) and news.path == memo.path:
        return (news.whole or news.deleted or memo.is_in(news.old)) and not memo.is_in(news.new)
    return isinstance(news, Act) and news.restores(memo.path)


def gone_from(memo: Memo, changes: "Changes") -> bool:
    """The user may have taken it out by hand, or git may ignore its file."""
    if changes.repo is None:
        return False
    name = os.path.basename(memo.path)
    for left in changes.left_out:
        # What is left out and is no file stands for many: git failed, or there were too many changes.
        unseen = os.path.basename(left.path) == name or not os.path.lexists(changes.repo.root / left.path)
        if unseen and left.reason != "private":
            return False
    likeliest_first = sorted(changes.files, key=lambda file: not file.path.endswith(name))
    return not any(memo.is_in("\n".join(file.added_lines)) for file in likeliest_first)


def _secrets(path: str, file: str, new: str, old: str, line: int | None, context: Context) -> Iterator[Finding]:
    added = filterfalse(set(old.splitlines()).__contains__, new.splitlines())
    text = new if "PRIVATE KEY" in new else "\n".join(filter(_CANDIDATE.search, added))
    for secret in masking.find(text)[:20] if text else ():
        value = text[secret.start : secret.end]
        if value in old:
            continue
        local = secret.kind == "URL password" and re.match(r"@(?:localhost|127\.|\w+[:/])", text[secret.end :])
        before = tail(text[text.rfind("\n", 0, secret.start) + 1 : secret.start], 80)
        # A vendor's key is live whatever it is called. Of any other value, its name is all that is known.
        named_sample = secret.kind not in KEY_FORMATS and _SAMPLE_NAME.search(before)
        sample = named_sample or role_of(path) is Role.TEST or _SAMPLES.search(path)
        known_by = max(value.split(), key=len)
        article = "an" if secret.kind[0] in "AEIOaeiou" else "a"
        yield Finding(
            Priority.LOW if sample or local else Priority.HIGH,
            path,
            f"Added what looks like {article} {secret.kind} to {path}.",
            f"{before}[masked {secret.kind}]",
            line,
            str(zlib.crc32(value.encode(errors="replace"))),
            Memo(locate(file, ".", context.facts.root), known_by[0], len(known_by), digest(known_by)),
            watched_file=file,
        )
