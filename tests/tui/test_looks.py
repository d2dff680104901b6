"""Every screen, as a picture in snapshots/. After a change, run with --snapshot-update and look at the result."""

from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from ait.capture.agent import State
from ait.concerns import Status
from ait.config import Settings
from ait.errors import AitError
from ait.monitor.rows import Recorded
from ait.monitor.sources import Offered, ShadowChoice, ShadowOffer
from ait.record.overlaps import Overlap
from ait.store import Advice, Badge, Receipt, ReviewOutcome
from ait.tmux.server import NoServerError, Tmux, TmuxError
from ait.tui.app import AitApp
from ait.tui.dialogs.loading import Loading
from ait.tui.shadow_panel import ShadowPanel
from tests.capture.screen.recordings import recordings
from tests.tui import scenes
from tests.tui.scenes import CAST, CONCERNS, FAILED, RECAP, REVIEW
from tests.tui.typist import burst

SIZES = {"wide": (160, 40), "80x24": (80, 24), "mini": (40, 30)}
STALE = replace(REVIEW, mark=replace(REVIEW.mark, finished_turns=0))
REVIEWS = {
    "busy": (REVIEW, CONCERNS),
    "failed": (FAILED, ()),
    "stale": (STALE, CONCERNS[1:]),
    "clean": (replace(REVIEW, outcome=ReviewOutcome.CLEAN, text="Nothing to add."), ()),
    "running": (replace(REVIEW, outcome=ReviewOutcome.RUNNING, text="The edit scales", finished=None), CONCERNS[:1]),
    "unparsed": (replace(REVIEW, outcome=ReviewOutcome.UNPARSED, unparsed=("- [hgih cart.py wrong total",)), ()),
    "no-model": (
        replace(FAILED, outcome=ReviewOutcome.NO_MODEL, error="Choose a model with E.", receipt=Receipt()),
        CONCERNS[:1],
    ),
}


async def settled(pilot):
    await pilot.pause()
    await pilot.app.workers.wait_for_complete()
    await pilot.pause()


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("state", ["busy", "failed", "stale"])
def test_monitor(snap_compare, state, size):
    app = scenes.monitor(scenes.board(CAST, *REVIEWS[state]), mini=size == "mini")
    assert snap_compare(app, ["j", "j"], SIZES[size])


@pytest.mark.parametrize("size", SIZES)
def test_empty(snap_compare, size):
    board = scenes.board([])
    board.server.trouble = NoServerError("None is running.") if size == "80x24" else None
    assert snap_compare(scenes.monitor(board, mini=size == "mini"), terminal_size=SIZES[size])


@pytest.mark.parametrize(
    ("key", "size"),
    [("r", "80x24"), ("r", "mini"), ("R", "wide"), ("R", "mini")],
    ids=["one-80x24", "one-mini", "all-wide", "all-mini"],
)
def test_recap(snap_compare, key, size):
    board = scenes.board()
    board.sources[""].recap = lambda agent: replace(RECAP, agents=RECAP.agents[1:2]) if agent else RECAP

    async def act(pilot):
        await pilot.pause()
        await burst(pilot, "j", "j", key)
        await settled(pilot)

    assert snap_compare(scenes.monitor(board, mini=size == "mini"), terminal_size=SIZES[size], run_before=act)


@pytest.mark.parametrize("size", ["80x24", "mini"])
def test_forwarded_and_asking(snap_compare, size):
    board = scenes.board([CAST[0], replace(CAST[1], verdict=CAST[0].verdict)], concerns=())
    asking = replace(board.server.recorded["key2"].overview, ending_id="ended", asks="Shall I drop the old index?")
    board.server.recorded = board.server.recorded | {"key2": Recorded(asking)}
    board.server.store_view.badges = {"key1": Badge(forwarded=1)}
    board.server.store_view.advice = ("key1", Advice(handled=(replace(CONCERNS[0], status=Status.FORWARDED),)))
    assert snap_compare(scenes.monitor(board, mini=size == "mini"), terminal_size=SIZES[size])


