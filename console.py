"""What the command line prints. Text from formulas and files is always shown as text, never as markup."""

import json
import os
import sys
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text
from rich.tree import Tree

from .encoders.optree import Kind, Node
from .retriever.records import Occurrence

if TYPE_CHECKING:
    from .retriever.info import Info
    from .retriever.search.hits import Hit

_COLOURS = {Kind.NUMBER: "cyan", Kind.FUNCTION: "bold", Kind.VARIABLE: "green", Kind.TEXT: "yellow"}
_MATCHED = "bold green"
_UNBOUNDED = 100_000  # the width of output that goes to a file or a pipe


def visible(text: object) -> str:
    """One line, with anything that a terminal would obey spelled out."""
    line = " ".join(str(text).split())
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)


def note(message: object) -> None:
    print(visible(message), file=sys.stderr)


def note_list(rows: Iterable[Sequence[str]]) -> None:
    """Indented lines of aligned cells, below a note."""
    cells = [[visible(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip(), file=sys.stderr)


def short_path(source: str) -> str:
    """A file's path from the current folder, or its whole path if that is shorter."""
    if not Path(source).is_absolute():
        return source
    try:
        return min(os.path.relpath(source), source, key=len)
    except (OSError, ValueError):  # The current folder is gone, or is on another drive.
        return source


def warn(message: object) -> None:
    note(f"warning: {message}")


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def show_hits(hits: Sequence["Hit"]) -> None:
    renamings = [", ".join(f"{old}→{new}" for old, new in hit.renaming.items()) for hit in hits]
    table = _table(
        _number("#"), _number("score"), Column("match", no_wrap=True), _prose("formula"), _prose("where")
    )
    if any(renamings):
        table.add_column("renaming", overflow="fold")
    for rank, (hit, renaming) in enumerate(zip(hits, renamings, strict=True), 1):
        others = f" (+{hit.occurrence_count - 1:,} more)" if hit.occurrence_count > 1 else ""
        cells = [rank, f"{hit.score:.3f}", hit.match, _highlighted(hit), _place(hit.occurrences[0]) + others]
        _add(table, *cells, *[renaming] * any(renamings))
    _print(table)


def _highlighted(hit: "Hit") -> Text:
    text, edges = Text(), [0, *(edge for span in hit.spans for edge in span), len(hit.latex)]
    for number, (start, end) in enumerate(pairwise(edges)):
        # The bars keep the spaces at a piece's ends.
        text.append(visible(f"|{hit.latex[start:end]}|")[1:-1], _MATCHED if number % 2 else None)
    return text


def show_request(lines: str, *, as_json: bool) -> None:
    """As it is sent, or its searches as one JSON array."""
    if as_json:
        show_json([json.loads(line) for line in lines.splitlines()[1::2]])
    else:
        print(lines, end="")


def show_tree(root: Node) -> None:
    def label(node: Node) -> Text:
        text = f'"{node.label}"' if node.kind is Kind.TEXT else node.label or "(nothing)"
        return Text(visible(text), _COLOURS.get(node.kind, ""))

    drawing = Tree(label(root))
    stack = [(root, drawing)]
    while stack:
        node, drawn = stack.pop()
        stack += [(child, drawn.add(label(child))) for child in node.children]
    Console(width=_UNBOUNDED).print(drawing)


def show_info(info: "Info") -> None:
    encoders = [
        f"{model.type} ({model.dimension} dimensions, {model.checksum[:12]})" for model in info.encoders
    ]
    facts = {
        "index": info.location,
        "formulas": f"{info.formulas:,}",
        "occurrences": f"{info.occurrences:,}",
        "size": f"{info.bytes / 1e6:,.1f} MB",
        "encoders": ", ".join(encoders) or "none",
        "weight": info.weight,
    }
    for name, value in facts.items():
        print(f"{name:<12} {visible(value)}")


def show_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, numbers: Container[int], fit: bool = True
) -> None:
    """Print a table whose columns at `numbers` are aligned right. With `fit`, cells fold to the terminal."""
    columns = [
        Column(Text(visible(title)), justify="right" if at in numbers else "left", overflow="fold")
        for at, title in enumerate(header)
    ]
    table = _table(*columns)
    for row in rows:
        _add(table, *row)
    _print(table, fit=fit)


def _place(occurrence: Occurrence) -> str:
    """A title, then the link or the file and line of a formula from a document."""
    named = occurrence.id.startswith(f"{Path(occurrence.source).name}@") and occurrence.document
    address = occurrence.url or (f"{Path(occurrence.source).name}:{occurrence.line}" if named else "")
    return ", ".join(filter(None, [occurrence.title, address])) or occurrence.id


def _number(header: str | Text) -> Column:
    return Column(header, justify="right", overflow="fold")


def _prose(header: str) -> Column:
    return Column(header, overflow="fold")


def _table(*columns: Column | str) -> Table:
    return Table(*columns, box=None, pad_edge=False)


def _add(table: Table, *cells: object) -> None:
    table.add_row(*(cell if isinstance(cell, Text) else Text(visible(cell)) for cell in cells))


def _print(table: Table, *, fit: bool = True) -> None:
    console = Console(width=None if fit and sys.stdout.isatty() else _UNBOUNDED)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
