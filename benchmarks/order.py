"""Draw real pairs of formulas that are an `exact` match in different orders, for a reader to judge.

python benchmarks/order.py DATA [--pairs N] [--seed N] [--skip N] [--refused]

DATA holds corpus/ and wikipedia/. Formulas are grouped by their characters, whatever the order, and each
group gives at most one pair. Under one seed, `--skip` passes over groups that an earlier draw has used.
"""

import argparse
import csv
import gzip
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from pathlib import Path

import numpy as np

from forte import FormulaError, parse
from forte.encoders.packing import concatenate, pack
from forte.retriever.ranking.kinds import EXACT, KINDS, claimed_and_loose_kinds

# What a change of order may add or take away, and what changes no tree.
LAYOUT = re.compile(
    r"\\(?:cdot|left|right|displaystyle|scriptstyle|textstyle|quad)\b|\\[,;:! ]|[\s{}+]|[.,]\s*$"
)
MOST_IN_GROUP = 12


def groups(data: Path) -> list[list[str]]:
    """Formulas that have the same characters, in two or more orders."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for path in sorted([*data.glob("corpus/*.tsv.gz"), *data.glob("wikipedia/part*.tsv.gz")]):
        with gzip.open(path, "rt", encoding="utf-8", newline="\n") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                characters = LAYOUT.sub("", row["formula"])
                found["".join(sorted(characters))].setdefault(characters, row["formula"])
    return [list(group.values()) for group in found.values() if len(group) > 1]


def reordered(group: list[str]) -> Iterator[tuple[str, str, int]]:
    """The pairs whose trees differ only in the order of commutative operands, with their kinds of match."""
    packed = {}
    for formula in group:
        with suppress(FormulaError):
            key, codes = pack(parse(formula).tree)
            packed[key] = formula, codes
    for (first, ours), (second, theirs) in combinations(packed.values(), 2):
        claimed, loose = claimed_and_loose_kinds(ours, concatenate([theirs]), np.zeros(1, np.int64))
        if loose[0] == EXACT:
            yield first, second, claimed[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--skip", type=int, default=0, metavar="GROUPS")
    parser.add_argument(
        "--refused", action="store_true", help="also print the pairs that are not called exact"
    )
    arguments = parser.parse_args()
    rng, every = random.Random(arguments.seed), groups(arguments.data)
    rng.shuffle(every)
    exact = refused = used = 0
    for group in every[arguments.skip :]:
        used += 1
        pairs = list(reordered(rng.sample(group, min(len(group), MOST_IN_GROUP))))
        if not pairs:
            continue
        first, second, kind = rng.choice(pairs)
        exact, refused = exact + (kind == EXACT), refused + (kind != EXACT)
        if kind == EXACT or arguments.refused:
            print(f"{exact if kind == EXACT else KINDS[kind]:<8}{first}    |    {second}")
        if exact == arguments.pairs:
            break
    print(f"{exact} pairs are exact and {refused} are not, in {used:,} of {len(every):,} groups")


if __name__ == "__main__":
    main()
