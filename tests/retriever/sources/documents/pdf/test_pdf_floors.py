"""Floors under the share of a source's formulas that are read from its PDF as the same normal tree."""

import json
from statistics import fmean

import pytest

from forte.encoders.optree import parse
from forte.encoders.optree.normal import normalise
from forte.retriever.records import Document, Occurrence
from forte.retriever.sources import Sources
from forte.retriever.sources.documents.pdf.reading import read_pdf_pieces
from forte.retriever.sources.documents.sections import sections
from forte.retriever.sources.rows import Origin


def trees(rows, least_nodes=1):
    rows = [one for row in rows for one in (row.occurrences if isinstance(row, Document) else [row])]
    formulas = {row.formula for row in rows if isinstance(row, Occurrence)}
    parsed = {parse(formula).tree for formula in formulas}
    return {normalise(tree) for tree in parsed if len(list(tree.walk())) >= least_nodes}


def found(pdf, source, least_nodes):
    _, *pieces = read_pdf_pieces(pdf)
    read = trees(sections(pieces, Origin(pdf), "", is_expanded=True))
    return [tree in read for tree in trees(Sources([source]), least_nodes)]


@pytest.mark.parametrize(
    ("pdf", "source", "floor"),
    [
        ("openfast-dcm/DCM_Interpolation.pdf", "DCM_Interpolation.tex", 0.9),
        ("macro-notes1/notes1.pdf", "notes1.tex", 0.88),
        ("libertinus-math/Math-Sample.pdf", "Math-Sample.tex", 0.75),
        ("gyre-word-termes/test-word-texgyre_termes_math.pdf", "test-word-texgyre_termes_math.docx", 0.5),
    ],
)
def test_real_pdfs(data, pdf, source, floor):
    path = data / "pdfs" / pdf
    assert fmean(found(path, path.with_name(source), 10)) >= floor


def test_synthetic_pdfs(data, tmp_path):
    results = []
    for pdf in sorted((data / "pdfs" / "synthetic").glob("*.pdf"))[::4]:
        parts = json.loads(pdf.with_suffix(".json").read_text("utf-8"))
        (source := tmp_path / f"{pdf.stem}.tex").write_text(
            "\n\n".join(part["data"] for part in parts), "utf-8"
        )
        results += found(pdf, source, 1)
    assert fmean(results) >= 0.9
