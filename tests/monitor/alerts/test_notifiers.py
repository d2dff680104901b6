import json
import subprocess
import sys

import pytest
from msgspec.structs import replace

from ait.errors import AitError
from ait.monitor.alerts import notifiers
from ait.monitor.alerts.changes import EventKind
from ait.monitor.alerts.events import Event
from ait.monitor.alerts.lane import Lane
from ait.monitor.alerts.notifiers import CommandNotifier, UrlNotifier
from tests.support.inbox import Inbox
from tests.support.terminal import run_ait
from tests.support.waiting import wait_for

EVENT = Event(event=EventKind.WAITING, pane="%1", agent="codex", project="shop", title="codex is waiting: shop")


@pytest.fixture
def inbox():
    with Inbox() as inbox:
        yield inbox


@pytest.mark.parametrize(
    ("kind", "text", "sent"),
    [
        ("text", r"Run: echo <b>\n $(id) :smile: me@example.com", r"Run: echo <b>\n $(id) :smile: me@example.com"),
        (
            "text",
            "@everyone <!here> <https://a.example|b>",
            "@\u200beveryone <!\u200bhere> <https:\u200b//a.example|b>",
        ),
        ("html", "<b>x</b>", "&lt;b&gt;x&lt;/b&gt;"),
        ("markdown", "[a](b)", r"\[a\]\(b\)"),
    ],
)
def test_text_stays_text(inbox, kind, text, sent):
    UrlNotifier(f"{inbox.url}?format={kind}", 1).send(replace(EVENT, summary=text))
    assert [message["message"] for message in inbox.messages] == [sent]


def test_a_failure_names_the_setting_and_never_the_url(inbox):
    inbox.status = 403
    with pytest.raises(AitError) as refused:
        UrlNotifier(inbox.url, 2).send(EVENT)
    assert str(refused.value) == "Entry 2 of notify_urls (json) failed: the service answered with status 403."
    with pytest.raises(AitError) as unknown:
        UrlNotifier("private-topic", 1).check()
    assert str(unknown.value) == "Entry 1 of notify_urls failed: Apprise does not understand this URL."


def test_a_command_gets_json_and_runs_at_home(home):
    CommandNotifier(("sh", "-c", "cat >given")).send(EVENT)
    given = json.loads((home / "given").read_text())
    assert list(given)[:7] == ["event", "host", "pane", "agent", "project", "detail", "tests"]


@pytest.mark.parametrize(
    ("words", "failure"),
    [
        (("false",), "exit code 1"),
        (("./absent",), "could not be started"),
        (("sh", "-c", "sleep 999 & wait"), "stopped"),
    ],
)
def test_a_command_that_fails_or_hangs_is_an_error(monkeypatch, words, failure):
    if failure == "stopped":
        monkeypatch.setattr(notifiers, "DEADLINE", 0.1)
    with pytest.raises(AitError, match=failure):
        CommandNotifier(words).send(EVENT)


def test_failures_in_a_row_are_reported_once():
    def job(failure):
        if failure:
            raise AitError(failure)

    reported = []
    lane = Lane(reported.append)
    for failure in ("a", "b", "", "c"):
        lane.add(lambda failure=failure: job(failure))
    wait_for(lambda: "c" in reported)
    lane.stop()
    assert reported == ["a", "c"]


def test_the_doctor_sends_an_alert_only_when_asked(inbox, monkeypatch):
    monkeypatch.setenv("AIT_NOTIFY_URLS", f"{inbox.url} nonsense://private-topic")
    said = run_ait("doctor").stdout
    assert "Entry 1 of notify_urls (json) is set." in said
    assert "✗ Entry 2 of notify_urls (nonsense) failed" in said
    assert inbox.messages == []
    done = run_ait("doctor", "--test-alert")
    assert (done.returncode, inbox.titles) == (1, ["ait: a test alert"])
    assert "private-topic" not in said + done.stdout + done.stderr


def test_apprise_never_loads_in_a_monitor(inbox):
    program = f"""
import sys
from ait.monitor import board
from ait.config import Settings
from ait.monitor.alerts.trial import try_notifiers
print([ok for ok, _ in try_notifiers(Settings(notify_urls=({inbox.url!r},)), send=True)], "apprise" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[True] False\n"
