"""Which elements of HTML a reader never sees. One that a click opens is seen."""

import html
import re
from collections.abc import Container, Iterator, Mapping

from .elements import Element, local_name, names, text_of
from .layout import only_lines
from .style_sheets import hidden_by_sheets, hides
from .tags import TAG, attributes_of

EMPTIED = "template"  # the name that a hidden element is left with

_NEVER_SHOWN = names("template datalist noembed noframes iframe")
# Those of Bootstrap, Tailwind, Bulma, Quarto and Jupyter Book.
_HIDING_CLASSES = names("hidden d-none is-hidden invisible remove-cell tag_remove-cell")
_SLIDE_CLASSES = names("slide fragment carousel-item")
_ON_SOME_SCREENS = re.compile(r"d-(?:sm|md|lg|x?xl|print)-(?!none)|[\w-]+:(?:block|flex|inline|grid|table)")
_NO_CONTROLS = re.compile(r"<!--.*?(?:-->|\Z)|<(script|template)\b.*?(?:</\1|\Z)", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(TAG)
_TARGETS = ("aria-controls", "data-target", "data-bs-target")
_HANDLERS = ("onclick", "onchange", "onmouseover")
_MAY_CONTROL = re.compile("|".join([*_TARGETS, *_HANDLERS, "toggle", "javascript:"]), re.IGNORECASE)
_QUOTED_NAME = re.compile(r"""\(\s{0,9}["'][#.]?([\w-]+)["']""")
_REVEALING = re.compile(
    r"""show|toggle|reveal|open|expand|unhide|switch|["'](?:block|inline|flex|visible)
      | hidden\s{0,9}=\s{0,9}(?:false|!) | remove\w{0,9}\(["'](?:hidden|d-none)""",
    re.VERBOSE | re.IGNORECASE,
)
# A browser ignores the slash in `<div/>`. Only void elements, and those of MathML and SVG, end there.
_CONTAINERS = names(
    "div span p section article aside details blockquote figure main header footer ul ol li table tr td "
    "h1 h2 h3 h4 h5 h6 b i em strong small label form template"
)
_FORMULAS = names("math mjx-container svg")  # They are read whole, with their unseen parts.


def controlled(markup: str) -> set[str]:
    """The ids and classes of the elements that a control on the page plainly reveals."""
    if not _MAY_CONTROL.search(markup):
        return set()
    tags = (tag for tag in _TAG.finditer(_NO_CONTROLS.sub("", markup)) if _MAY_CONTROL.search(tag[0]))
    return {name for tag in tags for name in _opened_by(tag["tag"].lower(), attributes_of(tag["attributes"]))}


def all_text(markup: str) -> str:
    """Whatever stands outside the tags, hidden or not, and comments too."""
    return html.unescape(_TAG.sub(" ", markup))


def left_open(markup: str) -> str:
    """HTML without the slash of each `<div/>` that may be hidden, which our parser would take for its end."""
    has_sheet = "/>" in markup and "<style" in markup.lower()

    def opened(tag: re.Match[str]) -> str:
        name, written = tag["tag"].lower(), tag["attributes"]
        if not (written.endswith("/") and name in _CONTAINERS):
            return tag[0]
        attributes = attributes_of(written[:-1])
        return f"{tag[0][:-2]}>" if (has_sheet and attributes) or is_hidden(name, attributes) else tag[0]

    return _TAG.sub(opened, markup) if "/>" in markup else markup


def is_hidden(name: str, attributes: Mapping[str, str], opened: Container[str] = ()) -> bool:
    """Whether an element hides its content by itself. `opened` is what `controlled` gives."""
    if name in _NEVER_SHOWN:
        return True
    if not attributes or _is_revealed(name, attributes, opened):
        return False
    classes, style = attributes.get("class", "").split(), attributes.get("style", "")
    return bool(
        attributes.get("hidden", "until-found").lower() != "until-found"
        or hides(style)
        or (not _HIDING_CLASSES.isdisjoint(classes) and not any(map(_ON_SOME_SCREENS.match, classes)))
    )


def conceal(root: Element, markup: str) -> list[str]:
    """Empty each hidden element of the page that was parsed from `markup`. Gives the texts that they held."""
    opened, styled = controlled(markup), hidden_by_sheets(root)
    texts, waiting = [], [root]
    while waiting:
        element = waiting.pop()
        name, attributes = local_name(element), dict(element.items())
        by_sheet = (
            element in styled
            and name != "script"  # It may hold a formula for MathJax to draw.
            and not _is_slide(element)
            and opened.isdisjoint(element.get("class", "").split())
            and not _is_revealed(name, attributes, opened)
        )
        if (by_sheet or is_hidden(name, attributes, opened)) and not _is_drawn_beside(element):
            texts.append(text_of(element))
            element.clear(keep_tail=True)
            element.tag, element.text = EMPTIED, only_lines(texts[-1])
        elif name not in _FORMULAS:
            waiting += element.iterchildren("*", reversed=True)
    return texts


def _opened_by(name: str, attributes: Mapping[str, str]) -> Iterator[str]:
    """What an element says that it controls, and what its handler names if that shows something."""
    if "disabled" in attributes or is_hidden(name, attributes):
        return
    link = attributes.get("href", "")
    targets = [attributes.get(one, "") for one in _TARGETS]
    targets += [link] * ("data-toggle" in attributes or "data-bs-toggle" in attributes)
    yield from (target.lstrip("#.") for target in " ".join(targets).split() if target.lstrip("#."))
    handlers = [attributes.get(one, "") for one in _HANDLERS] + [link] * link.startswith("javascript:")
    for statement in filter(_REVEALING.search, ";".join(handlers).split(";")):
        yield from _QUOTED_NAME.findall(statement)


def _is_revealed(name: str, attributes: Mapping[str, str], opened: Container[str]) -> bool:
    """A page is hidden while it loads, a tab until it is chosen, and MathML behind the formula's drawing."""
    return (
        name in ("html", "body")
        or attributes.get("role") == "tabpanel"
        or attributes.get("id", "") in opened
        or "mathml" in attributes.get("class", "").lower()
    )


def _is_slide(element: Element) -> bool:
    """A presentation's style sheet hides each slide, and each step of one, until the reader turns to it."""
    return not _SLIDE_CLASSES.isdisjoint(element.get("class", "").split()) or (
        local_name(element) == "section"
        and any("slides" in one.get("class", "").split() for one in element.iterancestors())
    )


def _is_drawn_beside(element: Element) -> bool:
    """Whether it is only the MathML of a picture that stands right before or after it."""
    is_wrapper = len(element) == 1 and not f"{element.text or ''}{element[0].tail or ''}".strip()
    if local_name(element[0] if is_wrapper and local_name(element) != "math" else element) != "math":
        return False
    before, after = element.getprevious(), element.getnext()
    return any(
        one is not None and local_name(one) in ("img", "svg") and not (gap.tail or "").strip()
        for one, gap in ((before, element if before is None else before), (after, element))
    )
