"""Which elements a page's CSS hides, by the cascade of its `<style>` sheets and `style` attributes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import cssselect
import tinycss2
from cssselect.parser import CombinedSelector
from lxml import etree

from ..rows import Unreadable
from .elements import Element

_HIDING_VALUES = {
    "display": ("none",),
    "visibility": ("hidden", "collapse"),
    "content-visibility": ("hidden",),
}
_HIDING_WORD = re.compile("none|hidden|collapse", re.IGNORECASE)
_STATE = r":(?:hover|focus(?:-within|-visible)?|active|checked|target)\b|\[open\]"
_READERS_CHOICE = re.compile(rf":not\((?:{_STATE})\)|{_STATE}", re.IGNORECASE)
_NAME = re.compile(r"[#.]([\w-]+)")
_EVERY_SCREEN = ("", "all", "screen", "only screen")
_DEEPEST = 8  # at-rules in one another
_MOST_TRIES = 20_000_000  # parts of selectors, times elements
_INLINE = (1 << 30,)  # the specificity of a `style` attribute


class _Declaration(NamedTuple):
    property: str
    is_important: bool
    hides: bool


class _Rule(NamedTuple):
    selector: cssselect.Selector
    names: frozenset[str]  # ids and classes that a page must have for it to match
    declarations: list[_Declaration]


class _Translator(cssselect.HTMLTranslator):
    def xpath_element(self, selector: Any) -> Any:
        """The elements of XHTML have a namespace, which its selectors leave out."""
        path = self.xpathexpr_cls(element="*")
        name = selector.element and self.xpath_literal(selector.element.lower())
        return path.add_condition(f"local-name() = {name}") if name else path


def hides(style: str) -> bool:
    """Whether a `style` attribute hides its element."""
    if not _HIDING_WORD.search(style):
        return False
    return any({one.property: one.hides for one in _declarations(style)}.values())


def hidden_by_sheets(root: Element) -> set[Element]:
    """The elements that the page's sheets hide on every screen, wherever a reader points or clicks."""
    sheets = [(one.text or "", one.get("media", "")) for one in root.iter("{*}style")]
    if not any(_HIDING_WORD.search(sheet) for sheet, _ in sheets):
        return set()
    elements = list(root.iter("*"))
    names = {name for one in elements for name in (one.get("id"), *one.get("class", "").split())}
    rules = [rule for sheet in sheets for rule in _rules(*sheet) if rule.names <= names]
    if sum(rule.selector.canonical().count(" ") + 1 for rule in rules) * len(elements) > _MOST_TRIES:
        raise Unreadable(0, "the page has too many rules and elements to tell what its style sheet hides")
    # For each element and property, the precedence of the declaration that wins, and whether that hides.
    winners: dict[tuple[Element, str], tuple[tuple[bool, tuple[int, ...]], bool]] = {}

    def declare(element: Element, declarations: list[_Declaration], specificity: tuple[int, ...]) -> None:
        for name, is_important, is_hiding in declarations:
            rank, winner = (is_important, specificity), winners.get((element, name))
            if winner is None or rank >= winner[0]:
                winners[element, name] = rank, is_hiding

    for rule in rules:
        # A browser too drops a rule that it cannot read.
        with suppress(cssselect.SelectorError, etree.XPathError, ValueError, RecursionError):
            for element in _selected(rule.selector.parsed_tree, elements):
                declare(element, rule.declarations, rule.selector.specificity())
    for element in {element for element, _ in winners}:
        declare(element, _declarations(element.get("style", "")), _INLINE)
    return {element for (element, _), (_, is_hiding) in winners.items() if is_hiding}


def _selected(selector: Any, elements: Sequence[Element]) -> set[Element]:
    """`elements` are in the page's order. XPath would take cubic time to follow `a ~ b`, so this does it."""
    if not isinstance(selector, CombinedSelector):
        return set(elements[0].xpath(f"descendant-or-self::{_Translator().xpath(selector)}"))
    before, reached = _selected(selector.selector, elements), set()
    for element in elements if before else ():
        is_nesting = selector.combinator in " >"
        last = element.getparent() if is_nesting else next(element.itersiblings("*", preceding=True), None)
        if last in before or (selector.combinator in " ~" and last in reached):
            reached.add(element)
    return reached and reached & _selected(selector.subselector, elements)


def _declarations(content: str | list[Any]) -> list[_Declaration]:
    """Those that say whether an element is seen."""
    return [
        _Declaration(name, one.important, tinycss2.serialize(one.value).strip().lower() in values)
        for one in (tinycss2.parse_blocks_contents(content, True) if content else ())
        if one.type == "declaration" and (values := _HIDING_VALUES.get(name := one.lower_name))
    ]


@lru_cache(maxsize=32)  # A site's pages share their style.
def _rules(sheet: str, media: str) -> list[_Rule]:
    """A rule that holds only at times, as under `:hover` or in print, may show an element but hides none."""
    rules = []
    parsed = tinycss2.parse_stylesheet(sheet, True, True)
    for rule, is_always in _qualified(parsed, media.strip().lower() in _EVERY_SCREEN, _DEEPEST):
        declarations = _declarations(rule.content)
        for written in _selectors(rule.prelude) if declarations else ():
            text, choices = _READERS_CHOICE.subn(":not([no-such-attribute])", written)
            kept = [one for one in declarations if not one.hides or (is_always and not choices)]
            names = frozenset(() if re.search(r"[(\[\\]", written) else _NAME.findall(written))
            with suppress(cssselect.SelectorError, RecursionError):
                [selector] = cssselect.parse(text)
                rules += [_Rule(selector, names, kept)] if kept and not selector.pseudo_element else []
    return rules


def _selectors(prelude: Iterable[Any]) -> list[str]:
    """Each by itself, so that one which cssselect does not know leaves the others in force."""
    selectors: list[list[Any]] = [[]]
    for token in prelude:
        if token == ",":
            selectors.append([])
        else:
            selectors[-1].append(token)
    return list(map(tinycss2.serialize, selectors))


def _qualified(rules: Iterable[Any], is_always: bool, depth: int) -> Iterator[tuple[Any, bool]]:
    """Each rule with a selector, and whether it holds on every screen."""
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule, is_always
        elif rule.type == "at-rule" and rule.content and depth:
            name, condition = rule.lower_at_keyword, tinycss2.serialize(rule.prelude).strip().lower()
            holds = name in ("layer", "supports") or (name == "media" and condition in _EVERY_SCREEN)
            inner = tinycss2.parse_rule_list(rule.content, True, True)
            yield from _qualified(inner, is_always and holds, depth - 1)
