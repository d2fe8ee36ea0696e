"""The decorators for the loops that numba compiles."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiled on first use and cached on disk. Kernels keep to plain loops, which compile far sooner."""
    return _compile(function)


def inner_kernel(function: Function) -> Function:
    """A kernel that only kernels call, and that allocates nothing, so that it need not count references."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def float_kernel(function: Function) -> Function:
    """A kernel whose arithmetic may be reordered, so that it vectorises."""
    return _compile(function, fastmath=True)


def _popcount(context: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


popcount = cast(Callable[[int], int], intrinsic(_popcount))  # the bits that are set; for kernels only


def _compile(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # There is nowhere to write the cache.
        return cast(Function, njit(**options)(function))
