"""The decorator for the loops that numba compiles."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compiled on first use and cached on disk. Kernels keep to plain loops, which compile far sooner."""
    options: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True}
    try:
        return cast(Function, njit(cache=True, **options)(function))
    except RuntimeError:  # There is nowhere to write the cache.
        return cast(Function, njit(**options)(function))
