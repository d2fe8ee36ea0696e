"""A training folder to a model folder, which needs only ONNX Runtime."""

import io
import json
import warnings
from dataclasses import asdict
from pathlib import Path

import torch

from ...errors import ForteError
from ...files import write_atomically
from ..models import DESCRIPTION, FORMAT, WEIGHTS
from ..optree import parse
from .checkpoint import load_state, read_run
from .inputs import Batch, pad, traverse


def export(source: Path, output: Path) -> int:
    """Export the encoder of the last checkpoint, and return the step that it had reached."""
    run = read_run(source)
    model = run.new_model().eval()
    step = load_state(source, model)
    if not step:
        raise ForteError(f"{source} has no checkpoint yet; let the training run longer")
    bounds = run.recipe.bounds
    example = pad([traverse(parse(text).tree, run.vocabulary, bounds) for text in ("a+b", "x")], bounds.depth)
    weights = io.BytesIO()
    with warnings.catch_warnings():
        # Only the tracing exporter handles a GRU over any length, and it warns of its age and of batch sizes.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            model,
            tuple(map(torch.from_numpy, example)),
            weights,  # type: ignore[arg-type]
            input_names=list(Batch._fields),
            output_names=["vectors"],
            dynamic_axes={
                "symbols": {0: "formula", 1: "step"},
                "positions": {0: "formula", 1: "step"},
                "lengths": {0: "formula"},
                "vectors": {0: "formula"},
            },
            opset_version=17,
            dynamo=False,
        )
    description = {
        "format": FORMAT,
        "type": "forte",
        "dimension": run.recipe.sizes.dimension,
        "training": {"steps_done": step, "corpus": run.corpus, **asdict(run.recipe)},
        "inputs": {"bounds": asdict(bounds), "vocabulary": run.vocabulary.labels},
    }
    output.mkdir(parents=True, exist_ok=True)
    write_atomically(output / WEIGHTS, weights.getvalue())
    write_atomically(output / DESCRIPTION, json.dumps(description).encode() + b"\n")
    return step
