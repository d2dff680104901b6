"""One look at, or one recap of, all the servers and hosts that the user named."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from ait.config import Settings
from ait.monitor.one_look import Look, look
from ait.monitor.places import Machines
from ait.monitor.rows import Row
from ait.recap.values import CLEARED, ENDED, AgentRecap, Recap
from ait.tmux.server import NoServerError, TmuxError

if TYPE_CHECKING:
    from ait.monitor.remote.asking import HostAnswer


class Survey(Struct):
    rows: list[Row] = []
    no_server: str = ""
    """Set if a local server is not running."""
    warnings: dict[str, str] = {}
    """By source, why its store could not be used."""
    failures: dict[str, str] = {}
    """By source, why it could not be asked."""


def survey(places: Machines, settings: Settings, *, for_status: bool = False) -> Survey:
    found = Survey()
    with ExitStack() as links:
        answers: Iterable[HostAnswer[Look]] = ()
        if places.hosts:
            from ait.monitor.remote.asking import asking, look_there

            asked = asking(places.hosts, lambda link: look_there(link, not for_status), unattended=for_status)
            answers = links.enter_context(asked)
        for name, tmux in places.servers_to_ask.items():
            try:
                here = look(tmux, settings, with_overlaps=not for_status)
            except NoServerError as error:
                # With hosts, this machine may well run no tmux at all.
                found.no_server = "" if places.hosts and not tmux.socket else str(error)
                continue
            except TmuxError as error:
                if len(places.servers) + len(places.hosts) == 1:
                    raise
                found.failures[name or "tmux"] = str(error)
                continue
            found.rows += (replace(row, agent=replace(row.agent, source=name)) for row in here.rows)
            found.warnings |= {name: here.warning} if here.warning and here.rows else {}
        for answer in answers:
            if (there := answer.value) is None:
                found.failures[answer.host] = answer.failure
            else:
                found.rows += there.rows
                found.warnings |= {answer.host: there.warning} if there.warning and there.rows else {}
    return found


def gather(
    places: Machines, settings: Settings, pane: str | None, since: float | None, *, read: bool
) -> tuple[Recap, dict[str, str]]:
    """With it comes, by host, why it could not be asked. With `read`, whatever it shows counts as read."""
    from ait.monitor import recaps
    from ait.store import Store

    with ExitStack() as links:
        asked: Iterable[HostAnswer[Recap]] = ()
        if places.hosts:
            from ait.monitor.remote.asking import asking

            asked = links.enter_context(asking(places.hosts, lambda link: link.call("gather", pane, since, read)))
        here = [recaps.gather(tmux, settings, pane, since) for tmux in places.servers_to_ask.values()]
        answers = list(asked)
    for recap in here if read else ():
        recaps.mark_read(Store(), recap)
    there = [answer.value for answer in answers if answer.value]
    return merged([*here, *there]), {answer.host: answer.failure for answer in answers if answer.failure}


def merged(recaps: Iterable[Recap]) -> Recap:
    """Servers on one machine share a store, so each of them tells of the same ended agents."""
    from ait.recap.lines import needs_user

    parts = list(recaps)
    if len(parts) == 1:
        return parts[0]
    agents: dict[object, AgentRecap] = {}
    for index, agent in enumerate(agent for part in parts for agent in part.agents):
        key = (agent.host, agent.conversation_id) if agent.conversation_id else index
        if key not in agents or agents[key].state in (ENDED, CLEARED):
            agents[key] = agent
    ordered = sorted(agents.values(), key=lambda agent: not needs_user(agent))
    return Recap(tuple(ordered), next((part.since for part in parts if part.since), None))
