"""Keys that are equal for formulas that state the same mathematics. docs/equivalence.md gives the method."""

from .explanation import Equivalence, explain
from .keys import LETTERS, MAX_KEYS, PART, equivalence_keys, is_near_miss, noted_keys
from .roles import is_note, swaps_roles

__all__ = [
    "LETTERS",
    "MAX_KEYS",
    "PART",
    "Equivalence",
    "equivalence_keys",
    "explain",
    "is_near_miss",
    "is_note",
    "noted_keys",
    "swaps_roles",
]
