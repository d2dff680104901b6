"""Joins, with real processes that stand in for the agents, and the agents' files written by hand."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from ait.agents.codex.session import SESSION as CODEX
from ait.capture import processes
from ait.capture.agent import Sighting, State
from ait.capture.panes.listing import Pane
from ait.capture.sessions import joining
from ait.capture.sessions.by_start import pair_by_start
from ait.hook import note_file
from tests.agents.opencode_store import OpencodeStore
from tests.capture.transcript.support import jsonl

HOLD = "import sys; held = [open(p) for p in sys.argv[1:] if p[0] == '/']; print(flush=True); sys.stdin.read()"
THREAD = "01a2d5fd-003a-76f1-97ad-76fad8e07f{:02}".format


@pytest.fixture
def run():
    """Start a process that holds open the paths among its arguments. `age` backdates its start."""
    started = []

    def run(agent, *arguments, pane=None, title="", age=0, env=None):
        argv = [sys.executable, "-Sc", HOLD, *map(str, arguments)]
        child = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | (env or {}))
        started.append(child)
        child.stdout.readline()
        process = processes.process(child.pid)
        process = replace(process, started=process.started - age)
        return Sighting(Pane(pane or f"%{len(started)}", child.pid, title=title), agent, process, "/work/my shop")

    yield run
    for child in started:
        child.communicate()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def ids(*sightings, joiner=None):
    joined = (joiner or joining.Joiner()).join(sightings)
    return [session.id if (session := joined.get(sighting.pane.id)) else None for sighting in sightings]


def iso(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def claude_status(folder, sighting, id, **more):
    fields = {"sessionId": id, "cwd": sighting.cwd, "status": "idle"} | more
    return write(folder / f"sessions/{sighting.process.pid}.json", json.dumps(fields))


def claude_transcript(home, id, prompt, reply):
    records = [{"type": r, "message": {"role": r, "content": c}} for r, c in (("user", prompt), ("assistant", reply))]
    return write(home / f".claude/projects/-work-my-shop/{id}.jsonl", jsonl(*records))


def test_claude_is_joined_by_its_status_file_in_its_own_config_folder(run, home, tmp_path):
    plain, moved = run("claude"), run("claude", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "other")})
    claude_status(home / ".claude", plain, "one")
    assert claude_status(tmp_path / "other", moved, "two") == joining.status_file(moved)
    assert [session.path for session in joining.join([plain, moved]).values()] == [
        f"{home}/.claude/projects/-work-my-shop/one.jsonl",
        f"{tmp_path}/other/projects/-work-my-shop/two.jsonl",
    ]


def test_claude_is_followed_through_clear_and_into_another_project_folder(run, home):
    agent, joiner = run("claude"), joining.Joiner()
    claude_status(home / ".claude", agent, "before")
    assert ids(agent, joiner=joiner) == ["before"]
    moved = write(home / ".claude/projects/-shortened-1x2y/after.jsonl", "")
    claude_status(home / ".claude", agent, "after")
    assert joiner.join([agent])[agent.pane.id].path == str(moved)


@pytest.fixture
def job(run, home):
    """Start one of Claude Code's background workers."""

    def job(id, name, **more):
        claude_status(home / ".claude", worker := run("claude"), f"{id}-session", jobId=id, name=name, **more)
        return worker

    return job


@pytest.mark.parametrize(
    ("title", "shown", "state"),
    [
        ("Cart", "j1-session", State.WORKING),
        ("✳ Coupons", "j2-session", State.IDLE),
        ("1 awaiting input · claude agents", "j1-session", State.WORKING),
        ("Twice", None, None),
        ("a title of the user's", "j1-session", None),
    ],
)
def test_claude_is_followed_to_the_job_that_its_pane_has_open(run, home, job, title, shown, state):
    job("j1", "Cart", status="busy"), job("j2", "Coupons"), job("j3", "Twice"), job("j4", "Twice")
    job("j5", "Coupons", spare=True)
    claude_status(home / ".claude", agent := run("claude", title=title), "left-behind", parkedJobId="j1")
    assert ids(agent) == [shown]
    assert getattr(joining.status(agent), "state", None) is state


