"""Search PDFs for the formulas of their own sources.

python benchmarks/pdfs.py WORK [--pdfs FOLDER] [--compiled FOLDER... --library LIBRARY] [--misses]

The folder of --pdfs has a folder for each PDF with its source, and synthetic/, where each PDF has its
formulas in a JSON file. Each folder of --compiled is a copy of one of the library's books, under the same
name, that was compiled with `-synctex=1`. Indexes go in WORK. pdftotext's figures need poppler, and take each
of its lines as a formula.
"""

import argparse
import gzip
import json
import re
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pypdfium2 as pdfium
from memory import Recall, Target, read_recalls
from tasks import line

from forte import ForteError, Hit, Index, Occurrence
from forte.encoders.optree import Node, parse_searchable
from forte.errors import FormulaError
from forte.retriever.records import Document
from forte.retriever.sources import Sources
from forte.retriever.sources.documents.pdf.reading import Title, Unread, read_pdf_pieces
from forte.retriever.sources.documents.sections import sections
from forte.retriever.sources.rows import Origin, Row

LEAST_NODES = 10
_DEPTH = 10
_LYX_MATH = re.compile(r"\\begin_inset Formula(?:Macro\n([^\n]*)|\s(.*?)\n\\end_inset)", re.DOTALL)
_SYNCTEX = re.compile(r"^(?:Input:(\d+):(.*)|\{(\d+)|[$gkx](\d+),(\d+)[:,].*)$", re.MULTILINE)

Place = tuple[str, int]  # a file's name, and a line or a page in it


class Reading(NamedTuple):
    rows: list[Occurrence]  # with their pages as their lines
    pages: int
    seconds: float  # of one core


def occurrences(rows: Iterable[Row]) -> list[Occurrence]:
    nested = (row.occurrences if isinstance(row, Document) else [row] for row in rows)
    return [row for group in nested for row in group if isinstance(row, Occurrence)]


def read_pdf(path: Path) -> Reading:
    start = time.process_time()
    values = list(read_pdf_pieces(path))
    seconds = time.process_time() - start
    title = next(value.text for value in values if isinstance(value, Title))
    pieces = [value for value in values if not isinstance(value, Title | Unread)]
    rows = occurrences(sections(pieces, Origin(path), title, is_expanded=True))
    return Reading(rows, len(pdfium.PdfDocument(path)), seconds)


def read_with_pdftotext(path: Path) -> list[Occurrence]:
    text = subprocess.run(["pdftotext", path, "-"], capture_output=True, check=True).stdout.decode(
        errors="replace"
    )
    lines = ((page, one) for page, body in enumerate(text.split("\f"), 1) for one in body.splitlines())
    return [
        Occurrence(str(at), one, source=str(path), line=page)
        for at, (page, one) in enumerate(lines)
        if one.strip()
    ]


def read_source(pdf: Path) -> list[Occurrence]:
    """The formulas of the source that lies beside a PDF."""
    if (labels := pdf.with_suffix(".json")).exists():
        return _read_latex("\n\n".join(part["data"] for part in json.loads(labels.read_text("utf-8"))))
    if pdf.with_suffix(".lyx").exists():
        files = sorted(pdf.parent.glob("*.lyx"), key=lambda path: path.stem == pdf.stem)  # Macros come first.
        found = _LYX_MATH.findall("".join(path.read_text("utf-8") for path in files))
        return _read_latex("\n\n".join(macro or formula for macro, formula in found))
    own = [path for path in (pdf.with_suffix(".docx"), pdf.with_suffix(".typ")) if path.exists()]
    return occurrences(Sources(own or sorted(pdf.parent.glob("*.tex"))))


def _read_latex(text: str) -> list[Occurrence]:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "source.tex")).write_text(text, "utf-8")
        return occurrences(Sources([path]))


def by_tree(rows: Iterable[Occurrence], least_nodes: int) -> dict[Node, list[Occurrence]]:
    """Each distinct formula that has so many nodes, with its occurrences."""
    formulas = defaultdict(list)
    for row in rows:
        with suppress(FormulaError):
            tree = parse_searchable(row.formula).tree
            if sum(1 for _ in tree.walk()) >= least_nodes:
                formulas[tree].append(row)
    return formulas


@contextmanager
def indexed(rows: Sequence[Occurrence], work: Path) -> Iterator[Index]:
    work.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=work) as folder, Index.create(Path(folder, "index")) as index:
        index.add(replace(row, id=str(at), owner="") for at, row in enumerate(rows))
        yield index


def hits_for(index: Index, query: str, depth: int = 1, syntax: str = "latex") -> Sequence[Hit]:
    try:
        return index.search(query, depth, syntax=syntax)
    except ForteError:
        return []


def is_same(hits: Sequence[Hit]) -> bool:
    return bool(hits) and hits[0].match in ("exact", "renamed")


def found_in(
    rows: Sequence[Occurrence], queries: Sequence[str], work: Path, *, misses: bool = False
) -> list[bool]:
    """For each query, whether the first hit among these rows is exact or renamed."""
    with indexed(rows, work) as index:
        results = [hits_for(index, query) for query in queries]
    for query, hits in zip(queries, results, strict=True) if misses else ():
        if not is_same(hits):
            print(f"  sought: {query}\n   first: {hits[0].formula if hits else ''}")
    return list(map(is_same, results))


