import os
import subprocess
import sys
import time

import psutil
import pytest
from msgspec.structs import replace

from ait.capture import processes
from tests.support.clock import step_clock
from tests.support.waiting import wait_for

pytestmark = pytest.mark.usefixtures("system")
NO_SUCH_PID = 2**22 + 1


@pytest.fixture
def child(tmp_path):
    """A process that holds a file open and has a grandchild, all of which end when its input closes."""
    code = "import subprocess; held = open('held.txt', 'w'); subprocess.run(['sh', '-c', 'echo; cat; true'])"
    argv = [sys.executable, "-c", code, "two words", "naïve) (name"]
    environment = {**os.environ, "SETTING": "a=b"}
    pipe = subprocess.PIPE
    with subprocess.Popen(argv, cwd=tmp_path, env=environment, stdin=pipe, stdout=pipe) as process:
        process.stdout.readline()
        yield process


def test_reads_a_process(child, tmp_path):
    found = processes.process(child.pid)
    assert found.argv[1:] == tuple(child.args[1:])
    assert os.path.samefile(found.exe, sys.executable)
    assert abs(found.started - time.time()) < 60
    assert processes.cwd(child.pid) == tmp_path.resolve()
    assert processes.environ(child.pid)["SETTING"] == "a=b"
    assert tmp_path.resolve() / "held.txt" in processes.open_files(child.pid)


def test_descendants_come_nearest_first(child):
    def names():
        return [found.argv[:1] for pid in processes.descendants(child.pid) if (found := processes.process(pid))]

    wait_for(lambda: names() == [("sh",), ("cat",)], explain=names)


def test_a_process_that_ended_is_not_alive_even_before_it_is_reaped(child):
    found = processes.process(child.pid)
    assert processes.alive(found)
    child.stdin.close()
    wait_for(lambda: not processes.alive(found))
    assert processes.process(child.pid) is None


def test_a_reused_pid_is_not_the_same_process(child):
    found = processes.process(child.pid)
    assert not processes.alive(replace(found, start_stamp=found.start_stamp - 0.01))


@pytest.mark.parametrize("seconds", [2, 8 * 3600, -3600])
def test_a_step_of_the_clock_changes_nothing_about_a_known_process(child, monkeypatch, seconds):
    found = processes.process(child.pid)
    step_clock(monkeypatch.setattr, seconds)
    assert processes.alive(found)
    assert processes.process(child.pid) == found


def test_a_process_that_starts_after_a_step_is_dated_by_the_new_clock(monkeypatch):
    with monkeypatch.context() as before:
        step_clock(before.setattr, -3600)
        assert processes.process(os.getppid())
    processes._started.cache_clear()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as later:
        assert abs(processes.process(later.pid).started - time.time()) < 600


def test_a_process_first_seen_after_a_step_keeps_its_date(child, monkeypatch, system):
    true_start = psutil.Process(child.pid).create_time()
    if system == "portable":
        # As on macOS, where the kernel's value is the time of day and psutil moves it.
        monkeypatch.setattr(psutil, "MACOS", True)
        monkeypatch.setattr(psutil.Process, "_get_ident", lambda process: (process.pid, true_start))
    step_clock(monkeypatch.setattr, 8 * 3600)
    assert abs(processes.process(child.pid).started - true_start) < 600


def test_a_missing_process_gives_nothing():
    assert processes.process(NO_SUCH_PID) is None
    assert processes.cwd(NO_SUCH_PID) is None
    assert processes.environ(NO_SUCH_PID) == {}
    assert processes.open_files(NO_SUCH_PID) == processes.descendants(NO_SUCH_PID) == []
    assert not processes.in_foreground(NO_SUCH_PID)
