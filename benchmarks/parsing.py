"""Parse every formula in some sources, and count failures, repairs and unstable round trips.

python benchmarks/parsing.py SOURCE...
python benchmarks/parsing.py SOURCE... --sample 150 --seed 1    print random formulas with their trees instead
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from forte import FormulaError, Occurrence, parse
from forte.retriever.sources import Sources


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument(
        "--sample", type=int, metavar="SIZE", help="print this many formulas with their trees"
    )
    parser.add_argument(
        "--fewest-nodes",
        type=int,
        default=0,
        metavar="COUNT",
        help="draw no formula with fewer nodes than this",
    )
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rows = (row for row in Sources(arguments.sources) if isinstance(row, Occurrence))
    if arguments.sample:
        print_sample(rows, arguments.sample, arguments.seed, arguments.fewest_nodes)
    else:
        print_counts(rows)


def print_sample(rows: Iterable[Occurrence], size: int, seed: int, fewest_nodes: int) -> None:
    """Print distinct random formulas, each with its number of nodes and its tree, for a reader to judge."""
    texts = sorted({" ".join(row.formula.split()) for row in rows})
    random.Random(seed).shuffle(texts)
    printed = 0
    for text in texts:
        with suppress(FormulaError):
            formula = parse(text)
            nodes = len(list(formula.tree.walk()))
            if nodes >= fewest_nodes:
                printed += 1
                warning = ", with a warning" if formula.warnings else ""
                print(f"{printed:<4}{text}\n    {formula.tree}    [{nodes}{warning}]")
        if printed == size:
            break


def print_counts(rows: Iterable[Occurrence]) -> None:
    counts: Counter[str] = Counter()
    seconds = 0.0
    longest = largest = deepest = 0
    for row in rows:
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
