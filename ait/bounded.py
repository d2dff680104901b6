"""Keeping state small, and in a form that one process can store and another carry on from."""

from hashlib import blake2b
from typing import TypeVar

import msgspec

K = TypeVar("K")
V = TypeVar("V")


def remember(mapping: dict[K, V], key: K, value: V, limit: int = 256) -> None:
    """Set a key, which makes it the newest, and forget the oldest ones past `limit`."""
    mapping.pop(key, None)
    mapping[key] = value
    while len(mapping) > limit:
        del mapping[next(iter(mapping))]


def digest(*parts: object) -> int:
    """A number that stands for `parts`, which are text, bytes, numbers, enums, Structs or sequences of them.

    Unlike `hash`, it is the same in every process. It has 53 bits, which any reader of JSON keeps exact.
    """
    try:
        data = msgspec.msgpack.encode(parts)
    except (UnicodeEncodeError, OverflowError):  # A file name that is not UTF-8, or a huge number.
        data = ascii(parts).encode()
    return int.from_bytes(blake2b(data, digest_size=7).digest()) >> 3
