"""Index and search synthetic collections of growing size, with three rows for each distinct formula.

python benchmarks/scale.py DATA WORK [--formulas 50000 500000 5000000] [--reuse]

Each formula is one from DATA/corpus with its letters and digits drawn again, or two of them joined.
The other rows repeat earlier formulas, the first ones most often, as real collections do.
"""

import argparse
import csv
import random
import re
import shutil
import string
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from statistics import median

from speed import agreement, alternating, latencies, milliseconds, on_one_core, searching
from tasks import build, line

from forte import Index, Occurrence
from forte.eval.topics import load_topics
from forte.retriever.sources import Sources

_TOKEN = re.compile(
    r"\\(?:begin|end|text\w*|mathrm|operatorname)\s*\{[^{}]*\}(?:\{[clr|]+\})?|\\[A-Za-z]+|\\?.", re.DOTALL
)
_ALPHABETS = {
    letter: own for own in (string.ascii_lowercase, string.ascii_uppercase, string.digits) for letter in own
}
_JOINED, _CHANGED = 0.15, 0.5
_SPARE = 1.03  # Some spellings turn out to be one tree.
_REPEATS = 2


def with_other_letters(formula: str, rng: random.Random) -> str:
    tokens = _TOKEN.findall(formula)
    symbols = sorted(_ALPHABETS.keys() & tokens)
    names = {symbol: rng.choice(_ALPHABETS[symbol]) for symbol in symbols if rng.random() < _CHANGED}
    return "".join(names.get(token, token) for token in tokens)


def synthetic(real: Sequence[str], count: int, rng: random.Random) -> Iterator[str]:
    made: dict[str, None] = {}
    earlier: list[str] = []
    while len(made) < count:
        formula = rng.choice(real)
        if rng.random() < _JOINED:
            formula += rng.choice(["=", "+", r"\le "]) + rng.choice(real)
        formula = with_other_letters(formula, rng)
        if formula not in made:
            made[formula] = None
            earlier.append(formula)
            yield formula
            yield from (earlier[int(len(earlier) ** rng.random()) - 1] for _ in range(_REPEATS))


def write_rows(path: Path, formulas: Iterator[str]) -> None:
    """The file gets its name only once it is whole, so that a later run can trust it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.with_suffix(".partial").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, "excel-tab")
        table.writerow(["id", "formula"])
        table.writerows(enumerate(formulas))
    path.with_suffix(".partial").rename(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--formulas", type=int, nargs="+", default=[50_000, 500_000, 5_000_000])
    parser.add_argument("--reuse", action="store_true", help="search the indexes without building them again")
    arguments = parser.parse_args()
    real = [row.formula for row in Sources([arguments.data / "corpus"]) if isinstance(row, Occurrence)]
    formulas = [topic.formula for topic in load_topics(arguments.data / "arqmath" / "topics-2022.xml")]
    indexes = {}
    for count in arguments.formulas:
        folder = arguments.work / f"synthetic-{count}"
        if not arguments.reuse:
            shutil.rmtree(folder / "index", ignore_errors=True)
            if not (folder / "rows.tsv").exists():
                write_rows(folder / "rows.tsv", synthetic(real, int(count * _SPARE), random.Random(0)))
            print(build(str(folder / "index"), folder / "rows.tsv"), flush=True)
        indexes[str(count)] = Index.open(folder / "index")
    with on_one_core():
        times = alternating(
            {name: partial(latencies, searching(index), formulas) for name, index in indexes.items()}
        )
    print(line("formulas", "rows", "size", "top ten", "agreement", "of the nearest 100", "adding 100"))
    for name, index in indexes.items():
        info, batches = index.info(), [real[start : start + 100] for start in range(0, 500, 100)]
        sizes = f"{info.formulas:,}", f"{info.occurrences:,}", f"{info.bytes / 1e6:,.0f} MB"
        agreed = agreement(index, formulas, 10), agreement(index, formulas, 100, 1)
        adding = median(milliseconds(partial(index.add, batch, on_skip=print)) for batch in batches)
        print(line(*sizes, f"{median(times[name]):.2f} ms", *agreed, f"{adding:.0f} ms"), flush=True)


if __name__ == "__main__":
    main()
