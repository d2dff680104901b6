"""The models that `E` offers. It reads files only: no import of litellm, and no request."""

import os

from msgspec import Struct

from ait.capture import plugins
from ait.config import Settings
from ait.models import accounts, listings, ollama

# Providers that need nothing but a key, which litellm reads from <PROVIDER>_API_KEY.
_PROVIDERS = ("anthropic", "openai", "gemini", "openrouter", "deepseek", "groq", "mistral", "xai", "cerebras")


class Option(Struct, frozen=True):
    name: str
    """A value for the `model` setting."""
    note: str
    usable: bool


def catalogue(settings: Settings) -> list[Option]:
    """What is installed or has a key comes first."""
    found = [*_clis(), *_ollama(), Option("none", "checks only, nothing is sent", True), *_hosted()]
    options = {option.name: option for option in found}
    if settings.model and settings.model not in options:
        options = {settings.model: Option(settings.model, "your setting", True)} | options
    return sorted(options.values(), key=lambda option: not option.usable)


def _clis() -> list[Option]:
    installed = accounts.installed()
    return [
        Option(
            f"cli/{cli}:{model}".removesuffix(":"),
            f"your {plugins.label(cli)} account" if cli in installed else "not installed",
            cli in installed,
        )
        for cli in accounts.supported()
        for model in ("", *accounts.commands(cli).models)
    ]


def _ollama() -> list[Option]:
    return [
        Option(
            f"ollama_chat/{name}", f"runs at {ollama.CLOUD}" if ollama.is_in_cloud(name) else "pulled in Ollama", True
        )
        for name in ollama.pulled()
    ]


def _hosted() -> list[Option]:
    options = []
    for name, listing in listings.every().items():
        provider = listing.litellm_provider
        if provider in _PROVIDERS and listing.mode in ("chat", "responses") and not name.startswith("ft:"):
            key = f"{provider.upper()}_API_KEY"
            price = f"${listing.input_cost_per_token * 1e6:.3g} in, ${listing.output_cost_per_token * 1e6:.3g} out /M"
            usable = bool(os.environ.get(key))
            name = f"{provider}/{name.removeprefix(f'{provider}/')}"
            options.append(Option(name, price if usable else f"needs {key}", usable))
    return sorted(options, key=lambda option: _PROVIDERS.index(option.name.partition("/")[0]))
