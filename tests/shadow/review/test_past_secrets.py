import msgspec
import pytest

from ait.capture.transcript.reading import TranscriptReader
from ait.config import Settings
from ait.shadow.review.evidence import past_secrets
from ait.shadow.review.job import Job
from ait.shadow.review.preparation import Coverage, prepare
from ait.store import Store
from tests.support.scribe import Scribe


@pytest.fixture
def new_process(monkeypatch):
    return lambda: monkeypatch.setattr(past_secrets, "_learners", {})


def pad(scribe, megabytes):
    for _ in range(megabytes * 10):
        scribe.run("make", "x " * 50_000)
    scribe.finish("Built.")


def sent(scribe):
    return prepare(Store(), Job(scribe.observed(), Settings(), "a test")).requests[0].user


def test_a_new_process_reads_again_only_where_a_secret_was_shown(tmp_path, new_process, monkeypatch):
    scribe = Scribe(tmp_path)
    scribe.prompt("Build it.")
    pad(scribe, 2)
    scribe.run("printenv DB_PASSWORD", "walnutgarden")
    pad(scribe, 6)
    scribe.round("Well?", "I used walnutgarden.")
    assert "walnut" not in sent(scribe)
    stored = Store().reviews.coverage(scribe.key, Coverage)
    assert b"walnut" not in msgspec.json.encode(stored)

    pieces = []

    class Counting(TranscriptReader):
        def read(self):
            pieces.append(self.positions)
            return super().read()

    new_process()
    monkeypatch.setattr(past_secrets, "TranscriptReader", Counting)
    assert "I used [masked secret]." in sent(scribe)
    assert len(pieces) <= 2


def test_a_result_that_comes_after_the_bookmark_still_has_its_call(tmp_path, new_process):
    scribe = Scribe(tmp_path)
    scribe.prompt("Build it.")
    call, agent = scribe.call("Bash", command="printenv DB_PASSWORD"), scribe.observed()
    _, bookmarks = past_secrets.past_secrets(agent, agent.session)
    result = {"type": "tool_result", "tool_use_id": call, "content": "walnutgarden"}
    scribe._write("user", message={"role": "user", "content": [result]})
    new_process()
    assert "walnutgarden" in past_secrets.past_secrets(agent, agent.session, bookmarks)[0]
