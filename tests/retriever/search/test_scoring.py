import pytest

from forte import FormulaError, ForteError, Index, Occurrence
from forte.eval.reranking import spellings_of
from forte.retriever.sources import Sources

QUERIES = ["x^2+y^2=z^2", "?a^2+?b", r"\frac{dy}{dx}=ky", r"\sqrt{b^2-4ac}", "m=E/c^2"]


@pytest.fixture(scope="module")
def index(new_location):
    with Index.create(new_location()) as index:
        index.add([row.formula for row in Sources([], "sample")][:150])
        index.add(
            [Occurrence(str(at), text, visual_id="v") for at, text in enumerate(["y'=ky", "y'=k y", "y'=ky"])]
        )
        yield index


@pytest.mark.parametrize("weight", [None, 0, 1])
def test_the_scores_are_those_of_a_search(index, weight):
    for query in QUERIES:
        hits = index.search(query, 200, weight)[9::-1]
        scores = index.score(query, [hit.formula for hit in hits], weight)
        assert len(hits) > 3 and scores == pytest.approx(
            [hit.score for hit in hits], abs=2e-3 * bool(weight != 0)
        )


def test_formulas_that_are_new_repeated_or_unreadable(index):
    with pytest.warns(UserWarning, match="formula 1 scores zero"):
        scores = index.score("q^7+w", ["q^{7}+w", "", "q^7", "q^7+w"])
    assert scores[0] == scores[3] == pytest.approx(1) and scores[1] == 0 < scores[2] < 1
    assert index.score("x", []) == []


def test_a_pool_larger_than_a_shortlist_is_scored_whole(index):
    assert min(index.score("x+1", [f"x+{number}" for number in range(1200)], 0)) > 0


def test_many_queries_get_what_each_gets_alone(index):
    many = index.search_many(iter(QUERIES * 3), 20, 0.5, occurrences=1)
    assert many == [index.search(query, 20, 0.5, occurrences=1) for query in QUERIES] * 3
    assert index.search_many([]) == [] and many[0].reading.syntax == "latex"


def test_an_unreadable_query_among_many_is_named(index):
    with pytest.raises(FormulaError, match="query 1: "):
        index.search_many(["x", " "])
    errors = []
    found = index.search_many(
        ["x+" * 20_000, "y'=ky"], 1, on_error=lambda position, _: errors.append(position)
    )
    assert errors == [0] and [[hit.match for hit in hits] for hits in found] == [[], ["exact"]]


def test_bad_arguments(index):
    with pytest.raises(FormulaError):
        index.score("", ["x"])
    with pytest.raises(ForteError, match="must be a string"):
        index.score("x", [None])


def test_the_spellings_of_a_visual_id(index):
    assert {name: [row.id for row in rows] for name, rows in spellings_of(index, ["v", "0"]).items()} == {
        "v": ["0", "1"]
    }
