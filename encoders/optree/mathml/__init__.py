"""MathML to LaTeX, so that one parser settles the tree for all three notations."""

import re

from lxml import etree

from ....errors import FormulaError
from ..limits import check_depth
from .content import ELEMENTS, content
from .escaping import escape_raw_characters
from .presentation import presentation
from .tokens import Element, name_of

# These elements are read by their children alone.
_NO_TEXT = frozenset(
    """mfrac mroot msub msup msubsup munder mover munderover mmultiscripts mfenced mtable mtr mlabeledtr
    semantics maction apply reln bind matrix matrixrow piecewise piece otherwise set list vector interval
    lambda cerror bvar""".split()  # noqa: SIM905 (a table)
)
_PROLOGUE = re.compile(r"^.*?(?=<(\w+:)?math[\s/>])", re.DOTALL | re.IGNORECASE)


def mathml_to_latex(markup: str, repairs: list[str]) -> str:
    """The LaTeX for one `math` element. Whatever had to be repaired or left out is added to `repairs`."""
    # With the prologue goes any DTD, so no entity can be declared, let alone fetched.
    markup = escape_raw_characters(_PROLOGUE.sub("", markup, count=1))
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(markup.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise FormulaError(f"the MathML cannot be read: {error.msg}") from error
    if root is None:
        raise FormulaError("the MathML cannot be read")
    depth = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        check_depth(depth)
        if event == "start" and len(element) and name_of(element) in _NO_TEXT and _has_loose_text(element):
            repairs.append(f"the MathML is malformed: text directly inside <{name_of(element)}> is left out")
    # An undeclared prefix, as in `<m:math>`, loses nothing.
    faults = [fault for fault in parser.error_log if fault.domain_name != "NAMESPACE"]
    if faults:
        repairs.append(f"the MathML is malformed: {faults[0].message.strip()}")
    return _convert(root)


def _convert(element: Element) -> str:
    """The two notations may hold each other, so each hands its children back here."""
    return (content if name_of(element) in ELEMENTS else presentation)(element, _convert)


def _has_loose_text(element: Element) -> bool:
    return any(text and not text.isspace() for text in (element.text, *(child.tail for child in element)))
