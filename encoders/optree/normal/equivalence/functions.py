"""The functions whose laws are known, in terms of the kernel's operations."""

from collections.abc import Callable

from .evaluation import EXP, FACTORIAL, SINE
from .program import ONE, PI, Program

Function = Callable[[Program, int], int]


def _sine(program: Program, angle: int) -> int:
    return program.apply(SINE, angle)


def _cosine(program: Program, angle: int) -> int:
    return program.apply(SINE, program.add(angle, program.constant(PI / 2)))


def _hyperbolic(sign: int) -> Function:
    def function(program: Program, value: int) -> int:
        rising = program.apply(EXP, value)
        falling = program.multiply(program.number(sign), program.power(rising, -1))
        return program.multiply(program.number(0.5), program.add(rising, falling))

    return function


def _quotient(top: Function, bottom: Function) -> Function:
    return lambda program, value: program.divide(top(program, value), bottom(program, value))


def _one(program: Program, value: int) -> int:
    return ONE


def factorial(program: Program, value: int) -> int:
    return program.apply(FACTORIAL, value)


def binomial(program: Program, total: int, chosen: int) -> int:
    below = program.multiply(factorial(program, chosen), factorial(program, program.subtract(total, chosen)))
    return program.divide(factorial(program, total), below)


_sinh, _cosh = _hyperbolic(-1), _hyperbolic(1)

# The inverses of the periodic functions are left opaque, since `arcsin(sin x)` is not always `x`.
FUNCTIONS: dict[str, Function] = {
    "sin": _sine,
    "cos": _cosine,
    "tan": _quotient(_sine, _cosine),
    "cot": _quotient(_cosine, _sine),
    "sec": _quotient(_one, _cosine),
    "csc": _quotient(_one, _sine),
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": _quotient(_sinh, _cosh),
    "coth": _quotient(_cosh, _sinh),
    "sech": _quotient(_one, _cosh),
    "csch": _quotient(_one, _sinh),
    "exp": lambda program, value: program.apply(EXP, value),
    "log": Program.logarithm,
    "!": factorial,
}
