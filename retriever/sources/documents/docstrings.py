"""The mathematics in Python's docstrings, which are reStructuredText. The code is parsed and never run."""

import ast
import io
import re
import textwrap
import tokenize
import warnings
from collections.abc import Iterator

from ..rows import Origin, Row, Unreadable
from .pieces import Heading, Piece, occurrences
from .restructured import restructured_pieces

_MATHEMATICS = r":math:`|\.\. +math ?::"
_LITERAL = re.compile(r"""([rRuU]?)("{3}|'{3}|"|')(.*)\2""", re.DOTALL)
# Other escapes stay as they are: in a string that is not raw, `\frac` and `\theta` are still meant as LaTeX.
_ESCAPE = re.compile(r"""\\(?:([\\'"\n])|u([0-9a-fA-F]{4}))""")


def read_python(data: bytes, origin: Origin) -> Iterator[Row]:
    """A file that names no `math` role or directive is not even parsed."""
    if not re.search(_MATHEMATICS.encode(), data):
        return iter(())
    try:
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
        with warnings.catch_warnings(action="ignore"):  # of invalid escapes, such as `\sum`
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reason = getattr(error, "msg", None) or str(error) or "it is nested too deeply"
        line = getattr(error, "lineno", None) or 0
        raise Unreadable(line, f"this Python cannot parse the file ({reason})") from error
    return occurrences(_pieces(module, text), origin, origin.name, document=origin.name)


def _pieces(module: ast.Module, text: str) -> Iterator[Piece]:
    lines = text.encode().split(b"\n")  # The parser counts columns in bytes.
    for owner, string in _docstrings(module):
        if re.search(_MATHEMATICS, str(string.value)):
            yield Heading(owner)
            first, _, rest = _as_written(string, lines).partition("\n")
            pieces = restructured_pieces(f"{first.strip()}\n{textwrap.dedent(rest)}", string.lineno)
            # A heading such as "Notes" says less than the function's name.
            yield from (piece for piece in pieces if not isinstance(piece, Heading))


def _docstrings(module: ast.Module) -> Iterator[tuple[str, ast.Constant]]:
    """Each string that is a statement or is assigned to `__doc__`, after the dotted name of what holds it."""
    waiting: list[tuple[str, ast.AST]] = [("", module)]
    while waiting:
        owner, node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            owner = f"{owner}.{node.name}".lstrip(".")
        if isinstance(node, ast.Expr) or (isinstance(node, ast.Assign) and _is_doc(node.targets[0])):
            # The string may be a part, as in `__doc__ = "..." + notes` or `add_docstring(f, "...")`.
            strings = [one for one in ast.walk(node) if isinstance(one, ast.Constant)]
            for string in sorted(strings, key=lambda one: (one.lineno, one.col_offset)):
                if isinstance(string.value, str) and (
                    string is node.value or string.end_lineno != string.lineno
                ):
                    yield owner, string
        else:
            waiting += [(owner, child) for child in ast.iter_child_nodes(node)][::-1]


def _is_doc(target: ast.expr) -> bool:
    return "__doc__" in (getattr(target, "id", ""), getattr(target, "attr", ""))


def _as_written(string: ast.Constant, lines: list[bytes]) -> str:
    """A string's text with the line ends that it has in the file."""
    own = lines[string.lineno - 1 : string.end_lineno]
    own[-1] = own[-1][: string.end_col_offset]
    literal = _LITERAL.fullmatch(b"\n".join(own)[string.col_offset :].decode(errors="replace"))
    if not literal or literal[2] in literal[3].replace("\\" + literal[2][0], ""):
        return str(string.value)  # It is joined from several literals.
    if literal[1].lower() == "r":
        return literal[3]
    return _ESCAPE.sub(lambda escape: escape[1] or chr(int(escape[2], 16)), literal[3])
