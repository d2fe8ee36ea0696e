"""Single tags of HTML, in text where `<` may also be "less than"."""

import re

from lxml import etree

from ..rows import storable

# What may be a tag. Only the HTML parser can say what its attributes are.
TAG = (
    r"""<(?P<closing>/?)(?P<tag>[A-Za-z][\w:-]*+)(?P<attributes>(?:[\s/](?:[^<>"']|"[^"]*+"|'[^']*+')*+)?)>"""
)

_TAG_OR_SIGN = re.compile(rf"{TAG}|<(?![!?])")
_ATTRIBUTE_NAME = re.compile(r"[\w:.@-]+")


def attributes_of(written: str) -> dict[str, str]:
    """The attributes that stand after a tag's name."""
    if not written.strip(" /"):
        return {}
    parser = etree.HTMLParser(encoding="utf-8", no_network=True)
    element = etree.fromstring(storable(f"<p {written}>").encode(), parser).find("body/p")
    return {} if element is None else dict(element.items())


def with_signs_escaped(markup: str) -> str:
    """Authors write `$a<b$` in HTML, where a parser would see a tag whose attributes are mathematics."""

    def escaped(found: re.Match[str]) -> str:
        is_tag = found["tag"] and all(map(_ATTRIBUTE_NAME.fullmatch, attributes_of(found["attributes"])))
        return found[0] if is_tag else found[0].replace("<", "&lt;")

    return _TAG_OR_SIGN.sub(escaped, markup)
