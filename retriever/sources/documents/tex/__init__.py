"""LaTeX files, each read with the macros that are in force where it is included."""

from .project import Project

__all__ = ["Project"]
