"""Places that hold a secret with no name assigned to it: URLs, headers, commands, sentences, tables and manifests."""

from collections.abc import Iterable, Iterator
from functools import cache

from ait.privacy.layout import Span
from ait.privacy.places import commands, manifests, output, protocols, sentences, tables
from ait.privacy.places.signs import Signs, joined, lines_with

_PLACES = (*protocols.PLACES, *commands.PLACES, *sentences.PLACES, *output.PLACES)
KINDS = tuple(dict.fromkeys(place.kind for place in _PLACES))


def find(text: str, lowered: str) -> Iterator[tuple[str, int, int]]:
    """The kind and the span of each."""
    if not (present := _signs().present(lowered)):
        return
    lines = {sign: list(lines_with(lowered, sign)) for sign in present}

    def near(signs: Iterable[str]) -> list[Span]:
        return joined(span for sign in present.intersection(signs) for span in lines[sign])

    for place in _PLACES:
        if not present.isdisjoint(place.signs):
            for within in [(0, len(text))] if place.spreads else near(place.signs):
                yield from ((place.kind, *span) for span in place.find(text, within))
    yield from (("credential", *span) for span in tables.find(text, near(tables.SIGNS)))
    if "insert into" in present:
        yield from (("credential", *span) for span in tables.inserted(text))
    if not present.isdisjoint(manifests.SIGNS):
        yield from (("credential", *span) for span in manifests.find(text))


@cache
def _signs() -> Signs:
    return Signs([*(sign for place in _PLACES for sign in place.signs), *tables.SIGNS, *manifests.SIGNS])
