"""A checker is masked, stored and loaded between any two events, and carries on as if nothing had happened."""

import msgspec
import pytest

from ait.capture.repo import changes
from ait.capture.transcript import reading
from ait.capture.transcript.events import CallOutcome, Edit, Prompt, Reply, ToolCall, ToolKind, ToolResult
from ait.checks import Checker
from ait.privacy.at_rest import masked
from tests.checks.scripts import ROOT, SECRET, cases, recording
from tests.checks.support import call, checks, edit, fed, recorded, run
from tests.checks.writers import WRITERS
from tests.support.repository import Repository

TOKEN = f"ghp_{SECRET}"
SETTINGS = "REGION=plover-north\nMOTTO=quiet harbour\n"


def stored(checker):
    return msgspec.json.encode(masked(checker))


def reloaded(checker):
    return msgspec.convert(msgspec.json.decode(stored(checker)), Checker, str_keys=True)


def carried_on(events, root=ROOT):
    checker, turns = Checker.at(root), []
    for event in events:
        turns += checker.feed([event])
        checker = reloaded(checker)
    return checker, turns


def test_every_case_ends_as_in_an_unbroken_run(tmp_path):
    writers = list(WRITERS.values())
    for number, case in enumerate(cases()):
        path = tmp_path / f"{number}.json"
        path.write_text(writers[number % len(writers)](case.steps))
        events = list(reading.events(reading.open_file(path)))
        unbroken = Checker()
        expected = [*unbroken.feed(events), unbroken.latest_turn()], unbroken.concerns()
        checker, turns = carried_on(events, "")
        assert masked(([*turns, checker.latest_turn()], checker.concerns())) == masked(expected), case.title
        assert [concern.key for concern in checker.concerns()] == [concern.key for concern in expected[1]]
        assert checker.problems == []


def write(path, content):
    return ToolCall("w", ToolKind.EDIT, "write", path, edits=(Edit(path, new=content, whole=True),))


@pytest.mark.parametrize(
    "made",
    [
        write(".env", SETTINGS),
        write("client.py", f'# plover\nTOKEN = "{TOKEN}"'),
        call(f"cat > .env <<'EOF'\n{SETTINGS}EOF"),
        call(f"tee .env <<EOF\n{SETTINGS}EOF\npytest"),
        call(f"cd app && echo '{SETTINGS}' >> .env"),
        call(f"printf '{SETTINGS}' | tee .env"),
        call(f"git clone https://me:{TOKEN}@example.com/shop"),
        call(f"mytool login {TOKEN}"),
        call(f"mytool --password {SECRET[:14]}"),
        *(call(f"mytool {'a ' * padding}{TOKEN}") for padding in (85, 135, 185)),
        ToolCall("g", ToolKind.READ, "grep", TOKEN),
    ],
    ids=lambda made: made.target[:12],
)
@pytest.mark.parametrize("outcome", [CallOutcome.OK, CallOutcome.RUNNING])
def test_no_secret_and_no_content_is_stored(made, outcome):
    checker = Checker.at(ROOT)
    for event in (Prompt(f"use {TOKEN}"), made, ToolResult(made.id, outcome, SETTINGS), Reply(f"Used {TOKEN}.")):
        checker.feed([event])
        assert not [word for word in (SECRET[:8], "plover", "harbour") if word.encode() in stored(checker)]


def test_a_secret_is_known_by_its_digest_alone():
    checker = fed(*edit("client.py", "", f'TOKEN = "{TOKEN}"'))
    assert SECRET[:8] not in repr(checker)
    checker = reloaded(checker)
    checker.feed(edit("client.py", "a", "b"))
    assert checks(checker) == ["added-secret"]
    checker.feed(edit("client.py", TOKEN, ""))
    assert checks(checker) == []


def test_a_secret_that_the_user_removes_is_gone_for_good(tmp_path):
    repository = Repository(tmp_path / "shop")
    client = repository.root / "client.py"
    client.write_text(f'TOKEN = "{TOKEN}"\n')
    (repository.root / "logo.png").write_bytes(b"\0\1")
    checker = Checker.at(str(repository.root))
    checker.see_changes(changes.collect(repository.root))
    checker = reloaded(checker)
    assert (checks(checker), checker.standing.watched_files) == (["added-secret"], [str(client)])
    checker.see_changes(changes.Changes(left_out=(changes.LeftOut("all changes", "git failed"),)))
    assert checks(checker) == ["added-secret"]
    client.write_text("TOKEN = None\n")
    checker.see_changes(changes.collect(repository.root))
    assert (checks(reloaded(checker)), checker.standing.watched_files) == ([], [])


def test_a_command_with_a_secret_is_still_known_after_masking():
    events = [event for _ in range(4) for event in run(f"TOKEN={TOKEN} pytest", recording("pytest.failed")[1], 1)]
    assert checks(carried_on([*events, Reply("Tests pass.")])[0]) == ["contradicted-claim", "loop"]


def test_a_failure_in_the_early_output_of_a_long_run_counts():
    slow = call("pytest | cat")
    early = ToolResult(slow.id, CallOutcome.RUNNING, recording("pytest.failed")[1])
    checker, _ = carried_on([slow, early, ToolResult(slow.id, CallOutcome.OK), Reply("Tests pass.")])
    assert checks(checker) == ["contradicted-claim"]


def test_edits_that_await_their_results_together_see_each_other():
    (first, first_done), (second, second_done) = edit("a.py", "", f'K = "{TOKEN}"'), edit("a.py", TOKEN, "")
    checker, _ = carried_on([first, second, first_done])
    assert checks(checker) == ["added-secret"]
    checker.feed([second_done])
    assert checks(checker) == []


def test_looking_changes_nothing_that_is_stored():
    checker = fed(Prompt("fix"), *recorded("pytest.failed"), Reply("Tests pass."), call("git reset --hard"))
    before = stored(checker)
    assert checker.concerns() and checker.latest_turn()
    assert stored(checker) == before
