"""Escape the `<`, `>` and `&` that a producer left raw, as in ARQMath's `<mo><</mo>`.

A recovering XML parser would drop them, together with some of the text that follows.
"""

import re
from html.entities import html5

_NAME = r"[A-Za-z_][\w.:-]*+"
_VALUE = r""""[^"]*+"|'[^']*+'"""
_REFERENCE = r"&(?:\#[0-9]+;|\#x[0-9A-Fa-f]+;|(?P<entity>\w++;))"
_MARKUP = re.compile(
    rf"""(?P<verbatim><!--.*?(?:-->|$)|<!\[CDATA\[.*?(?:\]\]>|$)|<\?\w[^<>]*\?>)
    | <(?P<end>/?)(?P<name>{_NAME})
      (?P<attributes>(?:\s*+{_NAME}\s*+=\s*+(?:{_VALUE})){{0,50}}+)\s*+(?P<void>/?)>
    | (?P<broken></?{_NAME}[^<>]*+>)
    | {_REFERENCE} | [<>&]""",
    re.VERBOSE | re.DOTALL,
)
_IN_TEXT = re.compile(f"{_REFERENCE}|[<>&]")
_END_TAG = re.compile(rf"</({_NAME})")
_TOKENS = frozenset(["mi", "mo", "mn", "mtext", "ms", "ci", "cn", "csymbol", "annotation", "xmtok"])


def escape_raw_characters(markup: str) -> str:
    """The markup with every `<`, `>` and `&` that is no part of a tag or a reference escaped."""
    closed = set(_END_TAG.findall(markup))
    in_token = False

    def escape(match: re.Match[str]) -> str:
        nonlocal in_token
        text, name = match[0], match["name"]
        if match["verbatim"] or (match["broken"] and not in_token):
            return text  # the XML parser repairs and reports a broken tag
        # In a token, `<b>` is text unless some `</b>` closes it.
        if not name or (in_token and not match["void"] and name not in closed):
            return _escape_text(text)
        in_token = not match["end"] and not match["void"] and name.split(":")[-1].lower() in _TOKENS
        return f"<{match['end']}{name}{_escape_text(match['attributes'])}{match['void']}>"

    return _MARKUP.sub(escape, markup)


def _escape_text(text: str) -> str:
    return _IN_TEXT.sub(_character_references, text)


def _character_references(match: re.Match[str]) -> str:
    """Numeric references, since names such as `&alpha;` and `&InvisibleTimes;` are MathML's but not XML's."""
    text, entity = match[0], match["entity"]
    if len(text) > 1 and not entity:
        return text
    return "".join(f"&#{ord(character)};" for character in html5.get(entity or "", text))
