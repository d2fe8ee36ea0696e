"""Give each of the user's fields a type when it is first met, and hold later values to it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..values import FieldType, Nested, Scalar, Value, Values, common_type, fitted, items_of

MOST_FIELDS = 200  # in an index


class FieldTypes:
    """A name is that of values or of objects, never both: `secret!=true` would miss what an object holds."""

    def __init__(self, types: dict[str, FieldType]) -> None:
        self._types = types
        self._spellings = {name.casefold(): name for name in types}  # the names of fields, in lower case

    def learn(self, batch: Iterable[Values]) -> dict[str, FieldType]:
        """The new fields of a batch, as far as there is room. All their values there decide the type."""
        values: defaultdict[str, list[Scalar]] = defaultdict(list)
        dotted: set[str] = set()  # A table may have the columns `price` and `price.usd`.
        for fields in batch:
            for name, value in self._respelled(fields):
                self._spellings.setdefault(name.casefold(), str(name))
                if "." in name and not isinstance(name, Nested):
                    dotted.add(name)
                if name not in self._types:
                    values[name] += items_of(value)
        new: dict[str, FieldType] = {}
        objects = {outer for name in self._types.keys() - dotted for outer in _outer_names(name)}
        for name, given in values.items():
            if len(self._types) < MOST_FIELDS and name not in objects and not self._holder(name):
                new[str(name)] = self._types[str(name)] = common_type(given)
                objects.update(() if name in dotted else _outer_names(name))
        return new

    def fit(self, fields: Values) -> tuple[dict[str, Value], list[str]]:
        """The fields that fit their types, and what is wrong with each of the others."""
        good, faults = {}, []
        for name, value in self._respelled(fields):
            try:
                if (typed := self._fitted(name, value)) is not None:
                    good[str(name)] = typed
            except ValueError as error:
                faults.append(str(error))
        return good, faults

    def _respelled(self, fields: Values) -> Iterator[tuple[str, Value]]:
        """`Secret` is the field `secret`, unless a row has had both. `N` and `n` are always two."""
        for name, value in fields.items():
            known = self._spellings.get(name.casefold(), name)
            is_own = name in self._types or known in fields or len(name) == 1
            yield name if is_own else known, value

    def _fitted(self, name: str, value: Value) -> Value | None:
        if holder := self._holder(name):
            raise ValueError(f"the field {holder!r} holds {self._types[holder]}s in this index, not objects")
        if name in self._types:
            return fitted(name, value, self._types[name])
        if not any(name in _outer_names(other) for other in self._types):
            raise ValueError(f"the field {name!r} is one more than the {MOST_FIELDS} that an index can have")
        if value != []:  # That may be a list of objects.
            raise ValueError(f"the field {name!r} holds objects in this index, and {value!r:.40} is not one")
        return None

    def _holder(self, name: str) -> str | None:
        """The field of plain values, if any, under whose name this one was given inside an object."""
        outer = _outer_names(name) if isinstance(name, Nested) else ()
        return next((field for field in outer if field in self._types), None)


def _outer_names(name: str) -> Iterator[str]:
    """`a` and `a.b`, for `a.b.c`."""
    return (name[:at] for at, letter in enumerate(name) if letter == ".")
