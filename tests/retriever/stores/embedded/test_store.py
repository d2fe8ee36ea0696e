import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy import counts, ranking, rebuild, rows

from forte import ForteError, Index
from forte.encoders.models import SHIPPED
from forte.retriever.stores.embedded import merging


@pytest.fixture
def index(tmp_path):
    with Index.create(tmp_path / "index") as index:
        index.add(rows(20))
        yield index


@settings(max_examples=25)
@given(st.lists(st.dictionaries(st.integers(0, 25), st.none() | st.integers(0, 30), max_size=8), max_size=25))
def test_any_history_searches_like_a_fresh_index(tmp_path_factory, history):
    formulas = [row.formula for row in rows(31)]
    held = {}
    with Index.create(tmp_path_factory.mktemp("grown"), encoders=[]) as grown:
        for changes in history:
            grown.add((str(name), formulas[number]) for name, number in changes.items() if number is not None)
            grown.delete(str(name) for name, number in changes.items() if number is None)
            held |= changes
        with Index.create(tmp_path_factory.mktemp("fresh"), encoders=[]) as fresh:
            fresh.add((str(name), formulas[number]) for name, number in held.items() if number is not None)
            assert ranking(grown) == ranking(fresh)
            assert counts(grown) == counts(fresh)


def test_many_commits_merge_into_few_segments_with_the_same_results(tmp_path, monkeypatch):
    with Index.create(tmp_path / "whole") as whole, Index.create(tmp_path / "pieces") as pieces:
        whole.add(rows(200))
        monkeypatch.setattr(merging, "_ROWS", 7)
        monkeypatch.setattr(merging, "_POSTINGS", 500)
        for start in range(0, 200, 5):
            pieces.add(rows(5, start))
        assert ranking(pieces) == ranking(whole)
    assert len(list(tmp_path.glob("pieces/*/segment-*"))) < 8


def test_one_write_leaves_one_segment_and_the_earlier_ones_alone(tmp_path, monkeypatch):
    with Index.create(tmp_path / "whole") as whole, Index.create(tmp_path / "pieces") as pieces:
        whole.add(rows(200))
        pieces.add(rows(50))
        [earlier] = tmp_path.glob("pieces/*/segment-*")
        monkeypatch.setattr("forte.retriever.ingest.batches.BATCH_ROWS", 50)
        monkeypatch.setattr("forte.retriever.stores.embedded.writer.COMMIT_FORMULAS", 40)
        pieces.add(rows(150, 50))
        assert ranking(pieces) == ranking(whole)
    first, merged = sorted(tmp_path.glob("pieces/*/segment-*"))
    assert first == earlier and int(merged.name[-6:]) >= int(earlier.name[-6:]) + 4


def test_a_second_writer_is_refused(index, tmp_path):
    def competing():
        with pytest.raises(ForteError, match="another process"):
            Index.open(tmp_path / "index").add(["y"])
        yield "z"

    assert index.add(competing()).added == 1


def test_an_index_can_be_moved_and_outlives_its_model_folder(tmp_path):
    shutil.copytree(SHIPPED["forte"], tmp_path / "model")
    with Index.create(tmp_path / "here", encoders=[tmp_path / "model"]) as index:
        index.add(rows(5))
        before = ranking(index)
    shutil.rmtree(tmp_path / "model")
    moved = (tmp_path / "here").rename(tmp_path / "there ?#%é")
    assert ranking(Index.open(moved)) == before


def test_a_foreign_folder_is_never_touched(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    for attempt in (Index.open, Index.create, lambda folder: rebuild(folder, rows(1))):
        for location in (tmp_path, tmp_path / "thesis.tex"):
            with pytest.raises(ForteError, match="not a forte index"):
                attempt(location)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.tex"]


@pytest.mark.parametrize(
    ("name", "field"), [("forte-index.json", "format"), ("*/settings.json", "tree_version")]
)
def test_a_newer_index_is_refused(index, tmp_path, name, field):
    [path] = (tmp_path / "index").glob(name)
    path.write_text(json.dumps(json.loads(path.read_text()) | {field: 99}))
    with pytest.raises(ForteError, match="upgrade forte"):
        Index.open(tmp_path / "index").search("x")
