"""One text, as six programs and fonts print it, and pages that cannot be read."""

import io
import pickle
import tracemalloc
import zlib
from functools import cache
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
import pytest

from forte.encoders.optree import parse
from forte.retriever.records import Document
from forte.retriever.sources.documents.pdf import encodings
from forte.retriever.sources.documents.pdf.jobs import picture
from forte.retriever.sources.documents.pdf.reading import (
    NO_MAP,
    NO_TEXT,
    ROTATED,
    SOME_MAP,
    Title,
    Unread,
    read_pdf_pieces,
)
from forte.retriever.sources.documents.pieces import BlockStart, Heading, Math
from forte.retriever.sources.documents.sections import sections
from forte.retriever.sources.rows import Origin, Unreadable

SAMPLES = Path(__file__).parent / "samples"
every_sample = pytest.mark.parametrize(
    "name", ["computer-modern", "times", "palatino", "xetex", "luatex", "typst"]
)

# Each formula's page, whether it is displayed, and its LaTeX.
FORMULAS = [
    (1, False, "f(x) = x^2 + 2x + 1"),
    (1, False, r"a_{n+1} \le a_n"),
    (1, False, r"n \in \mathbb{N}"),
    (1, False, r"|\sin x| \le |x|"),
    (1, False, r"x \ne 0"),
    (1, True, r"x = \frac{-b \pm \sqrt{b^2 - 4ac}}{2a}"),
    (1, False, "s = 2"),
    (1, True, r"\sum_{k=1}^{\infty} \frac{1}{k^s} = \frac{\pi^2}{6}"),
    (1, True, "(u + v)^2 = (u + v)(u + v)"),
    (1, True, "(u + v)^2 = u^2 + 2uv + v^2"),
    (1, False, r"\bar{x} = \frac{1}{n}\sum_{i=1}^{n} x_i"),
    (1, False, r"\hat{\theta} \mapsto e^{-\theta^2}"),
    (1, True, r"\lim_{h \to 0} \frac{g(t + h) - g(t)}{h} = g'(t)"),
    (2, True, r"R = \begin{pmatrix} \cos\alpha & -\sin\alpha \\ \sin\alpha & \cos\alpha \end{pmatrix}"),
    (2, True, r"|y| = \begin{cases} y & \text{if } y \ge 0 \\ -y & \text{otherwise} \end{cases}"),
    (2, True, r"\binom{n}{k} = \frac{n!}{k!(n - k)!}"),
    (2, True, r"\int_0^1 \sqrt[3]{1 + t^2} \, dt < \left( \frac{3}{2} \right)^2"),
    (3, False, r"\operatorname{Hom}(A, B)"),
    (3, False, r"\mathbb{Z}"),
    (3, False, r"\overline{p + q} \subseteq \{ r_1, \dots, r_m \}"),
    (3, False, "m"),
]


@cache
def values_of(name):
    return list(read_pdf_pieces(SAMPLES / f"{name}.pdf"))


def trees_in(name):
    return [str(parse(row.formula).tree) for document in documents_of(name) for row in document.occurrences]


def prose_in(values):
    return " ".join("".join(one for one in values if isinstance(one, str)).split())


def documents_of(name):
    title, *pieces = values_of(name)
    rows = list(sections(pieces, Origin(SAMPLES / f"{name}.pdf"), title.text, is_expanded=True))
    assert all(isinstance(row, Document) for row in rows)
    return rows


