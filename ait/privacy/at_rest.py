"""Masking all the text in a value, whatever its shape, before it is stored."""

from collections.abc import Collection, Iterator
from typing import Any

import msgspec

from ait.privacy.masking import mask
from ait.text import plain


def masked(value: object, known: Collection[str] = (), done: dict[str, str] | None = None) -> Any:
    """`value` as JSON's own types, with every string masked. `done` keeps each string's result for later calls.

    An id can look as random as a key and must still match later. So the keys of a mapping stay as they are, and so
    does all that is under a field named `id`, `*_id` or `*_ids`. Neither may hold text from a conversation.
    """

    results = {} if done is None else done

    def walk(node: Any) -> Any:
        if isinstance(node, str):
            if node not in results:
                results[node] = mask(plain(node), known)
            return results[node]
        if isinstance(node, dict):
            return {name: item if _names_ids(name) else walk(item) for name, item in node.items()}
        return [walk(item) for item in node] if isinstance(node, list | tuple) else node

    return walk(msgspec.to_builtins(value, str_keys=True))


def strings(node: object) -> Iterator[str]:
    """Those of a value that `masked` gave, to spare the next call their masking."""
    if isinstance(node, str):
        yield node
    elif isinstance(node, dict | list):
        for item in node.values() if isinstance(node, dict) else node:
            yield from strings(item)


def _names_ids(field: str) -> bool:
    return field == "id" or field.endswith(("_id", "_ids"))
