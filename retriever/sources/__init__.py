"""Files and folders in; documents, occurrences and bad rows out."""

from .discovery import CORPORA
from .stream import Sources

__all__ = ["CORPORA", "Sources"]
