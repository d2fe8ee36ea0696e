"""Mark the parts of a drawn formula that stand for given stretches of its LaTeX."""

import re
import unicodedata
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from lxml import etree

from .converter import LEAVES, convert
from .tokens import Token

# A fraction's bar and a root's sign belong to elements that hold other symbols, which may not match.
_SIGNS = {"mfrac": "fraction", "msqrt": "root", "mroot": "root"}


def mark(root: etree._Element, tokens: Sequence[Token], spans: Sequence[tuple[int, int]]) -> None:
    """Give a class to each element of `root` that one of the `tokens` within the `spans` has drawn."""
    written = [
        (symbol, any(start <= token.position < end for start, end in spans))
        for token in tokens
        for symbol in _drawn_alone(token.text)
    ]
    drawn = list(_symbols(root))
    if written and all(matched for _, matched in written):
        marked = [element for _, element in drawn]
    else:
        pairs = _pairs([symbol for symbol, _ in written], [symbol for symbol, _ in drawn])
        marked = [drawn[theirs][1] for ours, theirs in pairs if written[ours][1]]
    for element in marked:
        element.set("class", "matched-sign" if element.tag in _SIGNS else "matched")


def _pairs(written: list[str], drawn: list[str]) -> list[tuple[int, int]]:
    """The converter keeps no positions, so its symbols are lined up with those of the tokens."""
    blocks = SequenceMatcher(None, written, drawn, autojunk=False).get_matching_blocks()
    pairs = {ours + step: theirs + step for ours, theirs, size in blocks for step in range(size)}
    # MathML has some things in another order, such as an accent after its letter.
    left: dict[str, deque[int]] = defaultdict(deque)
    for theirs in sorted(set(range(len(drawn))) - set(pairs.values())):
        left[drawn[theirs]].append(theirs)
    moved = [
        (ours, left[one].popleft()) for ours, one in enumerate(written) if ours not in pairs and left[one]
    ]
    return [*pairs.items(), *moved]


def _symbols(root: etree._Element) -> Iterator[tuple[str, etree._Element]]:
    """Each visible character, fraction and root, with its element."""
    for element in root.iter(*LEAVES, *_SIGNS):
        if element.tag in _SIGNS:
            yield _SIGNS[str(element.tag)], element
        for character in unicodedata.normalize("NFKC", element.text or ""):
            if character.isprintable() and not character.isspace():
                yield character, element


@lru_cache(maxsize=4096)
def _drawn_alone(token: str) -> tuple[str, ...]:
    environment = re.match(r"\\begin(\{\w+\})", token)
    root = convert(token + (rf"\end{environment[1]}" if environment else "{}{}"))
    return () if root is None else tuple(symbol for symbol, _ in _symbols(root))
