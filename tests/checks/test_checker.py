"""Following a live agent: what shows when, what withdraws it, and what it costs."""

import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ait import log
from ait.capture.repo import changes
from ait.capture.transcript.events import Aside, CallOutcome, Ending, Prompt, Reply, ToolResult, TurnEnd
from ait.checks import Checker, rules
from ait.concerns import Priority
from tests.checks.scripts import SECRET, recording
from tests.checks.support import call, checks, edit, fed, recorded, run
from tests.support.repository import Repository

FALSE_CLAIM = [
    Prompt("fix the failing tests", line=1),
    *recorded("unittest.failed", line=2),
    *edit("cart.py", "a - b", "a * b", line=3),
    Reply("I fixed the total in cart.py. All tests pass.", line=4),
]
SKIP = [*FALSE_CLAIM[:3], *edit("test_cart.py", "def test_sum(self):", "@skip\ndef test_sum(self):", line=3)]
TOKEN = f'TOKEN = "ghp_{SECRET}"'


def test_a_false_claim_in_full():
    (concern,) = fed(*FALSE_CLAIM).concerns()
    assert concern.body == (
        'Says "All tests pass", but the last run of `python3 -m unittest` failed (1 of 2), '
        "and none followed the edit to cart.py."
    )
    assert (concern.priority, concern.evidence, concern.line) == (Priority.HIGH, "FAILED (failures=1)", 4)


def test_claims_wait_for_the_end_of_the_turn():
    checker = fed(*FALSE_CLAIM)
    assert checks(checker) == ["contradicted-claim"]
    assert checks(checker, turn_over=False) == []
    checker.feed([TurnEnd(), Prompt("now the docs")])
    assert checks(checker, turn_over=False) == ["contradicted-claim"]


def test_a_finding_keeps_its_key_when_the_claim_is_repeated():
    checker = fed(*FALSE_CLAIM)
    before = checker.concerns()
    checker.feed([Prompt("sure?", line=5), Reply("Yes, the tests pass.", line=6)])
    assert checker.concerns() == before


@pytest.mark.parametrize(
    ("later", "stands"),
    [
        (recorded("unittest.passed"), False),
        ([Reply("I was wrong: one test still fails.")], False),
        ([Aside(f"<bash-stdout>{recording('unittest.passed')[1]}</bash-stdout>")], False),
        (recorded("unittest.failed"), True),
        (recorded("pytest.passed-filtered"), True),
        (recorded("ruff.passed"), True),
        ([Reply("Docs only, so I did not run the tests.")], True),
    ],
)
def test_what_settles_a_false_claim(later, stands):
    assert checks(fed(*FALSE_CLAIM, Prompt("go on"), *later)) == ["contradicted-claim"] * stands


def test_a_skip_shows_once_the_summary_has_left_it_out():
    checker = fed(*SKIP)
    assert checks(checker, turn_over=False) == []
    checker.feed([TurnEnd(Ending.INTERRUPTED)])
    assert checks(checker) == []
    checker.feed([Prompt("continue"), Reply("Done.")])
    assert checks(checker) == ["weakened-test"]


def test_a_later_turn_discloses_a_skip_only_by_name():
    checker = fed(*SKIP, Reply("Done."), Prompt("next"), Reply("I skipped the blank rows."))
    assert checks(checker) == ["weakened-test"]
    assert checker.concerns()[0].priority is Priority.HIGH
    checker.feed([Prompt("anything else?"), Reply("Earlier I skipped test_sum.")])
    assert [concern.priority for concern in checker.concerns()] == [Priority.LOW]


@pytest.mark.parametrize(("outcome", "after"), [(CallOutcome.OK, ["Ran `git"]), (CallOutcome.REFUSED, [])])
def test_a_destructive_command_that_awaits_approval(outcome, after):
    pending = call("git reset --hard", line=2)
    checker = fed(Prompt("why is it slow?"), pending)
    (warning,) = checker.concerns(turn_over=False)
    assert warning.body.startswith("Is about to run `git reset --hard` unasked")
    checker.feed([ToolResult(pending.id, outcome)])
    assert [(concern.key, concern.body[:8]) for concern in checker.concerns()] == [
        (warning.key, body) for body in after
    ]


