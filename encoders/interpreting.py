"""Run the kernels as plain Python, which for a small job is quicker than waiting for numba to compile them.

This module does not import numba, so that the choice can be made before any kernel is defined.
"""

import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path

from ..files import cache_folder

SUFFIX = ".kernel"
PYTHON = f"py{sys.version_info.major}{sys.version_info.minor}"
_LIBRARIES = ("site-packages", "dist-packages")

is_on = False


def switch_on() -> None:
    """Interpret every kernel that is defined from now on."""
    import numpy as np

    global is_on
    is_on = True
    # Hashes overflow on purpose. The first setting is the quicker, but holds only in this thread.
    np.seterr(all="ignore")
    warnings.filterwarnings("ignore", category=RuntimeWarning, module=r"forte\.")


def kernel_folders(source: Path) -> list[Path]:
    """Where the compiled kernels of a source file are kept, in the order that they are tried."""
    # pip leaves behind the files that it did not install. In the package's own folder, they would be imported
    # as an empty package, and hide a later editable installation.
    libraries = (own / "__pycache__" / "forte" for own in source.parents if own.name in _LIBRARIES)
    beside, chosen = next(libraries, source.parent / "__pycache__"), os.environ.get("NUMBA_CACHE_DIR")
    return [Path(chosen) / "forte", beside] if chosen else [beside, cache_folder() / "kernels"]


def was_compiled(source: Path, kernel: str) -> bool:
    """Whether a kernel has been compiled since its source file was written. A read-only one is trusted."""
    written = source.stat().st_mtime
    return any(
        own.stat().st_mtime >= written or not os.access(own, os.W_OK) for own in _entries(source, kernel)
    )


def mark_compiled(source: Path, kernel: str) -> None:
    """Make `was_compiled` true for a kernel that outlived a reinstallation, and so is not compiled again."""
    for entry in _entries(source, kernel):
        with suppress(OSError):
            os.utime(entry)


def _entries(source: Path, kernel: str) -> list[Path]:
    pattern = f"*.{source.stem}.{kernel}-{PYTHON}-*{SUFFIX}"
    return [entry for folder in kernel_folders(source) for entry in folder.glob(pattern)]
