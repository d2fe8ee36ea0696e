import gzip
import os
import stat
import subprocess
import sys

import pytest

from forte.errors import ForteError
from forte.eval.lines import write_lines
from forte.eval.qrels import read_qrels
from forte.eval.runs import Ranked, read_run
from forte.eval.topics import Topic, load_topics

READERS = {
    "topics": (
        load_topics,
        "Topic ID\tLaTeX\n",
        "t1\tx + é\nt2\ty\n",
        [Topic("t1", "x + é"), Topic("t2", "y")],
    ),
    "qrels": (
        read_qrels,
        "topic\titer\tdoc\tRelevance\n",
        "t1\t0\té:1\t2\nt2\t0\tb\t0\n",
        {"t1": {"é:1": 2}, "t2": {"b": 0}},
    ),
    "run": (
        lambda path: read_run(path, "trec"),
        "topic\tQ0\tdoc\trank\tScore\trun\n",
        "t1\tQ0\té:1\t1\t0.5\tr\nt2\tQ0\tb\t1\t-2\tr\n",
        [Ranked("t1", "é:1", 0.5), Ranked("t2", "b", -2)],
    ),
}
SAVED = {
    "cp1252": lambda text: text.encode("cp1252"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "clean": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "joined files": lambda text: b"".join(line.encode("utf-8-sig") for line in text.splitlines(True)),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "blank rows": lambda text: ("\n" + text.replace("\n", "\n\t\t\n \n")).encode(),
    "trailing separators": lambda text: text.replace("\n", "\t\t\n").encode(),
    "padded cells": lambda text: text.replace("\t", " \t ").encode(),
    "quoted cells": lambda text: ('"' + text.replace("\t", '"\t"').replace("\n", '"\n"'))[:-1].encode(),
    "comments": lambda text: f"# a title\n{text}  # the end\n".encode(),
    "commas": lambda text: text.replace("\t", ",").encode(),
    "semicolons": lambda text: ("sep=;\n" + text.replace("\t", ";").replace("0.5", "0,5") + ";;\n").encode(),
    "quoted commas": lambda text: ('"' + text.replace("\t", '", "').replace("\n", '"\n"'))[:-1].encode(),
    "padded quotes": lambda text: ('"' + text.replace("\t", '" , "').replace("\n", '"\n"'))[:-1].encode(),
    "trailing commas": lambda text: text.replace("\t", ",").replace("\n", ",,\n").encode(),
    "a total": lambda text: f"{text}Total\t2\n".encode(),
    "a total after commas": lambda text: f"{text}TOTAL,,,2\n".replace("\t", ",").encode(),
    "a fence": lambda text: f"```tsv\n{text}```\n".encode(),
    "a minus sign": lambda text: text.replace("-", "\u2212").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("with_header", [False, True])
@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("kind", READERS)
def test_files_as_people_save_them(tmp_path, kind, saved, with_header):
    read, header, text, expected = READERS[kind]
    path = tmp_path / "file"
    path.write_bytes(SAVED[saved](header * with_header + text))
    assert read(path) == expected


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("kind", READERS)
def test_a_header_allows_a_title_another_order_and_more_columns(tmp_path, kind, separator):
    read, header, text, expected = READERS[kind]
    rows = [
        [*reversed(line.split("\t")), note]
        for line, note in zip((header + text).splitlines(), ["my note", "", "a b"], strict=True)
    ]
    lines = ["The results of spring 2020", "", *(separator.join(row) for row in rows)]
    (tmp_path / "file").write_text("\n".join(lines), encoding="utf-8")
    assert read(tmp_path / "file") == expected


@pytest.mark.parametrize(
    ("save", "message"),
    [
        (lambda text: b"\n\xe9" + text.encode(), r"file:2: .* not in the encoding of the rest"),
        (lambda text: b"\0" + text.encode(), r"file:1: not text"),
        (lambda text: gzip.compress(text.encode())[:-9], r"file: damaged gzip"),
        (lambda text: f"Spring results\n{text}".encode(), r"file:1: .* start a title with #"),
        (lambda text: f"Spring\t\t\t\t\t\n{text}".encode(), r"file:1: .* start a title with #"),
        (lambda text: text.replace("\t", "|").encode(), r"file:1: expected"),
        (lambda text: text.replace("\t", ",").replace("t2", '"t2').encode(), r"file:\d: "),
        (lambda text: b"", r"file: .*no (topics|judgments|rows)"),
    ],
)
@pytest.mark.parametrize("kind", READERS)
def test_a_file_that_cannot_be_read_is_named_with_the_cause(tmp_path, kind, save, message):
    read, _, text, _ = READERS[kind]
    path = tmp_path / "file"
    path.write_bytes(save(text))
    with pytest.raises(ForteError, match=message):
        read(path)


@pytest.mark.parametrize("kind", READERS)
def test_data_above_the_header_is_not_taken_for_a_title(tmp_path, kind):
    read, header, text, _ = READERS[kind]
    (tmp_path / "file").write_text(text + header, encoding="utf-8")
    with pytest.raises(ForteError, match="file:1: the row is above the header, which is on line 3"):
        read(tmp_path / "file")


@pytest.mark.parametrize("name", ["missing", "."])
@pytest.mark.parametrize("kind", READERS)
def test_a_missing_file_or_a_folder(tmp_path, kind, name):
    with pytest.raises(ForteError, match="cannot read the file"):
        READERS[kind][0](tmp_path / name)


def test_a_failure_leaves_the_older_file_and_is_not_blamed_on_it(tmp_path):
    def lines():
        yield "new"
        raise ConnectionError("the store is down")

    path = tmp_path / "run"
    path.write_text("old\n")
    with pytest.raises(ConnectionError):
        write_lines(path, lines())
    assert path.read_text() == "old\n"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("name", ["missing/run", ".", "file/run", "n" * 300])
def test_a_bad_output_fails_before_a_line_is_drawn(tmp_path, name):
    (tmp_path / "file").touch()
    lines = iter(["first"])
    with pytest.raises(ForteError, match="cannot write the file"):
        write_lines(tmp_path / name, lines)
    assert list(lines) == ["first"]


def test_replacing_keeps_a_link_and_the_mode(tmp_path):
    target, link = tmp_path / "run", tmp_path / "latest"
    target.write_text("old\n")
    target.chmod(0o640)
    link.symlink_to(target)
    assert write_lines(link, ["a", "b"]) == 2
    assert link.is_symlink()
    assert target.read_text() == "a\nb\n"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


def test_a_name_ending_in_gz_is_compressed(tmp_path):
    write_lines(tmp_path / "run.gz", ["a"])
    assert gzip.decompress((tmp_path / "run.gz").read_bytes()) == b"a\n"


def test_a_named_pipe_is_written_through(tmp_path):
    path = tmp_path / "pipe"
    os.mkfifo(path)
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_lines(path, ["a"])
        assert reader.read() == "a\n"
    assert path.is_fifo()


def test_standard_output_as_a_pipe_and_as_an_appended_file(tmp_path):
    script = "from forte.eval.lines import write_lines; write_lines('/dev/stdout', ['new'])"
    command = [sys.executable, "-c", script]
    assert subprocess.check_output(command) == b"new\n"
    path = tmp_path / "log"
    path.write_text("old\n")
    with path.open("a") as log:
        subprocess.run(command, stdout=log, check=True)
    assert path.read_text() == "old\nnew\n"
