"""Run the kernels as plain Python, which for a small job is quicker than waiting for numba to compile them.

This module does not import numba, so that the choice can be made before any kernel is defined.
"""

import os
import sys
import warnings
from pathlib import Path

from ..files import cache_folder

SUFFIX = ".kernel"
PYTHON = f"py{sys.version_info.major}{sys.version_info.minor}"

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
    beside, chosen = source.parent / "__pycache__", os.environ.get("NUMBA_CACHE_DIR")
    return [Path(chosen) / "forte", beside] if chosen else [beside, cache_folder() / "kernels"]


def was_compiled(source: Path, kernel: str) -> bool:
    """Whether a kernel has been compiled since its source file was written."""
    written, pattern = source.stat().st_mtime, f"*.{source.stem}.{kernel}-{PYTHON}-*{SUFFIX}"
    return any(
        entry.stat().st_mtime >= written
        for folder in kernel_folders(source)
        for entry in folder.glob(pattern)
    )
