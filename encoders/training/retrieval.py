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

_NEIGHBOURS, _VARIATIONS = 4, 2  # in each group, with its anchor and a formula from the anchor's passage
_FULL_SIZE = 16  # Smaller formulas are most of real text and teach little, so they are anchors less often.
_REWRITTEN = 0.15
# The similarity of an anchor to a variation, or to a formula of its passage, moves this far towards 1.
_VARIATION_BONUS, _ASSOCIATION_BONUS = 0.3, 0.15
# The softmax temperature of both the cosines and the teacher. It did better than 0.1 on the stand-ins.
_TEMPERATURE = 0.15


class Batch(NamedTuple):
    trees: list[Node]
    similarities: Tensor  # the teacher's, with a row for each tree as a query


class Sampler:
    def __init__(self, split: Split) -> None:
        self._split = split
        self._teacher = Teacher(split.packed)

    def draw(self, size: int, rng: random.Random) -> Batch:
        """At least `size` formulas, in groups around random anchors: unrelated ones teach little."""
        split = self._split
        trees: list[Node] = []
        packed, bonuses = [], []
        while len(trees) < size:
            first = rng.randrange(len(split))
            if rng.random() > (len(split.packed[first]) / _FULL_SIZE) ** 1.5:
                continue
            anchor, associate = len(trees), split.associate(first, rng)
            numbers = [first] if associate is None else [first, associate]
            bonuses += [(anchor, anchor + 1, _ASSOCIATION_BONUS)] * (len(numbers) - 1)
            for number in dict.fromkeys(numbers + self._teacher.neighbours(first, _NEIGHBOURS, rng)):
                trees.append(split.trees[number])
                packed.append(split.packed[number])
            for _ in range(_VARIATIONS):
                bonuses.append((anchor, len(trees), _VARIATION_BONUS))
                trees.append(vary(split.trees[first], rng.choice(split.trees), rng))
                packed.append(pack(trees[-1])[1])
        scores = self._teacher.similarities(packed)
        for one, other, bonus in bonuses:
            for pair in ((one, other), (other, one)):
                scores[pair] += bonus * (1 - scores[pair])
        # The teacher scored the originals, so a rewritten formula learns its original's vector.
        shown = [rewrite(tree, rng) if rng.random() < _REWRITTEN else tree for tree in trees]
        return Batch(shown, torch.from_numpy(scores))


def retrieval_loss(centred: Tensor, similarities: Tensor) -> Tensor:
    """The divergence of each formula's ranking of the others from the teacher's."""
    with torch.autocast(centred.device.type, enabled=False):
        units = nn.functional.normalize(centred.float())
        itself = torch.eye(len(units), device=units.device) * -1e4
        ours = (units @ units.T / _TEMPERATURE + itself).log_softmax(1)
        theirs = (similarities.to(units.device) / _TEMPERATURE + itself).log_softmax(1)
        return nn.functional.kl_div(ours, theirs, reduction="batchmean", log_target=True)
