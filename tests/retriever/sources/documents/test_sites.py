"""Macros that stand outside the document: in a site's configuration, a class, or a given file."""

import json
import zipfile

import pytest

from forte import ForteError, Index
from forte.retriever.sources import Sources

LATEX = r"\newcommand{\half}[1]{#1/2}"
SCRIPT = r"""window.MathJax = {tex: {macros: {
  // Halves
  RR: "{\\bf R}", half: ['#1/2', 1],
}}};"""
PAGE = "# A\n\n$\\half x$\n"
SITES = {
    "Quarto's header": {"_quarto.yml": "format:\n  pdf:\n    include-in-header: [_m.tex]", "_m.tex": LATEX},
    "Quarto's script": {
        "_quarto.yml": "format:\n  html:\n    include-in-header:\n      - file: js/m.html",
        "js/m.html": f"<script>{SCRIPT}</script>",
    },
    "Quarto's text": {"_quarto.yml": f"include-before-body:\n  text: |\n    $${LATEX}$$"},
    "Quarto's folder": {"_quarto.yml": "a: b", "ch/_metadata.yml": f"header-includes: '{LATEX}'"},
    "Quarto's include": {"ch/a.md": "{{< include ../_m.qmd >}}\n" + PAGE, "_m.qmd": f"$$\n{LATEX}\n$$"},
    "front matter": {"ch/a.md": f"---\ninclude-in-header: m.tex\n---\n{PAGE}", "ch/m.tex": LATEX},
    "a package": {"ch/a.md": f"---\nheader-includes: \\usepackage{{m}}\n---\n{PAGE}", "ch/m.sty": LATEX},
    "bookdown": {
        "_output.yml": "pdf_book:\n  includes:\n    in_header: p.tex",
        "p.tex": r"\input{m}",
        "m.tex": LATEX,
    },
    "bookdown's index": {"_bookdown.yml": "a: b", "index.Rmd": f"# I\n\n{LATEX}\n"},
    "Jupyter Book": {
        "_config.yml": "sphinx:\n config:\n  mathjax3_config:\n   tex:\n    macros:\n     half: ['#1/2', 1]"
    },
    "MyST": {"myst.yml": "project:\n  math:\n    '\\half': '#1/2'"},
    "Sphinx": {
        "conf.py": "import a\nm = {'half': ['#1/2', 1]}\nmathjax_config = dict(TeX={'Macros': m}, a=a.b)"
    },
    "Sphinx's preamble": {"conf.py": f"latex_elements = {{}}\nlatex_elements['preamble'] = r'{LATEX}'"},
    "MkDocs": {"mkdocs.yml": "a: !!python/name:b.c\nextra_javascript:\n - js/m.js", "docs/js/m.js": SCRIPT},
    "mdBook": {"book.toml": '[preprocessor.katex]\nmacros = "m.txt"', "m.txt": r"\half:#1/2"},
    "Jekyll": {"_config.yml": "a: b", "_includes/head.html": f"<script>{SCRIPT}</script>"},
}


def formulas(*paths, **options):
    return [getattr(row, "formula", None) or row.reason for row in Sources(paths, **options)]


@pytest.mark.parametrize("site", SITES)
def test_a_page_has_the_macros_of_its_site(write, tmp_path, site):
    for name, text in {"ch/a.md": PAGE, **SITES[site]}.items():
        write(name, text)
    assert formulas(tmp_path / "ch/a.md") == ["x/2"]


@pytest.mark.parametrize("script", [f"<script>{SCRIPT}</script>", '<script src="js/mathjax.js"></script>'])
def test_html_has_the_macros_of_its_mathjax(write, script):
    write("js/mathjax.js", SCRIPT)
    assert formulas(write("a.html", rf"{script}<p>\(\half x\)</p>")) == ["x/2"]


def test_a_page_may_redefine_a_macro_for_itself_alone(write, tmp_path):
    write("myst.yml", "project:\n  math:\n    '\\n': '1'")
    write("a.md", "---\nmath:\n  '\\n': '2'\n---\n$\\n$ $\\def\\n{3}\\n$")
    write("b.md", "$\\n$")
    assert formulas(tmp_path) == ["2", "3", "1"]


