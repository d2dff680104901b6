"""Mappings of which every value is a secret, whatever its own name."""

import re
from collections.abc import Iterator

from ait.privacy import layout, values
from ait.privacy.names import describes

SIGNS = ("secret", "passwords:")


def find(text: str) -> Iterator[layout.Span]:
    for document in re.finditer(r"(?s).+?(?:\n[+ ]?---|\Z)", text) if "kind" in text else ():
        if re.search(r"""\bkind"?: ["']?Secret\b""", document[0]):
            yield from layout.values_under(text, r'\b(?:stringData|data)"?: ?\{?\r?\n', *document.span())
    for start, end in layout.values_under(text, r"(?i)\b(?:secrets|passwords):\r?\n", 0, len(text)):
        entry, value = re.search(r"""([\w.-]+)["']?: ["']?$""", text[max(0, start - 80) : start]), text[start:end]
        if entry and not describes(entry[1]) and re.fullmatch(r"[^\s,;()]+", value) and not values.stands_in(value):
            yield start, end