def test_claude_attach_shows_the_job_that_it_names_while_that_runs(run, home, job):
    worker, _ = job("j1", "Cart"), job("j2", "Coupons")
    agent = run("claude", title="devbox")
    agent = replace(agent, process=replace(agent.process, argv=("claude", "attach", "j1")))
    assert ids(agent) == ["j1-session"]
    claude_status(home / ".claude", worker, "j1-session", jobId="j1", procStart="1")
    assert ids(agent) == [None]


def test_claudes_status(run, home):
    agent = run("claude")
    assert joining.status(agent) is None
    claude_status(home / ".claude", agent, "s", status="waiting", waitingFor="input needed", statusUpdatedAt=5000)
    verdict = joining.status(agent)
    assert (verdict.state, verdict.detail, verdict.since) == (State.WAITING, "input needed", 5)
    claude_status(home / ".claude", agent, "s", status="shell")
    assert joining.status(agent).state is State.IDLE
    claude_status(home / ".claude", agent, "s", status="something new")
    assert (joining.status(agent), ids(agent)) == (None, ["s"])


@pytest.mark.parametrize("fault", ["another start", "older", "half written", "a path for an id"])
def test_a_status_file_that_is_not_this_processs_word_joins_nothing(run, home, fault):
    agent = run("claude")
    more = {"procStart": "1"} if fault == "another start" else {}
    path = claude_status(home / ".claude", agent, "../x" if fault == "a path for an id" else "s", **more)
    if fault == "half written":
        path.write_text(path.read_text()[:20])
    if fault in ("older", "another start" if sys.platform != "linux" else ""):
        os.utime(path, (1, 1))
    assert ids(agent) == [None]


def test_the_newest_file_is_no_evidence_and_a_remote_agent_has_none(run, home):
    agent = run("claude")
    claude_transcript(home, "newest", "fix the cart", "I fixed the cart.")
    assert ids(agent, replace(agent, process=None, pane=Pane("%9", 1))) == [None, None]


def test_screens_tell_apart_agents_that_leave_no_other_trace(run, home, tmux):
    screens = [
        "> fix the cart please\n\n* That is done now, and here is a long line\n  that wraps.",
        "> write the changelog\n\n* That is done now, and here is a long line that wraps.",
        "> fix the cart please",
        "nothing that we know\nat all",
    ]
    panes = [tmux.start("sh", "-c", 'printf %s "$0"; exec cat', screen) for screen in screens]
    agents = [run("claude", pane=pane) for pane in panes]
    for pane, screen in zip(panes, screens, strict=True):
        tmux.wait_for_text(pane, screen.split()[-1])
    reply = "That is **done** now, and here is a long line that wraps."
    claude_transcript(home, "cart", "fix the cart please", reply)
    claude_transcript(home, "log", "write the changelog", reply)
    claude_transcript(home, "agent-1", "write the changelog", reply)
    joiner = joining.Joiner(tmux)
    assert ids(*agents, joiner=joiner) == ["cart", "log", None, None]

    tmux.run("respawn-pane", "-k", "-t", panes[0], "cat")
    assert ids(*agents, joiner=joiner)[0] == "cart", "a covered conversation is still the same one"
    claude_transcript(home, "cleared", "start on the tax", reply)
    assert ids(*agents, joiner=joiner)[0] is None, "unless it may have moved to a new one"


def rollout(home, number, source="cli"):
    meta = {"type": "session_meta", "payload": {"id": THREAD(number), "source": source}}
    return write(home / f".codex/sessions/rollout-2027-01-02T10-00-00-{THREAD(number)}.jsonl", jsonl(meta))


def test_codex_is_joined_by_the_rollout_that_it_holds_and_never_a_sub_agents(run, home):
    own, helper = rollout(home, 1), rollout(home, 2, {"subagent": "review"})
    os.utime(own, (1, 1))
    rollout(home, 3)
    assert ids(run("codex", own, helper)) == [THREAD(1)]
    fresh = write(home / f".codex/thread-writer-locks/{THREAD(4)}.lock", "")
    assert ids(run("codex", own, fresh)) == [None], "after /new, the old thread stays open"


