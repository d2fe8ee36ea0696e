"""The operators that a formula itself writes in two orders, which nobody does unless the order matters."""

from collections.abc import Sequence

from ..constants import PREFIXES
from ..shapes import is_symbol
from ..tree import PRODUCT, SUP, VARIABLE, Node

_COMPARED = 8  # earlier operators of the same look that each is compared with, which bounds the cost


def contrasted(free: Sequence[Node]) -> set[str]:
    """The labels of those of a formula's commutative operators that it writes in two orders."""
    found = {PRODUCT} if _exchanges_letters([node for node in free if node.label == PRODUCT]) else set()
    seen: dict[tuple[str, ...], list[tuple[Node, ...]]] = {}
    for _, label, operands, _, _ in free if len(free) > 1 else ():
        alike = seen.setdefault((label, *sorted([operand.label for operand in operands])), [])
        if label not in found and operands not in alike:
            # Comparing nodes stops at their first difference, where hashing them would read them whole.
            if any(operands[0] in other and set(operands) == set(other) for other in alike):
                found.add(label)
            alike.append(operands)
            del alike[:-_COMPARED]
    return found


def _exchanges_letters(products: Sequence[Node]) -> bool:
    """Whether there is both `ab` and `ba`, or `aba`."""
    pairs: set[tuple[str, str]] = set()
    for product in products:
        letters: list[str] = []
        last = ""
        for factor in product.children:
            letter = _letter(factor)
            if letter and letter != last and letter not in PREFIXES:
                if letter in letters or (letters and (letter, letters[-1]) in pairs):
                    return True
                pairs.update([(letters[-1], letter)] if letters else ())
                letters.append(letter)
            last = letter
    return False


def _letter(factor: Node) -> str:
    """The symbol that a factor is, or is a power of; empty for any other factor."""
    if factor.label == SUP and factor.children:
        factor = factor.children[0]
    if not factor.children:
        return factor.label if factor.kind is VARIABLE else ""
    return str(factor) if is_symbol(factor) else ""
