import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from fractions import Fraction
from itertools import permutations

from forte import parse
from forte.encoders.optree.normal import normalise
from forte.encoders.optree.normal.equivalence import LETTERS, equivalence_keys

# An index holds these numbers, so they may change only with `TERMS_VERSION`.
FIXED = {
    "a^3+b^3+c^3-3abc": [4179346588098760144],
    "E=mc^2": [6975883687365952338, -6072758211407932115],
    r"\frac{\sin x}{\sqrt{x^2+y}}\le\ln(n!)": [
        -6310352987728590788,
        2455389285996432833,
        -277124879222266925,
    ],
    r"\sum_{k=1}^n f(k)^2\pm e^{i\pi t}": [5587400543556840802],
}


def keys(latex):
    written = parse(latex).tree
    return equivalence_keys(normalise(written), written).tolist()


def test_keys_are_the_recorded_numbers():
    assert {latex: keys(latex) for latex in FIXED} == FIXED


def test_the_interpreter_computes_the_same_bits_as_the_compiled_kernel():
    script = (
        "import json, sys; from forte import parse; from forte.encoders.optree.normal import normalise;"
        "from forte.encoders.optree.normal.equivalence import equivalence_keys;"
        "trees = [parse(latex).tree for latex in sys.argv[1:]];"
        "print(json.dumps([equivalence_keys(normalise(tree), tree).tolist() for tree in trees]))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *FIXED],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout) == list(FIXED.values())


def expression(draw, depth):
    """LaTeX for a random rational function of p, q and r, and that function."""
    if not depth:
        leaf = draw.choice("pqrpqr2")
        return leaf, lambda point: point.get(leaf, Fraction(2))
    (left, first), (right, second) = expression(draw, depth - 1), expression(draw, draw.randrange(depth))
    return draw.choice(
        [
            (f"({left}+{right})", lambda point: first(point) + second(point)),
            (f"({left}-{right})", lambda point: first(point) - second(point)),
            (rf"({left})^2\cdot({right})", lambda point: first(point) ** 2 * second(point)),
            (rf"\frac{{{left}}}{{{right}+1}}", lambda point: first(point) / (second(point) + 1)),
        ]
    )


def slow_key(function):
    """The exact values at one point under every renaming."""
    values = Fraction(7919, 1009), Fraction(-3571, 2003), Fraction(1223, 6133)
    return frozenset(function(dict(zip("pqr", order, strict=True))) for order in permutations(values))


def test_keys_divide_rational_functions_as_exact_arithmetic_does():
    draw = random.Random(0)
    by_key, by_value = defaultdict(set), defaultdict(set)
    for _ in range(1500):
        latex, function = expression(draw, draw.choice([2, 2, 3]))
        for key in keys(latex):
            by_key[key & ~LETTERS].add(latex)
            by_value[slow_key(function)].add(latex)
    assert sum(len(own) > 1 for own in by_value.values()) > 100
    assert sorted(map(sorted, by_key.values())) == sorted(map(sorted, by_value.values()))
