"""The kernel that evaluates a program at pseudo-random points, whatever letters its symbols had.

A program is an array with one row a step: an operation and two operands, which are earlier steps unless
noted. It is evaluated in several lanes at once. Lanes differ in the sign that `\\pm` takes and in the
values of bound variables, each of which follows one bit of the lane's number.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ....compiled import inner_kernel, kernel
from .arithmetic import exp, log, magnitude, mix, point, reciprocal, rounded, unit

(
    CONSTANT,  # the operands are its real and imaginary parts
    SYMBOL,  # the second operand ranks it among symbols that could change places
    FIXED,  # a symbol that cannot be renamed; the first operand is the seed of its point
    SIGN,  # 1 or -1, by the lane's lowest bit
    BOUND,  # one of two points, by the lane's bit in the second operand
    POWER,  # the second operand is a real number
    EXP,
    LOG,
    SINE,
    FACTORIAL,
    PHASE,  # the value up to a constant factor; up to a positive one if the second operand is 1
    LOW_LANE,  # the value in the lane that lacks the bit in the second operand
    HIGH_LANE,  # the value in the lane that has that bit
    ADD,
    MULTIPLY,
    PAIR,  # a pseudo-random function of two values, from which every opaque function is built
) = range(16)

MAX_SYMBOLS = 16
MAX_LANES = 16
ROLES = MAX_SYMBOLS + 1
# What stands for a fingerprint where there is none. They sort after every hash.
ZERO, IDENTITY, FAILED = range(1 << 62, (1 << 62) + 3)

# The bits of a value that are hashed, to order the symbols and for the fingerprint itself.
_COARSE, _FINE = 24, 35
# A sum this much smaller than its terms is zero, and a term this much smaller than the sum would be lost.
_CANCELLED, _ABSORBED = 1e-11, 1e-6
_MAX_TIES = 12
_MAX_EXPONENT = 64
# The rows of the kernel's workspace: the steps that a root needs, last first; each symbol's seed; the seed
# that its stored value came from; and whether a step has to be computed again.
_STEPS, _SEEDS, _USED, _STALE = range(4)

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Values = NDArray[np.complex128]


@kernel
def fingerprint(code: Floats, root: int, order: Integers) -> int:
    """A hash of the value of step `root` that renaming does not change, or `ZERO`, `IDENTITY` or `FAILED`.

    With a hash, `order` receives the steps of the symbols in canonical order, and then -1. If it has
    room, `order[ROLES + step]` receives a hash of each symbol's role, which is equal for two that could swap.
    """
    values = np.empty((root + 1, MAX_LANES), np.complex128)
    work = np.empty((4, root + 1), np.int64)
    orders = np.empty((2 * _MAX_TIES, MAX_SYMBOLS), np.int64)
    steps, seeds, stale = work[_STEPS], work[_SEEDS], work[_STALE]
    for step in range(root + 1):
        stale[step] = step == root
    length = count = signed = 0
    lanes = 1
    for step in range(root, -1, -1):
        if stale[step]:
            steps[length] = step
            length += 1
            operation = code[step, 0]
            if operation >= POWER:
                stale[int(code[step, 1])] = 1
            if operation >= ADD:
                stale[int(code[step, 2])] = 1
            elif operation == SIGN:
                signed, lanes = 1, max(lanes, 2)
            elif operation == HIGH_LANE:
                lanes = max(lanes, 2 * int(code[step, 2]))
            elif operation == FIXED:
                seeds[step] = int(code[step, 1])
            elif operation == SYMBOL:
                if count == MAX_SYMBOLS:
                    return FAILED
                position = count
                while position and code[orders[0, position - 1], 2] > code[step, 2]:
                    orders[0, position] = orders[0, position - 1]
                    position -= 1
                orders[0, position] = step
                count += 1
                seeds[step] = count
    # Without these casts, numba would compile `_evaluate` anew for each literal.
    shape = np.int64(length), np.int64(lanes), np.int64(signed)
    coarse, fine = np.int64(_COARSE), np.int64(_FINE)

    value = _evaluate(code, work, shape, values, coarse)
    if value >= ZERO:
        return value
    whole = values[root, 0].real * 5040
    if count == 0 and abs(whole - math.floor(whole + 0.5)) + abs(values[root, 0].imag) < 1e-7:
        return FAILED  # a plain rational number
    if count == 1 and magnitude(values[root, 0] - values[orders[0, 0], 0]) < _CANCELLED:
        return FAILED  # a lone symbol
    # A symbol that has no effect on the value has cancelled.
    for position in range(length):
        step = steps[position]
        if SYMBOL <= code[step, 0] <= FIXED:
            seeds[step] += MAX_SYMBOLS
            if _evaluate(code, work, shape, values, coarse) == value:
                return FAILED
            seeds[step] -= MAX_SYMBOLS

    # The symbols still to be ordered share one point. The next is that which, given a point of its own,
    # makes the least hash. Orders that tie are all followed, in one half of `orders` and then the other.
    current, ties = 0, 1
    for position in range(count - 1):
        following, found, least = _MAX_TIES - current, 0, FAILED + 1
        for tie in range(current, current + ties):
            for other in range(count):
                seeds[orders[tie, other]] = other + 1 if other < position else 0
            for choice in range(position, count):
                seeds[orders[tie, choice]] = position + 1
                value = _evaluate(code, work, shape, values, coarse)
                seeds[orders[tie, choice]] = 0
                if not position and ROLES + root < len(order):
                    order[ROLES + orders[tie, choice]] = value
                if value < least:
                    least, found = value, 0
                if value == least and found < _MAX_TIES:
                    for other in range(count):
                        orders[following + found, other] = orders[tie, other - (position < other <= choice)]
                    orders[following + found, position] = orders[tie, choice]
                    found += 1
        current, ties = following, found

    result = 0
    for position in range(length):
        stale[steps[position]] = 1  # the precision changes every opaque value
    for trial in range(1, 3):
        for position in range(count):
            seeds[orders[current, position]] = 100 * trial + position
            order[position] = orders[current, position]
        value = _evaluate(code, work, shape, values, fine)
        if value >= ZERO:
            return FAILED
        result = mix(result + value)
    order[count] = -1
    return result


@inner_kernel
def _evaluate(
    code: Floats, work: Integers, shape: tuple[np.int64, ...], values: Values, precision: np.int64
) -> int:
    """The hash of the root's value. Only steps that depend on a changed seed are computed again."""
    steps, seeds, used, stale = work[_STEPS], work[_SEEDS], work[_USED], work[_STALE]
    length, lanes, signed = shape
    for position in range(length - 1, -1, -1):
        step = steps[position]
        if code[step, 0] >= POWER:
            stale[step] |= stale[int(code[step, 1])] | (
                stale[int(code[step, 2])] if code[step, 0] >= ADD else 0
            )
        elif SYMBOL <= code[step, 0] <= FIXED and used[step] != seeds[step]:
            stale[step], used[step] = 1, seeds[step]
    for position in range(length - 1, -1, -1):
        step = steps[position]
        if not stale[step]:
            continue
        operation, first, second = int(code[step, 0]), code[step, 1], code[step, 2]
        for lane in range(lanes):
            value = values[int(first), lane] if operation >= POWER else complex(first, second)
            if operation >= ADD:
                other = values[int(second), lane]
                if operation == MULTIPLY:
                    value *= other
                elif operation == PAIR:
                    value = point(mix(rounded(value, precision)) + rounded(other, precision))
                else:
                    small, large = magnitude(value), magnitude(other)
                    if small > large:
                        small, large = large, small
                    if precision == _FINE and 0 < small < _ABSORBED * large:
                        return FAILED
                    value += other
                    if magnitude(value) < _CANCELLED * large:
                        value = 0j
            elif SYMBOL <= operation <= FIXED:
                value = point(seeds[step])
            elif operation == SIGN:
                value = complex(1 - 2 * (lane & 1), 0)
            elif operation == BOUND:
                value = point(1000 + (lane & int(second) > 0))
            elif operation == LOW_LANE:
                value = values[int(first), lane & ~int(second)]
            elif operation == HIGH_LANE:
                value = values[int(first), lane | int(second)]
            elif operation == PHASE:
                if value == 0:
                    return IDENTITY
                value = unit(value)
                if abs(value.real * value.imag) < _CANCELLED:
                    return FAILED  # a relation between numbers
                if second == 0:
                    value *= value
                    value *= value
            elif operation != CONSTANT:
                value = _function(operation, value, second, precision)
            size = magnitude(value)
            if not (size == 0 or 1e-100 < size < 1e100):
                return FAILED
            values[step, lane] = value
        stale[step] = 0
    value, other = values[steps[0], 0], values[steps[0], signed]
    if value == 0 and other == 0:
        return ZERO
    return mix(rounded(value, precision) + rounded(other, precision))


