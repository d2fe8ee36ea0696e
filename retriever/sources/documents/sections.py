"""A file's pieces as its sections, each a document with its text and its occurrences."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, pairwise

from ....encoders.optree import is_mathml
from ...records import BadRow, Document, Occurrence
from ..rows import Origin, Row
from . import delimiters
from .conditions import shown
from .derivations import statements
from .macros import Macros, Site
from .passages import Passages, tidy
from .pieces import BlockEnd, BlockStart, Break, Fault, Heading, Math, Piece, expanded, macros_of

_LONGEST_SLUG = 60
_LONGEST_TITLE = 300
_NEXT_STEP = re.compile(r"[\s&]*(?:=|\\approx)")
_OWN_ROWS = re.compile(r"\s*(?:<math|\\begin\s*\{(?!\w*matrix))")
_LABEL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W_]+")
_STOCK_LABELS = frozenset(
    ["main", "first", "second", "third", "last", "intro", "result", "technical", "label"]
)


def sections(
    pieces: Iterable[Piece],
    origin: Origin,
    title: str,
    *,
    preamble: str = "",
    settings: Mapping[str, object] | None = None,
    is_expanded: bool = False,
    name: str = "",
    document: str = "",
    url: str = "",
) -> Iterator[Row]:
    """A document for each section that has any text. Each formula has its passage and its position there.

    Args:
        pieces: The file, in reading order.
        origin: Where they come from.
        title: Its title. If empty, the first heading serves.
        preamble: LaTeX that defines its macros, on top of those of the origin's site.
        settings: The tags and values that decide which conditional text is shown, on top of the site's.
        is_expanded: The reader has expanded the macros itself.
        name: The ids of occurrences are this and a count, and those of sections this and their heading.
            If it is empty, the file's name serves, and an occurrence's id holds its line.
        document, url: Those fields of every occurrence.
    """
    title, section = _short(title), ""
    blocks: list[tuple[str, bool]] = []  # the heading inside each open block, and whether it holds a name
    passages: Passages[Math] = Passages()
    parts = [("", passages)]  # each section's heading and passages
    site = origin.site or Site()
    yield from [origin.bad(1, site.fault)] if site.fault else []
    pieces = pieces if is_expanded else _with_macros(pieces, macros_of(preamble, site.macros))
    for piece in _with_displays_joined(shown(pieces, {**site.settings, **(settings or {})})):
        if isinstance(piece, str):
            passages.prose(piece)
        elif isinstance(piece, Math):
            for formula, written in _formulas(piece):
                if formula:
                    passages.formula(formula, written, displayed=formula.displayed)
                else:
                    passages.prose(written)
        elif isinstance(piece, Fault):
            yield origin.bad(*piece)
        elif isinstance(piece, Break):
            passages.end_paragraph()
        else:
            if isinstance(piece, Heading):
                section, passages = _short(piece.text), Passages()
                parts.append((section, passages))
                title = title or section
            elif isinstance(piece, BlockStart):
                opened = _block_heading(piece)
                blocks.append(blocks[-1] if blocks and blocks[-1][1] and not opened[1] else opened)
            else:
                del blocks[-1:]
            passages.start_part((blocks and blocks[-1][0]) or section)
    counts: Counter[str] = Counter()
    ids = _section_ids(name or origin.unique_name, [heading for heading, _ in parts[1:]])
    for section_id, (section, passages) in zip(ids, parts, strict=True):
        titles = ": ".join(filter(None, dict.fromkeys([title, section])))
        texts, rows = [], []
        for context, formulas in passages:
            texts.append(context)
            for formula, position in formulas:
                stem = name or f"{origin.unique_name}:{formula.line}"
                counts[stem] += 1
                id = formula.id or (stem if counts[stem] == 1 and not name else f"{stem}.{counts[stem]}")
                row = origin.row(
                    formula.line, id, formula.text, titles, document, url, context=context, position=position
                )
                if isinstance(row, BadRow):
                    yield row
                else:
                    rows.append(row)
        if texts:
            yield Document(
                section_id,
                titles,
                "\n".join(texts),
                url=url,
                name=document,
                source=origin.source,
                line=rows[0].line if rows else 0,
                occurrences=tuple(rows),
            )


def _section_ids(name: str, headings: Iterable[str]) -> Iterator[str]:
    """First that of the text before any heading. An id stays as other sections come, go or are edited."""
    yield name
    counts: Counter[str] = Counter()
    for heading in headings:
        words = re.findall(r"[^\W_]+", re.sub("['’]", "", heading.casefold()))
        slug = "-".join(words)[:_LONGEST_SLUG].rstrip("-") or "section"
        counts[slug] += 1
        yield f"{name}#{slug}" + f"_{counts[slug]}" * (counts[slug] > 1)


def without_lines(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows of a file that has no lines."""
    for row in rows:
        if isinstance(row, Document):
            row = row._replace(occurrences=tuple(replace(one, line=0) for one in row.occurrences))
        yield replace(row, line=0) if isinstance(row, Occurrence) else row._replace(line=0)


