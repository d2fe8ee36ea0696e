"""Which stored sources a path stands for, in a deletion and in a filter."""

import os

from .records import source_name


def source_names(path: str) -> list[str]:
    """The path as it is given, and made whole. A file is recorded by the second, a program's rows by any."""
    whole = os.path.abspath(os.path.expanduser(path))  # noqa: PTH100, PTH111 (links are not followed)
    return list(dict.fromkeys(map(source_name, (path, whole))))


def inside(source: str) -> str:
    """How the name of anything inside this folder or archive starts."""
    return source.rstrip(os.sep) + os.sep
