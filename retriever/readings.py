"""What a text may stand for: a number, a date or a boolean, as programs and spreadsheets write them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Literal, NamedTuple

FieldType = Literal["string", "number", "date", "boolean"]
# The decimal mark, or the order of a date's parts. `1,000` and `01/02/2018` depend on it.
Convention = Literal["point", "comma", "day first", "month first", "any"]

NUMBER = re.compile(r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d.*)?")

_LONGEST = 60  # characters in a number or a date
_GAPS = frozenset(
    [
        *("", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "unknown", "missing", "tbd", "\\n"),
        *("?", "??", "???", "-", "--", "–", "—", ".", "#n/a", "#div/0!", "#value!", "#ref!", "#num!"),
    ]
)
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2}([, '’\xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*+(?:\.[0-9]*+)?")
_SWAPPED = str.maketrans(",.", ".,")
_DATE = re.compile(
    r"""(?: (?P<numeric>[0-9]{1,2}([-/.])[0-9]{1,2}\2[0-9]{4})
          | [0-9]{4}([-/.])[0-9]{1,2}\3[0-9]{1,2}
          | [0-9]{1,2}[- ][a-z]{3,9}[- ][0-9]{4}
          | [a-z]{3,9}\.?[ ][0-9]{1,2},?[ ][0-9]{4} )
        (?P<time>,?[ ][0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?:[ ]?[ap]m)?)?""",
    re.VERBOSE | re.IGNORECASE,
)


class Readings(NamedTuple):
    type: FieldType
    # The text as JSON or ISO 8601 has it, under each convention by which it can be read.
    texts: Mapping[Convention, str]

    @property
    def plain(self) -> str | None:
        """The one meaning, unless that depends on the convention."""
        meanings = set(self.texts.values())
        return meanings.pop() if len(meanings) == 1 else None


def is_gap(text: str) -> bool:
    """Whether it says that there is no value, in a field that does not hold strings."""
    return text.strip().lower() in _GAPS


def readings(text: str) -> Readings:
    text = text.strip()
    if text.lower() in ("true", "false"):
        return Readings("boolean", {"any": text})
    if len(text) <= _LONGEST:
        if numbers := _numbers(text.replace("−", "-")):
            return Readings("number", numbers)
        if dates := _dates(text):
            return Readings("date", dates)
    return Readings("string", {})


def _numbers(text: str) -> dict[Convention, str]:
    found: dict[Convention, str] = {}
    spellings: dict[Convention, str] = {"point": text, "comma": text.translate(_SWAPPED)}
    for convention, spelling in spellings.items():
        if NUMBER.fullmatch(spelling):
            found[convention] = spelling
        elif grouped := _GROUPED.fullmatch(spelling):
            found[convention] = spelling.replace(grouped[1], "")
    return found


def _dates(text: str) -> dict[Convention, str]:
    if ISO_DATE.fullmatch(text):
        with suppress(ValueError):
            datetime.fromisoformat(text)
            return {"any": text}
    if not (written := _DATE.fullmatch(text)):
        return {}
    from dateutil.parser import parse  # Searching need not wait for it.

    orders: list[Convention] = ["any"]
    if written["numeric"]:
        orders = ["day first"] if written[2] == "." else ["day first", "month first"]
    found: dict[Convention, str] = {}
    for order in orders:
        with suppress(ValueError, OverflowError):
            moment = parse(text, dayfirst=order == "day first")
            # Where the order that it is given cannot be right, dateutil takes the other.
            first = moment.day if order == "day first" else moment.month
            if order == "any" or first == int(text.partition(written[2])[0]):
                found[order] = (moment if written["time"] else moment.date()).isoformat()
    return found
