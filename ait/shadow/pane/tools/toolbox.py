"""The tools themselves. Each public method is one, and its docstring is what the model is told of it."""

import os
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from ait.capture.agent import Agent
from ait.capture.repo.changes import Changes, LeftOut
from ait.concerns import Concern, Priority
from ait.errors import AitError
from ait.models.deny_rules import of_clis
from ait.models.invocation import Denies
from ait.privacy.redaction import Redactor, section
from ait.record.advancing import advance
from ait.record.marks import mark_of
from ait.record.work import agents_work
from ait.shadow.pane.tools.pages import Pages
from ait.shadow.pane.tools.project import DENIED, ServedFiles, root_of
from ait.shadow.review.answer.grounding import ground
from ait.shadow.review.evidence.capture_text import render_capture
from ait.shadow.review.evidence.context import ProjectContext, fetch, render
from ait.shadow.review.evidence.conversation import read_conversation
from ait.shadow.review.evidence.reminder import reminder
from ait.shadow.skills import passage
from ait.store import Mark, Receipt, Review, ReviewKind, ReviewOutcome, Store
from ait.text import counted, one_line

MAX_TURNS = 50
MAX_CONCERNS = 100
_OUTPUTS_KEPT = 200


@dataclass
class ReportedConcern:
    priority: Literal["high", "medium", "low"]
    region: str
    problem: str
    evidence: str

    def masked(self, clean: Callable[[str], str]) -> Concern:
        region, problem, evidence = (one_line(clean(text)) for text in (self.region, self.problem, self.evidence))
        return Concern(Priority(self.priority), region, problem, evidence)


class Toolbox:
    def __init__(self, observe: Callable[[], Agent], cli: str, store: Store, task: str | None = None) -> None:
        self._observe, self._cli, self._store, self._task = observe, cli, store, task
        self._mark = Mark()
        self._shown: deque[str] = deque(maxlen=_OUTPUTS_KEPT)
        self._read: dict[str, Pages] = {}
        """What `capture` and `context` have served since the last report."""
        self._changes = Changes()

    def capture(self, turns: int = 3, page: int = 1) -> str:
        """The followed agent's state, latest turns and screen. Page 1 takes a new look."""
        if page == 1 or "capture" not in self._read:
            agent = self._observe()
            self._mark = mark_of(agent, advance(self._store, agent).overview, self._mark)
            self._read["capture"] = Pages(render_capture(agent, min(max(turns, 1), MAX_TURNS), self._denies(agent)))
        return self._show(self._read["capture"], page)

    def context(self, page: int = 1) -> str:
        """The agent's task, plan, project rules and changes, and the concerns so far. Page 1 takes a new look."""
        if page == 1 or "context" not in self._read:
            agent = self._observe()
            work = agents_work(self._store, agent)
            found = self._permitted(fetch(agent, read_conversation(agent, 1), self._task, work), agent)
            advice = self._store.advice(agent.key, agent.session_id, latest=0)
            # That passage asks for a concern block, which `report` takes the place of.
            earlier = reminder(advice).removesuffix(passage("earlier"))
            self._changes, self._read["context"] = found.changes, Pages(f"{render(found)}\n\n{earlier}")
        return self._show(self._read["context"], page)

    def read(self, path: str, page: int = 1) -> str:
        """One file of the project, with line numbers. The path starts from the project's root."""
        return self._show(Pages(section("file", self._project().read(path))), page)

    def list(self, path: str = ".", page: int = 1) -> str:
        """The files and folders in one folder of the project."""
        return self._show(Pages(section("folder", self._project().list(path))), page)

    def search(self, text: str, path: str = ".", page: int = 1) -> str:
        """The lines under a folder that hold some literal text, in any letter case. It takes no pattern."""
        return self._show(Pages(section("matches", self._project().search(text, path))), page)

    def report(self, summary: str, concerns: Sequence[ReportedConcern], resolved: Sequence[int] = ()) -> str:
        """End a review. `region` is a file or topic, `problem` is addressed to the agent, `evidence` is an exact quote.

        `resolved` holds the numbers of earlier concerns that are now fixed.
        """
        skipped = self._skipped()
        if skipped and not concerns:
            raise AitError(f"No all-clear without a whole look. First read {' and '.join(skipped)}.")
        if len(concerns) > MAX_CONCERNS:
            raise AitError(f"Report at most {MAX_CONCERNS} concerns.")
        agent = self._observe()
        clean = Redactor(agent).clean
        raised = (each.masked(clean) for each in concerns)
        unread = (*skipped, *map(clean, self._changes.unread))
        begun = Review(kind=ReviewKind.AGENT_SHADOW, trigger="the agent shadow reported", mark=self._mark)
        review = replace(
            self._store.reviews.begin(agent, replace(begun, started=time.time())),
            text=clean(summary),
            concerns=ground(raised, "\n".join(self._shown)),
            outcome=ReviewOutcome.PARTIAL if unread else ReviewOutcome.CONCERNS if concerns else ReviewOutcome.CLEAN,
            error=one_line(f"This is no all-clear, since not all was read: {'; '.join(unread)}.", 500)
            if unread
            else "",
            receipt=Receipt(tuple(f"the {name}" for name in self._read), unread, model=self._cli),
        )
        stored = self._store.reviews.finish(agent, review, () if skipped else resolved)
        self._read, self._changes = {}, Changes()
        return f"Recorded, with {counted(len(stored.concerns), 'new concern')}. {review.error}".strip()

    def _skipped(self) -> Sequence[str]:
        unread = {name: self._read[name].unread if name in self._read else {1} for name in ("capture", "context")}
        return [f"`{name}` from page {min(pages)}" for name, pages in unread.items() if pages]

    def _show(self, pages: Pages, number: int) -> str:
        self._shown.append(pages.read(number))
        return self._shown[-1]

    def _project(self) -> ServedFiles:
        agent = self._observe()
        if not (
            agent.process or agent.session
        ):  # Its pane's folder is that of ssh or the like, and may be any project.
            raise AitError("The agent runs out of ait's sight, so its files are not served.")
        work, redactor = agents_work(self._store, agent), read_conversation(agent, 1).redactor
        return ServedFiles(root_of(agent.cwd), work, self._denies(agent), redactor)

    def _denies(self, agent: Agent) -> Denies:
        return of_clis(self._cli, agent, root_of(agent.cwd) if os.path.isdir(agent.cwd) else Path(agent.cwd or "/"))

    def _permitted(self, found: ProjectContext, agent: Agent) -> ProjectContext:
        if not (found.rules or found.changes.files):
            return found
        root, denies, changes = root_of(agent.cwd), self._denies(agent), found.changes
        denied = {
            file.path
            for file in changes.files
            if any(denies(root / name) for name in (file.path, file.action.partition("renamed from ")[2]) if name)
        }
        kept = tuple(file for file in changes.files if file.path not in denied)
        named = [LeftOut(path, DENIED) for path in sorted(denied)]
        changes = replace(
            changes, files=kept, left_out=(*changes.left_out, *named), unread=(*changes.unread, *map(str, named))
        )
        rules = tuple(document for document in found.rules if not denies(root / document.name))
        return replace(found, rules=rules, changes=changes)
