"""The decorators for the loops that numba compiles."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from . import interpreting

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the result on disk.

    Write kernels as plain loops, which numba compiles far sooner than array expressions.
    """
    return _compile(function)


def inner_kernel(function: Function) -> Function:
    """A kernel that only kernels call, and that allocates nothing, so that it need not count references.

    It is inlined, since a call would copy seven words for every array in its arguments.
    """
    return _compile(function, _nrt=False, forceinline=True, no_cpython_wrapper=True)


def float_kernel(function: Function) -> Function:
    """A kernel whose arithmetic may be reordered, so that it vectorises."""
    return _compile(function, fastmath=True)


def _compile(function: Function, **options: Any) -> Function:
    if interpreting.is_on:
        return function
    from numba import config, njit

    from .kernel_cache import KernelCache

    options |= {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    compiled = njit(**options)(function)
    if not config.DISABLE_JIT:
        compiled._cache = KernelCache(compiled)
    return cast(Function, compiled)


def _popcount(context: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _bit_counter() -> Callable[[int], int]:
    if interpreting.is_on:
        return lambda bits: (int(bits) & (1 << 64) - 1).bit_count()
    from numba.extending import intrinsic

    return cast(Callable[[int], int], intrinsic(_popcount))


popcount = _bit_counter()  # counts the set bits; only kernels can call it
