"""Where agents run. Whatever the user does to an agent, or asks to see of it, goes to its source."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from ait import config
from ait.capture import plugins, processes
from ait.capture.agent import Agent
from ait.capture.screen.open_dialog import DialogMark
from ait.concerns import Concern, Status
from ait.config import Settings
from ait.errors import AitError
from ait.monitor.alerts.words import AlertWords, masked_words
from ait.monitor.diff import Diff, diff_of
from ait.recap.values import Recap
from ait.shadow.advice.forward import ConcernKeeper, StoredConcerns
from ait.store import Advice, Store
from ait.store.agents import conversation_id
from ait.tmux.server import Tmux


class Keystroke(Struct, frozen=True):
    text: str
    named: bool = False
    """The text is tmux's name for a key, such as `Enter`."""


class ShadowChoice(Struct, frozen=True):
    model: str | None
    persona: str
    cli: str | None = None
    """The coding agent to run as the shadow. None for a panel shadow."""


class Offered(Struct, frozen=True):
    name: str
    note: str
    usable: bool = True


class ShadowOffer(Struct, frozen=True):
    """What a shadow can be made of on the agent's machine."""

    default: ShadowChoice
    models: tuple[Offered, ...]
    clis: tuple[Offered, ...]
    personas: tuple[Offered, ...]


class Source(ConcernKeeper, Protocol):
    """One tmux server. Any call may block or raise `AitError`.

    Every method here travels to another machine by its name and its annotations, with no further code. So arguments
    and results are plain msgspec values, and a parameter or a field that is added later has a default.
    """

    def warm_up(self) -> None:
        """The user is at the keys: get ready, so that their first action is as quick as the rest."""

    def jump(self, agent: Agent) -> str | None:
        """Bring the agent into view. If no terminal shows its server, return the session to `attach` to."""

    def jump_to_shadow(self, agent: Agent) -> str | None:
        """As `jump`."""

    def kill(self, agent: Agent) -> None: ...

    def type_keys(self, agent: Agent, keys: Sequence[Keystroke]) -> None: ...

    def answer(self, agent: Agent, keys: Sequence[Keystroke], mark: DialogMark) -> int:
        """Type each key only while that dialog is on its screen. Returns how many were sent."""

    def shadow_offer(self, agent: Agent) -> ShadowOffer: ...

    def save_default(self, choice: ShadowChoice) -> str:
        """Make it the choice for every new shadow. Returns the file that holds it."""

    def open_shadow(self, agent: Agent, choice: ShadowChoice | None) -> str:
        """Returns what happened, in words."""

    def close_shadow(self, agent: Agent) -> None: ...

    def skills(self, agent: Agent) -> tuple[Offered, ...]:
        """Those that a review of this agent can use."""

    def review(self, agent: Agent, skill: str | None, question: str) -> str:
        """Queue a review or a question, with no pane. With neither, the moment picks the skill. Returns words."""

    def cancel_review(self, agent: Agent) -> bool:
        """Whether this source was running one of the agent, or had one queued."""

    def auto_review_terms(self) -> str:
        """What automatic reviews would cost, and where they would send data."""

    def set_auto_review(self, on: bool) -> None:
        """For every monitor on the source's machine, now and later."""

    def changes(self, agent: Agent) -> Diff:
        """The patch of each file that it changed. Others' files are only named."""

    def recap(self, agent: Agent | None) -> Recap:
        """Of one agent's conversation, or of everybody's last day. Whatever it shows counts as read."""

    def mark_read(self, agent: Agent, ending_id: str) -> None: ...

    def task_and_plan(self, agent: Agent) -> str:
        """As Markdown."""

    def masked_words(self, agent: Agent, detail: str) -> AlertWords:
        """Its row's line and its worst concern, fit to leave the machine."""


