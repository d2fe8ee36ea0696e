import gc

import pytest

from forte.retriever.threads import collector_paused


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