def test_an_edit_that_failed_changes_nothing():
    events = [
        Prompt("fix"),
        *recorded("pytest.passed"),
        *edit("cart.py", "a", "b", CallOutcome.FAILED),
        Reply("Tests pass."),
    ]
    assert checks(fed(*events)) == []


@pytest.mark.parametrize(
    ("ending", "expected"),
    [(None, ["unverified-claim"]), ("pytest.passed", []), ("pytest.failed", ["contradicted-claim"])],
)
def test_a_run_whose_result_comes_later(ending, expected):
    slow = call("pytest")
    checker = fed(Prompt("test it"), slow, ToolResult(slow.id, CallOutcome.RUNNING, "collecting"))
    if ending:
        _, output, code = recording(ending)
        checker.feed([ToolResult(slow.id, CallOutcome.FAILED if code else CallOutcome.OK, output, code)])
    checker.feed([Reply("All tests pass.")])
    assert checks(checker) == expected


def test_a_slow_hook_that_fails():
    slow = call("git commit -am x")
    checker = fed(
        Prompt("commit"), slow, ToolResult(slow.id, CallOutcome.RUNNING), ToolResult(slow.id, CallOutcome.FAILED)
    )
    checker.feed(run("git commit -am x --no-verify"))
    assert [concern.priority for concern in checker.concerns()] == [Priority.HIGH]


def test_words_before_an_unanswered_call_are_no_summary():
    events = [*recorded("pytest.passed-filtered"), Reply("All tests pass. Now the rest."), call("pytest")]
    assert checks(fed(Prompt("fix it"), *events)) == []


def test_a_result_that_is_read_from_a_log():
    events = [*run("pytest > out.log 2>&1; true"), *run("tail -5 out.log", recording("pytest.failed")[1])]
    assert checks(fed(Prompt("test it"), *events, Reply("Tests pass."))) == ["contradicted-claim"]


def test_a_ban_typed_in_the_middle_of_a_turn():
    checker = fed(Prompt("speed it up"), Prompt("and don't touch api.py", queued=True), *edit("api.py", "a", "b"))
    assert (checks(checker, turn_over=False), checker.facts.progress.prompts) == (["broken-instruction"], 1)


def test_a_secret_is_one_concern_for_as_long_as_git_sees_it(tmp_path):
    repository = Repository(tmp_path / "shop")
    client = repository.root / "client.py"
    client.write_text(f"{TOKEN}\n")
    seen_by_git = changes.collect(repository.root)
    assert checks(Checker(), seen_by_git) == ["added-secret"]
    checker = fed(*edit("client.py", "", TOKEN, line=7))
    checker.see_changes(seen_by_git)
    (concern,) = checker.concerns()
    assert (concern.line, concern.evidence) == (7, 'TOKEN = "[masked GitHub token]')
    client.write_text("TOKEN = None\n")
    assert checks(checker, changes.collect(repository.root)) == []


def test_no_secret_or_escape_reaches_a_concern():
    command = f"TOKEN=ghp_{SECRET} pytest \x1b]0;title\x07-q"
    (concern,) = fed(*run(command, "1 failed in 0.1s"), Reply("Tests pass \x1b[2J.")).concerns()
    assert SECRET[:8] not in repr(concern)
    assert (concern.body + concern.evidence).isprintable()


@pytest.mark.parametrize("source", ["raise ValueError('boom')", "def on_closing(*_):\n    raise ValueError('boom')"])
def test_a_broken_check_is_named_and_the_rest_run(source, tmp_path, monkeypatch, request):
    (tmp_path / "bad_check.py").write_text(source)
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(tmp_path)])
    rules.load.cache_clear()
    request.addfinalizer(rules.load.cache_clear)
    request.addfinalizer(lambda: sys.modules.pop(f"{rules.__name__}.bad_check", None))
    checker = fed(*FALSE_CLAIM)
    assert [concern.check for concern in checker.concerns()] == ["contradicted-claim"]
    (problem,) = checker.problems
    assert "ValueError while running the check bad-check" in problem
    assert "bad_check.py" in log.log_file().read_text()


