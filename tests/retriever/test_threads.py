import threading

import pytest

from forte.retriever.threads import side_by_side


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
