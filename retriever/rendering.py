"""Formulas as MathML with their matched symbols marked, for a page or a notebook."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, lru_cache

from lxml import etree
from math_core import LatexError, LatexToMathML

from ..encoders.optree import parse

_TOKEN = re.compile(r"\\(?:begin|end)\s*\{[^{}]*\}|\\[A-Za-z]+|\\.|[^\s{}^_&]")
_WILDCARD = re.compile(r"\\qvar\s*\{\**(\w*)\**\}")
_DELIMITERS = re.compile(r"^\s*(?:\$+|\\[(\[])|(?:\$+|\\[)\]])\s*$")
_LEAVES = ("mi", "mn", "mo", "mtext")
_TAGS = re.compile(
    "m(ath|i|n|o|text|row|frac|sqrt|root|sub|sup|subsup|under|over|underover|multiscripts|prescripts|"
    "table|tr|td|space|style|padded|phantom)"
)
_ATTRIBUTES = re.compile(
    "display(style)?|mathvariant|[lr]space|stretchy|symmetric|(min|max)size|form|largeop|movablelimits|"
    "accent(under)?|linethickness|scriptlevel|width"
)
_LONGEST = 3000  # characters; a longer formula is shown as its text


def to_mathml(latex: str, spans: Sequence[tuple[int, int]] = ()) -> str | None:
    """Only MathML's layout elements come out, whatever goes in. None if the formula cannot be drawn."""
    if len(latex) > _LONGEST:
        return None
    root = _convert(_DELIMITERS.sub("", latex))
    if root is None:
        root = _convert(parse(latex).latex)
    if root is None:
        return None
    for element in root.iter("*"):
        element.tag = element.tag if _TAGS.fullmatch(str(element.tag)) else "mrow"
        for name in [name for name in element.attrib if not _ATTRIBUTES.fullmatch(name)]:
            del element.attrib[name]
    _mark(list(root.iter(*_LEAVES)), latex, spans)
    return etree.tostring(root, encoding="unicode", method="html")


def is_link(url: str) -> bool:
    return url.lower().startswith(("http://", "https://"))


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(ignore_unknown_commands=True, allow_unreliable_rendering=True, fancy_error=False)


def _convert(latex: str) -> etree._Element | None:
    try:
        markup = _converter().convert_with_local_state(_WILDCARD.sub(r"{?\1}", latex), displaystyle=True)
        root = etree.fromstring(markup, etree.HTMLParser()).find(".//math")
    except (LatexError, ValueError, etree.LxmlError):
        return None
    return root


def _mark(leaves: list[etree._Element], latex: str, spans: Sequence[tuple[int, int]]) -> None:
    """The converter keeps no positions, so its characters are lined up with those of each token."""
    written = [
        (character, any(start <= token.start() < end for start, end in spans))
        for token in (_TOKEN.finditer(latex) if spans else ())
        for character in _drawn(token[0])
    ]
    drawn = [(character, leaf) for leaf in leaves for character in _plain(leaf.text or "")]
    everything = bool(written) and all(matched for _, matched in written)
    marked = set(leaves if everything else ())
    matcher = SequenceMatcher(None, [one for one, _ in written], [one for one, _ in drawn], autojunk=False)
    for ours, theirs, size in () if everything else matcher.get_matching_blocks():
        marked |= {drawn[theirs + step][1] for step in range(size) if written[ours + step][1]}
    for leaf in marked:
        leaf.set("class", "matched")


@lru_cache(maxsize=4096)
def _drawn(token: str) -> str:
    root = _convert(token)
    return "" if root is None else _plain("".join(map(str, root.itertext())))


def _plain(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKC", text) if c.isprintable() and not c.isspace())
