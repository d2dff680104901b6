"""What the keys do, through Textual's pilot."""

import gc
from functools import partial

import pytest
from msgspec.structs import replace
from textual.strip import Strip
from textual.widget import Widget

from ait.capture.agent import State, Verdict
from ait.concerns import Status
from ait.config import Settings
from ait.errors import AitError
from ait.log import log_file
from ait.tui import actions
from ait.tui.dialogs.chooser import MenuItem, matching
from ait.tui.dialogs.picker import Picker
from ait.tui.monitor.screen import MonitorScreen
from ait.tui.monitor.typing_mode import tmux_key
from ait.tui.shadow_panel import ShadowPanel
from tests.tui import scenes
from tests.tui.scenes import CAST
from tests.tui.typist import burst, said


def projects(app):
    return [row.agent.project for row in app.screen.listing.rows]


def selected(app):
    return app.screen.listing.selected.agent.project


async def test_the_most_urgent_come_first():
    async with scenes.monitor(scenes.board()).run_test() as pilot:
        assert [row.word for row in pilot.app.screen.listing.rows] == [
            "waiting",
            "error",
            "done",
            "working",
            "working",
            "idle",
        ]


async def test_the_selection_stays_on_its_agent_when_rows_move():
    board = scenes.board()
    async with scenes.monitor(board).run_test() as pilot:
        await pilot.press("end")
        board.server.agents = [*CAST[:5], replace(CAST[5], verdict=Verdict(State.WAITING))]
        board.listener()
        await pilot.pause()
        assert (projects(pilot.app)[0], selected(pilot.app)) == ("scripts", "scripts")


async def test_moving_next_pin_group_and_mouse():
    async with scenes.monitor(scenes.board()).run_test(size=(160, 16)) as pilot:
        app, visited = pilot.app, []
        for key in ("j", "down", "k", "end", "n", "n", "n", "n", "home"):
            await pilot.press(key)
            visited.append(selected(app))
        assert visited == ["gateway", "shop", "gateway", "scripts", "billing", "gateway", "shop", "billing", "billing"]
        await pilot.click("#agents", offset=(5, 10))
        assert selected(app) == "manual"
        await pilot.press("p")
        assert projects(app)[0] == "manual"
        await pilot.press("g", "g")
        assert list(app.screen.listing.groups) == ["docs", "work"]


async def test_a_filter_typed_in_one_burst():
    async with scenes.monitor(scenes.board()).run_test() as pilot:
        await burst(pilot, "/", *"WORKQ", "backspace", *"ing", "space", *"cla", "enter", "p")
        assert projects(pilot.app) == ["商店 🚀"]
        assert pilot.app.screen.listing.pins == {"key5"}
        await burst(pilot, "escape")
        assert len(projects(pilot.app)) == len(CAST)


async def test_picker_keys_in_one_burst_land_on_the_right_rows(concerned, tmux):
    async with scenes.monitor(concerned).run_test() as pilot:
        await burst(pilot, "c", "space", "down", "r", "down", "space", "up", "up", "space", "enter")
        advice = concerned.server.store.advice("key1")
        assert [concern.region for concern in advice.concerns] == ["tests"]
        assert [concern.region for concern in advice.rejected] == ["cart.py"]
        assert tmux.run("show-buffer").endswith("\n\n- [low | test_cart.py] No test covers a discount of zero.")

        await burst(pilot, "c", "end", "r", "enter")
        assert concerned.server.store.advice("key1").rejected == ()


@pytest.mark.parametrize(
    "keys", [("space", "down", "r", "down", "t", "escape"), ("enter",), ("space", "space", "enter")]
)
async def test_nothing_happens_unless_it_is_marked_and_confirmed(concerned, tmux, keys):
    async with scenes.monitor(concerned, mini=True).run_test(size=(40, 30)) as pilot:
        await burst(pilot, "c", *keys)
        assert isinstance(pilot.app.screen, MonitorScreen)
    assert tmux.run("list-buffers") == ""
    assert [concern.status for concern in concerned.server.store.advice("key1").concerns] == [Status.OPEN] * 3


async def test_a_concern_stays_open_if_it_could_not_be_sent(concerned, tmux):
    tmux.run("kill-server")
    async with scenes.monitor(concerned).run_test() as pilot:
        await burst(pilot, "c", "a", "enter")
        await pilot.pause()
        assert said(pilot.app)[0].startswith("Nothing was copied")
    assert len(concerned.server.store.advice("key1").concerns) == 3


