"""Typed mathematics to LaTeX, so that one parser settles the tree for every notation.

Typed mathematics is what people write where they have no LaTeX: calculator input, program code, AsciiMath
and plain Unicode.
"""

from ..limits import MAX_LATEX, check_length
from .brackets import nest
from .lexer import tokenise
from .reader import read

__all__ = ["typed_to_latex"]


def typed_to_latex(text: str) -> str:
    """The LaTeX for `text`. Unbalanced brackets are repaired; `FormulaError` is raised only past the limits.

    >>> print(typed_to_latex("sqrt(b**2 - 4*a*c) / (2*a)"))
    \\frac{\\sqrt{b^2-4ac}}{2a}
    """
    check_length(text, MAX_LATEX)
    return read(nest(tokenise(text))).latex
