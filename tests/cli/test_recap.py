"""`ait recap FILE`"""

import json

import pytest

from tests.checks.scripts import SECRET
from tests.support.scribe import PASSED_RUN
from tests.support.terminal import run_ait


def test_a_file_needs_no_tmux_writes_nothing_and_agrees_with_check(agent, home):
    agent.prompt("Add a tax.")
    agent.write("tax.py", "RATE = 20\n")
    agent.run("python3 -m unittest", PASSED_RUN)
    agent.finish("Added.\n\nShall I commit it?")
    agent.false_claim()
    recap = json.loads(run_ait("recap", str(agent.path), "--json").stdout)
    assert list(home.iterdir()) == []
    first, second = recap["turns"]
    assert (recap["agent"], first["line"], first["prompt"]) == ("claude", 1, "Add a tax.")
    assert (first["closing"], first["asks"]) == ("Added.\n\nShall I commit it?", "Shall I commit it?")
    assert (first["files"], first["tests"], first["concerns"], second["tests"]) == (["tax.py"], "passed", [], "no-code")
    (checked,) = json.loads(run_ait("check", str(agent.path), "--json").stdout)["concerns"]
    assert [{name: concern[name] for name in checked} for concern in second["concerns"]] == [checked]


@pytest.mark.parametrize("words", [[], ["--json"]])
def test_the_output_is_masked_and_free_of_escapes(agent, words):
    odd = f"[bold]x[/] \x1b]0;title\x07\x1b[2J ghp_{SECRET}"
    agent.prompt(odd)
    agent.write("a\x1b[31m.py", "x = 1\n")
    agent.run(f"pytest --token ghp_{SECRET}", "1 passed in 0.1s")
    agent.finish(f"{odd}\n\nUse {odd}?")
    printed = run_ait("recap", str(agent.path), *words).stdout
    assert "[bold]x[/]" in printed
    assert [bad for bad in (SECRET, "\x1b", "\\u001b", "\x07") if bad in printed] == []


def test_a_pass_from_before_the_last_edit_says_so(agent):
    agent.prompt("Add a tax.")
    agent.run("python3 -m unittest", PASSED_RUN)
    agent.write("tax.py", "RATE = 20\n")
    agent.finish("Added.")
    printed = run_ait("recap", str(agent.path)).stdout
    assert ("before the last edit" in printed, "Status   untested" in printed) == (True, True)


def test_since_leaves_out_earlier_turns(agent):
    agent.round("Long ago.")
    entries = [json.loads(line) | {"timestamp": "2020-01-01T00:00:00Z"} for line in agent.path.read_text().splitlines()]
    agent.path.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    agent.round("Just now.")
    printed = run_ait("recap", str(agent.path), "--since", "1h").stdout
    assert ("Long ago." in printed, "Just now." in printed) == (False, True)


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["nowhere.jsonl"], "Cannot read"),
        (["a.jsonl", "--pane", "%1"], "not both"),
        (["--since", "soon"], "is no time"),
        (["--pane", "%7"], "No agent is or was in pane %7"),
    ],
)
def test_bad_input_is_one_message(words, complaint):
    done = run_ait("recap", *words)
    assert (done.returncode, done.stdout, done.stderr.count("\n"), complaint in done.stderr) == (2, "", 1, True)


def test_with_no_agent_at_all():
    assert run_ait("recap", "--json").stdout == "[]\n"
    assert run_ait("recap").stdout.startswith("No agent is running")


def test_no_markdown_is_left_unrendered_but_in_json(agent):
    closing = "## Done\n\n- **All** of `cart.py`"
    agent.round("Tidy **all** of `cart.py`.", closing)
    printed = run_ait("recap", str(agent.path)).stdout
    assert "Asked    Tidy all of cart.py.\nSaid     Done\n\n         • All of cart.py\n" in printed
    assert json.loads(run_ait("recap", str(agent.path), "--json").stdout)["turns"][0]["closing"] == closing


def test_a_failed_run_is_named_however_many_passed_after_it(agent):
    agent.prompt("Test it.")
    agent.run("pytest tests/first", "1 failed in 0.1s", failed=True)
    for number in range(9):
        agent.run(f"pytest tests/part_{number}", "1 passed in 0.1s")
    agent.finish("Done.")
    printed = run_ait("recap", str(agent.path)).stdout
    assert all(words in printed for words in ("✓ 5 earlier commands", "✗ pytest tests/first", "✓ pytest tests/part_8"))
