"""`forte partition`: give a model the partitions with which a folder's index searches its vectors."""

import random
from pathlib import Path
from typing import Annotated

from typer import Argument

from .. import console, progress
from ..errors import ForteError
from .models import occurrences_in
from .options import Corpus, Device, Paths

_MOST, _LEAST_EACH = 100_000, 10  # formulas in the sample, and for each partition
_AT_ONCE = 1000


def partition(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model folder, from `forte export`.")],
    sources: Paths = None,
    corpus: Corpus = None,
    device: Device = "auto",
) -> None:
    """Partition a model's vectors by a sample of formulas, so that a search need not read them all."""
    import numpy as np

    from ..encoders import partitions
    from ..encoders.fields import FieldEncoder, Fields
    from ..encoders.models import read_model

    loaded = read_model(model)
    formulas = list(dict.fromkeys(row.formula for row in occurrences_in(sources, corpus)))
    sample = random.Random(0).sample(formulas, min(len(formulas), _MOST))
    encoder = FieldEncoder([loaded], device)
    starts = range(0, len(sample), _AT_ONCE)
    batches = progress.track(
        "Encoding", (encoder.encode_texts(sample[at : at + _AT_ONCE]) for at in starts), len(starts)
    )
    vectors = [fields.vectors[0] for batch in batches for fields in batch if isinstance(fields, Fields)]
    if len(vectors) < (least := _LEAST_EACH * partitions.COUNT):
        raise ForteError(
            f"partitions need {least:,} different formulas, and the sources have {len(vectors):,}"
        )
    partitions.write_centroids(loaded, partitions.fit_centroids(np.array(vectors)))
    console.note(f"Wrote {model / partitions.FILE}. Indexes that are built from now on use it.")
