"""How far a transcript has been read, as plain data from which any process can carry on."""

from typing import Any, TypeVar

import msgspec
from msgspec import Struct

S = TypeVar("S", bound=Struct)


class Position(Struct, frozen=True, omit_defaults=True):
    """A place in one stream of a session. It holds no text of the conversation, so masking leaves it usable."""

    stream_id: str = ""
    """Empty for the main transcript."""
    line: int = 1
    """The first line that is still to be read. For a database, the place of that message in the session."""
    offset: int = 0
    """In a file: where that line begins."""
    landmark: int = 0
    """In a file: a digest of the bytes beside the offset, which tells a file that grew from one that was replaced."""
    indent: str = ""
    """In a file that is one JSON document: the indentation of its messages."""
    finished: int = 0
    """In a sub-agent's file: a digest of its stamp when it was read to its end, which spares opening it again."""
    row_time: int = 0
    row_id: str = ""
    """In a database: the last message that can no longer change."""
    parser_state: dict[str, Any] = {}
    """What the agent's parser carries from one entry to the next."""


class PositionLost(Exception):
    """The stream was cut or replaced, or the position is not one that this release can carry on from."""


def load_state(position: Position, kind: type[S]) -> S:
    try:
        return msgspec.convert(position.parser_state, kind, str_keys=True)
    except msgspec.ValidationError as error:
        raise PositionLost from error


def dump_state(state: Struct) -> dict[str, Any]:
    # By way of JSON, so that a position equals itself after it was stored: no tuples, and only text for keys.
    return msgspec.json.decode(msgspec.json.encode(state), type=dict[str, Any])
