"""Markdown, and the Markdown cells of Jupyter notebooks."""

import json
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from ..lines import Line
from ..rows import Origin, Row
from . import delimiters
from .pieces import Fault, Heading, Math, Piece, Unreadable, blank, occurrences, whole

# Only blocks are asked for. The plugins keep a formula's lines from passing for code or a heading.
_BLOCKS = MarkdownIt().use(front_matter_plugin).use(dollarmath_plugin).use(amsmath_plugin).disable("inline")
_TITLE = re.compile(r"""^title:\s*(["']?)(.*?)\1\s*$""", re.MULTILINE | re.IGNORECASE)
_UNREAD = re.compile(
    r"""\$`(?P<quoted>[^`\n]+)`\$ | (?P<kept>\\.)
      | <!--.*?(?:-->|\Z) | <(code|pre|script|style)\b.*?(?:</\3>|\Z)
      | (?<!`)(`{1,9})(?!`)(?:(?!\n\n).){1,2000}?(?<!`)\4(?!`)
      | \]\([^()\s]*\) | (?m:^[ ]{0,3}(?:>[ ]?)+)""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_MARKUP = re.compile(r"</?[A-Za-z][^<>\n]*>|[*#\[\]|$]")
_SOURCE = re.compile(r'"source"\s*:\s*(\[[ \t]*\n)?')


def read_markdown(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    text = whole(lines)
    title = text.startswith("---") and _TITLE.search(text[: max(text.find("\n---", 3), 0)])
    return occurrences(_pieces(text), origin, title[2] if title else "", document=origin.name)


def read_notebook(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    text = whole(lines)
    try:
        cells = [(cell["cell_type"], "".join(cell["source"])) for cell in json.loads(text)["cells"]]
    except json.JSONDecodeError as error:
        raise Unreadable(error.lineno, f"the notebook is not JSON ({error.msg})") from error
    except (KeyError, TypeError, RecursionError) as error:
        raise Unreadable(0, "the file is not a Jupyter notebook of format 4") from error

    def pieces() -> Iterator[Piece]:
        # Jupyter writes each line of a cell on a line of the file.
        line, counted = 1, 0
        keys = _SOURCE.finditer(text)
        for kind, source in cells:
            if key := next(keys, None):
                line, counted = line + text.count("\n", counted, key.end()), key.end()
            for piece in _pieces(source) if kind == "markdown" else ():
                own = piece.line - 1 if isinstance(piece, Math) and key and key[1] else 0
                yield piece._replace(line=line + own) if isinstance(piece, Math | Fault) else piece

    return occurrences(pieces(), origin, "", document=origin.name)


def _pieces(text: str) -> Iterator[Piece]:
    lines = text.replace("\r\n", "\n").split("\n")
    headings = {}
    tokens = _BLOCKS.parse("\n".join(lines))
    for number, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open":
            headings[start] = Heading(_MARKUP.sub("", tokens[number + 1].content))
        elif token.type == "fence" and token.info.strip() in ("math", "{math}") and end - start > 1:
            lines[start], lines[end - 1] = "$$", "$$"
        elif token.type in ("fence", "code_block", "front_matter"):
            lines[start:end] = [""] * len(lines[start:end])

    def hide(found: re.Match[str]) -> str:
        return found["kept"] or (f"${found['quoted']}$" if found["quoted"] else blank(found[0]))

    lines = _UNREAD.sub(hide, "\n".join(lines)).split("\n")
    for start, end in zip([0, *headings], [*headings, len(lines)], strict=True):
        if start in headings:
            yield headings[start]
        for piece in delimiters.pieces("\n".join(lines[start:end]), start + 1):
            yield _MARKUP.sub(" ", piece) if isinstance(piece, str) else piece
