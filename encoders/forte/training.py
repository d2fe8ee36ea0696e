"""Train FORTE to rebuild each formula from its vector, and to tell its variations from other formulas."""

import hashlib
import math
import random
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ...errors import FormulaError, ForteError
from ..optree import Node, parse
from .checkpoint import SETTINGS, Recipe, Run, load_state, read_run, save_state, write_run
from .inputs import Walk, by_length, pad, traverse
from .model import Autoencoder
from .variation import vary
from .vocabulary import PAD, Vocabulary

_CHECKPOINT_STEPS = 100
_VOCABULARY_SAMPLE = 100_000
_CELLS = 2048  # padded steps in one call of a GRU
_GROUP, _REACH = 4, 500  # look-alikes to a group, and how far apart they may lie in sorted order
_LETTER = re.compile(r"(\\[A-Za-z]+)|[A-Za-z]")
_SPACE = re.compile(r"[\s{}]|\\(?:left|right|displaystyle)")
_SMALL = 5  # Formulas with fewer nodes are a third of real text and teach little, so most are passed over.


class Step(NamedTuple):
    number: int
    reconstruction_loss: float
    retrieval_loss: float


def train(formulas: Iterable[str], folder: Path, recipe: Recipe) -> Iterator[Step]:
    """Train into `folder`, going on from its checkpoint if it has one. Yields after every step."""
    if folder.exists() and not (folder / SETTINGS).exists() and (folder.is_file() or any(folder.iterdir())):
        raise ForteError(f"{folder} is neither empty nor a training folder; choose another")
    texts = sorted(set(formulas), key=_skeleton)
    run = _start(texts, folder, recipe)
    model = run.new_model()
    optimiser = torch.optim.AdamW(model.parameters(), recipe.learning_rate, betas=(0.9, 0.98))
    for number in range(load_state(folder, model, optimiser) + 1, recipe.steps + 1):
        # Each step has its own seed, so a resumed run sees what an unbroken one would.
        rng = random.Random(f"{recipe.seed}/{number}")
        reconstruction, retrieval = _losses(model, run, _draw(texts, recipe.batch, rng), rng)
        optimiser.zero_grad()
        torch.autograd.backward(retrieval + recipe.reconstruction_weight * reconstruction)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimiser.param_groups[0]["lr"] = recipe.learning_rate * _schedule(number / (recipe.steps + 1))
        optimiser.step()
        if number % _CHECKPOINT_STEPS == 0 or number == recipe.steps:
            save_state(folder, number, model, optimiser)
        yield Step(number, reconstruction.item(), retrieval.item())


def _start(texts: list[str], folder: Path, recipe: Recipe) -> Run:
    corpus = hashlib.sha256("\0".join(texts).encode()).hexdigest()
    if (folder / SETTINGS).exists():
        run = read_run(folder)
        if (run.recipe, run.corpus) != (recipe, corpus):
            raise ForteError(f"{folder} holds a run with other formulas or settings; choose another folder")
        return run
    sample = random.Random(recipe.seed).sample(texts, min(len(texts), _VOCABULARY_SAMPLE))
    if len(list(islice(_trees(sample), 2))) < 2:
        raise ForteError("training needs at least two different formulas")
    run = Run(recipe, Vocabulary.count(_trees(sample), recipe.symbols_per_type), corpus)
    folder.mkdir(parents=True, exist_ok=True)
    write_run(folder, run)
    return run


def _trees(texts: Iterable[str]) -> Iterator[Node]:
    for text in texts:
        try:
            yield parse(text).tree
        except FormulaError:
            continue


def _skeleton(text: str) -> tuple[str, str]:
    """A sort key that brings formulas of one shape together, whatever their letters."""
    return _SPACE.sub("", _LETTER.sub(lambda match: match[1] or "x", text)), text


def _draw(texts: list[str], count: int, rng: random.Random) -> list[Node]:
    """A batch made of small groups of look-alikes, since random formulas are too easy to tell apart."""
    drawn: list[Node] = []
    while len(drawn) < 2:
        centres = [rng.randrange(len(texts)) for _ in range(count)]
        places = ((at + rng.randint(-_REACH, _REACH)) % len(texts) for at in centres for _ in range(_GROUP))
        trees = _trees(texts[place] for place in dict.fromkeys(places))
        wanted = (
            tree for tree in trees if len(list(islice(tree.walk(), _SMALL))) == _SMALL or rng.random() < 0.3
        )
        drawn = list(islice(wanted, count))
    return drawn


def _schedule(done: float) -> float:
    """A short warm-up, then a cosine to zero."""
    return min(done / 0.02, 1.0) * (1 + math.cos(math.pi * done)) / 2


def _losses(model: Autoencoder, run: Run, trees: list[Node], rng: random.Random) -> tuple[Tensor, Tensor]:
    recipe, vocabulary, _ = run
    variations = [vary(tree, rng.choice(trees), rng) for tree in trees]
    vectors = _encode(model, [traverse(tree, vocabulary, recipe.bounds) for tree in trees + variations], run)
    centre = vectors.mean(0)
    model.centre.lerp_(centre.detach(), 0.05)
    originals, varied = nn.functional.normalize(vectors - centre).chunk(2)
    logits = originals @ varied.T / recipe.temperature
    pairs = torch.arange(len(trees))
    retrieval = (
        nn.functional.cross_entropy(logits, pairs) + nn.functional.cross_entropy(logits.T, pairs)
    ) / 2
    decoded = trees[: math.ceil(len(trees) * recipe.decoded_share)]
    targets = [traverse(tree, vocabulary, recipe.bounds, ends=True) for tree in decoded]
    return _reconstruction(model, vectors, targets, run), retrieval


def _encode(model: Autoencoder, walks: Sequence[Walk], run: Run) -> Tensor:
    groups = by_length(walks, _CELLS)
    batches = (pad([walks[number] for number in group], run.recipe.bounds.depth) for group in groups)
    vectors = torch.cat([model.encoder(*map(torch.from_numpy, batch)) for batch in batches])
    return vectors[torch.tensor([number for group in groups for number in group]).argsort()]


def _reconstruction(model: Autoencoder, vectors: Tensor, targets: Sequence[Walk], run: Run) -> Tensor:
    """Cross-entropy for each target symbol: the paper's equation 2."""
    losses = []
    for group in by_length(targets, _CELLS // 2):
        batch = pad([targets[number] for number in group], run.recipe.bounds.depth)
        symbols = torch.from_numpy(batch.symbols)
        logits = model.decoder(vectors[group], symbols, torch.from_numpy(batch.positions))
        losses.append(nn.functional.cross_entropy(logits, symbols[symbols != PAD], reduction="none"))
    return torch.cat(losses).mean()
