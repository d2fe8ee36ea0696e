"""A child process for work that may crash, hang or eat memory, as a C library's on a strange file.

It is a fresh interpreter that is given its jobs by name, so it never runs the caller's script again.
"""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any, NamedTuple

from .lines import cause_of
from .rows import Unreadable

_POLL_SECONDS = 0.05
_PATIENCE = 10  # times a step's seconds, by the clock, for a child that is waiting and not working
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_READY, _VALUE, _END, _FAULT, _GONE = range(5)


class Limits(NamedTuple):
    """Seconds are the processor's, so that a busy machine fails no job."""

    step_seconds: float  # from one value to the next
    seconds: float  # for the whole job
    megabytes: int


class Worker:
    """It does one job at a time. Its process starts with the first, and again after one that failed."""

    def __init__(self) -> None:
        self._child: _Child | None = None

    def run(self, job: str, *arguments: object, limits: Limits) -> Iterator[Any]:
        """What the generator `job`, written `module:function`, yields for these arguments.

        Raises:
            Unreadable: The job raised an error, crashed, or passed a limit.
        """
        if self._child and not self._child.is_fit(limits):
            self.close()
        self._child = self._child or _Child()
        try:
            yield from self._child.run(job, arguments, limits)
        finally:
            # A job that its caller has left would go on with nobody to hold it to its limits.
            if self._child and not self._child.is_idle:
                self.close()

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child = None


class _Child:
    def __init__(self) -> None:
        import psutil

        # In a session of its own, it does not get the terminal's Ctrl-C.
        self._process = psutil.Popen(
            [sys.executable, "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._gone = psutil.Error
        self._answers: SimpleQueue[tuple[int, Any]] = SimpleQueue()
        self.is_idle = False
        Thread(target=self._listen, daemon=True).start()
        if self._answers.get()[0] != _READY:
            self.kill()
            raise Unreadable(0, "the process that reads it could not be started")

    def is_fit(self, limits: Limits) -> bool:
        """Memory that an earlier job has left behind must not count against the next."""
        return self.is_idle and self._process.poll() is None and self._usage()[1] < limits.megabytes / 2

    def run(self, job: str, arguments: tuple[object, ...], limits: Limits) -> Iterator[Any]:
        self.is_idle, start = False, self._usage()[0]
        with suppress(OSError):  # If it has died, the next answer says so.
            _send(self._process.stdin, (job, arguments))
        while (answer := self._next(limits, start))[0] == _VALUE:
            yield answer[1]
        if answer[0] == _GONE:
            raise Unreadable(0, "the process that was reading it crashed")
        self.is_idle = True
        if answer[0] == _FAULT:
            raise Unreadable(*answer[1])

    def kill(self) -> None:
        with suppress(self._gone):
            self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()

    def _next(self, limits: Limits, start: float) -> tuple[int, Any]:
        step, deadline = self._usage()[0], time.monotonic() + _PATIENCE * limits.step_seconds
        while True:
            answer = None
            with suppress(Empty):
                answer = self._answers.get(timeout=_POLL_SECONDS)
            seconds, megabytes = self._usage()
            if megabytes > limits.megabytes:
                reason = f"it takes more than {limits.megabytes:,} MB of memory"
            elif seconds - start > limits.seconds:
                reason = f"it takes more than {limits.seconds:g} s"
            elif answer:
                return answer
            elif seconds - step > limits.step_seconds or time.monotonic() > deadline:
                reason = f"it got no further in {limits.step_seconds:g} s"
            else:
                continue
            raise Unreadable(0, f"reading stopped: {reason}")

    def _usage(self) -> tuple[float, float]:
        """Its seconds and megabytes. On Windows, a virtual environment's Python starts the real one."""
        try:
            family = [self._process, *(self._process.children() if sys.platform == "win32" else ())]
            seconds = sum(sum(process.cpu_times()[:2]) for process in family)
            return seconds, sum(process.memory_info().rss for process in family) / 1e6
        except self._gone:
            return 0, 0

    def _listen(self) -> None:
        with self._process.stdout as answers, suppress(Exception):
            while True:
                self._answers.put(pickle.load(answers))
        self._answers.put((_GONE, None))


def serve() -> None:
    """The child's whole life."""
    answers, jobs = os.fdopen(os.dup(1), "wb"), SimpleQueue[tuple[str, tuple[object, ...]]]()
    os.dup2(2, 1)  # What a library prints must not get among the answers.
    Thread(target=_take_jobs, args=(jobs,), daemon=True).start()
    _send(answers, (_READY, None))
    while True:
        job, arguments = jobs.get()
        try:
            for value in resolve_name(job)(*arguments):
                _send(answers, (_VALUE, value))
            _send(answers, (_END, None))
        except Exception as error:
            _send(answers, (_FAULT, error.args if isinstance(error, Unreadable) else (0, cause_of(error))))


def _take_jobs(jobs: SimpleQueue[tuple[str, tuple[object, ...]]]) -> None:
    """The pipe closes however the parent ends, and the child then ends too, even in the middle of a job."""
    with suppress(Exception):
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    os._exit(0)


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