async def test_one_toast_announces_new_concerns():
    board = scenes.board()
    async with scenes.monitor(board).run_test() as pilot:
        for high in (2, 1):
            board.server.store_view.badges = {
                "key1": replace(board.server.store_view.badges["key1"], high=high, newest=7)
            }
            board.listener()
            await pilot.pause()
        assert said(pilot.app) == ["New concerns about claude in shop."]


async def test_a_disabled_key_says_why():
    async with scenes.monitor(scenes.board([])).run_test() as pilot:
        await pilot.press("e", "n")
        assert said(pilot.app) == ["No agent is selected.", "No agent needs you."]


async def test_the_palette_runs_an_action():
    async with scenes.monitor(scenes.board()).run_test() as pilot:
        await burst(pilot, "ctrl+p", *"light", "enter")
        assert pilot.app.theme == "ait-light"


async def test_keys_can_be_rebound():
    board = scenes.board(settings=Settings(keys={"Down": "e CTRL+N"}))
    async with scenes.monitor(board).run_test() as pilot:
        await pilot.press("e", "ctrl+n", "j")
        assert selected(pilot.app) == "shop"


@pytest.mark.parametrize(("keys", "hint"), [({"shadwo": "s"}, "'shadow'"), ({"jump": "entr"}, "'enter'")])
def test_a_typo_in_the_keys_names_the_file_and_the_nearest(keys, hint):
    with pytest.raises(AitError, match=f"config.toml.*Did you mean {hint}"):
        actions.user_keys(keys)


@pytest.mark.parametrize(
    ("page", "listed"),
    [
        (MonitorScreen, actions.MONITOR + actions.LINE + actions.TYPING),
        (ShadowPanel, actions.SHADOW + actions.LINE),
        (Picker, actions.PICKER),
    ],
)
def test_every_action_has_its_method(page, listed):
    assert [action.name for action in listed if not hasattr(page, f"do_{action.name}")] == []


def test_fuzzy_search_puts_usable_and_close_matches_first():
    names = {"openai/gpt-5-mini": False, "groq/gpt-oss": True, "cli/gemini": True, "gemini/pro-turbo": True}
    entries = [MenuItem(name, name, usable=usable) for name, usable in names.items()]
    assert [entry.value for entry in matching(entries, "GPT")] == ["groq/gpt-oss", "openai/gpt-5-mini"]
    assert [entry.value for entry in matching(entries, "gpt5mini")] == ["openai/gpt-5-mini"]


def test_only_keys_that_tmux_knows_are_named():
    keys = ("ctrl+c", "shift+tab", "alt+left", "backspace", "super+x", "media_play")
    assert [tmux_key(key) for key in keys] == ["C-c", "BTab", "M-Left", "BSpace", None, None]


def test_a_crash_shows_no_local_variables(capsys):
    board, secret = scenes.board(), "".join(["hunter", "2"])

    def fail(key=secret):
        raise ValueError("a fault")

    async def drive(pilot):
        pilot.app.call_later(fail)

    app = scenes.monitor(board)
    app.run = partial(app.run, headless=True, auto_pilot=drive)
    with pytest.raises(AitError, match="ValueError while running a screen") as raised:
        app.run_to_end()
    assert "in fail" in log_file().read_text()
    assert secret not in "".join([*capsys.readouterr(), str(raised.value), log_file().read_text()])


async def test_closed_dialogs_and_toasts_are_not_kept():
    async with scenes.monitor(scenes.board()).run_test(notifications=True) as pilot:

        async def widgets_after_use():
            for _ in range(4):
                await pilot.press("X", "escape", "?", "q", "/", "escape")
            gc.collect()
            things = gc.get_objects()
            return sum(isinstance(thing, Widget) for thing in things), sum(type(thing) is Strip for thing in things)

        widgets, lines = await widgets_after_use()
        widgets_later, lines_later = await widgets_after_use()
        assert widgets_later <= widgets + 2
        assert lines_later <= lines + 20  # A toast's one line stays in a bounded cache of Textual's.


async def test_the_list_scrolls_over_just_its_rows_as_agents_come_and_go():
    many = [scenes.agent(number, "claude", f"project-{number}", State.IDLE) for number in range(40)]
    board = scenes.board(many[:1])
    async with scenes.monitor(board).run_test(size=(160, 20)) as pilot:
        agents, seen = pilot.app.screen.agents, []
        for count in (30, 40, 35, 20, 2):
            board.server.agents = many[:count]
            board.listener()
            await pilot.pause()
            await pilot.press("end")
            await pilot.pause()
            bar = agents.show_vertical_scrollbar and agents.vertical_scrollbar.window_virtual_size
            seen.append((bar, agents.scroll_y + agents.size.height))
        assert seen == [(90, 90), (120, 120), (105, 105), (60, 60), (False, agents.size.height)]
