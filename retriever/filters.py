"""Filters on documents' fields and source paths: read from what a user writes, then typed for one index.

Every value becomes text first, so a mapping and the strings of the command line cannot differ in meaning.
"""

import os
import re
from calendar import monthrange
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import zip_longest
from numbers import Real
from typing import Any, NamedTuple, TypeAlias
from uuid import UUID

import numpy as np

from ..errors import QueryError
from .source_paths import inside, source_names
from .values import LONGEST_VALUE, FieldType, stored

SOURCE = "source"
MOST_VALUES, MOST_RANGES = 10_000, 250  # in one filter. A cluster takes each range as one of 1,024 clauses.

_WRITTEN = re.compile(r"([^=<>]*[^=<>!])(!=|>=|<=|>|<|=)(?!=)(.+)", re.DOTALL)
_SIGNS = {"gte": ">=", "gt": ">", "lte": "<=", "lt": "<", "ne": "!="}  # by their names in a mapping
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_PERIOD = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?", re.ASCII)
_DAY = 86_400_000  # milliseconds

Where: TypeAlias = "Filter | Mapping[str, Any] | str | Iterable[str] | None"


class Range(NamedTuple):
    """The stored values between two bounds. None leaves an end open."""

    low: Any = None
    high: Any = None
    with_low: bool = True
    with_high: bool = True


class Condition(NamedTuple):
    """A document meets it if a value of its field is one of `values`, or lies in one of `ranges`."""

    field: str | None  # None for the path of the document's source
    type: FieldType
    values: tuple[Any, ...]  # A date is always a range.
    ranges: tuple[Range, ...]


class Clause(NamedTuple):
    """It keeps the documents that meet any of its conditions or, if it is negated, none of them."""

    conditions: tuple[Condition, ...]
    negated: bool


class _Bound(NamedTuple):
    text: str
    included: bool


class _Demand(NamedTuple):
    """A clause whose field has no type yet."""

    field: str
    values: tuple[str, ...] = ()
    bounds: tuple[tuple[_Bound | None, _Bound | None], ...] = ()  # pairs of a lower and an upper one
    negated: bool = False
    apart: bool = False  # the bounds were given one by one, so those that enclose nothing are alternatives


@dataclass(frozen=True)
class Filter:
    """Which documents a search may see. It is false if it was given nothing, and so keeps them all."""

    _demands: tuple[_Demand, ...] = ()

    @classmethod
    def of(cls, where: Where) -> "Filter":
        """From a mapping such as `{"year": {"gte": 2020}}`, or from strings such as `year>=2020`."""
        if where is None or isinstance(where, Filter):
            return where or cls()
        return cls(tuple(_from_mapping(where) if isinstance(where, Mapping) else _from_strings(where)))

    def __bool__(self) -> bool:
        return bool(self._demands)

    def resolved(self, types: Mapping[str, FieldType], *, hint: bool = True) -> tuple[Clause, ...]:
        """The clauses that a document must all pass, in an index whose fields have these types.

        Without `hint`, an error does not list the fields, since some may belong to hidden documents.
        """
        for field in (demand.field for demand in self._demands if demand.field not in {SOURCE, *types}):
            choices = f"; choose from {', '.join(sorted({SOURCE, *types})):.400}" * hint
            raise QueryError(f"the index has no field {field!r:.80} to filter by{choices}")
        clauses = tuple(Clause(tuple(_conditions(demand, types)), demand.negated) for demand in self._demands)
        conditions = [condition for clause in clauses for condition in clause.conditions]
        if (
            sum(len(condition.values) for condition in conditions) > MOST_VALUES
            or sum(len(condition.ranges) + 1 for condition in conditions) > MOST_RANGES
        ):
            raise QueryError(
                f"the filter is too long: the limits are {MOST_VALUES:,} values, "
                f"and {MOST_RANGES} fields, ranges, dates and paths"
            )
        return clauses


def clauses_of(filters: Sequence[Filter], types: Mapping[str, FieldType]) -> tuple[Clause, ...]:
    """What a document must pass to be kept by all the filters. Stores are given nothing but this."""
    clauses: tuple[Clause, ...] = ()
    for filter in filters:
        clauses += filter.resolved(types, hint=not clauses)
    return clauses


def _from_strings(where: object) -> Iterator[_Demand]:
    if isinstance(where, bytes) or not isinstance(where, Iterable) or _is_scalar_array(where):
        raise QueryError("a filter must be a mapping of fields to values, or strings such as FIELD=VALUE")
    by_field: dict[str, list[tuple[str, object]]] = {}
    for text in [where] if isinstance(where, str) else where:
        found = _WRITTEN.fullmatch(text.strip()) if isinstance(text, str) else None
        if not found or found[3] == "=":
            raise QueryError(f"{text!r:.80} is not a filter; write FIELD=VALUE, or use != >= <= > or <")
        by_field.setdefault(found[1].strip(), []).append((found[2], found[3].strip()))
    for field, comparisons in by_field.items():
        yield from (demand._replace(apart=True) for demand in _demands(field, comparisons))


