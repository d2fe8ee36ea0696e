"""The embedded store: memory-mapped segments, committed through SQLite. See docs/index-format.md."""

from .store import EmbeddedStore

__all__ = ["EmbeddedStore"]