def handmade(*pages, font="/Subtype/Type1/BaseFont/Times-Roman", trailer="", stream=""):
    """A PDF with these content streams, whose one font is /F. The other `stream` is object 99."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Type/Font{font}>>",
    ]
    for content in pages:
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 600]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects) + 2} 0 R>>"
        )
        objects.append(f"<</Length {len(content)}>>stream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    body += f"99 0 obj\n<</Length {len(stream)}>>stream\n{stream}\nendstream\nendobj\n"
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def repeated(name, times):
    source, copy, saved = pdfium.PdfDocument(SAMPLES / f"{name}.pdf"), pdfium.PdfDocument.new(), io.BytesIO()
    copy.import_pages(source, [2] * times)
    copy.save(saved)
    return saved.getvalue()


@every_sample
def test_the_formulas_are_those_of_the_source_and_no_others(name):
    rows = [row for document in documents_of(name) for row in document.occurrences]
    assert [(row.line, row.position.displayed, str(parse(row.formula).tree)) for row in rows] == [
        (page, displayed, str(parse(latex).tree)) for page, displayed, latex in FORMULAS
    ]


@every_sample
def test_the_title_the_headings_and_the_theorem_are_found(name):
    values = values_of(name)
    assert values[0] == Title("Notes on small sums")
    assert [one.text for one in values if isinstance(one, Heading)][-2:] == [
        "1 Series",
        "2 Tables of numbers",
    ]
    assert [one for one in values if isinstance(one, BlockStart)] == [BlockStart("Theorem", "Basel problem")]


@every_sample
def test_prose_has_whole_words_and_no_running_heads_or_numbers(name):
    text = " ".join(document.text for document in documents_of(name))
    assert "The well-known estimate" in text
    assert r"holds (for $x \ne 0$) and is interesting." in text
    assert r"is a $\mathbb{Z}$-module" in text
    assert text.endswith("for the $m$th time.")
    assert "running" not in text
    assert "(1)" not in text


@every_sample
def test_a_box_holds_its_formula_and_nothing_else(name):
    formula = next(one for one in values_of(name) if isinstance(one, Math))
    text = pdfium.PdfDocument(SAMPLES / f"{name}.pdf")[0].get_textpage()
    inside = "".join(text.get_text_bounded(*formula.box).split())
    assert inside.endswith("+1")
    assert inside[0] in "f𝑓"


@pytest.mark.parametrize(
    ("name", "formulas"),
    [
        (
            "signs",
            [
                r"A \cong B",
                r"A \hookrightarrow B",
                r"x \notin A",
                r"a \mapsto b",
                r"\varinjlim_i G_i",
                r"\int_a^b f(x) \; dx",
                r"\mathfrak{so}(3)",
                r"{h'}^{-1} \circ {}_G t",
                r"\text{codim}(Y, X)",
                r"\underbrace{1 + \dots + 1}_{n} = \sum_{\substack{i \le n \\ i > 0}} 1",
                r"M = \begin{bmatrix} a & b \\ c & d \\ e & f \\ g & h \end{bmatrix}",
                r"P \xrightarrow{u} Q",
                r"Q \xrightarrow{v} S",
                *["a = 1", "b = 2", "c = 3", "d = 4"],
            ],
        ),
        ("tall", [r"M = \begin{bmatrix} a & b \\ c & d \\ e & f \\ g & h \end{bmatrix}", "x_n", "n"]),
        ("italics", [r"\text{codim}(Y) \le \alpha", r"fade \le \beta", r"S \ne \emptyset"]),
        (
            "physics",
            [
                *[r"E = \hbar\omega", r"\bar{h} = 1", r"\sin\theta = 0"],
                *[r"M = \iint_D f \, dA", r"V = \iiint_D dV", r"S = \underbrace{a + b + c}_{n}"],
                *["F = ma", "V = IR", "T < 300", r"\text{minimize} \quad x + y"],
            ],
        ),
        ("ghostscript", [r"\epsilon < \varrho + \varpi"]),
    ],
)
def test_signs_that_are_drawn_oddly_are_read(name, formulas):
    assert trees_in(name) == [str(parse(latex).tree) for latex in formulas]


def test_a_title_and_a_heading_in_capitals_are_found():
    assert [one for one in values_of("signs") if isinstance(one, Title | Heading)] == [
        Title("Signs"),
        Heading("1. Built from parts", page=1),
    ]


def test_a_compound_of_known_words_keeps_its_hyphen():
    assert "a class-conditional sum" in prose_in(values_of("signs"))


def test_headings_that_differ_only_in_their_numbers_are_not_running_heads():
    pages = [f"BT /F 10 Tf 50 560 Td ({number}.1 Basics) Tj 0 -40 Td (Text) Tj ET" for number in (1, 2)]
    values = list(read_pdf_pieces(handmade(*pages, font="/Subtype/Type1/BaseFont/Times-Bold")))
    assert [one.text for one in values if isinstance(one, Heading)] == ["1.1 Basics", "2.1 Basics"]


def test_a_section_with_no_formula_has_the_page_of_its_heading():
    pages = [f"BT /F 10 Tf 50 560 Td ({head}) Tj 0 -40 Td (Text) Tj ET" for head in ("1.1 Sums", "2.1 Rings")]
    _, *pieces = read_pdf_pieces(handmade(pages[0], "", pages[1], font="/Subtype/Type1/BaseFont/Times-Bold"))
    rows = sections(pieces, Origin(Path("a.pdf")), "", is_expanded=True, has_pages=True)
    assert [(row.page, list(row.occurrences)) for row in rows] == [(1, []), (3, [])]


@pytest.mark.parametrize(
    ("creator", "count"), [("Matplotlib v3.9.0", 0), ("gnuplot 5.4", 0), ("R", 0), ("TeX", 1), ("Ruby", 1)]
)
def test_a_plot_gives_its_words_and_no_formulas(creator, count):
    content = "BT /F 10 Tf 50 300 Td (Growth with x = 2) Tj ET"
    font, info = "/Subtype/Type1/BaseFont/Times-Italic", f"98 0 obj\n<</Creator({creator})>>\nendobj\n"
    plot = handmade(content, font=font, trailer="/Info 98 0 R").replace(b"trailer", f"{info}trailer".encode())
    values = list(read_pdf_pieces(plot))
    assert sum(isinstance(one, Math) for one in values) == count
    assert prose_in(values).startswith("Growth with")


def in_font(name, content, **characters):
    """A font in which each of these ASCII letters stands for other text."""
    pairs = "".join(
        f"<{ord(code):x}><{text.encode('utf-16-be').hex()}>\n" for code, text in characters.items()
    )
    stream = f"begincmap\n{len(characters)} beginbfchar\n{pairs}endbfchar\nendcmap"
    font = f"/Subtype/Type1/BaseFont/{name}/FirstChar 32/LastChar 126/Widths[{'550 ' * 95}]"
    return list(read_pdf_pieces(handmade(content, font=f"{font}/ToUnicode 99 0 R", stream=stream)))


def test_a_fraction_in_the_manner_of_word_is_read():
    """Word maps a glyph to its letter twice over, and fills a rectangle for a rule."""
    content = "BT /F 10 Tf 100 300 Td (y) Tj 8.3 0 Td (=) Tj 8.3 6.5 Td (x) Tj 0 -13 Td (z) Tj ET"
    values = in_font("CambriaMath", f"{content} 116.6 302.2 5.5 0.6 re f", x="𝑥𝑥", y="𝑦𝑦", z="𝑧𝑧")
    assert [one.text.replace(" ", "") for one in values if isinstance(one, Math)] == [r"y=\frac{x}{z}"]


def test_an_arrow_that_word_draws_in_parts_is_one_arrow():
    content = "BT /F 10 Tf 100 300 Td (x) Tj 8 0 Td (r) Tj 2 0 Td (t) Tj 2 0 Td (f) Tj 9 0 Td (y) Tj ET"
    values = in_font("CambriaMath", content, x="𝑥", y="𝑦", r="→", t="→", f="→")
    assert [one.text for one in values if isinstance(one, Math)] == [r"x \to y"]


def test_the_tags_round_a_letter_are_no_part_of_its_formula():
    content = "BT /F 10 Tf 50 300 Td (This markup gives <mi>q</mi> when printed) Tj ET"
    font = "/Subtype/Type1/BaseFont/Times-Roman/Encoding<</Differences[113/mu]>>"
    values = read_pdf_pieces(handmade(content, font=font))
    assert [one.text for one in values if isinstance(one, Math)] == [r"\mu"]


def test_a_page_is_named_if_word_gave_its_glyphs_numbers_for_characters():
    assert in_font("CambriaMath", "BT /F 10 Tf 100 300 Td (xy) Tj ET", x="\u0d4c", y="\u0b35")[1:] == [
        Unread(1, NO_MAP)
    ]


def test_a_page_whose_mathematics_is_in_bitmaps_is_named_and_its_prose_is_read():
    assert values_of("bitmaps")[1] == Unread(1, SOME_MAP)
    assert prose_in(values_of("bitmaps")).startswith("The prose of this page can be read")
    assert trees_in("bitmaps") == []


@pytest.mark.parametrize(
    "matrix", ["0 1 -1 0 400 100", "-1 0 0 -1 400 600", "0 -1 1 0 0 500"], ids=["90", "180", "270"]
)
def test_a_turned_page_is_read_and_cut_as_an_upright_one(matrix):
    def read(content):
        [formula] = [one for one in read_pdf_pieces(content) if isinstance(one, Math)]
        [png] = picture(content, 1, formula.box)
        return formula.text, png

    fraction = (
        "BT /F 10 Tf 100 300 Td (y) Tj 8 0 Td (=) Tj 10 7 Td (x) Tj 0 -14 Td (z) Tj ET 118 302 5 1 re f"
    )
    font = "/Subtype/Type1/BaseFont/Times-Italic"
    (upright, cut), (turned, turned_cut) = (
        read(handmade(content, font=font)) for content in (fraction, f"{matrix} cm {fraction}")
    )
    assert turned == upright == r"y = \frac{x}{z}"
    # The cuts may differ by a pixel, so the centres of their ink are compared.
    assert centre_of_ink(turned_cut) == pytest.approx(centre_of_ink(cut), abs=1.5)


def centre_of_ink(png):
    height = int.from_bytes(png[20:24], "big")
    rows = np.frombuffer(zlib.decompress(png[41:-16]), np.uint8).reshape(height, -1)
    return np.argwhere(rows[:, 1::3] < 128).mean(axis=0)


@pytest.mark.parametrize(
    ("content", "is_named"),
    [
        ("1 1 -1 1 100 100 Tm (Some words) Tj", True),
        ("50 300 Td (Some upright words) Tj 0 1 -1 0 100 100 Tm (a = b) Tj", True),
        ("50 300 Td (Some upright words) Tj 0 1 -1 0 100 100 Tm (An axis) Tj", False),
    ],
)
def test_a_page_is_named_if_turned_text_that_matters_is_left_out(content, is_named):
    assert (Unread(1, ROTATED) in list(read_pdf_pieces(handmade(f"BT /F 10 Tf {content} ET")))) == is_named


@pytest.mark.parametrize(
    ("font", "codes", "characters", "read"),
    [
        ("CMSY10", "(17!1)", {"1": "∞", "7": "7", "!": "→"}, [r"\infty\mapsto\infty"]),  # cairo
        ("CMMI10", "(x<y) Tj 0 -60 Td (x<z)", {"y": "Ã"}, [Unread(1, SOME_MAP), "x<z"]),  # Ghostscript
        ("CMEX10", "(x)", {"x": "("}, []),
    ],
)
def test_a_wrong_map_gives_no_wrong_formula(font, codes, characters, read):
    values = in_font(font, f"BT /F 10 Tf 100 300 Td {codes} Tj ET", **characters)
    found = [one for one in values if isinstance(one, Math | Unread)]
    assert [one.text.replace(" ", "") if isinstance(one, Math) else one for one in found] == read


def test_bytes_give_the_same_values_as_a_path_and_they_can_be_pickled():
    values = list(read_pdf_pieces((SAMPLES / "times.pdf").read_bytes()))
    assert pickle.loads(pickle.dumps(values)) == values_of("times")


def test_a_page_with_no_text_is_named_and_a_blank_one_is_not():
    picture = "q 400 0 0 600 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
    values = list(read_pdf_pieces(handmade(picture, "", "BT /F 10 Tf 50 300 Td (Some words) Tj ET")))
    assert [one for one in values if isinstance(one, Unread)] == [Unread(1, NO_TEXT)]
    assert values[-1].strip() == "Some words"


def test_a_page_whose_glyphs_have_no_characters_is_named():
    font = (
        "/Subtype/Type0/BaseFont/Odd/Encoding/Identity-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType2"
        "/BaseFont/Odd/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>>>]"
    )
    values = list(
        read_pdf_pieces(handmade("BT /F 10 Tf 50 300 Td <00360052005000480003005A0052> Tj ET", font=font))
    )
    assert values == [Title(""), Unread(1, NO_MAP)]


@pytest.mark.parametrize("content", [b"", b"not a PDF", b"%PDF-1.4\n1 0 obj\n<<"])
def test_a_damaged_file_is_unreadable(content):
    with pytest.raises(Unreadable, match="damaged"):
        list(read_pdf_pieces(content))


def test_a_file_that_needs_a_password_is_unreadable():
    lock = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
    with pytest.raises(Unreadable, match="encrypted"):
        list(read_pdf_pieces(handmade("", trailer=lock)))


def test_memory_does_not_grow_with_the_pages():
    def peak(pages):
        content = repeated("xetex", pages)
        tracemalloc.start()
        try:
            assert sum(isinstance(one, Math) for one in read_pdf_pieces(content)) >= pages
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(120) < 1.5 * peak(30)


@pytest.mark.parametrize(
    ("table", "code", "character"),
    [
        (encodings.ITALIC, 0x40, "∂"),
        (encodings.ITALIC, 0x7D, "℘"),
        (encodings.SYMBOLS, 0x32, "∈"),
        (encodings.SYMBOLS, 0x6B, "‖"),
        (encodings.EXTENSION, 0x20, "("),
        (encodings.EXTENSION, 0x58, "∑"),
        (encodings.AMS_A, 0x2C, "≜"),
        (encodings.AMS_B, 0x6F, "⋊"),
    ],
)
def test_the_tables_agree_with_the_charts_of_the_fonts(table, code, character):
    assert table[code] == character
