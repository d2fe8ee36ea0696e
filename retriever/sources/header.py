"""Finding a table's header row, and with it the separator."""

import csv
import re
from collections.abc import Sequence
from typing import NamedTuple

from .columns import fold, locate
from .lines import Line

# Room for a title, a few notes and empty rows.
HEAD_LINES = 20
_LONGEST_HEADER = 100_000
# Keeps a headerless row whose id happens to be `equation` from passing for a header.
_MATHEMATICS = re.compile(r"[\\^=+]")


class Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    positions: dict[str, int]


def find_header(head: Sequence[Line], usual_separator: str) -> Header | None:
    """The line and separator that name a formula or a body, and the most other fields.

    Ties go to the earlier line, and to the usual separator when there is only one column.
    """
    candidates = []
    for number, text in head:
        if text is None or len(text) > _LONGEST_HEADER:
            continue
        for separator in dict.fromkeys(usual_separator + "\t,;"):
            cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            positions = locate(cells)
            if "body" in (folded := list(map(fold, cells))):
                positions["body"] = folded.index("body")
            if positions.keys() & {"formula", "body"} and (
                len(positions) > 1 or not _MATHEMATICS.search(text)
            ):
                candidates.append(Header(number, separator, [cell.strip() for cell in cells], positions))
    return max(candidates, key=_evidence, default=None)


def _evidence(header: Header) -> tuple[int, int]:
    return len(header.positions), sum(map(bool, header.names))
