"""Markdown as the sentences that its writer says in their own voice."""

from collections.abc import Iterator

from ait.patterns import regex, word_set

MAX_TEXT = 24_000
_MAX_SENTENCE = 600
_FENCE = ("```", "~~~")
_LINK = regex(r"\[([^\]\[\n]{1,200})\]\([^)\s]{1,400}\)")
_BULLET = regex(r"(?:[-*+•]|\d{1,3}[.)]|#{1,6}) +")
_BREAK = regex(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<! \.\.\.)(?<!/\.\.\.)(?<! \.) +|(?<=[。！？])(?=.)")
_WORD = regex(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_COMMON = word_set("""
    the and for with test tests spec should when that this from all not are was has get set new src lib func def
""")
_ENGLISH = regex(
    r"(?i)\b(?:the|and|it|is|are|to|of|this|that|my|for|with|why|what|please|fix|add|run|make|now|up|on|you|not|done)\b"
)


def is_english(text: str) -> bool:
    return bool(_ENGLISH.search(text))


def lines(text: str) -> Iterator[tuple[str, bool]]:
    """Each line without its markup, and whether it stands in a code block. Block quotes are left out."""
    if len(text) > MAX_TEXT:
        text = f"{text[: MAX_TEXT // 2]}\n{text[-MAX_TEXT // 2 :]}"
    fenced = False
    for line in map(str.strip, text.replace("’", "'").replace("**", "").splitlines()):
        if line.startswith(_FENCE):
            fenced = not fenced
        elif line and not line.startswith(">"):
            yield (_LINK.sub(r"\1", line) if "](" in line else line), fenced


def split(line: str) -> list[str]:
    bullet = _BULLET.match(line)
    return [sentence[:_MAX_SENTENCE] for sentence in _BREAK.split(line[bullet.end() :] if bullet else line)]


def sentences(text: str) -> list[str]:
    return [sentence for line, fenced in lines(text) if not fenced for sentence in split(line)]


def stems(text: str) -> set[str]:
    """The telling words of a sentence or an identifier, cut short so that inflections match."""
    words = (word.lower() for word in _WORD.findall(text))
    return {word.removesuffix("s")[:6] for word in words if word not in _COMMON}
