"""Indexing a folder of documents again, on both stores."""

import gzip
import os
import random
import shutil
from contextlib import closing

import pytest

from forte import ForteError, Index
from forte.retriever.ingest import batches, mirror
from forte.retriever.ingest.comparison import Comparison
from forte.retriever.records import Counts, DocumentCounts
from forte.retriever.sources import Sources
from forte.retriever.stores import store_at


@pytest.fixture
def book(index, tmp_path):
    (tmp_path / "main.tex").write_text(r"\def\n{1}\input{part} $m$")
    (tmp_path / "part.tex").write_text(r"$x+\n$")
    (tmp_path / "notes.md").write_text("$x+y$\n\n$x+z$")
    assert index.add_files(tmp_path).rows == Counts(added=4)
    return index


def sums(index):
    return {row.formula for hit in index.search("x+q", 1000) for row in hit.occurrences} - {"m"}


def write(path, text):
    """With a time of its own, as two writes in one tick of the clock would not have."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    os.utime(path, ns=(0, random.randrange(1 << 60)))


def dump(formulas):
    """A wiki with a page for each title, whose ids do not depend on the file."""
    page = "<page><title>{}</title><revision><text>&lt;math&gt;{}&lt;/math&gt;</text></revision></page>\n"
    pages = "".join(page.format(*pair) for pair in formulas.items())
    return f"<mediawiki><base>https://example.org/wiki/Main</base>\n{pages}</mediawiki>".encode()


def test_only_changed_and_deleted_files_are_handled(book, tmp_path):
    assert book.add_files(tmp_path).rows == Counts()
    write(tmp_path / "notes.md", "\n$x+w$")
    report = book.add_files(tmp_path)
    assert (report.rows, report.documents) == (Counts(replaced=1), DocumentCounts(read=1, unchanged=2))
    assert sums(book) == {"x+1", "x+w"}
    (tmp_path / "notes.md").unlink()
    assert book.add_files(tmp_path).documents == DocumentCounts(unchanged=2, removed=1)
    assert sums(book) == {"x+1"}


def test_comparing_files_with_an_index_changes_nothing(new_location, tmp_path):
    location, root = new_location(), tmp_path / "root"
    write(root / "gone.md", "$x+1$")
    write(root / "edited.md", "# Kept\n\n$x+2$\n\n# Lost\n\n$x+3$")
    write(root / "dump-1.xml", dump({"A": "x+4"}))
    Index.build(location, root, encoders=[])
    (root / "gone.md").unlink()
    write(root / "edited.md", "# Kept\n\n$x+5$")
    write(root / "dump-2.xml", dump({"A": "x+6"}))
    write(root / "table.tsv", "id\tformula\tyear\nnew\tx+7\t2020\n")

    def contents(store):
        with store.snapshot() as held:
            return held.revision, [*held.scan()], [*held.scan_documents()], held.stamps(), held.field_types()

    with closing(store_at(location)) as store:
        before = contents(store)
        with store.writer() as writer:
            comparison = Comparison(mirror.FileRows(Sources([root])), writer, pytest.fail)
            found = list(comparison.batches())
            edits = [comparison.opening, *(batch.edit for batch in found), *comparison.closing()]
        assert contents(store) == before
    removals = [removal for edit in edits for removal in edit.removals]
    assert {removal.source for removal in removals} == {str(root / "gone.md"), str(root / "edited.md")}
    assert [id.rpartition("#")[2] for id in removals[-1].documents] == ["lost"]
    assert [name for edit in edits for name in edit.field_types] == ["year"]
    assert [row.id for batch in found for row in batch.rows] == ["new"]


@pytest.mark.parametrize("batch", [1, 1000], ids=["stored first", "in one batch"])
@pytest.mark.parametrize(("loser", "taker"), ["ab", "ba"])
def test_a_page_that_moves_to_another_file_is_not_removed(index, tmp_path, monkeypatch, batch, loser, taker):
    monkeypatch.setattr(batches, "BATCH_ROWS", batch)
    write(tmp_path / f"{loser}.xml", dump({"Moved": "x+1", "Lost": "x+2"}))
    index.add_files(tmp_path)
    write(tmp_path / f"{loser}.xml", dump({"New": "x+3"}))
    write(tmp_path / f"{taker}.xml", dump({"Moved": "x+1"}))
    index.add_files(tmp_path)
    assert sums(index) == {"x+1", "x+3"}


def test_a_document_that_loses_its_formulas_loses_its_rows(book, tmp_path):
    write(tmp_path / "notes.md", "Only words.")
    assert book.add_files(tmp_path).without_formulas == [str(tmp_path / "notes.md")]
    assert sums(book) == {"x+1"}


def test_a_changed_macro_reaches_the_files_that_use_it(book, tmp_path):
    write(tmp_path / "main.tex", r"\def\n{22}\input{part} $m$")
    assert book.add_files(tmp_path).rows == Counts(replaced=1, unchanged=1)
    assert sums(book) == {"x+22", "x+y", "x+z"}


def test_one_file_leaves_the_others_alone_and_a_deleted_source_can_return(book, tmp_path):
    assert book.delete(sources=[tmp_path / "notes.md"]) == 2
    assert book.add_files(tmp_path / "notes.md").rows == Counts(added=2)
    assert book.info().occurrences == 4


def test_a_new_line_at_the_top_adds_nothing(index, tmp_path):
    text = "".join(f"# Part {number}\n\n$x+{number}$\n\n" for number in range(20))
    rows = "id,formula\n" + "".join(f"{number},y+{number}\n" for number in range(20))
    for start in ("", "\n"):
        write(tmp_path / "notes.md", start + text)
        write(tmp_path / "rows.csv", start + rows)
        report = index.add_files(tmp_path)
    assert report.rows == Counts(unchanged=40) and index.get([0])["0"].line == 3
    write(tmp_path / "notes.md", "\n" + text.replace("$x+7$", "$x+7$ and $z$"))
    assert index.add_files(tmp_path).rows == Counts(added=1, replaced=1, unchanged=39)


def test_progress_counts_formulas_and_follows_a_long_document(local, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 10)
    write(tmp_path / "a.md", "".join(f"# {n}\n\n$x+{n}$, $y+{n}$ and $z+{n}$\n\n" for n in range(100)))
    reports = []
    local.add_files(tmp_path, on_progress=lambda *report: reports.append(report))
    assert [rows for _, rows in reports] == list(range(30, 301, 30))
    assert all(abs(share - rows / 300) < 0.05 for share, rows in reports)


@pytest.mark.parametrize(
    "first", [["."], ["2024", "current"], ["current", "2024"], ["current"]], ids=" ".join
)
@pytest.mark.parametrize("repointed", [False, True], ids=["removed", "repointed"])
def test_a_link_that_goes_takes_no_paper_with_it(index, tmp_path, first, repointed):
    write(tmp_path / "2024" / "paper.tex", "$x+4$")
    write(tmp_path / "2025" / "paper.tex", "$x+5$")
    (tmp_path / "current").symlink_to("2024")
    for name in first:
        index.add_files(tmp_path / name)
    (tmp_path / "current").unlink()
    if repointed:
        (tmp_path / "current").symlink_to("2025")
    index.add_files(tmp_path)
    assert (sums(index), index.info().occurrences) == ({"x+4", "x+5"}, 2)
    assert index.add_files(tmp_path).documents == DocumentCounts(unchanged=2)


def test_a_repointed_link_is_read_again_though_size_and_time_agree(local, tmp_path):
    for year in "45":
        write(tmp_path / year / "paper.tex", f"$x+{year}$")
        os.utime(tmp_path / year / "paper.tex", ns=(0, 0))
    (tmp_path / "current").symlink_to("4")
    local.add_files(tmp_path / "current")
    (tmp_path / "current").unlink()
    (tmp_path / "current").symlink_to("5")
    local.add_files(tmp_path / "current")
    assert sums(local) == {"x+5"}


def test_a_paper_that_cannot_be_restored_at_once_is_named(local, tmp_path):
    write(tmp_path / "2024" / "paper.tex", "$x+4$")
    write(tmp_path / "2025" / "other.tex", "$x+5$")
    (tmp_path / "current").symlink_to("2024")
    local.add_files(tmp_path / "2024")
    local.add_files(tmp_path / "current")
    (tmp_path / "current").unlink()
    (tmp_path / "current").symlink_to("2025")
    skipped = []
    local.add_files(tmp_path / "current", on_skip=skipped.append)
    assert [row.source for row in skipped] == [str(tmp_path / "2024" / "paper.tex")]
    local.add_files(tmp_path / "2024")
    assert sums(local) == {"x+4", "x+5"}


@pytest.mark.parametrize("batch", [1, 1000], ids=["stored first", "in one batch"])
def test_two_dumps_with_the_same_ids_do_not_lose_each_others_rows(index, tmp_path, monkeypatch, batch):
    monkeypatch.setattr(batches, "BATCH_ROWS", batch)
    for year in (1, 2):
        write(tmp_path / f"dump-{year}.xml", dump(dict.fromkeys("ABCD", f"x+{year}")))
    index.add_files(tmp_path)
    assert index.add_files(tmp_path).rows == Counts() and sums(index) == {"x+2"}
    (tmp_path / "dump-2.xml").unlink()
    index.add_files(tmp_path)
    assert (sums(index), index.info().occurrences) == ({"x+1"}, 4)


@pytest.mark.parametrize("seed", range(12))
def test_whatever_befell_a_folder_its_index_ends_as_a_new_one_would(local, tmp_path, seed):
    choose, root = random.Random(seed).choice, tmp_path / "root"
    folders = [root / "a", root / "b", tmp_path / "outside"]
    for folder in folders:
        write(folder / "kept.md", "$x+0$")
    for step in range(1, 25):
        file, link = choose(folders) / choose(["p.md", "q.md"]), root / choose(["0", "z", "0.md", "z.md"])
        action = choose(["write", "write", "delete", "link", "link", "unlink", "index", "index"])
        if action == "write":
            write(file, "\n" * choose([0, 2]) + f"$x+{step}$")
        elif action == "delete":
            file.unlink(missing_ok=True)
        elif action == "index":
            part = choose([root, root / "a", link])
            local.add_files(part if part.exists() else root, prune=True, on_skip=print)
        else:
            link.unlink(missing_ok=True)
            if action == "link":
                link.symlink_to(file if link.suffix else file.parent)
    local.add_files(root, prune=True, on_skip=print)
    Index.build(tmp_path / "new", root, encoders=[], on_skip=print)
    with Index.open(tmp_path / "new") as new:
        assert (sums(local), local.info().occurrences) == (sums(new), new.info().occurrences)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("a.md.gz", gzip.compress(b"$x+1$"), gzip.compress(b"$x+2$\n" * 999)[:-20]),
        ("a.ipynb", '{"cells": [{"cell_type": "markdown", "source": "$x+1$"}]}', '{"cells": [{"cell_t'),
    ],
    ids=["cut short", "malformed"],
)
def test_a_document_that_cannot_be_read_keeps_its_rows_and_is_tried_again(index, tmp_path, name, good, bad):
    write(tmp_path / name, good)
    write(tmp_path / "b.md", "$x+3$")
    index.add_files(tmp_path)
    write(tmp_path / name, bad)
    for _ in range(2):
        skipped = []
        with pytest.raises(ForteError, match="out of date") as raised:
            index.add_files(tmp_path, on_skip=skipped.append)
        assert raised.value.summary.documents == (0, 1, 0, 1)
        assert "keeps the formulas" in skipped[-1].reason and sums(index) == {"x+1", "x+3"}
    write(tmp_path / name, good)
    assert index.add_files(tmp_path).documents == DocumentCounts(read=1, unchanged=1)
    assert index.info().occurrences == 2


def test_a_document_too_large_to_hold_says_that_it_was_replaced_in_part(local, tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "_HELD_CHARACTERS", 1)
    write(tmp_path / "dump.xml.gz", gzip.compress(dump({"Old": "x+0"})))
    local.add_files(tmp_path)
    write(tmp_path / "dump.xml.gz", gzip.compress(dump({n: f"x+{n}" for n in range(1, 3000)}))[:-200])
    skipped = []
    with pytest.raises(ForteError, match="out of date") as raised:
        local.add_files(tmp_path, on_skip=skipped.append)
    report = raised.value.summary
    assert "only the part" in skipped[-1].reason and report.documents.failed == 1
    assert local.info().occurrences == report.added > 0


def test_an_interrupted_sync_is_completed_by_the_next(book, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 1)
    write(tmp_path / "notes.md", "".join(f"# {number}\n\n$x+{number}$\n\n" for number in range(10, 20)))

    def interrupt(share, rows):
        if rows == 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        book.add_files(tmp_path, on_progress=interrupt)
    book.add_files(tmp_path)
    assert sums(book) == {"x+1", *(f"x+{number}" for number in range(10, 20))}


def test_a_newer_reader_reads_unchanged_documents_again(book, tmp_path, monkeypatch):
    stamps = Sources.stamps
    monkeypatch.setattr(
        Sources, "stamps", lambda self: {name: f"{stamp}+" for name, stamp in stamps(self).items()}
    )
    assert book.add_files(tmp_path).documents == DocumentCounts(read=3)
    assert book.info().occurrences == 4


def test_building_makes_replaces_and_never_with_nothing(new_location, tmp_path):
    location = new_location()
    write(tmp_path / "a" / "paper.md", "$x+1$")
    write(tmp_path / "b" / "paper.md", "No formulas.")
    with pytest.raises(ForteError, match="left as it was"):
        Index.build(location, tmp_path / "b")
    assert Index.build(location, tmp_path / "a", encoders=[]).rows == Counts(added=1)
    with pytest.raises(ForteError, match="left as it was"):
        Index.build(location, tmp_path / "b", replace=True)
    shutil.move(tmp_path / "a", tmp_path / "moved")
    assert Index.build(location, tmp_path / "moved", replace=True, encoders=[]).rows == Counts(added=1)
    with Index.open(location) as index:
        assert [row.source for row in index.search("x+1")[0].occurrences] == [
            str(tmp_path / "moved/paper.md")
        ]
