"""What the columns of a table, and the keys of JSON Lines, are taken to hold."""

import csv
import io
import json

import pytest

from forte import Index
from forte.errors import QueryError


@pytest.fixture
def index(tmp_path):
    with Index.create(tmp_path / "index", encoders=[]) as index:
        yield index


def table(cells, separator=","):
    text = io.StringIO()
    rows = [["id", "formula", "level"], *([id, "x+1", cell] for id, cell in enumerate(cells))]
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def levels(index, count):
    return [row.fields.get("level") for row in map(index.get(range(count)).get, map(str, range(count)))]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1", "?", "10", "#DIV/0!"], ",", [1, None, 10, None]),
        (["1,5", "10"], ",", [1.5, 10]),
        (["1,000", "10"], ",", [1000, 10]),
        (["1,000", "2,5", "1.000"], ";", [1.0, 2.5, 1000]),
        (["1,000", "2.5"], ";", [1000, 2.5]),
        (["1.000", "10"], ";", [1.0, 10]),
        (["1\xa0000", "1'000.5"], "\t", [1000, 1000.5]),
        (["01/02/2018", "25/11/2018", "2019-01-01"], ",", ["2018-02-01", "2018-11-25", "2019-01-01"]),
        (["01/02/2018", "11/25/2018 18:30"], ",", ["2018-01-02", "2018-11-25T18:30:00"]),
        (["TRUE", "?", "false"], ",", [True, None, False]),
    ],
)
def test_cells_are_read_as_their_column_writes_them(index, write, cells, separator, expected):
    index.add_files(write("a.csv", table(cells, separator)), on_skip=pytest.fail)
    assert levels(index, len(cells)) == expected


@pytest.mark.parametrize(
    ("cells", "bound"),
    [
        (["1", "high", "10"], "3"),
        (["01", "10"], "3"),
        (["1,000", "10"], "3"),
        (["01/02/2018"], "2018-01-31"),
        (["01/02/2018", "25/11/2018", "11/25/2018"], "2018"),
    ],
)
def test_a_column_in_doubt_is_kept_as_written_and_is_not_compared(index, write, cells, bound):
    index.add_files(write("a.csv", table(cells, ";")), on_skip=pytest.fail)
    assert levels(index, len(cells)) == cells
    with pytest.raises(QueryError, match="'level' holds strings"):
        index.search("x+1", where=f"level<={bound}")


@pytest.mark.parametrize(
    ("early", "late", "expected"),
    [
        ("?", "3", [None, 3]),
        ("3", "3a", ["3", "3a"]),
        ("1/2/2018", "25/2/2018", ["2018-02-01", "2018-02-25"]),
    ],
)
def test_the_last_cell_has_its_say(index, write, early, late, expected):
    index.add_files(write("a.csv", table([early] * 1001 + [late])), on_skip=pytest.fail)
    assert levels(index, 1002)[::1001] == expected


def test_a_field_of_strings_gets_the_cell_as_written(index, write):
    index.add({"id": "old", "formula": "x", "level": "high"})
    index.add_files(write("a.csv", table(["1,5", "?"])), on_skip=pytest.fail)
    assert levels(index, 2) == ["1,5", "?"]


def test_two_columns_of_one_name_are_a_list(read, write):
    [row] = read(write("a.csv", "formula,tag,tag\nx,a,b\n")).good
    assert row.fields == {"tag": ["a", "b"]}


def both_formats(write, rows):
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *(row.values() for row in rows)])
    return write("a.csv", text.getvalue()), write("a.jsonl", "\n".join(map(json.dumps, rows)))


@pytest.mark.parametrize(
    ("name", "values"),
    [("math", [True, False]), ("math", ["katex", "none"]), ("latex", [1, 0]), ("opt", ["Y", "N"])],
)
def test_a_flag_beside_a_body_is_a_field(index, write, name, values):
    rows = [{"id": id, "body": "So $a+b$.", name: value} for id, value in enumerate(values)]
    for path in both_formats(write, rows):
        index.add_files(path, on_skip=pytest.fail)
        assert [document.fields for document in index.get_documents([0, 1]).values()] == [
            {name: value} for value in values
        ]
        index.delete_documents([0, 1])


@pytest.mark.parametrize("values", [[12.5, 3.2], ["12,5", "<0.01"], ["high", "very low"], ["12 TPM", "NA"]])
def test_genes_have_no_formulas(read, write, values):
    for path in both_formats(write, [{"gene": "TP53", "expression": value} for value in values]):
        result = read(path)
        assert not result.good
        assert "'expression' holds values such as" in result.bad[0].reason


def test_a_number_among_formulas_is_a_formula(read, write):
    rows = [{"equation": "3.1", "expression": text} for text in ["a+b", "42", "xy"]]
    for path in both_formats(write, rows):
        result = read(path)
        assert result.formulas == ["a+b", "42", "xy"]
        assert result.good[0].fields == {"equation": "3.1"}


def test_a_body_beside_a_formula_is_its_context(read, write):
    for path in both_formats(write, [{"formula": "a+b", "body": "A sum."}]):
        assert [(row.formula, row.context) for row in read(path).good] == [("a+b", "A sum.")]
