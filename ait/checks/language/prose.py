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
_OTHER_LETTER = regex(r"[^\W\0-\x7f]")
_ENGLISH = regex(
    r"(?i)\b(?:the|and|it|is|are|to|of|this|that|my|for|with|why|what|please|now|up|on|you|not|all|(?:fix|add)(?:ed)?"
    r"|run|make|done|let|but|have|fail(?:s|ed|ing)|pass(?:e[ds])?)\b"
)


def is_foreign(text: str) -> bool:
    """Whether it is in another language than English. A few plain words are taken for English."""
    words = text.split()
    if len(words) < 4 and text.isascii():
        return False
    # Other languages share a short word or two with English.
    expected = 1 + len(words) // 20 + bool(_OTHER_LETTER.search(text))
    return len({word.lower() for word in _ENGLISH.findall(text)}) < min(4, expected)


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
