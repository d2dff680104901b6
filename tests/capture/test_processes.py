import os
import subprocess
import sys
import time

import pytest
from msgspec.structs import replace

from ait.capture import processes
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
    assert not processes.alive(replace(found, started=found.started - 5))


def test_a_missing_process_gives_nothing():
    assert processes.process(NO_SUCH_PID) is None
    assert processes.cwd(NO_SUCH_PID) is None
    assert processes.environ(NO_SUCH_PID) == {}
    assert processes.open_files(NO_SUCH_PID) == processes.descendants(NO_SUCH_PID) == []
    assert not processes.in_foreground(NO_SUCH_PID)
