"""Complex functions and hashes that give the same bits on every platform.

A C library's `exp` and `log` differ between systems in their last digits. These use only the four
operations and the square root, whose results IEEE 754 fixes.
"""

import math

import numpy as np

from ....compiled import inner_kernel

_LN2 = 0.6931471805599453
# Round values, such as 1, lie on a boundary of the rounding; this factor moves them off it.
_SKEW = 0.7390851332151607 + 0.5671432904097838j


@inner_kernel
def magnitude(value: complex) -> float:
    """The modulus, within a factor of two."""
    return abs(value.real) + abs(value.imag)


@inner_kernel
def unit(value: complex) -> complex:
    """The value divided by its modulus."""
    modulus = math.sqrt(value.real * value.real + value.imag * value.imag)
    return complex(value.real / modulus, value.imag / modulus)


@inner_kernel
def reciprocal(value: complex) -> complex:
    square = value.real * value.real + value.imag * value.imag
    return complex(value.real / square, -value.imag / square)


@inner_kernel
def exp(value: complex) -> complex:
    """A Taylor series, after taking out whole powers of two and quarter turns."""
    if not magnitude(value) < 200:
        return complex(math.nan, 0)
    twos, quarters = math.floor(value.real / _LN2 + 0.5), math.floor(value.imag / (math.pi / 2) + 0.5)
    rest = complex(value.real - twos * _LN2, value.imag - quarters * (math.pi / 2))
    total = 1 + 0j
    for order in range(17, 0, -1):
        total *= rest
        total = complex(1 + total.real / order, total.imag / order)
    for _ in range(quarters & 3):
        total = complex(-total.imag, total.real)
    return complex(math.ldexp(total.real, twos), math.ldexp(total.imag, twos))


@inner_kernel
def log(value: complex) -> complex:
    """By the series of artanh. The cut is at -135°, away from the values, which are nearly real."""
    twos = math.frexp(magnitude(value))[1]
    rest = complex(math.ldexp(value.real, -twos), math.ldexp(value.imag, -twos))
    quarters = 0
    while rest.real < abs(rest.imag):
        rest = complex(rest.imag, -rest.real)
        quarters += 1
    if quarters == 3:
        quarters = -1
    ratio = (rest - 1) * reciprocal(rest + 1)
    total = 0j
    for order in range(57, 0, -2):
        total = total * (ratio * ratio) + 2 / order
    return total * ratio + complex(twos * _LN2, quarters * (math.pi / 2))


@inner_kernel
def mix(bits: int) -> int:
    """A hash of 62 bits. Shifts are masked, so that signed and unbounded integers agree."""
    for _ in range(2):
        bits = ((bits ^ (bits >> 31 & 0x7FFFFFFF)) * 0x2545F4914F6CDD1D + 0x1234567) & 0x3FFFFFFFFFFFFFFF
    return bits


@inner_kernel
def rounded(value: complex, precision: np.int64) -> int:
    """A hash of the value's leading `precision` bits."""
    value *= _SKEW
    twos = math.frexp(magnitude(value))[1]
    scale = math.ldexp(1.0, int(precision - twos))
    real, imaginary = math.floor(value.real * scale + 0.5), math.floor(value.imag * scale + 0.5)
    return mix(mix(real * 4096 + twos) + imaginary)


@inner_kernel
def point(seed: int) -> complex:
    """A pseudo-random number just below the real interval (0, 1), where the laws of logarithms hold.

    Seeds that follow each other get points far apart, since a small difference would lose digits.
    """
    bits = mix(int(seed))
    real = 0.45 + 0.5 * (seed % 17 * 7 % 17 + (bits >> 31) / 2147483648) / 17
    return complex(real, -real * (0.02 + 0.1 * (bits & 0x7FFFFFFF) / 2147483648))
