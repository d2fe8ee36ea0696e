"""Count the terms of a seeded sample of formulas, and write the table for filtered searches on a cluster.

python scripts/reference_terms.py SOURCE... [--formulas 200000]

Run it again whenever TERMS_VERSION is raised.
"""

import argparse
import random
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from forte import Occurrence
from forte.encoders.fields import FieldEncoder, Fields
from forte.encoders.packing import Integers
from forte.encoders.paths import TERMS_VERSION, key_terms, terms_of
from forte.retriever.sources import Sources
from forte.retriever.stores.opensearch.reference import TABLE

_LEAST = 4  # formulas must hold a term for it to be listed
_BATCH = 2000


def distinct_terms(texts: list[str]) -> dict[int, Integers]:
    """Each formula's different terms, by its key."""
    return {
        fields.key: np.union1d(terms_of(fields.tree), key_terms(fields.equivalence))
        for fields in FieldEncoder([]).encode_texts(texts)
        if isinstance(fields, Fields)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--formulas", type=int, default=200_000)
    arguments = parser.parse_args()
    texts = sorted({row.formula for row in Sources(arguments.sources) if isinstance(row, Occurrence)})
    texts = random.Random(0).sample(texts, min(arguments.formulas, len(texts)))
    formulas: dict[int, Integers] = {}
    with ProcessPoolExecutor() as pool:
        for some in pool.map(
            distinct_terms, (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
        ):
            formulas |= some
    terms, frequencies = np.unique(np.concatenate(list(formulas.values())), return_counts=True)
    listed = frequencies >= _LEAST
    np.savez_compressed(
        TABLE,
        terms_version=TERMS_VERSION,
        formulas=len(formulas),
        gaps=np.diff(terms[listed], prepend=0).astype(np.uint32),
        frequencies=frequencies[listed].astype(np.uint32),
    )
    print(f"{listed.sum():,} terms of {len(formulas):,} formulas, in {TABLE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
