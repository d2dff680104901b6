import pytest

from ait.capture.agent import State
from ait.capture.transcript.events import (
    Aside,
    CallOutcome,
    Ending,
    Prompt,
    Reply,
    ToolCall,
    ToolKind,
    ToolResult,
    TurnEnd,
    Usage,
)
from ait.capture.transcript.progress import Progress

RUN = ToolCall("a", ToolKind.SHELL, "Bash", "pytest\n-q")
SEND = ToolCall("b", ToolKind.DELEGATE, "Agent", "Survey the shop")
SENT = [Prompt("go"), SEND, ToolResult("b", CallOutcome.RUNNING), Reply("Sent."), TurnEnd()]
FAILED = [Prompt("go"), TurnEnd(Ending.ERROR, "Out of quota")]


def after(*events):
    progress = Progress()
    progress.feed(events)
    return progress


@pytest.mark.parametrize(
    ("events", "state", "detail", "finished_turns"),
    [
        ([Prompt("go")], State.WORKING, "", 0),
        ([Prompt("go"), RUN], State.WORKING, "Running pytest -q", 0),
        ([Prompt("go"), ToolCall("a", ToolKind.EDIT, "Edit", "/shop/cart.py")], State.WORKING, "Editing cart.py", 0),
        ([Prompt("go"), ToolCall("a", ToolKind.ASK, "ask", "Which one?")], State.WAITING, "Which one?", 0),
        ([Prompt("go"), Reply("\x1b[31mDone."), TurnEnd(), Aside("!ls"), TurnEnd()], State.IDLE, "Done.", 1),
        ([Prompt("go"), RUN, TurnEnd(Ending.INTERRUPTED)], State.IDLE, "Interrupted", 1),
        ([Prompt("go"), RUN, ToolResult("a", CallOutcome.RUNNING), Reply("Up."), TurnEnd()], State.IDLE, "Up.", 1),
        (FAILED, State.ERROR, "Out of quota", 1),
        ([*FAILED, Prompt("again")], State.WORKING, "", 1),
        (SENT, State.WORKING, "Waiting for 1 sub-agent", 0),
        ([*SENT, ToolResult("b", CallOutcome.OK), Reply("Back."), TurnEnd()], State.IDLE, "Back.", 1),
        ([*SENT, Prompt("never mind"), Reply("Fine."), TurnEnd()], State.IDLE, "Fine.", 2),
    ],
)
def test_the_verdict(events, state, detail, finished_turns):
    progress = after(*events)
    assert (progress.verdict.state, progress.verdict.detail, progress.finished_turns) == (state, detail, finished_turns)


def test_a_reply_with_no_mark_after_it_decides_nothing_until_the_next_prompt():
    progress = after(Prompt("go"), Reply("Done."))
    assert (after().verdict, progress.verdict, progress.finished_turns) == (None, None, 0)
    progress.feed([Prompt("more")])
    assert progress.finished_turns == 1


def test_only_the_main_threads_calls_count_and_a_queued_prompt_opens_no_round():
    nested, extra = (ToolCall("x", ToolKind.READ, "Read", **mark) for mark in ({"actor": "Explore"}, {"extra": True}))
    progress = after(Prompt("go"), RUN, nested, extra, Prompt("also", queued=True), SEND)
    assert (progress.calls_this_turn, progress.finished_turns, progress.last_prompt) == (2, 0, "also")


def test_usage_that_comes_in_parts_adds_up():
    progress = after(Usage("gpt"), Usage("", 1200, 9000), Usage("gpt"))
    assert (progress.model, progress.context_tokens, progress.context_window) == ("gpt", 1200, 9000)


def test_long_words_are_kept_for_a_tall_row_while_the_detail_stays_short():
    progress = after(Prompt("word " * 200), Reply("## Done\n" + "word " * 200), TurnEnd())
    assert progress.last_reply.startswith("## Done\nword")
    assert all(500 < len(words) <= 601 and words.endswith("…") for words in (progress.last_prompt, progress.last_reply))
    assert len(progress.verdict.detail) <= 120