@pytest.mark.parametrize("size", SIZES)
def test_reviews_with_no_pane(snap_compare, size):
    outcomes = ["running", "clean", "concerns", "partial", "failed", "capped", "clean"]
    agents = [scenes.agent(n, "claude", f"shop-{n}", State.IDLE, "Done.") for n in range(1, len(outcomes) + 1)]
    reviews = [replace(REVIEW, outcome=ReviewOutcome(outcome)) for outcome in outcomes]
    reviews[-1] = replace(reviews[-1], mark=STALE.mark)
    board = scenes.board(agents, REVIEWS["running"][0], (), settings=Settings(auto_review=True))
    board.server.recorded = {
        agent.key: Recorded(replace(scenes.RECORDED["key2"].overview, finished_turns=1)) for agent in agents
    }
    board.server.overlap_view.overlaps = {}
    board.server.store_view.badges = {
        agent.key: Badge(medium=int(review.outcome == "concerns"), review=review)
        for agent, review in zip(agents, reviews, strict=True)
    }
    width, height = SIZES[size]
    assert snap_compare(scenes.monitor(board, mini=size == "mini"), terminal_size=(width, max(height, 32)))


@pytest.mark.parametrize("size", ["80x24", "mini"])
def test_the_terms_of_automatic_reviews(snap_compare, size):
    board = scenes.board(settings=Settings(model="ollama_chat/qwen3"))

    async def act(pilot):
        await pilot.pause()
        await burst(pilot, "V")
        await settled(pilot)
        await settled(pilot)

    assert snap_compare(scenes.monitor(board, mini=size == "mini"), terminal_size=SIZES[size], run_before=act)


@pytest.mark.parametrize("keys", ["", "f"], ids=["panel", "picker"])
def test_an_answer(snap_compare, keys):
    text = "No. A discount of 100% gives a total of 49, not 0.\n\nTry `total([50], 100)`."
    answer = replace(REVIEW, outcome=ReviewOutcome.ANSWERED, skill="ask", trigger="you asked", text=text)
    board = scenes.board(CAST[:1], replace(answer, question="Is a full discount right?"), CONCERNS[1:2])
    board.server.store.advice = lambda *_: board.server.store_view.advice[1]

    async def act(pilot):
        await pilot.pause()
        await burst(pilot, *keys)
        await settled(pilot)

    assert snap_compare(scenes.monitor(board), terminal_size=SIZES["80x24"], run_before=act)


@pytest.mark.parametrize("size", SIZES)
def test_two_agents_on_one_branch_and_a_suspended_one(snap_compare, size):
    closing = "## Summary **The discount is fixed.** `total()` takes a percentage, as [the notes](docs/cart.md) ask."
    agents = [scenes.agent(n, "claude", "shop", State.IDLE, closing, suspended=n == 3) for n in (1, 2, 3)]
    assert snap_compare(scenes.monitor(scenes.board(agents), mini=size == "mini"), terminal_size=SIZES[size])


@pytest.mark.parametrize(
    ("keys", "size", "theme"),
    [
        *(("d", size, "dark") for size in SIZES),
        ("d", "wide", "light"),
        ("t", "80x24", "dark"),
        ("E", "80x24", "dark"),
        pytest.param("d /", "80x24", "dark", id="find-file"),
        pytest.param("E enter", "80x24", "dark", id="persona"),
        pytest.param("E down down enter", "80x24", "dark", id="model"),
        pytest.param("E", "mini", "dark", id="backend-mini"),
    ],
)
def test_viewer_or_chooser(snap_compare, keys, size, theme):
    board = scenes.board(settings=Settings(theme=theme))
    board.server.changes = lambda _: scenes.DIFF
    board.server.overlap_view.overlaps |= {"key1": (Overlap("shop/cart.py", ("%5",)),)} if keys == "d" else {}
    board.server.task_and_plan = lambda _: "# Task · t16\n\nFix `total()`.\n\n# Plan\n\n1. Multiply.\n2. Run the tests."
    board.server.shadow_offer = lambda _: ShadowOffer(
        ShadowChoice(None, "sceptic"),
        (Offered("cli/claude", "your Claude Code login"), Offered("ollama_chat/qwen3", "Ollama is not running", False)),
        (Offered("claude", "Claude Code itself, read-only"),),
        (Offered("sceptic", "Doubts every claim"), Offered("mentor", "Explains as it goes")),
    )

    async def act(pilot):
        for key in ("j", "j", *keys.split()):
            await pilot.pause()
            await burst(pilot, key)
        await settled(pilot)

    assert snap_compare(scenes.monitor(board, mini=size == "mini"), terminal_size=SIZES[size], run_before=act)


@pytest.mark.parametrize("size", SIZES)
def test_a_recap_of_many_turns(snap_compare, size):
    board = scenes.board()
    board.server.recap = lambda _: scenes.LONG_RECAP

    async def act(pilot):
        for key in "r" if size == "wide" else "rn":
            await pilot.pause()
            await burst(pilot, key)
        await settled(pilot)

    assert snap_compare(scenes.monitor(board, mini=size == "mini"), terminal_size=SIZES[size], run_before=act)


