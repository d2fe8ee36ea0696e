"""A file gives the same rows in whatever encoding it was saved."""

import io
import json
import zipfile

import pytest

from forte.retriever.decoding import decoded

FILES = {
    "a.csv": "id,context,formula\n1,WORDS,x^2\n",
    "a.tsv.gz": "id\tcontext\tformula\n1\tWORDS\tx^2\n",
    "a.jsonl": '{"id": 1, "context": "WORDS", "formula": "x^2"}\n',
    "a.ipynb": '{"cells": [{"cell_type": "markdown", "source": ["WORDS $x^2$"]}]}',
    "a.md": "WORDS $x^2$\n",
    "a.rst": "WORDS :math:`x^2`\n",
    "a.tex": "\\documentclass{article}\n\\begin{document}\nWORDS $x^2$\n\\end{document}\n",
    "a.html": "<html><body><p>WORDS \\(x^2\\)</p></body></html>",
    "a.xml": '<?xml version="1.0" encoding="NAME"?>\n<pretext><p>WORDS <m>x^2</m></p></pretext>',
    "Posts.xml": '<?xml version="1.0" encoding="NAME"?>\n<posts>\n<row Id="1" Body="WORDS $x^2$"/>\n</posts>',
    "wiki.xml": '<?xml version="1.0" encoding="NAME"?>\n<mediawiki><page><title>T</title><revision>\n'
    "<text>WORDS &lt;math&gt;x^2&lt;/math&gt;</text></revision></page></mediawiki>",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", FILES)
def test_every_reader_decodes(read, write, name, encoding):
    words = "Bézout’s identité"
    text = FILES[name].replace("WORDS", words).replace("NAME", encoding.removesuffix("-sig"))
    result = read(write(name, text.encode(encoding)))
    assert (result.formulas, result.bad) == (["x^2"], [])
    assert words in result.good[0].context


@pytest.mark.parametrize(
    "word",
    [
        "é",
        "± ½",
        "Poincaré",
        "Größe",
        "naïve café",
        "L'Hôpital",
        "Cesàro",
        "año",
        "Ørsted",
        "20°C",
        "5 €",
        "it’s",
    ],
)
def test_a_few_accents_are_western(word):
    for text in (f"{word} $x$\n", f"id,title,formula\n1,{word},x\n", f"<p>{word}</p>"):
        assert decoded(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('<meta charset="ISO-8859-1"><p>± é', "latin-1"),
        ('<meta charset="iso-8859-2"><p>Łukasiewicz', "iso8859-2"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">Лемма', "koi8-r"),
        ("\\usepackage[koi8-r]{inputenc}\nТеорема Пифагора и её доказательство", "koi8-r"),
        ("Теорема Пифагора и её доказательство $x$", "cp1251"),
        ("Το θεώρημα του Πυθαγόρα $x$", "cp1253"),
        ("ピタゴラスの定理の証明 $x$", "shift_jis"),
        # Valid UTF-8 is UTF-8, whatever it declares or looks like.
        ('<meta charset="ISO-8859-1"><p>Gödel', "utf-8"),
        ('<?xml version="1.0" encoding="UTF-16"?><a>b</a>', "utf-8"),
        ("\\usepackage[latin2]{inputenc} a~{bc~} x+AGE-y", "utf-8"),
        ("ID3 α", "utf-8"),
        ("α" * 100_001, "utf-8"),
        ("x" + "∑" * 100_000, "utf-8"),
    ],
    ids=range(13),
)
def test_other_encodings(text, encoding):
    assert decoded(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_the_first_accent_may_come_late(read, write, encoding):
    rows = "".join(f"{number},{'plain ' * 100},x\n" for number in range(1000))
    result = read(write("a.csv", f"id,title,formula\n{rows}last,Gödel,y\n".encode(encoding)))
    assert (len(result.good), result.good[-1].title) == (1001, "Gödel")


def test_a_stray_byte_costs_only_its_row(read, write):
    result = read(write("a.csv", "id,formula\n1,α+β\n".encode() + b"2,\xe9\n3,z\n"))
    assert (result.formulas, result.bad_lines) == (["α+β", "z"], [3])
    result = read(write("b.csv", "id,formula\n1,α+β\n2,y".encode("utf-16")[:-1]))
    assert (result.formulas, result.bad_lines) == (["α+β"], [3])


def test_the_members_of_an_archive_each_have_their_encoding(read, write):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("a.md", "Gödel $x$".encode("latin-1"))
        archive.writestr("b.jsonl", json.dumps({"body": "Erdős $y$"}, ensure_ascii=False).encode("utf-16"))
    assert [row.context for row in read(write("a.zip", content.getvalue())).good] == [
        "Gödel $x$",
        "Erdős $y$",
    ]
