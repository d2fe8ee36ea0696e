"""The text of MathML's token elements as LaTeX, in which it can only ever be text."""

import re
import unicodedata
from collections.abc import Callable

from lxml import etree

from ..latex.spelling import STACKED_ACCENTS
from ..latex.text import escape

Element = etree._Element
Convert = Callable[[Element], str]

_SPECIAL = {character: "\\" + character for character in "{}$%&#_"} | {
    "\\": r"\setminus ",
    "^": r"\wedge ",
    "~": r"\sim ",
    "∥": r"\|",
}
_FONTS = {
    "double-struck": r"\mathbb",
    "fraktur": r"\mathfrak",
    "script": r"\mathcal",
    "bold": r"\mathbf",
    "sans-serif": r"\mathsf",
    "monospace": r"\mathtt",
}
# The LaTeX reader finds the other accents, whose signs are operators too, in an `\overset` or `\underset`.
OVER_ACCENTS, UNDER_ACCENTS = (
    {sign: accent for sign, accent in STACKED_ACCENTS[command].items() if len(sign) == 1 and sign not in "-°"}
    for command in (r"\overset", r"\underset")
)
OVER_ACCENTS |= {"~": r"\tilde", "→": r"\vec"}


def name_of(element: Element) -> str:
    return re.split("[}:]", str(element.tag))[-1].lower()


def text_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def symbols(text: str) -> str:
    return "".join(_SPECIAL.get(character, character) for character in text)


def identifier(text: str, variant: str = "") -> str:
    """One letter or operator stays itself; several letters are a word."""
    plain = unicodedata.normalize("NFKC", text)
    upright = all(c.isascii() or "MATHEMATICAL ITALIC" in unicodedata.name(c, "") for c in text)
    latex = (
        rf"\text{{{escape(plain)}}}" if len(text) > 1 and upright and plain[0].isalpha() else symbols(text)
    )
    return in_font(latex, variant)


def number(text: str, variant: str = "") -> str:
    return in_font(re.sub(r"(?<=\d),(?=\d)", "{,}", symbols(text)), variant)


def in_font(latex: str, variant: str) -> str:
    font = next((font for word, font in _FONTS.items() if word in variant), "")
    return f"{font}{{{latex}}}" if font else latex


def wildcard(element: Element) -> str:
    return rf"\qvar{{{re.sub(r'[^0-9A-Za-z*]', '', element.get('name') or text_of(element))}}}"


def table(rows: list[list[str]], name: str = "matrix") -> str:
    return rf"\begin{{{name}}}" + r" \\ ".join(" & ".join(row) for row in rows) + rf"\end{{{name}}}"


def padded(parts: list[str], count: int) -> list[str]:
    """Exactly `count` arguments: missing ones are empty, and extra ones join the last."""
    return [*parts[: count - 1], *[""] * (count - 1 - len(parts)), " ".join(parts[count - 1 :])]
