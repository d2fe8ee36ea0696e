"""MathML to LaTeX, so that one parser settles the tree for all three notations."""

import re
from html.entities import html5

from lxml import etree

from ....errors import FormulaError
from ..limits import check_depth
from .content import ELEMENTS, content
from .presentation import presentation
from .tokens import Element, name_of

_ENTITY = re.compile(r"&(\w+;)")
_PROLOGUE = re.compile(r"^.*?(?=<(\w+:)?math[\s/>])", re.DOTALL | re.IGNORECASE)


def mathml_to_latex(markup: str, repairs: list[str]) -> str:
    # With the prologue goes any DTD, so no entity can be declared, let alone fetched.
    markup = _ENTITY.sub(_character_reference, _PROLOGUE.sub("", markup, count=1))
    parser = etree.XMLParser(
        recover=True, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(markup.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise FormulaError(f"the MathML cannot be read: {error.msg}") from error
    if root is None:
        raise FormulaError("the MathML cannot be read")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        check_depth(depth)
    faults = [fault for fault in parser.error_log if "namespace" not in fault.message.lower()]
    if faults:
        repairs.append(f"the MathML is malformed: {faults[0].message.strip()}")
    return _convert(root)


def _convert(element: Element) -> str:
    """The two notations may hold each other, so each hands its children back here."""
    return (content if name_of(element) in ELEMENTS else presentation)(element, _convert)


def _character_reference(match: re.Match[str]) -> str:
    """`&alpha;` and `&InvisibleTimes;` are MathML's, but not XML's."""
    if match[1] not in html5:
        return f"&amp;{match[1]}"
    return "".join(f"&#{ord(character)};" for character in html5[match[1]])
