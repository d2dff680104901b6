"""Lists of phrases, written so that a person can read and extend them."""

import re
from functools import cached_property

# A gap does not cross into another clause: "updated total() so the tests pass" updates no test.
_GAP = r"(?: (?!(?:and|so|which|that|to|but|until)\b)[^\s,;]+){0,6}?"
# Chinese, Japanese and Korean join their words, so only the letters of alphabets make a word go on.
_LETTER = r"[0-9_a-zà-ӿ]"


class Phrases:
    """Lower-case phrases, separated by commas or lines, that match as whole words in any letter case.

    Each is a regular expression, in which `*` stands for the rest of a word and ` ...` for a few more words.
    One list can be put into another with an f-string.
    """

    def __init__(self, listing: str) -> None:
        self._listing = listing

    def __str__(self) -> str:
        phrases = (phrase.strip() for line in self._listing.splitlines() for phrase in line.split(", "))
        return f"({'|'.join(filter(None, phrases))})"

    @property
    def pattern(self) -> str:
        """For use inside a plain regular expression."""
        return re.sub(r"(?<!\\)\((?!\?)", "(?:", str(self)).replace("*", r"\w*").replace(" ...", _GAP)

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        if self.pattern.isascii():
            return re.compile(rf"(?<!\w){self.pattern}(?!\w)", re.ASCII)
        return re.compile(rf"(?<!{_LETTER}(?=[\0-ӿ])){self.pattern}(?!(?<=[\0-ӿ]){_LETTER})")

    def search(self, text: str) -> re.Match[str] | None:
        return self._compiled.search(text.lower())

    def without(self, text: str) -> str:
        """`text` in lower case, with these phrases taken out."""
        return self._compiled.sub("", text.lower())
