"""A training folder: its settings as JSON, and the latest weights and optimiser state as safetensors."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn

from ...errors import ForteError
from ...files import write_atomically
from ..models import DESCRIPTION, TRAINING

FORMAT = 2  # A run of format 1 read trees as written.
STATE = "checkpoint.safetensors"

Losses = dict[str, float]


class Run(NamedTuple):
    """What a run was started with. Each type of model reads `recipe` and `inputs` its own way."""

    type: str
    recipe: dict[str, Any]
    corpus: str  # a digest of the formulas
    inputs: dict[str, Any]


class Progress(NamedTuple):
    step: int
    seconds: float
    held_out: list[tuple[int, Losses]]  # the step and the losses of each test


def find_run(folder: Path) -> Run | None:
    """The run to resume, or None where one can be started."""
    if (folder / TRAINING).exists() and not (folder / DESCRIPTION).exists():
        return read_run(folder)
    if folder.is_file() or any(entry.name != TRAINING + ".tmp" for entry in folder.glob("*")):
        raise ForteError(f"{folder} is neither empty nor a training folder; choose another")
    return None


def write_run(folder: Path, run: Run) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / TRAINING, json.dumps({"format": FORMAT, **run._asdict()}).encode())


def read_run(folder: Path) -> Run:
    path = folder / TRAINING
    if not path.is_file():
        raise ForteError(f"{folder} is not a training folder: it has no {TRAINING}")
    try:
        settings = json.loads(path.read_bytes())
        if settings.pop("format") > FORMAT:
            raise ForteError(f"{folder} was written by a newer forte; upgrade forte to use it")
        return Run(**settings)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ForteError(f"{path} is damaged: {error}") from error


def save_state(
    folder: Path,
    progress: Progress,
    model: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer] = (),
    scaler: torch.GradScaler | None = None,
) -> None:
    """Replace the folder's checkpoint. A model that will only decode needs no `optimisers` or `scaler`."""
    # Copies, since safetensors refuses tied weights.
    tensors = {f"model/{name}": value.to("cpu", copy=True) for name, value in model.state_dict().items()}
    for which, optimiser in enumerate(optimisers):
        for number, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{which}/{number}/{name}": value.cpu() for name, value in state.items()}
    contiguous = {name: value.contiguous() for name, value in tensors.items()}
    metadata = {"progress": json.dumps(progress)}
    if scaler and scaler.is_enabled():
        metadata["scaler"] = json.dumps(scaler.state_dict())
    write_atomically(folder / STATE, save(contiguous, metadata))


def load_state(
    folder: Path,
    model: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer] = (),
    scaler: torch.GradScaler | None = None,
) -> Progress:
    """Put the folder's checkpoint into `model`, `optimisers` and `scaler`, and return how far the run got."""
    path = folder / STATE
    if not path.exists():
        raise ForteError(f"{folder} has no checkpoint yet; let the training run longer")
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
            model.load_state_dict({name: file.get_tensor(f"model/{name}") for name in model.state_dict()})
            for which, optimiser in enumerate(optimisers):
                state: dict[int, dict[str, torch.Tensor]] = {}
                for name in names:
                    if name.startswith(f"{which}/"):
                        _, number, field = name.split("/")
                        state.setdefault(int(number), {})[field] = file.get_tensor(name)
                optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
            if scaler and "scaler" in file.metadata():  # A run on a CPU saves none.
                scaler.load_state_dict(json.loads(file.metadata()["scaler"]))
            return Progress(*json.loads(file.metadata()["progress"]))
    except (SafetensorError, RuntimeError, KeyError, TypeError, ValueError) as error:
        raise ForteError(f"{path} is damaged, or belongs to another run") from error