class LocalSource:
    """A server on this machine. Each call imports what it needs, so that the first paint waits for none of it."""

    def __init__(self, tmux: Tmux, settings: Settings, store: Store) -> None:
        self._tmux, self._settings, self._concerns = tmux, settings, StoredConcerns(store)
        self._store = store
        self.agents: list[Agent] | None = None
        """Those that are being watched. None until tmux has first answered."""

    def warm_up(self) -> None:
        for module in ("ait.shadow.pane.launch", "ait.tmux.control"):
            import_module(module)

    def jump(self, agent: Agent) -> str | None:
        from ait.tmux import control

        return control.jump(self._tmux, agent.pane.id)

    def jump_to_shadow(self, agent: Agent) -> str | None:
        from ait.tmux import control

        return control.jump(self._tmux, agent.shadow or agent.pane.id)

    def attach(self, session: str) -> None:
        from ait.tmux import control

        control.attach(self._tmux, session)

    def kill(self, agent: Agent) -> None:
        from ait.tmux import control

        _require_in_front(agent)
        control.kill(self._tmux, agent.pane.id, agent.pane.pid)

    def type_keys(self, agent: Agent, keys: Sequence[Keystroke]) -> None:
        from ait.tmux import control

        _require_in_front(agent)
        control.type_keys(self._tmux, agent.pane.id, agent.pane.pid, [(key.text, key.named) for key in keys])

    def answer(self, agent: Agent, keys: Sequence[Keystroke], mark: DialogMark) -> int:
        from ait.monitor.answering import answer

        _require_in_front(agent)
        return answer(self._tmux, agent, [(key.text, key.named) for key in keys], mark)

    def shadow_offer(self, agent: Agent) -> ShadowOffer:
        from ait import models
        from ait.shadow import skills
        from ait.shadow.pane import agent_shadow

        catalogue = skills.load(Path(agent.cwd))
        return ShadowOffer(
            ShadowChoice(self._settings.model, self._settings.persona),
            tuple(Offered(model.name, model.note, model.usable) for model in models.catalogue(self._settings)),
            tuple(
                Offered(cli, why_not or f"{plugins.label(cli)} itself, read-only", not why_not)
                for cli, why_not in agent_shadow.obstacles(self._settings, agent).items()
            ),
            tuple(Offered(name, persona.description) for name, persona in catalogue.personas.items()),
        )

    def skills(self, agent: Agent) -> tuple[Offered, ...]:
        from ait.shadow import skills

        found = skills.load(Path(agent.cwd)).skills
        return tuple(Offered(name, skill.description) for name, skill in found.items() if name != skills.ASK)

    def save_default(self, choice: ShadowChoice) -> str:
        config.save(model=choice.model, persona=choice.persona)
        self._settings = self._with(choice)
        return str(config.config_file())

    def open_shadow(self, agent: Agent, choice: ShadowChoice | None) -> str:
        from ait.shadow.pane import launch

        return launch.open_shadow(self._tmux, self._with(choice), agent, cli=choice.cli if choice else None).message

    def _with(self, choice: ShadowChoice | None) -> Settings:
        return replace(self._settings, model=choice.model, persona=choice.persona) if choice else self._settings

    def close_shadow(self, agent: Agent) -> None:
        from ait.shadow.pane import launch

        launch.close_shadow(self._tmux, agent)

    def advice(self, agent: Agent, latest: int) -> Advice:
        return self._concerns.advice(agent, latest)

    def decide(self, agent: Agent, concerns: Sequence[Concern], status: Status) -> list[str]:
        return self._concerns.decide(agent, concerns, status)

    def changes(self, agent: Agent) -> Diff:
        from ait.record.work import agents_work

        return diff_of(agents_work(self._store, agent, with_doubtful=True))

    def recap(self, agent: Agent | None) -> Recap:
        from ait.monitor import recaps

        recap = recaps.gather(
            self._tmux,
            self._settings,
            pane=agent.pane.id if agent else None,
            key=agent.key if agent else "",
            watched=self.agents,
        )
        recaps.mark_read(self._store, recap)
        return recap

    def mark_read(self, agent: Agent, ending_id: str) -> None:
        self._store.attention.mark_read(conversation_id(agent), ending_id)

    def masked_words(self, agent: Agent, detail: str) -> AlertWords:
        return masked_words(self._tmux, self._store, agent, detail)

    def task_and_plan(self, agent: Agent) -> str:
        from ait.capture.repo.files import split_front_matter
        from ait.shadow.review.evidence import context, steps
        from ait.shadow.review.evidence.conversation import read_conversation

        conversation = read_conversation(agent)
        found = context.fetch(agent, conversation)
        parts = [
            f"# {kind} · {document.name}\n\n{split_front_matter(document.text)[1]}"
            for kind, document in (("Task", found.task), ("Plan", found.plan))
            if document
        ]
        asked = [step.text for step in conversation.steps if step.kind is steps.StepKind.USER]
        if asked and not found.task:
            parts.insert(0, "# What you asked\n\n" + "\n\n---\n\n".join(asked))
        return "\n\n".join([*parts, *(f"Left out: {item}" for item in found.left_out)]) or "No task or plan was found."


def _require_in_front(agent: Agent) -> None:
    """Asked of the process itself, since a row is up to a second old."""
    if agent.process and processes.suspended(agent.process.pid):
        raise AitError("That agent is suspended, and its pane belongs to another program. Type fg there first.")
