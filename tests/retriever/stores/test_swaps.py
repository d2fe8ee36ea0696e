"""An open index reads what is at its location now, however that came to be there."""

import shutil

import pytest

from forte import ForteError, Index


def document(id, group, formula):
    return {"id": id, "body": f"Notes on ${formula}$.", "group": group}


def edit(folder, *documents):
    with Index.open(folder) as index:
        index.add_documents(documents)


def seen(index):
    return sorted(hit.formula for hit in index.search("x^2+1", where={"group": "public"}))


def move(copy, served):
    served.resolve().rename(served.with_name("old"))
    copy.rename(served.resolve())


def repoint(copy, served):
    served.unlink()
    served.symlink_to(copy)


def make_again(copy, served):
    shutil.rmtree(served.resolve())
    shutil.copytree(copy, served.resolve())


@pytest.fixture
def folders(tmp_path):
    """A link to an index, and a copy of it. Each has had one more commit, and their segments share a name."""
    original, copy, served = tmp_path / "original", tmp_path / "copy", tmp_path / "served"
    with Index.create(original, encoders=[]) as index:
        index.add_documents([document("a", "public", "x^2+1"), document("b", "public", "x^2+2")])
    shutil.copytree(original, copy)
    edit(original, document("c", "public", "x^2+3"))
    edit(copy, document("a", "private", "x^2+1"), document("c", "public", "x^2+4"))
    served.symlink_to(original)
    return copy, served


@pytest.mark.parametrize("swap", [move, repoint, make_again])
def test_a_swapped_folder_is_noticed_at_the_next_search(folders, swap):
    copy, served = folders
    with Index.open(served) as index:
        assert seen(index) == ["x^2+1", "x^2+2", "x^2+3"]
        swap(copy, served)
        assert seen(index) == ["x^2+2", "x^2+4"]
        index.delete_documents(["b"])
        assert seen(index) == ["x^2+4"]
        index.verify()


def test_a_folder_that_is_gone_is_no_longer_searched(folders):
    with Index.open(folders[1]) as index:
        seen(index)
        shutil.rmtree(folders[1].resolve())
        with pytest.raises(ForteError, match="there is no index"):
            seen(index)


def test_a_writer_stops_if_its_folder_is_swapped(folders):
    copy, served = folders

    def rows():
        move(copy, served)
        yield "y^3"

    with Index.open(served) as index:
        with pytest.raises(ForteError, match="moved or replaced while it was being written"):
            index.add(rows())
        index.verify()
        assert seen(index) == ["x^2+2", "x^2+4"]
