"""The YAML, or Hugo's TOML or JSON, at the top of a page or a notebook."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .conditions import NEVER
from .pieces import blank
from .site_macros import preambles
from .site_settings import FAULTS, PARSERS, values_of

_FRONT_MATTER = re.compile(
    r"""[\s\ufeff]*+(?: ---[ \t\r]*\n(?=[\w\#"'])(?P<yaml>.{0,50000}?)\n(?:---|\.\.\.)
                   | \+\+\+[ \t\r]*\n(?P<toml>.{0,50000}?\n)\+\+\+
                   | (?P<json>\{\s*+".{0,50000}?\n\}) )[ \t\r]*(?:\n|$)""",
    re.DOTALL | re.VERBOSE,
)
# It counts even where the rest cannot be parsed.
_UNPUBLISHED = re.compile(r"^(?:draft *[:=] *true|published *[:=] *false)\b", re.MULTILINE | re.IGNORECASE)


class FrontMatter(NamedTuple):
    title: str = ""
    preamble: str = ""  # LaTeX that defines its macros
    settings: Mapping[str, object] = {}  # for conditional text
    condition: str = ""  # under which the page is published


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    """The front matter, and the text with it blanked."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return FrontMatter(), text
    language = str(found.lastgroup)
    try:
        settings: Any = PARSERS[f".{language}"](found[language])
    except FAULTS:
        settings = {}
    is_unpublished = bool(_UNPUBLISHED.search(found[language]))
    if not (isinstance(settings, dict) and (settings or is_unpublished or language == "yaml")):
        return FrontMatter(), text  # It is prose between two rules, or a cell of MyST.
    title, flags = settings.get("title"), dict(values_of(settings))
    front = FrontMatter(
        title if isinstance(title, str) else "",
        "\n".join(preambles(settings)),
        flags,
        NEVER if is_unpublished or flags.get("draft") is True or flags.get("published") is False else "",
    )
    return front, blank(found[0]) + text[found.end() :]
