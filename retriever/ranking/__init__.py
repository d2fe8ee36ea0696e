"""Scores of a formula for a query. Nothing here reads a store."""
