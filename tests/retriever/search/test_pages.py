"""Paging through hits, and switching parts of the ranking off, on both stores."""

import pytest

from forte import ForteError, Index, Occurrence


@pytest.fixture(scope="module")
def index(new_location):
    shapes = ["x^{%d}+y", r"\frac{dy}{dx}=%dy", "y'=y+%d", r"\sqrt{x+%d}"]
    rows = [
        Occurrence(f"{shape}/{n}", shape % n, title=f"note {n % 7}", source=f"part-{n % 10}")
        for shape in shapes
        for n in range(2, 320)
    ]
    with Index.create(new_location(), encoders=["forte", "bpit"]) as index:
        index.add([*rows, "(a+b)(a-b)", "a^2-c^3"])
        yield index


@pytest.mark.parametrize(
    ("query", "options", "count"),
    [
        ("x^2+y", {}, 1000),
        ("y'=y", {}, 1000),  # also searched in Leibniz's notation
        ("note 3", {}, 1000),
        ("x^10+y", {}, 1000),  # typed, and as LaTeX
        ("note 3 $y'=y$ $x^2+y$", {"where": "source!=part-3"}, 1000),
        ("?a+y", {"where": "source!=part-3", "weight": 1}, 1000),
        ("note 3", {"where": "source=part-3"}, 128),
        ("x^2+y", {"where": "source=part-3", "match": "similar"}, 128),
    ],
)
def test_pages_never_repeat_or_skip_a_hit(index, query, options, count):
    def page(offset, k):
        return index.search(query, k, syntax="auto", offset=offset, **options)

    whole, pages = page(0, 1000), [page(0, 7), page(7, 23), page(30, 600), page(630, 600)]
    assert len({hit.formula for hit in whole}) == count and [hit for own in pages for hit in own] == whole


def test_a_page_past_the_window_is_empty(index):
    assert index.search("x^2+y", offset=1000) == index.search("y'=y", offset=10**30) == []


def test_a_negative_offset_is_refused(index):
    with pytest.raises(ForteError, match="0 or more"):
        index.search("x", offset=-1)


def test_equivalence_can_be_switched_off_in_a_view(index):
    without = index.ablated("equivalence").search("a^2-b^2")
    assert "equivalent" not in {hit.match for hit in without}
    assert index.search("a^2-b^2")[0].match == "equivalent"


def test_paths_alone_give_other_scores(index):
    assert index.ablated("alignment").score("a^2-b^2", ["a^2-c^3"]) != index.score("a^2-b^2", ["a^2-c^3"])


def test_the_dense_score_is_the_mean_of_the_fields_alone(index):
    alone = [index.ablated(vector_field=field).score("x+1", [r"\sqrt{x+2}"], 1)[0] for field in (0, 1)]
    assert alone[0] != alone[1] and index.score("x+1", [r"\sqrt{x+2}"], 1) == pytest.approx([sum(alone) / 2])
    assert len(index.ablated(vector_field=1).search("x+1", weight=1)) == 10


@pytest.mark.parametrize(
    ("options", "cause"), [({"without": "magic"}, "no part"), ({"vector_field": 2}, "it has 2")]
)
def test_an_unknown_part_is_refused(index, options, cause):
    with pytest.raises(ForteError, match=cause):
        index.ablated(**options).search("x")
