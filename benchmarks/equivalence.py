"""Check the claims of the equivalence keys on a corpus, and count what they cost and what they join.

python benchmarks/equivalence.py DATA [--seed N] [--pairs N] [--every N]

DATA holds corpus/ and named/. Pairs that share a whole key, and differ by more than letters and order, are
drawn one to a key. sympy checks those that it can, and the rest are printed to be read.
"""

import argparse
import csv
import random
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations, islice
from pathlib import Path
from typing import Any

import sympy

from forte import FormulaError, Occurrence, parse
from forte.encoders.optree import Kind, Node, to_latex
from forte.encoders.optree.normal import normalise
from forte.encoders.optree.normal.equivalence import LETTERS, PART, equivalence_keys, explain
from forte.encoders.optree.notation import COMMUTATIVE
from forte.retriever.sources import Sources

OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": sympy.Add,
    r"\cdot": sympy.Mul,
    "-": lambda value: -value,
    r"\frac": lambda top, bottom: top / bottom,
    "^": sympy.Pow,
    r"\sqrt": lambda value, degree=2: sympy.root(value, degree),
    "!": sympy.factorial,
    r"\binom": sympy.binomial,
    **{
        name: getattr(sympy, name)
        for name in ("exp", "log", "sin", "cos", "tan", "sec", "sinh", "cosh", "tanh")
    },
}
CONSTANTS = {"e": sympy.E, "i": sympy.I, r"\pi": sympy.pi}
RELATIONS = ("=", r"\ne", r"\approx", "<", r"\le")


def trees(latex: str) -> tuple[Node, Node]:
    written = parse(latex).tree
    return normalise(written), written


def shape(node: Node) -> str:
    """The same for two trees that differ only in their letters, subscripts and order."""
    if node.kind is Kind.VARIABLE or node.head in ("_", r"\hat", r"\tilde", r"\bar"):
        return "x"
    shapes = [shape(child) for child in node.children]
    return f"({node.label} {' '.join(sorted(shapes) if node.label in COMMUTATIVE else shapes)})"


def to_sympy(node: Node, renaming: dict[str, str]) -> Any:
    """Raises `KeyError` for what is more than elementary functions of letters that commute."""
    if node.kind is Kind.NUMBER:
        return sympy.Rational(node.label)
    if node.kind is Kind.VARIABLE or (node.head == "_" and node.children[1].kind is Kind.NUMBER):
        name = to_latex(node)
        if name in CONSTANTS and name not in renaming and name not in renaming.values():
            return CONSTANTS[name]
        return sympy.Symbol(renaming.get(name, name), positive=True)
    if node.head == "^" and node.children[1].label == "T":
        raise KeyError(node.label)
    return OPERATIONS[node.head](*(to_sympy(child, renaming) for child in node.children))


def is_claimed(first: str, second: str) -> bool:
    found = explain(*trees(first), *trees(second))
    return found is not None and found.query_is_whole and found.is_whole


def is_proved(first: str, second: str) -> bool:
    """Whether sympy finds equal values, or relations whose differences have a harmless ratio."""
    found = explain(*trees(first), *trees(second))
    one, other = trees(first)[0], trees(second)[0]
    if found is None or max(len(first), len(second)) > 200:
        return False
    renaming = dict(found.renaming)
    try:
        if one.head not in RELATIONS:
            return bool(sympy.simplify(to_sympy(one, renaming) - to_sympy(other, {})) == 0)
        (left, right), (other_left, other_right) = one.children, other.children
        mine = sympy.together(to_sympy(left, renaming) - to_sympy(right, renaming))
        theirs = sympy.together(to_sympy(other_left, {}) - to_sympy(other_right, {}))
    except (KeyError, TypeError, ValueError):
        return False
    if one.label != other.label:
        return False
    if one.label in ("<", r"\le"):
        ratio = sympy.simplify(mine / theirs)
        return bool(ratio.is_number and ratio.is_positive)
    ratio = sympy.simplify(sympy.numer(mine) / sympy.numer(theirs))
    return bool(ratio.is_number and ratio.is_nonzero and sympy.simplify(mine) != 0)


