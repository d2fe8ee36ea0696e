"""Draw a seeded sample of the formulas in some sources, and count those that are drawn in full.

python benchmarks/drawing.py SOURCE... [--sample 20000] [--seed 0]

A formula is drawn in full if it gives MathML in which no command is left as text.
"""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path

from forte import Occurrence, parse
from forte.retriever.rendering import to_mathml
from forte.retriever.sources import Sources

LEFT_AS_TEXT = re.compile(r"<mtext[^>]*>[^<]*?(\\[A-Za-z]+)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--sample", type=int, default=20_000, metavar="SIZE")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    formulas = sorted({row.formula for row in Sources(arguments.sources) if isinstance(row, Occurrence)})
    sample = random.Random(arguments.seed).sample(formulas, min(arguments.sample, len(formulas)))
    start = time.process_time()
    drawings = [to_mathml(formula) for formula in sample]
    seconds = time.process_time() - start
    counts = Counter(map(outcome, sample, drawings))
    for name, count in counts.most_common():
        print(f"{name:<48} {count:>7,} {count / len(sample):>8.2%}")
    print(
        f"{len(sample):,} of {len(formulas):,} formulas, at {len(sample) / seconds:,.0f} a second on one core"
    )


def outcome(formula: str, mathml: str | None) -> str:
    if mathml is None:
        return "not drawn"
    if not LEFT_AS_TEXT.search(mathml):
        return "drawn in full"
    if parse(formula).unknown:
        return "with a command that the parser does not know"
    return "with another command left as text"


if __name__ == "__main__":
    main()
