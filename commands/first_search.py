"""The first search after installing, which should not wait for numba to compile the kernels.

A small search runs them as plain Python, and leaves a process behind that compiles them for later ones.
That process is this module, run as a program.
"""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from ..encoders import interpreting

_LAST_COMPILED = Path(__file__).parents[1] / "retriever" / "ranking" / "shortlist.py", "score_shortlist"
# Past any of these, plain Python would be no quicker than compiling.
_MOST_BYTES, _MOST_HITS, _LONGEST_QUERY = 30_000_000, 200, 200
_NICENESS = 5  # of the compiling process, so that the search itself goes first


def begin(query: str, k: int, location: str, *, is_deep: bool) -> None:
    """If nothing is compiled yet, say so, and choose how to run. Call it before any kernel is imported.

    `is_deep` says that the search has an option which makes it score a thousand formulas or more.
    """
    if interpreting.was_compiled(*_LAST_COMPILED) or "numba" in sys.modules:
        return
    from .. import console

    has_wildcards = "?" in query or "qvar" in query
    is_small = not (is_deep or has_wildcards) and k <= _MOST_HITS and len(query) <= _LONGEST_QUERY
    if is_small and _size(Path(location)) <= _MOST_BYTES and _start_compiling():
        console.note("The first search is slower: forte is compiling its inner loops in the background.")
        interpreting.switch_on()
    else:
        console.note("The first search is slower: forte is compiling its inner loops, which it does once.")
        interpreting.mark_compiled(*_LAST_COMPILED)


def compile_kernels() -> None:
    """Compile what a search for formulas needs, by making one."""
    from ..retriever.sample import sample_index

    with sample_index("cpu") as index:
        for hit in index.search("a^3+b^3+c^3-3abc", 30):  # Each kind of match is explained in its own way.
            hit.to_dict()
    interpreting.mark_compiled(*_LAST_COMPILED)


def _size(folder: Path) -> int:
    """Of an index folder. It is 0 for the URL of a cluster, whose server does the scanning."""
    return sum(path.stat().st_size for path in folder.expanduser().glob("generation-*/segment-*/*"))


def _lock_path() -> Path | None:
    """In the first folder that can take compiled kernels, if any can."""
    for folder in interpreting.kernel_folders(_LAST_COMPILED[0]):
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            (lock := folder / "compiling.lock").touch()
            return lock.absolute()
    return None


def _start_compiling() -> bool:
    if not (lock := _lock_path()):
        return False
    silent, command = subprocess.DEVNULL, [sys.executable, "-P", "-m", __name__, str(lock)]
    try:
        subprocess.Popen(command, stdin=silent, stdout=silent, stderr=silent, start_new_session=True)
    except OSError:
        return False
    return True


if __name__ == "__main__":
    from filelock import FileLock

    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    with FileLock(sys.argv[1], timeout=0):  # If another is compiling already, this one ends here.
        compile_kernels()
