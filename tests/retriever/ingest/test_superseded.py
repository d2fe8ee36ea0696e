"""What a later command replaced does not come back, on both stores."""

import json

import pytest

from forte import ForteError, Index
from forte.retriever.ingest.superseded import Superseded


def table(path, *rows):
    """Each row is an id, a formula and a group."""
    lines = [json.dumps({"id": id, "body": f"${formula}$", "g": group}) for id, formula, group in rows]
    path.write_text("\n".join(["id,formula,g", *map(",".join, rows)] if path.suffix == ".csv" else lines))
    return path


def build(index, *paths, **options):
    index.add_files(*paths, on_skip=print, **options)
    return public(index)


def public(index):
    hits = index.search("x+1", where="g=pub")
    return sorted(row.formula for hit in hits for row in hit.occurrences)


ONE, TWO, PRIVATE = ("1", "x+1", "pub"), ("2", "x+2", "pub"), ("1", "x+1", "staff")


@pytest.mark.parametrize("kind", [".csv", ".jsonl"])
def test_a_replaced_version_stays_out_until_its_row_changes(index, tmp_path, kind):
    build(index, posts := table(tmp_path / f"posts{kind}", ONE, TWO))
    update = table(tmp_path / f"update{kind}", PRIVATE)
    assert build(index, update) == ["x+2"]
    assert build(index, tmp_path) == build(index, posts) == ["x+2"] and index.info().occurrences == 2
    table(posts, ("3", "x+3", "pub"), ONE)
    assert build(index, tmp_path) == ["x+3"]
    update.unlink()
    posts = posts.rename(tmp_path / f"renamed{kind}")
    assert build(index, tmp_path) == ["x+3"]
    table(posts, ("1", "x+4", "pub"))
    assert build(index, tmp_path) == ["x+4"]
    assert build(index, table(posts, ONE)) == ["x+1"]


def test_a_replacement_of_the_index_does_not_bring_it_back(new_location, tmp_path):
    location = new_location()
    for path in (table(tmp_path / "posts.csv", ONE, TWO), table(tmp_path / "update.csv", PRIVATE)):
        Index.build(location, path, encoders=[], on_skip=print)
    Index.build(location, tmp_path, encoders=[], replace=True, prune=True, on_skip=print)
    with Index.open(location) as index:
        assert public(index) == ["x+2"] and index.get([1])["1"].fields == {"g": "staff"}


def test_nor_does_a_build_after_an_interrupted_update(local, tmp_path, monkeypatch):
    build(local, table(tmp_path / "posts.csv", ONE, TWO))
    with monkeypatch.context() as patch:  # It stops after its rows, before it has looked at the other table.
        patch.setattr(Superseded, "noted", lambda _, file, states: states[file])
        build(local, table(tmp_path / "update.csv", PRIVATE))
    assert build(local, tmp_path) == ["x+2"]


def test_nor_does_an_update_that_was_refused(local, tmp_path):
    build(local, posts := table(tmp_path / "posts.csv", ONE, TWO))
    build(local, table(tmp_path / "update.csv", ("1", "", "staff")))
    table(posts, TWO, ONE)
    with pytest.raises(ForteError, match="differs from"):
        build(local, tmp_path)
    assert public(local) == ["x+2"]


@pytest.mark.parametrize("is_update", [True, False])
def test_rows_that_may_be_old_versions_or_only_share_ids_are_refused(local, tmp_path, is_update):
    build(local, posts := table(tmp_path / "posts.csv", ONE, TWO))
    build(local, table(tmp_path / "pages.csv", ("1", "x+5", "pub")))
    for _ in range(2):
        with pytest.raises(ForteError, match=r"posts.csv differs from .*pages.csv.* at the id 1\."):
            build(local, tmp_path)
        assert public(local) == ["x+2", "x+5"]
    if is_update:
        assert build(local, tmp_path, prune=True) == build(local, tmp_path) == ["x+2", "x+5"]
    else:
        local.delete(sources=[posts])
        assert build(local, tmp_path) == ["x+1", "x+2", "x+5"]


def test_a_row_that_changes_beside_its_update_is_refused_unless_they_agree(local, tmp_path):
    build(local, posts := table(tmp_path / "posts.csv", ONE, TWO))
    build(local, update := table(tmp_path / "update.csv", PRIVATE))
    table(posts, ("1", "x+6", "pub"), TWO)
    with pytest.raises(ForteError, match="differs from"):
        build(local, tmp_path)
    table(posts, PRIVATE, TWO)
    assert build(local, tmp_path) == ["x+2"] and local.info().occurrences == 2
    update.unlink()
    assert build(local, tmp_path) == ["x+2"] and local.get([1])["1"].source == str(posts)
