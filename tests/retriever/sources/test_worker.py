"""The child process in which pdfium runs."""

import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest

from forte.retriever.sources.rows import Unreadable
from forte.retriever.sources.worker import Limits, Worker

AMPLE = Limits(step_seconds=30, seconds=30, megabytes=1000)


@pytest.fixture
def worker():
    with closing(Worker()) as worker:
        yield worker


def test_one_process_does_job_after_job_and_outlives_an_error(worker):
    [first] = worker.run("printing:process_id", limits=AMPLE)
    with pytest.raises(Unreadable, match="TypeError"):
        list(worker.run("printing:process_id", "too much", limits=AMPLE))
    assert list(worker.run("printing:process_id", limits=AMPLE)) == [first]
    worker.close()
    assert not psutil.pid_exists(first)


@pytest.mark.parametrize(
    ("job", "limit", "cause"),
    [("endless", {"seconds": 0.6}, "more than 0.6 s"), ("asleep", {"step_seconds": 0.05}, "no further")],
)
def test_a_job_that_never_ends_is_stopped(worker, job, limit, cause):
    [process] = worker.run("printing:process_id", limits=AMPLE)
    with pytest.raises(Unreadable, match=cause):
        list(worker.run(f"printing:{job}", limits=AMPLE._replace(**limit)))
    assert not psutil.pid_exists(process)


def test_a_job_that_its_caller_leaves_is_stopped(worker):
    with closing(worker.run("printing:endless", limits=AMPLE)) as values:
        process = next(values)
    assert not psutil.pid_exists(process)


def test_the_process_ends_with_its_parent():
    script = (
        "import os, sys; sys.path[:] = sys.argv[1:]; from forte.retriever.sources.worker import *\n"
        "for process in Worker().run('printing:asleep', limits=Limits(30, 30, 1000)):\n"
        "    print(process, flush=True); os._exit(0)"
    )
    process = int(subprocess.check_output([sys.executable, "-c", script, *sys.path]))
    with suppress(psutil.NoSuchProcess):
        child = psutil.Process(process)
        assert any(child.status() == psutil.STATUS_ZOMBIE or _has_ended(child) for _ in range(100))


def _has_ended(process):
    return bool(psutil.wait_procs([process], timeout=0.1)[0])
