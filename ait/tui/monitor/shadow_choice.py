"""`E`: choose a shadow's kind, model and persona, one short list after another."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ait import config, models
from ait.capture import plugins
from ait.capture.agent import Agent
from ait.config import Settings
from ait.shadow import skills
from ait.shadow.pane import agent_shadow
from ait.tui.base import AitApp, in_thread
from ait.tui.dialogs.chooser import Chooser, MenuItem

_FULL_AGENT = "agent/"
_UNSET = ""
_OWN = "use this model name"


async def choose_shadow(app: AitApp, agent: Agent, chosen: Callable[[Settings, str | None], None]) -> None:
    """`chosen` gets the settings for the shadow, and the CLI to run if it is to be a full agent."""
    options, clis, catalogue = await in_thread(
        lambda: (models.catalogue(app.settings), agent_shadow.installed(), skills.load(Path(agent.cwd)))
    )
    listed = [MenuItem(option.name, option.name, option.note, option.usable) for option in options]

    async def pick_backend() -> None:
        full = [
            MenuItem(_FULL_AGENT + cli, _FULL_AGENT + cli, f"{plugins.label(cli)} itself, read-only") for cli in clis
        ]
        own = MenuItem(_UNSET, "default", "each agent's own CLI and account")
        current = app.settings.model or _UNSET
        entries = sorted([own, *listed, *full], key=lambda e: (not e.usable, e.value != current, not _is_cli(e)))
        await app.push_screen(Chooser("Shadow · backend and model", entries, pick_model, own=_OWN))

    async def pick_model(backend: str) -> None:
        if not backend.startswith(_FULL_AGENT):
            return await pick_persona(None, backend)
        cli = backend.removeprefix(_FULL_AGENT)
        names = [entry.value.partition(":")[2] for entry in listed if entry.value.partition(":")[0] == f"cli/{cli}"]
        entries = [MenuItem(name, name or "its default") for name in names]

        async def picked(name: str) -> None:
            await pick_persona(cli, f"cli/{cli}:{name}".removesuffix(":"))

        await app.push_screen(Chooser(f"Shadow · model for {cli}", entries, picked, own=_OWN))
        return None

    async def pick_persona(cli: str | None, model: str) -> None:
        personas = sorted(catalogue.personas.values(), key=lambda persona: persona.name != app.settings.persona)
        entries = [MenuItem(persona.name, persona.name, persona.description) for persona in personas]
        finish = partial(done, cli, model or None)
        # `e` always opens a panel shadow, so a full agent cannot be its default.
        saved = None if cli else partial(finish, save=True)
        kind = model.replace("cli/", _FULL_AGENT, 1) if cli else model or "default"
        await app.push_screen(Chooser(f"Shadow · {kind} · persona", entries, finish, saved=saved))

    async def done(cli: str | None, model: str | None, persona: str, save: bool = False) -> None:
        settings = replace(app.settings, model=model, persona=persona)
        if save:
            await in_thread(lambda: config.save(model=model, persona=persona))
            app.settings = settings
            app.say(
                f"Every new shadow now uses {model or 'the default model'}, as {persona}. See {config.config_file()}."
            )
        chosen(settings, cli)

    await pick_backend()


def _is_cli(entry: MenuItem) -> bool:
    """An installed CLI with its default model, as a reviewer or as a full agent."""
    return entry.value == _UNSET or (entry.value.startswith(("cli/", _FULL_AGENT)) and ":" not in entry.value)
