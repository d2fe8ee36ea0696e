"""Content MathML to LaTeX. Invisible brackets keep each operand whole."""

import re

from ..latex.lexer import tokenise
from ..notation import BIG, INFIX, INTEGRALS, PREFIX, QUANTIFIERS, SIGNS
from .operators import CONTAINERS, INTERVALS, LAYOUTS, QUALIFIERS, SCRIPTS, SYMBOLS
from .tokens import (
    OVER_ACCENTS,
    UNDER_ACCENTS,
    Convert,
    Element,
    identifier,
    name_of,
    number,
    padded,
    table,
    text_of,
    wildcard,
)

_APPLICATIONS = ("apply", "reln", "bind")
ELEMENTS = frozenset(
    [*_APPLICATIONS, *SYMBOLS, *CONTAINERS, "ci", "cn", "csymbol", "cerror", "share", "interval", "matrix"]
) - {"degree"} | {"piecewise", "lambda", "xmtok"}
_NOTHING = frozenset(["absent", "fragments", "missing-subexpression"])
_ACCENTS = UNDER_ACCENTS | {mark: accent for mark, accent in OVER_ACCENTS.items() if mark not in "._"}


def content(element: Element, convert: Convert) -> str:
    name = name_of(element)
    if name in _APPLICATIONS and len(element):
        return _Application(element, convert).latex()
    if name == "cn":
        whole, *rest = (number((text or "").strip()) for text in (element.text, *(c.tail for c in element)))
        if rest and element.get("type") == "e-notation":
            return rf"\left.{whole}\cdot 10^{{{rest[0]}}}\right."
        return (
            rf"\frac{{{whole}}}{{{rest[0]}}}" if rest else rf"\left.{whole}\right." if "-" in whole else whole
        )
    if name == "matrix":
        return table([[convert(cell) for cell in row] for row in element], "pmatrix")
    if name == "piecewise":
        otherwise = {"otherwise": [r"\text{otherwise}"]}
        return table(
            [[*map(convert, piece), *otherwise.get(name_of(piece), [])] for piece in element], "cases"
        )
    if name in CONTAINERS or name == "interval":
        opening, close = CONTAINERS.get(name) or INTERVALS.get(
            element.get("closure", ""), INTERVALS["closed"]
        )
        conditions = [convert(child) for child in element if name_of(child) == "condition"]
        members = ", ".join(_operand(child, convert) for child in element if name_of(child) != "condition")
        return rf"\left{opening}" + r"\mid ".join([members, *conditions]) + rf"\right{close}"
    if name == "lambda" and len(element):
        return ",".join(map(convert, element[:-1])) + r"\mapsto " + _operand(element[-1], convert)
    if len(element):
        return " ".join(map(convert, element))
    if name == "csymbol" and re.fullmatch(r"\*\d+\*", text_of(element)):  # a wildcard inside text
        return wildcard(element)
    return _symbol(element)


def _meaning(element: Element) -> str:
    name = name_of(element)
    return text_of(element) if name == "csymbol" else name


def _symbol(element: Element) -> str:
    meaning = _meaning(element)
    if meaning in _NOTHING:
        return ""
    if meaning in SYMBOLS:
        # LaTeXML reads the star of `A^*` as multiplication.
        return "*" if meaning == "times" else SYMBOLS[meaning] + " "
    # Older LaTeXML writes the font before the symbol, as in `normal-→` and `bold-x`.
    variant, _, text = text_of(element).partition("-")
    if text and variant in ("normal", "italic", "bold", "script", "fraktur"):
        return identifier(text.removeprefix("italic-"), variant)
    return identifier(text_of(element))


def _operand(element: Element, convert: Convert) -> str:
    latex = convert(element)
    return rf"\left.{latex}\right." if _is_compound(element) else latex


def _applies(element: Element, meaning: str) -> bool:
    return name_of(element) in _APPLICATIONS and len(element) > 0 and _meaning(element[0]) == meaning


def _is_compound(element: Element) -> bool:
    if _applies(element, "times") and any(name_of(part) == "mtext" for part in element[1:2]):
        return False  # `if x > 0` comes as the product of "if" and x, compared with 0
    if name_of(element) not in (*_APPLICATIONS, "cerror", "lambda") or not len(element):
        return False
    return _meaning(element[0]) not in LAYOUTS and _meaning(element[0]) not in SCRIPTS


