"""Read an exported BERT's weights back from its ONNX file, so that it can be trained further."""

from pathlib import Path

import onnx
import torch

from ...errors import ForteError
from ..models import WEIGHTS
from .model import FormulaBert


def load_exported(folder: Path, model: FormulaBert) -> None:
    """Put the weights into `model`. Its heads stay as they are, since the file has none."""
    wanted = {
        f"language_model.{model.language_model.base_model_prefix}.{name}": parameter
        for name, parameter in model.language_model.base_model.named_parameters()
        if parameter.requires_grad
    }
    stored = _tensors(folder / WEIGHTS)
    with torch.no_grad():
        for name, parameter in (wanted | {"centre.mean": model.centre.mean}).items():
            # A node's name begins at the base model, which is the first module that the export calls.
            found = stored.get(name, stored.get(name.removeprefix("language_model.")))
            if found is None or found.shape != parameter.shape:
                raise ForteError(
                    f"the weights in {folder} cannot be read back; start from its training folder"
                )
            parameter.copy_(found)


def _tensors(path: Path) -> dict[str, torch.Tensor]:
    """By their names in torch. A linear layer's matrix is stored transposed, and named by its node."""
    try:
        graph = onnx.load(path).graph
    except Exception as error:  # protobuf's errors share no base with the system's.
        raise ForteError(f"{path} is damaged: {error}") from error
    tensors = {tensor.name: torch.tensor(onnx.numpy_helper.to_array(tensor)) for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in tensors:  # Equal tensors are stored once.
            tensors[node.output[0]] = tensors[node.input[0]]
        elif node.op_type == "MatMul" and node.input[1] in tensors:
            tensors[".".join([*node.name.split("/")[1:-1], "weight"])] = tensors[node.input[1]].T
    return tensors