def _with_macros(pieces: Iterable[Piece], macros: Macros) -> Iterator[Piece]:
    for piece in pieces:
        yield from expanded(piece, macros) if isinstance(piece, Math) else [piece]


def _with_displays_joined(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """A display that opens with `=` right after another is its next row, and so gets its left side."""
    rows: list[Math] = []
    between: list[Piece] = []
    for piece in chain(pieces, [BlockEnd()]):
        is_row = (
            isinstance(piece, Math) and piece.displayed and not piece.id and not _OWN_ROWS.match(piece.text)
        )
        if rows and (isinstance(piece, Break) or (isinstance(piece, str) and not piece.strip())):
            between.append(piece)
            continue
        if rows and not (isinstance(piece, Math) and is_row and _NEXT_STEP.match(piece.text)):
            gaps = (one.line - last.line - last.text.count("\n") for last, one in pairwise(rows))
            rest = (" \\\\ " + "\n" * gap + one.text for gap, one in zip(gaps, rows[1:], strict=True))
            yield from (rows[0]._replace(text=rows[0].text + "".join(rest)), *between)
            rows = []
        between = []
        if isinstance(piece, Math) and is_row:
            rows.append(piece)
        else:
            yield piece


def _short(title: str) -> str:
    return tidy(title)[:_LONGEST_TITLE]


def _block_heading(block: BlockStart) -> tuple[str, bool]:
    """Such as "Theorem (Cauchy-Schwarz inequality)", and whether it has that part in brackets."""
    kind, name = tidy(block.kind), tidy(block.name) or _words_of_label(block.label, block.kind)
    return _short(f"{kind} ({name})" if kind and name else kind or name), bool(name)


def _words_of_label(label: str, kind: str) -> str:
    """`thm:mean-value` gives "mean value". `thm:3a` and `lem:main` tell a reader nothing."""
    words = _LABEL_WORD.findall(label[:_LONGEST_TITLE].rpartition(":")[2])
    words = [word for word in words if not (len(word) > 2 and _abbreviates(word.lower(), kind.lower()))]
    telling = any(len(word) > 3 and word.isalpha() and word.lower() not in _STOCK_LABELS for word in words)
    return " ".join(words) if telling else ""


def _abbreviates(word: str, kind: str) -> bool:
    return kind.startswith(word) or word in ("thm", "lem", "prop", "cor", "def", "defn", "rmk", "eqn")


def _formulas(piece: Math) -> Iterator[tuple[Math | None, str]]:
    """Each formula that some mathematics gives, or None for prose, with how it stands in the passage."""
    if piece.id or is_mathml(piece.text):
        yield piece, piece.text
        return
    displayed = piece.displayed or piece.environment not in ("", "math")
    for statement in statements(piece.text, piece.environment):
        line = piece.line + statement.line
        if statement.latex:
            yield Math(line, statement.latex, displayed=displayed), statement.written
            continue
        for part in delimiters.pieces(f" {statement.written} ", line):
            yield (part, part.text) if isinstance(part, Math) else (None, str(part))