class _Application:
    def __init__(self, element: Element, convert: Convert) -> None:
        self.convert = convert
        self.head, *rest = element
        self.meaning = _meaning(self.head)
        self.arguments = [child for child in rest if name_of(child) not in QUALIFIERS]
        self.qualifiers = [child for child in rest if name_of(child) in QUALIFIERS]

    def latex(self) -> str:
        meaning, arguments = self.meaning, self.arguments
        if meaning in LAYOUTS:
            first, *pieces = LAYOUTS[meaning]
            parts = padded(self._plain(), len(pieces))
            return first + "".join(part + piece for part, piece in zip(parts, pieces, strict=True))
        if meaning in SCRIPTS and arguments:
            base = _operand(arguments[0], self.convert)
            repeated = any(_meaning(head) in SCRIPTS for head in arguments[0][:1])
            if repeated and SCRIPTS[_meaning(arguments[0][0])] == SCRIPTS[meaning]:
                base = rf"\left.{base}\right."
            return f"{base or '{}'}{SCRIPTS[meaning]}{{{' '.join(map(self.convert, arguments[1:]))}}}"
        if meaning == "root":
            return rf"\sqrt[{{{self._qualifier('degree') or 2}}}]{{{' '.join(self._plain())}}}"
        if meaning == "cases":
            parts = self._plain()
            if len(arguments) == 1 and name_of(arguments[0]) == "matrix":
                return rf"\left\{{{parts[0]}\right."
            return table([parts[at : at + 2] for at in range(0, len(parts), 2)], "cases")
        if meaning == "times":
            return self._product()
        if meaning == "annotated" or (meaning == "and" and self._shares()):
            return " ".join(self._plain())
        if meaning in ("diff", "partialdiff") and self.qualifiers:
            return self._derivative()
        if len(arguments) == 1 and name_of(self.head) == "ci":
            accent = _ACCENTS.get(text_of(self.head).removeprefix("normal-"))
            if accent:
                return f"{accent}{{{self._plain()[0]}}}"
        return self._operator()

    def _product(self) -> str:
        """LaTeXML takes every call for a product, and only the brackets of `O(mn)` nest one in another."""
        latex = ""
        for argument in self.arguments:
            if latex and _applies(argument, "times"):
                latex += f"({self.convert(argument)})"
            else:
                factor = _operand(argument, self.convert)
                joins = factor[:1].isdigit() or (latex[-1:].isdigit() and factor.startswith(r"\frac"))
                latex += rf"\cdot {factor}" if latex and joins else factor
        return latex

    def _plain(self) -> list[str]:
        return [self.convert(argument) for argument in self.arguments]

    def _whole(self) -> list[str]:
        return [_operand(argument, self.convert) for argument in self.arguments]

    def _qualifier(self, *names: str) -> str:
        return ",".join(self.convert(child) for child in self.qualifiers if name_of(child) in names)

    def _shares(self) -> bool:
        """LaTeXML writes `a < b < c` as a conjunction whose later parts share an operand."""
        return any(name_of(part) == "share" for argument in self.arguments for part in argument[1:2])

    def _derivative(self) -> str:
        mark = SYMBOLS[self.meaning] + " "
        below, orders = "", []
        for variable in self.qualifiers:
            if name_of(variable) == "bvar":
                order = "".join(self.convert(child) for child in variable if name_of(child) == "degree")
                name = "".join(self.convert(child) for child in variable if name_of(child) != "degree")
                below += f"{mark}{name}^{{{order}}}"
                orders.append(order or "1")
        total = (
            str(sum(map(int, orders)))
            if all(o.isdecimal() and len(o) < 9 for o in orders)
            else "+".join(orders)
        )
        total = self._qualifier("degree") or total
        return rf"\frac{{{mark}^{{{total if total != '1' else ''}}}{''.join(self._whole())}}}{{{below}}}"

    def _operator(self) -> str:
        head = _operand(self.head, self.convert)
        first = next((text for text, _, _ in tokenise(head[:40])), "")
        if first in SIGNS and len(self.arguments) == 1:
            return head + self._whole()[0]
        if first in (r"\cup", r"\cap", r"\oplus", r"\otimes") and len(self.arguments) == 1:
            head, first = r"\big" + head[1:], r"\big" + first[1:]
        if first in INFIX:
            return head.join(self._whole()) if len(self.arguments) > 1 else head + "".join(self._whole())
        if first in QUANTIFIERS and self.qualifiers:
            binder = self._qualifier("condition") or self._qualifier("bvar")
            return rf"{head}\left.{binder}\right.:{''.join(self._plain())}"
        if first in BIG or first[1:] in BIG:
            return self._big(head, first)
        if first in PREFIX or first in QUANTIFIERS or self.meaning == "differential-d":
            return head + "".join(self._whole())
        if self.meaning == "diff":
            return rf"\left.{''.join(self._plain())}\right.'"
        below = self._qualifier("logbase", "condition")
        return f"{head}{f'_{{{below}}}' if below else ''}({', '.join(self._whole())})"

    def _big(self, head: str, first: str) -> str:
        variable, low = self._qualifier("bvar"), self._qualifier("lowlimit")
        # A product stays open, so that an integral can see the differential at its end.
        is_product = all(_applies(argument, "times") for argument in self.arguments)
        body = "".join(self._plain() if is_product else self._whole())
        if first in INTEGRALS:
            body += "".join(f" d {name}" for name in variable.split(",") if name)
        elif variable and low:
            low = variable + (r"\to " if first == r"\lim" else "=") + low
        low = (
            low
            or self._qualifier("condition", "domainofapplication")
            or (variable * (first not in INTEGRALS))
        )
        limits = "".join(
            f"{mark}{{{limit}}}" for mark, limit in (("_", low), ("^", self._qualifier("uplimit"))) if limit
        )
        return f"{head}{limits} {body}"
