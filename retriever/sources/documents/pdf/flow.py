"""The lines of page after page, grouped as headings, paragraphs, displays and theorems."""

from collections.abc import Iterator, Sequence

from ..pieces import BlockEnd, Break, Heading, Math, Piece
from .boxes import THIN
from .displays import Row, display, is_displayed, margins, unnumbered
from .habits import Habits
from .headings import block_start, heading_length
from .inline import MATH
from .paragraphs import paragraph

_LONGEST_GROUP = 120  # lines, so that what is held back from page to page is bounded
_PROOF_ENDS = ("□", "■", "∎")
_PROSE, _DISPLAY, _HEADING = range(3)


class Flow:
    """A paragraph may go on in the next page, so the last lines of each are held back until `end`."""

    def __init__(self, habits: Habits) -> None:
        self._habits = habits
        self._rows: list[Row] = []
        self._kind = _PROSE
        self._block = ""  # the kind of the one that is open

    def page(self, rows: Sequence[Row], titles: Sequence[str]) -> Iterator[Piece]:
        prose = [row for row in rows if row.words >= 5]
        leading = _leading(prose)
        for row in rows:
            if not unnumbered(row).atoms:
                continue
            if length := heading_length(row, titles, self._habits):
                yield from self._add(
                    Row(row.line, row.atoms[:length], row.labels[:length]), _HEADING, leading
                )
                if length == len(row.atoms):
                    continue
                row = Row(row.line, row.atoms[length:], row.labels[length:])
            before = self._rows[-1] if self._rows else None
            shown = MATH in row.labels and is_displayed(
                row, before, self._kind == _DISPLAY, margins(row, prose)
            )
            yield from self._add(row, _DISPLAY if shown else _PROSE, leading)

    def end(self) -> Iterator[Piece]:
        yield from self._flush()
        yield from self._close_block()

    def _add(self, row: Row, kind: int, leading: float) -> Iterator[Piece]:
        last = self._rows[-1] if self._rows else None
        block = block_start(row) if kind == _PROSE else None
        if last and (
            block
            or kind != self._kind
            or len(self._rows) >= _LONGEST_GROUP
            or _is_apart(last, row, kind, leading)
        ):
            ends_paragraph = kind == self._kind == _PROSE or (kind == _PROSE and row.text[:1].isupper())
            is_spaced = kind == self._kind == _PROSE and _drop(last, row) > leading + 0.3 and not row.is_item
            yield from self._flush()
            yield from [Break()] * ends_paragraph
            if is_spaced and self._block != "Proof" and last.text.endswith("."):
                yield from self._close_block()
        if block or kind == _HEADING:
            yield from self._close_block()
        if block:
            self._block = block.kind
            yield block
        self._kind = kind
        if row.atoms[-1][1].symbol in _PROOF_ENDS and (len(row.atoms) == 1 or row.atoms[-1][0] > 0.5):
            self._rows += [Row(row.line, row.atoms[:-1], row.labels[:-1])] * (len(row.atoms) > 1)
            yield from self.end()
            yield Break()
        else:
            self._rows.append(row)

    def _flush(self) -> Iterator[Piece]:
        rows, self._rows = self._rows, []
        if not rows:
            return
        if self._kind == _DISPLAY:
            yield display(rows)
            return
        pieces = list(paragraph(rows, self._habits))
        if self._kind == _HEADING:
            text = "".join(f"${one.text}$" if isinstance(one, Math) else one for one in pieces)
            yield Heading(text.strip(), page=rows[0].line.page)
        yield from (piece for piece in pieces if self._kind == _PROSE or isinstance(piece, Math))

    def _close_block(self) -> Iterator[Piece]:
        if self._block:
            self._block = ""
            yield BlockEnd()


def _drop(last: Row, row: Row) -> float:
    """From one line down to the next, in ems. It is 0 for the first line of a column or a page."""
    return max(last.line.axis - row.line.axis, 0) / row.line.size if last.line.page == row.line.page else 0


def _leading(prose: Sequence[Row]) -> float:
    drops = sorted(filter(None, map(_drop, prose, prose[1:])))
    return min(drops[len(drops) // 3], 2.5) if drops else 1.2


def _is_apart(last: Row, row: Row, kind: int, leading: float) -> bool:
    """Whether a row starts another group of the same kind."""
    em, drop = row.line.size, _drop(last, row)
    space = (last.line.bottom - row.line.top) / em
    if kind == _DISPLAY:
        return not drop or space < -0.5 or (space > leading + 0.2 and row.atoms[0][1].symbol not in "=≤≥<>≈+")
    if abs(last.line.size - em) > 0.08 * em and last.words and row.words:
        return True
    if kind == _HEADING:
        return not 0 < drop < 1.7 or row.text[:1].isdigit()
    gap, mark = last.atoms[-1]
    ends_sentence = mark.symbol in ".?!" or (mark.symbol == ":" and gap < THIN)  # unlike a formula's
    if not drop:
        return ends_sentence
    is_short = last.line.right < row.line.right - 4 * em
    is_indented = row.line.left > last.line.left + 0.7 * em and not last.is_item
    return (
        (drop > leading + 0.25 and space > leading - 0.7)
        or (ends_sentence and (is_short or is_indented))
        or (row.is_item and is_short)
    )
