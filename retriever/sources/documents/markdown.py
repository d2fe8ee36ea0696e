"""Markdown, with what MyST, Pandoc, Quarto and MkDocs add to it."""

import re
import textwrap
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Any

import yaml
from markdown_it.token import Token

from ...tabular import Line
from ..rows import Origin, Row
from . import delimiters
from .directives import DEEPEST, Directive, directive_pieces
from .markdown_blocks import parse_blocks
from .markdown_inline import inline_pieces
from .pieces import BlockEnd, BlockStart, Break, Math, Piece, blank, macros_of, whole
from .sections import sections
from .titles import BLOCK_KINDS, heading, plain

_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=[\w#\"'])(.{0,50000}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL
)
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}(.*)|([\w-]++)(.*)")
_CHUNK = re.compile(r"\{(\w+)[ ,](.*)\}")  # knitr's, which is code unless bookdown makes it a theorem
_ATTRIBUTE = re.compile(r"""(?:name|title)\s*=\s*["']([^"']*)|[#.]([A-Za-z]+)""")
_QUARTO_KINDS = {
    **{"thm": "theorem", "lem": "lemma", "cor": "corollary", "prp": "proposition", "cnj": "conjecture"},
    **{"def": "definition", "exm": "example", "exr": "exercise", "sol": "solution", "rem": "remark"},
}
_LEADING_HEADING = re.compile(r"\s*#+ (.*)")
_DISPLAY = re.compile(r"\s*(?:\$\$|\\begin\{(?:equation|align|eqnarray|gather))")
# What is indented under these is not code: a lettered item, a definition, or a tab of MkDocs.
_ITEM = re.compile(r'^ {0,3}(?:\(?(?:[a-z#]|[ivx]+)[.)]|\(\d+\)|[:~]|===(?= +")) ', re.MULTILINE)
_DEFINITION = re.compile(r"\s*\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b")


def read_markdown(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    title, preamble, text = split_front_matter(whole(lines))
    return sections(markdown_pieces(text), origin, title, macros=macros_of(preamble), document=origin.name)


def split_front_matter(text: str) -> tuple[str, str, str]:
    """The front matter's title, LaTeX that defines its macros, and the text with it blanked."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return "", "", text
    try:
        settings: Any = yaml.load(found[1], yaml.BaseLoader)  # It makes only strings, lists and dictionaries.
    except (yaml.YAMLError, RecursionError):
        settings = {}
    if not isinstance(settings, dict):
        return "", "", text  # It is prose between two rules.
    includes = settings.get("header-includes")  # Pandoc's
    preamble = [
        one for one in (includes if isinstance(includes, list) else [includes]) if isinstance(one, str)
    ]
    for name, body in settings["math"].items() if isinstance(settings.get("math"), dict) else ():  # MyST's
        if isinstance(body := body.get("macro") if isinstance(body, dict) else body, str):
            count, command = max(re.findall(r"#(\d)", body), default="0"), name.lstrip("\\")
            preamble.append(rf"\renewcommand{{\{command}}}[{count}]{{{body}}}")
    title = settings.get("title")
    rest = blank(found[0]) + text[found.end() :]
    return title if isinstance(title, str) else "", "\n".join(dict.fromkeys(preamble)), rest


def markdown_pieces(text: str, line: int = 1, depth: int = 0) -> Iterator[Piece]:
    """The pieces of Markdown that starts on `line`, inside `depth` directives."""
    text = text.replace("\r\n", "\n").replace("\r", " ").replace("\0", "\ufffd")
    text = re.sub("(?<=\\S)\xa0", " ", text)  # A pasted heading may have one after its `#`.
    in_item = False
    for previous, token in pairwise([Token("", "", 0), *parse_blocks(text)]):
        first_line = line + (token.map or [0])[0]
        in_item = bool(_ITEM.search(token.content)) if token.type == "inline" else in_item
        if token.type == "inline" and previous.type == "heading_open":
            yield from heading(inline_pieces(token.content, first_line))
        elif token.type == "inline" and _DEFINITION.match(token.content) and "$" not in token.content:
            yield Math(first_line, token.content)  # Pandoc takes in macros that stand outside any formula.
        elif token.type == "inline":
            yield from (*inline_pieces(token.content, first_line), Break())
        elif token.type == "code_block" and (in_item or _DISPLAY.match(token.content)):
            blocks = partial(markdown_pieces, depth=depth + 1) if depth < DEEPEST else delimiters.pieces
            yield from blocks(textwrap.dedent(token.content), first_line)
        elif token.type in ("fence", "colon_fence"):
            yield from _fence_pieces(token, first_line, depth)


def _fence_pieces(token: Token, line: int, depth: int) -> Iterator[Piece]:
    info, body = token.info.strip(), token.content
    blocks = partial(markdown_pieces, depth=depth + 1) if depth < DEEPEST else None
    found, chunk = _DIRECTIVE.fullmatch(info), _CHUNK.fullmatch(info)
    if found and found[1] in ("eval-rst", "eval_rst") and blocks:
        from .restructured import restructured_pieces

        yield from restructured_pieces(body, line + 1, depth + 1)
    elif found and (found[1] or token.type == "colon_fence" or found[3] in ("math", "katex")):
        directive = Directive(line, found[1] or found[3], (found[2] or found[4] or "").strip(" []"), body)
        yield from directive_pieces(directive, inline_pieces, blocks)
    elif info in ("{=latex}", "{=tex}"):
        yield from delimiters.formulas(body, line + 1)
    elif token.type == "colon_fence" or (chunk and chunk[1] in BLOCK_KINDS):
        # Pandoc's `::: {.theorem name="Rolle"}`, or Quarto's `::: {#thm-rolle}` with its name in a heading.
        attributes = _ATTRIBUTE.findall(info)
        names = [chunk[1]] if chunk else [_QUARTO_KINDS.get(name, name) for _, name in attributes]
        kind = next((name for name in names if name in BLOCK_KINDS), "")
        name = next((title for title, _ in attributes if title), "")
        if kind and (title := _LEADING_HEADING.match(body)):
            name = plain(inline_pieces(title[1], line))
            body = blank(body[: title.start(1)]).replace(" ", "") + body[title.start(1) :]
        yield BlockStart(kind.capitalize(), name) if kind else Break()
        yield from (blocks or delimiters.pieces)(body, line + 1)
        yield BlockEnd() if kind else Break()
