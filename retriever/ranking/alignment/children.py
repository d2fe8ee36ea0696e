"""Pair the children of two nodes, given the score of each pair of subtrees."""

from typing import NamedTuple

from ....encoders.compiled import inner_kernel
from ....encoders.packing import Floats, Integers

WIDE = 256  # pairs of children, past which the best pair is no longer sought first


class Scratch(NamedTuple):
    """Room for the largest pairing. The answer is left in `partners`, at each child of the query's node."""

    ours: Integers
    theirs: Integers
    places: Integers  # the table's column for each of `theirs`
    partners: Integers
    grid: Floats


@inner_kernel
def list_children(node: int, ends: Integers, children: Integers) -> int:
    """Write them in `children`, and return how many there are."""
    count, child = 0, node + 1
    while child < ends[node]:
        children[count] = child
        count, child = count + 1, ends[child]
    return count


@inner_kernel
def in_any_order(table: Floats, rows: int, columns: int, scratch: Scratch) -> float:
    """Greedily: the best pair first or, among very many, each of the query's children in turn."""
    ours, theirs, places, partners, _ = scratch
    for row in range(rows):
        partners[ours[row]] = -1
    total, wide = 0.0, rows * columns > WIDE
    for turn in range(rows):
        best, chosen, taken = 0.0, -1, -1
        for row in range(turn if wide else 0, turn + 1 if wide else rows):
            if partners[ours[row]] < 0:
                # Ties go to the child in the same position, which keeps letters in their written order.
                start = min(row, columns)
                for step in range(start, start + columns):
                    column = step - columns if step >= columns else step
                    if theirs[column] >= 0 and table[ours[row], places[column]] > best:
                        best, chosen, taken = table[ours[row], places[column]], row, column
        if chosen >= 0:
            partners[ours[chosen]], theirs[taken] = theirs[taken], -1
            total += best
        elif not wide:
            break
    return total


@inner_kernel
def in_order(table: Floats, rows: int, columns: int, scratch: Scratch) -> float:
    """Pair the children in their order, as the common subsequence with the highest total score."""
    ours, theirs, places, partners, grid = scratch
    width = columns + 1
    for row in range(rows, -1, -1):
        for column in range(columns, -1, -1):
            cell, best = row * width + column, 0.0
            if row < rows and column < columns:
                paired = table[ours[row], places[column]] + grid[cell + width + 1]
                best = max(paired, grid[cell + width], grid[cell + 1])
            grid[cell] = best
    column = 0
    for row in range(rows):
        partners[ours[row]] = -1
        while column < columns:
            cell, score = row * width + column, table[ours[row], places[column]]
            if score > 0 and grid[cell] == score + grid[cell + width + 1]:
                partners[ours[row]] = theirs[column]
                column += 1
                break
            if grid[cell] == grid[cell + width]:
                break
            column += 1
    return float(grid[0])
