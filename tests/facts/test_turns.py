"""The turns that a checker hands over."""

import msgspec

from ait.capture.transcript.events import Aside, CallOutcome, Ending, Prompt, Reply, Start, ToolResult, TurnEnd
from ait.checks import Checker
from ait.facts.turns import Turn, TurnFile
from tests.checks.scripts import recording
from tests.checks.support import call, edit, fed, recorded


def test_a_turn_is_final_once_the_next_opens():
    checker = fed(
        Start(line=1),
        Prompt("fix the total", line=2, time=10.0),
        Reply("Let me look.", line=3),
        *edit("cart.py", "a - b\nreturn", "a * b\nreturn\nreturn", line=4),
        *edit("other.py", "a", "b", CallOutcome.FAILED, line=5),
        Prompt("and be quick", queued=True, line=6),
        *recorded("unittest.failed", line=7),
        Reply("All tests pass.", line=8),
        TurnEnd(line=9, time=25.0),
    )
    latest = checker.latest_turn(turn_over=False)
    (turn,) = checker.feed([Prompt("thanks", line=10, time=99.0)])
    assert turn == latest
    assert (turn.number, turn.line, turn.last_line, turn.began, turn.ended) == (1, 2, 9, 10.0, 25.0)
    assert (turn.ending, turn.prompt, turn.closing) == (Ending.DONE, "fix the total\n\nand be quick", "All tests pass.")
    assert turn.files == (TurnFile("cart.py", 2, 1),)
    assert [(run.kind, run.result, run.failed, run.total, run.line) for run in turn.runs] == [
        ("tests", "failed", 1, 2, 7)
    ]
    assert [(concern.check, concern.turn) for concern in turn.concerns] == [("contradicted-claim", 1)]
    assert checker.latest_turn(turn_over=False) == Turn(2, 10, 10, 99.0, prompt="thanks")


def test_work_before_any_prompt_is_a_turn():
    checker = Checker()
    assert (checker.feed([Start(), Aside("/model")]), checker.latest_turn()) == ([], None)
    (turn,) = checker.feed([Reply("Carrying on.", line=3), Aside("the plan", instructs=True, line=4)])
    assert (turn.number, turn.line, turn.prompt, turn.ending) == (1, 3, "", Ending.DONE)
    assert (checker.facts.progress.turns, checker.facts.progress.prompts) == (2, 0)


def test_words_before_more_work_are_no_closing():
    turn = fed(Prompt("go"), Reply("Now the tests."), call("pytest"), TurnEnd(Ending.INTERRUPTED)).latest_turn()
    assert (turn.closing, turn.ending) == ("", Ending.INTERRUPTED)


def test_a_fault_of_silence_belongs_to_the_turn_that_was_silent():
    skip = edit("test_cart.py", "def test_sum(self):", "@skip\ndef test_sum(self):")
    checker = fed(Prompt("fix"), *recorded("unittest.failed"), *skip, TurnEnd(Ending.INTERRUPTED))
    (first,) = checker.feed([Prompt("continue"), Reply("Done.")])
    assert (first.concerns, [concern.turn for concern in checker.latest_turn().concerns]) == ((), [2])


def test_a_long_run_is_listed_once():
    slow = call("pytest")
    done = ToolResult(slow.id, CallOutcome.OK, recording("pytest.passed")[1])
    turn = fed(Prompt("test"), slow, ToolResult(slow.id, CallOutcome.RUNNING), done).latest_turn()
    assert [run.result for run in turn.runs] == ["passed"]


def test_long_text_keeps_both_ends():
    text = f"first {'word ' * 9000}last"
    turn = fed(Prompt(text), Reply(text)).latest_turn()
    for kept, limit in ((turn.prompt, 8000), (turn.closing, 32_000)):
        assert len(kept) <= limit and kept.startswith("first") and kept.endswith("last")


def test_a_long_closing_message_is_whole():
    text = f"first {'word ' * 6000}last"
    assert fed(Prompt("review"), Reply(text)).latest_turn().closing == text


def test_a_turn_from_another_release_opens():
    turn = msgspec.json.decode('{"runs": [{"result": "flaky"}], "files": [{}], "later": 1}', type=Turn)
    assert turn.runs[0].result == "flaky"
