"""The YAML at the top of a Markdown file or a notebook."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from .conditions import NEVER
from .pieces import blank
from .site_macros import preambles
from .site_settings import FAULTS, parse_yaml, values_of

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w#\"'])(.{0,50000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL
)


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
    try:
        settings: Any = parse_yaml(found[1])
    except FAULTS:
        settings = {}
    if not isinstance(settings, dict):
        return FrontMatter(), text  # It is prose between two rules.
    title, flags = settings.get("title"), dict(values_of(settings))
    front = FrontMatter(
        title if isinstance(title, str) else "",
        "\n".join(preambles(settings)),
        flags,
        NEVER if flags.get("draft") is True or flags.get("published") is False else "",
    )
    return front, blank(found[0]) + text[found.end() :]
