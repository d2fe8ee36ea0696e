"""An author's macros: reading their definitions, and expanding them as TeX does, within a bound."""

from .formulas import expand
from .macro import Definition, Macro, Macros
from .site import Site

__all__ = ["Definition", "Macro", "Macros", "Site", "expand"]
