"""Commands that take a formula."""

import atexit
import gc
from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from ..errors import ForteError
from .options import AsJson, Device, Location, Weight, open_index


def search(
    query: Annotated[str, Argument(help="A formula in LaTeX or MathML. ?a is a wildcard.")] = "",
    text: Annotated[str, Option(help="Words of the formula's name, title or surrounding text.")] = "",
    match: Annotated[
        list[str] | None, Option(help="Keep only exact, renamed, contains, part or similar. May be repeated.")
    ] = None,
    k: Annotated[int, Option("-k", help="How many formulas to list.")] = 10,
    weight: Weight = None,
    occurrences: Annotated[int, Option(help="How many occurrences of each formula the JSON lists.")] = 100,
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
    from ..retriever.search.options import choose_options

    atexit.register(gc.freeze)  # A last search for cycles would take longer than the search for formulas.
    choose_options(k, text, match or (), occurrences)  # A mistake is refused before a sample is built.
    if explain_query and (text or match):
        raise ForteError(
            "--explain-query shows the request for a formula alone; leave out --text and --match"
        )
    warnings = parse_searchable(query).warnings if query.strip() or not text.strip() else []
    with open_index(location, device, or_sample=True) as opened:
        if explain_query:
            return console.show_request(opened.explain_query(query, k, weight), as_json=as_json)
        hits = opened.search(query, k, weight, text=text, match=match or (), occurrences=occurrences)
    for warning in warnings:
        console.warn(warning)
    if as_json:
        words = {"text": text} if text else {}
        console.show_json({"query": query, **words, "hits": [hit.to_dict() for hit in hits]})
    elif hits:
        console.show_hits(hits)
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


def serve(
    host: Annotated[str, Option(help="The address to listen on. There is no log-in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8000,
    location: Location = None,
    device: Device = "auto",
) -> None:
    """Serve a search page and a JSON API."""
    from .. import console
    from ..retriever.web import app as web

    with open_index(location, device, or_sample=True) as opened, suppress(KeyboardInterrupt):
        web.serve(
            opened,
            host,
            port,
            lambda url: console.note(f"Serving {url} (API at {url}docs). Ctrl-C stops it."),
        )
