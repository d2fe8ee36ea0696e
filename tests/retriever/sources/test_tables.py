import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from forte.retriever.records import ROW_LIMIT, Occurrence

CLEAN = 'id,title,formula\na,Möbius,"f(x,y)"\nb,Root,\\sqrt{2}\n'


def test_every_field_is_read_under_its_aliases_in_any_order(write, read):
    path = write("t.tsv", "Link\tnotes\tLaTeX\tVisual ID\tName\tdoc\tID\nu\tignored\t x+y \t7\tSum\td\ta\n")
    row = Occurrence("a", "x+y", "Sum", "d", "u", "7", source=str(path), line=2, fields={"notes": "ignored"})
    assert read(path).good == [row]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", CLEAN),
        ("T.CSV.GZ", CLEAN),
        ("t.tsv", CLEAN),
        ("t.csv", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("t.csv", CLEAN.replace("\n", "\r")),
        ("t.csv", CLEAN.replace("\n", "\n\n,,\n")),
        ("t.csv", CLEAN.replace("\n", ",\n")),
        ("t.csv", CLEAN.replace("\n", "  \n").rstrip()),
        ("t.csv", "Formula\nMy list, second draft\n\n" + CLEAN),
        ("t.csv", CLEAN.replace("b,Root", "id,title,formula\nb,Root")),
        ("t.csv", CLEAN.replace("b,Root", "ID,Title,Formula,\nb,Root")),
        ("t.csv", f"```csv\n{CLEAN}```\n"),
        ("t.csv", ' ID , Title , Formula\na, Möbius, "f(x,y)"\nb, Root, \\sqrt{2}\n'),
        ("t.csv", "sep=;\nid;title;formula\na;Möbius;f(x,y)\nb;Root;\\sqrt{2}\n"),
        ("t.csv", "id\ttitle\tformula\na\tMöbius\tf(x,y)\nb\tRoot\t\\sqrt{2}\t\t\n"),
    ],
)
def test_ways_of_saving_one_table_read_alike(write, read, name, content):
    result = read(write(name, content))
    assert [(row.id, row.formula, row.title) for row in result.good] == [
        ("a", "f(x,y)", "Möbius"),
        ("b", r"\sqrt{2}", "Root"),
    ]
    assert result.bad == []


def test_a_row_has_the_line_where_it_starts(write, read):
    result = read(write("t.tsv", 'id\tformula\n\na\t"x\\\\\n\ty"\nb\t\nc\tz\n'))
    assert [(row.line, row.formula) for row in result.good] == [(3, "x\\\\\n\ty"), (6, "z")]
    assert [(row.line, row.reason) for row in result.bad] == [(5, "the formula is empty")]


@pytest.mark.parametrize("later", ["y", 'y"', 'y"(x)+1'])
def test_a_stray_quote_costs_only_its_own_row(write, read, later):
    result = read(write("t.tsv", f'id\tformula\na\t"x\nb\tw\nc\t{later}\nd\tz\n'))
    assert result.formulas == ["w", later, "z"]
    assert result.bad_lines == [2]


def test_a_stray_quote_in_csv_gives_back_the_rows_after_it(write, read):
    result = read(write("t.csv", 'id,formula\na,"x\nb,w\nc,"f(x,y)"\nd,"z\ne,v'))
    assert [(row.line, row.formula) for row in result.good] == [(3, "w"), (4, "f(x,y)"), (6, "v")]
    assert result.bad_lines == [2, 5]


@pytest.mark.parametrize(
    "content",
    [
        "id,formula\na,f(x,y)\n",
        "formula\nf(x,y)\n",
        "id,formula,title\na,f(x,y),Map\n",
        "id,formula,title\na,x,y,\n",
        "id,formula,title\na,f(x,y)\n",
        "id,formula,,\na,x,y,\n",
        "id;formula\na;I(X;Y)\n",
        "id\tformula\na\tx\ty\n",
        "id\ttitle\tformula\na\tx\n",
    ],
)
def test_a_split_or_missing_formula_is_reported(write, read, content):
    result = read(write("t.csv", content))
    assert (result.good, result.bad_lines) == ([], [2])


def test_last_cells_may_be_left_out(write, read):
    assert read(write("t.csv", "id,formula,title\na,x\n")).formulas == ["x"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a\tx+y\nb\tz\n", "no header row"),
        ("equation\tx=y\nb\tz\n", "no header row"),
        ("id\tformula\tFormula\na\tx\ty\n", "two columns"),
    ],
)
def test_a_table_without_a_usable_header_names_the_cause(write, read, content, cause):
    result = read(write("t.tsv", content))
    assert (result.good, result.bad_lines) == ([], [0])
    assert cause in result.bad[0].reason


def test_data_above_the_header_is_reported(write, read):
    result = read(write("t.tsv", "a\tx\nid\tformula\nb\ty\n"))
    assert (result.ids, result.bad_lines) == (["b"], [1])


def test_large_cells_are_read_up_to_the_limit(write, read):
    large, endless = "x" * 500_000, "x" * (3 * ROW_LIMIT)
    result = read(write("t.csv", f'id,formula\na,"{large}"\nb,{endless}\nc,y\n'))
    assert (result.formulas, result.bad_lines) == ([large, "y"], [3])
    assert "2,000,000" in result.bad[0].reason


def test_text_that_cannot_be_stored_spoils_only_its_row(write, read):
    result = read(write("t.csv", b"id,title,formula\na,M\xf6bius,x\nb,,y\0\nc,,z\n"))
    assert (result.ids, sorted(result.bad_lines)) == (["c"], [2, 3])
    assert "encoding of the rest" in result.bad[0].reason
    assert "NUL" in result.bad[1].reason


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('xα(",;\\\n', min_size=1).filter(str.strip)), st.sampled_from(",;\t"))
def test_what_the_csv_module_writes_comes_back(write, read, formulas, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("id", "formula"), *enumerate(formulas)])
    result = read(write("t.csv", text.getvalue()))
    assert (result.formulas, result.bad) == ([formula.strip() for formula in formulas], [])
