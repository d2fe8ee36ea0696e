"""The routes that search and parse."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from ...encoders.optree import is_mathml, parse_searchable
from ..rendering import to_mathml
from ..search.syntax import read_query
from .answers import Found, Hits, Parsed, Reading
from .served import Served

MOST_HITS, _MOST_OCCURRENCES = 1000, 100

_Syntax = Annotated[Literal["auto", "latex", "typed", "words"], Query(description="How to read `q`.")]

router = APIRouter()


@router.get("/api/search", response_model_exclude_unset=True)
def search(
    index: Served,
    q: Annotated[str, Query(description="A formula, or whatever `syntax` allows. `?a` is a wildcard.")] = "",
    syntax: _Syntax = "latex",
    text: Annotated[str, Query(description="Words of a title or of the text around a formula.")] = "",
    k: Annotated[int, Query(ge=1, le=MOST_HITS)] = 10,
    offset: Annotated[int | None, Query(ge=0, description="Pages agree over the first 1,000 hits.")] = None,
    weight: Annotated[float | None, Query(ge=0, le=1, description="The vectors' share of the score.")] = None,
    match: Annotated[
        list[str] | None, Query(description="exact, renamed, equivalent, contains, part or similar.")
    ] = None,
    occurrences: Annotated[int, Query(ge=1, le=_MOST_OCCURRENCES, description="To list for each hit.")] = 10,
) -> Hits:
    """The best formulas for a query, for some words, or for both."""
    hits = index.search(
        q, k, weight, syntax=syntax, text=text, match=match or (), occurrences=occurrences, offset=offset
    )
    found = [Found(**hit.to_dict(), mathml=to_mathml(hit.latex, hit.spans)) for hit in hits]
    return Hits(query=q, text=text, reading=Reading(**read_query(q, syntax).to_dict()), hits=found)


@router.get("/api/parse")
def parse(q: Annotated[str, Query(description="A formula.")], syntax: _Syntax = "latex") -> Parsed:
    """A formula's operator tree, its canonical LaTeX, and how it looks. Words give an empty tree."""
    read = read_query(q, syntax)
    if not read.formulas or (read.either and read.syntax == "words"):
        return Parsed(tree={}, latex="", warnings=[], mathml=None)
    q = read.formulas[0][0]
    parsed = parse_searchable(q)
    mathml = to_mathml(parsed.latex if is_mathml(q) else q)
    return Parsed(tree=parsed.tree.to_dict(), latex=parsed.latex, warnings=parsed.warnings, mathml=mathml)
