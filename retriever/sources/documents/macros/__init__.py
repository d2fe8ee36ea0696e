"""An author's macros: reading their definitions, and expanding them as TeX does, within a bound."""

from .formulas import expand
from .macro import Definition, Macro, Macros

__all__ = ["Definition", "Macro", "Macros", "expand"]
