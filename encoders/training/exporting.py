"""A training folder to a model folder, whose encoder needs only ONNX Runtime."""

import io
import json
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import nn

from ...errors import ForteError
from ...files import write_atomically
from ...outputs import names_in, new_folder
from ..models import DESCRIPTION, FORMAT, TRAINING, WEIGHTS
from .folder import STATE, Run, load_state, save_state, write_run


class Exportable(NamedTuple):
    model: nn.Module  # from a padded batch to unit vectors
    example: Mapping[str, NDArray[Any]]
    dimension: int
    inputs: dict[str, Any]
    has_decoder: bool


def write_model(source: Path, run: Run, exportable: Exportable, output: Path) -> int:
    """Export the last checkpoint, and return the step that it had reached."""
    names = {name.removesuffix(".tmp") for name in names_in(output)}
    if (
        output.is_file()
        or names - {DESCRIPTION, WEIGHTS, TRAINING, STATE}
        or (TRAINING in names and DESCRIPTION not in names)
    ):
        raise ForteError(f"{output} is neither empty nor a model folder; choose another")
    progress = load_state(source, exportable.model.eval())
    description = {
        "format": FORMAT,
        "type": run.type,
        "dimension": exportable.dimension,
        "training": {"recipe": run.recipe, "corpus": run.corpus, **progress._asdict()},
        "inputs": exportable.inputs | {"normal": run.inputs.get("normal", False)},
    }
    weights = to_onnx(exportable.model, exportable.example, "vectors")
    with new_folder(output) as draft:
        write_atomically(draft / WEIGHTS, weights)
        write_atomically(draft / DESCRIPTION, json.dumps(description).encode() + b"\n")
        if exportable.has_decoder:
            write_run(draft, run)
            save_state(draft, progress, exportable.model)
    return progress.step


def to_onnx(model: nn.Module, example: Mapping[str, NDArray[Any]], output: str) -> bytes:
    """Trace `model` on an `example` batch, for batches of any size and length. `output` names its vectors."""
    axes = {name: dict(enumerate(["formula", "step"][: array.ndim])) for name, array in example.items()}
    weights = io.BytesIO()
    with warnings.catch_warnings():
        # Only the tracing exporter handles a GRU over any length, and it warns of its age and of batch sizes.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            model,
            tuple(map(torch.from_numpy, example.values())),
            weights,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=[output],
            dynamic_axes=axes | {output: {0: "formula"}},
            opset_version=17,
            dynamo=False,
        )
    return weights.getvalue()
