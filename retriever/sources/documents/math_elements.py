"""The formula of a `<math>` element in a page or an article."""

import re
import unicodedata
from xml.sax.saxutils import escape, quoteattr

from ..ntcir import unwrap
from .elements import Element, local_name, text_of

_TEX_ENCODINGS = ("application/x-tex", "application/x-latex", "tex", "latex")
_INDENTATION = re.compile(r"\n\s*")
_LAYOUTS = {"msub", "msup", "msubsup", "mfrac", "msqrt", "mroot", "mover", "munder", "munderover", "mtable"}
_NOT_LETTERS = re.compile(r"[\W\d_]+")


def formula_of(math: Element) -> str:
    """The author's TeX if the element carries it, otherwise its MathML. Empty if it holds nothing."""
    for annotation in math.iterfind("*/*"):
        is_tex = (
            local_name(annotation) == "annotation"
            and annotation.get("encoding", "").lower() in _TEX_ENCODINGS
        )
        if is_tex and (latex := _one_line(text_of(annotation))):
            return latex
    is_empty = not len(math) and not (math.text or "").strip()
    alttext = _one_line(math.get("data-latex") or math.get("alttext", ""))
    if is_empty or (alttext and not _is_spoken(alttext, math)):
        return alttext
    return re.sub(r"(?<=>)[ \t]*\n[ \t\n]*|(?<![ \t\n])[ \t]*\n[ \t\n]*(?=<)", "", _markup(math))


def _one_line(latex: str) -> str:
    return unwrap(_INDENTATION.sub(" ", latex))


def _is_spoken(alttext: str, math: Element) -> bool:
    """Whether `alttext` describes the formula, as "x squared plus y" does, and is not its TeX."""
    if "\\" in alttext:
        return False
    if not re.search("[_^'’]", alttext) and any(local_name(element) in _LAYOUTS for element in math.iter()):
        return True
    letters = _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text_of(math)))
    return bool(letters or math.findtext("*")) and any(
        len(word) > 1 and word not in letters for word in _NOT_LETTERS.split(alttext[:200])[:20]
    )


def _markup(element: Element) -> str:
    """Without comments, and without prefixes, since those are declared outside the element."""
    name = local_name(element)
    attributes = "".join(f" {key}={quoteattr(value)}" for key, value in element.items() if key.isidentifier())
    children = ((_markup(one) if local_name(one) else "") + escape(one.tail or "") for one in element)
    content = escape(element.text or "") + "".join(children)
    return f"<{name}{attributes}>{content}</{name}>" if content else f"<{name}{attributes}/>"
