"""Runs, in TREC's format and as ARQMath submissions."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple
from urllib.parse import unquote

from ..errors import ForteError
from .lines import FilePath, escape, read_columns, write_lines
from .topics import ARQMATH_TOPIC

RunFormat = Literal["trec", "arqmath"]

SUBMISSION_DEPTH = 1000

_COLUMNS = {
    "trec": ("topic", "Q0", "id", "rank", "score", "run name"),
    "arqmath": ("topic", "formula id", "post id", "rank", "score", "run name"),
}
_HEADINGS = {"score", "sim", "similarity", "relevancescore"}
_MAX_SCORE = 1e38  # Just inside a 32-bit float.


class Ranked(NamedTuple):
    """One row of a run."""

    topic: str
    id: str
    score: float
    post_id: str = ""


class VisualRun(NamedTuple):
    """A submission by visual id. A formula that the index lacks has an empty id, which no judgment has."""

    rows: list[Ranked]
    warnings: list[str]


def write_run(path: FilePath, rows: Iterable[Ranked], *, format: RunFormat, name: str) -> int:
    """Write rows that come best first within each topic, and count them. A failure leaves the file as it was.

    An id that a topic has listed already is left out, since trec_eval refuses such a run.
    """
    if not name or escape(name) != name:
        raise ForteError(f"the run name {name!r} must be one word, with no whitespace or control characters")
    return write_lines(path, _lines(rows, format, name))


def read_run(path: FilePath, format: RunFormat) -> list[Ranked]:
    """The rows of a run, in the file's order. Of a submission, `id` is the formula id."""
    table = list(read_columns(path, _COLUMNS[format], "score", _HEADINGS))
    if not table:
        raise ForteError(f"{path}: the run has no rows")
    place, rows = f"{path}:{table[0][0]}", [cells for _, cells, _ in table]
    if format == "trec":
        if _is_submission(rows):
            raise ForteError(
                f"{place}: this looks like an ARQMath submission, with formula and post ids; "
                "pass --format arqmath, or write Q0 in the second column if it is a TREC run"
            )
        return [Ranked(cells[0], cells[2], score) for _, cells, score in table]
    if _is_trec(rows):
        raise ForteError(
            f"{place}: the second column holds no formula ids; for a TREC run pass --format trec"
        )
    return [Ranked(cells[0], cells[1], score, cells[2]) for _, cells, score in table]


def to_visual_ids(rows: Iterable[Ranked], lookup: Callable[[Sequence[str]], Mapping[str, str]]) -> VisualRun:
    """Keep each topic's best formula of each visual id, under that id.

    `lookup` is called once. It maps formula ids to visual ids, and omits those it does not know.
    """
    rows = sorted(rows, key=lambda row: (row.topic, -row.score))
    ids = {row.id for row in rows}
    known = lookup(sorted(ids | {unquote(id) for id in ids}))
    visual = {id: known.get(id) or known.get(unquote(id)) or "" for id in ids}
    best: dict[tuple[str, str, str], Ranked] = {}
    for row in rows:
        visual_id = visual[row.id]
        best.setdefault((row.topic, visual_id, "" if visual_id else row.id), row._replace(id=visual_id))
    warnings = []
    if unknown := sorted(id for id in ids if not visual[id]):
        warnings.append(
            f"the index has no visual id for {len(unknown):,} of {len(ids):,} formula ids, "
            f"such as {unknown[0]}; they count as unjudged"
        )
    return VisualRun(list(best.values()), warnings)


def _lines(rows: Iterable[Ranked], format: RunFormat, name: str) -> Iterator[str]:
    listed: dict[str, set[str]] = defaultdict(set)
    scores: dict[str, float] = {}
    for row in rows:
        topic, id = escape(row.topic), escape(row.id)
        if not topic or not id:
            raise ForteError(f"a row needs a topic and an id, and has {row.topic!r} and {row.id!r}")
        if not abs(row.score) <= _MAX_SCORE:
            raise ForteError(f"topic {topic}: the score {row.score} of {id} cannot be written in a run")
        if id in listed[topic]:
            continue
        listed[topic].add(id)
        rank = len(listed[topic])
        score = scores[topic] = _below(scores.get(topic, math.inf), float(row.score))
        if format == "trec":
            yield f"{topic} Q0 {id} {rank} {score:.6f} {name}"
        elif not row.post_id:
            raise ForteError(f"{id} has no post id for --format arqmath; index ARQMath, or use --format trec")
        elif rank > SUBMISSION_DEPTH:
            raise ForteError(f"topic {topic}: a submission has at most {SUBMISSION_DEPTH:,} rows; lower -k")
        else:
            yield f"{topic}\t{id}\t{escape(row.post_id)}\t{rank}\t{score:.6f}\t{name}"


def _below(previous: float, score: float) -> float:
    """The score to six places, lowered until a 32-bit float, which trec_eval uses, tells it from the last."""
    if previous < math.inf:
        score = min(score, previous - 1e-6 * max(1.0, abs(previous)))
    return round(score, 6) + 0.0  # The sum turns -0.0 into 0.0.


def _is_submission(rows: list[list[str]]) -> bool:
    """Post ids and visual ids are both numbers, so a submission read as a TREC run would score by chance."""
    numeric = all(ARQMATH_TOPIC.fullmatch(row[0]) and (row[1] + row[2]).isdecimal() for row in rows)
    # TREC runs fill the second column with 0, 1 or the topic's number as well as with Q0.
    return numeric and any(row[1] not in ("0", "1", row[0].removeprefix("B.")) for row in rows)


def _is_trec(rows: list[list[str]]) -> bool:
    """A formula lies in one post, so a second column that is constant over a topic's posts is no id."""
    topics = len({row[0] for row in rows})
    constant = len({(row[0], row[1]) for row in rows}) == topics < len({(row[0], row[2]) for row in rows})
    return constant or rows[0][1].upper() == "Q0"
