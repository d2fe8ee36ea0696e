"""An author's macros: reading their definitions, and expanding them as TeX does, within a bound."""

from contextlib import suppress

from .....errors import FormulaError
from .definitions import Definition
from .expansion import Expander, define
from .formulas import expand
from .macro import Macro
from .tokens import tokenise_lines

__all__ = ["Definition", "Macro", "Macros", "definitions"]


class Macros(dict[str, Macro]):
    """The macros in force, by name with its backslash."""

    def define(self, definition: Definition) -> None:
        define(self, definition)

    def expand(self, latex: str) -> str:
        """A formula with its macros expanded and its lines where they were.

        Definitions in it are taken in and left out. `FormulaError` is raised if it does not finish expanding.
        """
        return expand(latex, self)


def definitions(latex: str) -> list[Definition]:
    """The macros that some text, such as a preamble, leaves defined."""
    stream = Expander(tokenise_lines(latex), {}, math=False)
    with suppress(FormulaError, RecursionError):
        while stream.next():
            pass
    return [Definition(*entry) for entry in stream.macros.items()]
