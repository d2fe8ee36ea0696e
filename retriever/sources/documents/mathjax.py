"""The formula that MathJax 3 or 4 has drawn. Both its HTML and its SVG follow the formula's MathML."""

import re
from collections.abc import Iterator
from itertools import islice
from xml.sax.saxutils import escape

from .elements import Element, local_name, names
from .math_elements import formula_of

_TOKENS = names("mi mn mo mtext ms")
_LAYOUTS = names("msub msup msubsup mfrac msqrt mroot mover munder munderover mtable mtr mtd")
_ROWS = names("math mrow texatom mstyle mpadded menclose inferredmrow mmultiscripts")
_UNSEEN = names("mspace mphantom surd labels")
_CHARACTER = re.compile(r"\bmjx-c([0-9A-F]{2,5})\b")
_HEIGHT = re.compile(r"translate\([^,()]*, ?(-?\d+)")
# In SVG a stretched bracket is drawn from parts, of which the first tells which it is.
_STRETCHED = dict(zip("⎛⎞⎡⎤⎧⎫⎣⎦∣∥\ue150\ue152", "()[]{}⌊⌋|‖⏞⏟", strict=True))
_FONT = re.compile(r"TEX-([A-Z]+)")
_FONTS = {"C": "script", "SC": "script", "A": "double-struck", "D": "double-struck", "FR": "fraktur"}
_WIDTH = re.compile(r"width: ([\d.]+em)")
# HTML has the parts of some layouts in the order that they are drawn in. These give their order in MathML.
_HTML_ORDER = {"msubsup": (0, 2, 1), "mroot": (1, 0), "mover": (1, 0), "munderover": (1, 2, 0)}


def rendered_formula(container: Element) -> str:
    """The TeX or the assistive MathML in an `<mjx-container>`, or else MathML made from its drawing."""
    drawing = next((one for one in container.iter("*") if _kind(one) == "math"), None)
    if drawing is not None and drawing.get("data-latex"):
        return drawing.get("data-latex", "")
    if (assistive := container.find(".//math")) is not None:
        return formula_of(assistive)
    markup = "" if drawing is None else "".join(_children(drawing))
    return markup and f"<math>{markup}</math>"


def _kind(element: Element) -> str:
    """The name of the MathML element that this one draws. Empty if it only helps to lay that out."""
    name = local_name(element)
    kind = (name[4:] if name.startswith("mjx-") else element.get("data-mml-node", "")).lower()
    kind = "mtr" if kind == "mlabeledtr" else kind
    # HTML has an inner `mjx-munder` in each `mjx-munderover`.
    above = [local_name(one) for one in islice(element.iterancestors(), 2)] if kind == "munder" else []
    if above == ["mjx-box", "mjx-munderover"]:
        return ""
    is_unseen = kind in _UNSEEN or element.get("data-labels")
    return "mspace" if is_unseen else kind if kind in _TOKENS or kind in _LAYOUTS or kind in _ROWS else ""


def _children(element: Element) -> Iterator[str]:
    for one in element.iterchildren("*"):
        yield from [_markup(one)] if _kind(one) else _children(one)


def _markup(element: Element) -> str:
    kind = _kind(element)
    if kind in _TOKENS:
        return _token(element, kind)
    if kind == "mspace":
        width = _WIDTH.search(element.get("style", ""))
        return "" if local_name(element) == "mjx-surd" else f'<mspace width="{width[1] if width else 0}"/>'
    parts, is_svg = list(_children(element)), local_name(element) == "g"
    if kind in ("msqrt", "mroot"):
        parts = parts[:-1] if is_svg else list(filter(None, parts))  # without the radical sign
    if not is_svg and kind in _HTML_ORDER and len(parts) == len(_HTML_ORDER[kind]):
        beside = element.get("limits") == "false"  # as the limits of a sum are in a line of text
        order = (_HTML_ORDER["msubsup"] if len(parts) == 3 else (0, 1)) if beside else _HTML_ORDER[kind]
        parts = [parts[at] for at in order]
    if is_svg and kind in ("msubsup", "munderover") and len(parts) == 3:
        heights = [_HEIGHT.search(one.get("transform", "")) for one in element[-2:]]
        if kind == "msubsup" or (heights[0] and heights[1] and float(heights[0][1]) > float(heights[1][1])):
            # Scripts beside a base have the upper first.
            parts = [parts[at] for at in _HTML_ORDER["msubsup"]]
    if kind == "mfrac" and (element.find("rect") is None if is_svg else element.find("*[@atop]") is not None):
        return f'<mfrac linethickness="0">{"".join(parts)}</mfrac>'
    kind = kind if kind in _LAYOUTS else "mrow"
    return f"<{kind}>{''.join(parts)}</{kind}>"


def _token(element: Element, kind: str) -> str:
    characters, variant = [], ""
    for one in element.iter("*"):
        glyph = f"{one.get('class', '')} {one.get('xlink:href', '')}"
        code = one.get("data-c") or "".join(_CHARACTER.findall(glyph))
        characters.append(chr(int(code, 16)) if re.fullmatch("[0-9A-F]{2,5}", code) else one.text or "")
        variant = _FONTS.get("".join(_FONT.findall(glyph)), variant)
    text = "".join(characters)
    if kind == "mo" and (element.find("svg") is not None or text[:1] in "⎛⎞⎡⎤⎧⎫"):
        text = _STRETCHED.get(text[:1], text[:1])
    elif kind == "mo" and text[:1] in "″‴⁗":
        text = text[:1]  # SVG names it again for each stroke.
    text = "‾" if text in ("–", "―") else text
    is_letter = kind == "mi" and len(text) == 1 and text.isascii() and text.isalpha()
    attribute = f' mathvariant="{variant or "normal"}"' * is_letter
    return f"<{kind}{attribute}>{escape(text)}</{kind}>"
