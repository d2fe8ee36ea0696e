"""The user's fields: which values are taken, and that no row is stored without one of them."""

import operator
from decimal import Decimal
from uuid import UUID

import pytest

from forte import Index, Occurrence
from forte.errors import QueryError
from forte.retriever.ingest.fields import FieldTypes
from forte.retriever.values import common_type, fitted, items_of, usable


@pytest.fixture
def index(new_location):
    with Index.create(new_location(), encoders=[]) as index:
        yield index


def kept(index, where):
    return sorted(
        row.id for hit in index.search("x+1", where=where, occurrences=99) for row in hit.occurrences
    )


@pytest.mark.parametrize(
    ("type", "given", "expected"),
    [
        (
            "number",
            ["2020", " 7 ", "007", "1,5", "1 000", "1,234.5", "−3", "?", ""],
            [2020, 7, 7, 1.5, 1000, 1234.5, -3],
        ),
        ("string", [2020, 2020.0, 1.5, True, "?"], ["2020", "2020", "1.5", "true", "?"]),
        ("boolean", ["TRUE", "yes", 1, 1.0, "No", 0, "n/a"], [True, True, True, True, False, False]),
        (
            "date",
            ["25/11/2018", "11/25/2018", "25.11.2018", "2018/11/25", "Nov 25, 2018"],
            ["2018-11-25"] * 5,
        ),
        ("date", ["25-Nov-2018 6:30 PM"], ["2018-11-25T18:30:00"]),
    ],
)
def test_a_value_whose_meaning_is_plain_is_taken(type, given, expected):
    assert repr(fitted("f", given, type)) == repr(expected)


@pytest.mark.parametrize(
    ("type", "given", "cause"),
    [
        ("number", "1,000", "may be 1000 or 1.000"),
        ("number", True, "is a boolean"),
        ("number", "soon", "is not one"),
        ("date", "01/02/2018", "may be 2018-02-01 or 2018-01-02"),
        ("date", "31/02/2018", "is not one"),
        ("date", 2020, "is a number"),
        ("boolean", 2, "is a number"),
        ("boolean", "true" * 500, "is not one"),
    ],
    ids=range(8),
)
def test_any_other_is_refused_with_its_cause(type, given, cause):
    with pytest.raises(ValueError, match=cause):
        fitted("f", given, type)


@pytest.mark.parametrize(
    ("values", "type"),
    [(["2020", 2021], "number"), (["?", 3], "number"), (["a", 3], "string"), (["1", "2"], "string")],
)
def test_the_type_of_a_new_field(values, type):
    assert common_type(values) == type


def test_objects_get_dotted_names():
    given = {
        "acl": {"group": "a", "n": None},
        "by": [{"id": 1}, {"id": [2, [3]]}],
        "a\nb ": UUID(int=0).hex,
        7: Decimal("1.5"),
    }
    assert usable(given.items()) == {"acl.group": "a", "by.id": [1, 2, 3], "a b": "0" * 32, "7": 1.5}
    circle = []
    circle.append(circle)
    with pytest.raises(ValueError, match="nested"):
        usable([("f", circle)])


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("values", [[True, {"really": True}], [{"really": True}, True]])
def test_a_name_is_that_of_values_or_of_objects(values, together):
    types, rows = FieldTypes({}), [usable([("secret", value)]) for value in values]
    for batch in [rows] if together else [rows[:1], rows[1:]]:
        types.learn(batch)
    assert not types.fit(rows[0])[1]
    assert "'secret' holds" in types.fit(rows[1])[1][0]


def test_a_name_in_another_case_is_the_same_field():
    types = FieldTypes({"secret": "boolean"})
    rows = [{"SECRET": True, "n": 1}, {"Year": 1, "N": 2}, {"year": 2}, {"pH": 7, "PH": "a"}]
    types.learn(rows)
    assert [types.fit(row)[0] for row in rows] == [{"secret": True, "n": 1}, rows[1], {"Year": 2}, rows[3]]


