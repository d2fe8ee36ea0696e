"""Formulas that belong with a given one for reasons that its paths do not show."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..optree import Node
from ..optree.normal.equivalence.parts import clauses
from ..words import stems
from .corpus import Split, size_of
from .rewriting import rewrite
from .variation import instance, near_miss, vary

_COMMON = 50  # An equivalence key or a phrase that more formulas have says little.
_LEAST_SIDE = 4  # nodes


class Relative(NamedTuple):
    tree: Node
    closeness: float  # how far its path score moves towards 1; or, if negative, towards 0
    number: int | None = None  # in the corpus, unless it was made up


class _Sharing:
    """Finds the formulas that have a rare feature in common, from each formula's features."""

    def __init__(self, features: Mapping[int, Sequence[Hashable]]) -> None:
        self._features = features
        self._holders: dict[Hashable, list[int]] = defaultdict(list)
        for number, held in features.items():
            for feature in held:
                self._holders[feature].append(number)

    def others(self, number: int) -> list[int]:
        """Each formula once for every feature that it shares with this one."""
        classes = (self._holders[feature] for feature in self._features.get(number, ()))
        return [other for holders in classes if len(holders) <= _COMMON for other in holders]


def _phrases(prose: str) -> list[tuple[str, str]]:
    """The pairs of neighbouring words. Short words are mostly grammar or the letters of formulas."""
    return list(dict.fromkeys(pairwise(word for word in stems(prose) if len(word) > 3)))


class Relatives:
    """Each signal is a method that gives some relatives of a formula of `split`, or none."""

    def __init__(self, split: Split, without: Collection[str]) -> None:
        self._split = split
        self._keys = _Sharing(split.keys)
        self._phrases = _Sharing({number: _phrases(prose) for number, prose in split.prose.items()})
        self._signals = [signal for name, signal in SIGNALS.items() if name not in without]

    def of(self, number: int, rng: random.Random) -> list[Relative]:
        return [
            relative
            for signal, chance in self._signals
            if rng.random() < chance
            for relative in signal(self, number, rng)
        ]

    def _variation(self, number: int, rng: random.Random) -> Iterator[Relative]:
        trees = self._split.trees
        yield Relative(vary(trees[number], rng.choice(trees), rng), 0.3)

    def _rewrite(self, number: int, rng: random.Random) -> Iterator[Relative]:
        tree = self._split.trees[number]
        if (equal := rewrite(tree, rng)) is not tree:
            yield Relative(equal, 0.7)

    def _instance(self, number: int, rng: random.Random) -> Iterator[Relative]:
        if special := instance(self._split.trees[number], rng):
            yield Relative(special, 0.4)

    def _near_miss(self, number: int, rng: random.Random) -> Iterator[Relative]:
        if wrong := near_miss(self._split.trees[number], rng):
            yield Relative(wrong, -0.25)

    def _sides(self, number: int, rng: random.Random) -> Iterator[Relative]:
        """Two sides of its chain of relations and, for a step such as `=x+1`, the line before it."""
        sides = rng.choice(clauses(self._split.trees[number])).sides
        group, position = self._split.places[number]
        if sides[0].is_empty and position:
            yield from self._stored(self._split.groups[group][position - 1], 0.4)
        large = [side for side in sides if size_of(side) >= _LEAST_SIDE]
        if len(sides) > 1:
            yield from (Relative(side, 0.45) for side in rng.sample(large, min(2, len(large))))

    def _equivalent(self, number: int, rng: random.Random) -> Iterator[Relative]:
        """A formula with the same mathematics, as a whole or in a side."""
        return self._stored(self._split.choose(self._keys.others(number), number, rng), 0.45)

    def _described_alike(self, number: int, rng: random.Random) -> Iterator[Relative]:
        """The formula of another thread or document whose sentence has most of the same rare phrases."""
        places = self._split.places
        shared = Counter(row for row in self._phrases.others(number) if places[row][0] != places[number][0])
        return self._stored(self._split.choose(dict(shared.most_common(8)), number, rng), 0.25)

    def _namesake(self, number: int, rng: random.Random) -> Iterator[Relative]:
        others = self._split.groups[name] if (name := self._split.names.get(number)) else ()
        return self._stored(self._split.choose(others, number, rng), 0.6)

    def _neighbour(self, number: int, rng: random.Random) -> Iterator[Relative]:
        return self._stored(None if number in self._split.names else self._split.associate(number, rng), 0.2)

    def _linked(self, number: int, rng: random.Random) -> Iterator[Relative]:
        """One of the first formulas of a linked thread, which are those of its question."""
        split = self._split
        linked = split.links.get(split.places[number][0])
        others = split.groups[rng.choice(linked)][:8] if linked else ()
        return self._stored(split.choose(others, number, rng), 0.3)

    def _stored(self, number: int | None, closeness: float) -> Iterator[Relative]:
        if number is not None:
            yield Relative(self._split.trees[number], closeness * self._split.fullness(number) ** 0.3, number)


# Each signal by its name, with the chance that it is asked for an anchor's relatives.
SIGNALS = {
    "variations": (Relatives._variation, 1.0),
    "rewrites": (Relatives._rewrite, 0.8),
    "instances": (Relatives._instance, 0.5),
    "near-misses": (Relatives._near_miss, 0.3),
    "sides": (Relatives._sides, 0.6),
    "keys": (Relatives._equivalent, 0.7),
    "names": (Relatives._namesake, 1.0),
    "passages": (Relatives._neighbour, 1.0),
    "sentences": (Relatives._described_alike, 1.0),
    "links": (Relatives._linked, 1.0),
}
