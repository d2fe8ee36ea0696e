"""The decorators for the loops that numba compiles."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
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
    compiled = njit(**options)(function)
    with suppress(RuntimeError):  # There may be nowhere to write a cache.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Cache(FunctionCache):  # type: ignore[misc]
    """numba's own imports its whole compiler before loading anything, which is a third of a short search."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except AttributeError:  # A numba with other internals is only slower.
            return super().load_overload(signature, context)
