"""Finding the few lines that are worth a pattern's time, without a pass over the text for each of a hundred signs."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ait.patterns import regex
from ait.privacy.layout import Span

_LETTERS_ONLY = bytes(byte if chr(byte).isascii() and chr(byte).islower() else 32 for byte in range(256))
_LINE_END = regex(r"\n(?<![\\:=(,]\n)(?<!:\n\n)(?<![\\:=(, ]\r\n)(?<! is\n)(?<! is \n)(?<![:=] \n)")
_MOST_WORDS = 30_000
_LEADS_IN = ("\\\n", "\\\r\n")


class Signs:
    """Each is filed under its longest run of letters, so that a text's vocabulary says which of them it can hold."""

    def __init__(self, signs: Iterable[str]) -> None:
        self._by_stem: dict[bytes, set[str]] = defaultdict(set)
        for sign in signs:
            self._by_stem[max(re.findall(r"[a-z]{3,}", sign), key=len, default="").encode()].add(sign)
        self._stemless = self._by_stem.pop(b"", set())
        self._any_stem = re.compile(b"|".join(self._by_stem))
        self._idle: set[bytes] = set()
        """Words that are known to hold no stem, as most do."""
        self._in_word = lru_cache(maxsize=4096)(self._filed_under)

    def present(self, lowered: str) -> set[str]:
        if len(self._idle) > _MOST_WORDS:
            self._idle = set()
        words = set(lowered.encode("ascii", "replace").translate(_LETTERS_ONLY).split()) - self._idle
        telling = set(filter(self._any_stem.search, words))
        self._idle |= words - telling
        return set(filter(lowered.__contains__, self._stemless.union(*map(self._in_word, telling))))

    def _filed_under(self, word: bytes) -> list[str]:
        return [sign for stem in filter(word.__contains__, self._by_stem) for sign in self._by_stem[stem]]


def lines_with(lowered: str, sign: str) -> Iterator[Span]:
    """Each with the line end before it, and with the lines that it runs on from or into."""
    done, at = 0, lowered.find(sign)
    while at >= 0:
        start = max(lowered.rfind("\n", done, at), done)
        while start > done and lowered.endswith(_LEADS_IN, done, start + 1):
            start = max(lowered.rfind("\n", done, start), done)
        end = _LINE_END.search(lowered, at)
        done = end.start() if end else len(lowered)
        yield start, done
        at = lowered.find(sign, max(done, at + 1))


def joined(spans: Iterable[Span]) -> list[Span]:
    whole: list[Span] = []
    for start, end in sorted(spans):
        if whole and start <= whole[-1][1]:
            whole[-1] = whole[-1][0], max(whole[-1][1], end)
        else:
            whole.append((start, end))
    return whole