@pytest.mark.parametrize("state", ["loading", "typing-ended", "unreadable"])
def test_when_something_is_amiss(snap_compare, state):
    def unreadable(_):
        raise AitError("devbox: The link is down.")

    board = scenes.board()
    board.server.changes = unreadable

    async def act(pilot):
        await pilot.pause()
        if state == "loading":
            await pilot.app.push_screen(Loading("Shadow"))
        elif state == "typing-ended":
            pilot.app.screen.typing_ended()
        else:
            await burst(pilot, "d")
        await settled(pilot)

    assert snap_compare(scenes.monitor(board), terminal_size=SIZES["80x24"], run_before=act)


def test_stalled(snap_compare):
    board = scenes.board(CAST[:2], FAILED, ())
    board.server.trouble = TmuxError("The tmux server did not answer within 5 s.")
    assert snap_compare(scenes.monitor(board), terminal_size=SIZES["80x24"])


def test_light_and_grouped(snap_compare):
    app = scenes.monitor(scenes.board(settings=Settings(theme="light")))
    assert snap_compare(app, ["j", "j", "g", "g"], SIZES["wide"])


@pytest.mark.parametrize(
    ("keys", "size"),
    [
        pytest.param(["c", "space", "down", "r"], (80, 24), id="picker"),
        pytest.param(["c", "space"], (24, 30), id="picker-narrow"),
        pytest.param(["?"], (80, 40), id="help"),
        pytest.param(["ctrl+p", *"shad"], (80, 24), id="palette"),
        pytest.param(["x"], (80, 24), id="kill"),
        pytest.param(["i"], (80, 24), id="typing"),
        pytest.param(["/", *"cla"], (80, 24), id="filter"),
        pytest.param(["/", *"zzz"], (80, 24), id="no-match"),
        pytest.param(["?"], (40, 30), id="help-mini"),
        pytest.param(["a"], (80, 24), id="advice"),
        pytest.param(["A", *"Why?"], (80, 24), id="ask"),
        pytest.param(["s"], (80, 24), id="skill"),
    ],
)
def test_dialog(snap_compare, keys, size):
    board = scenes.board()
    board.server.store.advice = lambda *_: board.server.store_view.advice[1]

    async def act(pilot):
        await pilot.pause()
        await pilot.press("j", "j", *keys)
        await settled(pilot)

    assert snap_compare(scenes.monitor(board), terminal_size=size, run_before=act)


def shadow(advice, paused=False):
    store = SimpleNamespace(advice=lambda *_: advice)
    scheduler = SimpleNamespace(persona="sceptic", eager=True, paused=paused, finished_turns=1, agent=CAST[0])
    return AitApp(Settings(), lambda: ShadowPanel(Tmux("unused"), store, CAST[0], lambda _: scheduler))


@pytest.mark.parametrize("keys", ["", "P", "?", "aWhy?"], ids=["starting", "persona", "help", "asking"])
def test_in_a_new_shadow(snap_compare, keys):
    async def act(pilot):
        await settled(pilot)
        await settled(pilot)
        await burst(pilot, *keys)
        await settled(pilot)

    assert snap_compare(shadow(Advice()), terminal_size=(60, 32), run_before=act)


@pytest.mark.parametrize(("state", "columns"), [*((state, 60) for state in REVIEWS), ("busy", 40)])
def test_shadow(snap_compare, state, columns):
    review, concerns = REVIEWS[state]
    app = shadow(Advice((review,), concerns), paused=state == "stale")

    async def start(pilot):
        await settled(pilot)
        await settled(pilot)

    assert snap_compare(app, terminal_size=(columns, 32), run_before=start)


def test_no_concerns(snap_compare):
    async def act(pilot):
        await pilot.pause()
        await burst(pilot, "c")
        await settled(pilot)

    assert snap_compare(scenes.monitor(scenes.board()), terminal_size=SIZES["80x24"], run_before=act)


@pytest.mark.parametrize("size", ["80x24", "mini"])
def test_answering(snap_compare, size):
    asking = (s for s in recordings() if (s["agent"], s["state"]) == ("codex", "waiting"))
    shot = next(s for s in asking if s["version"] == "0.116.0" and "$ python3 migrate" in s["screen"])
    board = scenes.board()
    board.server.preview = ("%2", shot["screen"])
    assert snap_compare(scenes.monitor(board, mini=size == "mini"), ["i"], SIZES[size])
