"""A fault in ait itself is logged and shown, and ends no screen."""

import html
import re
import sys

import pytest
from click.testing import CliRunner

from ait.cli.app import app as commands
from ait.log import log_file
from tests.tui import scenes
from tests.tui.scenes import CAST
from tests.tui.typist import burst

SECRET = "hunter" + "2"


def fail(*_, **__):
    raise ValueError(SECRET)


def shown(app):
    return html.unescape(re.sub("<[^>]*>", "", app.export_screenshot())).replace("\xa0", " ")


@pytest.mark.parametrize(
    ("call", "keys"),
    [
        ("jump", ["enter"]),
        ("jump_to_shadow", "e"),
        ("review", "v"),
        ("skills", "s"),
        ("auto_review_terms", "V"),
        ("shadow_offer", "E"),
        ("close_shadow", "X"),
        ("kill", "xy"),
        ("type_keys", "ia"),
        ("changes", "d"),
        ("task_and_plan", "t"),
        ("advice", "a"),
        ("advice", "c"),
        ("decide", ["c", "r", "enter"]),
    ],
)
async def test_a_fault_in_an_action(concerned, call, keys):
    setattr(concerned.source_of(CAST[0]), call, fail)
    async with scenes.monitor(concerned).run_test(size=(160, 40), notifications=True) as pilot:
        await burst(pilot, *keys)
        while "A fault in ait itself: ValueError" not in shown(pilot.app):
            await pilot.pause()
        assert SECRET not in shown(pilot.app)
    assert "in fail" in log_file().read_text()


async def test_a_fault_in_drawing(monkeypatch):
    monkeypatch.setattr("ait.tui.drawing.markdown.markdown", fail)
    async with scenes.monitor(scenes.board(CAST[:1])).run_test(size=(160, 40)) as pilot:
        await pilot.pause()
        assert "ValueError while drawing" in shown(pilot.app)


async def test_after_ait_has_moved_the_help_opens_and_the_rest_says_why_not(monkeypatch):
    async with scenes.monitor(scenes.board()).run_test(size=(200, 50), notifications=True) as pilot:
        for name in ("help", "chooser"):
            monkeypatch.setitem(sys.modules, f"ait.tui.dialogs.{name}", None)
        await burst(pilot, ":", "?")
        while "upgraded or moved" not in shown(pilot.app):
            await pilot.pause()
        assert "Open a shadow beside the agent" in shown(pilot.app)


def test_a_fault_in_a_command(monkeypatch):
    monkeypatch.setattr("ait.config.load", fail)
    done = CliRunner().invoke(commands, ["shadow"])
    assert done.exit_code == 2
    assert done.stderr.startswith("ait: A fault in ait itself: ValueError while running `ait shadow`.")
    assert "in fail" in log_file().read_text()
