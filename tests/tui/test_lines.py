"""Outside text as lines: Markdown and an agent's screen."""

from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from ait.text import plain
from ait.tui.drawing.markdown import markdown
from ait.tui.drawing.theme import ink
from ait.tui.monitor.screen_lines import screen_lines

INK = ink("ait-dark")
PIECES = [
    "\x1b[31m",
    "\x1b[38;5;999m",
    "\x1b[48;2;1m",
    "\x1b]8;;http://x\x1b\\",
    "\x1b",
    "\x9b",
    "\r",
    "\n",
    "\n\n",
    "\t",
]
PIECES += [
    "日本",
    "🚀",
    "[/x]",
    "```",
    "# ",
    "- ",
    "|a|b|\n|-|-|\n",
    "&#27;",
    "&#x202e;",
    "&#13;",
    "<b>",
    "[a](b)",
    "> ",
    "word ",
]
outside_text = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def rows(strips):
    return [strip.text.rstrip() for strip in strips]


@given(outside_text, st.integers(8, 60))
def test_nothing_but_text_that_fits_comes_out(text, width):
    for strip in [*markdown(text, width, INK), *screen_lines(text, width, 10)[0]]:
        assert strip.text == plain(strip.text)
        assert cell_len(strip.text) <= width
        assert not any(segment.style and segment.style.link for segment in strip)


def test_markdown_keeps_code_numbers_and_angle_brackets():
    text = "1. Use Vec<String>\n\n2. Then:\n\n```\na\n\nb\n```\n\n<div>kept</div>"
    assert rows(markdown(text, 40, INK)) == [
        "1. Use Vec<String>",
        "",
        "2. Then:",
        "",
        "  a",
        "",
        "  b",
        "",
        "<div>kept</div>",
    ]


@given(st.lists(st.sampled_from([*PIECES, "1. ", "2", ". ", "~~~", "    ", "---", "<div>"]), max_size=30))
def test_a_stream_ends_up_as_the_whole_text_would(pieces):
    whole = rows(markdown("".join(pieces), 40, INK))
    markdown("Another text.", 40, INK)
    for count in range(len(pieces) + 1):
        streamed = markdown("".join(pieces[:count]), 40, INK)
    assert rows(streamed) == whole


def test_backticks_that_open_no_fence_do_not_hide_a_later_one():
    assert rows(markdown("```a``` is code\n\n```\nb\n\n# c\n```", 40, INK)) == ["a is code", "", "  b", "", "  # c"]


def test_a_colour_carries_over_to_the_next_line():
    second = screen_lines("\x1b[31mred\nstill\x1b[39m plain", 20, 5)[0][1]
    assert [(segment.text, segment.style.color and segment.style.color.number) for segment in list(second)[:2]] == [
        ("still", 1),
        (" plain", None),
    ]


def test_a_gap_is_closed_before_words_are_cut():
    assert rows(screen_lines("old\nlast words" + "\n" * 30 + "❯ \n\n\n", 20, 3)[0][-3:]) == ["last words", "", "❯"]
