"""HTML and XHTML: `<math>` elements, as in NTCIR-12, and the LaTeX that MathJax or KaTeX would render."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from ...records import ROW_LIMIT, Occurrence
from ..lines import TOO_LONG, Line
from ..ntcir import WIKIPEDIA_ID, formula_row, unwrap
from ..rows import NOT_UTF8, Origin, Row
from . import delimiters
from .pieces import Fault, Heading, Math, Piece, occurrences, whole

_TEX_ENCODINGS = ("application/x-tex", "application/x-latex", "tex", "latex")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_MATH_TAG = re.compile(r"<(?:\w+:)?math(?=[\s/>]|$)|\n", re.IGNORECASE)
_INDENTATION = re.compile(r"\n\s*")
_EXTENSION = re.compile(r"\.\w+(\.gz)?$", re.IGNORECASE)
_UNREAD = {"title", "script", "style", "code", "pre", "kbd", "samp", "textarea", "noscript", "svg", "nav"}
_RENDERED = {"katex-html", "MathJax", "MathJax_Preview", "MathJax_Display", "MathJax_CHTML"}  # second copies
_HEADINGS = {"h1", "h2", "h3", "h4"}

_PLAIN_TEXT: Any = etree.XPath(".//text()[not(ancestor::math)]", smart_strings=False)

Element = etree._Element


def read_page(lines: Iterator[Line], origin: Origin, *, ntcir: bool = False) -> Iterator[Row]:
    """In NTCIR-12 file names are unique, and only `<math>` elements count."""
    page = whole(lines)
    root, parser = _parse(page)
    if root is None:
        return
    stem = _EXTENSION.sub("", origin.name)
    positions = _positions(root, page)
    named = {id for element in positions if WIKIPEDIA_ID.fullmatch(id := element.get("id", "").strip())}

    def read_math(element: Element) -> Piece:
        position, line = positions[element]
        id, formula = element.get("id", "").strip(), _formula(element)
        if not id and not formula:
            return ""  # Debris of Wikipedia's conversion, which the collection does not number.
        if "\ufffd" in id + formula or len(formula) > ROW_LIMIT:
            return Fault(line, TOO_LONG if len(formula) > ROW_LIMIT else NOT_UTF8)
        qualified = f"{stem if ntcir else origin.unique_name}#{id or position}"
        return Math(line, formula, id=id if WIKIPEDIA_ID.fullmatch(id) else qualified)

    title = " ".join((root.findtext(".//title") or "").split())
    link = root.find(".//link[@rel='canonical']")
    url = "" if link is None else link.get("href", "")
    pieces = (
        piece
        for piece in _pieces(root, read_math, latex=not ntcir)
        if not (isinstance(piece, Heading) and (ntcir or piece.text in title))
    )
    for row in occurrences(pieces, origin, title, document=stem, url=url):
        if isinstance(row, Occurrence) and row.id in named:
            article = formula_row(origin, row.line, row.id, row.formula, title)
            row = article._replace(context=row.context) if isinstance(article, Occurrence) else article
        yield row
    for error in parser.error_log.filter_from_fatals():
        yield origin.bad(0, f"cannot be read past line {error.line}: {error.message.strip()}")


def read_ntcir_page(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    return read_page(lines, origin, ntcir=True)


def pieces_of_fragment(markup: str) -> Iterator[Piece]:
    root, _ = _parse(markup)
    return iter(()) if root is None else _pieces(root, lambda element: Math(1, _formula(element)), latex=True)


def _parse(page: str) -> tuple[Element | None, etree.HTMLParser]:
    # The HTML parser forgives broken markup, knows the named characters, and loads no entities.
    parser = etree.HTMLParser(encoding="utf-8", no_network=True)
    return etree.fromstring(_UNSTORABLE.sub("\ufffd", page).encode() or b" ", parser), parser


def _positions(root: Element, page: str) -> dict[Element, tuple[int, int]]:
    """Each `<math>` element's number and line."""
    elements = [element for element in root.iter("*") if _local_name(element) == "math"]
    line, starts = 1, []
    for mark in _MATH_TAG.findall(page):
        line += mark == "\n"
        starts += [line] * (mark != "\n")
    # libxml2 stops counting lines at 65,535, so its count serves only when a tag was in a comment or script.
    if len(starts) != len(elements):
        starts = [element.sourceline or 1 for element in elements]
    return dict(zip(elements, enumerate(starts), strict=True))


def _pieces(root: Element, read_math: Callable[[Element], Piece], *, latex: bool) -> Iterator[Piece]:
    line, text = 1, ""  # A formula may run across `<br>`, so text is gathered up to the next other element.
    walk = etree.iterwalk(root, events=("start", "end", "comment"))
    for event, element in walk:
        name = _local_name(element)
        if event == "comment" or name == "br":
            own = "\n" * (element.text or "").count("\n")
            text += f" {own}{element.tail or ''}" if event != "start" else ""
            continue
        yield from delimiters.pieces(text, line) if latex else [text]
        line += text.count("\n")
        if event == "end":
            text = element.tail or ""
            continue
        line, text = max(line, element.sourceline or 0), element.text or ""
        classes = set(element.get("class", "").split())
        is_tex = element.get("type", "").startswith("math/tex") or (
            classes & {"math", "math-container"}
            and not len(element)
            and not re.search(r"\$|\\[(\[]|\\begin", text)
        )
        if name in _HEADINGS:
            yield Heading(" ".join("".join(_PLAIN_TEXT(element)).split()))
        if name == "math" or (is_tex and latex) or name in _UNREAD or classes & _RENDERED:
            yield read_math(element) if name == "math" else Math(line, text) if is_tex and latex else ""
            walk.skip_subtree()
            line, text = line + sum(str(part).count("\n") for part in element.itertext()), ""


def _local_name(element: Element) -> str:
    return str(element.tag).rpartition(":")[2]


def _formula(math: Element) -> str:
    """The author's TeX if the element carries it, otherwise its markup."""
    annotations = [
        "".join(map(str, element.itertext()))
        for element in math.iterfind("*/*")
        if _local_name(element) == "annotation" and element.get("encoding", "").lower() in _TEX_ENCODINGS
    ]
    for text in (*annotations, math.get("alttext", "")):
        if latex := unwrap(_INDENTATION.sub(" ", text)):
            return latex
    return _markup(math) if len(math) or (math.text or "").strip() else ""


def _markup(math: Element) -> str:
    # A prefix is declared outside the element, so it cannot come along.
    prefixed = re.compile(rf"<(/?){re.escape(str(math.tag).removesuffix('math'))}")
    etree.strip_tags(math, etree.Comment)
    markup = etree.tostring(math, encoding="unicode", with_tail=False)
    markup = re.sub(r"(?<=>)[ \t]*\n[ \t\n]*|\n[ \t\n]*(?=<)", "", markup)
    return prefixed.sub(r"<\1", markup)
