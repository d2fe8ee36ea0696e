"""What training reads besides its sources: links between threads, their titles, and topics to keep out."""

import re
from collections.abc import Iterator

from ..encoders.training.corpus import Row
from ..errors import ForteError
from ..retriever.search.prose import split_delimited
from .lines import FilePath, content_lines, read_text
from .topics import load_topics


def read_links(path: FilePath) -> list[tuple[str, str]]:
    """The two thread ids that begin each line. A header is a link between no known threads."""
    rows = (re.findall(r"[^\s,;\"']+", line) for _, line in content_lines(read_text(path)))
    links = [(cells[0], cells[1]) for cells in rows if len(cells) > 1]
    if not links:
        raise ForteError(f"{path}: no links; expected two thread ids on each line")
    return links


def title_rows(path: FilePath) -> list[Row]:
    """The formulas of titles, from lines that hold a thread's id, a tab and its title."""
    rows = []
    for _, line in content_lines(read_text(path)):
        thread, _, title = line.removesuffix("\n").partition("\t")
        words, formulas = split_delimited(title)
        rows += [Row(formula, thread.strip(), str(path), prose=words) for formula in formulas]
    if not rows:
        raise ForteError(f"{path}: no titles with $formulas$; expected id<TAB>title on each line")
    return rows


def topic_formulas(path: FilePath) -> Iterator[str]:
    """Each topic's formula, and those of its question if it has one."""
    for topic in load_topics(path):
        yield topic.formula
        yield from split_delimited(topic.question).formulas
