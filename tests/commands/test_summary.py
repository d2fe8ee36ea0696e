"""What a build prints."""

from forte.commands.summary import Warnings, show_summary
from forte.retriever.records import BadRow, DocumentCounts, Report, UnknownCommand

FLOOD = [BadRow("a.tsv", line, f"the row has {line} cells") for line in range(1, 1001)]


def warned(capsys, rows, every=False):
    with Warnings(every=every) as warn:
        for row in rows:
            warn(row)
    return capsys.readouterr().err.splitlines()


def test_a_flood_of_one_kind_is_counted_and_hides_no_other(capsys):
    *_, other, count = lines = warned(capsys, [*FLOOD, BadRow("b.tsv", 0, "the file is empty")])
    assert len(lines) == 22 and other == "warning: b.tsv: the file is empty"
    assert count.startswith('warning: 980 more like "the row has 1 cells"')
    assert len(warned(capsys, FLOOD, every=True)) == 1000


def test_endless_kinds_of_warning_are_bounded_too(capsys):
    lines = warned(capsys, [BadRow("a", 1, "x" * length) for length in range(1, 501)])
    assert len(lines) == 41 and "460 more of other kinds" in lines[-1]


def test_a_summary_stays_short_however_much_was_not_read(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [str(tmp_path / "book" / f"{number}.tex") for number in range(50)]
    summary = Report(
        added=1200,
        documents=DocumentCounts(read=60, failed=50),
        without_formulas=paths,
        unread={f".x{count}": paths[:count] for count in range(1, 11)},
        unread_pages={path: dict.fromkeys([1, 2, 3, *range(5, 20, 2)], "it is blank") for path in paths},
        failures={path: f"needs version {number}" for number, path in enumerate(paths)},
        unknown_commands=tuple(UnknownCommand("\\" + "a" * n, 50 - n, paths[n], 7) for n in range(1, 41)),
    )
    show_summary(summary)
    lines = capsys.readouterr().err.splitlines()
    assert lines[0] == "Documents: 60 read, 0 unchanged, 0 removed, 50 failed."
    assert lines[2].startswith("Not read: 10 .x10, 9 .x9,") and lines[2].endswith("3 of other kinds.")
    assert lines[3].startswith("Not read: 550 pages (it is blank): book/0.tex p. 1-3, 5, 7, 9, 11 and more; ")
    assert lines[3].endswith("; and 47 more PDFs.")
    assert lines[4] == "Failed: book/0.tex and 49 more: needs version 0"
    assert lines[5] == "No formula in 50 documents: book/0.tex, book/1.tex, book/2.tex and 47 more."
    assert "commonest of 40" in lines[6] and lines[7].split() == ["\\a", "49", "rows", "book/1.tex:7"]
    assert len(lines) == 12
