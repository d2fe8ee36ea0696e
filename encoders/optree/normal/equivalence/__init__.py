"""Keys that are equal for formulas that state the same mathematics. docs/equivalence.md gives the method."""

from .explanation import Equivalence, explain
from .keys import KEYS_VERSION, MAX_KEYS, PART, equivalence_keys

__all__ = ["KEYS_VERSION", "MAX_KEYS", "PART", "Equivalence", "equivalence_keys", "explain"]