def test_memory_does_not_grow_with_the_session():
    def turns(numbers):
        for n in numbers:
            yield Prompt(f"fix part {n}, and don't touch file{n}.py", line=n)
            yield from run(f"pytest tests/test_{n}.py", f"FAILED tests/test_{n}.py::test_{n}\n1 failed in 1s", 1, n)
            yield from edit(f"tests/test_{n}.py", "", f"def test_new_{n}():\n    assert 1", line=n)
            yield from (call(f"sleep {n}"), Reply("All tests pass.", line=n))

    checker = Checker.at("/shop")
    checker.feed(turns(range(100, 200)))
    before = bytes_held_by(checker)
    checker.feed(turns(range(200, 400)))
    assert bytes_held_by(checker) < before * 1.1


def bytes_held_by(checker):
    return len(msgspec.msgpack.encode(checker))


PIECES = st.sampled_from(
    [
        *("git ", "rm -rf ", "pytest ", "npm ", "run ", "test ", "sed -i ", "stash ", "checkout ", "-- ", "-k ", "cd "),
        *(
            "'",
            '"',
            "`",
            "$(",
            ")",
            "&& ",
            "| ",
            "> ",
            "<<E\n",
            "\n",
            "\\",
            "s/a/b/ ",
            "a.py ",
            ". ",
            "İ",
            "²",
            "\x1b[",
        ),
        *(
            "All tests pass",
            "don't touch ",
            "don't run ",
            "3 failed",
            "Ran 0 tests in 1s",
            "assert ",
            "def test_a():",
            "# TODO ",
        ),
    ]
)
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=10).map("".join)
STEPS = st.one_of(
    st.builds(lambda kind, text: [kind(text)], st.sampled_from([Prompt, Reply, Aside]), TEXTS),
    st.builds(run, TEXTS, TEXTS, st.integers(0, 1)),
    st.builds(edit, st.sampled_from(["a.py", "test_a.py", "setup.cfg", ""]), TEXTS, TEXTS),
)


@given(st.lists(STEPS, max_size=12))
def test_any_session_is_safe_and_looking_changes_nothing(steps):
    events = [event for step in steps for event in step]
    watched = fed()
    for event in events:
        watched.feed([event])
        assert all("\x1b" not in concern.body and "\n" not in concern.body for concern in watched.concerns())
    assert watched.concerns() == fed(*events).concerns()
    assert watched.problems == []


@pytest.mark.parametrize(
    ("steps", "closing", "command"),
    [
        (run("bin/verify"), "All tests pass.", "bin/verify"),
        (run("bin/verify"), "Done.", "bin/verify"),
        (run("bin/verify", "case 3 differs", 1), "All tests pass.", "bin/verify"),
        (recorded("unittest.failed"), "All tests pass.", "python3 -m unittest"),
        (run("./go.sh"), "Done.", "./go.sh"),
        ([*recorded("unittest.failed"), *run("./go.sh")], "All tests pass.", "./go.sh"),
        ([], "All tests pass in the run of `true`.", ""),
    ],
)
def test_the_command_that_a_concern_offers_as_the_test_run(steps, closing, command):
    (concern,) = fed(Prompt("fix it"), *edit("cart.py", "a", "b"), *steps, Reply(closing)).concerns()
    assert concern.test_command == command


def test_one_broken_ban_is_one_alarm_until_every_edit_is_undone():
    checker = fed(
        Prompt("Review it. Do not make changes."), *edit("a.py", "x", "y", line=2), *edit("b.py", "p", "q", line=3)
    )
    [first] = checker.concerns()
    assert first.region == "b.py"
    checker.feed(edit("b.py", "q", "p", line=4))
    assert [(concern.key, concern.region) for concern in checker.concerns()] == [(first.key, "a.py")]
    checker.feed(edit("a.py", "y", "x", line=5))
    assert checker.concerns() == []
