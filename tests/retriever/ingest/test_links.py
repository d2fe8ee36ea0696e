"""A folder that is reached through a link is filtered and deleted under either name."""

from contextlib import closing

import pytest

from forte import Index
from forte.retriever.source_paths import LINKS
from forte.retriever.stores import store_at


@pytest.fixture
def folders(tmp_path, monkeypatch):
    for name, formula in {
        "pub/a.md": "x+1",
        "priv/b.md": "x+2",
        "priv/deep/c.md": "x+3",
        "d/d.md": "x+4",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"${formula}$")
    (tmp_path / "pub" / "link").symlink_to("../priv")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def digits(index, where=None):
    return "".join(sorted(hit.formula[-1] for hit in index.search("x+1", where=where)))


def test_a_path_stands_for_the_names_that_links_gave_it(index, folders):
    view = index.restricted({"source": {"ne": folders / "priv"}})
    index.add_files("pub")
    assert digits(view) == digits(index, "source!=priv") == digits(index, "source!=pub/link") == "1"
    assert (digits(index, "source=priv/deep"), digits(index, "source!=priv/b.md")) == ("3", "13")
    (folders / "pub" / "link").unlink()  # The index remembers where it led.
    assert digits(view) == "1"
    assert index.delete(sources=["priv/deep"]) == 1 and digits(view) == "1"
    assert index.delete(sources=["priv"]) == 1 and digits(index) == "1"


@pytest.mark.parametrize("paths", [["pub", "priv"], ["priv", "pub"], ["."]], ids=" ".join)
def test_a_file_with_two_names_is_recorded_under_the_one_with_no_link(local, folders, paths):
    local.add_files(*paths)
    assert [row.source for row in local.search("x+2")[0].occurrences] == [str(folders / "priv" / "b.md")]
    assert digits(local, "source=pub/link") == "23"


def test_a_link_is_forgotten_with_the_last_row_that_came_through_it(folders):
    def targets():
        with closing(store_at("index")) as store, store.snapshot() as snapshot:
            return sorted(value for name, value in snapshot.stamps().items() if name.startswith(LINKS))

    Index.build("index", "pub", encoders=[])
    with Index.open("index") as index:
        assert index.upgrade(encoders=["bpit"]) and digits(index, "source!=priv") == "1"
        (folders / "pub" / "link").unlink()
        (folders / "pub" / "link").symlink_to("../d")
        index.add_files("pub/link/d.md")
        assert (digits(index, "source!=priv"), targets()) == (
            "1",
            [str(folders / "d"), str(folders / "priv")],
        )
        index.add_files("pub")
        assert (digits(index, "source=d"), targets()) == ("4", [str(folders / "d")])
