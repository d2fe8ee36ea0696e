"""The text of MathML's token elements as LaTeX, in which it can only ever be text."""

import re
import unicodedata
from collections.abc import Callable

from lxml import etree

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
OVER_ACCENTS = {
    mark: command
    for command, marks in {
        r"\hat": "^ˆ\u0302",
        r"\tilde": "~˜\u0303",
        r"\bar": "¯‾_―ˉ\u0304\u0305",
        r"\vec": "→\u20d7",
        r"\dot": "˙.\u0307",
        r"\ddot": "¨\u0308",
        r"\check": "ˇ",
        r"\breve": "˘",
        r"\acute": "´",
        r"\grave": "`",
        r"\mathring": "˚",
        r"\overbrace": "⏞︷",
    }.items()
    for mark in marks
}
UNDER_ACCENTS = dict.fromkeys("_¯‾―\u0332", r"\underline") | dict.fromkeys("⏟︸", r"\underbrace")


def name_of(element: Element) -> str:
    return re.split("[}:]", str(element.tag))[-1].lower()


def text_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def symbols(text: str) -> str:
    return "".join(_SPECIAL.get(character, character) for character in text)


def identifier(text: str, variant: str = "") -> str:
    """One letter or operator stays itself; several letters are a word."""
    plain = unicodedata.normalize("NFKC", text)
    upright = all(c.isascii() or "ITALIC" in unicodedata.name(c, "") for c in text)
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
