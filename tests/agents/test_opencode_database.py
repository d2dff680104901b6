"""opencode's database: version 2, sub-agents, and being a quiet reader."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from msgspec.structs import replace

from ait.agents.opencode import logins
from ait.capture.sessions import joining
from ait.capture.transcript import reading
from ait.capture.transcript.events import Prompt, Reply, Start, ToolCall, ToolResult, TurnEnd, Unreadable, Usage
from ait.models.invocation import Account
from tests.agents.opencode_store import OpencodeStore
from tests.agents.test_opencode import bash, follow, info, text
from tests.capture.sessions.test_joining import ids
from tests.capture.transcript.support import drain, of, read, read_resuming, recording, stored, texts


@pytest.fixture
def store(home):
    store = OpencodeStore(home / ".local/share/opencode/opencode.db")
    yield store
    store.database.close()


def reply(time, *content, completed=None, **more):
    times = {"created": time, "completed": completed}
    return {"id": f"m{time}", "type": "assistant", "time": times, "content": list(content), **more}


def tool(name, status, began, ended=None, **state):
    times = {"created": began, "completed": ended}
    return {"type": "tool", "id": "c", "name": name, "time": times, "state": {"status": status, **state}}


@pytest.mark.parametrize("chapter", ["v2_false_claim", "v2_dialogs", "v2_asides"])
def test_the_database_and_its_export_give_the_same_events(store, chapter):
    source = recording("opencode", chapter)
    store.session("s", directory="/home/dev/shop", table="session_v2")
    for place, message in enumerate(json.loads(source.read_text())["messages"]):
        store.message_v2("s", place, message)
    live, exported = (
        [replace(event, line=0) for event in events[1:]] for events in (drain(follow(store)), read(source))
    )
    assert live == exported
    assert read_resuming(follow(store).session) == drain(follow(store))


def test_a_message_that_changes_in_place_gives_each_event_once(store):
    store.session("s", table="session_v2")
    said, command, positions = {"type": "text", "text": "Testing."}, {"command": "pytest"}, ()
    steps = [
        (reply(1, {"type": "text", "text": "Te"}), [Start]),
        (reply(1, said, tool("shell", "streaming", 2, input='{"com')), [Reply]),
        (reply(1, said, tool("shell", "running", 2, input=command)), [ToolCall]),
        (reply(1, said, tool("shell", "completed", 2, 3, input=command), completed=4), [ToolResult, Usage]),
        ({"id": "i", "type": "idle", "time": {"created": 5}, "outcome": "interrupted"}, [TurnEnd]),
    ]
    for message, expected in steps:
        reader = follow(store, positions=positions)
        before = reading.stamp(reader.session)
        store.message_v2("s", message["time"]["created"], message)
        assert reading.stamp(reader.session) != before
        assert list(map(type, drain(reader))) == expected
        positions = stored(reader.positions)


def test_a_messages_content_may_be_in_a_table_of_its_own(store):
    store.session("s", table="session_v2")
    store.message_v2("s", 1, reply(1, completed=2))
    store.database.execute("""INSERT INTO session_part VALUES ('m1', 0, '{"type": "text", "text": "Done."}')""")
    assert texts(Reply, drain(follow(store))) == ["Done."]


def test_a_session_that_version_2_carries_on_is_read_from_its_tables(store):
    store.session("s")
    store.message("s", info(1, "user"), text("old"))
    reader = follow(store)
    drain(reader)
    store.session("s", table="session_v2")
    store.message_v2("s", 1, {"id": "u", "type": "user", "time": {"created": 1}, "text": "new"})
    store.database.execute("UPDATE session SET time_updated = 0")
    assert (texts(Prompt, drain(reader)), reader.restarts) == (["new"], 1)


@pytest.mark.parametrize("version", [1, 2])
def test_a_sub_agents_acts_come_as_they_happen_and_before_its_report(store, version):
    def write(session, time, name, status, ended):
        if version == 1:
            part = bash(status, input={"command": "make"}, time={"start": time, "end": ended}) | {"tool": name}
            store.message(session, info(time, "assistant", ended), part)
        else:
            part = tool(name, status, time, ended, input={"command": "make"})
            store.message_v2(session, time, reply(time, part, completed=ended))

    def acts(events):
        return [getattr(event, "actor", "result") for event in of(ToolCall | ToolResult, events)]

    table = "session" if version == 1 else "session_v2"
    store.session("s", table=table)
    store.session("child", "Look (@explore subagent)", "/worktree", "s", table)
    store.session("grandchild", "Dig", "/worktree", "child", table)
    write("s", 10, "task", "running", None)
    reader = follow(store)
    assert acts(drain(reader)) == [""]

    before = reading.stamp(reader.session)
    write("child", 20, "bash", "completed", 21)
    assert reading.stamp(reader.session) != before
    reader = follow(store, positions=stored(reader.positions))
    events = drain(reader)
    assert (acts(events), of(ToolCall, events)[0].cwd) == (["explore", "result"], "/worktree")

    write("grandchild", 30, "bash", "completed", 31)
    write("s", 10, "task", "completed", 40)
    assert acts(drain(follow(store, positions=stored(reader.positions)))) == ["Dig", "result", "result"]
    whole = drain(follow(store))
    assert acts(whole) == ["", "explore", "result", "Dig", "result", "result"]
    assert [result.call_id for result in of(ToolResult, whole)] == ["child/c", "grandchild/c", "c"]


def test_another_sessions_writes_are_no_news(store):
    for id in ("s", "other"):
        store.session(id)
        store.message(id, info(len(id), "user"), text("go"))
    session = follow(store).session
    before = reading.stamp(session)
    store.message("other", info(9, "assistant", 9), text("Done."))
    assert reading.stamp(session) == before


def test_what_is_not_understood_is_owned_up_to_once(store):
    store.session("s")
    store.message("s", info(1, "assistant"), {"type": "text", "text": {"value": "Done."}})
    reader = follow(store)
    assert len(of(Unreadable, drain(reader))) == 1
    store.message("s", info(1, "assistant", 2))
    assert not of(Unreadable, drain(reader))
    store.database.execute("ALTER TABLE message RENAME data TO body")
    assert len(of(Unreadable, drain(reader))) == 1


def test_between_reads_the_log_can_be_emptied_and_is_not_rebuilt(store):
    store.session("s")
    store.message("s", info(1, "user"), text("go"))
    drain(follow(store), limit=1)
    store.database.close()
    script = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1], timeout=0)"
    script += "; print(db.execute('PRAGMA wal_checkpoint(TRUNCATE)').fetchone()[0]); db.close()"
    assert subprocess.check_output([sys.executable, "-c", script, store.path], text=True) == "0\n"
    assert store.path.with_name("opencode.db-shm").exists()  # The last to close would have removed it.


def test_a_title_is_looked_up_in_both_versions_and_in_other_channels(store, run):
    for table in ("session", "session_v2"):
        store.session("copied", "Cart", "/work/my shop", table=table)
    store.session("new", "Tax", "/work/my shop", table="session_v2")
    with closing((channel := OpencodeStore(store.path.with_name("opencode-local.db"))).database):
        channel.session("built", "Own", "/work/my shop")
        assert ids(*(run("opencode", title=f"OC | {title}") for title in ("Cart", "Tax", "Own"))) == [
            "copied",
            "new",
            "built",
        ]


def test_a_session_was_last_written_when_its_own_messages_were(store, run):
    store.session("s")
    store.message("s", info(5000, "assistant", 5000))
    store.message("other", info(9000, "user"))
    assert joining.last_written(run("opencode"), follow(store).session) == 5


def test_a_reviewer_borrows_logins_but_no_session_and_no_refresh_token(store, home, tmp_path):
    store.session("s", table="session_v2")
    store.database.execute("CREATE TABLE credential (integration_id, value)")
    for login in ({"type": "key", "key": "k"}, {"type": "oauth", "access": "a", "refresh": "r"}):
        store.database.execute("INSERT INTO credential VALUES ('openai', ?)", (json.dumps(login),))
    logins.lend(Account(("opencode",), {"HOME": str(home)}), tmp_path / "copy.db")
    with closing(sqlite3.connect(tmp_path / "copy.db")) as copy:
        assert [json.loads(value) for (value,) in copy.execute("SELECT value FROM credential")] == [
            {"type": "key", "key": "k"},
            {"type": "oauth", "access": "a", "refresh": ""},
        ]
        assert not copy.execute("SELECT * FROM session_v2").fetchall()


@pytest.mark.parametrize("version", [1, 2])
def test_a_fork_has_its_origins_sub_agents_as_far_as_they_had_got(store, version):
    def write(session, time, name, command, **facts):
        state = {"input": {"command": command, "prompt": command}, "metadata": facts}
        if version == 1:
            part = bash("completed", time={"start": time, "end": time + 5}, **state) | {"tool": name}
            store.message(session, info(time, "assistant", time + 5), part)
        else:
            part = tool(name, "completed", time, time + 5, **state)
            store.message_v2(session, time, reply(time, part, completed=time + 5))

    table, key = ("session", "sessionId") if version == 1 else ("session_v2", "sessionID")
    for id, parent in (("ses_origin", None), ("ses_child", "ses_origin"), ("ses_grandchild", "ses_child"), ("s", None)):
        store.session(id, parent=parent, table=table)
    store.database.execute(f"UPDATE {table} SET time_created = 50")
    write("s", 10, "task", "delegated", **{key: "ses_child"})
    write("ses_child", 11, "bash", "before")
    write("ses_grandchild", 12, "bash", "deeper")
    write("ses_origin", 20, "bash", "the origin's own")
    write("s", 30, "read", "", **{key: "ses_origin"})
    write("ses_child", 60, "bash", "resumed by the origin")
    events = drain(follow(store))
    assert [call.target for call in of(ToolCall, events)] == ["delegated", "before", "deeper", ""]
    assert read_resuming(follow(store).session) == events


@pytest.mark.parametrize("code", [1, 1.0, "1"])
def test_a_failure_counts_however_its_exit_code_is_written(store, code):
    store.session("s", table="session_v2")
    store.message_v2("s", 1, reply(1, tool("shell", "completed", 1, 2, metadata={"exit": code}), completed=2))
    assert [(result.outcome, result.exit_code) for result in of(ToolResult, drain(follow(store)))] == [("failed", 1)]
