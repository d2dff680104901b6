"""The keys go on while tmux or the store does not answer, and still mean what they meant."""

import threading

import pytest

from ait.concerns import Status
from ait.tmux import server
from ait.tui.dialogs.dialog import Notice
from ait.tui.dialogs.loading import Loading
from ait.tui.monitor.screen import MonitorScreen
from tests.tmux.stalling import stalled
from tests.tui import scenes
from tests.tui.scenes import CAST
from tests.tui.typist import burst


def delay(source, name):
    """The source answers this call only once the returned event is set."""
    answer, call = threading.Event(), getattr(source, name)
    setattr(source, name, lambda *words: answer.wait() and call(*words))
    return answer


@pytest.mark.parametrize("keys", [("enter",), ("X",), ("x", "y"), ("e",), ("c", "space", "enter")], ids=" ".join)
async def test_the_next_key_does_not_wait_for_a_stopped_tmux(concerned, tmux, monkeypatch, keys):
    monkeypatch.setattr(server, "DEADLINE", 600)  # Longer than a test may take.
    async with scenes.monitor(concerned).run_test() as pilot:
        monitor = pilot.app.screen
        with stalled(tmux):
            await burst(pilot, *keys, "p", finished=False)
            while isinstance(pilot.app.screen, Loading) or not monitor.listing.pins:
                await pilot.pause()
            assert any(worker.group == "changes" for worker in pilot.app.workers)
        await burst(pilot)


async def test_keys_wait_for_a_slow_picker_and_then_reach_it(concerned, tmux):
    answer = delay(concerned.source_of(CAST[0]), "advice")
    async with scenes.monitor(concerned).run_test() as pilot:
        monitor = pilot.app.screen
        await burst(pilot, "c", "space", "enter", "escape", "p", finished=False)
        assert (type(pilot.app.screen), monitor.listing.pins) == (Loading, set())
        answer.set()
        await burst(pilot)
        assert monitor.listing.pins == {"key1"}
    assert "[high | tests]" in tmux.run("show-buffer")


@pytest.mark.parametrize(("key", "call"), [("c", "advice"), ("E", "shadow_offer")])
async def test_esc_gives_up_on_a_slow_dialog_and_on_the_keys_kept_for_it(concerned, tmux, key, call):
    answer = delay(concerned.source_of(CAST[0]), call)
    async with scenes.monitor(concerned).run_test() as pilot:
        await burst(pilot, key, "space", "enter", "p", finished=False)
        await burst(pilot, "escape", finished=False)
        assert isinstance(pilot.app.screen, MonitorScreen)
        answer.set()
        await burst(pilot)
        assert pilot.app.screen.listing.pins == set()
    assert tmux.run("list-buffers") == ""


async def test_with_no_concerns_the_pickers_keys_are_not_commands():
    async with scenes.monitor(scenes.board()).run_test() as pilot:
        await burst(pilot, "c", "a", "t", "x")
        assert isinstance(pilot.app.screen, Notice)
        await burst(pilot, "enter")
        assert isinstance(pilot.app.screen, MonitorScreen)


async def test_a_second_picker_in_the_same_burst_sees_the_first_ones_result(concerned):
    async with scenes.monitor(concerned).run_test() as pilot:
        await burst(pilot, "c", "r", "enter", "c", "r", "enter")
    assert [concern.status for concern in concerned.server.store.advice("key1").rejected] == [Status.REJECTED] * 2


async def test_quitting_at_once_still_forwards(concerned, tmux):
    async with scenes.monitor(concerned).run_test() as pilot:
        await pilot.press("c", "space", "enter", "q")
    assert "[high | tests]" in tmux.run("show-buffer")
