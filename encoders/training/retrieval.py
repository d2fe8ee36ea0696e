"""The retrieval objective: within a batch, cosines should order the formulas as the teacher does."""

import random
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..optree import Node
from ..packing import pack
from .corpus import Split
from .rewriting import rewrite
from .teacher import Teacher
from .variation import vary

_NEIGHBOURS, _VARIATIONS = 4, 2  # in a family, beside its first formula and one that is associated with it
_FULL_SIZE = 16  # Smaller formulas are most of real text and teach little, so they head fewer families.
_REWRITTEN = 0.15
# What a variation, and a formula from the same passage, make up of the similarity that their terms lack.
_VARIATION_BONUS, _ASSOCIATION_BONUS = 0.3, 0.15
# The same on both sides, so cosines differ as similarities do. It did better than 0.1 on the stand-ins.
_TEMPERATURE = 0.15


class Lesson(NamedTuple):
    trees: list[Node]
    similarities: Tensor  # query, answer


class Lessons:
    def __init__(self, split: Split) -> None:
        self._split = split
        self._teacher = Teacher(split.packed)

    def draw(self, size: int, rng: random.Random) -> Lesson:
        """Families of related formulas, since formulas drawn at random are too easy to tell apart."""
        split = self._split
        trees: list[Node] = []
        packed, bonuses = [], []
        while len(trees) < size:
            first = rng.randrange(len(split))
            if rng.random() > (len(split.packed[first]) / _FULL_SIZE) ** 1.5:
                continue
            head, associate = len(trees), split.associate(first, rng)
            numbers = [first] if associate is None else [first, associate]
            bonuses += [(head, head + 1, _ASSOCIATION_BONUS)] * (len(numbers) - 1)
            for number in dict.fromkeys(numbers + self._teacher.neighbours(first, _NEIGHBOURS, rng)):
                trees.append(split.trees[number])
                packed.append(split.packed[number])
            for _ in range(_VARIATIONS):
                bonuses.append((head, len(trees), _VARIATION_BONUS))
                trees.append(vary(split.trees[first], rng.choice(split.trees), rng))
                packed.append(pack(trees[-1])[1])
        scores = self._teacher.similarities(packed)
        for one, other, bonus in bonuses:
            for pair in ((one, other), (other, one)):
                scores[pair] += bonus * (1 - scores[pair])
        # The teacher has seen the originals, so a rewritten formula is drawn to where its original belongs.
        shown = [rewrite(tree, rng) if rng.random() < _REWRITTEN else tree for tree in trees]
        return Lesson(shown, torch.from_numpy(scores))


def retrieval_loss(centred: Tensor, similarities: Tensor) -> Tensor:
    """The divergence of each formula's ranking of the others from the teacher's."""
    with torch.autocast(centred.device.type, enabled=False):
        units = nn.functional.normalize(centred.float())
        itself = torch.eye(len(units), device=units.device) * -1e4
        ours = (units @ units.T / _TEMPERATURE + itself).log_softmax(1)
        theirs = (similarities.to(units.device) / _TEMPERATURE + itself).log_softmax(1)
        return nn.functional.kl_div(ours, theirs, reduction="batchmean", log_target=True)
