"""Markdown without its comments and hidden elements, which may run across any blocks."""

import re

from .conditions import NEVER, variable
from .delimiters import Scanner
from .layout import only_lines
from .tags import TAG, attributes_of
from .visibility import controlled, is_hidden, left_open

_MARK = re.compile(
    rf"""^[ \t>*+\d.-]{{0,40}}?(?P<fence>`{{3,}}+(?![^\n`]*`)|~{{3,}}+)
      | (?P<ticks>`++) | \\[!-~]
      | (?P<region><!--[ ]?\#region[^\n>]{{0,200}}?remove[-_](?:cell|input)\b)
      | ^(?P<cell>\+\+\+[^\n]{{0,200}}?remove[-_](?:cell|input)\b)
      | ^[ ]{{0,3}}(?P<target>\[(?://|comment|[^\]\n^]{{0,99}}(?=\]:[ ]{{0,9}}(?:\#|<>)[ ]))\]:[^\n]*)
      | (?P<comment><!-- | \{{\{{-?[ ]?/\* | \{{/\* | \{{\#(?=[ \n]) | \{{%-?[ ]?comment\b
          | \{{\{{[<%][ ]?comment\b | (?<![\w%])%%(?!%))
      | {TAG}""",
    re.VERBOSE | re.MULTILINE,
)
# What ends a comment of HTML, Hugo, MDX, Jinja, Liquid or Obsidian, by how its opener ends.
_COMMENT_ENDS = {"--": "-->", "/*": "*/", "{#": "#}", "%%": "%%", "nt": "endcomment"}
_REST_OF_CLOSER = re.compile(r"[ %>-]{0,4}\}{1,2}")
_LINE_END = re.compile(r"[ \t]*\n")
_FENCE_LINE = re.compile(r"^[ \t>]*(`{3,}|~{3,})[ \t]*$", re.MULTILINE)
_NEXT_CELL = re.compile(r"^(?:\+\+\+|`{3,9}\{code-cell\})", re.MULTILINE)
_TICKS_OR_BLANK_LINE = re.compile(r"`+|\n[ \t>]*(?:\n|```)")
_LONGEST_CODE = 2000  # characters between two backticks
_TAG = re.compile(TAG)
_MAY_HIDE = re.compile("hid|none|collapse|invisible|remove", re.IGNORECASE)
_JSX_STYLE = re.compile(r"""display:\s{0,9}["']none""")
_VOID = ("img", "input", "br", "hr", "source", "link", "meta", "embed", "col", "area", "wbr", "track")
_ENDS_WITH_PARAGRAPH = ("p", "li", "td", "th", "tr", "dd", "dt")  # Their end tags may be left out.
_ATTRIBUTE = re.compile(r"""([#.]?[\w-]++)(?:=(?:"([^"]*)"|'([^']*)'|([^\s}]*)))?""")


def without_hidden(text: str) -> tuple[str, list[str]]:
    """The text with the same lines, and what its hidden elements held."""
    scanner, opened = Scanner(text), controlled(text)
    parts, hidden = list[str](), list[str]()
    done = position = 0
    while mark := _MARK.search(text, position):
        position = mark.end()
        if mark["fence"]:
            closers = _FENCE_LINE.finditer(text, position)
            position = next((one.end() for one in closers if one[1].startswith(mark["fence"])), len(text))
        elif mark["ticks"]:
            position = end_of_code(text, position, mark["ticks"]) or position
        elif end := _end_of_element(scanner, mark, opened) if mark["tag"] else _end_of_comment(scanner, mark):
            hidden += [text[position:end]] * bool(mark["tag"])
            if _starts_line(text, mark.start()):  # What follows must not become indented code.
                end += len(following := text[end : end + 99]) - len(following.lstrip(" "))
            parts += [text[done : mark.start()], only_lines(text[mark.start() : end])]
            done = position = end
    return "".join([*parts, text[done:]]), hidden


