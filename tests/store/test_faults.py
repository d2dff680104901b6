import sqlite3
import stat
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from msgspec.structs import replace

from ait.config import Settings
from ait.log import log_file
from ait.store import ReviewOutcome, Store, StoreError
from tests.store.test_store import AGENT, LEAK, bodies, record
from tests.support.terminal import run_ait

PRELUDE = """
import sys, time
from msgspec.structs import replace
from ait.capture.agent import Agent
from ait.config import Settings
from ait.store import *
store, agent = Store(), Agent("run-1", "claude", "/shop")
"""


def child(code):
    argv = [sys.executable, "-u", "-c", PRELUDE + textwrap.dedent(code)]
    return subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def race(code, number=10):
    """What each of `number` processes prints, when all start `code` at the same moment."""
    children = [child("print(); sys.stdin.read()\n" + textwrap.dedent(code)) for _ in range(number)]
    for each in children:
        each.stdout.readline()
    with ThreadPoolExecutor(number) as pool:
        printed = list(pool.map(lambda each: each.communicate("")[0], children))
    assert [each.returncode for each in children] == [0] * number
    return "".join(printed).split()


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def test_the_store_is_private_even_in_a_folder_that_was_not(store):
    store.path.parent.chmod(0o755)
    record(store)
    modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in (store.path.parent, *store.path.parent.iterdir())}
    assert modes.pop("ait") == 0o700
    assert set(modes.values()) == {0o600}


def test_ten_shadows_on_a_new_store_lose_nothing_and_pass_no_cap(store):
    granted = race("""
        for _ in range(10):
            review = store.reviews.begin(agent, Review(started=time.time()))
            store.reviews.finish(agent, replace(review, outcome=ReviewOutcome.CLEAN))
            try:
                call = store.spending.reserve(review, "free", 1, Settings(max_calls_per_hour=17))
                store.spending.settle(call, 1, 1, 0)
                print("call")
            except CappedError:
                pass
    """)
    assert len(granted) == store.spending.spend().calls == 17
    assert [review.outcome for review in store.reviews.latest()] == [ReviewOutcome.CLEAN] * 100


def test_calls_under_way_count_against_the_spend_cap(store):
    granted = race("""
        try:
            store.spending.reserve(Review(), "unpriced", 1, Settings(max_spend_per_day=0.5))
            print("call")
        except CappedError:
            pass
    """)
    assert len(granted) == 2


def test_threads_share_one_store(store):
    with ThreadPoolExecutor(8) as pool:
        counts = list(pool.map(lambda _: record(store, LEAK).id, range(40)))
    assert (sorted(counts), bodies(store.advice("run-1").concerns)) == (list(range(1, 41)), [LEAK.body])


def test_kill_9_in_mid_write_loses_only_that_write_and_leaves_nothing_running(store):
    record(store, LEAK)
    with child("""
        review = store.reviews.begin(agent, Review(started=time.time()))
        store.reviews.progress(review, "So far so")
        def write(db):
            db.execute("DELETE FROM concerns")
            db.execute("UPDATE reviews SET text = hex(randomblob(4000000))")
            print()
            time.sleep(60)
        store._database.write(write)
    """) as writer:
        writer.stdout.readline()
        assert store.advice("run-1").reviews[-1].outcome is ReviewOutcome.RUNNING
        assert store.changed() and not store.changed()
        writer.kill()
    assert store.changed()
    advice = store.advice("run-1")
    assert (advice.reviews[-1].outcome, advice.reviews[-1].text) == (ReviewOutcome.FAILED, "So far so")
    assert store.badges(["run-1"])["run-1"].review.outcome is ReviewOutcome.FAILED
    assert bodies(advice.concerns) == [LEAK.body]
    assert record(store).id == 3
    assert sql(store.path, "PRAGMA integrity_check") == [("ok",)]


def test_a_full_disk_is_named_and_costs_nothing_stored(store):
    record(store, LEAK)
    with child("""
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, resource.RLIM_INFINITY))
        try:
            store.answers.put("request", "x" * (4 << 20))
        except StoreError as error:
            print(error)
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        store.answers.put("request", "There is room again.")
    """) as writer:
        assert "free space" in writer.stdout.read()
    assert (bodies(store.advice("run-1").concerns), store.set_aside()) == ([LEAK.body], [])
    assert store.answers.get("request") == "There is room again."


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


