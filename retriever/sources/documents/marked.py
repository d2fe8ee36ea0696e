"""The elements that generators and editors mark as holding LaTeX."""

import re

from . import delimiters
from .elements import Element, local_name, names, text_of
from .mathjax import rendered_formula
from .pieces import Math

_CLASSES = names("math math-container arithmatex math-inline math-display math-tex katex-eq wp-katex-eq")
_CODE_CLASSES = names("language-math language-katex wp-block-katex-display-block")  # around `pre` or `code`
_ELEMENTS = names("d-math math-renderer tex-math")
_ATTRIBUTES = ("data-latex", "data-tex", "data-math", "data-expr")
_PICTURE_CLASSES = names("math latex tex ql-img-inline-formula ql-img-displayed-equation")


def marked_formula(element: Element, name: str, classes: set[str], line: int) -> Math | None:
    """The formula that an element is as a whole, if it is marked as one."""
    if name == "mjx-container":
        return Math(line, rendered_formula(element), displayed=element.get("display") == "true")
    if name == "script" and element.get("type", "").startswith("math/tex"):
        # Kramdown hides the formula from XML parsers.
        latex = re.sub(r"%\s*<!\[CDATA\[|%\]\]>", "", element.text or "")
        return Math(line, latex, displayed="display" in element.get("type", ""))
    if name == "img" and classes & _PICTURE_CLASSES:  # a picture of a formula, with its source
        return delimiters.undelimited(element.get("alt", ""), line)
    if name == "pre" and len(element) == 1 and local_name(code := element[0]) == "code":
        classes = classes | set(code.get("class", "").split())
    is_block = name in ("div", "pre") or "block" in element.attrib
    displayed = is_block or not classes.isdisjoint(["display", "math-display"])
    if classes & _CODE_CLASSES or (name in ("pre", "code") and element.get("lang") == "math"):
        return delimiters.undelimited(text_of(element), line, displayed=displayed)
    if len(element):
        return None
    text = element.text or ""
    if not text.strip() and (latex := next(filter(None, map(element.get, _ATTRIBUTES)), "")):
        return delimiters.undelimited(latex, line, displayed=displayed)
    if not (classes & _CLASSES or name in _ELEMENTS):
        return None
    found = list(delimiters.formulas(text, line))
    # In ARQMath, one stray dollar puts the rest of a post's prose into such elements.
    is_prose = not found and "$" in text and "\\" not in text and re.search(r"[a-z]{2}\W* ", text)
    if len(found) > 1 or is_prose:
        return None
    return (
        found[0]
        if found and found[0].environment
        else delimiters.undelimited(text, line, displayed=displayed)
    )
