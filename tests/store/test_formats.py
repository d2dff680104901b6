"""What an earlier release stored opens whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from ait.capture.agent import Agent, Session
from ait.concerns import Status
from ait.shadow.review.preparation import Coverage
from ait.store import ReviewKind, ReviewOutcome, Store
from tests.store.test_store import CLAIM, LEAK, bodies, record
from tests.support.findings import find

FORMAT_1 = Path(__file__).with_name("store-v1.db")


@pytest.fixture
def old_agent(store):
    """The agent of the format 1 file, which is put in place."""
    store.path.write_bytes(FORMAT_1.read_bytes())
    ((session, transcript),) = sql(store.path, "SELECT session, transcript FROM runs")
    return Agent("run-1", "claude", "/shop", Session("claude", session, transcript))


def sql(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def test_a_version_1_file_still_reads(store, old_agent):
    advice = store.advice("run-1")
    first, summary = advice.reviews
    assert (first.outcome, first.text, first.mark.finished_turns) == (ReviewOutcome.CONCERNS, "The cart leaks.", 3)
    assert first.receipt.line() == "openai/gpt-4o-mini · 1,200 tokens in, 60 out · $0.0002"
    assert (summary.kind, summary.outcome, summary.unparsed) == (
        ReviewKind.SUMMARY,
        ReviewOutcome.UNPARSED,
        ("- [oops",),
    )
    assert (bodies(advice.concerns), bodies(advice.rejected), advice.suppressed) == ([CLAIM.body], [LEAK.body], 1)
    assert store.reviews.coverage("run-1", Coverage).line == 42
    assert store.set_aside() == []


def test_the_migration_keeps_every_value_of_every_table(store, old_agent):
    renamed = {"runs": "agents", "positions": "coverage"}
    names = [name for (name,) in sql(store.path, "SELECT name FROM sqlite_master WHERE type = 'table'")]
    before = {name: sql(store.path, f"SELECT * FROM {name}") for name in names}
    store.advice("run-1")
    for name, rows in before.items():
        after = sql(store.path, f"SELECT * FROM {renamed.get(name, name)}")
        assert [new[: len(old)] for old, new in zip(rows, after, strict=True)] == rows, name
    assert sql(store.path, "PRAGMA foreign_key_check") == []


def test_old_rejections_still_hold_for_a_resumed_agent(store, old_agent):
    sql(store.path, "UPDATE concerns SET status = 'rejected'")
    resumed = replace(old_agent, key="resumed")
    find(store, resumed, CLAIM)
    assert record(store, LEAK, agent=resumed).outcome is ReviewOutcome.CLEAN
    assert store.advice("resumed").concerns == ()


def test_of_a_finding_that_a_resume_doubled_the_forwarded_one_stays(store, old_agent):
    columns = "key, session, priority, check_name, finding, grounded, created, updated, disposition, verified, region"
    copy = f"SELECT {columns}, body, evidence, 'forwarded' FROM concerns WHERE check_name != ''"
    sql(store.path, f"INSERT INTO concerns ({columns}, body, evidence, status) {copy}")
    find(store, old_agent, CLAIM)
    assert [finding.status for finding in store.advice("run-1").findings] == [Status.FORWARDED]


def test_a_migrated_file_is_laid_out_as_a_new_one(store, old_agent):
    def layout():
        with closing(Store()) as opened:
            opened.log.entries()
        statements = sql(store.path, "SELECT sql FROM sqlite_master WHERE sql NOT NULL")
        return sql(store.path, "PRAGMA user_version"), sorted(" ".join(text.split()) for (text,) in statements)

    migrated = layout()
    store.path.unlink()
    assert layout() == migrated
