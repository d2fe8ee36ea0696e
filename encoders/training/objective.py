"""What any model learns for search: the retrieval loss and, where there are concepts, the forms loss."""

import random
from collections.abc import Callable, Collection
from functools import cache
from typing import NamedTuple

from torch import Tensor

from ..optree import Node
from .corpus import Split
from .forms import FormsSampler, forms_loss
from .retrieval import Sampler, retrieval_loss

_FORMS_WEIGHT = 0.5


class Lesson(NamedTuple):
    trees: list[Node]
    losses: Callable[[Tensor], dict[str, tuple[float, Tensor]]]  # from their centred vectors, with weights


class Objective:
    def __init__(self, formulas: int, forms: int, without: Collection[str]) -> None:
        """A batch has about this many `formulas` for the retrieval loss, and `forms` for the forms loss."""
        self._formulas, self._forms = formulas, forms
        self._sampler = cache(lambda split: Sampler(split, without))
        self._forms_sampler = cache(lambda split: FormsSampler(split.concepts))

    def draw(self, split: Split, rng: random.Random) -> Lesson:
        trees, similarities = self._sampler(split).draw(self._formulas, rng)
        has_forms = self._forms and len(split.concepts) > 1
        forms = self._forms_sampler(split).draw(self._forms, rng) if has_forms else None

        def losses(centred: Tensor) -> dict[str, tuple[float, Tensor]]:
            retrieval = {"retrieval": (1.0, retrieval_loss(centred[: len(trees)], similarities))}
            if not forms:
                return retrieval
            return retrieval | {"forms": (_FORMS_WEIGHT, forms_loss(centred[len(trees) :], forms))}

        return Lesson(trees + forms.trees if forms else trees, losses)