def _from_mapping(where: Mapping[str, Any]) -> Iterator[_Demand]:
    for field, wanted in where.items():
        if not isinstance(field, str):
            raise QueryError(f"a filter names its fields by strings, not by {field!r:.80}")
        if not isinstance(wanted, Mapping):
            yield _Demand(field, tuple(_text(field, value) for value in _listed(wanted)))
        elif not wanted or wanted.keys() - _SIGNS:
            raise QueryError(f"the filter on {field!r:.80} must have keys among {', '.join(_SIGNS)}")
        elif wanted.keys() >= {"gt", "gte"} or wanted.keys() >= {"lt", "lte"}:
            raise QueryError(f"the filter on {field!r:.80} has two bounds at one end")
        else:
            yield from _demands(field, [(_SIGNS[name], wanted[name]) for name in wanted if name != "ne"])
            if "ne" in wanted:
                yield _Demand(
                    field, tuple(_text(field, value) for value in _listed(wanted["ne"])), negated=True
                )


def _listed(wanted: object) -> Iterable[object]:
    is_single = isinstance(wanted, str | bytes) or _is_scalar_array(wanted)
    return wanted if isinstance(wanted, Iterable) and not is_single else [wanted]


def _is_scalar_array(value: object) -> bool:
    """It claims to be iterable, and is not."""
    return isinstance(value, np.ndarray) and not value.ndim


def _demands(field: str, comparisons: Iterable[tuple[str, object]]) -> Iterator[_Demand]:
    """Each comparison is a sign and a value. The first lower bound goes with the first upper, and so on."""
    texts = [(sign, _text(field, value)) for sign, value in comparisons]
    equal, unequal = (tuple(text for sign, text in texts if sign == wanted) for wanted in ("=", "!="))
    lower, upper = ([_Bound(text, "=" in sign) for sign, text in texts if wanted in sign] for wanted in "><")
    if equal or lower or upper:
        yield _Demand(field, equal, tuple(zip_longest(lower, upper)))
    if unequal:
        yield _Demand(field, unequal, negated=True)


def _text(field: str, value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, str):
        text = str.__str__(value)  # A member of an enumeration would print its name.
    elif isinstance(value, Real | Decimal | UUID | os.PathLike | np.datetime64) and value == value:
        text = os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)
    else:
        raise QueryError(f"a filter compares {field!r:.80} with strings, numbers, dates or booleans")
    if field != SOURCE and (len(text) > LONGEST_VALUE or _UNSTORABLE.search(text)):
        raise QueryError(
            f"a filter's value for {field!r:.80} must be valid text of at most {LONGEST_VALUE:,} characters"
        )
    return text


def _conditions(demand: _Demand, types: Mapping[str, FieldType]) -> Iterator[Condition]:
    if demand.field != SOURCE:
        yield _on_field(demand, types[demand.field])
        return
    if demand.bounds or "" in demand.values:
        raise QueryError("a filter on the source takes the path of a file or folder, and no range")
    paths = tuple(name for path in demand.values for name in source_names(path))
    yield Condition(
        None, "string", paths, tuple(Range(folder, folder + "\U0010ffff") for folder in map(inside, paths))
    )
    if types.get(SOURCE) == "string":  # Records may have a field of that name too.
        yield Condition(SOURCE, "string", paths, ())


def _on_field(demand: _Demand, kind: FieldType) -> Condition:
    def span(text: str) -> Range:
        try:
            return _span(text, kind)
        except (ValueError, OverflowError):
            raise QueryError(
                f"the field {demand.field!r} holds {kind}s, and {text!r:.80} is not one"
            ) from None

    if kind == "boolean" and demand.bounds:
        raise QueryError(f"the field {demand.field!r} is true or false, so it has no range")
    spans = [span(text) for text in demand.values]
    values, ranges = ([], spans) if kind == "date" else ([only.low for only in spans], [])
    for lower, upper in demand.bounds:
        bounded = Range()
        if lower:
            bounded = bounded._replace(low=span(lower.text)[not lower.included], with_low=lower.included)
        if upper:
            bounded = bounded._replace(high=span(upper.text)[upper.included], with_high=upper.included)
        if demand.apart and lower and upper and _faces_outward(bounded):
            ranges += [bounded._replace(high=None), bounded._replace(low=None)]
        else:
            ranges.append(bounded)
    return Condition(demand.field, kind, tuple(values), tuple(ranges))


def _faces_outward(bounded: Range) -> bool:
    return bool(
        bounded.low > bounded.high
        or (bounded.low == bounded.high and not bounded.with_low and not bounded.with_high)
    )


def _span(text: str, kind: FieldType) -> Range:
    """The first and last stored value that the text stands for. A year, month or day is all of its time."""
    if kind == "date" and (period := _PERIOD.fullmatch(text)):
        year, month, day = period.groups()
        first = date(int(year), int(month or 1), int(day or 1))
        last = first.replace(month=int(month or 12))
        last = last.replace(day=int(day or monthrange(last.year, last.month)[1]))
        start: Any = stored(first.isoformat(), kind)
        return Range(start, start + ((last - first).days + 1) * _DAY - 1)
    return Range(stored(text, kind), stored(text, kind))
