"""Give each of the user's fields a type when it is first met, and hold later values to it."""

from collections import defaultdict
from collections.abc import Iterable

from ..values import FieldType, Scalar, Value, Values, common_type, fitted, items_of

MOST_FIELDS = 200  # in an index


class FieldTypes:
    def __init__(self, types: dict[str, FieldType]) -> None:
        self._types = types

    def learn(self, batch: Iterable[Values]) -> dict[str, FieldType]:
        """The new fields of a batch, as far as there is room. All their values there decide the type."""
        values: defaultdict[str, list[Scalar]] = defaultdict(list)
        for fields in batch:
            for name, value in fields.items():
                if name not in self._types:
                    values[name] += items_of(value)
        new = {name: common_type(values[name]) for name in list(values)[: MOST_FIELDS - len(self._types)]}
        self._types |= new
        return new

    def fit(self, fields: Values) -> tuple[dict[str, Value], list[str]]:
        """The fields that fit their types, and what is wrong with each of the others."""
        good, faults = {}, []
        for name, value in fields.items():
            try:
                if name not in self._types:
                    raise ValueError(
                        f"the field {name!r} is one more than the {MOST_FIELDS} that an index can have"
                    )
                if (typed := fitted(name, value, self._types[name])) is not None:
                    good[name] = typed
            except ValueError as error:
                faults.append(str(error))
        return good, faults