def corpus_classes(folder: Path, every: int) -> list[list[str]]:
    """For each whole key that joins several shapes, one formula of each shape. Prints the costs."""
    classes: dict[int, dict[str, str]] = defaultdict(dict)
    counts: Counter[str] = Counter()
    parsing = keying = 0.0
    equivalence_keys(*trees("x^2+1"))  # compiles the kernel
    rows = (row for row in Sources(sorted(folder.glob("*.tsv.gz"))) if isinstance(row, Occurrence))
    for number, row in enumerate(rows):
        if number % every:
            continue
        start = time.process_time()
        try:
            written = parse(row.formula).tree
        except FormulaError:
            continue
        parsing += time.process_time() - start
        tree = normalise(written)
        start = time.process_time()
        keys = equivalence_keys(tree, written)
        keying += time.process_time() - start
        counts.update(formulas=1, keys=len(keys), keyed=len(keys) > 0)
        for key in (keys[keys & PART == 0] & ~LETTERS).tolist():
            classes[key].setdefault(shape(tree), row.formula)
    total = counts["formulas"]
    print(f"{total:,} formulas, {counts['keyed'] / total:.1%} with a key")
    print(f"{counts['keys'] / total:.2f} keys a formula")
    print(
        f"microseconds a formula: {1e6 * keying / total:.0f} for keys, {1e6 * parsing / total:.0f} to parse"
    )
    return [
        list(one) for one in dict.fromkeys(tuple(own.values()) for own in classes.values() if len(own) > 1)
    ]


def check_pairs(classes: list[list[str]], count: int, seed: int) -> None:
    draw = random.Random(seed)
    drawn = (draw.sample(formulas, 2) for formulas in draw.sample(classes, len(classes)))
    pairs = list(islice((pair for pair in drawn if is_claimed(*pair)), count))
    unproved = [pair for pair in pairs if not is_proved(*pair)]
    print(f"{len(pairs)} pairs of {len(classes):,} classes: sympy proves {len(pairs) - len(unproved)}")
    for number, (first, second) in enumerate(unproved, 1):
        print(f"{number:>3} {first}\n    {second}")


def named(path: Path) -> Iterator[tuple[str, str, set[int]]]:
    """The name, the LaTeX and the keys of each row that is a formula and not a sentence."""
    with path.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if "$" not in row["formula"]:
                yield (
                    row["name"],
                    row["formula"],
                    set((equivalence_keys(*trees(row["formula"])) & ~LETTERS).tolist()),
                )


def check_named(folder: Path) -> None:
    versions = defaultdict(list)
    for name, _, keys in named(folder / "mamut.tsv"):
        versions[name].append(keys)

    def wholes(keys: set[int]) -> set[int]:
        return {key for key in keys if not key & PART}

    def holds(first: set[int], second: set[int]) -> bool:
        """Whether one is equivalent to the other or to a part of it."""
        return any(
            key in two or key | PART in two
            for one, two in ((first, second), (second, first))
            for key in wholes(one)
        )

    misses = list(named(folder / "mamut-near-misses.tsv"))
    joined = [latex for name, latex, keys in misses if any(wholes(keys) & own for own in versions[name])]
    print(f"near misses with a whole key of the named formula: {len(joined)} of {len(misses)}")
    for latex in joined:
        print(f"    {latex}")
    same, held = set(), set()
    for name, own in versions.items():
        for (one, first), (other, second) in combinations(enumerate(own), 2):
            if holds(first, second):
                held |= {(name, one), (name, other)}
            if wholes(first) & second:
                same |= {(name, one), (name, other)}
    total = sum(len(own) for own in versions.values() if len(own) > 1)
    print(f"true versions that meet another: {len(same)} of {total} whole, {len(held)} whole or as a part")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--every", type=int, default=1, help="read one formula in this many")
    options = parser.parse_args()
    check_named(options.data / "named")
    check_pairs(corpus_classes(options.data / "corpus", options.every), options.pairs, options.seed)


if __name__ == "__main__":
    main()