def compare(paths: Sequence[Path], least_nodes: int, work: Path, *, misses: bool) -> None:
    print(line("PDF", "pages", "formulas", "forte", "pdftotext", "ms a page"), "|---" * 6 + "|", sep="\n")
    ours, theirs, pages, seconds = list[bool](), list[bool](), 0, 0.0
    for path in paths:
        queries = [rows[0].formula for rows in by_tree(read_source(path), least_nodes).values()]
        reading = read_pdf(path)
        found = found_in(reading.rows, queries, work, misses=misses)
        plain = found_in(read_with_pdftotext(path), queries, work) if shutil.which("pdftotext") else []
        name = path.stem if path.stem.isdigit() else path.parent.name
        print(
            line(
                name,
                reading.pages,
                len(found),
                _share(found),
                _share(plain),
                round(1000 * reading.seconds / reading.pages),
            )
        )
        ours, theirs, pages, seconds = (
            ours + found,
            theirs + plain,
            pages + reading.pages,
            seconds + reading.seconds,
        )
    print(
        line("**all**", pages, len(ours), _share(ours), _share(theirs), round(1000 * seconds / pages)), "\n"
    )


def _share(found: Sequence[bool]) -> float | str:
    return fmean(found) if found else ""


def pages_of_lines(pdfs: Sequence[Path]) -> dict[Place, set[Place]]:
    """The pages on which SyncTeX puts each line of the source."""
    pages = defaultdict(set)
    for pdf in pdfs:
        names, page = {}, 0
        text = gzip.decompress(pdf.with_suffix(".synctex.gz").read_bytes()).decode(errors="replace")
        for found in _SYNCTEX.finditer(text):
            if found[1]:
                names[found[1]] = Path(found[2]).name
            elif found[3]:
                page = int(found[3])
            else:
                pages[names.get(found[4], ""), int(found[5])].add((pdf.name, page))
    return pages


def pages_at(pages: dict[Place, set[Place]], file: str, first: int) -> set[Place]:
    """TeX reads an aligned display whole, so its rows are recorded at its last line."""
    return next(
        (
            pages[place]
            for number in range(first, first + 30)
            if (place := (Path(file).name, number)) in pages
        ),
        set(),
    )


def _place(row: Occurrence) -> Place:
    return Path(row.source).name, row.line


def recalled(
    index: Index, recalls: Sequence[Recall], pages: dict[Place, set[Place]], *, is_pdf: bool
) -> float:
    """The share of queries whose first hit is on a page of a target, and is no mere fragment of it."""

    def states(row: Occurrence, target: Target) -> bool:
        own = {_place(row)} if is_pdf else pages_at(pages, row.source, row.line)
        is_there = any(own & pages_at(pages, target.file, number) for number in target.lines)
        return is_there and target.is_stated_by(replace(row, source=f"/{target.file}", line=target.lines[0]))

    return fmean(
        any(
            states(row, target)
            for hit in hits_for(index, recall.query, 1, "auto")
            for row in hit.occurrences
            for target in recall.targets
        )
        for recall in recalls
    )


def check_book(folder: Path, library: Path, work: Path, every: int, *, misses: bool) -> None:
    pdfs = sorted(
        path.with_name(path.name.replace(".synctex.gz", ".pdf")) for path in folder.glob("*.synctex.gz")
    )
    pages, readings = pages_of_lines(pdfs), list(map(read_pdf, pdfs))
    source = occurrences(Sources([library / "books" / folder.name]))
    source = [row for row in source if pages_at(pages, row.source, row.line)]
    recalls = [
        recall._replace(targets=targets)
        for recall in read_recalls(library)
        if (targets := [target for target in recall.targets if target.file.startswith(f"{folder.name}/")])
    ]
    placed, same = [], []
    with indexed([row for reading in readings for row in reading.rows], work) as index:
        for rows in list(by_tree(source, LEAST_NODES).values())[::every]:
            hits, right = (
                hits_for(index, rows[0].formula),
                [pages_at(pages, row.source, row.line) for row in rows],
            )
            placed.append(any(_place(row) in own for hit in hits for row in hit.occurrences for own in right))
            same.append(is_same(hits))
            if misses and not placed[-1]:
                print(f"  sought: {rows[0].formula} {right[0]}\n   first: {hits[0].formula if hits else ''}")
        from_pdf = recalled(index, recalls, pages, is_pdf=True)
    with indexed(source, work) as index:
        from_source = recalled(index, recalls, pages, is_pdf=False)
    count = sum(reading.pages for reading in readings)
    speed = round(1000 * sum(reading.seconds for reading in readings) / count)
    name = f"{folder.name}, {folder.parent.name}"
    print(
        line(name, count, len(placed), fmean(placed), fmean(same), len(recalls), from_pdf, from_source, speed)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--pdfs", type=Path)
    parser.add_argument("--compiled", type=Path, nargs="+", default=[])
    parser.add_argument("--library", type=Path, help="holds books/, queries.tsv and targets.tsv")
    parser.add_argument(
        "--every", type=int, default=1, help="search for only one in so many of a book's formulas"
    )
    parser.add_argument("--misses", action="store_true", help="list the formulas that are not found")
    arguments = parser.parse_args()
    if arguments.compiled and not arguments.library:
        parser.error("--compiled needs --library")
    if arguments.pdfs:
        synthetic = sorted(arguments.pdfs.glob("synthetic/*.pdf"))
        real = sorted(set(arguments.pdfs.glob("*/*.pdf")) - set(synthetic))
        # The reader was developed on the even synthetic PDFs, and the odd ones were held out.
        for paths, least_nodes in ((real, LEAST_NODES), (synthetic[::2], 1), (synthetic[1::2], 1)):
            compare(paths, least_nodes, arguments.work, misses=arguments.misses)
    if arguments.compiled:
        titles = ["book", "pages", "formulas", "right page", "exact or renamed", "queries from memory"]
        print(line(*titles, "first, PDF", "first, source", "ms a page"), "|---" * 9 + "|", sep="\n")
    for folder in arguments.compiled:
        check_book(folder, arguments.library, arguments.work, arguments.every, misses=arguments.misses)


if __name__ == "__main__":
    main()
