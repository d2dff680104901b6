"""What both monitors show, and where. `screen.py` adds what their keys do."""

from collections.abc import Sequence

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container
from textual.strip import Strip

from ait.monitor.board import Board
from ait.monitor.rows import Listing, Row, tally
from ait.store import Advice
from ait.text import dollars, one_line
from ait.tui import actions
from ait.tui.drawing.lines import BLANK, Bar, joined, line, set_titles, wrapped
from ait.tui.drawing.theme import Ink
from ait.tui.main_page import MainPage
from ait.tui.monitor.advice_panel import AdvicePanel
from ait.tui.monitor.agent_list import AGE_STEP, AgentList
from ait.tui.monitor.preview import Preview
from ait.tui.monitor.row_marks import count_tone
from ait.tui.monitor.troubles import Troubles

WIDE = 110
NARROW = 60


class MonitorLayout(MainPage):
    ACTIONS = actions.MONITOR

    def __init__(self, board: Board, *, mini: bool) -> None:
        super().__init__()
        self.board, self.mini = board, mini
        self.listing = Listing()
        self.typing_to: Row | None = None
        self.is_answering = False
        """The preview then has all the room, for the dialog."""
        self.header = Bar(self._draw_header)
        self.troubles = Troubles()
        self.agents = AgentList(self.listing, self._draw_empty, self.clicked)
        self.preview = Preview()
        self.advice = AdvicePanel()
        self._side = Container(self.preview, self.advice, id="side")
        self._body = Container(self.agents, self._side, id="body")
        self._footer = self.footer()
        self._views = board.views()
        self._announced: dict[str, int] = {}
        self._warned: set[str] = set()
        self._update_due = False
        self._shown: dict[object, object] = {}

    def compose(self) -> ComposeResult:
        yield self.header
        yield self.troubles
        yield self._body
        yield self._footer

    def on_mount(self) -> None:
        self.board.listener = self._board_changed
        self.set_interval(AGE_STEP, lambda: self.agents.redraw() if self.board.seen else None)
        self.take_news()
        if self.board.crash:
            self._board_changed()
        self.call_after_refresh(self.board.start_the_rest)

    def on_resize(self, event: events.Resize) -> None:
        self.show()

    def clicked(self, index: int, twice: bool) -> None:
        raise NotImplementedError

    def _board_changed(self) -> None:
        """Called on the board's threads. Changes that come while one update is queued share it."""
        if not self._update_due:
            self._update_due = True
            self.call_later(self._take_news_or_fail)

    async def _take_news_or_fail(self) -> None:
        # A monitor that has stopped watching must not go on looking current.
        if self.board.crash:
            raise self.board.crash
        await self.ait.reporting("updating the list", self.take_news)

    def take_news(self) -> None:
        self._update_due = False
        self._views = views = self.board.views()
        own = self.board.home
        home = (own[0], own[1].window_id) if own and self.mini else ("", "")
        if self._differs("rows", [(view.rows, view.trouble, view.no_server) for view in views.values()], home):
            self.listing.home_window = home
            self.rearrange([row for view in views.values() for row in view.rows or ()])
            self._announce()
        else:
            self.show()
        warnings = {view.warning for view in views.values() if view.warning}
        for warning in warnings - self._warned:
            self.ait.say(warning, "error")
        self._warned = warnings
        for warning in self.board.alerts.new_warnings() if self.board.seen else ():
            self.ait.say(warning, "error")

    def rearrange(self, rows: Sequence[Row] | None = None) -> None:
        place = self.listing.index
        self.listing.update(rows)
        if self.typing_to and self.typing_to.agent.key != (self.listing.selected and self.listing.selected.agent.key):
            self.typing_ended()
        self.show_list(reveal=rows is None or place != self.listing.index)

    def typing_ended(self) -> None:
        raise NotImplementedError

    def show_list(self, *, reveal: bool = True) -> None:
        self.agents.redraw()
        if reveal:
            self.agents.show_selected()
        self.show()

    def show(self) -> None:
        """Bring everything but the list up to date. Each part is drawn only if what it shows has changed."""
        board, listing, row = self.board, self.listing, self.listing.selected
        self.troubles.show({name: view for name, view in self._views.items() if name})
        self._lay_out()
        board.select(row.agent if row else None, preview=self.preview.display)
        if row:
            view = self._views[row.agent.source]
            self.preview.show(row, view.preview, typing=self.typing_to is not None, stalled=bool(view.trouble))
            key, advice = view.advice
            advice = advice if key == row.agent.key else Advice()
            self.advice.show(row, advice, view.warning, self.key_for("review_agent"))
        states = [(view.dollars, view.trouble, view.rows is None) for view in self._views.values()]
        if self._differs("bars", listing.everyone, states, row, self.offered()):
            self.header.redraw()
            self._footer.redraw()
        total = len(listing.everyone)
        count = f"{len(listing.rows)} of {total}" if listing.query else str(total or "")
        notes = (
            listing.query and f"/{listing.query}",
            listing.grouping and f"by {listing.grouping}",
            "auto review" if any(view.auto_review for view in self._views.values()) else "",
        )
        set_titles(self.agents, f"Agents {count}".strip(), " · ".join(filter(None, notes)))

    def _differs(self, part: object, *inputs: object) -> bool:
        differs = self._shown.get(part) != inputs
        self._shown[part] = inputs
        return differs

    def _lay_out(self) -> None:
        (width, height), row = self.app.size, self.listing.selected
        wide = width >= WIDE and not (self.mini or self.is_answering)
        advised = row is not None and row.advised
        typing = self.typing_to is not None
        has_preview = not self.mini and width >= NARROW
        room_for_both = wide or height >= 36
        # Where only one fits, what the agent asks comes before advice.
        asking = has_preview and not room_for_both and row is not None and row.word == "waiting"
        show_advice = wide or (advised and not typing and not asking)
        show_preview = typing or (has_preview and (room_for_both or not show_advice))
        lines = 0 if wide else self.agents.lines_needed(width - 3, (height - 2) // 4 * 2 - 2) + 2
        if not self._differs(
            "layout", width, height, lines, bool(row), advised, show_advice, show_preview, self.is_answering
        ):
            return
        self._body.set_class(wide, "wide")
        self.agents.display = not self.is_answering
        self.advice.display, self.preview.display = show_advice, show_preview
        self._side.display = row is not None and (self.advice.display or self.preview.display)
        self.advice.styles.height = "1fr" if advised else 5
        self.agents.styles.height = lines if self._side.display and not wide else "1fr"
        self.agents.set_class(not self._side.display, "alone")

    def _announce(self) -> None:
        """One toast for all the concerns that have come since the last look."""
        # Ids only grow, so one number for each source says what has been announced.
        known = {name: max(self._announced.get(name, 0), v.known_at_start or 0) for name, v in self._views.items()}
        fresh = [row for row in self.listing.everyone if row.badge.newest > known[row.agent.source]]
        for row in fresh:
            known[row.agent.source] = max(known[row.agent.source], row.badge.newest)
        self._announced = known
        if fresh and self.board.seen and self.is_current:
            first = fresh[0].agent
            whom = f"{first.name} in {first.project}" if len(fresh) == 1 else f"{len(fresh)} agents"
            self.ait.say(f"New concerns about {whom}.", "warning")

    def _draw_header(self, width: int, ink: Ink) -> Strip:
        first = next(iter(self._views.values()))
        name = Text("ait  " if width >= NARROW else "", ink.accent + ink.strong)
        if first.trouble and first.rows:
            return line(Text.assemble(name, ink.chip("stale", ink.bad), " ", one_line(first.trouble)), width)
        rows = self.listing.everyone
        counts = [Text(f"{n} {word}", count_tone(word, rows, ink)) for word, n in tally(rows).items()]
        while name.cell_len + sum(count.cell_len + 3 for count in counts) - 3 > width and len(counts) > 1:
            counts.pop()
        left = Text.assemble(name, joined(counts, Text(" · ", ink.faint)) or Text("no agents", ink.dim))
        spent = sum({view.dollars for view in self._views.values()})  # Servers on one machine share a store.
        spend = f" · {dollars(spent)} today" if spent else ""
        model = one_line(self.ait.settings.model or "the agent's own model")
        asked = ", ".join(name for name, view in self._views.items() if name and view.rows is None)
        right = Text(f"asking {one_line(asked, 24)}…" if asked else f"shadows: {model}{spend}", ink.faint)
        return line(left, width, right if left.cell_len + right.cell_len + 2 <= width else None)

    def _draw_empty(self, width: int, ink: Ink) -> list[Strip]:
        first = next(iter(self._views.values()))
        if not self.listing.everyone and any(view.rows is None for view in self._views.values()):
            headline, advice = "Asking tmux…", ""
        elif self.listing.everyone:
            headline, advice = "No agent matches the filter.", "Esc clears it."
        elif first.no_server:
            headline = "No tmux server is running."
            advice = "Run tmux in another terminal, and start a coding agent in it. It will show up here."
        elif first.trouble:
            headline, advice = one_line(first.trouble), "Trying again every second."
        else:
            headline = "No agent is running in tmux."
            advice = "Start claude, codex, gemini, opencode or another agent in any pane. It will show up here."
        texts = [Text(headline, ink.strong), Text(advice, ink.dim)]
        if advice and not self.listing.everyone:
            tour = (
                "Press ",
                (self.key_for("demo"), ink.accent + ink.strong),
                " for a tour, or run ",
                ("ait demo", ink.accent),
            )
            texts.append(Text.assemble(*tour, ".", style=ink.dim))
        return [strip for text in texts for strip in (BLANK, *wrapped(text, width - 1, Text("  ")))]
