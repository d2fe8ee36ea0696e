"""A training folder: its settings as JSON, and the latest weights and optimiser state as safetensors."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from ...errors import ForteError
from ...files import write_atomically
from .inputs import Bounds
from .model import Autoencoder, Sizes
from .vocabulary import Vocabulary

FORMAT = 1
SETTINGS = "training.json"
_STATE = "checkpoint.safetensors"


@dataclass(frozen=True)
class Recipe:
    """Everything but the data that decides what a run learns."""

    steps: int
    seed: int = 0
    batch: int = 256
    learning_rate: float = 4e-3
    temperature: float = 0.07
    # The decoder costs several times what the encoder does, so it sees a part of each batch.
    decoded_share: float = 0.25
    reconstruction_weight: float = 0.5
    symbols_per_type: int = 250
    bounds: Bounds = Bounds(depth=12, degree=15, nodes=128)  # noqa: RUF009 (frozen)
    sizes: Sizes = Sizes(embedding=64, hidden=128, layers=1, dimension=128)  # noqa: RUF009


class Run(NamedTuple):
    recipe: Recipe
    vocabulary: Vocabulary
    corpus: str  # a digest of the training formulas

    def new_model(self) -> Autoencoder:
        torch.manual_seed(self.recipe.seed)
        return Autoencoder(self.vocabulary, self.recipe.bounds, self.recipe.sizes)


def write_run(folder: Path, run: Run) -> None:
    settings = {"recipe": asdict(run.recipe), "vocabulary": run.vocabulary.labels, "corpus": run.corpus}
    write_atomically(folder / SETTINGS, json.dumps({"format": FORMAT, "type": "forte", **settings}).encode())


def read_run(folder: Path) -> Run:
    path = folder / SETTINGS
    if not path.is_file():
        raise ForteError(f"{folder} is not a training folder: it has no {SETTINGS}")
    try:
        settings = json.loads(path.read_bytes())
        if settings["format"] > FORMAT:
            raise ForteError(f"{folder} was written by a newer forte; upgrade forte to use it")
        recipe = settings["recipe"]
        recipe |= {"bounds": Bounds(**recipe["bounds"]), "sizes": Sizes(**recipe["sizes"])}
        return Run(Recipe(**recipe), Vocabulary(settings["vocabulary"]), settings["corpus"])
    except (ValueError, KeyError, TypeError) as error:
        raise ForteError(f"{path} is damaged: {error}") from error


def save_state(folder: Path, step: int, model: Autoencoder, optimiser: torch.optim.Optimizer) -> None:
    tensors = {"step": torch.tensor(step)} | {
        f"model/{name}": value for name, value in model.state_dict().items()
    }
    for number, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{number}/{name}": value for name, value in state.items()}
    write_atomically(folder / _STATE, save(tensors))


def load_state(folder: Path, model: Autoencoder, optimiser: torch.optim.Optimizer | None = None) -> int:
    """Restore the last checkpoint and return its step, or 0 if there is none."""
    path = folder / _STATE
    if not path.exists():
        return 0
    try:
        tensors = load_file(path)
        model.load_state_dict({key[6:]: value for key, value in tensors.items() if key.startswith("model/")})
    except (SafetensorError, RuntimeError) as error:
        raise ForteError(f"{path} is damaged, or belongs to another run") from error
    if optimiser is not None:
        state: dict[int, dict[str, torch.Tensor]] = {}
        for key, value in tensors.items():
            if key.startswith("optimiser/"):
                _, number, name = key.split("/")
                state.setdefault(int(number), {})[name] = value
        optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return int(tensors["step"])
