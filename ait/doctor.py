"""A health check. It changes nothing, sends only a test alert if asked, and gives each fault with its fix."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from ait import clipboard, config, log, models
from ait.capture import plugins, versions
from ait.capture.agent import Agent, Session
from ait.capture.plugins import part
from ait.capture.tracking.survey import survey
from ait.capture.transcript import reading
from ait.capture.transcript.progress import Progress
from ait.config import Settings
from ait.errors import AitError
from ait.hooks import install as hooks
from ait.monitor import checkup
from ait.monitor.alerts.trial import try_notifiers
from ait.shadow import skills
from ait.shadow.review.prompt import tokens
from ait.store import Store
from ait.text import counted, dollars
from ait.tmux.server import NoServerError, Tmux

OLDEST_TMUX = (3, 2)


class Note(Struct, frozen=True):
    level: Literal["ok", "warn", "fail"]
    text: str
    fix: str = ""


def examine(
    tmux: Tmux, check_keys: Callable[[dict[str, str]], object], hosts: Sequence[str] = (), *, test_alert: bool = False
) -> Iterator[tuple[str, Note]]:
    """Each topic's notes, as they become known."""
    settings = Settings()
    agents: list[Agent] = []

    def read_settings() -> Iterator[Note]:
        nonlocal settings
        settings = config.load()
        check_keys(settings.keys)
        file = config.config_file()
        yield Note("ok", str(file) if file.exists() else f"The defaults; there is no {file}")

    def find_agents() -> Iterator[Note]:
        yield from (Note("warn", problem) for problem in plugins.problems())
        try:
            agents.extend(survey(tmux, settings))
        except NoServerError:
            yield Note("warn", "No tmux server is running.", "Start tmux, or name your server with --socket.")
            return
        yield from map(_agent, agents)
        if not agents:
            yield Note("warn", "None is running.", "Start one in any tmux pane, or try `ait demo`.")

    topics: dict[str, Callable[[], Iterator[Note]]] = {
        "tmux": lambda: _tmux(tmux),
        "git": _git,
        "settings": read_settings,
        "clipboard": lambda: _clipboard(settings),
        "alerts": lambda: (Note("ok" if ok else "fail", text) for ok, text in try_notifiers(settings, send=test_alert)),
        "agents": find_agents,
        "hosts": lambda: (Note(*note) for note in checkup.notes(tmux, settings, hosts)),
        "versions": _versions,
        "model": lambda: _models(settings, agents),
        "skills": lambda: _skills(settings),
        "store": lambda: _store(settings),
        "log": _log,
        "hooks": _hooks,
    }
    for topic, notes in topics.items():
        try:
            yield from ((topic, note) for note in notes())
        except AitError as error:
            yield topic, Note("fail", str(error))


def _tmux(tmux: Tmux) -> Iterator[Note]:
    version = tmux.run("-V").strip()
    numbers = re.search(r"(\d+)\.(\d+)", version)
    if numbers and tuple(map(int, numbers.groups())) < OLDEST_TMUX:
        yield Note("fail", f"{version} is too old.", "Install tmux 3.2 or newer.")
    else:
        yield Note("ok", version)


def _git() -> Iterator[Note]:
    found = shutil.which("git")
    yield Note("ok", found) if found else Note("warn", "Not installed, so reviews see no changes.", "Install git.")


def _clipboard(settings: Settings) -> Iterator[Note]:
    yield Note("ok", "A tmux buffer: paste it with your prefix key, then ].")
    if settings.clipboard == "tmux":
        return
    if tool := clipboard.native_tool():
        yield Note("ok", f"The system clipboard, through {tool[0]}.")
    if clipboard.terminal():
        yield Note("ok", "The terminal's clipboard, through OSC 52, if the terminal allows that.")
    elif not tool:
        fix = "Attach a terminal and `tmux set -s set-clipboard external`, or install wl-clipboard or xclip."
        yield Note("warn", "No route to the system clipboard.", fix)


