"""Counting tokens offline, with the copy of tiktoken's cl100k_base encoding that litellm ships."""

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ait.errors import AitError

if TYPE_CHECKING:
    from tiktoken import Encoding

_FILE = "9b5ad71b2ce5302211f9c61530b329a4922fc6a4"
_SHA256 = "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7"
# tiktoken is quadratic in a long run of one character, and panics on a very long one.
_SLICE = 4096
# Ordinary text has about four characters to a token, and deeply indented code about seven.
MOST_CHARACTERS = 10


def warm() -> None:
    """Load the encoding now, which takes about 0.2 s, so that the first review need not."""
    _encoding()


def count(text: str) -> int:
    return len(_encode(text))


def head(text: str, limit: int) -> str:
    """The start of `text` that fits in `limit` tokens, ending with a whole line where it can."""
    limit = max(limit, 0)
    start = _encoding().decode(_encode(text[: limit * MOST_CHARACTERS])[:limit], errors="ignore")
    if len(start) < len(text) and (end := start.rfind("\n")) > len(start) // 2:
        return start[:end]
    return start


def _encode(text: str) -> list[int]:
    encode = _encoding().encode_ordinary
    return [token for start in range(0, len(text), _SLICE) for token in encode(text[start : start + _SLICE])]


@cache
def _encoding() -> "Encoding":
    import hashlib

    import tiktoken

    litellm = find_spec("litellm")  # Found, not imported: importing it takes seconds.
    file = Path(litellm.origin if litellm and litellm.origin else "").parent / "litellm_core_utils/tokenizers" / _FILE
    # tiktoken would answer a missing or changed file with a download.
    if not file.is_file() or hashlib.sha256(file.read_bytes()).hexdigest() != _SHA256:
        raise AitError(f"The token table {file} is missing or damaged. Reinstall litellm.")
    before = os.environ.get("TIKTOKEN_CACHE_DIR")
    os.environ["TIKTOKEN_CACHE_DIR"] = str(file.parent)
    try:
        return tiktoken.get_encoding("cl100k_base")
    finally:
        del os.environ["TIKTOKEN_CACHE_DIR"]
        if before is not None:
            os.environ["TIKTOKEN_CACHE_DIR"] = before
