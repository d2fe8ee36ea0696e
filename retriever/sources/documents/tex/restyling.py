"""Which of a class's or a package's definitions are followed, where they replace a standard command."""

from contextlib import suppress

from .....encoders.optree import parse
from .....errors import FormulaError
from ..macros import Definition, Macro, Macros, expand
from ..macros.tokens import ORIGINAL
from .vocabulary import STANDARD

_BOLD_VECTORS = Definition(r"\vec", Macro(ORIGINAL + r"\boldsymbol{#1}", 1))


def followed(definition: Definition, macros: Macros) -> Definition | None:
    """What is taken in of a package's definition. None if the command keeps its standard meaning.

    Most such definitions only set the look. But a `\\vec` that prints a bold letter, as in Springer's
    classes, changes the notation. It is taken in as plain `\\boldsymbol`, without its boxes and styles.
    """
    if definition.name not in STANDARD:
        return definition
    return _BOLD_VECTORS if definition.name == _BOLD_VECTORS.name and _is_bold(definition, macros) else None


def _is_bold(definition: Definition, macros: Macros) -> bool:
    """Whether the command gives its argument in bold, and nothing else."""
    trial = Macros(macros)
    trial.define(definition)
    with suppress(FormulaError):
        return parse(expand(definition.name + "{x}", trial)).tree == parse(r"\mathbf{x}").tree
    return False