def test_sphinx_sets_tags_values_and_the_default_role(write):
    write("conf.py", "tags.add('long')\nrelease = 'beta'\ndefault_role = 'math'")
    conditions = ["only:: long", "only:: release", "ifconfig:: release in ('beta',)"]
    text = "".join(f".. {condition}\n\n   `x_{n}`\n\n" for n, condition in enumerate(conditions))
    assert formulas(write("a.rst", text)) == ["x_0", "x_2"]


def test_a_configuration_that_cannot_be_read_is_named(write):
    write("_quarto.yml", "a: [")
    fault, formula = formulas(write("a.qmd", "$x$"))
    assert "_quarto.yml" in fault and "line 1" in fault and formula == "x"


def test_an_archive_has_its_own_site_and_none_from_outside(write, tmp_path):
    outside = write("m.tex", r"\def\b{2}")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("myst.yml", f"math:\n  a: '1'\nextends: {'../' * 20}{outside}")
        archive.writestr("a.md", r"$\a+\b$")
    assert formulas(tmp_path / "a.zip") == [r"1+\b"]


@pytest.mark.parametrize(
    "files",
    [
        {"own.cls": r"\LoadClassWithOptions{base}", "base.cls": r"\input{m}", "m.tex": LATEX},
        {"own.cls": r"\RequirePackageWithOptions{m}", "style/m.sty": LATEX},
        {"own.cls": r"\IfFileExists{m.def}{\input{m.def}}{}", "m.def": rf"\AtEndPreamble{{{LATEX}}}"},
    ],
)
def test_a_class_names_files_of_macros(write, files):
    for name, text in files.items():
        write(name, text)
    assert formulas(write("a.tex", r"\documentclass{own}\begin{document}$\half x$")) == ["x/2"]


DOCUMENTS = {
    "a.md": PAGE,
    "a.tex": r"$\half x$",
    "a.ptx": r"<p><m>\half x</m></p>",
    "a.jsonl": json.dumps({"id": "a", "body": PAGE}),
    "a.tsv": "id\tformula\nb\t\\half x\n",
}


@pytest.mark.parametrize("given", [("m.tex", LATEX), ("m.js", SCRIPT), ("m.json", '{"half": ["#1/2", 1]}')])
def test_given_macros_hold_in_every_source(write, given):
    paths = [write(f"book/{name}", text) for name, text in DOCUMENTS.items()]
    assert formulas(*paths, macros=[write(*given)]) == ["x/2"] * len(paths)


@pytest.mark.parametrize(("name", "text"), [("m.tex", None), ("m.tex", "Words."), ("m.json", "{")])
def test_a_file_without_macros_is_an_error(write, tmp_path, name, text):
    with pytest.raises(ForteError, match=name):
        Sources([write("a.md", PAGE)], macros=[write(name, text) if text else tmp_path / name])


def test_changed_macros_have_their_documents_read_again(write, tmp_path):
    write("site/_quarto.yml", "include-in-header: _m.sty")
    write("site/a.qmd", r"$\a+\b$")
    write("other/b.jsonl", json.dumps({"id": "b", "body": r"$\b+y$"}))

    def built(a, b):
        write("site/_m.sty", rf"\def\a{{{a}}}")
        given = write("given.tex", rf"\def\b{{{b}}}")
        folders = tmp_path / "site", tmp_path / "other"
        summary = Index.build(tmp_path / "index", *folders, macros=[given], encoders=[])
        with Index.open(tmp_path / "index") as index:
            return summary.documents.read, sorted(hit.formula for hit in index.search("?a+?b"))

    assert built(1, 2) == (1, ["1+2", "2+y"])
    assert built(1, 2) == (0, ["1+2", "2+y"])
    assert built(3, 2) == (1, ["2+y", "3+2"])
    assert built(3, 4) == (1, ["3+4", "4+y"])
