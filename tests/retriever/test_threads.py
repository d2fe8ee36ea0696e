import threading

import pytest

from forte.retriever import threads
from forte.retriever.threads import shared_out, side_by_side


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 2)


def test_the_helper_takes_the_items_while_this_thread_is_busy():
    last_done = threading.Event()

    def double(number):
        if number == 4:
            last_done.set()
        return 2 * number, threading.get_ident()

    results, workers = zip(*shared_out(double, range(5), lambda: last_done.wait(30)), strict=True)
    assert results == (0, 2, 4, 6, 8) and threading.get_ident() not in workers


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
