"""litellm's list of models, read as a file: importing litellm takes seconds."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from msgspec import Struct


class ModelListing(Struct):
    litellm_provider: str = ""
    mode: str = ""
    input_cost_per_token: float = 0
    output_cost_per_token: float = 0
    max_input_tokens: int | None = None


@cache
def every() -> dict[str, ModelListing]:
    spec = find_spec("litellm")
    assert spec and spec.origin
    file = Path(spec.origin).with_name("model_prices_and_context_window_backup.json")
    entries = msgspec.json.decode(file.read_bytes(), type=dict[str, msgspec.Raw])
    entries.pop("sample_spec", None)  # It describes the fields, in words.
    return {name: msgspec.json.decode(entry, type=ModelListing, strict=False) for name, entry in entries.items()}


def find(model: str) -> ModelListing | None:
    """The largest vendors' models are listed without their provider."""
    if not model:
        return None
    provider, _, name = model.partition("/")
    bare = every().get(name)
    return every().get(model) or (bare if bare and bare.litellm_provider.startswith(provider) else None)
