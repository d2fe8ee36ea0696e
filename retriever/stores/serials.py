"""The order of a formula's occurrences: as they were indexed, but those in PDFs after all the others.

A store lists occurrences by their serials, so it is enough that those in PDFs have a range of their own.
"""

from ..records import Occurrence


def serial_of(row: Occurrence, turn: int, first_in_pdfs: int) -> int:
    """`turn` grows with each occurrence that is stored, and stays below `first_in_pdfs`."""
    return turn + first_in_pdfs if row.page else turn
