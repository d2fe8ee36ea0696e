"""Seeded runs of a format's markup never crash its reader or give a line that is not there."""

import json
import os
import random
from xml.sax.saxutils import escape

import pytest

ROUNDS = int(os.environ.get("FORTE_FUZZ_ROUNDS", "100"))

COMMON = ["\n", "\n\n", "\n  ", "\n    ", "\t", " ", "x", "word ", "a=b", "5", "é", "\f", "\u2028", "\u2e3b"]
COMMON += r"$ $$ \( \) \[ \] \\ \ { } & < > \begin{align} \end{align} \begin{cases} \end{cases} % $y$".split()
MARKDOWN = r"""``` ```` ~~~ ::: {math} {note} {prf:theorem} {exercise-end} {eval-rst} {#thm-a} :label: --- `
    * _ [ ]( ) ![ | |-| # = <!-- --> <pre> </pre> <math> </math> [^1]:
    &#x2e3b; \\( \\) math: title: (a)= +++""".split()
MARKDOWN += ["\n> ", "\n- ", "\n# ", "\n!!! a ", "\na. ", "\n```{math}\n", "\n:::{note}\n"]
RESTRUCTURED = r":math:` ` `` * ** | _ :: :label: [1]_ +---+ ===== ----- >>> :a: -v".split()
RESTRUCTURED += [
    f"\n{start} " for start in ("..", ".. math::", ".. note::", ".. |a| replace::", ".. _a:", "-")
]
RESTRUCTURED += [
    "\n| ",
    "\n.. [1] ",
    "\n1. ",
    "\n__ ",
    "\n=== ===\n",
    "\n+---+\n| a |\n+---+\n",
    "\n-- ",
    ":math:`z`",
]
WIKI = "{{ }} {{tmath| {{math| {{sfrac| {{su|b= | = == [[ [[File: ]] <math> </math> <sup> </sup> '' :".split()


def tags(names):
    listed = [f"<{edge}{name}>" for name in names.split() for edge in ("", "/")]
    return [*listed, "<!--", "-->", "<![CDATA[", "]]>", "&amp;", "&a;", "&#10;", "<?a b?>"]


def notebook(text):
    return json.dumps({"cells": [{"cell_type": "markdown", "source": text.splitlines(True)}]}, indent=1)


def dump(text):
    page = f"<page><title>A</title><revision><text>{escape(text)}</text></revision></page>"
    return f"<mediawiki>{page}</mediawiki>".replace("\f", "")


PAGE = tags(
    "p h2 math mi msup br code mjx-container mjx-math mjx-msubsup mjx-munder mjx-box mjx-msqrt mjx-mi"
)
FORMATS = {
    "a.md": (MARKDOWN, str),
    "a.ipynb": (MARKDOWN, notebook),
    "a.rst": (RESTRUCTURED, str),
    "a.py": (RESTRUCTURED, 'r"""{} """'.format),
    "a.ptx": (tags("p m md mrow intertext title section theorem macros cell"), "<p>{}</p>".format),
    "a.nxml": (tags("p sec title statement tex-math disp-formula alternatives math mi"), "<a>{}</a>".format),
    "a.html": ([*PAGE, '<div class="theorem">', '<span class="math">'], str),
    "a.xml": ([*WIKI, "{{Math theorem|"], dump),
}


@pytest.mark.parametrize("name", FORMATS)
def test_any_markup(write, read, name):
    marks, wrapped = FORMATS[name]
    generator, found = random.Random(name), 0
    for _ in range(ROUNDS):
        text = wrapped("".join(generator.choices(COMMON + marks * 2, k=generator.randrange(1, 60))))
        result = read(write(name, text))
        assert not [bad for bad in result.bad if "forte failed" in bad.reason], text
        assert all(1 <= row.line <= text.count("\n") + 1 for row in result.good), text
        assert len(set(result.ids)) == len(result.ids), text
        found += len(result.good)
    assert found
