"""What the page shows of a query, a hit and a place."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from ....encoders.optree import is_mathml, parse_searchable
from ....encoders.optree.latex.spelling import FUNCTION_NAMES
from ....errors import ForteError
from ...records import Occurrence, file_address
from ...rendering import is_link
from ...search.hits import Hit
from ...search.syntax import Interpretation, read_query
from ...values import Values, items_of
from .prose import Formula, Prose, Spans, drawn, excerpt, passage, prose

_BARE_CALL = re.compile(r"(?<![\\A-Za-z])[a-z]{2,}\(")
_MOST_FOLDERS, _MOST_FIELDS, _LONGEST_FIELD = 500, 6, 100


@dataclass(frozen=True)
class Heading:
    title: Prose
    url: str  # empty unless it is safe to link to
    path: str  # from the folder that holds all the sources, with the line or the page
    source: str
    page: int  # at which its PDF can be opened; 0 if it has none, or that is inside an archive


@dataclass(frozen=True)
class Place:
    """An occurrence."""

    id: str
    heading: Heading
    excerpt: Prose
    readable: bool  # the index may hold more text around it


@dataclass(frozen=True)
class Match:
    """A formula that was found, and how it matches the query."""

    formula: Formula
    kind: str  # empty where the query has no formula
    score: float
    renaming: Prose
    reason: str
    reading: Prose  # of the query, if it matches another than the likeliest
    syntax: str  # in which its LaTeX is to be read as a query


class Paths:
    """Shortens the paths of these sources by the folder that holds them all, so that they stay distinct."""

    def __init__(self, sources: Sequence[str]) -> None:
        common = os.path.commonprefix(sources)  # noqa: RUF071 (it is cut back to a whole folder below)
        self._sources, self._root = sources, common[: common.rfind(os.sep) + 1]

    def short(self, source: str) -> str:
        return source.removeprefix(self._root) if self._root != os.sep else source

    def folders(self) -> list[str]:
        """The folders below that one, in the order of a tree. Of too many, the deepest are left out."""
        parts = (source.removeprefix(self._root).split(os.sep) for source in self._sources)  # noqa: PTH206
        folders = {
            tuple(names[:depth]) for names in parts for depth in range(1, len(names)) if any(names[:depth])
        }
        kept = sorted(folders, key=lambda names: (len(names), names))[:_MOST_FOLDERS]
        return [self._root + os.sep.join(names) for names in sorted(kept)]  # noqa: PTH118

    def heading(self, title: str, url: str, source: str, line: int, page: int) -> Heading:
        path = file_address(self.short(source), line, page)
        is_on_disk = page and os.path.isfile(source)  # noqa: PTH113 (Path.is_file may raise)
        return Heading(prose(title), url if is_link(url) else "", path, source, page if is_on_disk else 0)


def place(occurrence: Occurrence, paths: Paths, spans: Spans = ()) -> Place:
    """`spans` are the stretches of its formula that match the query."""
    title, heading = occurrence.title, occurrence.position.heading
    title = " › ".join(filter(None, [title, "" if title.endswith(heading) else heading]))
    title = title or occurrence.url or ("" if occurrence.position.end else occurrence.id)
    whole = passage(occurrence, spans)
    short = excerpt(whole)
    return Place(
        occurrence.id,
        paths.heading(title, occurrence.url, occurrence.source, occurrence.line, occurrence.page),
        short,
        readable=bool(occurrence.position.end) or short not in (whole, []),
    )


def match(hit: Hit, read: Interpretation) -> Match:
    pairs: list[Prose] = [[_symbol(ours), " → ", _symbol(theirs)] for ours, theirs in hit.renaming.items()]
    is_by_words = hit.reading == read.quoted_words
    return Match(
        drawn(hit.latex, hit.spans, displayed=True),
        hit.match if (read.has_formula or hit.reading) and not is_by_words else "",
        hit.score,
        _parted(pairs, ",\u2002"),
        hit.reason,
        [hit.reading if is_by_words else _query(hit.reading)] if hit.reading else [],
        _syntax_for(hit.latex),
    )


def fields(values: Values) -> dict[str, str]:
    """A document's first few fields that are short enough to stand in a line. Its address is its link."""
    texts = {name: ", ".join(map(str, items_of(value))) for name, value in values.items() if name != "url"}
    return dict([pair for pair in texts.items() if 0 < len(pair[1]) <= _LONGEST_FIELD][:_MOST_FIELDS])


def reading(read: Interpretation) -> Prose:
    """A query's words and formulas, the likelier reading first."""
    words: list[Prose] = [[f"“{read.words}”"]] if read.words else []
    formulas = [_parted(([_query(latex)] for latex in readings), ", or else ") for readings in read.formulas]
    parts = words + formulas if read.syntax == "words" else formulas + words
    return _parted(parts, ", or else " if read.either else " and ")


def _query(formula: str) -> Formula:
    """As it was written, unless that would hide how it is read, as with `sqrt(x)`."""
    is_drawable = not is_mathml(formula) and not _BARE_CALL.search(formula)
    return drawn(formula if is_drawable else parse_searchable(formula).latex)


def _symbol(latex: str) -> Formula:
    """A wildcard may stand for a function, whose label has no backslash."""
    return drawn(f"\\{latex}" if latex in FUNCTION_NAMES else latex)


def _parted(parts: Iterable[Iterable[str | Formula]], separator: str) -> Prose:
    return [piece for part in parts for piece in (separator, *part)][1:]


def _syntax_for(latex: str) -> str:
    """The guess is left on where it is right, so that the next query need not be LaTeX."""
    with suppress(ForteError):
        read = read_query(latex)
        if read.syntax == "latex" and not read.either:
            return "auto"
    return "latex"
