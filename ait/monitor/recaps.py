"""Gathers the recap of a tmux server's agents, and of those that have ended."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from ait import log
from ait.capture import processes
from ait.capture.agent import Agent, State
from ait.capture.repo import git
from ait.capture.repo.merging import readiness
from ait.capture.sessions.candidates import modified
from ait.capture.transcript import reading
from ait.config import Settings
from ait.errors import AitError
from ait.monitor.one_look import Look, look
from ait.monitor.rows import Row
from ait.privacy.known import known_secrets
from ait.recap import turns
from ait.recap.lines import needs_user
from ait.recap.values import CLEARED, ENDED, AgentRecap, Recap
from ait.record.advancing import advance
from ait.record.left import as_agent, left_conversations
from ait.store import Record, Store, StoreError
from ait.store.agents import conversation_id
from ait.text import one_line
from ait.tmux.server import NoServerError, Tmux

DAY = 86400
_GITS_AT_ONCE = 8
_Draft = tuple[AgentRecap, Agent]
"""Not yet masked, and without what git says."""


def gather(
    tmux: Tmux,
    settings: Settings,
    pane: str | None = None,
    since: float | None = None,
    key: str = "",
    watched: list[Agent] | None = None,
) -> Recap:
    """With no `since`, it covers one pane's whole conversation, or everybody's last day and what is still unread."""
    try:
        found = look(tmux, settings, watched=watched)
    except NoServerError:
        found = Look([])
    if found.warning and found.rows:
        raise StoreError(found.warning)
    with closing(Store()) as store:
        if pane is not None:
            gatherer = _Gatherer(store, since, [row for row in found.rows if key in ("", row.agent.key)])
            return Recap((gatherer.in_pane(f"%{pane}" if pane.isdecimal() else pane),), since)
        start = time.time() - DAY if since is None else since
        return Recap(_Gatherer(store, start, found.rows, all_unread=since is None).everyone(), start)


def mark_read(store: Store, recap: Recap) -> None:
    for agent in recap.agents:
        if agent.unread_id and agent.turns:
            store.attention.mark_read(agent.conversation_id, agent.unread_id)


class _Gatherer:
    def __init__(self, store: Store, since: float | None, rows: list[Row], *, all_unread: bool = False) -> None:
        self._store, self._since, self._rows, self._all_unread = store, since, rows, all_unread
        self._locate: Callable[[str | Path], git.Repo | None] = cache(git.locate)

    def everyone(self) -> tuple[AgentRecap, ...]:
        live = [self._live(row) for row in sorted(self._rows, key=lambda row: (row.urgency, row.agent.since))]
        left = [found for record in self._left() if self._has_news(record) and (found := self._ended(record))[0].turns]
        return tuple(sorted(self._finished([*live, *left]), key=lambda recap: not needs_user(recap)))

    def in_pane(self, pane: str) -> AgentRecap:
        """The agent that is in the pane now, else the last one that was."""
        if row := next((row for row in self._rows if row.agent.pane.id == pane), None):
            return self._finished([self._live(row)])[0]
        if record := next((record for record in self._left() if record.pane == pane), None):
            return self._finished([self._ended(record)])[0]
        raise AitError(f"No agent is or was in pane {one_line(pane, 40)}. `ait ls` lists the agents and their panes.")

    def _live(self, row: Row) -> _Draft:
        agent, overview = row.agent, row.overview
        advice = self._store.advice(agent.key, agent.session_id, latest=0)
        recap = AgentRecap(
            agent.name,
            state=str(row.word),
            detail=agent.verdict.detail,
            pane=agent.pane.id,
            project=agent.project,
            branch=agent.branch,
            cwd_id=agent.cwd,
            transcript_id=agent.session.path if agent.session else None,
            conversation_id=conversation_id(agent),
            unread_id=row.unread_ending if row.unread else "",
            tests=overview.tests if row.recorded.overview else None,
            failing=overview.failing,
            files=overview.files,
            asks=row.asks,
            concerns=tuple(sorted(advice.concerns + advice.handled, key=lambda concern: concern.priority.rank)),
            overlaps=row.overlaps,
            problem=row.problem,
        )
        waiting = (agent.since, time.time()) if agent.verdict.state is State.WAITING else None
        since = self._since
        if since and self._all_unread and row.unread:
            since = min(since, overview.ended or since)
        return turns.with_turns(self._store, recap, agent.key, since, waiting), agent

    def _left(self) -> list[Record]:
        """The latest first."""
        held = {conversation_id(row.agent) for row in self._rows}
        left = (record for record in left_conversations(self._store) if record.conversation not in held)
        return sorted(left, key=lambda record: -record.updated)

    def _has_news(self, record: Record) -> bool:
        session, written = as_agent(record).session, [record.updated]
        assert session
        with suppress(AitError):
            written += map(modified, reading.watch_paths(session))
        return max(written) >= (self._since or 0)

    def _ended(self, record: Record) -> _Draft:
        agent, problem = as_agent(record), ""
        try:
            record = advance(self._store, agent)  # It may have finished with no monitor open.
        except AitError as error:
            problem = str(error)
        except Exception as error:
            problem = log.fault(f"reading the transcript of {agent.name}", error)
        overview, repo = record.overview, self._locate(record.cwd)
        is_cleared = processes.runs(record.pid, record.start_stamp)
        # Whoever cleared it was there to see how it ended.
        unread = {} if is_cleared else self._store.attention.unread([record.conversation])
        recap = AgentRecap(
            record.name,
            state=CLEARED if is_cleared else ENDED,
            pane=record.pane,
            project=repo.project if repo else Path(record.cwd).name,
            branch=repo.branch if repo else "",
            cwd_id=record.cwd,
            transcript_id=record.transcript,
            conversation_id=record.conversation,
            unread_id=unread.get(record.conversation, ""),
            tests=overview.tests,
            failing=overview.failing,
            files=overview.files,
            asks="" if is_cleared else overview.asks,
            concerns=self._store.standing_on(record.conversation),
            problem=problem or " ".join(overview.problems),
        )
        return turns.with_turns(self._store, recap, record.key, self._since, None), agent

    def _finished(self, drafts: list[_Draft]) -> list[AgentRecap]:
        """Git is asked about several checkouts at once."""
        roots = [self._checkout(recap) for recap, _ in drafts]
        with ThreadPoolExecutor(_GITS_AT_ONCE) as pool:
            merges = {root: pool.submit(readiness, root) for root in set(roots) if root}
            secrets = [known_secrets(agent) for _, agent in drafts]
        return [
            turns.masked_again(replace(recap, merge=merges[root].result() if root else None), known)
            for (recap, _), root, known in zip(drafts, roots, secrets, strict=True)
        ]

    def _checkout(self, recap: AgentRecap) -> Path | None:
        """That of its latest edit, since an agent may move into a worktree of its own."""
        if (
            not recap.cwd_id
            or recap.state == CLEARED
            or not (recap.turns or (recap.state != ENDED and not self._since))
        ):
            return None
        last = next((turn.files[-1].path for turn in reversed(recap.turns) if turn.files), None)
        repo = (self._locate(Path(recap.cwd_id, last).parent) if last else None) or self._locate(recap.cwd_id)
        return repo.root if repo else None
