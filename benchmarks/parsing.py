"""Parse every formula in some sources, and count failures, repairs and unstable round trips.

python benchmarks/parsing.py SOURCE...
"""

import sys
import time
from collections import Counter
from pathlib import Path

from forte import FormulaError, Occurrence, parse
from forte.retriever.sources import Sources


def main() -> None:
    counts: Counter[str] = Counter()
    seconds = 0.0
    longest = largest = deepest = 0
    for row in Sources([Path(name) for name in sys.argv[1:]]):
        if not isinstance(row, Occurrence):
            continue
        counts["formulas"] += 1
        start = time.process_time()
        try:
            formula = parse(row.formula)
        except FormulaError as error:
            counts["refused"] += 1
            print(f"{row.id}: {error}", file=sys.stderr)
            continue
        seconds += time.process_time() - start
        stable = parse(formula.latex).tree == formula.tree
        if not stable:
            print(f"{row.id}: unstable: {row.formula}", file=sys.stderr)
        counts["repaired"] += bool(formula.repairs)
        counts["with unknown commands"] += bool(formula.unknown)
        counts["with no symbol"] += formula.tree.is_empty
        counts["unstable"] += not stable
        level, depth, size = [formula.tree], 0, 0
        while level:
            depth, size = depth + 1, size + len(level)
            level = [child for node in level for child in node.children]
        longest, largest, deepest = max(longest, len(row.formula)), max(largest, size), max(deepest, depth)
    for name in ("formulas", "refused", "repaired", "with unknown commands", "with no symbol", "unstable"):
        print(f"{name:<22} {counts[name]:>8,} {counts[name] / counts['formulas']:>8.2%}")
    print(f"at most {longest:,} characters, {largest:,} nodes and {deepest} levels")
    print(f"{counts['formulas'] / seconds:,.0f} formulas a second on one core")


if __name__ == "__main__":
    main()
