"""Files that are more likely missing by mistake than deleted."""

import json
import shutil

import pytest
from typer.testing import CliRunner

from forte import ForteError, Index
from forte.cli import app


def fill(folder, count):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        (folder / f"{number}.md").write_text(f"# One\n\n$x+{number}$\n\n# Two\n\nOf {folder.name}.")


def clear(folder):
    shutil.rmtree(folder)
    folder.mkdir()


@pytest.mark.parametrize("given", [".", "mount"])
def test_an_empty_mount_point_loses_nothing_unless_pruned(local, tmp_path, given):
    fill(tmp_path / "mount" / "book", 11)
    fill(tmp_path / "other", 2)
    local.add_files(tmp_path)
    clear(tmp_path / "mount")
    (tmp_path / "mount" / ".keep").touch()
    (tmp_path / "other" / "0.md").unlink()
    with pytest.raises(ForteError, match=r"mount is now empty.*--prune"):
        local.add_files(tmp_path / given)
    assert local.info().occurrences == (12 if given == "." else 13)
    local.add_files(tmp_path / given, prune=True)
    assert local.info().occurrences == (1 if given == "." else 2)


@pytest.mark.parametrize(
    ("name", "text", "is_much"),
    [
        ("a.jsonl", "".join(json.dumps({"id": n, "body": "$x$"}) + "\n" for n in range(11)), True),
        ("a.txt", "x\n" * 1001, True),
        ("a.txt", "x\n" * 1000, False),
        ("a.md", "".join(f"# {n}\n\n$x$\n\n" for n in range(30)), False),
    ],
    ids=["11 records", "1,001 rows", "1,000 rows", "30 sections"],
)
def test_a_folders_last_file_goes_unless_it_held_much(local, tmp_path, name, text, is_much):
    (tmp_path / name).write_text(text)
    added = local.add_files(tmp_path).added
    (tmp_path / name).unlink()
    if is_much:
        with pytest.raises(ForteError, match="is now empty"):
            local.add_files(tmp_path)
    assert local.add_files(tmp_path, prune=is_much).removed == added


def test_a_folder_that_is_deleted_or_moved_is_no_mistake(local, tmp_path):
    for name in ("deleted", "moved"):
        fill(tmp_path / name, 11)
    local.add_files(tmp_path)
    shutil.rmtree(tmp_path / "deleted")
    (tmp_path / "moved").rename(tmp_path / "new")
    (tmp_path / "moved").mkdir()
    local.add_files(tmp_path)
    assert local.info().occurrences == 11


@pytest.mark.parametrize("target", ["disk", "disk/0.md"])
@pytest.mark.parametrize("is_given", [False, True], ids=["in a folder", "given"])
def test_a_dangling_link_loses_nothing_unless_pruned(local, tmp_path, target, is_given):
    fill(tmp_path / "disk", 1)
    fill(tmp_path / "root", 1)
    link = tmp_path / "root" / ("link.md" if "." in target else "link")
    link.symlink_to(tmp_path / target)
    local.add_files(tmp_path / "root")
    shutil.rmtree(tmp_path / "disk")
    given = link if is_given else tmp_path / "root"
    with pytest.raises(ForteError, match="is a link that leads nowhere"):
        local.add_files(given, on_skip=print)
    assert local.info().occurrences == 2
    local.add_files(given, prune=True, on_skip=print)
    assert local.info().occurrences == 1


def test_the_command_says_why_and_fails(tmp_path):
    def build(*options):
        arguments = ["index", str(tmp_path / "in"), "--index", str(tmp_path / "index"), "--encoder", "none"]
        return CliRunner().invoke(app, [*arguments, "--jobs", "1", *options])

    fill(tmp_path / "in", 11)
    assert build().exit_code == 0
    clear(tmp_path / "in")
    assert "is now empty" in str(build().exception)
    assert "not both" in str(build("--append", "--prune").exception)
    pruned = build("--prune")
    assert pruned.exit_code == 0 and "0 skipped, 11 removed" in pruned.output
    for year in (2020, "soon"):
        (tmp_path / "in" / "a.jsonl").write_text(json.dumps({"id": "post", "body": "$x$", "year": year}))
        result = build()
    assert result.exit_code == 1 and "was refused: post." in result.output


def numbered(count, header="id,formula"):
    return "\n".join([header, *(f"{number},y+{number}" for number in range(count))])


@pytest.mark.parametrize(
    "cause", ["is now empty", "leads nowhere", "could not be read", "has lost 9 of its 12"]
)
def test_a_replacement_has_the_same_guards(new_location, tmp_path, cause):
    def replace(**options):
        Index.build(location, root, encoders=[], replace=True, on_skip=print, **options)

    def count():
        with Index.open(location) as index:
            return index.info().occurrences

    location, root = new_location(), tmp_path / "root"
    fill(root / "mount", 12)
    fill(tmp_path / "disk", 1)
    (root / "link").symlink_to(tmp_path / "disk")
    (root / "a.csv").write_text(numbered(12))
    replace()
    {
        "is now empty": lambda: clear(root / "mount"),
        "leads nowhere": lambda: shutil.rmtree(tmp_path / "disk"),
        "could not be read": lambda: (root / "a.csv").write_text(numbered(12, "id,formel")),
        "has lost 9 of its 12": lambda: (root / "a.csv").write_text(numbered(3)),
    }[cause]()
    with pytest.raises(ForteError, match=f"{cause}.*left as it was.*--prune"):
        replace()
    assert count() == 25
    replace(prune=True)
    assert count() < 25


def test_a_replacement_drops_what_is_no_mistake(tmp_path):
    root = tmp_path / "root"
    for name, count in (("few", 10), ("moved", 11), ("../other", 11)):
        fill(root / name, count)
    (root / "a.csv").write_text(numbered(12))
    (root / "never.csv").write_text(numbered(2, "id,formel"))
    Index.build(tmp_path / "index", root, tmp_path / "other", encoders=[], on_skip=print)
    (root / "moved").rename(root / "new")
    (root / "moved").mkdir()
    clear(root / "few")
    clear(tmp_path / "other")
    (root / "a.csv").write_text(numbered(6))
    assert Index.build(tmp_path / "index", root, encoders=[], replace=True, on_skip=print).added == 17


def test_a_build_fails_while_the_index_has_old_rows_of_a_file_that_cannot_be_read(index, tmp_path):
    fill(tmp_path, 1)
    (path := tmp_path / "a.csv").write_text(numbered(2, "id,formel"))
    for _ in range(2):
        assert index.add_files(tmp_path, on_skip=print).failures
    path.write_text(numbered(2))
    index.add_files(tmp_path)
    path.write_text(numbered(2, "id,formel"))
    for prune in (False, True):
        with pytest.raises(ForteError, match=r"a\.csv could not be read, so its rows are out of date"):
            index.add_files(tmp_path, prune=prune, on_skip=print)
    assert index.info().occurrences == 3
