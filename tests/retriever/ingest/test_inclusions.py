"""The index holds the LaTeX files that are included, and follows them when that changes."""

import shutil

import pytest

from forte import ForteError


def write(folder, body, preamble="", name="main.tex"):
    (folder / name).write_text(
        f"\\documentclass{{article}}\\newif\\ifsol {preamble}\n"
        f"\\begin{{document}}$x+1$\n{body}\n\\end{{document}}"
    )
    return folder / name


def shown(index):
    return sorted(row.formula for row in index.searcher.scan())


@pytest.fixture
def paper(tmp_path):
    (folder := tmp_path / "p").mkdir()
    (folder / "sol.tex").write_text(r"$x+2$ \input{more}")
    (folder / "more.tex").write_text("$x+3$")
    return folder


ALL = ["x+1", "x+2", "x+3"]


@pytest.mark.parametrize(
    ("preamble", "body"),
    [
        ("", r"\ifsol\input{sol}\fi"),
        ("", r"\ifsol\input sol \fi"),
        (r"\excludecomment{answer}", "\\begin{answer}\n\\input{sol}\n\\end{answer}"),
        ("", "\\begin{comment}\n\\include{sol}\n\\end{comment}"),
        (r"\newtoggle{key}", r"\iftoggle{key}{\import{./}{sol}}{}"),
        (r"\newcommand{\key}[1]{\ifsol\input{s#1}\fi}", r"\key{ol}"),
        (r"\newcommand{\key}[1]{}", r"\key{\input{sol}}"),
    ],
)
def test_a_file_that_only_hidden_text_includes_is_read_only_if_it_is_named(local, paper, preamble, body):
    write(paper, body, preamble)
    [left_out] = local.add_files(paper).unread.values()
    assert shown(local) == ["x+1"] and left_out == [str(paper / "more.tex"), str(paper / "sol.tex")]
    local.add_files(shutil.make_archive(paper, "zip", paper))
    assert shown(local) == ["x+1", "x+1"]
    local.add_files(paper, paper / "sol.tex")
    assert shown(local) == ["x+1", *ALL]


@pytest.mark.parametrize("body", ["", r"\verb|\input{sol}|", r"\ifsol\input{sol}\else\input{sol}\fi"])
def test_any_other_file_of_a_folder_is_read(local, paper, body):
    write(paper, body)
    local.add_files(paper)
    assert shown(local) == ALL


@pytest.mark.parametrize("teacher", ["a.tex", "z.tex"])
def test_a_file_that_one_main_file_shows_is_read_with_that_one(local, paper, teacher):
    (paper / "chapter.tex").write_text(r"\ifsol\input{sol}\fi")
    write(paper, r"\input{chapter}", r"\soltrue", teacher)
    local.add_files(write(paper, r"\input{chapter}"))
    assert shown(local) == ["x+1"]
    local.add_files(paper)
    assert shown(local) == ["x+1", *ALL]


@pytest.mark.parametrize("first", ["", "main.tex"])
@pytest.mark.parametrize("second", ["", "main.tex"])
def test_a_file_that_becomes_hidden_goes(index, paper, first, second):
    write(paper, r"\ifsol\input{sol}\fi", r"\soltrue")
    index.add_files(paper / first)
    assert shown(index) == ALL
    write(paper, r"\ifsol\input{sol}\fi", r"\solfalse")
    assert index.add_files(paper / second).documents.removed == 2 and shown(index) == ["x+1"]


def test_a_file_goes_when_the_last_that_included_it_stops(local, paper):
    local.add_files(main := write(paper, r"\input{sol}"))
    local.add_files(other := write(paper, r"\input{sol}", name="other.tex"))
    local.add_files(write(paper, r"%\input{sol}"))
    assert shown(local) == ["x+1", *ALL]
    (paper / "more.tex").unlink()
    local.add_files(other)
    assert shown(local) == ["x+1", "x+1", "x+2"]
    other.unlink()
    local.add_files(main, other, prune=True)
    assert shown(local) == ["x+1"]


def test_a_file_that_was_named_stays_without_its_includer(local, paper):
    local.add_files(write(paper, r"\input{sol}"), paper / "sol.tex")
    local.add_files(write(paper, r"\ifsol\input{sol}\fi"))
    assert shown(local) == ALL


def test_an_included_link_that_dangles_loses_nothing_unless_pruned(local, paper, tmp_path):
    (paper / "sol.tex").symlink_to((paper / "sol.tex").rename(tmp_path / "away.tex"))
    local.add_files(main := write(paper, r"\input{sol}"))
    (tmp_path / "away.tex").unlink()
    for _ in range(2):
        with pytest.raises(ForteError, match="leads nowhere"):
            local.add_files(main)
        assert shown(local) == ALL
    local.add_files(main, prune=True)
    assert shown(local) == ["x+1"]