@inner_kernel
def _function(operation: int, value: complex, exponent: float, precision: np.int64) -> complex:
    """A function of one value; NaN at a pole."""
    result = 1 + 0j
    if operation == POWER and abs(exponent) <= _MAX_EXPONENT and exponent == math.floor(exponent):
        for _ in range(int(abs(exponent))):
            result *= value
        if result == 0 and value != 0:
            return complex(math.nan, 0)
        return reciprocal(result) if exponent < 0 else result
    if operation == FACTORIAL:
        # The recurrence alone is used, down to a remainder whose factorial is opaque.
        if magnitude(value) > _MAX_EXPONENT:
            return complex(math.nan, 0)
        shift = math.floor(value.real + 0.3713)
        rest = value - shift
        if magnitude(rest) < _CANCELLED:
            rest = 0j
        else:
            result = point(rounded(rest, precision))
        for factor in range(min(shift, 0) + 1, max(shift, 0) + 1):
            result *= rest + factor if shift > 0 else reciprocal(rest + factor)
        return result
    if operation in (POWER, LOG):
        if value == 0:
            return 0j if exponent > 0 else complex(math.nan, 0)
        if magnitude(value - 1) < _CANCELLED:
            return 0j if operation == LOG else result
        value = log(value)
        if operation == LOG:
            return value
        value *= exponent
    if 0 < magnitude(value) < _ABSORBED and precision == _FINE:
        return complex(math.nan, 0)
    result = exp(value * 1j if operation == SINE else value)
    if operation == SINE:
        result = (reciprocal(result) - result) * 0.5j
        if magnitude(result) < _CANCELLED:
            return 0j
    return result
