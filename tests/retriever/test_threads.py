import gc
import threading

import pytest

from forte.retriever import threads
from forte.retriever.threads import collector_paused, side_by_side


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 2)


def test_the_two_run_at_once():
    barrier = threading.Barrier(2, timeout=30)
    assert sorted(side_by_side(barrier.wait, barrier.wait)) == [0, 1]


def test_a_busy_helper_is_not_waited_for():
    started, finished = threading.Event(), threading.Event()

    def nested():
        started.wait(30)
        threads = side_by_side(threading.get_ident, threading.get_ident)
        finished.set()
        return threads

    threads, in_time = side_by_side(nested, lambda: started.set() or finished.wait(30))
    assert in_time and set(threads) == {threading.get_ident()}


def test_an_error_on_the_helper_reaches_the_caller():
    started = threading.Event()
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda: started.wait(30), lambda: started.set() or 1 / 0)


@pytest.mark.parametrize("as_old", [False, True])
def test_the_collector_is_left_as_it_was(as_old):
    frozen = gc.get_freeze_count()
    with collector_paused(as_old=as_old):
        with collector_paused(as_old=as_old):
            pass
        assert not gc.isenabled()
    assert gc.isenabled() and gc.get_freeze_count() == frozen


def test_what_a_program_froze_stays_frozen():
    gc.freeze()
    try:
        with collector_paused(as_old=True):
            pass
        assert gc.get_freeze_count() > 1000
    finally:
        gc.unfreeze()
