"""The rows of a monitor's list: their order, filter, groups and selection."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from ait.capture.agent import Agent, State
from ait.facts.turns import TestStatus
from ait.recap.wording import size_of, tests_in_words
from ait.record.overlaps import Overlap
from ait.store import Badge, Overview, Review, ReviewOutcome

WORDS = ("waiting", "error", "done", "working", "idle", "suspended", "unknown", "stale")
"""A row's state, the most urgent first."""
_NOT_YET_READ = Overview()


class Recorded(Struct, frozen=True):
    """What an agent's record adds to its row."""

    overview: Overview | None = None
    """None until its transcript has been read to the end."""
    problem: str = ""


class Row(Struct, frozen=True, dict=True, cache_hash=True):
    """Most rows outlast many repaints, so what each repaint asks of all of them is worked out once."""

    agent: Agent
    recorded: Recorded = Recorded()
    badge: Badge = Badge()
    unread_ending: str = ""
    """The `Overview.ending_id` that the store held unread when it gave the badge."""
    overlaps: tuple[Overlap, ...] = ()
    host: str = ""
    """Empty on this machine."""
    cut_off: bool = False
    """The link to its host is down, so this is only what was last heard."""
    review_due: bool = False
    """A review of its work is about to start."""

    @property
    def overview(self) -> Overview:
        return self.recorded.overview or _NOT_YET_READ

    @property
    def problem(self) -> str:
        """Why the fact checks, or some of them, did not run."""
        return self.agent.problem or self.recorded.problem

    @property
    def context(self) -> str:
        """How much of the model's context is used: a share where its size is known."""
        used, window = self.overview.context_tokens, self.overview.context_window
        return f"{used / window:.0%}" if window else f"{max(1, round(used / 1000))}k" if used else ""

    @property
    def is_over(self) -> bool:
        """Whether its latest turn has ended, by its state and by its record."""
        return self.agent.verdict.state not in (State.WORKING, State.WAITING) and bool(self.overview.ending_id)

    @property
    def unread(self) -> bool:
        if self.agent.unseen and not self.is_over and (self.recorded.problem or not self.overview.line):
            return True  # With no record to go by, there is only what this monitor saw.
        return self.is_over and self.unread_ending == self.overview.ending_id and not self.agent.pane.in_sight

    @property
    def asks(self) -> str:
        return self.overview.asks if self.is_over else ""

    @property
    def tests(self) -> str:
        """In words. Empty while there is no record."""
        known = self.recorded.overview
        return tests_in_words(known.tests, known.files, known.failing) if known else ""

    @property
    def size(self) -> str:
        return size_of(self.overview.files)

    @property
    def fails(self) -> bool:
        return self.overview.tests.status is TestStatus.FAILED or bool(self.overview.failing)

    @cached_property
    def in_trouble(self) -> bool:
        """Whether the agent's own account of its work is not to be taken at its word."""
        return self.fails or bool(self.badge.standing)

    @cached_property
    def word(self) -> str:
        if self.cut_off:
            return "stale"
        if self.agent.suspended:
            return "suspended"
        state = self.agent.verdict.state
        return "done" if state is State.IDLE and self.unread else state

    @property
    def urgency(self) -> int:
        return WORDS.index(self.word)

    @cached_property
    def rank(self) -> tuple[int, float, str, int]:
        """Whoever has needed the user longest comes first. The rest keep tmux's order, so that they stay put."""
        waited = self.agent.since if self.word in ("waiting", "error", "done") else 0
        return self.urgency, waited, self.agent.source, int(self.agent.pane.id[1:])

    @property
    def needs_user(self) -> bool:
        return self.word in ("waiting", "error", "done") or bool(self.badge.high or self.badge.medium or self.asks)

    @property
    def advised(self) -> bool:
        """Known from the badge, so that a panel need not jump while the advice itself is being read."""
        return self.review_due or self.badge != Badge()

    @property
    def reviewing(self) -> bool:
        """True from the moment that a review of its work is due until that review ends."""
        review = self.badge.review
        return self.review_due or (review is not None and review.outcome is ReviewOutcome.RUNNING)

    @property
    def review_word(self) -> str:
        """`reviewing`, `stale` or the latest review's outcome. Empty if nothing has judged its work, or tried to."""
        if self.reviewing:
            return "reviewing"
        review = self.badge.review
        if review is None or review.outcome in (ReviewOutcome.ANSWERED, ReviewOutcome.NO_MODEL):
            return ""
        return "stale" if review.outcome.complete and self.stale else review.outcome.label

    @property
    def stale(self) -> bool:
        review = self.badge.review
        return review is not None and self.has_moved_on_from(review)

    def has_moved_on_from(self, review: Review) -> bool:
        read = self.recorded.overview
        return review.is_stale(read.finished_turns if read else None, self.agent.verdict)

    @property
    def doing(self) -> str:
        verdict, overview = self.agent.verdict, self.overview
        if self.asks and verdict.state is not State.ERROR and not self.agent.suspended:
            return self.asks
        return verdict.detail or (overview.last_prompt if verdict.state is State.WORKING else overview.last_reply)

    @property
    def says_prose(self) -> bool:
        """Whether `doing` is Markdown. A command, above all one that waits for approval, is shown to the letter."""
        words = (self.asks, self.overview.last_prompt, self.overview.last_reply)
        return self.agent.verdict.state is State.IDLE or self.doing in words

    def matches(self, query: str) -> bool:
        agent, pane = self.agent, self.agent.pane
        text = " ".join([
            self.word, agent.verdict.state, agent.name, agent.project, agent.branch, agent.task, self.doing,
            pane.id, f"{pane.session}:{pane.window_index}", pane.window_name, self.tests, agent.source,
            self.overview.last_prompt, *(overlap.path for overlap in self.overlaps),
        ]).casefold()  # fmt: skip
        return all(word in text for word in query.casefold().split())


