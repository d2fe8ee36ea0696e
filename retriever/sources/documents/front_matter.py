"""The YAML at the top of a Markdown file or a notebook."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import yaml

from .conditions import NEVER, variable
from .pieces import blank

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w#\"'])(.{0,50000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL
)
_TRUTH = {"true": True, "yes": True, "false": False, "no": False}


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
        settings: Any = yaml.load(found[1], yaml.BaseLoader)  # It makes only strings, lists and dictionaries.
    except (yaml.YAMLError, RecursionError):
        settings = {}
    if not isinstance(settings, dict):
        return FrontMatter(), text  # It is prose between two rules.
    includes = settings.get("header-includes")  # Pandoc's
    preamble = [
        one for one in (includes if isinstance(includes, list) else [includes]) if isinstance(one, str)
    ]
    for name, body in settings["math"].items() if isinstance(settings.get("math"), dict) else ():  # MyST's
        if isinstance(body := body.get("macro") if isinstance(body, dict) else body, str):
            count, command = max(re.findall(r"#(\d)", body), default="0"), name.lstrip("\\")
            preamble.append(rf"\renewcommand{{\{command}}}[{count}]{{{body}}}")
    title, flags = settings.get("title"), dict(_flags(settings))
    front = FrontMatter(
        title if isinstance(title, str) else "",
        "\n".join(dict.fromkeys(preamble)),
        flags,
        NEVER if flags.get("draft") or flags.get("published") is False else "",
    )
    return front, blank(found[0]) + text[found.end() :]


def _flags(settings: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    """The settings that are true or false, to the second level."""
    for name, value in settings.items():
        inner = {f"{name}.{key}": one for key, one in value.items()} if isinstance(value, dict) else {}
        for key, one in (inner or {name: value}).items():
            if isinstance(one, str) and one.lower() in _TRUTH:
                yield variable(key), _TRUTH[one.lower()]
