import pytest

from forte import Index


@pytest.fixture
def index(new_location):
    """An empty index with no vectors, on each store."""
    with Index.create(new_location(), encoders=[]) as index:
        yield index


@pytest.fixture
def local(tmp_path_factory):
    """The same in a folder alone, for what no store has a part in."""
    with Index.create(tmp_path_factory.mktemp("index"), encoders=[]) as index:
        yield index
