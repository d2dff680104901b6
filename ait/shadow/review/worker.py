"""Runs reviews in a child process, so that no shadow or monitor carries the tokenizer or a transcript's text."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import IO

from msgspec.structs import replace

from ait.errors import AitError
from ait.models import shared_api
from ait.shadow.review.job import Job
from ait.shadow.review.messages import Delta, Finished, Listener, Message, Started
from ait.store import Review, ReviewOutcome

WARM = 60.0
"""Seconds that an unused worker is kept."""
GRACE = 3.0
"""Seconds that an interrupted child has to record what it had."""
SUMMARY_MARGIN = 30
"""Seconds that a summary may take on top of the model's time-out."""


class Worker:
    """One child, which takes one job at a time. Every job ends in a `Finished`, even if the child dies."""

    def __init__(self, job: Job, listener: Listener) -> None:
        self._listener = listener
        self._process = _spawn(subprocess.PIPE)
        self._lock = threading.Lock()
        self._running: Review | None = None
        self._cancelled = self._gone = False
        self.submit(job)
        threading.Thread(target=self._relay, daemon=True).start()

    def submit(self, job: Job) -> bool:
        """False if this child takes no more jobs."""
        with self._lock:
            if self._gone or self._cancelled:
                return False
            self._running = job.review(time.time())
        _hand_over(job, self._process)
        return True

    def stop(self) -> None:
        """Cancel the job, if there is one, and end the child. It does not wait."""
        self._cancelled = True
        self._process.terminate()
        killer = threading.Timer(GRACE, self._process.kill)
        killer.daemon = True
        killer.start()

    def _relay(self) -> None:
        assert self._process.stdout
        streamed: list[str] = []
        with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as messages:
            while True:
                match message := pickle.load(messages):
                    case Started():
                        self._running, streamed = message.review, []
                    case Delta():
                        streamed.append(message.text)
                    case Finished():
                        self._running, streamed = None, []
                self._listener(message)
        status = self._process.wait()
        with self._lock:
            self._gone = True
        _hang_up(self._process)
        if self._running:
            error = "" if self._cancelled else f"The review's process ended with status {status}. Review again."
            outcome = ReviewOutcome.CANCELLED if self._cancelled else ReviewOutcome.FAILED
            self._listener(Finished(replace(self._running, outcome=outcome, error=error, text="".join(streamed))))


def detach(job: Job) -> None:
    """Run `job` in a child that outlives this process, within a deadline."""
    process = _spawn(subprocess.DEVNULL, "detached")
    _hand_over(job, process)
    _hang_up(process)
    threading.Thread(target=process.wait, daemon=True).start()


def _spawn(stdout: int, *arguments: str) -> "subprocess.Popen[bytes]":
    # With -P, and outside the project, no file of the repository can be imported in place of ours.
    argv = [sys.executable, "-P", "-m", __spec__.name, *arguments]
    try:
        return subprocess.Popen(
            argv, stdin=subprocess.PIPE, stdout=stdout, stderr=subprocess.DEVNULL, cwd="/", start_new_session=True
        )
    except OSError as error:
        raise AitError(f"Cannot start a process for the review: {error.strerror}.") from error


def _hand_over(job: Job, process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin
    with suppress(BrokenPipeError, ValueError):  # The child has died, which its relay reports.
        _send(job, process.stdin)


def _hang_up(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin
    with suppress(BrokenPipeError):
        process.stdin.close()


def _send(value: Job | Message, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(value))
    pipe.flush()


def _interrupt(*_: object) -> None:
    """The first signal cancels the review. If recording that hangs, the alarm ends the process."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(int(GRACE))
    raise KeyboardInterrupt


def _receive(jobs: "queue.SimpleQueue[Job]") -> None:
    """The pipe closes however the parent ends, `kill -9` included."""
    with suppress(EOFError, pickle.UnpicklingError), open(0, "rb", closefd=False) as pipe:
        while True:
            jobs.put(pickle.load(pipe))
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _sharing_litellm(job: Job) -> Job:
    if job.choice is None or job.choice.cli:
        return job
    shared_api.keep_loaded()  # It loads while the request is built.
    return replace(job, choice=replace(job.choice, shared=True))


def _serve(detached: bool) -> None:
    # A library's stray print must not land among the messages.
    pipe = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    signal.signal(signal.SIGTERM, _interrupt)
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    if detached:
        jobs.put(job := pickle.load(sys.stdin.buffer))
        signal.alarm(int(job.settings.timeout) + SUMMARY_MARGIN)
    else:
        threading.Thread(target=_receive, args=(jobs,), daemon=True).start()

    from ait.shadow.review.reviewer import Reviewer
    from ait.store import Store

    def tell(message: Message) -> None:
        with suppress(BrokenPipeError):
            _send(message, pipe)

    reviewer = Reviewer(Store())
    while reviewer.run(_sharing_litellm(jobs.get()), tell).outcome is not ReviewOutcome.CANCELLED and not detached:
        pass


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _serve(detached=sys.argv[1:] == ["detached"])
    os._exit(0)  # All is committed, and an orderly exit with litellm loaded takes a second or more.
