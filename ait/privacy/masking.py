"""Finding secrets in text and masking them, in time linear in its length."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise

from msgspec import Struct

from ait.patterns import regex, word_set
from ait.privacy import assignments, places, values, wrapping
from ait.privacy import secret_rules as rules
from ait.privacy.names import Promise, promise, words_of

_SHORTEST_KNOWN = 6
_DEFAULTS = word_set("""
    postgres postgresql mariadb mongodb rabbitmq elastic keycloak grafana minioadmin example default changeme testing
    development production staging localhost database docker laravel django sample public private secrets enabled
    disabled 123456
""")
_MOST_PASSES = 6
_WORD_OR_GAP = bytes(
    120 if byte < 128 and (chr(byte).isalnum() or chr(byte) in "_+/=.:-") else 32 for byte in range(256)
)
_LONG_WORD = b"x" * 16
_PLAIN_WORDS = regex(r"(?:[A-Z]?[a-z]{2,14}(?![a-z])|[_/=.:+-])+")
_KINDS = (*rules.KEY_FORMATS, *places.KINDS, *rules.OTHER_KINDS)
_MARKER = regex(rf"\[masked (?:{'|'.join(_KINDS)})\]")


class Secret(Struct, frozen=True):
    kind: str
    start: int
    end: int


def mask(text: str, known: Collection[str] | None = None) -> str:
    """`text` with anything that may be a secret replaced. `known` defaults to the secrets of our own environment.

    Masking the result again changes nothing.
    """
    known = _own_secrets(tuple(os.environ.items())) if known is None else known
    # Masking one secret can bring another into view, as when it brings a password nearer to its command.
    for _ in range(_MOST_PASSES):
        if not (found := _unmasked(text, known)):
            return text
        text = replace(text, found)
    return "[masked secret]"


def _unmasked(text: str, known: Collection[str]) -> list[Secret]:
    """The suspects that are more than a marker. One that holds part of a marker takes in all of it."""
    if "[masked " not in text:
        return list(suspects(text, known))
    markers = {Secret("secret", *match.span()) for match in _MARKER.finditer(text)}
    # The `token` in a marker names nothing that follows it.
    blanked = _MARKER.sub(lambda match: "[masked ".ljust(len(match[0]) - 1, "#") + "]", text)
    spans = _merged([*markers, *suspects(blanked), *occurrences(text, known)])
    return [span for span in spans if span not in markers]


@lru_cache(maxsize=1)
def _own_secrets(environment: tuple[tuple[str, str], ...]) -> set[str]:
    return secret_values(dict(environment))


def find(text: str) -> list[Secret]:
    """Only what is very likely a real secret: no example, no guess from looks alone."""
    return _merged(found for found in suspects(text) if _convincing(found.kind, text[found.start : found.end]))


def suspects(text: str, known: Iterable[str] = ()) -> Iterator[Secret]:
    """Everything worth masking. The spans may overlap, and come in no order."""
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    for start, end in _long_words(text):
        if not _PLAIN_WORDS.fullmatch(text, start, end):
            yield from _in_word(text, start, end)
    yield from (Secret(*found) for found in wrapping.find_within(text, _by_place))
    yield from occurrences(text, known)


def _by_place(text: str) -> Iterator[wrapping.Found]:
    lowered = text.replace("İ", "I").lower()  # That letter alone would become two.
    yield from places.find(text, lowered)
    yield from assignments.find(text, lowered)


def occurrences(text: str, known: Iterable[str]) -> Iterator[Secret]:
    """A short word counts only where it stands alone, since it may be part of many longer ones."""
    for value in known:
        start = text.find(value) if value and value in text else -1
        while start >= 0:
            end = start + len(value)
            if not (
                len(value) < 12
                and value.isalpha()
                and re.search(r"(?<!\\)[A-Za-z]$|^[A-Za-z]", f"{text[end : end + 1]} {text[max(0, start - 2) : start]}")
            ):
                yield Secret("secret", start, end)
            start = text.find(value, end)


def replace(text: str, secrets: Iterable[Secret]) -> str:
    pieces, done = [], 0
    for secret in _merged(secrets):
        pieces += [text[done : secret.start], f"[masked {secret.kind}]"]
        done = secret.end
    return "".join(pieces) + text[done:]


def secret_values(variables: Mapping[str, str]) -> set[str]:
    """The secrets among the variables, where they are distinct enough to be masked wherever they stand."""
    named = {
        value.strip()
        for name, value in variables.items()
        if (promise(name) is Promise.STRONG and not values.names_something(name, value))
        or values.is_secret(name, value[:300])
    }
    in_urls = {
        url[start:end] for url in variables.values() if "://" in url for _, start, end in places.find(url, url.lower())
    }
    return set(filter(is_distinct, (named - ordinary_values(variables)) | in_urls))


def ordinary_values(variables: Mapping[str, str]) -> set[str]:
    """A password that is also the name of the user or the database tells nothing, and stands all over the code."""
    return {
        value
        for name, value in variables.items()
        if {"user", "username", "name", "db", "database"} & {*words_of(name)[-1:]}
    }


def is_distinct(value: str) -> bool:
    """Whether it can be masked wherever it stands, which a default such as `postgres` cannot."""
    is_path = value.startswith("/") and os.path.exists(value)
    return (
        len(value) >= _SHORTEST_KNOWN and value.lower() not in _DEFAULTS and not is_path and not values.stands_in(value)
    )


@cache
def _formats() -> re.Pattern[str]:
    return re.compile(rules.WORD_START + "(?:" + "|".join(f"({rule})" for rule in rules.KEY_FORMATS.values()) + ")")


def _long_words(text: str) -> Iterator[tuple[int, int]]:
    """By a search of bytes, which is several times faster than a pattern."""
    shape, end = text.encode("ascii", "replace").translate(_WORD_OR_GAP) + b" ", 0
    while (start := shape.find(_LONG_WORD, end)) >= 0:
        end = shape.find(b" ", start)
        yield start, end


def _in_word(text: str, start: int, end: int) -> Iterator[Secret]:
    for match in _formats().finditer(text, start, end):
        yield Secret(_KINDS[(match.lastindex or 0) - 1], *match.span())
    word = text[start:end]
    if len(word) >= 32 and not re.match(r"sha\d+[-:=]|h1:", word):  # A checksum is no secret.
        for match in re.finditer(r"[\w+/-]{32,}=*", word):
            if _looks_random(match[0]):
                yield Secret("random text", start + match.start(), start + match.end())


def _looks_random(word: str) -> bool:
    """Mixed case with few syllables. Hexadecimal ids, paths and long identifiers all fail this."""
    upper, lower = sum(map(str.isupper, word)), sum(map(str.islower, word))
    wordy = sum(map(len, re.findall(r"[A-Z][a-z]{2,}|[a-z]{4,}|[A-Z]{5,}|[0-9a-f]{7,}|[_/-]", word)))
    return min(upper, lower) * 6 > len(word) and wordy * 3 < len(word) * 2 and values.is_mixed(word)


def _private_keys(text: str) -> Iterator[Secret]:
    """The text between the armour lines, or the base64 beside one of them when the key is cut off."""
    marks = list(re.finditer(r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}", text))
    for opening, closing in pairwise([None, *marks, None]):
        start, end = opening.end() if opening else 0, closing.start() if closing else len(text)
        between = text[start:end]
        if opening and opening[1] == "BEGIN":
            encoded = sum(map(len, re.findall(r"[A-Za-z0-9+/=]{8,}", between)))
            if closing and closing[1] == "END" and encoded * 2 > len("".join(between.split())):
                yield Secret("private key", opening.start(), closing.end())
            elif body := re.match(rules.KEY_BODY, between):
                yield Secret("private key", opening.start(), start + body.end())
        elif closing and closing[1] == "END" and (body := re.match(rules.KEY_BODY, between[::-1])):
            yield Secret("private key", end - body.end(), closing.end())


def _convincing(kind: str, value: str) -> bool:
    if kind == "private key":
        return len(value) > 120
    made_up = r"example|sample|dummy|fake|test|mock|your|change.?me|placeholder|redacted|xxxx|0000|12345|abcde|secret"
    if kind == "random text" or re.search(made_up, value.removeprefix("AGE-SECRET").replace("sb_secret", ""), re.I):
        return False
    if kind in rules.KEY_FORMATS:
        return len(set(value)) >= 10
    varied = len(set(value)) >= 8 and values.is_mixed(value)
    return varied and len(value) >= (8 if kind == "URL password" else 16) and " " not in value


def _merged(secrets: Iterable[Secret]) -> list[Secret]:
    """In order, with overlapping spans joined under the kind that was found first."""
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: secret.start):
        if merged and secret.start < merged[-1].end:
            merged[-1] = Secret(merged[-1].kind, merged[-1].start, max(merged[-1].end, secret.end))
        else:
            merged.append(secret)
    return merged
