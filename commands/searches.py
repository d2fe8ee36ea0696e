"""Commands that take a formula."""

import atexit
import gc
from typing import Annotated, Literal

from typer import Argument, Option

from ..errors import ForteError
from .options import AsJson, Device, Location, VectorField, Weight, Where, Without, open_index


def search(
    query: Annotated[
        str,
        Argument(help="LaTeX, MathML, typed mathematics, words, or words with $formulas$. ?a is a wildcard."),
    ] = "",
    syntax: Annotated[
        Literal["auto", "latex", "typed", "words"], Option(help="How to read the query.")
    ] = "auto",
    text: Annotated[str, Option(help="Words of the formula's name, title or surrounding text.")] = "",
    match: Annotated[
        list[str] | None,
        Option(help="Keep only exact, renamed, equivalent, contains, part or similar. May be repeated."),
    ] = None,
    where: Where = None,
    k: Annotated[int, Option("-k", help="How many formulas to list.")] = 10,
    offset: Annotated[
        int | None, Option(help="Skip this many hits. Pages agree over the first 1,000.")
    ] = None,
    weight: Weight = None,
    without: Without = None,
    vector_field: VectorField = None,
    occurrences: Annotated[
        int | None, Option(help="How many occurrences of each formula to list.  [default: 1; 100 in JSON]")
    ] = None,
    explain_query: Annotated[
        bool, Option("--explain-query", help="Print the request to the server, not the hits.")
    ] = False,
    as_json: AsJson = False,
    location: Location = None,
    device: Device = "auto",
) -> None:
    """Find a formula, its parts, and the formulas that contain or resemble it."""
    from .. import console
    from ..encoders.optree import parse_searchable
    from ..retriever.filters import Filter
    from ..retriever.search.options import choose_options
    from ..retriever.search.syntax import read_query
    from .hits import show_hits

    atexit.register(gc.freeze)  # A last search for cycles would take longer than the search for formulas.
    if occurrences is None:
        occurrences = 100 if as_json else 1
    choose_options(
        k, text, match or (), occurrences, offset=offset
    )  # A mistake is refused before a sample is built.
    read, wanted = read_query(query, syntax), Filter.of(where)
    formulas = [readings[0] for readings in read.formulas if readings[0].strip() or not text.strip()]
    if explain_query and (text or match or where or len(formulas) != 1):
        raise ForteError(
            "--explain-query shows the request for a formula alone; leave out words, --match and --where"
        )
    warnings = [warning for formula in formulas for warning in parse_searchable(formula).warnings]
    with open_index(location, device, or_sample=True) as whole:
        opened = whole.ablated(without or (), vector_field=vector_field)
        if explain_query:
            return console.show_request(opened.explain_query(formulas[0], k, weight), as_json=as_json)
        hits = opened.search(
            query,
            k,
            weight,
            syntax=syntax,
            text=text,
            match=match or (),
            occurrences=occurrences,
            where=wanted,
            offset=offset,
        )
    if query.strip() and not as_json:
        console.note(f"{read.sentence}.")
    for warning in warnings:
        console.warn(warning)
    if as_json:
        words = {"text": text} if text else {}
        console.show_json(
            {"query": query, **words, "reading": read.to_dict(), "hits": [hit.to_dict() for hit in hits]}
        )
    elif hits:
        show_hits(hits)
    else:
        console.note("Nothing in the index matches.")


def parse(formula: Annotated[str, Argument(help="LaTeX or MathML.")], as_json: AsJson = False) -> None:
    """Draw a formula's operator tree."""
    from .. import console
    from ..encoders.optree import parse_searchable

    parsed = parse_searchable(formula)
    if as_json:
        console.show_json({"tree": parsed.tree.to_dict(), "latex": parsed.latex, "warnings": parsed.warnings})
        return
    console.show_tree(parsed.tree)
    for warning in parsed.warnings:
        console.warn(warning)
