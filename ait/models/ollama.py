"""What Ollama has pulled, and which of those models it only passes on to its maker's servers."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

CLOUD = "ollama.com"


def pulled() -> dict[str, Path]:
    """Each model's manifest, by name."""
    stores = (os.environ.get("OLLAMA_MODELS") or "~/.ollama/models", "/usr/share/ollama/.ollama/models")
    return {
        f"{tag.parent.name}:{tag.name}": tag
        for store in stores
        if os.access(folder := Path(store).expanduser() / "manifests", os.R_OK)
        for tag in sorted(folder.glob("*/library/*/*"))
    }


def is_in_cloud(model: str) -> bool:
    """`model` may have a provider before it. A cloud model that was copied to another name still has no weights."""
    name = model.rpartition("/")[2].lower()
    if ":" in name and name.endswith((":cloud", "-cloud")):
        return True
    with suppress(KeyError, OSError, msgspec.DecodeError):
        manifest = pulled()[name if ":" in name else f"{name}:latest"].read_bytes()
        return "config" in msgspec.json.decode(manifest, type=dict) and b"ollama.image.model" not in manifest
    return False
