"""Hits in a terminal and in a pipe."""

import sys

import pytest
from rich.cells import cell_len
from rich.text import Text

from forte import Index, Occurrence
from forte.commands.hits import show_hits

DEEP = "a folder  with spaces/" + "chapter/" * 10 + "index.md"
WORDS = "Words that go on for a good while. " * 8


@pytest.fixture
def shown(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    texts = {
        DEEP: f"# Roots\n\n{WORDS}So $x^2+1$ is odd. {WORDS}",
        "b/index.md": "数学" * 90 + " $x^2 + 1$ 数",
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text, "utf-8")
    with Index.create(tmp_path / ".index", encoders=[]) as index:
        index.add_files(tmp_path)
        index.add(
            [Occurrence("\x1b[2J", "y^2+2", context="[red]\x1b]0; $y^2+2$", source="/list.tsv", line=3)]
        )

        def show(columns=0, **options):
            monkeypatch.setattr(sys.stdout, "isatty", lambda: bool(columns))
            monkeypatch.setenv("COLUMNS", str(columns or 80))
            show_hits(index.search("x^2+1", **options))
            return Text.from_ansi(capsys.readouterr().out).plain.splitlines()

        yield show


@pytest.mark.parametrize("columns", [40, 80, 140])
def test_a_terminal_gets_whole_paths_and_lines_that_fit(shown, columns):
    lines = shown(columns)
    assert [line.split(":")[0].strip() for line in lines if "index.md" in line] == [DEEP, "b/index.md"]
    assert any(f"{DEEP}:3" in line for line in lines) and any(line.endswith("Roots") for line in lines)
    assert all(cell_len(line) <= columns for line in lines if DEEP not in line)
    assert any("So $x^2+1$ is" in line for line in lines) and any("学 $x^2 + 1$" in line for line in lines)
    assert [line.strip() for line in lines[-2:]] == [r"\x1b[2J", r"[red]\x1b]0; $y^2+2$"]


def test_a_pipe_gets_a_line_for_each_occurrence(shown):
    header, first, second, _ = shown()
    assert header.split() == ["#", "score", "match", "formula", "where", "renaming", "passage"]
    assert f"{DEEP}:3 Roots" in first and "So $x^2+1$ is odd." in first and "b/index.md:1" in second
    assert "Roots (+1 more)" in shown(occurrences=1)[1]
