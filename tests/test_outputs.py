"""No command writes over what it reads, and one that fails leaves an earlier output as it was."""

import os
from pathlib import Path

import pytest
from typer.testing import CliRunner

from forte import ForteError, Index
from forte.cli import app
from forte.outputs import new_folder


def forte(line):
    return CliRunner().invoke(app, line.split(), catch_exceptions=False)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORTE_INDEX", raising=False)
    with Index.create("forte-index", encoders=[]) as index:
        index.add([("1", "x+1")])
    Path("top.tsv").write_text("t\tx+1\n")
    Path("qrels.txt").write_text("t 0 1 3\n")
    for name in ("a.run", "b.run"):
        Path(name).write_text("t Q0 1 1 0.5 r\n")
    Path("link.png").symlink_to("top.tsv")
    os.link("top.tsv", "twin.tsv")


@pytest.mark.parametrize(
    "line",
    [
        "run top.tsv --output top.tsv",
        "run top.tsv --output forte-index/../top.tsv",
        "run top.tsv --output link.png",
        "run twin.tsv --output top.tsv",
        "run top.tsv --rerank a.run --output a.run",
        "run top.tsv --output forte-index/forte-index.json",
        "fuse a.run b.run --output b.run",
        "fuse a.run b.run --qrels qrels.txt --output qrels.txt",
        "tune top.tsv --qrels qrels.txt --plot link.png",
        "plot top.tsv --encoder bpit --output link.png",
        "export forte-index --output ./forte-index/",
    ],
)
def test_an_output_may_not_be_an_input(line):
    if "plot" in line:
        pytest.importorskip("matplotlib")
        pytest.importorskip("sklearn")
    before = contents()
    with pytest.raises(ForteError, match="which would be lost"):
        forte(line)
    assert contents() == before


def test_a_run_without_rows_leaves_the_earlier_run():
    Path("top.tsv").write_text("t\t\\quad\n")
    with pytest.raises(ForteError, match="no topic has any row"):
        forte("run top.tsv --output a.run")
    assert Path("a.run").read_text() == "t Q0 1 1 0.5 r\n"


def test_a_picture_that_cannot_be_drawn_leaves_the_earlier_one():
    figures = pytest.importorskip("forte.eval.figures", exc_type=ImportError)
    Path("map.svg").write_text("earlier")
    before = contents()
    with pytest.raises(ValueError, match="frac"), figures.new_figure(Path("map.svg"), 1, 1) as figure:
        figure.text(0, 0, r"$\frac$", parse_math=True)
    assert contents() == before


def test_a_folder_is_replaced_whole_or_not_at_all():
    model = Path("model")
    with new_folder(model) as draft:
        (draft / "old").write_text("1")
    with pytest.raises(KeyboardInterrupt), new_folder(model) as draft:
        (draft / "old").write_text("2")
        raise KeyboardInterrupt
    assert [path.read_text() for path in model.iterdir()] == ["1"]
    with new_folder(model) as draft:
        (draft / "new").write_text("3")
    assert list(model.iterdir()) == [model / "new"]
