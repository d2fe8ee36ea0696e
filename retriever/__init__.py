"""Indexing and searching."""
