"""The math-core library, its output cut down to layout that is safe in a page and needs no style sheet."""

import re
from functools import cache, lru_cache

from lxml import etree
from math_core import LatexError, LatexToMathML

LEAVES = ("mi", "mn", "mo", "mtext")

_TAGS = re.compile(
    "m(ath|i|n|o|text|row|frac|sqrt|root|sub|sup|subsup|under|over|underover|multiscripts|prescripts|"
    "table|tr|td|space|style|padded|phantom)"
)
_ATTRIBUTES = re.compile(
    "display(style)?|mathvariant|[lr]space|stretchy|symmetric|(min|max)size|form|largeop|movablelimits|"
    "accent(under)?|linethickness|scriptlevel|width"
)
_STYLE = re.compile(r"(?:(?:border|padding)-[a-z]+|text-align|justify-items): ?[\w. ]+")
_STRIKE = "linear-gradient(to {},transparent 47%,currentcolor 48%,currentcolor 52%,transparent 53%)"
_STRIKES = {"updiagonalstrike": "bottom right", "downdiagonalstrike": "top right"}
_BOX = "border:0.05em solid;padding:0.2em"
_TEXT_STYLES = {"b": "font-weight:bold", "i": "font-style:italic", "code": "font-family:monospace"}
# Chromium draws the library's combining line beside a single letter, and not over or under it.
_LOW_LINE, _RULES = "\u0332", {"mover": "\u203e", "munder": "_"}
_UNKNOWN = re.compile("Unknown command|Not valid in math mode|Direct Unicode input")


def convert(latex: str, *, displayed: bool = True) -> etree._Element | None:
    """The `math` element for this LaTeX, or None if the library refuses it."""
    try:
        markup = _library().convert_with_local_state(latex, displaystyle=displayed)
        root = etree.fromstring(markup, etree.HTMLParser()).find(".//math")
        if root is not None:
            for element in list(root.iter("*")):
                _restrict(element)
            for table in list(root.iter("mtable")):
                _close_with_rule(table)
    except (LatexError, ValueError, etree.LxmlError):
        return None
    return root


@lru_cache(maxsize=4096)
def accepts(latex: str) -> bool:
    """Whether the library draws this short piece of LaTeX."""
    return not _fault(latex)


@lru_cache(maxsize=4096)
def knows(token: str) -> bool:
    """Whether the library knows this command or character in mathematics, whatever arguments it takes."""
    return not _UNKNOWN.search(_fault(token + "{a}{b}"))


@cache
def _library() -> LatexToMathML:
    return LatexToMathML(allow_unreliable_rendering=True, fancy_error=False)


def _fault(latex: str) -> str:
    try:
        _library().convert_with_local_state(latex, displaystyle=False)
    except (LatexError, ValueError) as error:
        return str(error)
    return ""


def _restrict(element: etree._Element) -> None:
    styles = [part for part in element.get("style", "").split(";") if _STYLE.fullmatch(part)]
    if element.tag == "menclose":  # Chromium lacks this element.
        kinds = element.get("notation", "").split()
        strikes = ",".join(_STRIKE.format(_STRIKES[kind]) for kind in kinds if kind in _STRIKES)
        styles.append(f"background:{strikes}" if strikes else _BOX)
    elif element.tag in LEAVES and len(element):
        styles += [_TEXT_STYLES[tag] for tag in _TEXT_STYLES if element.find(tag) is not None]
        etree.strip_tags(element, "*")
    if element.tag in _RULES and len(element) and element[-1].text == _LOW_LINE:
        element[-1].text = _RULES[str(element.tag)]
    if not _TAGS.fullmatch(str(element.tag)):
        element.tag = "mrow"
    for name in [name for name in element.attrib if not _ATTRIBUTES.fullmatch(name)]:
        del element.attrib[name]
    if styles:
        element.set("style", ";".join(styles))


def _close_with_rule(table: etree._Element) -> None:
    """The library draws a last `\\hline` over an empty row of one cell, so under the first column only."""
    if len(table) > 1 and len(last := table[-1]) == 1 and not len(last[0]):
        for rule in re.findall("border-top(:[^;]*)", last[0].get("style", "")):
            table.set("style", f"{table.get('style', '')};border-bottom{rule}".lstrip(";"))
            table.remove(last)
