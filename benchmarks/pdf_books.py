"""Search the library's compiled books, and see whether the first hit is on the right page.

python benchmarks/pdf_books.py LIBRARY WORK FOLDER... [--every N] [--misses]

Each FOLDER is a book that `typeset.py` has compiled. Indexes go in WORK.
"""

import argparse
import gzip
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import psutil
from memory import Recall, Target, read_recalls
from pdfs import LEAST_NODES, by_tree, hits_for, indexed, is_same, occurrences, read_pdf
from tasks import line

from forte import Index, Occurrence
from forte.retriever.sources import Sources
from forte.retriever.sources.documents.pdf.reading import read_pdf_pieces
from forte.retriever.sources.documents.pieces import Math

_SYNCTEX = re.compile(r"^(?:Input:(\d+):(.*)|\{(\d+)|([$gkx])(\d+),(\d+)[:,].*)$", re.MULTILINE)
_LONGEST_DISPLAY = 30  # lines

Page = tuple[str, int]  # a PDF's name, and a page in it


class Pages:
    """The pages on which SyncTeX puts each line of a book's source."""

    def __init__(self, book: str, pdfs: Sequence[Path]) -> None:
        self._book = book
        self._pages: dict[tuple[str, int], set[Page]] = defaultdict(set)
        marked: dict[tuple[str, int], set[Page]] = defaultdict(set)  # by the starts and ends of formulas
        for pdf in pdfs:
            names, page = {}, 0
            text = gzip.decompress(pdf.with_suffix(".synctex.gz").read_bytes()).decode(errors="replace")
            for found in _SYNCTEX.finditer(text):
                if found[1]:
                    names[found[1]] = self._name(found[2])
                elif found[3]:
                    page = int(found[3])
                else:
                    records = marked if found[4] == "$" else self._pages
                    records[names.get(found[5], ""), int(found[6])].add((pdf.name, page))
        self._pages.update(marked)  # A line's prose may run on to another page than its formulas.

    def at(self, file: str, first: int) -> set[Page]:
        """TeX reads an aligned display whole, so its rows are recorded at its last line."""
        places = ((self._name(file), number) for number in range(first, first + _LONGEST_DISPLAY))
        return next((self._pages[place] for place in places if place in self._pages), set())

    def of_source(self, row: Occurrence) -> set[Page]:
        return self.at(row.source, row.line)

    def _name(self, file: str) -> str:
        return f"/{file}".rpartition(f"/{self._book}/")[2].removeprefix("./")


def pdfs_in(folder: Path) -> list[Path]:
    return sorted(path.with_suffix("").with_suffix(".pdf") for path in folder.glob("*.synctex.gz"))


def printed_on(row: Occurrence) -> set[Page]:
    return {(Path(row.source).name, row.line)}


def recalled(
    index: Index, recalls: Sequence[Recall], pages: Pages, pages_of: Callable[[Occurrence], set[Page]]
) -> list[float]:
    """The shares of queries with a hit on a target's page, and no mere fragment of it: first, and in ten."""

    def states(row: Occurrence, target: Target) -> bool:
        is_there = any(pages_of(row) & pages.at(target.file, number) for number in target.lines)
        return is_there and target.is_stated_by(replace(row, source=f"/{target.file}", line=target.lines[0]))

    results = [
        [
            any(states(row, target) for row in hit.occurrences for target in recall.targets)
            for hit in hits_for(index, recall.query, 10, "auto")
        ]
        for recall in recalls
    ]
    return [fmean(any(right[:depth]) for right in results) for depth in (1, 10)]


def megabytes_held(pdf: Path) -> tuple[int, int]:
    """The most memory that the process holds while it reads the first 100 pages, and then the rest."""
    process, peaks, page = psutil.Process(), [0, 0], 0
    for piece in read_pdf_pieces(pdf):
        if isinstance(piece, Math) and piece.line > page:
            page = piece.line
            peaks[page > 100] = max(peaks[page > 100], process.memory_info().rss >> 20)
    return peaks[0], peaks[1]


def check_book(folder: Path, library: Path, work: Path, every: int, *, misses: bool) -> None:
    book, pdfs = folder.name, pdfs_in(folder)
    pages, readings = Pages(book, pdfs), list(map(read_pdf, pdfs))
    source = [row for row in occurrences(Sources([library / "books" / book])) if pages.of_source(row)]
    recalls = [
        recall._replace(targets=targets)
        for recall in read_recalls(library)
        if (targets := [target for target in recall.targets if target.file.startswith(f"{book}/")])
    ]
    placed, same = [], []
    with indexed([row for reading in readings for row in reading.rows], work) as index:
        for rows in list(by_tree(source, LEAST_NODES).values())[::every]:
            hits, right = hits_for(index, rows[0].formula), set[Page]().union(*map(pages.of_source, rows))
            placed.append(any(printed_on(row) & right for hit in hits for row in hit.occurrences))
            same.append(is_same(hits))
            if misses and not placed[-1]:
                print(f"  sought: {rows[0].formula} {right}\n   first: {hits[0].formula if hits else ''}")
        from_pdf = recalled(index, recalls, pages, printed_on)
    with indexed(source, work) as index:
        from_source = recalled(index, recalls, pages, pages.of_source)
    count = sum(reading.pages for reading in readings)
    speed = round(1000 * sum(reading.seconds for reading in readings) / count)
    scores = len(placed), fmean(placed), fmean(same), len(recalls), *from_pdf, *from_source
    print(
        line(book, folder.parent.name, count, speed, *scores),
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path, help="holds books/, queries.tsv and targets.tsv")
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--every", type=int, default=1, help="search for only one formula in so many")
    parser.add_argument("--misses", action="store_true", help="list the formulas that are not found")
    arguments = parser.parse_args()
    # This comes first, before any index has raised the memory of the process.
    largest = max(
        (pdf for folder in arguments.folders for pdf in pdfs_in(folder)), key=lambda pdf: pdf.stat().st_size
    )
    print(
        "{}: {} MB for its first 100 pages, and {} MB after them\n".format(
            largest.name, *megabytes_held(largest)
        )
    )
    titles = ["book", "font", "pages", "ms a page", "formulas", "right page", "exact or renamed", "queries"]
    titles += [f"{kind}: {rank}" for kind in ("PDF", "source") for rank in ("first", "top ten")]
    print(line(*titles), "|---" * len(titles) + "|", sep="\n")
    for folder in arguments.folders:
        check_book(folder, arguments.library, arguments.work, arguments.every, misses=arguments.misses)


if __name__ == "__main__":
    main()