def codex_threads(home, *threads):
    (home / ".codex").mkdir()
    write(home / ".codex/state_9.sqlite", "an older schema")
    with closing(sqlite3.connect(home / ".codex/state_10.sqlite")) as database, database:
        database.execute("CREATE TABLE threads (id, name, source, created_at_ms, cwd, updated_at, rollout_path)")
        for number, name, source, created in threads:
            row = THREAD(number), name, source, created * 1000, "/work/my shop", time.time(), f"/{number}.jsonl"
            database.execute("INSERT INTO threads VALUES (?, ?, ?, ?, ?, ?, ?)", row)


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Fix a | b | my shop", THREAD(1)),
        ("⠹ Fix a | b | my shop", THREAD(1)),
        ("[ ! ] Action Required | Fix a | b | my shop", THREAD(1)),
        ("A very long na... | my shop", THREAD(2)),
        ("my shop", None),
        ("Headless | my shop", None),
        ("Twice | my shop", None),
    ],
)
def test_codex_under_its_daemon_is_joined_by_its_title(run, home, title, expected):
    names = [("Fix a | b", "vscode"), ("A very long name", "cli"), ("Headless", "exec"), *[("Twice", "vscode")] * 2]
    codex_threads(home, *((number, name, source, 0) for number, (name, source) in enumerate(names, 1)))
    assert ids(run("codex", title=title)) == [expected]


@pytest.mark.parametrize(("words", "possible"), [(["resume", "--last"], [THREAD(1)]), ([], [])])
def test_codex_may_have_resumed_an_old_thread_that_has_no_name(run, home, words, possible):
    codex_threads(home, (1, None, "vscode", 0), (2, "Named", "vscode", 0))
    (candidates,) = CODEX.candidates([run("codex", *words, title="my shop", age=-60)]).values()
    assert (candidates.best, [session.id for session in candidates.possible]) == (None, possible)


def test_two_panes_that_claim_one_thread_by_its_name_both_go_without(run, home):
    codex_threads(home, (1, "Cart", "vscode", 0))
    assert ids(*(run("codex", title="Cart | my shop") for _ in range(2))) == [None, None]


def test_codex_threads_of_one_name_are_told_apart_by_when_they_connected(run, home):
    agents, now = [run("codex", title="Cart | my shop") for _ in range(3)], int(time.time())
    codex_threads(home, *((n, "Cart", "vscode", now + after) for n, after in enumerate((0, 5, 10, 10.1, 4.4))))
    with closing(sqlite3.connect(home / ".codex/logs_2.sqlite")) as database, database:
        database.execute("CREATE TABLE logs (process_uuid, ts, ts_nanos, feedback_log_body, thread_id)")
        for agent, after in zip(agents, (5, 0, 10), strict=True):
            row = f"pid:{agent.process.pid}:x", now + after, 2e8, "create new session id=1"
            database.execute("INSERT INTO logs VALUES (?, ?, ?, ?, NULL)", row)
    assert ids(*agents) == [THREAD(1), THREAD(0), None]


def gemini_chat(home, id, began, prompted=False, kind="main"):
    write(home / ".gemini/projects.json", json.dumps({"projects": {"/work/my shop": "shop"}}))
    head = {"sessionId": id, "projectHash": "h", "startTime": iso(began), "kind": kind}
    prompt = {"id": "m", "timestamp": iso(began + 1), "type": "user", "content": "fix the cart please"}
    write(home / f".gemini/tmp/shop/chats/session-2027-01-02T10-00-{id}.jsonl", jsonl(head, *[prompt] * prompted))


def gemini_log(home, *entries):
    entries = [{"sessionId": id, "message": text, "timestamp": iso(time)} for id, text, time in entries]
    write(home / ".gemini/tmp/shop/logs.json", json.dumps(entries))


def test_gemini_is_joined_by_start_time_and_followed_through_clear_but_not_resume(run, home):
    first, second = run("gemini", age=100), run("gemini", age=90)
    zero = first.process.started
    gemini_chat(home, "a", zero + 4)
    gemini_chat(home, "b", zero + 14)
    gemini_chat(home, "helper", zero + 20, kind="subagent")
    assert ids(first, second) == ["a", "b"]
    gemini_chat(home, "c", zero + 21)
    gemini_log(home, ("a", "/clear", zero + 20.9))
    assert ids(first, second) == ["c", "b"]
    gemini_log(home, ("a", "/clear", zero + 20.9), ("a", "/resume", zero + 50))
    assert ids(first, second) == [None, "b"]


