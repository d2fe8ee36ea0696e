"""The `<math>` elements of HTML and XHTML pages, such as NTCIR-12's from Wikipedia and arXiv."""

import re
from collections.abc import Iterator

from lxml import etree

from .lines import ROW_LIMIT, TOO_LONG, Line
from .ntcir import WIKIPEDIA_ID, formula_row, unwrap
from .rows import NOT_UTF8, Origin, Row

# In characters. A page is parsed whole.
PAGE_LIMIT = 50_000_000

_TEX_ENCODINGS = ("application/x-tex", "application/x-latex", "tex", "latex")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_MATH_TAG = re.compile(r"<(?:\w+:)?math(?=[\s/>]|$)", re.IGNORECASE)
_INDENTATION = re.compile(r"\n\s*")
_EXTENSION = re.compile(r"\.\w+(\.gz)?$", re.IGNORECASE)


def read_page(lines: Iterator[Line], origin: Origin, *, ntcir: bool) -> Iterator[Row]:
    """In NTCIR-12 file names are unique and many pages have no formulas. Elsewhere neither is expected."""
    texts: list[str] = []
    starts: list[int] = []
    size = 0
    for number, text in lines:
        if text is None:
            yield origin.bad(number, f"{TOO_LONG}, so the page is skipped")
            return
        if (size := size + len(text)) > PAGE_LIMIT:
            yield origin.bad(0, f"the page is longer than {PAGE_LIMIT:,} characters")
            return
        texts.append(text)
        starts += [number] * len(_MATH_TAG.findall(text))
    page = "".join(texts)
    if starts:
        yield from _read_elements(page, starts, origin, ntcir)
    elif "\0" in page:
        yield origin.bad(0, NOT_UTF8)
    elif not ntcir:
        yield origin.bad(0, "the page has no <math> element")


def _read_elements(page: str, starts: list[int], origin: Origin, ntcir: bool) -> Iterator[Row]:
    # The HTML parser forgives broken markup, knows the named characters, and loads no entities.
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    root = etree.fromstring(_UNSTORABLE.sub("\ufffd", page).encode(), parser)
    if root is None:
        return
    elements = [element for element in root.iter("*") if _local_name(element) == "math"]
    # libxml2 stops counting lines at 65,535, so its count serves only when a tag was in a comment or script.
    if len(starts) != len(elements):
        starts = [element.sourceline or 1 for element in elements]
    title = " ".join((root.findtext(".//title") or "").split())
    stem = _EXTENSION.sub("", origin.name)
    for position, (line, element) in enumerate(zip(starts, elements, strict=True)):
        id, formula = element.get("id", "").strip(), _formula(element)
        if not id and not formula:
            continue  # Debris of Wikipedia's conversion, which the collection does not number.
        if "\ufffd" in id + formula:
            yield origin.bad(line, NOT_UTF8)
        elif len(formula) > ROW_LIMIT:
            yield origin.bad(line, TOO_LONG)
        elif WIKIPEDIA_ID.fullmatch(id):
            yield formula_row(origin, line, id, formula, title)
        else:
            qualified = f"{stem if ntcir else origin.unique_name}#{id or position}"
            yield origin.row(line, qualified, formula, title, stem)
    for error in parser.error_log.filter_from_fatals():
        yield origin.bad(0, f"cannot be read past line {error.line}: {error.message.strip()}")


def _local_name(element: etree._Element) -> str:
    return str(element.tag).rpartition(":")[2]


def _formula(math: etree._Element) -> str:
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


def _markup(math: etree._Element) -> str:
    # A prefix is declared outside the element, so it cannot come along.
    prefixed = re.compile(rf"<(/?){re.escape(str(math.tag).removesuffix('math'))}")
    markup = etree.tostring(math, encoding="unicode", with_tail=False)
    markup = re.sub(r"(?<=>)[ \t]*\n[ \t\n]*|\n[ \t\n]*(?=<)", "", markup)
    return prefixed.sub(r"<\1", markup)
