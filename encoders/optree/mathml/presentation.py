"""Presentation MathML to the LaTeX that draws the same thing."""

import re

from ..latex.text import escape
from .tokens import (
    OVER_ACCENTS,
    UNDER_ACCENTS,
    Convert,
    Element,
    identifier,
    in_font,
    name_of,
    number,
    padded,
    symbols,
    table,
    text_of,
    wildcard,
)

_APPLICATION, _TIMES, _SEPARATOR = "\u2061", "\u2062", "\u2063"
_TEMPLATES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{{{1}}}]{{{0}}}",
    "msub": "{{{0}}}_{{{1}}}",
    "msup": "{{{0}}}^{{{1}}}",
    "msubsup": "{{{0}}}_{{{1}}}^{{{2}}}",
}
_ENCLOSURES = {"radical": r"\sqrt", "top": r"\bar", "bottom": r"\underline", "updiagonalstrike": r"\cancel"}
_UNSEEN = frozenset(["mphantom", "none", "annotation", "annotation-xml"])


def presentation(element: Element, convert: Convert) -> str:
    name = name_of(element)
    if name in _UNSEEN:
        return ""
    if name in ("semantics", "maction"):
        return _first_form(element, convert)
    if name == "mtable":
        rows = [row[name_of(row) == "mlabeledtr" :] for row in element]
        return table([[convert(cell) for cell in row] for row in rows])
    if not len(element) and name != "mfenced":
        return _token(element, name)
    if name == "mmultiscripts":
        return _multiscripts(element, convert)
    parts = [convert(child) for child in element]
    if name == "mfrac" and _is_stack(element):
        return r"\binom{{{}}}{{{}}}".format(*padded(parts, 2))
    if name in _TEMPLATES:
        return _TEMPLATES[name].format(*padded(parts, 3 if name == "msubsup" else 2))
    if name in ("munder", "mover", "munderover"):
        sides = ["under", "over"] if name == "munderover" else [name[1:]]
        latex = parts[0]
        for side, child, mark in zip(sides, element[1:], padded(parts[1:], len(sides)), strict=False):
            lone = not len(child) and len(parts) <= len(sides) + 1
            latex = _marked(latex, side, text_of(child) if lone else "", mark)
        return latex
    if name == "mfenced":
        separator = symbols(element.get("separators", ",").strip()[:1])
        return symbols(element.get("open", "(")) + separator.join(parts) + symbols(element.get("close", ")"))
    latex = _row(element, parts)
    command = r"\sqrt" if name == "msqrt" else _ENCLOSURES.get(element.get("notation", ""))
    return f"{command}{{{latex}}}" if command else in_font(latex, element.get("mathvariant", ""))


def _first_form(element: Element, convert: Convert) -> str:
    """The main form of a `semantics`, or failing that an annotation."""
    for child in element:
        if name_of(child) == "annotation":
            latex = (child.text or "") if "tex" in child.get("encoding", "").lower() else ""
        else:
            latex = "".join(map(convert, child)) if name_of(child) == "annotation-xml" else convert(child)
        if latex:
            return latex
    return ""


def _token(element: Element, name: str) -> str:
    text, variant = text_of(element), element.get("mathvariant", "")
    following = element.getnext()
    if name == "qvar":
        return wildcard(element)
    if name == "mspace":
        return r"\quad " if re.fullmatch(r"[1-9][\d.]*em", element.get("width", "")) else ""
    if name == "mn":
        return number(text, variant)
    if name in ("mtext", "ms"):
        return rf"\text{{{escape(text)}}}" if text else ""
    if text == "∣" and name == "mi":  # KaTeX writes a plain bar so, and the relation as an `mo`
        return "|"
    if text == _SEPARATOR:
        return ""
    if text == _TIMES and following is not None:
        previous = element.getprevious()
        after_number = previous is not None and name_of(previous) == "mn"
        if name_of(following) == "mn" or (after_number and name_of(following) == "mfrac"):
            return r"\cdot "
    latex = identifier(text, variant)
    if latex.startswith(r"\text") and following is not None and text_of(following) == _APPLICATION:
        return rf"\operatorname{{{latex}}}"
    if name == "mi" and latex.startswith(r"\text") and text.isascii() and text.isalpha():
        return rf"\mathrm{{{text}}}"
    return latex


def _row(element: Element, parts: list[str]) -> str:
    if len(parts) == 3 and parts[0] == "(" and parts[2] == ")" and parts[1].startswith(r"\binom"):
        return parts[1]
    if len(parts) == 3 and parts[0] == parts[2] and parts[0] in ("|", r"\|"):
        return rf"\left{parts[0]}{parts[1]}\right{parts[2]}"
    loose = [identifier((text or "").strip()) for text in (element.text, *(child.tail for child in element))]
    return loose[0] + "".join(part + tail for part, tail in zip(parts, loose[1:], strict=True))


def _is_stack(fraction: Element) -> bool:
    return re.fullmatch(r"0(\.0*)?[a-z]*", fraction.get("linethickness", "")) is not None


def _marked(base: str, side: str, character: str, mark: str) -> str:
    accent = (OVER_ACCENTS if side == "over" else UNDER_ACCENTS).get(character)
    if accent:
        return f"{accent}{{{base}}}"
    if base.startswith(rf"\{side}brace"):
        return f"{{{base}}}{'^' if side == 'over' else '_'}{{{mark}}}"
    return rf"\{side}set{{{mark}}}{{{base}}}"


def _multiscripts(element: Element, convert: Convert) -> str:
    after: list[str] = []
    before: list[str] = []
    scripts = after
    for child in element[1:]:
        if name_of(child) == "mprescripts":
            scripts = before
        else:
            scripts.append(convert(child))
    latex = convert(element[0])
    if before:
        latex = rf"\prescript{{{' '.join(before[1::2])}}}{{{' '.join(before[::2])}}}{{{latex}}}"
    return f"{{{latex}}}_{{{' '.join(after[::2])}}}^{{{' '.join(after[1::2])}}}"
