import gzip
import os

import pytest

from forte.retriever.records import BadRow, Occurrence
from forte.retriever.sources import Sources
from forte.retriever.sources.documents import pandoc
from forte.retriever.sources.rows import Unreadable


class Outcome:
    """Everything that some sources yield, sorted into good and bad."""

    def __init__(self, *paths, corpus=None):
        rows = list(Sources(paths, corpus))
        self.good = [row for row in rows if isinstance(row, Occurrence)]
        self.bad = [row for row in rows if isinstance(row, BadRow)]
        self.ids = [row.id for row in self.good]
        self.formulas = [row.formula for row in self.good]
        self.bad_lines = [row.line for row in self.bad]


@pytest.fixture
def program():
    try:
        return pandoc._program()
    except Unreadable:
        if os.environ.get("CI"):
            raise
        pytest.skip("pandoc is not installed")


@pytest.fixture
def read():
    return Outcome


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        path.write_bytes(gzip.compress(data) if name.lower().endswith(".gz") else data)
        return path

    return write
