"""Places that hold a secret with no name assigned to it: URLs, headers, commands, calls, sentences and manifests."""

from collections.abc import Iterator

from ait.privacy.places import commands, manifests, protocols, sentences

_PLACES = (*protocols.PLACES, *commands.PLACES, *sentences.PLACES)
KINDS = tuple(dict.fromkeys(place.kind for place in _PLACES))


def find(text: str, lowered: str) -> Iterator[tuple[str, int, int]]:
    """The kind and the span of each."""
    present = lowered.__contains__
    for place in _PLACES:
        if any(map(present, place.signs)):
            yield from ((place.kind, *span) for span in place.find(text))
    if present("secret") or present("passwords:"):
        yield from (("credential", *span) for span in manifests.find(text))
