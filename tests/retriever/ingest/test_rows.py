"""The forms in which a program may give its rows."""

import uuid
from collections import Counter, namedtuple
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

from forte import ForteError, Occurrence
from forte.retriever.ingest.rows import as_occurrences
from forte.retriever.records import BadRow, Position, Report, columns_of

KEY = uuid.UUID(int=7)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        (("a", "x"), Occurrence("a", "x")),
        (["a", "x"], Occurrence("a", "x")),
        (np.array(["a", "x"]), Occurrence("a", "x")),
        ((0, "x"), Occurrence("0", "x")),
        ((np.int64(7), np.str_("x")), Occurrence("7", "x")),
        ((1.5, "x"), Occurrence("1.5", "x")),
        ((KEY, "x"), Occurrence(str(KEY), "x")),
        ((("page", 2), "x"), Occurrence("('page', 2)", "x")),
        ({"id": "a", "formula": "x", "votes": 3}, Occurrence("a", "x", fields={"votes": 3})),
        ({"formula": "x", "id": 7, "title": None, "url": float("nan")}, Occurrence("7", "x")),
        (
            {"id": "a", "formula": "x", "post_id": np.int32(4), "line": 2.0},
            Occurrence("a", "x", post_id="4", line=2),
        ),
        (namedtuple("Row", "formula title id")("x", "t", "a"), Occurrence("a", "x", "t")),
        (Occurrence(7, "x", source=Path("f"), line=np.int64(3)), Occurrence("7", "x", source="f", line=3)),
    ],
    ids=repr,
)
def test_a_row_in_any_form(row, expected):
    [found] = as_occurrences([row])
    assert found == expected and list(map(type, columns_of(found))) == [str] * 10 + [int]


@pytest.mark.parametrize(
    "row",
    [
        *[None, 5, 1.5, True, b"ab", {"a", "x"}, (), ("a",), ("a", "x", "t"), iter(int, 1), object()],
        *[
            (name, "x")
            for name in (None, "", True, b"a", float("nan"), np.float32("nan"), [1], {1}, object(), len)
        ],
        *[("a", formula) for formula in (None, 5, b"x", ["x"], "\ud800")],
        *[{}, {"id": "a", "latex": "x"}, {"id": None, "formula": "x"}, {"id": ["a"], "formula": ["x"]}],
        *[Occurrence("a", "x", line=line) for line in (-1, 1 << 32, "1", 1.5, True)],
        *[Occurrence("a", "x", title=5), Occurrence(None, "x"), Occurrence("\ud800", "x", source=b"f")],
    ],
    ids=lambda row: type(row).__name__,
)
def test_anything_else_is_a_skipped_row_that_can_be_printed(row):
    _, bad = as_occurrences(["x", row])
    assert isinstance(bad, BadRow) and str(bad).encode().startswith((b"row 2: ", b"a: ", b"\\ud800: "))


def test_a_string_is_a_formula_whatever_its_length():
    assert [row.formula for row in as_occurrences(["ab", "c"])] == ["ab", "c"]
    assert [row.formula for row in as_occurrences("ab")] == ["ab"]


def test_rows_without_ids_are_named_by_their_content():
    rows = ["x", {"formula": "x"}, {"formula": "x", "title": "a"}, {"formula": "x", "title": "b"}]
    names = [row.id for row in as_occurrences(rows)]
    assert names[0] == names[1] == "4adf4367f96e584f" and len(set(names)) == 3


def test_an_occurrence_comes_back_whole_from_its_dictionary():
    row = Occurrence("a", "x", position=Position(1, 2, "Exercise"), owner="d", fields={"year": 2020})
    assert list(as_occurrences([asdict(row)])) == [row]
    [other] = as_occurrences([{"id": "a", "formula": "x", "position": 3, "owner": "Ada"}])
    assert other == Occurrence("a", "x", fields={"position": 3, "owner": "Ada"})


def test_a_mapping_as_the_whole_argument():
    assert list(as_occurrences({"id": "a", "formula": "x"})) == [Occurrence("a", "x")]
    assert [row.formula for row in as_occurrences(Counter(["x", "y", "x"]))] == ["x", "y"]
    with pytest.raises(ForteError, match="items"):
        as_occurrences({"a": "x"})


def test_the_rows_of_a_data_frame(local):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"formula": ["x", "y", "z"], "title": ["t", None, "u"], "id": [1, 2, None]})
    frame["id"] = frame["id"].astype("Int64")
    with pytest.raises(ForteError, match="records"):
        local.add(frame)
    assert local.add(frame.to_dict("records"), on_skip=print) == Report(added=2, skipped=1)
    assert local.add(frame.itertuples(), on_skip=print) == Report(unchanged=2, skipped=1)
    assert local.get(frame["id"].dropna()) == {"1": Occurrence("1", "x", "t"), "2": Occurrence("2", "y")}


def test_a_row_is_unchanged_only_if_its_position_is(index):
    first, second = (Occurrence(7, "x", context="$x$ or $x$", position=Position(n, n + 3)) for n in (0, 7))
    counts = [index.add([row]).rows for row in (first, first, second)]
    assert counts == [
        (1, 0, 0, 0),
        (0, 0, 1, 0),
        (0, 1, 0, 0),
    ]
    assert index.get(7)["7"].position == second.position
