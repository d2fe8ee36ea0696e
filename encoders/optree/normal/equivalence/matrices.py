"""Products of things that do not commute. They distribute over sums, and scalars move through them."""

from .evaluation import ADD, MULTIPLY
from .program import ONE, ORDERED, ZERO, NoKey, Program

_MAX_TERMS = 16
_MAX_FACTORS = 12

# A scalar, and the factors that it multiplies, in order.
Term = tuple[int, tuple[int, ...]]


class Matrices:
    """Multiplies out products, and makes each ordered string of factors an opaque value."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._factors: dict[int, tuple[int, ...]] = {}
        self._transposes: dict[int, int] = {}

    def identity(self) -> int:
        step = self._program.name("identity", ORDERED)
        self._factors[step] = ()
        return step

    def multiply(self, first: int, second: int) -> int:
        program = self._program
        if not program.flags[first] & program.flags[second] & ORDERED:
            return program.multiply(first, second)
        right = self._terms(second)
        return self._sum(
            [
                (program.multiply(scalar, other), factors + others)
                for scalar, factors in self._terms(first)
                for other, others in right
            ]
        )

    def transpose(self, step: int) -> int:
        terms = self._terms(step)
        return self._sum([(scalar, tuple(map(self._flip, factors[::-1]))) for scalar, factors in terms])

    def _flip(self, factor: int) -> int:
        if factor not in self._transposes:
            flipped = self._program.opaque("transpose", factor, flags=ORDERED)
            self._transposes |= {factor: flipped, flipped: factor}
        return self._transposes[factor]

    def _terms(self, step: int) -> list[Term]:
        program = self._program
        if not program.flags[step] & ORDERED:
            return [(step, ())]
        operation, first, second = program.operands(step)
        if operation == ADD:
            terms = self._terms(first) + self._terms(second)
            if len(terms) > _MAX_TERMS:
                raise NoKey
            return terms
        if operation == MULTIPLY and not program.flags[first] & program.flags[second] & ORDERED:
            if program.flags[first] & ORDERED:
                first, second = second, first
            return [(program.multiply(first, scalar), factors) for scalar, factors in self._terms(second)]
        return [(ONE, self._factors.get(step, (step,)))]

    def _sum(self, terms: list[Term]) -> int:
        program, total = self._program, ZERO
        if len(terms) > _MAX_TERMS or any(len(factors) > _MAX_FACTORS for _, factors in terms):
            raise NoKey
        for scalar, factors in terms:
            if len(factors) > 1:
                step = program.opaque("product", *factors, flags=ORDERED)
                self._factors[step] = factors
            else:
                step = factors[0] if factors else self.identity()
            total = program.add(total, program.multiply(scalar, step))
        return total
