"""The rows that a monitor would show, for a command that runs once. It needs no monitor."""

from msgspec import Struct
from msgspec.structs import replace

from ait import log
from ait.capture.agent import Agent, State, Verdict
from ait.capture.tracking.survey import survey, verdict_of_tail
from ait.config import Settings
from ait.errors import AitError
from ait.monitor.rows import Recorded, Row
from ait.record.advancing import advance
from ait.record.freshness import suits_state
from ait.record.overlaps import overlaps, shared_files
from ait.store import Badge, Record, Store, StoreError
from ait.store.agents import conversation_id
from ait.tmux.server import Tmux


class Look(Struct, frozen=True):
    rows: list[Row]
    """In the order of tmux's panes."""
    warning: str = ""
    """Why the store could not be used. The rows then hold only what the panes and the transcripts' ends show."""


def look(tmux: Tmux, settings: Settings, *, with_overlaps: bool = True, watched: list[Agent] | None = None) -> Look:
    """It advances every record, and an ending counts as read if its pane is in view.

    With the agents that a monitor has `watched`, tmux is not asked again.
    """
    records = _Records()
    agents = survey(tmux, settings, records.verdict) if watched is None else watched
    if records.store:
        try:
            return Look(_rows(records.store, agents, records.advanced, with_overlaps))
        except StoreError as error:
            records.warning = str(error)
    return Look([Row(agent) for agent in agents], records.warning)


class _Records:
    def __init__(self) -> None:
        self.store: Store | None = None
        self.advanced: dict[str, Record] = {}
        self.warning = ""
        try:
            self.store = Store()
        except StoreError as error:
            self.warning = str(error)

    def verdict(self, agent: Agent) -> Verdict | None:
        if self.store:
            try:
                # Its state is not decided yet, and one that only looks idle must not have its words judged.
                self.advanced[agent.key] = advance(self.store, replace(agent, verdict=Verdict(State.WORKING)))
                return self.advanced[agent.key].overview.verdict
            except StoreError as error:
                self.store, self.warning = None, str(error)
            except Exception:  # The second advance meets it again, and puts it on the row.
                return None
        return verdict_of_tail(agent)


def _rows(store: Store, agents: list[Agent], advanced: dict[str, Record], with_overlaps: bool) -> list[Row]:
    recorded = [_recorded(store, agent, advanced.get(agent.key)) for agent in agents]
    read = [(agent, known.overview) for agent, known in zip(agents, recorded, strict=True) if known.overview]
    unread = store.attention.unread(conversation_id(agent) for agent, _ in read)
    for agent, overview in read:
        if agent.pane.in_sight and conversation_id(agent) in unread:
            store.attention.mark_read(conversation_id(agent), overview.ending_id)
    badges = store.badges(agent.key for agent in agents)
    shared = overlaps(store, shared_files(read)) if with_overlaps else {}
    return [
        Row(a, known, badges.get(a.key, Badge()), unread.get(conversation_id(a), ""), shared.get(a.key, ()))
        for a, known in zip(agents, recorded, strict=True)
    ]


def _recorded(store: Store, agent: Agent, record: Record | None) -> Recorded:
    if agent.session is None:
        return Recorded()
    try:
        overview = (record if record and suits_state(record, agent) else advance(store, agent)).overview
    except StoreError:
        raise
    except AitError as error:
        return Recorded(problem=str(error))
    except Exception as error:
        return Recorded(problem=log.fault(f"reading the transcript of {agent.name}", error))
    return Recorded(overview, " ".join(overview.problems))
