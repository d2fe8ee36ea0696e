"""The embedded store: a folder of memory-mapped segments, committed through SQLite. See docs/index-format.md."""

from .store import EmbeddedStore

__all__ = ["EmbeddedStore"]
