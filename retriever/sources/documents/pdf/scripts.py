"""Subscripts and superscripts, told by their size and their distance from the axis."""

from collections.abc import Sequence
from typing import NamedTuple

from .boxes import SMALLER, WORD, Box, from_left
from .joining import with_words
from .symbols import OPERATORS

_OFF_AXIS = 0.13
_INNER = 0.95  # The script of a script is smaller than this share of it.


class Atom(NamedTuple):
    """A box on a line with its scripts. Scripts that come before their base have an atom with no base."""

    base: Box | None
    lower: Sequence[Box] = ()
    upper: Sequence[Box] = ()

    @property
    def boxes(self) -> list[Box]:
        return [*filter(None, [self.base]), *self.lower, *self.upper]

    @property
    def symbol(self) -> str:
        return self.base.symbol if self.base else ""

    @property
    def is_word(self) -> bool:
        return self.base is not None and self.base.shape is WORD


def main_box(row: Sequence[Box]) -> Box:
    """The first box of a row's full size, which is no script."""
    size = max([box.size for box in row])
    return min((box for box in row if box.size >= SMALLER * size), key=lambda box: box.start)


def atoms_of(row: Sequence[Box]) -> list[tuple[float, Atom]]:
    """A row's atoms from the left, each with the gap before it in ems."""
    main, row = main_box(row), from_left(row)
    em, axis = main.size, main.axis
    levels = [box for box in row if not box.is_centred and box.size >= SMALLER * em]
    baseline = levels[0].baseline if levels and abs(levels[0].axis - axis) < _OFF_AXIS * em else main.baseline
    bases, scripts = list[Box](), list[Box]()
    for box in row:
        if box.is_centred:
            is_script = abs(box.axis - axis) > _OFF_AXIS * em * (1 if box.size < SMALLER * em else 2)
        elif box.size < SMALLER * em:
            # A subscript's own superscript may come back up to the baseline.
            is_inner = any(
                box.size < _INNER * one.size and box.start - one.end < 0.9 * em for one in scripts[-4:]
            )
            is_script = is_inner or abs(box.baseline - baseline) > 0.03 * em
        else:  # The smallest type has scripts of its own size.
            is_script = abs(box.baseline - baseline) > 0.14 * em and box.text not in "⋮⋱⋅"
        (scripts if is_script else bases).append(box)
    atoms: list[tuple[float, Atom]] = []
    end, taken = row[0].start, 0
    for base in [*with_words(bases), None]:
        group = []
        while taken < len(scripts) and (base is None or scripts[taken].start < base.start):
            group.append(scripts[taken])
            taken += 1
        for run in _runs(group, em):
            lower, upper = _sides(run, axis)
            last = atoms[-1][1] if atoms else None
            reach = 0.15 if last and (last.symbol in OPERATORS or last.is_word) else 0.25
            if last and run[0].start - end < reach * em and not (last.lower or last.upper):
                atoms[-1] = atoms[-1][0], Atom(last.base, lower, upper)
            else:
                atoms.append(((run[0].start - end) / em, Atom(None, lower, upper)))
            end = max(end, *(box.end + 0.05 * em for box in run))
        if base:
            atoms.append(((base.start - end) / em, Atom(base)))
            end = base.end
    return atoms


def _runs(scripts: list[Box], em: float) -> list[list[Box]]:
    runs: list[list[Box]] = []
    end = float("-inf")
    for box in scripts:
        if box.start - end > 0.65 * em:
            runs.append([])
        runs[-1].append(box)
        end = max(end, box.end)
    return runs


def _sides(scripts: list[Box], axis: float) -> tuple[list[Box], list[Box]]:
    """The lower and the upper. A script's own script goes with the nearer of those that it could follow."""
    sides: tuple[list[Box], list[Box]] = [], []
    size = max(box.size for box in scripts)
    for box in scripts:
        side = sides[box.axis > axis]
        if box.size < _INNER * size and not box.is_centred:
            open_sides = [
                one for one in sides if one and box.start - max(part.end for part in one) < 0.4 * size
            ]
            side = min(open_sides, key=lambda one: abs(one[0].axis - box.axis), default=side)
        side.append(box)
    return sides
