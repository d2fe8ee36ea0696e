"""Headings, from a document's outline or its type, and the heads of theorems."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

import pypdfium2 as pdfium

from ..pieces import BlockStart
from .boxes import SMALL_CAPITALS
from .displays import Row
from .habits import Habits

_LONGEST_OUTLINE = 20_000
_LARGE = 1.14  # times the size of the text
_NUMBERING = re.compile(
    r"(?:(?:chapter|part|appendix|section)\s+\w{1,4}\.?|§?\s*(?:\d+|[A-Z](?=[. ]))(?:\.\d+)*\.?)\s+",
    re.IGNORECASE,
)
_SECTION_NUMBER = re.compile(r"§?(?:\d+|(?:[A-Z]|[IVX]{2,5})(?=\.))(?:\.\d+)*\.? +\d?[^\W\d]")
_KINDS = (
    "Theorem|Lemma|Proposition|Corollary|Definition|Example|Exercise|Remark|Remarks|Claim|Conjecture|Problem|"
    "Axiom|Assumption|Situation|Notation|Question|Solution|Proof"
)
_BLOCK = re.compile(
    rf"(?P<kind>{_KINDS})(?: (?:[A-Z]\.?)?[\d.]*\d)?(?: \((?P<name>[^()]{{1,120}})\))?"
    r"(?:[.:]|$| [—–]|(?<=[\d)]) (?=(?-i:[A-Z])))",
    re.IGNORECASE,
)


def outline_of(document: pdfium.PdfDocument) -> dict[int, list[str]]:
    """The titles in the outline, by their pages from 1."""
    titles = defaultdict(list)
    for bookmark in islice(document.get_toc(), _LONGEST_OUTLINE):
        destination = bookmark.get_dest()
        if destination and (index := destination.get_index()) is not None:
            titles[index + 1].append(bookmark.get_title())
    return titles


def _letters(title: str) -> str:
    numbering = _NUMBERING.match(title)
    plain = unicodedata.normalize("NFKD", title[numbering.end() if numbering else 0 :])
    return "".join(filter(str.isalnum, plain.casefold()))


def heading_length(row: Row, titles: Sequence[str], habits: Habits) -> int:
    """How many atoms at the start of a row are a heading. `titles` are the outline's for its page."""
    bases = [
        atom.base for _, atom in row.atoms if atom.base and atom.symbol.isalpha() and not atom.base.is_math
    ]
    if not any(len(base.text) > 2 for base in bases) or block_start(row):
        return 0
    size, style, text = min(base.size for base in bases) / habits.body_size, bases[0].style, row.text
    if "…" in text or (text[-1].isdigit() and any(gap > 2 for gap, _ in row.atoms[-4:])):
        return 0  # It is in a table of contents.
    is_numbered = bool(_SECTION_NUMBER.match(text))
    # The authors and the date under a title are in large type too.
    large = 1.3 if row.line.page == 1 and style != "bf" and not is_numbered else _LARGE
    in_capitals = (
        all(base.style == SMALL_CAPITALS or base.text.isupper() for base in bases) and text[-1].isalpha()
    )
    if size > large or (is_numbered and in_capitals) or (titles and _letters(text) in map(_letters, titles)):
        return len(row.atoms)
    if style != "bf" or not is_numbered:
        return 0
    # A bold heading may run into its paragraph.
    plain = (at for at, (_, atom) in enumerate(row.atoms) if atom.base in bases and atom.base.style != "bf")
    length = next(plain, len(row.atoms))
    is_item = row.line.boxes[0].style != "bf" and "." not in text.split()[0].rstrip(".")
    return 0 if is_item else length


def block_start(row: Row) -> BlockStart | None:
    """The theorem or the like whose head opens this row. Its type sets it apart from a mention of one."""
    first = row.atoms[0][1].base
    if not (first and first.text[0].isupper() and (head := _BLOCK.match(row.text))):
        return None
    if first.style in ("", "tt") and head["kind"].lower() != "proof" and not head["name"]:
        return None
    return BlockStart(head["kind"].capitalize(), head["name"] or "")


def title_of(rows: Sequence[Row], habits: Habits) -> str:
    """The lines of a first page that are in its largest type, if that is larger than the text's.

    Otherwise it is the first line, if that is in bold capitals.
    """
    worded = [row for row in rows if row.words]
    size = max((row.line.size for row in worded), default=0)
    if size < _LARGE * habits.body_size:
        first_box = worded[0].line.boxes[0] if worded else None
        return (
            worded[0].text.capitalize()
            if first_box and first_box.style == "bf" and worded[0].text.isupper()
            else ""
        )
    first = next(at for at, row in enumerate(worded) if row.line.size > 0.97 * size)
    lines = [worded[first]]
    for row in worded[first + 1 : first + 4]:
        if row.line.size < 0.97 * size or not 0 < lines[-1].line.axis - row.line.axis < 1.8 * size:
            break
        lines.append(row)
    return " ".join(row.text for row in lines)
