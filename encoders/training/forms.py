"""The forms loss: each form of a concept should find the others before any lookalike of another concept."""

import random
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..optree import Node
from ..packing import pack
from .teacher import Teacher
from .variation import renamed

_NEIGHBOURS = 3  # lookalike concepts that come with each one drawn
_MOST_FORMS = 4  # of one concept in a batch
_RENAMED_SHARES = (0, 0, 0.3, 0.6)  # of a form's letters
_TEMPERATURE = 0.08
# Beside a cosine's 1. On held-out concepts, 1.5 fused better than 0.5; on judged formulas, a little worse.
_PATH_WEIGHT = 1.0


class FormsBatch(NamedTuple):
    trees: list[Node]
    concepts: Tensor  # the number of each tree's
    paths: Tensor  # the path scores, with a row for each tree as a query


class FormsSampler:
    def __init__(self, concepts: Sequence[Sequence[Node]]) -> None:
        self._concepts = concepts
        self._starts = [0, *accumulate(map(len, concepts))]
        self._owners = [number for number, forms in enumerate(concepts) for _ in forms]
        self._teacher = Teacher([pack(tree)[1] for forms in concepts for tree in forms])

    def draw(self, size: int, rng: random.Random) -> FormsBatch:
        """About `size` forms, of random concepts and of those that their paths would take for them."""
        chosen: dict[int, list[Node]] = {}
        while sum(map(len, chosen.values())) < size and len(chosen) < len(self._concepts):
            anchor = rng.randrange(len(self._owners))
            for form in (anchor, *self._teacher.neighbours(anchor, _NEIGHBOURS, rng)):
                if self._owners[form] not in chosen:
                    chosen[self._owners[form]] = self._with_others(form, rng)
        trees = [_varied(tree, rng) for forms in chosen.values() for tree in forms]
        concepts = torch.tensor([number for number, forms in chosen.items() for _ in forms])
        paths = self._teacher.similarities([pack(tree)[1] for tree in trees])
        return FormsBatch(trees, concepts, torch.from_numpy(paths))

    def _with_others(self, form: int, rng: random.Random) -> list[Node]:
        """That form, and some others of its concept."""
        others = list(self._concepts[self._owners[form]])
        first = others.pop(form - self._starts[self._owners[form]])
        return [first, *rng.sample(others, min(len(others), _MOST_FORMS - 1))]


def _varied(tree: Node, rng: random.Random) -> Node:
    return renamed(tree, rng.choice(_RENAMED_SHARES), rng)


def forms_loss(centred: Tensor, batch: FormsBatch) -> Tensor:
    """The cross-entropy of choosing each other form of a tree's concept, among the forms of other concepts.

    The choice is made by cosine and path score together, as in a search. So the vectors learn most from the
    pairs that paths get wrong.
    """
    with torch.autocast(centred.device.type, enabled=False):
        units, concepts = nn.functional.normalize(centred.float()), batch.concepts.to(centred.device)
        logits = (units @ units.T + _PATH_WEIGHT * batch.paths.to(units.device)) / _TEMPERATURE
        same = concepts[:, None] == concepts
        rivals = logits.masked_fill(same, -1e4).logsumexp(1, keepdim=True)
        return nn.functional.softplus(rivals - logits)[same.clone().fill_diagonal_(False)].mean()
