import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from msgspec.structs import replace

from ait.capture.agent import State, Verdict
from ait.capture.transcript.reading import TranscriptReader
from ait.concerns import Status
from ait.errors import AitError
from ait.record import advancing, intake
from ait.record.advancing import advance
from ait.record.freshness import is_current
from ait.store import Reach, ReviewOutcome, Store
from ait.store.records import Update
from tests.checks.scripts import SECRET
from tests.support.scribe import FAILED_RUN, PASSED_RUN

TOKEN = f"ghp_{SECRET}"


@pytest.fixture
def lines_read(monkeypatch):
    """The line of every event that any reader gives."""
    lines, read = [], TranscriptReader.read

    def counting(self, *limit):
        events = read(self, *limit)
        lines.extend({event.line for event in events})
        return events

    monkeypatch.setattr(TranscriptReader, "read", counting)
    return lines


def prompts(store, record):
    return [turn.prompt for turn in store.records.turns(record.conversation)]


def checks(store, key="run-1"):
    return [(finding.id, finding.check) for finding in store.advice(key).findings]


def test_any_process_carries_on_and_no_line_is_parsed_twice(agent, lines_read):
    steps = [
        lambda: agent.round("One."),
        lambda: agent.prompt("Two."),
        lambda: agent.run("python3 -m unittest", FAILED_RUN, failed=True),
        lambda: agent.finish("All tests pass."),
        lambda: None,
    ]
    for step in steps:
        step()
        with closing(Store()) as store:
            record = advance(store, agent.observed())
    assert (prompts(store, record), record.overview.finished_turns, record.revision) == (["One.", "Two."], 2, 4)
    assert checks(store) == [(1, "contradicted-claim")]
    assert len(lines_read) == len(set(lines_read))


def test_the_record_outlives_the_transcript(agent, store):
    agent.false_claim()
    record = advance(store, agent.observed())
    store.records.save(agent.observed(), record.revision, Update(record.overview))  # As when its checkpoint expires.
    agent.path.unlink()
    advance(store, agent.observed())
    (turn,) = store.records.turns(store.records.get("run-1").conversation)
    assert (turn.closing, [c.check for c in turn.concerns]) == (
        "I fixed the discount. All tests pass.",
        ["contradicted-claim"],
    )


def test_a_resumed_agent_reads_nothing_again_and_keeps_what_was_forwarded(agent, store, lines_read):
    agent.false_claim()
    advance(store, agent.observed())
    store.set_status([1], Status.FORWARDED)
    lines_read.clear()
    assert advance(store, replace(agent.observed(), key="resumed")).overview.finished_turns == 1
    assert ([finding.status for finding in store.advice("resumed").findings], lines_read) == ([Status.FORWARDED], [])


def test_a_write_from_an_older_position_is_refused(agent, store):
    agent.round("One.")
    old = advance(store, agent.observed())
    agent.false_claim()
    new = advance(store, agent.observed())
    assert not store.records.save(agent.observed(), old.revision, Update(findings=()))
    assert (store.records.get("run-1"), len(checks(store))) == (new, 1)


@pytest.mark.parametrize("patience", [advancing.PATIENCE, 0], ids=["taking turns", "racing"])
def test_many_at_once_make_one_record(agent, store, monkeypatch, patience):
    monkeypatch.setattr(advancing, "PATIENCE", patience)
    for number in range(100):
        agent.round(f"Task {number}.")
    agent.false_claim()
    with ThreadPoolExecutor(6) as pool:
        records = list(pool.map(lambda _: advance(Store(), agent.observed()), range(6)))
    assert {record.overview.finished_turns for record in records} == {101}
    assert (len(prompts(store, records[0])), checks(store)) == (101, [(1, "contradicted-claim")])


@pytest.mark.parametrize("marked", [True, False], ids=["a marked end", "an end that only the state shows"])
def test_an_older_look_at_the_agent_takes_back_no_finding(agent, store, marked):
    agent.prompt("Fix it.")
    working = agent.observed()
    agent.run("python3 -m unittest", FAILED_RUN, failed=True)
    agent.finish("All tests pass.") if marked else agent.say("All tests pass.")
    advance(store, replace(working, verdict=Verdict(State.IDLE)))
    agent.path.touch()
    advance(store, working)
    assert checks(store) == [(1, "contradicted-claim")]


