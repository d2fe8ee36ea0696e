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
from ..models import DESCRIPTION, FORMAT, WEIGHTS
from .folder import SETTINGS, STATE, Run, load_state, save_state, write_run


class Exportable(NamedTuple):
    model: nn.Module  # from a padded batch to unit vectors
    example: Mapping[str, NDArray[Any]]
    dimension: int
    inputs: dict[str, Any]
    has_decoder: bool


def write_model(source: Path, run: Run, exportable: Exportable, output: Path) -> int:
    """Export the last checkpoint, and return the step that it had reached."""
    names = {entry.name.removesuffix(".tmp") for entry in output.glob("*")}
    if (
        output.is_file()
        or names - {DESCRIPTION, WEIGHTS, SETTINGS, STATE}
        or (SETTINGS in names and DESCRIPTION not in names)
    ):
        raise ForteError(f"{output} is neither empty nor a model folder; choose another")
    progress = load_state(source, exportable.model.eval())
    description = {
        "format": FORMAT,
        "type": run.type,
        "dimension": exportable.dimension,
        "training": {"recipe": run.recipe, "corpus": run.corpus, **progress._asdict()},
        "inputs": exportable.inputs,
    }
    weights = _to_onnx(exportable)
    output.mkdir(parents=True, exist_ok=True)
    write_atomically(output / WEIGHTS, weights)
    write_atomically(output / DESCRIPTION, json.dumps(description).encode() + b"\n")
    for name in (SETTINGS, STATE):
        (output / name).unlink(missing_ok=True)
    if exportable.has_decoder:
        write_run(output, run)
        save_state(output, progress, exportable.model)
    return progress.step


def _to_onnx(exportable: Exportable) -> bytes:
    example = exportable.example
    axes = {name: dict(enumerate(["formula", "step"][: array.ndim])) for name, array in example.items()}
    weights = io.BytesIO()
    with warnings.catch_warnings():
        # Only the tracing exporter handles a GRU over any length, and it warns of its age and of batch sizes.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            exportable.model,
            tuple(map(torch.from_numpy, example.values())),
            weights,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=["vectors"],
            dynamic_axes=axes | {"vectors": {0: "formula"}},
            opset_version=17,
            dynamo=False,
        )
    return weights.getvalue()
