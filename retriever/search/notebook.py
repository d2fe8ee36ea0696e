"""Hits as an HTML table, for a notebook."""

from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from ..records import Occurrence
from ..rendering import is_link, to_mathml
from .excerpts import excerpt

_EXCERPT = 200  # characters
_MARK = "color:#0b7a3b"  # A notebook has no style sheet of ours.


class TableRow(NamedTuple):
    score: float
    match: str
    latex: str
    spans: tuple[tuple[int, int], ...]
    occurrence: Occurrence
    reading: str


def as_table(rows: Iterable[TableRow]) -> str:
    lines = ["<tr><th>score</th><th>match</th><th>formula</th><th>where</th></tr>"]
    for score, match, latex, spans, occurrence, reading in rows:
        formula = to_mathml(latex, spans) or f"<code>{escape(latex)}</code>"
        formula = formula.replace(' class="matched">', f' style="{_MARK}">')
        where = escape(occurrence.title or occurrence.id)
        where = f'<a href="{escape(occurrence.url)}">{where}</a>' if is_link(occurrence.url) else where
        where += f", p. {occurrence.page}" * bool(occurrence.page) + _passage(occurrence)
        match += f"<br><small>as {escape(reading)}</small>" if reading else ""
        lines.append(f"<tr><td>{score:.3f}</td><td>{match}</td><td>{formula}</td><td>{where}</td></tr>")
    # A notebook would otherwise typeset any dollars in a title.
    return f'<table class="tex2jax_ignore mathjax_ignore">{"".join(lines)}</table>'


def _passage(occurrence: Occurrence) -> str:
    """The heading, if the title does not end with it, and a line of the passage."""
    heading = occurrence.position.heading
    html = "" if occurrence.title.endswith(heading) else f" · {escape(heading)}"
    if found := excerpt(occurrence, _EXCERPT):
        before, math, after = map(escape, found)
        html += f"<br><small>{before}<b>{math}</b>{after}</small>"
    return html
