"""What the command line prints. Text from formulas and files is always shown as text, never as markup."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING, Any, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column, Table
from rich.text import Text
from rich.tree import Tree

from .encoders.optree import Kind, Node, is_mathml, parse
from .retriever.records import BadRow, Hit, Occurrence

if TYPE_CHECKING:
    from .eval.measures import Evaluation
    from .retriever.index import Info
    from .retriever.sources import Sources

T = TypeVar("T")

_COLOURS = {Kind.NUMBER: "cyan", Kind.FUNCTION: "bold", Kind.VARIABLE: "green", Kind.TEXT: "yellow"}
_LOG_SECONDS = 30
_UNBOUNDED = 100_000  # the width of output that goes to a file or a pipe


def visible(text: object) -> str:
    """One line, with anything that a terminal would obey spelled out."""
    line = " ".join(str(text).split())
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in line)


def note(message: object) -> None:
    print(visible(message), file=sys.stderr)


def warn(message: object) -> None:
    note(f"warning: {message}")


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def hit_json(hit: Hit) -> dict[str, Any]:
    occurrences = [{name: value for name, value in row._asdict().items() if value} for row in hit.occurrences]
    return hit._asdict() | {"occurrences": occurrences}


def evaluation_json(run: str, evaluation: "Evaluation", *, per_topic: bool) -> dict[str, Any]:
    return {"run": run, "measures": evaluation.measures} | (
        {"per_topic": evaluation.per_topic} if per_topic else {}
    )


def show_hits(hits: Sequence[Hit]) -> None:
    table = _table(
        _number("#"), _number("score"), Column("match", no_wrap=True), _prose("formula"), _prose("where")
    )
    for rank, hit in enumerate(hits, 1):
        formula = parse(hit.formula).latex if is_mathml(hit.formula) else hit.formula
        others = f" (+{hit.occurrence_count - 1:,} more)" if hit.occurrence_count > 1 else ""
        _add(table, rank, f"{hit.score:.3f}", hit.match, formula, _place(hit.occurrences[0]) + others)
    _print(table)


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


def show_evaluations(evaluations: Mapping[str, "Evaluation"], *, per_topic: bool) -> None:
    names = list(next(iter(evaluations.values())).measures)
    if not per_topic:
        table = _table("measure", *(_number(Text(visible(run))) for run in evaluations))
        for name in names:
            _add(table, name, *(f"{evaluation.measures[name]:.4f}" for evaluation in evaluations.values()))
        return _print(table)
    table = _table("run", "topic", *map(_number, names))
    for run, evaluation in evaluations.items():
        for topic, measures in [*evaluation.per_topic.items(), ("all", evaluation.measures)]:
            _add(table, run, topic, *(f"{measures[name]:.4f}" for name in names))
    return _print(table, fit=False)


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[int, str], None]]:
    """A bar on a terminal, and a line now and then in a log. Call it with the amount done and a remark."""
    columns = (
        TextColumn(title),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}"),
    )
    console = Console(stderr=True)
    logged = monotonic()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=total)

        def update(done: int, remark: str) -> None:
            nonlocal logged
            bar.update(task, completed=done, description=remark)
            if not console.is_terminal and monotonic() - logged > _LOG_SECONDS:
                logged = monotonic()
                note(f"{title} {done / max(total, 1):.0%} {remark}")

        yield update


def track(title: str, items: Sequence[T]) -> Iterator[T]:
    with progress(title, len(items)) as update:
        for done, item in enumerate(items):
            update(done, f"{done:,} of {len(items):,}")
            yield item


def track_sources(title: str, sources: "Sources") -> Iterator[Occurrence | BadRow]:
    with progress(title, sources.total_bytes) as update:
        for count, row in enumerate(sources):
            if count % 500 == 0:
                update(sources.done_bytes, f"{count:,} rows")
            yield row


def _place(occurrence: Occurrence) -> str:
    return occurrence.title or occurrence.url or occurrence.id


def _number(header: str | Text) -> Column:
    return Column(header, justify="right", overflow="fold")


def _prose(header: str) -> Column:
    return Column(header, overflow="fold")


def _table(*columns: Column | str) -> Table:
    return Table(*columns, box=None, pad_edge=False)


def _add(table: Table, *cells: object) -> None:
    table.add_row(*(Text(visible(cell)) for cell in cells))


def _print(table: Table, *, fit: bool = True) -> None:
    console = Console(width=None if fit and sys.stdout.isatty() else _UNBOUNDED)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))
