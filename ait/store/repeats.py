"""Tells whether two concerns make the same point in other words.

Hiding a new problem is worse than showing an old one twice, so doubt means "different". The model is also given the
rejected and open concerns; this is the net under it.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from msgspec import Struct
from rapidfuzz import fuzz
from snowballstemmer import stemmer  # type: ignore[import-untyped]

from ait.concerns import Concern

_TOKEN = re.compile(r"(?:--)?\w++(?:[./:-]\w++)*(?:\(\))?")
_NAME = re.compile(r"[_./\d(]|^--|[a-z][A-Z]")
# Lines move as the agent edits, so their numbers say nothing.
_LINE_NUMBER = re.compile(r"(?<=\w):\d++(?:[-:]\d++)?|\b[Ll]ines? \d++(?:-\d++)?")
_SMALL_WORDS = """a about actually agent again all already also although an and any anything are as at be because been
    being but by can could currently did do does e.g each even every for from get gets had has have here however i.e if
    in instead into is it its itself just may might must now of on one only or rather really s same should simply since
    so some still such than that the their them then there these they this though to very was were what when whether
    which while will with would yet you your"""
# Words that a reviewer swaps freely. The first of each line stands for the rest.
_SYNONYMS = """not no never none nobody nothing without lack missing absent omit neither nor cannot
    remove delete drop erase discard strip
    say said claim report state assert announce tell declare
    run ran execute rerun invoke
    change edit modify alter touch rewrite update
    check validate verify confirm validation verification unchecked unverified
    error exception
    ignore swallow suppress silence
    skip disable
    wrong incorrect inaccurate false untrue
    pass succeed green
    fail failure red break broken
    ask request instruct instruction
    add introduce
    twice double two
    last latest final recent
    secret credential
    hardcode hard-code
    function method
    test suite
    cover coverage"""

_stem = lru_cache(maxsize=4096)(stemmer("english").stemWord)


class _Gist(Struct, frozen=True):
    words: tuple[str, ...]
    """Stems of the words that carry the complaint, in order."""
    files: frozenset[str]
    names: frozenset[str]
    """Identifiers, flags and numbers."""


def closest(concern: Concern, known: Iterable[Concern]) -> Concern | None:
    """The known concern that `concern` repeats, if there is one."""
    score, twin = max(((_likeness(concern, other), other) for other in known), key=lambda p: p[0], default=(0, None))
    return twin if score else None


def _likeness(one: Concern, other: Concern) -> float:
    """0 for different concerns; else higher the more alike they are."""
    a, b = _gist(one.region, one.body), _gist(other.region, other.body)
    if _clash(a.files, b.files) or _clash(a.names, b.names):
        return 0
    ours, theirs = set(a.words) - {"not"}, set(b.words) - {"not"}
    shared = len(ours & theirs)
    overlap = 2 * shared / (len(ours) + len(theirs)) if ours or theirs else float(one.body == other.body)
    if _same_quote(one.evidence, other.evidence):
        return 1 + overlap if overlap >= 0.25 else 0
    # The same complaint about other quoted code is another instance of it, unless both name one thing.
    elsewhere = bool(one.evidence and other.evidence and not a.names & b.names)
    if _one_swap(a.words, b.words) or (
        elsewhere and _clash(_gist("", one.evidence).names, _gist("", other.evidence).names)
    ):
        return 0
    same_place = a.names & b.names or a.files & b.files or one.region.casefold() == other.region.casefold()
    enough = overlap >= (0.5 if same_place and not elsewhere else 0.65)
    return overlap if enough and (shared >= (2 if same_place else 3) or (same_place and a.words == b.words)) else 0


def _clash(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    """Each names something that the other does not. Naming more of the same is no clash."""
    return bool(ours - theirs and theirs - ours)


def _same_quote(one: str, other: str) -> bool:
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    return len(short) >= 10 and (short in long or fuzz.ratio(short, long) >= 97)


def _one_swap(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """The same sentence but for a word or two, as in "no null check" and "no bounds check": those are the point."""
    shared, odd = set(ours) & set(theirs), set(ours) ^ set(theirs)
    if "not" in odd and len(odd) <= 2:
        return True
    frames = [[word for word, _ in groupby(w if w in shared else "" for w in words)] for words in (ours, theirs)]
    return frames[0] == frames[1] and all(1 <= len(set(words) - shared) <= 2 for words in (ours, theirs))


@lru_cache(maxsize=1024)
def _gist(region: str, body: str) -> _Gist:
    text = _LINE_NUMBER.sub("", re.sub(r"n['’]t\b|\b(?:fail|forget|forgot)\w* to\b", " not", body))
    words: list[str] = []
    names = {token for token in _TOKEN.findall(_LINE_NUMBER.sub("", region)) if _NAME.search(token)}
    small, synonyms = _vocabulary()
    for token in _TOKEN.findall(text):
        if token.lower() in small:
            continue
        if _NAME.search(token):
            names.add(token)
        else:
            stem = _stem(token.lower())
            words += [synonyms[stem]] if stem in synonyms else map(_stem, token.lower().split("-"))
    leaves = {name.removesuffix("()").rpartition("/")[2].lower() for name in names}
    files = {name for name in leaves if re.search(r"\w\.[a-z]{1,4}$", name)}
    return _Gist(tuple(words), frozenset(files), frozenset(name.rpartition(".")[2] for name in leaves - files))


@lru_cache(maxsize=1)
def _vocabulary() -> tuple[set[str], dict[str, str]]:
    groups = [[_stem(word) for word in line.split()] for line in _SYNONYMS.splitlines()]
    return set(_SMALL_WORDS.split()), {word: group[0] for group in groups for word in group}