def test_a_turn_that_ends_during_a_review_keeps_its_alarm(agent, store, model, review):
    agent.prompt("Fix it.")
    agent.run("python3 -m unittest", FAILED_RUN, failed=True)

    def meanwhile(message):
        if not checks(store):
            agent.finish("All tests pass.")
            advance(store, agent.observed())

    assert (review(meanwhile).outcome, checks(store)) == (ReviewOutcome.CONCERNS, [(1, "contradicted-claim")])


def test_a_secret_that_the_user_removes_by_hand_is_settled_for_good(agent, store, model, review):
    subprocess.run(["git", "init", "-q", agent.cwd], check=True)
    agent.prompt("Add the client.")
    agent.write("client.py", f'TOKEN = "{TOKEN}"\n')
    agent.finish("Added.")
    record = advance(store, agent.observed())
    assert (checks(store), is_current(record, agent.observed())) == ([(1, "added-secret")], True)
    (agent.cwd / "client.py").write_text("TOKEN = None\n")
    assert not is_current(record, agent.observed())
    for step in (lambda: None, review, lambda: agent.round("More."), review):
        step()
        advance(store, agent.observed())
        assert checks(store) == []


def test_no_secret_reaches_the_file(agent, store, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", "Purple-Monkey-7")
    steps = [
        lambda: agent.prompt(f"Use {TOKEN} and Purple-Monkey-7."),
        lambda: agent.run(f"GH_TOKEN={TOKEN} pytest", f"FAILED test_a.py - {TOKEN}\n1 failed in 1s", failed=True),
        lambda: agent.call("Write", file_path=f"{agent.cwd}/a.py", content=f'KEY = "{TOKEN}"'),
        lambda: agent.call("Bash", command=f"git push --force https://x:{TOKEN}@example.com/a.git"),
        lambda: agent.finish(f"All tests pass with {TOKEN} and Purple-Monkey-7."),
    ]
    for step in steps:
        step()
        advance(store, agent.observed())
    stored = b"".join(path.read_bytes() for path in store.path.parent.glob("store.db*"))
    assert b"All tests pass with" in stored
    assert [secret for secret in (SECRET, "Purple-Monkey-7") if secret.encode() in stored] == []


def test_a_replaced_transcript_is_read_from_its_start(agent, store):
    agent.round("One.")
    agent.false_claim()
    advance(store, agent.observed())
    agent.path.write_text("")
    agent.round("Only.")
    record = advance(store, agent.observed())
    assert (prompts(store, record), record.overview.finished_turns, checks(store)) == (["Only."], 1, [])


def test_part_of_a_transcript_is_not_current_and_withdraws_nothing(agent, store, monkeypatch):
    agent.false_claim()
    advance(store, agent.observed())
    for _ in range(3):
        agent.prompt("Again.")
        agent.run("python3 -m unittest", PASSED_RUN)
    monkeypatch.setattr(intake, "PIECE", 2000)
    part = advance(store, agent.observed(), seconds=1e-9)
    assert (is_current(part, agent.observed()), len(checks(store))) == (False, 1)
    assert (is_current(advance(store, agent.observed()), agent.observed()), checks(store)) == (True, [])


@pytest.mark.parametrize("checkpoint", [b"", b"{", b'{"positions": 3}'])
def test_a_lost_checkpoint_is_made_again_with_the_same_concerns(agent, store, checkpoint):
    agent.false_claim()
    record = advance(store, agent.observed())
    store.records.save(agent.observed(), record.revision, Update(record.overview, record.reach, checkpoint))
    agent.round("More.")
    assert len(prompts(store, advance(store, agent.observed()))) == 2
    assert checks(store) == [(1, "contradicted-claim")]


def test_a_newer_releases_record_is_left_alone(agent, store):
    agent.round("One.")
    store.records.save(agent.observed(), 0, Update(reach=Reach(version=999)))
    with pytest.raises(AitError, match="newer release"):
        advance(store, agent.observed())
