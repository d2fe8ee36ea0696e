"""Which elements of HTML a reader never sees. One that a click opens is seen."""

import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import lru_cache
from math import inf
from typing import Any

import tinycss2

from .elements import Element, local_name, names, text_of
from .layout import only_lines

EMPTIED = "template"  # the name that a hidden element is left with

_NEVER_SHOWN = names("template datalist noembed noframes iframe")
# Those of Bootstrap, Tailwind, Bulma, Quarto and Jupyter Book.
_HIDING_CLASSES = names("hidden d-none is-hidden invisible remove-cell tag_remove-cell")
_ON_SOME_SCREENS = re.compile(r"d-(?:sm|md|lg|x?xl|print)-(?!none)|[\w-]+:(?:block|flex|inline|grid|table)")
_HIDING_VALUES = {
    "display": ("none",),
    "visibility": ("hidden", "collapse"),
    "content-visibility": ("hidden",),
}
_HIDING_WORD = re.compile("none|hidden|collapse", re.IGNORECASE)
# An element that a button or a script names.
_CONTROL = re.compile(r"""(?:aria-controls=|data-(?:bs-)?target=|\(\s{0,9})["'][#.]?([\w-]+)["']""")
_SELECTED = re.compile(r"[#.][\w-]+")
_SIMPLE_SELECTOR = re.compile(r"\w*([#.][\w-]+)")
_FORMULAS = names("math mjx-container svg")  # They are read whole, with their unseen parts.


def controlled(markup: str) -> set[str]:
    """The ids and classes of the elements that a page's buttons and scripts may open."""
    return set(_CONTROL.findall(markup))


def is_hidden(name: str, attributes: Mapping[str, str], opened: Container[str] = ()) -> bool:
    """Whether an element hides its content by itself. `opened` is what `controlled` gives."""
    if name in _NEVER_SHOWN:
        return True
    if not attributes or _is_revealed(name, attributes, opened):
        return False
    classes, style = attributes.get("class", "").split(), attributes.get("style", "")
    return bool(
        attributes.get("hidden", "until-found").lower() != "until-found"
        or (_HIDING_WORD.search(style) and _hides(style))
        or (not _HIDING_CLASSES.isdisjoint(classes) and not any(map(_ON_SOME_SCREENS.match, classes)))
    )


def conceal(root: Element, markup: str) -> list[str]:
    """Empty each hidden element of the page that was parsed from `markup`. Gives the texts that they held."""
    opened = controlled(markup)
    sheet = "\n".join(one.text or "" for one in root.iter("{*}style") if one.get("media") != "print")
    hiding, showing = _rules(sheet) if _HIDING_WORD.search(sheet) else ({}, {})
    texts, waiting = [], [root]
    while waiting:
        element = waiting.pop()
        name, attributes = local_name(element), dict(element.items())
        selectors = [f"#{element.get('id')}", *(f".{one}" for one in element.get("class", "").split())]
        by_sheet = (
            max((hiding.get(one, -1) for one in selectors if one[1:] not in opened), default=-1)
            > max(showing.get(one, -1) for one in selectors)
            and not _is_revealed(name, attributes, opened)
            and _hides(element.get("style", "")) is None
        )
        if (by_sheet or is_hidden(name, attributes, opened)) and not _is_drawn_beside(element):
            texts.append(text_of(element))
            element.clear(keep_tail=True)
            element.tag, element.text = EMPTIED, only_lines(texts[-1])
        elif name not in _FORMULAS:
            waiting += element.iterchildren("*", reversed=True)
    return texts


def _is_revealed(name: str, attributes: Mapping[str, str], opened: Container[str]) -> bool:
    """A page is hidden while it loads, a tab until it is chosen, and MathML behind the formula's drawing."""
    return (
        name in ("html", "body")
        or attributes.get("role") == "tabpanel"
        or attributes.get("id", "") in opened
        or "mathml" in attributes.get("class", "").lower()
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


def _hides(declarations: str | list[Any]) -> bool | None:
    """Whether some declarations of CSS hide an element. None if they do not say."""
    values = {
        one.lower_name: "".join(token.serialize() for token in one.value).strip().lower()
        for one in (tinycss2.parse_blocks_contents(declarations, True) if declarations else ())
        if one.type == "declaration" and one.lower_name in _HIDING_VALUES
    }
    return any(value in _HIDING_VALUES[name] for name, value in values.items()) if values else None


@lru_cache(maxsize=4)  # A site's pages share their style.
def _rules(sheet: str) -> tuple[dict[str, float], dict[str, float]]:
    """For each `.class` or `#id`, the place of the last rule that hides it, and of the last that may not."""
    hiding: dict[str, float] = {}
    showing: dict[str, float] = {}
    for place, (rule, is_nested) in enumerate(_qualified(tinycss2.parse_stylesheet(sheet, True, True))):
        hides = _hides(rule.content)
        for selector in tinycss2.serialize(rule.prelude).split(",") if hides is not None else ():
            simple = _SIMPLE_SELECTOR.fullmatch(selector.strip())
            if hides and simple and not is_nested:
                hiding[simple[1]] = place
            elif not hides:
                for name in _SELECTED.findall("".join(selector.split()[-1:])):
                    showing[name] = max(place if simple else inf, showing.get(name, 0))
    return hiding, showing


def _qualified(rules: Iterable[Any]) -> Iterator[tuple[Any, bool]]:
    """Each rule with a selector, and whether it holds only under `@media` or the like."""
    for rule in rules:
        inner = tinycss2.parse_rule_list(rule.content or [], True, True) if rule.type == "at-rule" else [rule]
        yield from ((one, one is not rule) for one in inner if one.type == "qualified-rule")
