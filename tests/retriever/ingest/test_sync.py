"""Indexing a folder of documents again, on both stores."""

import pytest

from forte import Index
from forte.retriever.records import Report


@pytest.fixture
def index(new_location, tmp_path):
    (tmp_path / "main.tex").write_text(r"\def\n{1}\input{part} $m$")
    (tmp_path / "part.tex").write_text(r"$x+\n$")
    (tmp_path / "notes.md").write_text("$x+y$\n\n$x+z$")
    with Index.create(new_location(), encoders=[]) as index:
        assert index.add_files(tmp_path) == Report(added=4)
        yield index


def sums(index):
    return {hit.formula for hit in index.search("x+q")} - {"m"}


def test_only_changed_and_deleted_files_are_handled(index, tmp_path):
    assert index.add_files(tmp_path) == Report()
    (tmp_path / "notes.md").write_text("\n$x+w$")
    assert index.add_files(tmp_path) == Report(added=1)
    assert sums(index) == {"x+1", "x+w"}
    (tmp_path / "notes.md").unlink()
    assert index.add_files(tmp_path) == Report()
    assert sums(index) == {"x+1"}


def test_a_changed_macro_reaches_the_files_that_use_it(index, tmp_path):
    (tmp_path / "main.tex").write_text(r"\def\n{22}\input{part} $m$")
    assert index.add_files(tmp_path) == Report(added=2)
    assert sums(index) == {"x+22", "x+y", "x+z"}


def test_one_file_leaves_the_others_alone_and_a_deleted_source_can_return(index, tmp_path):
    assert index.delete(sources=[tmp_path / "notes.md"]) == 2
    assert index.add_files(tmp_path / "notes.md") == Report(added=2)
    assert index.info().occurrences == 4


def test_a_table_only_adds(index, tmp_path):
    for row in ("first\tx+7", "second\tx+8"):
        (tmp_path / "list.tsv").write_text(f"id\tformula\n{row}\n")
        index.add_files(tmp_path)
    assert {"x+7", "x+8"} <= sums(index)
