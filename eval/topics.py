"""Topics: NTCIR-12 XML, ARQMath Task 2 XML, or lines of `id<TAB>latex`."""

import re
from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple, cast

from lxml import etree

from ..errors import ForteError
from .lines import FilePath, canonical, content_lines, read_text, unquote_cell

ARQMATH_TOPIC = re.compile(r"B\.\d+")

_ID_HEADING = re.compile(r"(topic|query|formula|q)?[ _-]?(id|no|num|number)?", re.IGNORECASE)
_FORMULA_HEADING = re.compile(r"latex|tex|formula|query|text|math|mathml|expression|equation", re.IGNORECASE)
_TEX_ENCODINGS = {"application/x-tex", "application/x-latex", "tex", "latex"}
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


class Topic(NamedTuple):
    """A query, as LaTeX or as MathML. The formula is unparsed, and may be empty."""

    id: str
    formula: str


def read_topics(path: FilePath) -> list[Topic]:
    """The topics of a file, in its order. The content tells the format, whatever the file is called."""
    text = read_text(path)
    reader = _read_xml if text.lstrip().startswith("<") else _read_table
    topics = []
    first_lines: dict[str, int] = {}
    for line, id, formula in reader(path, text):
        if not id:
            raise ForteError(f"{path}:{line}: the topic has no id")
        key = canonical(id)
        if key in first_lines:
            raise ForteError(f"{path}:{line}: the topic id {key} is already used on line {first_lines[key]}")
        first_lines[key] = line
        topics.append(Topic(id, _trim(formula)))
    if not topics:
        raise ForteError(f"{path}: no topics; expected NTCIR-12 XML, ARQMath Task 2 XML or id<TAB>latex")
    return topics


def _read_table(path: FilePath, text: str) -> Iterator[tuple[int, str, str]]:
    for number, line in content_lines(text):
        first, *rest = line.split("\t")
        cells = [cell for cell in rest if cell.strip()]
        if not rest:
            raise ForteError(
                f"{path}:{number}: expected id<TAB>latex, found no tab; a title or comment must start with #"
            )
        if len(cells) > 1:
            raise ForteError(f"{path}:{number}: expected id<TAB>latex, found {len(cells) + 1} columns")
        id, formula = unquote_cell(first.strip()), unquote_cell(_trim("".join(cells)))
        if _FORMULA_HEADING.fullmatch(id) and formula and _ID_HEADING.fullmatch(formula) and len(formula) > 1:
            raise ForteError(f"{path}:{number}: expected id<TAB>latex, but the header puts the formula first")
        if not (_ID_HEADING.fullmatch(id) and _FORMULA_HEADING.fullmatch(formula)):
            yield number, id, formula


def _read_xml(path: FilePath, text: str) -> Iterator[tuple[int, str, str]]:
    # `{*}` is any namespace: the organisers' file has three, and copies of it have one or none.
    for topic in _parse_xml(path, text).iter("{*}topic", "{*}Topic"):
        line = _line(topic)
        if etree.QName(topic).localname == "Topic":
            yield line, topic.get("number", "").strip(), _arqmath_formula(topic, f"{path}:{line}")
        else:
            yield line, (topic.findtext("{*}num") or "").strip(), _ntcir_formula(topic, f"{path}:{line}")


def _parse_xml(path: FilePath, text: str) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True)
    # The text is decoded already, so the declaration goes; its line breaks stay, for the line numbers.
    text = re.sub(r"\A\s*<\?xml\s[^>]*>", lambda found: "\n" * found[0].count("\n"), text)
    try:
        root = etree.fromstring(text, parser)
    except etree.XMLSyntaxError as error:
        raise ForteError(f"{path}:{error.lineno}: malformed XML: {' '.join(error.msg.split())}") from error
    for entity in root.iter(etree.Entity):
        raise ForteError(f"{path}:{_line(entity)}: the entity {entity.text} is not expanded; write its text")
    return root


def _arqmath_formula(topic: etree._Element, place: str) -> str:
    latex = topic.findtext("{*}Latex")
    if latex is None:
        raise ForteError(f"{place}: the topic has no <Latex>; only ARQMath Task 2 topics are formulas")
    # Some topics are escaped twice. A full HTML unescape would also eat alignment marks, as in `a&pm`.
    return re.sub("|".join(_ENTITIES), lambda found: _ENTITIES[found[0]], latex)


def _ntcir_formula(topic: etree._Element, place: str) -> str:
    formulas = topic.findall(".//{*}formula") or topic.findall(".//{*}math")
    if len(formulas) != 1:
        raise ForteError(
            f"{place}: the topic has {len(formulas)} formulas; "
            "expected one, as in the NTCIR-12 formula browsing task"
        )
    math = next(formulas[0].iter("{*}math"), None)
    if math is None:
        return formulas[0].text or ""
    # Only an annotation of the whole formula will do, not one of a part.
    for annotation in math.findall("{*}semantics/{*}annotation") if len(math) == 1 else []:
        if annotation.get("encoding", "").lower() in _TEX_ENCODINGS and (annotation.text or "").strip():
            return annotation.text or ""
    return _markup(math)


def _markup(math: etree._Element) -> str:
    """MathML without prefixes, since a formula is MathML when it starts with `<math`."""
    math = deepcopy(math)
    for element in math.iter("{*}*"):
        element.tag = etree.QName(element).localname
    etree.cleanup_namespaces(math)
    return etree.tostring(math, encoding="unicode", with_tail=False)


def _trim(formula: str) -> str:
    """Strip whitespace, but for the space of a closing `\\ `, which is part of a command."""
    trimmed = formula.strip()
    backslashes = len(trimmed) - len(trimmed.rstrip("\\"))
    return f"{trimmed} " if backslashes % 2 and formula[-1].isspace() else trimmed


def _line(element: etree._Element) -> int:
    return cast(int, element.sourceline)  # The stubs leave it untyped.
