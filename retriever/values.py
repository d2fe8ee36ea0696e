"""The values of the user's own fields: their types, and the form in which filters compare them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Literal

import numpy as np

FieldType = Literal["string", "number", "date", "boolean"]
Scalar = str | int | float | bool  # A date is a string in ISO 8601.
Value = Scalar | list[Scalar]
Values = Mapping[str, Value]  # by the name of the field

LONGEST_VALUE = 1000  # characters; a longer string is stored, but no filter finds it
_LONGEST_NAME, _MOST_ITEMS = 100, 10_000
_EXACT = 1 << 53  # Filters compare numbers as doubles.
_NAME = re.compile(r"[^=<>!\s](?:[^=<>!]*[^=<>!\s])?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d.*)?")
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_CODE = re.compile(r"0\d|\d{16}")  # digits that a number would not keep, as in a postcode or a long id
_BOOLEANS = {"true": True, "false": False}
_GAPS = frozenset(["na", "n/a", "#n/a", "nan", "nat", "null", "none", "-"])
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Cell(str):
    """The text of a table's cell, which stands for a value of whatever type its field has."""

    __slots__ = ()


def checked(name: object, value: object) -> Value | None:
    """A field's value as JSON holds it, or None if it is missing. A `ValueError` says what is wrong."""
    if not (isinstance(name, str) and len(name) <= _LONGEST_NAME and name.isprintable()):
        raise ValueError(f"a field's name must be printable text of at most {_LONGEST_NAME} characters")
    if not _NAME.fullmatch(name):
        raise ValueError(f"the field name {name!r} is empty, ends in a space, or holds one of = < > !")
    if isinstance(value, np.ndarray) and value.ndim == 1:
        value = list(value)
    if not isinstance(value, list | tuple | set | frozenset):
        return _scalar(name, value)
    if len(value) > _MOST_ITEMS:
        raise ValueError(f"the field {name!r} has more than {_MOST_ITEMS:,} items")
    items = [item for given in value if (item := _scalar(name, given)) is not None]
    return sorted(items, key=str) if isinstance(value, set | frozenset) else items


def _scalar(name: str, value: object) -> Scalar | None:
    if isinstance(value, np.datetime64):
        value = value.astype("datetime64[us]").item()
    if isinstance(value, str):
        if value.encode(errors="replace").decode() != value or "\0" in value:
            raise ValueError(f"the field {name!r} holds a NUL, or text that is not valid Unicode")
        return value if isinstance(value, Cell) else "".join([value, ""])
    if is_missing(value):
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Integral):
        if abs(int(value)) > _EXACT:
            raise ValueError(f"the field {name!r} holds an integer above 2^53; give it as a string")
        return int(value)
    if isinstance(value, Real | Decimal):
        if not math.isfinite(value):
            raise ValueError(f"the field {name!r} holds a number that is not finite")
        return float(value)
    raise ValueError(
        f"the field {name!r} holds a {type(value).__name__}; "
        "a field is a string, a number, a date, a boolean or a flat list of one of those"
    )


def is_missing(value: object) -> bool:
    """None, NaN, or what pandas has in an empty cell."""
    is_nan = isinstance(value, Real) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def items_of(value: Value) -> list[Scalar]:
    return value if isinstance(value, list) else [value]


def type_of(value: Scalar) -> FieldType:
    """The narrowest type that can hold the value."""
    if not isinstance(value, str):
        return "boolean" if isinstance(value, bool) else "number"
    tried: list[FieldType] = ["date"]
    if isinstance(value, Cell) and not _CODE.match(value):
        tried += ["boolean", "number"]
    for type in tried:
        with suppress(ValueError):
            stored(value, type)
            return type
    return "string"


def common_type(values: Iterable[Scalar]) -> FieldType:
    """The type of a new field with these values: the first one's, or string if the texts disagree."""
    given = [value for value in values if not _is_gap(value)]
    if given and not isinstance(given[0], str):
        return type_of(given[0])
    types = {type_of(value) for value in given if isinstance(value, str)}
    return types.pop() if len(types) == 1 else "string"


def fitted(name: str, value: Value, type: FieldType) -> Value | None:
    """The value for a field of this type, with its cells read. A `ValueError` says why it does not fit."""
    items: list[Scalar] = []
    for item in items_of(value):
        if type != "string" and _is_gap(item):
            continue
        if isinstance(item, str) and type == "string":
            items.append(str(item))
        elif (actual := type_of(item)) != type:
            shown = f"{item!r:.40} is {'not one' if actual == 'string' else f'a {actual}'}"
            raise ValueError(f"the field {name!r} holds {type}s in this index, and {shown}")
        elif isinstance(item, Cell):
            items.append(str(item) if type == "date" else stored(item, type))
        else:
            items.append(item)
    return items if isinstance(value, list) else next(iter(items), None)


def _is_gap(value: Scalar) -> bool:
    return isinstance(value, Cell) and value.lower() in _GAPS


def stored(value: Scalar, type: FieldType) -> Scalar:
    """What a filter compares, for a value or for its text. Raises `ValueError` if it is not of this type."""
    if not isinstance(value, str):
        if type_of(value) == type:
            return value
    elif type == "string":
        return str(value)
    elif type == "date":
        return milliseconds(value)
    elif type == "boolean" and value.lower() in _BOOLEANS:
        return _BOOLEANS[value.lower()]
    elif type == "number" and _NUMBER.fullmatch(value) and math.isfinite(number := float(value)):
        return int(number) if value.lstrip("+-").isdigit() and abs(number) <= _EXACT else number
    raise ValueError(f"{value!r:.40} is not a {type}")


def milliseconds(text: str) -> int:
    """The time since 1970 of a date in ISO 8601. One that names no zone is in UTC."""
    if not _DATE.fullmatch(text):
        raise ValueError(f"{text!r:.40} is not a date such as 2020-01-31 or 2020-01-31T18:30:00")
    moment = datetime.fromisoformat(text)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(milliseconds=1)


def filterable(fields: Values, types: Mapping[str, FieldType]) -> Iterator[tuple[str, Scalar]]:
    """Each field's name with each different value that a filter can find it by."""
    for name, value in fields.items():
        items = (item for item in items_of(value) if len(str(item)) <= LONGEST_VALUE)
        yield from dict.fromkeys((name, stored(item, types[name])) for item in items)


def usable(given: Iterable[tuple[object, object]]) -> dict[str, Value]:
    """The further columns of a row with a formula, less those that cannot be fields. They are ignored."""
    fields: dict[str, Value] = {}
    for name, value in given:
        with suppress(ValueError):
            field = checked(name, value)
            if field is not None and not (isinstance(field, str) and len(field) > LONGEST_VALUE):
                fields[str(name)] = field
    return fields
