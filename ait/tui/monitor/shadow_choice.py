"""`E`: choose a shadow's kind, model and persona, one short list after another."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.monitor.sources import ShadowChoice, ShadowOffer, Source
from ait.tui.app import AitApp
from ait.tui.background import in_thread
from ait.tui.dialogs.chooser import Chooser, MenuItem
from ait.tui.dialogs.loading import open_when_ready

_FULL_AGENT = "agent/"
_UNSET = ""
_NOT_HELD = "cannot be made to read only through ait"
_OWN = "use this model name"


async def choose_shadow(app: AitApp, source: Source, agent: Agent, chosen: Callable[[ShadowChoice], None]) -> None:
    def save(choice: ShadowChoice) -> None:
        async def work() -> None:
            file = await in_thread(lambda: source.save_default(choice))
            app.settings = replace(app.settings, model=choice.model, persona=choice.persona)
            model = choice.model or "the default model"
            app.say(f"Every new shadow now uses {model}, as {choice.persona}. See {file}.")
            chosen(choice)

        app.in_background("saving the default shadow", work, changes=True)

    async def prepare() -> Chooser:
        return _Steps(app, await in_thread(lambda: source.shadow_offer(agent)), chosen, save).backends()

    await open_when_ready(app, "Shadow", prepare)


class _Steps:
    def __init__(
        self,
        app: AitApp,
        offer: ShadowOffer,
        chosen: Callable[[ShadowChoice], None],
        saved: Callable[[ShadowChoice], None],
    ) -> None:
        self._app, self._offer, self._chosen, self._saved = app, offer, chosen, saved

    def backends(self) -> Chooser:
        offer = self._offer
        entries = [
            MenuItem(_UNSET, "default", "each agent's own CLI and account"),
            *(MenuItem(model.name, model.name, model.note, model.usable) for model in offer.models),
            *(MenuItem(_FULL_AGENT + cli.name, _FULL_AGENT + cli.name, cli.note, cli.usable) for cli in offer.clis),
            *(MenuItem(name, name, _NOT_HELD, False) for name in _not_held(offer)),
        ]
        current = offer.default.model or _UNSET
        entries.sort(key=lambda entry: (not entry.usable, entry.value != current, not _is_cli(entry)))
        return Chooser("Shadow · backend and model", entries, self._pick_model, own=_OWN)

    async def _pick_model(self, backend: str) -> None:
        if not backend.startswith(_FULL_AGENT):
            await self._pick_persona(None, backend)
            return
        cli = backend.removeprefix(_FULL_AGENT)
        parts = (model.name.partition(":") for model in self._offer.models)
        entries = [MenuItem(name, name or "its default") for prefix, _, name in parts if prefix == f"cli/{cli}"]

        async def picked(name: str) -> None:
            await self._pick_persona(cli, f"cli/{cli}:{name}".removesuffix(":"))

        await self._app.push_screen(Chooser(f"Shadow · model for {cli}", entries, picked, own=_OWN))

    async def _pick_persona(self, cli: str | None, model: str) -> None:
        def finish(then: Callable[[ShadowChoice], None], persona: str) -> None:
            then(ShadowChoice(model or None, persona, cli))

        personas = sorted(self._offer.personas, key=lambda persona: persona.name != self._offer.default.persona)
        entries = [MenuItem(persona.name, persona.name, persona.note) for persona in personas]
        # `e` always opens a panel shadow, so a full agent cannot be its default.
        saved = None if cli else partial(finish, self._saved)
        kind = model.replace("cli/", _FULL_AGENT, 1) if cli else model or "default"
        chooser = Chooser(f"Shadow · {kind} · persona", entries, partial(finish, self._chosen), saved=saved)
        await self._app.push_screen(chooser)


def _not_held(offer: ShadowOffer) -> list[str]:
    """The installed CLIs that can review, but not be a full agent."""
    names = (model.name for model in offer.models if model.usable and model.name.startswith("cli/"))
    clis = dict.fromkeys(name.removeprefix("cli/").partition(":")[0] for name in names)
    return [_FULL_AGENT + cli for cli in clis if cli not in {held.name for held in offer.clis}]


def _is_cli(entry: MenuItem) -> bool:
    """An installed CLI with its default model, as a reviewer or as a full agent."""
    return entry.value == _UNSET or (entry.value.startswith(("cli/", _FULL_AGENT)) and ":" not in entry.value)
