"""The training loop: seeded, checkpointed, and the same for every model."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from typing import NamedTuple, Protocol

import torch
from torch import Tensor, nn

from .corpus import Corpus, Split
from .devices import loss_scaler, mixed_precision
from .folder import STATE, Losses, Progress, load_state, save_state
from .muon import Muon

CHECKPOINT_SECONDS = 60
_TESTS, _TEST_BATCHES = 10, 8  # how often the held-out loss is taken in a run, and on how much
_WARM_UP, _COOL_DOWN = 0.02, 0.6  # shares of a run


class Task(Protocol):
    @property
    def model(self) -> nn.Module: ...

    def optimisers(self) -> list[torch.optim.Optimizer]: ...

    def losses(self, split: Split, rng: random.Random) -> dict[str, tuple[float, Tensor]]:
        """Each loss on a random batch, with its weight."""


class Step(NamedTuple):
    number: int
    losses: Losses
    held_out: Losses | None


def optimise(
    task: Task, corpus: Corpus, folder: Path, steps: int, seed: int, device: torch.device
) -> Iterator[Step]:
    """Train `task` until step `steps`, from the checkpoint in `folder` if there is one.

    It yields before the first step, and after each.
    """
    model = task.model.to(device)
    optimisers = task.optimisers()
    rates = [optimiser.param_groups[0]["lr"] for optimiser in optimisers]
    scaler = loss_scaler(device)
    resumed = (folder / STATE).exists()
    done, seconds, history = load_state(folder, model, optimisers, scaler) if resumed else Progress(-1, 0, [])
    started = saved = monotonic()
    for number in range(done + 1, steps + 1):
        losses = {}
        if number:
            # Each step has its own seed, so a resumed run sees what an unbroken one would.
            rng = random.Random(f"{seed}/{number}")
            torch.manual_seed(rng.getrandbits(63))
            model.train().zero_grad()
            with mixed_precision(device):
                losses = task.losses(corpus.training, rng)
            total = torch.stack([weight * loss.float() for weight, loss in losses.values()]).sum()
            torch.autograd.backward(scaler.scale(total))
            for optimiser, rate in zip(optimisers, rates, strict=True):
                scaler.unscale_(optimiser)
                optimiser.param_groups[0]["lr"] = rate * _schedule(number / (steps + 1))
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            for optimiser in optimisers:
                scaler.step(optimiser)
            scaler.update()
        held_out = None
        if len(corpus.held_out) > 1 and number * _TESTS // steps != (number - 1) * _TESTS // steps:
            held_out = _test(task, corpus.held_out, device)
            history.append((number, held_out))
        if number == steps or monotonic() - saved > CHECKPOINT_SECONDS:
            save_state(
                folder, Progress(number, seconds + monotonic() - started, history), model, optimisers, scaler
            )
            saved = monotonic()
        yield Step(number, {name: loss.item() for name, (_, loss) in losses.items()}, held_out)


def from_scratch(model: nn.Module, rate: float) -> list[torch.optim.Optimizer]:
    """Muon for the hidden matrices, which learns far more in a short run, and AdamW for the rest."""
    tables = {id(part.weight) for part in model.modules() if isinstance(part, nn.Embedding)}
    hidden = {
        id(p): p for p in model.parameters() if p.ndim == 2 and min(p.shape) > 2 and id(p) not in tables
    }
    rest = [parameter for parameter in model.parameters() if id(parameter) not in hidden]
    return [
        Muon(list(hidden.values()), rate, weight_decay=0.03),
        torch.optim.AdamW(rest, 2 * rate, betas=(0.9, 0.98), weight_decay=0),
    ]


def _schedule(done: float) -> float:
    return min(done / _WARM_UP, 1.0, (1 - done) / _COOL_DOWN)


def _test(task: Task, split: Split, device: torch.device) -> Losses:
    """The mean losses on the same batches each time."""
    task.model.eval()
    rng = random.Random(0)
    means: Losses = defaultdict(float)
    with torch.no_grad(), mixed_precision(device):
        for _ in range(_TEST_BATCHES):
            for name, (_, loss) in task.losses(split, rng).items():
                means[name] += loss.item() / _TEST_BATCHES
    return dict(means)
