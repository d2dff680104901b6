import pytest

from ait.models.thinking import ThinkingFilter, after_lone_end


@pytest.mark.parametrize("size", [1, 3, 1000])
@pytest.mark.parametrize(
    ("reply", "shown"),
    [
        ("\n<think>Maybe <b>not</b>.</think>\n\nIt is wrong.", "It is wrong."),
        ("[THINK]One.[/THINK]<think>Two.</think>[high] is too much.", "[high] is too much."),
        ("<think>It never ends", ""),
        ("<thing> is not closed.", "<thing> is not closed."),
        ("The parser drops <think>this</think>.", "The parser drops <think>this</think>."),
    ],
)
def test_only_reasoning_at_the_start_goes_however_the_reply_is_split(reply, shown, size):
    thinking = ThinkingFilter()
    assert "".join(thinking.feed(reply[at : at + size]) for at in range(0, len(reply), size)) == shown


def test_a_closing_tag_alone_ends_the_reasoning_unless_it_is_quoted():
    assert after_lone_end("Maybe not.\n</think>\n\nIt is wrong.") == "It is wrong."
    for quoted in ("It prints `</think>` twice.", "It prints:\n```\n</think>\n```"):
        assert after_lone_end(quoted) == quoted
