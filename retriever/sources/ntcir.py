"""NTCIR-12's conventions, and the collection as a list of `id latex` lines."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from ..records import BadRow, Occurrence
from ..tabular import TOO_LONG, Line
from .rows import Origin, Row, text_fault

WIKIPEDIA_ID = re.compile(r"(.+):\d+")

_ID_AND_REST = re.compile(r"([^ \t]+)[ \t]*(.*)", re.DOTALL)
_TOPIC_ID = re.compile(r"NTCIR\d+-\S+\s")
# Commands are matched too, so that `\%` is passed over and `\\%` is not.
_WRAP = re.compile(r"(?P<word>\\[a-zA-Z]+)%\s+(?=[a-zA-Z])|(?P<escape>\\.)|%\s+")


def unwrap(latex: str) -> str:
    """Undo LaTeXML's `%` line wraps. Many have lost their newline, and would comment out the rest."""
    if "%" in latex:
        latex = _WRAP.sub(
            lambda match: match["word"] + " " if match["word"] else match["escape"] or "", latex
        )
    return latex.strip()


def formula_row(origin: Origin, line: int, id: str, formula: str, title: str = "") -> Occurrence | BadRow:
    """A Wikipedia id names its article, which gives the title and the address."""
    match = WIKIPEDIA_ID.fullmatch(id)
    if not match or text_fault(id):
        return origin.row(line, id, formula, title)
    # The collection writes the slash of a page name as two colons.
    page = match[1].replace("::", "/")
    url = "https://en.wikipedia.org/wiki/" + quote(page, safe="/:(),")
    return origin.row(line, id, formula, title or page.replace("_", " "), match[1], url)


def is_list_line(text: str) -> bool:
    match = _ID_AND_REST.match(text.strip())
    return bool(match and WIKIPEDIA_ID.fullmatch(match[1]))


def is_topic_line(text: str) -> bool:
    """Judgments, runs and topic lists all start their lines with a topic's id."""
    return bool(_TOPIC_ID.match(text))


def read_list(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    for number, text in lines:
        if text is None:
            yield origin.bad(number, TOO_LONG)
        elif match := _ID_AND_REST.match(text.strip()):
            yield formula_row(origin, number, match[1], unwrap(match[2]))