def _agent(agent: Agent) -> Note:
    name = f"{agent.pane.id} {agent.name} in {agent.project}, {agent.verdict.state}"
    if agent.problem:
        return Note("warn", f"{name}: unchecked. {agent.problem}")
    if agent.session and (unread := _unread(agent.session)):
        return Note("warn", f"{name}: unchecked. {unread}", "Update ait, or report this with the CLI's version.")
    if agent.session:
        return Note("ok", f"{name}: transcript joined by {agent.session.how}.")
    if agent.process is None:
        return Note("warn", f"{name}: no transcript, as it runs elsewhere.", "Run ait where the agent runs.")
    if part(agent.name, "transcript") is None:
        return Note("ok", f"{name}: known by its screen; ait reads no transcripts of this agent.")
    fix = "Send it a prompt." + (
        " `ait hooks install` makes the join exact." if agent.name in hooks.supported() else ""
    )
    return Note("warn", f"{name}: no transcript is surely its own, so the fact checks cannot run.", fix)


def _unread(session: Session) -> str:
    progress = Progress()
    try:
        progress.feed(reading.events(session))
    except AitError as error:
        return str(error)
    return " ".join(progress.problems)


def _versions() -> Iterator[Note]:
    for profile, version in versions.installed():
        tested = f"ait has been tested on {' and '.join(profile.tested_versions)}"
        if version in profile.tested_versions:
            yield Note("ok", f"{profile.label} {version}, which ait has been tested on.")
        elif not version:
            yield Note("warn", f"{profile.label} did not tell its version; {tested}.")
        elif versions.order(version) > max(map(versions.order, profile.tested_versions)):
            fix = "If its agents show as unchecked or unknown, update ait."
            yield Note("warn", f"{profile.label} {version} is newer: {tested}.", fix)
        else:
            fix = f"If its agents show as unchecked or unknown, update {profile.label}."
            yield Note("warn", f"{profile.label} {version} is older: {tested}.", fix)


def _models(settings: Settings, agents: list[Agent]) -> Iterator[Note]:
    if not (settings.model or agents):
        yield Note("ok", "Each shadow uses its own agent's CLI, account and endpoint.")
        return
    notes: dict[Note, None] = {}
    for agent in agents or [Agent("", "", os.getcwd())]:
        try:
            choice = models.resolve(settings, agent)
            text = f"{choice.label} sends to {models.destination(choice)}." if choice else "None: nothing is sent."
            notes[Note("ok", text)] = None
        except AitError as error:
            notes[Note("warn", str(error))] = None
    yield from notes


def _skills(settings: Settings) -> Iterator[Note]:
    catalogue = skills.load(Path.cwd())
    catalogue.persona(settings.persona)
    tokens.warm()
    yield Note("ok", f"{counted(len(catalogue.skills), 'skill')} and {counted(len(catalogue.personas), 'persona')}.")
    yield from (Note("warn", problem) for problem in catalogue.problems)


def _store(settings: Settings) -> Iterator[Note]:
    store = Store()
    spend = store.spending.spend()
    calls = f"{spend.calls} of {settings.max_calls_per_hour} reviews in the last hour"
    yield Note("ok", f"{store.path}: {calls}, {dollars(spend.dollars)} of {dollars(settings.max_spend_per_day)} today.")
    for path in store.set_aside():
        yield Note("warn", f"A damaged store was set aside as {path}.", "Delete it once you do not need it.")


def _log() -> Iterator[Note]:
    path = log.log_file()
    if path.exists():
        yield Note("warn", f"Faults in ait itself are noted in {path}.", "Add it to a bug report, or delete it.")
    else:
        yield Note("ok", f"No fault has been noted in {path}.")


def _hooks() -> Iterator[Note]:
    installed = [name for name in hooks.supported() if hooks.installed(name)]
    yield Note("ok", f"Installed for {', '.join(installed)}." if installed else "None installed, and none is needed.")
