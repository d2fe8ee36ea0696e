"""Files and folders in, occurrences and bad rows out."""

from .discovery import CORPORA
from .stream import Sources

__all__ = ["CORPORA", "Sources"]