def test_gemini_is_not_joined_to_a_run_that_deleted_its_empty_chat(run, home):
    agent = run("gemini", age=100)
    gemini_chat(home, "other", agent.process.started + 20, prompted=True)
    gemini_log(home)
    assert ids(agent) == [None], "a headless run logs nothing"
    gemini_log(home, ("other", "go", agent.process.started + 21))
    assert ids(replace(agent, pane=replace(agent.pane, activity=int(agent.process.started + 5)))) == [None]


@pytest.mark.parametrize(
    ("screen", "expected"),
    [
        ("Gemini CLI v0.72.0\n\n> Type your message", None),
        ("Gemini CLI v0.72.0\n\n> fix the cart please", "chat"),
        ("long output\nthat covers everything", "chat"),
    ],
)
def test_an_unused_gemini_does_not_take_the_chat_of_one_on_another_server(run, home, tmux, screen, expected):
    pane = tmux.start("sh", "-c", 'printf %s "$0"; exec cat', screen)
    tmux.wait_for_text(pane, screen.split()[-1])
    agent = run("gemini", age=100, pane=pane)
    gemini_chat(home, "chat", agent.process.started + 20, prompted=True)
    gemini_log(home, ("chat", "fix the cart please", agent.process.started + 21))
    assert ids(agent, joiner=joining.Joiner(tmux)) == [expected]


def test_gemini_is_joined_by_the_id_on_its_command_line(run, home):
    gemini_chat(home, "old", 1000)
    assert ids(run("gemini", "--resume=old", age=5), run("gemini", "--resume", age=5)) == ["old", None]


@pytest.mark.parametrize(
    ("started", "written", "expected"),
    [
        ({"p": 0, "q": 10}, {"a": 4, "b": 14}, {"p": "a", "q": "b"}),
        ({"p": 0, "q": 1, "r": 10}, {"a": 4, "b": 5, "c": 14}, {"r": "c"}),
        ({"p": 0, "q": 3}, {"a": 4}, {}),
        ({"p": 0}, {"a": 2, "b": 4}, {}),
        ({"p": 0}, {"before": -1, "a": 4, "much later": 99}, {"p": "a"}),
        ({"p": 0, "q": 60}, {"b": 64}, {"q": "b"}),
        ({"p": 0}, {"late": 45}, {}),
    ],
)
def test_pairing_by_start_gives_only_what_is_certain(started, written, expected):
    assert pair_by_start(started, written) == expected


def test_opencode_is_joined_by_its_title_and_never_to_a_sub_agent(run, home):
    store = OpencodeStore(home / ".local/share/opencode/opencode.db")
    for id, title, parent in (("a", "Cart", None), ("b", "Cart", "a"), ("c", "A long name", None), ("d", "Tax", None)):
        store.session(id, title, "/work/my shop", parent)
    store.session("elsewhere", "Cart", "/other")
    store.session("e", "Tax", "/work/my shop")
    titles = ("OC | Cart", "OC | A long...", "OC | Tax", "OpenCode")
    assert ids(*(run("opencode", title=title) for title in titles)) == ["a", "c", None, None]

    agent = run("opencode", title="OC | Tax", age=10)
    log = (
        f'timestamp={iso(agent.process.started + 3)} level=INFO run=r1 message="creating instance" '
        'directory="/work/my shop"\ntimestamp=x level=INFO run=r1 message=loop session.id=e step=0\n'
    )
    write(store.path.parent / "log/opencode.log", log)
    assert ids(agent) == ["e"]
    store.database.close()


def test_gemini_in_the_sandbox_of_macos_keeps_its_chats_in_the_cache(run, home):
    agent = run("gemini", age=10, env={"SANDBOX": "sandbox-exec"})
    gemini_chat(home / ".cache", "boxed", time.time() - 6)
    assert ids(agent) == ["boxed"]


def test_a_hook_leaves_the_notes_of_other_sandboxes_until_they_are_old():
    recent, old = (write(note_file(2**22 + 1, namespace), "{}") for namespace in (1, 2))
    os.utime(old, (0, 0))
    payload = json.dumps({"session_id": "s", "transcript_path": "/s.jsonl"}).encode()
    subprocess.run([sys.executable, "-m", "ait.hook", "start", str(os.getpid())], input=payload, check=True)
    assert set(recent.parent.iterdir()) == {recent, note_file(os.getpid())}
