from xml.sax.saxutils import quoteattr

import pytest

from forte import Occurrence
from forte.retriever.sources import Sources

TABLE = """\
id\tpost_id\tthread_id\ttype\tvisual_id\tformula
1\t10\t10\ttitle\t1\tx<1
2\t11\t10\tanswer\t2\ty
3\t12\t12\tquestion\t3\tz
"""
SPAN = '<span class="math-container" id="{}">{}</span>'
TITLE = quoteattr(f"Why is {SPAN.format(1, 'x &lt; 1')}?")
BODY = quoteattr(f"<p>{'far ' * 99}</p><p>Since {SPAN.format(2, 'y')} is <b>small</b> &amp; real</p>")
POSTS = f"""\
<?xml version="1.0"?>
<posts>
  <row Id="10" Title={TITLE} Body="&lt;p&gt;A question&lt;/p&gt;"/>
  <row Id="11" ParentId="10" Body={BODY} />
</posts>
"""


def read(folder, posts):
    (folder / "latex_representation_v2").mkdir()
    (folder / "latex_representation_v2" / "1.tsv").write_text(TABLE)
    (folder / "Posts.V1.3.xml").write_bytes(posts.encode())
    return list(Sources([folder], "arqmath"))


@pytest.mark.parametrize(
    "posts",
    [
        POSTS,
        "\ufeff" + POSTS.replace("\n", "\r\n"),
        POSTS.replace("\n", ""),
        POSTS.replace(" Body", "\nBody"),
    ],
    ids=["clean", "windows", "one line", "wrapped"],
)
def test_formulas_get_their_threads_title_and_the_text_around_them(tmp_path, posts):
    asked, answered, unknown = read(tmp_path, posts)
    assert (asked.title, asked.context) == ("Why is x < 1?", "Why is $x < 1$?")
    assert answered.title == asked.title and answered.context == "Since $y$ is small & real"
    assert answered.position[:2] == (6, 9)
    assert (unknown.title, unknown.context) == ("", "")


@pytest.mark.parametrize("in_the_xml", ["&lt;", "<"])
def test_a_raw_less_than_sign_cuts_nothing(tmp_path, in_the_xml):
    body = f"<p>If {SPAN.format(7, '$a<b$')} or c<d, then</p>"
    body += f"<p>{SPAN.format(2, '$$G=<a>$$')}</p><p>is cyclic.</p>"
    posts = POSTS.replace(BODY, quoteattr(body).replace("&lt;", in_the_xml))
    row = read(tmp_path, posts)[1]
    assert row.context == "If $a<b$ or c<d, then $$G=<a>$$ is cyclic."
    assert (row.context[row.position.start : row.position.end], row.position.displayed) == ("$$G=<a>$$", True)


def test_a_broken_post_spoils_no_other(tmp_path):
    bad, *rows = read(tmp_path, POSTS.replace('Id="10" T', 'Id="10" &x; T'))
    assert (bad.line, "well-formed" in bad.reason) == (3, True)
    assert [bool(row.context) for row in rows] == [False, True, False]


def test_the_collections_own_posts(data, tmp_path):
    (tmp_path / "1.tsv").write_text(TABLE.splitlines()[0] + "\n65\t7\t5\tanswer\t1\t2q^2 = p^2\n")
    [row] = Sources([tmp_path / "1.tsv", data / "arqmath" / "formats" / "posts.xml"])
    assert isinstance(row, Occurrence) and "proof by contradiction" in row.context and row.title


def test_a_post_with_an_endless_id_is_refused(write, read):
    rows = f'<row Id="{"1" * 1001}" Body="$x$"/>\n<row Id="2" Body="$y$"/>'
    result = read(write("Posts.xml", f"<posts>\n{rows}\n</posts>"))
    assert (result.formulas, result.bad_lines) == (["y"], [2])
