"""Topics: NTCIR-12 XML, ARQMath XML of Task 1 or 2, or a table of ids and formulas."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from os import PathLike
from typing import NamedTuple, cast

from lxml import etree

from ..errors import ForteError
from .columns import HEAD_LINES, Line, Row, csv_rows, heading, unquote_cell, without_total
from .ids import canonical
from .lines import FilePath, content_lines, read_text

ANSWER_TOPIC, FORMULA_TOPIC = re.compile(r"A\.\d+"), re.compile(r"B\.\d+")  # ARQMath's Tasks 1 and 2

# In order of preference, for a header that has several.
_ID_HEADINGS = ("topicid", "queryid", "qid", "id", "number", "num", "topic", "formulaid", "name")
_FORMULA_HEADINGS = ("latex", "tex", "formula", "mathml", "math", "equation", "expression", "query", "text")
_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma"}
_TEX_ENCODINGS = {"application/x-tex", "application/x-latex", "tex", "latex"}
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


@dataclass(frozen=True)
class Topic:
    """A query, as LaTeX or as MathML. The formula is unparsed, and may be empty."""

    id: str
    formula: str
    # The rest are ARQMath's.
    title: str = ""  # in HTML
    body: str = ""  # in HTML
    tags: str = ""
    wants_answers: bool = False  # It is of Task 1, where the question is the query and there is no formula.

    @property
    def question(self) -> str:
        """The title, body and tags as plain text, with `$formulas$` in place."""
        if not (self.title or self.body):
            return self.tags
        from ..retriever.search.documents.question import readable  # Scoring a run need not wait for numba.

        return f"{readable(self.title, self.body)}\n{self.tags}".strip()


class TopicPair(NamedTuple):
    id: str
    formula: str


def read_topics(path: FilePath) -> list[TopicPair]:
    """The `(id, formula)` of each topic of a file, in its order.

    `path` holds NTCIR-12 XML, ARQMath XML of Task 1 or 2, or ids and formulas separated by tabs, commas or
    semicolons. The content tells which, whatever the file is called.
    """
    return [TopicPair(topic.id, topic.formula) for topic in load_topics(path)]


def load_topics(path: FilePath) -> list[Topic]:
    """The topics that `read_topics` finds, with their questions."""
    if not isinstance(path, str | PathLike):
        raise ForteError(f"the topics must be given as a path, not {type(path).__name__}")
    text = read_text(path)
    reader = _read_xml if text.lstrip().startswith("<") else _read_table
    topics: list[Topic] = []
    first_lines: dict[str, int] = {}
    for line, topic in reader(path, text):
        if not topic.id:
            raise ForteError(f"{path}:{line}: the topic has no id")
        key = canonical(topic.id)
        if key in first_lines:
            raise ForteError(f"{path}:{line}: the topic id {key} is already used on line {first_lines[key]}")
        first_lines[key] = line
        if topics and topic.wants_answers != topics[0].wants_answers:
            raise ForteError(
                f"{path}:{line}: only some topics have a <Latex>; in Task 2 all do, and in Task 1 none"
            )
        topics.append(topic)
    if not topics:
        raise ForteError(f"{path}: no topics; expected NTCIR-12 XML, ARQMath XML or id<TAB>latex")
    return topics


def _read_table(path: FilePath, text: str) -> Iterator[tuple[int, Topic]]:
    lines = list(content_lines(text))
    separator = _separator(path, lines[:HEAD_LINES])
    rows, name = _rows(path, lines, separator), _SEPARATORS[separator]
    start, header = _find_header(rows)
    # In two columns, extra tabs only line the formulas up; in more, they mark empty cells.
    narrow = len(_filled(header)) == 2 and (separator == "\t" or not start) and bool(header[0])
    while not header[-1]:
        header.pop()
    header = _filled(header) if narrow else header
    id_column = next(header.index(name) for name in _ID_HEADINGS if name in header)
    formula_column = next(header.index(name) for name in _FORMULA_HEADINGS if name in header)
    if rows and not start:
        _check_first_row(path, *rows[0], separator)
    for number, cells in without_total(rows[start:]):
        if len(cells) == 1:
            raise ForteError(
                f"{path}:{number}: expected id<{name.upper()}>latex, found no {name}; start a title with #"
            )
        cells = _filled(cells) if narrow else cells
        if any(cell.strip() for cell in cells[len(header) :]):
            quoting = "" if separator == "\t" else f"a formula with a {name} needs quotation marks, and "
            raise ForteError(
                f"{path}:{number}: expected {len(header)} columns, found {len(cells)}; "
                f"{quoting}more than an id and a formula needs a header that names each column"
            )
        cells += [""] * len(header)
        if [heading(cell) for cell in cells[: len(header)]] != header:
            id, formula = cells[id_column].strip(), _trim(cells[formula_column])
            if separator == "\t":
                id, formula = unquote_cell(id), _trim(unquote_cell(formula))
            yield number, Topic(id, formula)


def _separator(path: FilePath, head: Sequence[Line]) -> str:
    """The one that gives a header, or else a tab if there is one, or else what ends the first id."""
    for separator in _SEPARATORS:
        with suppress(ForteError):
            if _find_header(_rows(path, head, separator))[0]:
                return separator
    found = re.match(r'(?:"[^"]*"|[^,;])*+([,;])', head[0][1]) if head else None
    return found[1] if found and not any("\t" in text for _, text in head) else "\t"


def _rows(path: FilePath, lines: Sequence[Line], separator: str) -> list[Row]:
    if separator == "\t":
        return [(number, text.split("\t")) for number, text in lines]
    return list(csv_rows(path, lines, separator))


def _find_header(rows: Sequence[Row]) -> tuple[int, list[str]]:
    """Where the topics start, and the names of the columns. Rows of one cell above a header are titles."""
    for position, (_, cells) in enumerate(rows):
        names = [heading(cell) for cell in cells]
        if set(names) & set(_ID_HEADINGS) and set(names) & set(_FORMULA_HEADINGS):
            return position + 1, names
        if sum(bool(cell.strip()) for cell in cells) > 1:
            break
    return 0, ["id", "latex"]


def _check_first_row(path: FilePath, number: int, cells: list[str], separator: str) -> None:
    """With no header, a title, swapped columns or the comma in `f(x,y)` would make a topic."""
    if len(cells) > 1 and len(_filled(cells)) == 1:
        raise ForteError(f"{path}:{number}: the first topic has no formula; start a title with #")
    if len(cells) > 1 and re.search(r"[\\^{=]" if separator == "\t" else r"[\\^{=(\[+]", cells[0]):
        raise ForteError(
            f"{path}:{number}: the id {cells[0]!r} looks like a formula; put the id first, or add a header"
        )


def _filled(cells: list[str]) -> list[str]:
    """The first cell, and those of the others that are not empty."""
    return [cells[0], *(cell for cell in cells[1:] if cell.strip())]


def _read_xml(path: FilePath, text: str) -> Iterator[tuple[int, Topic]]:
    # `{*}` is any namespace: the organisers' file has three, and copies of it have one or none.
    for topic in _parse_xml(path, text).iter("{*}topic", "{*}Topic"):
        line = _line(topic)
        if etree.QName(topic).localname == "Topic":
            yield line, _arqmath_topic(topic, f"{path}:{line}")
        else:
            formula = _trim(_ntcir_formula(topic, f"{path}:{line}"))
            yield line, Topic((topic.findtext("{*}num") or "").strip(), formula)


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


def _arqmath_topic(element: etree._Element, where: str) -> Topic:
    id, latex = element.get("number", "").strip(), element.findtext("{*}Latex")
    title, body, tags = (_content(element.find(f"{{*}}{name}")) for name in ("Title", "Question", "Tags"))
    if latex is None and (FORMULA_TOPIC.fullmatch(id) or not title + body):
        raise ForteError(f"{where}: the topic has no <Latex>, as in Task 2, and is no question of Task 1")
    # Some topics are escaped twice. A full HTML unescape would also eat alignment marks, as in `a&pm`.
    formula = _trim(re.sub("|".join(_ENTITIES), lambda found: _ENTITIES[found[0]], latex or ""))
    return Topic(id, formula, title, body, tags.replace(",", ", "), wants_answers=latex is None)


def _content(element: etree._Element | None) -> str:
    """The HTML in an element, whether it is escaped, as the organisers have it, or not."""
    if element is None:
        return ""
    inner = (etree.tostring(child, encoding="unicode") for child in element)
    return "".join([element.text or "", *inner]).strip()


def _ntcir_formula(topic: etree._Element, where: str) -> str:
    formulas = topic.findall(".//{*}formula") or topic.findall(".//{*}math")
    if len(formulas) != 1:
        raise ForteError(
            f"{where}: the topic has {len(formulas)} formulas; "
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