def end_of_code(text: str, position: int, ticks: str) -> int | None:
    """Where the code ends whose opening `ticks` end at `position`. None if they are never closed."""
    for mark in _TICKS_OR_BLANK_LINE.finditer(text, position, position + _LONGEST_CODE):
        if mark[0][0] == "\n":
            break
        if mark[0] == ticks:
            return mark.end()
    return None


def condition_of(attributes: str) -> str:
    """When a Pandoc or Quarto block or span with these attributes is shown. Empty if it always is."""
    found = [(name, "".join(values)) for name, *values in _ATTRIBUTE.findall(attributes)]
    classes = [name.lstrip(".") for name, _ in found if name[0] == "." or len(found) == 1]
    named = {name: value for name, value in found if name[0] not in "#."}
    if is_hidden("div", {**named, "class": " ".join([*classes, named.get("class", "")])}):
        return NEVER
    # A test of the format holds in one build and fails in another.
    tests = [
        f"{'not ' * name.startswith('unless')}{variable(value if 'meta' in name else f'profile-{value}')}"
        for name, value in named.items()
        if re.fullmatch("(when|unless)-(meta|profile)", name)
    ]
    if "content-hidden" in classes and not named.keys() & {"when-format", "unless-format"}:
        return f"not ({' and '.join(tests)})" if tests else NEVER
    return " and ".join(tests) if "content-visible" in classes else ""


def _starts_line(text: str, position: int) -> bool:
    before = text[max(position - 4, 0) : position]
    return "\n" in before[len(before.rstrip(" ")) - 1 :][:1] or (position < 4 and not before.strip(" "))


def _end_of_comment(scanner: Scanner, mark: re.Match[str]) -> int | None:
    text, position = scanner.text, mark.end()
    if mark["target"]:  # that of a link which is never used
        return position
    if mark["cell"]:
        return following.start() if (following := _NEXT_CELL.search(text, position)) else len(text)
    if mark["region"]:
        closer = scanner.find("#endregion", position)
        return (closer and (end := scanner.find("-->", closer)) and end + len("-->")) or len(text)
    if not (opener := mark["comment"]):
        return None
    closer_text = "/comment" if opener[:2] + opener[-2:] == "{{nt" else _COMMENT_ENDS[opener[-2:]]
    if (closer := scanner.find(closer_text, position - 2 * (opener == "<!--"))) is None:
        return len(text) if opener == "<!--" and _starts_line(text, mark.start()) else None
    end = closer + len(closer_text)
    if opener == "%%":  # It is also a cell magic, an operator of R, and a comment in a formula.
        is_block = _LINE_END.match(text, position) and _starts_line(text, mark.start())
        is_inline = (scanner.find("\n", position) or len(text)) >= end and not text[end : end + 1].isalpha()
        return end if is_block or is_inline else None
    if opener in ("<!--", "{#"):
        return end
    return rest.end() if (rest := _REST_OF_CLOSER.match(text, end)) else None


def _end_of_element(scanner: Scanner, mark: re.Match[str], opened: set[str]) -> int | None:
    """Where a hidden element ends. None if the tag opens none."""
    text, name, written = scanner.text, mark["tag"].lower(), mark["attributes"]
    attributes = attributes_of(written) if _MAY_HIDE.search(written) else {}
    if mark["closing"] or not (is_hidden(name, attributes, opened) or _JSX_STYLE.search(written)):
        return None
    if name in _VOID or (written.endswith("/") and left_open(mark[0]) == mark[0]):
        return mark.end()
    is_closed = any(scanner.find(f"</{one}", mark.end()) is not None for one in (name, mark["tag"]))
    if not is_closed and (name in _ENDS_WITH_PARAGRAPH or not _starts_line(text, mark.start())):
        # Prose may speak of a `<template>` without marking it as code.
        return (scanner.find("\n\n", mark.end()) or len(text)) if written else None
    depth = 1
    for tag in _TAG.finditer(text, mark.end()):
        depth += (tag["tag"].lower() == name) * (-1 if tag["closing"] else 1)
        if not depth:
            return tag.end()
    return len(text)
