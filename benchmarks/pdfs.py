"""Search PDFs for the formulas of their own sources.

python benchmarks/pdfs.py PDFS WORK [--misses]

PDFS has a folder for each PDF with its source, and synthetic/, where each PDF has its formulas in a JSON
file. Indexes go in WORK. pdftotext's figures need poppler, and take each of its lines as a formula.
"""

import argparse
import json
import re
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
_LYX_MATH = re.compile(r"\\begin_inset Formula(?:Macro\n([^\n]*)|\s(.*?)\n\\end_inset)", re.DOTALL)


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
    """The formulas of the source that lies beside a PDF, as forte reads them."""
    if (labels := pdf.with_suffix(".json")).exists():
        return _read_text("\n\n".join(part["data"] for part in json.loads(labels.read_text("utf-8"))))
    if pdf.with_suffix(".lyx").exists():
        files = sorted(pdf.parent.glob("*.lyx"), key=lambda path: path.stem == pdf.stem)  # Macros come first.
        found = _LYX_MATH.findall("".join(path.read_text("utf-8") for path in files))
        return _read_text("\n\n".join(macro or formula for macro, formula in found))
    own = [path for path in (pdf.with_suffix(".docx"), pdf.with_suffix(".typ")) if path.exists()]
    return occurrences(Sources(own or sorted(pdf.parent.glob("*.tex"))))


def _read_text(text: str) -> list[Occurrence]:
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
        numbered = (replace(row, id=str(at), owner="") for at, row in enumerate(rows))
        index.add(numbered, on_skip=lambda _: None)  # Some of pdftotext's lines hold only control characters.
        yield index


def hits_for(index: Index, query: str, depth: int = 1, syntax: str = "latex") -> Sequence[Hit]:
    try:
        return index.search(query, depth, syntax=syntax)
    except ForteError:
        return []


def is_same(hits: Sequence[Hit]) -> bool:
    return bool(hits) and hits[0].match in ("exact", "renamed")


def found_in(
    index: Index, source: Sequence[Occurrence], least_nodes: int, *, misses: bool = False
) -> list[bool]:
    """For each distinct formula of a source, whether its first hit is exact or renamed."""
    found = []
    for first, *_ in by_tree(source, least_nodes).values():
        found.append(is_same(hits := hits_for(index, first.formula)))
        if misses and not found[-1]:
            print(f"  sought: {first.formula}\n   first: {hits[0].formula if hits else ''}")
    return found


def compare(paths: Sequence[Path], least_nodes: int, work: Path, *, misses: bool) -> None:
    titles = ["PDF", "pages", "ms a page", "formulas", "forte", "pdftotext"]
    print(line(*titles), "|---" * len(titles) + "|", sep="\n")
    totals, pages, seconds = [list[bool]() for _ in range(2)], 0, 0.0
    for path in paths:
        source, reading = read_source(path), read_pdf(path)
        with indexed(reading.rows, work) as index:
            found = found_in(index, source, least_nodes, misses=misses)
        with indexed(read_with_pdftotext(path), work) as index:
            results = found, found_in(index, source, least_nodes)
        name = path.stem if path.stem.isdigit() else path.parent.name
        speed = round(1000 * reading.seconds / reading.pages)
        print(line(name, reading.pages, speed, len(found), *map(_share, results)), flush=True)
        totals = [total + result for total, result in zip(totals, results, strict=True)]
        pages, seconds = pages + reading.pages, seconds + reading.seconds
    print(line("**all**", pages, round(1000 * seconds / pages), len(totals[0]), *map(_share, totals)), "\n")


def _share(found: Sequence[bool]) -> float | str:
    return fmean(found) if found else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the formulas that are not found")
    arguments = parser.parse_args()
    synthetic = sorted(arguments.pdfs.glob("synthetic/*.pdf"))
    real = sorted(set(arguments.pdfs.glob("*/*.pdf")) - set(synthetic))
    # The reader was developed on the even synthetic PDFs, and the odd ones were held out.
    for paths, least_nodes in ((real, LEAST_NODES), (synthetic[::2], 1), (synthetic[1::2], 1)):
        if paths:
            compare(paths, least_nodes, arguments.work, misses=arguments.misses)


if __name__ == "__main__":
    main()