DAMAGE = {
    "header": lambda path: overwrite(path, 0, b"not a database at all"),
    "pages": lambda path: overwrite(path, 4096, b"\xff" * (path.stat().st_size - 4096)),
    "cut": lambda path: path.write_bytes(path.read_bytes()[:6000]),
    "another program's": lambda path: sql(path, "PRAGMA user_version = 0"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_a_damaged_file_is_set_aside_whole(store, kind):
    record(store, LEAK)
    store.close()
    DAMAGE[kind](store.path)
    damaged = store.path.read_bytes()
    assert store.advice("run-1").reviews == ()
    (aside,) = store.set_aside()
    assert aside.read_bytes() == damaged
    assert str(aside) in store.log.entries("run-1")[0].detail
    assert record(store, LEAK).outcome is ReviewOutcome.CONCERNS


@pytest.mark.parametrize("value", ["receipt = '{'", "outcome = 'odd'", "mark = 7", "started = 'noon'"])
def test_a_bad_value_spoils_only_its_own_review(store, value):
    record(store, LEAK), record(store)
    sql(store.path, f"UPDATE reviews SET {value} WHERE id = 1")
    advice = store.advice("run-1")
    assert [review.outcome for review in advice.reviews] == [ReviewOutcome.FAILED, ReviewOutcome.CONCERNS]
    assert (bodies(advice.concerns), store.set_aside()) == ([LEAK.body], [])


@pytest.mark.parametrize("query", ["SELECT mistyped FROM reviews", "SELECT * FROM nowhere", "SELEC", "SELECT ?"])
def test_a_bad_query_is_an_error_that_costs_nothing_stored(store, query):
    store.spending.reserve(record(store, LEAK), "model", 1, Settings())
    with pytest.raises(StoreError, match="What it holds is kept"):
        store._database.read(lambda db: db.execute(query))
    assert (store.spending.spend().calls, store.set_aside(), log_file().exists()) == (1, [], True)


def test_the_caps_outlast_damage_to_another_table(store):
    store.spending.reserve(record(store, LEAK), "model", 1, Settings())
    store.close()
    ((page,),) = sql(store.path, "SELECT rootpage FROM sqlite_master WHERE name = 'reviews'")
    overwrite(store.path, (page - 1) * 4096, b"\xff" * 4096)
    assert store.reviews.latest() == ()
    assert (len(store.set_aside()), store.spending.spend().calls) == (1, 1)


def test_ten_processes_set_a_damaged_file_aside_once(store):
    store.path.write_bytes(b"garbage" * 1000)
    race("store.log.add('run-1', 'hello', '')")
    assert len(store.set_aside()) == 1
    assert [entry.event for entry in store.log.entries()] == ["damage"] + ["hello"] * 10


def test_a_review_under_way_moves_to_the_new_file(store):
    running = store.reviews.begin(AGENT, replace(record(store), started=1.0))
    sql(store.path, "PRAGMA user_version = 0")
    with closing(Store()) as other:
        other.log.entries()
        record(other), record(other)
        store.reviews.finish(AGENT, replace(running, outcome=ReviewOutcome.ANSWERED, text="Mine."))
        assert [review.text for review in other.reviews.latest()] == ["", "", "Mine."]


def test_a_newer_releases_file_is_refused_and_not_touched(store):
    record(store)
    sql(store.path, "PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer release"):
        record(store)
    store.close()
    before = store.path.read_bytes(), store.path.stat().st_mtime_ns
    done = run_ait("history")
    assert (done.returncode, "newer release of ait" in done.stderr) == (2, True)
    assert (store.path.read_bytes(), store.path.stat().st_mtime_ns, store.set_aside()) == (*before, [])


def test_a_state_folder_that_cannot_be_made_is_named(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    with pytest.raises(StoreError, match="XDG_STATE_HOME"):
        Store()
