import re
import stat
import subprocess
import sys

from ait import log


def raised(error):
    try:
        raise error
    except Exception as caught:
        return caught


def test_a_fault_is_kept_by_its_type_and_place_without_its_message():
    secret = "hunter" + "2"
    error = raised(ValueError(f"the key is {secret}"))
    error.__cause__ = raised(KeyError(secret))
    error.add_note(secret)
    line = log.fault("reading pane %1", error)
    kept = log.log_file().read_text()
    assert "ValueError while reading pane %1" in line
    assert "ValueError while reading pane %1" in kept
    assert "in raised" in kept
    assert secret not in line + kept


def test_what_was_being_done_stays_one_line_of_plain_text():
    line = log.fault("reading a\nforged entry \x1b[2J", raised(ValueError()))
    assert "forged entry" in log.log_file().read_text().splitlines()[0]
    assert "\x1b" not in line + log.log_file().read_text()


def test_a_name_that_is_not_utf8_is_no_second_fault():
    log.fault("reading caf\udce9", raised(ValueError()))
    assert "reading caf" in log.log_file().read_text()


def test_it_is_private_and_only_one_older_file_is_kept(monkeypatch):
    monkeypatch.setattr(log, "MAX_BYTES", 2000)
    for number in range(100):
        log.fault(f"step {number}.", raised(ValueError()))
    files = sorted(log.log_file().parent.iterdir())
    assert {file.name for file in files} - {"ait.log"} == {"ait.log.1"}
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}
    assert all(file.stat().st_size < 3000 for file in files)
    kept = "".join(file.read_text() for file in files)
    assert "step 99." in kept
    assert "step 0." not in kept


def test_several_writers_lose_nothing_across_a_rotation():
    code = """
import sys
from ait import log
log.MAX_BYTES = 30_000
sys.stdin.read()
for number in range(100):
    log.fault(f"step {sys.argv[1]}-{number}", ValueError())
"""
    writers = [subprocess.Popen([sys.executable, "-c", code, str(n)], stdin=subprocess.PIPE) for n in range(8)]
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 8
    kept = log.log_file().with_suffix(".log.1").read_text() + log.log_file().read_text()
    steps = re.findall(r"^[\d: -]+ \[\d+\] ValueError while step (\d-\d+)$", kept, re.MULTILINE)
    assert sorted(steps) == sorted(f"{writer}-{number}" for writer in range(8) for number in range(100))


def test_a_log_that_cannot_be_written_still_gives_the_line():
    log.log_file().mkdir()
    assert "ValueError while reading" in log.fault("reading", raised(ValueError()))
