from itertools import product

import pytest
from msgspec.structs import replace

from ait.capture.agent import State
from ait.monitor.rows import Recorded, Row
from ait.recap.prose import without_marks
from ait.store import Badge, Overview
from ait.text import one_line
from ait.tui.drawing.theme import ink
from ait.tui.monitor.row_lines import Shape, folded, row_height, row_lines
from tests.tui import scenes


def drawn(row, shape):
    return [strip.text for strip in row_lines(row, shape, False, False, "now", ink("dark"))]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("## Done **All `3` pass**, see [the log](a/b.md).", "Done All 3 pass, see the log."),
        ("It is *not* fixed: **the cau…", "It is not fixed: the cau…"),
        ("Run `rm **/*.pyc` in `src…", "Run rm **/*.pyc in src…"),
        ("## Done\n\n- One\n> Two\n\n---\n| a | b |\n|---|:-:|\n| 1 | 2 |", "Done: • One Two • a, b • 1, 2"),
        ("这是**「重置」**的快捷键", "这是「重置」的快捷键"),
        *((text, text) for text in ("__init__.py and a_b_c", "2 * 3 * 4, 2**8", "*.py, **/*.js", "#12: calls[0](x)")),
    ],
)
def test_markdown_loses_its_marks_and_nothing_else(text, shown):
    assert without_marks(text) == shown


def test_words_fold_at_spaces_and_by_their_width_on_screen():
    assert folded("one two three four five", 7, 3, is_markdown=False) == ("one two", "three", "four five")
    assert folded("购物车购物车", 6, 3, is_markdown=False) == ("购物车", "购物车")


def test_a_command_to_approve_is_shown_to_the_letter():
    row = Row(scenes.agent(1, "claude", "shop", State.WAITING, "echo `id` *a*"))
    assert "echo `id` *a*" in drawn(row, Shape(80, 7, 2, 2))[1]


def test_a_tall_row_shows_more_of_the_closing_words_than_the_state_holds():
    reply = "## Summary\n" + "word " * 50 + "the end."
    agent = scenes.agent(1, "claude", "shop", State.IDLE, one_line(reply, 120))
    lines = drawn(Row(agent, Recorded(Overview(last_reply=reply))), Shape(64, 7, 5, 8))
    assert ("Summary: word" in lines[1], "the end." in lines[-2]) == (True, True)


def test_a_row_is_as_tall_as_the_list_expects():
    shapes = [Shape(width, 7, *lines) for width in (8, 37, 61, 77) for lines in ((0, 1), (1, 1), (2, 4))]
    for agent, prompt, forwarded, shape in product(scenes.CAST, ("", "```", "word " * 24), (0, 1), shapes):
        row = Row(agent, Recorded(Overview(last_prompt=prompt)), Badge(forwarded=forwarded))
        assert len(drawn(row, shape)) == row_height(row, shape)


async def test_agents_with_one_title_show_their_prompts_in_a_long_narrow_list():
    agents = [scenes.agent(number, "claude", "shop", State.IDLE) for number in range(1, 40)]
    board = scenes.board([replace(agents[0], suspended=True), *agents[1:]])
    async with scenes.monitor(board, mini=True).run_test(size=(40, 30)) as pilot:
        await pilot.pause()
        lines = [pilot.app.screen.agents.render_line(y).text for y in range(8)]
    assert [line[13:24] for line in lines if "❯" in line] == ["❯ Listing a", "❯ Check eve"]
