"""Keys that are equal for formulas that state the same mathematics. docs/equivalence.md gives the method."""

from .explanation import Equivalence, explain
from .keys import LETTERS, MAX_KEYS, PART, equivalence_keys, is_near_miss

__all__ = ["LETTERS", "MAX_KEYS", "PART", "Equivalence", "equivalence_keys", "explain", "is_near_miss"]