def test_dotted_columns_are_no_objects():
    types, rows = FieldTypes({}), [{"price.usd": 1}, {"price": 2}]
    types.learn(rows)
    assert [types.fit(row) for row in rows] == [(row, []) for row in rows]


def test_a_row_keeps_every_field_or_is_refused(index):
    rows = {
        "open": {"secret": False},
        "text": {"secret": "true"},
        "list": {"secret": [[1]]},
        "bytes": {"secret": b"true"},
        "long": {"secret": False, "note": "n" * 2000, "acl": {"group": "staff"}},
    }
    bad = []
    index.add([{"id": id, "formula": "x+1", **fields} for id, fields in rows.items()], on_skip=bad.append)
    assert [row.id for row in bad] == ["bytes"]
    assert kept(index, "secret!=true") == ["long", "open"]
    assert kept(index, "acl.group=staff") == ["long"]
    assert index.get(["long"])["long"].fields["note"] == "n" * 2000
    with pytest.raises(QueryError, match="at most 1,000"):
        kept(index, "note!=" + "n" * 2000)


def test_only_an_occurrence_gives_a_path(index):
    index.add_documents({"id": 1, "body": "$x+1$", "source": "pub"})
    index.add([{"id": "row", "formula": "x+1", "source": "pub"}, Occurrence("own", "x+1", source="pub")])
    assert (kept(index, "source=pub"), kept(index, "fields.source=pub")) == (["own"], ["1#1", "row"])


def test_a_source_too_long_to_exclude_is_refused(index):
    bad = []
    index.add(Occurrence("row", "x+1", source="/private/" + "s" * 9000), on_skip=bad.append)
    assert [row.id for row in bad] == ["row"]


def test_whole_numbers_stay_exact(index):
    edges = [
        sign * (edge + step) for edge in (2**53, 2**63, 10**30) for step in (-1, 0, 1) for sign in (1, -1)
    ]
    numbers = [*edges, 0, 2.5, 1e30, 1e300]
    rows = [{"id": id, "formula": "x+1", "n": number} for id, number in enumerate(numbers)]
    index.add([*rows, {"id": "both", "formula": "x+1", "n": [2**53, 2**53 + 3]}], on_skip=pytest.fail)
    stored = {id: items_of(row.fields["n"]) for id, row in index.get([*range(len(rows)), "both"]).items()}
    assert [stored[str(id)] for id in range(len(rows))] == [[number] for number in numbers]
    signs = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
    for bound in (2**53, 2**53 + 1, -(2**53) - 1, 2**63 - 1, 10**30, 1e30, 2.5):
        for sign, holds in signs.items():
            expected = [id for id, items in stored.items() if any(holds(item, bound) for item in items)]
            assert kept(index, f"n{sign}{bound}") == sorted(expected), (sign, bound)
    assert len(kept(index, {"n": {"ne": 2**53 + 1}})) == len(rows)
    common = index.searcher.browse(lambda view: view.browser.common_values("n", 99))
    assert {value for value, _ in common} == {*numbers, 2**53 + 3}
    index.delete(range(4, len(rows)))
    index.verify()


def test_an_update_with_a_quoted_number_is_taken(index):
    index.add_documents({"id": 1, "body": "$x+1$", "year": 2019, "access": "public"})
    index.add_documents({"id": 1, "body": "$x+1$", "year": "2020", "access": "private"}, on_skip=pytest.fail)
    assert index.get_documents([1])["1"].fields == {"year": 2020, "access": "private"}


def test_a_column_of_booleans_in_several_spellings(index, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("id,formula,a,b,c,d\n1,x+1,TRUE,True,yes,TRUE\n2,x+1,no,0,no,maybe\n")
    index.add_files(path)
    assert index.fields() == {"a": "boolean", "b": "boolean", "c": "boolean", "d": "string"}
    assert [kept(index, f"{name}!=true") for name in "abcd"] == [["2"]] * 4