def tally(rows: Iterable[Row]) -> dict[str, int]:
    """How many have each word that occurs, the most urgent first."""
    counts = Counter(row.word for row in rows)
    return {word: counts[word] for word in WORDS if counts[word]}


class Grouping(StrEnum):
    NONE = ""
    PROJECT = "project"
    SESSION = "session"


class Listing:
    """The selection is an agent, not a place, so that a key never acts on another one when rows move."""

    def __init__(self) -> None:
        self.query = ""
        self.grouping = Grouping.NONE
        self.pins: set[str] = set()
        self.home_window = ("", "")
        """A source, and a window there. Its agents are pinned above all others."""
        self.everyone: list[Row] = []
        self.groups: dict[str, list[Row]] = {}
        self.rows: list[Row] = []
        self.selected: Row | None = None

    def update(self, rows: Iterable[Row] | None = None) -> None:
        """Take new rows, or arrange the same ones again after a change of filter, grouping or pins."""
        place = self.index
        at_home = {row.agent.key for row in self.everyone if self._is_home(row)}
        self.everyone = sorted(self.everyone if rows is None else rows, key=self._order)
        self.groups = {}
        for row in self.everyone:
            if not self.query or row.matches(self.query):
                self.groups.setdefault(self._group(row), []).append(row)
        self.rows = [row for group in self.groups.values() for row in group]
        key = self.selected.agent.key if self.selected else None
        if not at_home and self.rows and self._is_home(self.rows[0]):
            key = self.rows[0].agent.key
        self.selected = next((row for row in self.rows if row.agent.key == key), None)
        if self.selected is None:
            self.select(place if rows is not None else 0)

    @property
    def index(self) -> int:
        return next((index for index, row in enumerate(self.rows) if row is self.selected), 0)

    def select(self, index: int) -> None:
        self.selected = self.rows[max(0, min(len(self.rows) - 1, index))] if self.rows else None

    def next_in_need(self) -> int | None:
        """The most urgent agent that needs the user, or the one after the selected if that is one of them."""
        needy = sorted((i for i, row in enumerate(self.rows) if row.needs_user), key=lambda i: self.rows[i].urgency)
        if not needy:
            return None
        return needy[(needy.index(self.index) + 1) % len(needy)] if self.index in needy else needy[0]

    def is_pinned(self, row: Row) -> bool:
        return row.agent.key in self.pins or self._is_home(row)

    def _is_home(self, row: Row) -> bool:
        return (row.agent.source, row.agent.pane.window_id) == self.home_window

    def _order(self, row: Row) -> tuple[int, tuple[int, float, str, int]]:
        return 0 if self._is_home(row) else 1 if row.agent.key in self.pins else 2, row.rank

    def _group(self, row: Row) -> str:
        if self.grouping is Grouping.NONE:
            return ""
        return row.agent.project if self.grouping is Grouping.PROJECT else row.agent.pane.session
