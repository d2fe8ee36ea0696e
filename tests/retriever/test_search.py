"""Searching, on both stores."""

import math
from collections import Counter

import pytest

import forte
from forte import FormulaError, ForteError, Index, Occurrence
from forte.encoders.packing import pack
from forte.encoders.paths import KIND_MASK, VARIABLE_PATH, terms_of
from forte.retriever import scoring
from forte.retriever.sources import Sources

CUBES = "a^3+b^3+c^3-3abc"


@pytest.fixture(scope="module")
def sample(new_location):
    with Index.create(new_location()) as index:
        index.add(Sources([], "sample"))
        yield index


@pytest.fixture
def index(new_location):
    with Index.create(new_location()) as index:
        yield index


def test_a_formula_is_found_with_its_relatives(sample):
    hits = sample.search(CUBES, k=12)
    assert (hits[0].formula, hits[0].match, hits[0].score) == (CUBES, "exact", pytest.approx(1, abs=1e-3))
    assert (hits[1].formula, hits[1].match) == ("x^3+y^3+z^3-3xyz", "renamed")
    matches = {hit.formula: hit.match for hit in hits}
    assert matches["a^3+b^3+c^3"] == "part"
    assert matches[CUBES + "=(a+b+c)(a^2+b^2+c^2-ab-bc-ca)"] == "contains"


@pytest.mark.parametrize("weight", [0, 0.3, 1])
def test_every_hit_has_both_scores_fused_linearly(sample, weight):
    hits = sample.search(r"\int_0^1 x^2\,dx", k=50, weight=weight)
    assert len(hits) == 50
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    for hit in hits:
        assert 0 <= hit.symbolic <= 1 and 0 <= hit.dense <= 1
        assert hit.score == pytest.approx((1 - weight) * hit.symbolic + weight * hit.dense)
    assert hits[0].symbolic > 0 and hits[0].dense > 0


def test_the_halves_of_a_score_do_not_depend_on_the_weight(sample):
    halves = [{hit.formula: (hit.symbolic, hit.dense) for hit in sample.search(CUBES, 40, w)} for w in (0, 1)]
    shared = halves[0].keys() & halves[1].keys()
    assert shared and all(halves[0][formula] == halves[1][formula] for formula in shared)


def test_weight_zero_takes_no_candidate_from_the_vectors(index):
    index.add(["x", r"\frac12"])
    assert [hit.formula for hit in index.search("x", weight=0)] == ["x"]
    assert [hit.formula for hit in index.search("x", weight=1)] == ["x", r"\frac12"]


def test_path_scores_agree_with_a_slow_twin(sample):
    formulas = {
        row.formula: Counter(terms_of(pack(forte.parse(row.formula).tree)[1]))
        for row in Sources([], "sample")
    }
    query = Counter(terms_of(pack(forte.parse(r"\sum_{k=0}^n k^2 x^k").tree)[1]))

    def weight(term):
        held = max(sum(term in terms for terms in formulas.values()), 1)
        idf = math.log(1 + (len(formulas) - held + 0.5) / (held + 0.5))
        return idf / 2 if term & KIND_MASK == VARIABLE_PATH else idf

    weights = {term: weight(term) for term in query}
    total = sum(weights[term] * count for term, count in query.items())

    def score(terms):
        shared = sum(weights[term] * count for term, count in (query & terms).items())
        own = max(shared, terms.total() * total / query.total())
        return shared / ((1 - scoring.LENGTH_SHARE) * total + scoring.LENGTH_SHARE * own)

    hits = sample.search(r"\sum_{k=0}^n k^2 x^k", k=300, weight=0)
    expected = {formula: score(terms) for formula, terms in formulas.items() if score(terms)}
    assert {hit.formula: hit.symbolic for hit in hits} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("query", "formula", "match"),
    [
        ("a+b", "b+a", "exact"),
        ("a-b", "b-a", "renamed"),
        ("x+x", "y+y", "renamed"),
        ("x+x", "y+z", "similar"),
        ("xy+x", "ba+a", "renamed"),
        ("xy+x", "ba+c", "similar"),
        ("x^2", "x^3", "similar"),
        (r"x\in\mathbb R", r"x\in A", "similar"),
        ("a+b", r"\sqrt{b+c+a}", "contains"),
        ("a+a", r"\sqrt{b+c+a}", "similar"),
        ("a^2+1", r"\frac1{x^2+1}", "contains"),
        (r"\frac1{x^2+1}", "x^2+1", "part"),
        ("x+1", "y", "similar"),
    ],
)
def test_match(index, query, formula, match):
    index.add([formula])
    assert index.search(query)[0].match == match


def test_the_same_order_comes_just_before_another(index):
    index.add(["b+a", "a+b+c", "x+y", "a+b"])
    assert [hit.formula for hit in index.search("a+b")] == ["a+b", "b+a", "x+y", "a+b+c"]


def test_a_call_and_a_product_match_closely(index):
    index.add([r"f\cdot(x+1)", "f+x+1", r"\frac{f}{x+1}", "f^{x+1}"])
    assert index.search("f(x+1)", weight=0)[0].formula == r"f\cdot(x+1)"


def test_spellings_share_a_hit_that_shows_the_first(index):
    index.add([("1", r"a \geq b"), ("2", r"b\le a"), ("3", "<math><mi>a</mi><mo>≥</mo><mi>b</mi></math>")])
    [hit] = index.search("a>=b", occurrences=2)
    assert (hit.formula, hit.occurrence_count) == (r"a \geq b", 3)
    assert hit.occurrences == (Occurrence("1", r"a \geq b"), Occurrence("2", r"b\le a"))


def test_one_occurrence_for_each_visual_id(index):
    index.add(
        Occurrence(str(number), "x", visual_id=visual)
        for number, visual in enumerate(["7", "7", "", "5", "7"])
    )
    [hit] = index.search("x", per_visual_id=True)
    assert ([row.id for row in hit.occurrences], hit.occurrence_count) == (["0", "2", "3"], 5)


def test_ties_do_not_depend_on_the_order_of_indexing(new_location):
    formulas = [f"x+{number}" for number in range(400)]
    rankings = []
    for order in (formulas, formulas[::-1]):
        with Index.create(new_location(), encoders=[]) as index:
            for start in range(0, 400, 150):
                index.add(order[start : start + 150])
            rankings.append([hit.formula for hit in index.search("x+y", k=20)])
    assert rankings[0] == rankings[1] and len(rankings[0]) == 20


def test_an_index_without_vectors(new_location):
    with Index.create(new_location(), encoders=[]) as index:
        index.add(["x^2"])
        assert index.search("x^2")[0][1:4] == (1, 1, None)
        with pytest.raises(ForteError, match="no vectors"):
            index.search("x^2", weight=0.5)


def test_an_empty_index_has_no_hits(index):
    assert index.search("x") == []


@pytest.mark.parametrize("query", ["", "  ", "$$", r"\quad{}", "<math></math>"])
def test_an_empty_query_is_an_error(sample, query):
    with pytest.raises(FormulaError, match="empty"):
        sample.search(query)


@pytest.mark.parametrize(
    "arguments", [{"k": 0}, {"k": 10_001}, {"weight": -0.1}, {"weight": math.nan}, {"occurrences": 0}]
)
def test_arguments_out_of_range_are_errors(sample, arguments):
    with pytest.raises(ForteError, match="must be from"):
        sample.search("x", **arguments)


def test_frequent_formulas_list_their_first_occurrences_and_count_all(index):
    counts = {"x+1": 1200, "x+2": 150, "x+3": 1}
    index.add(
        Occurrence(f"{formula}/{number}", formula, visual_id=f"{formula}/{number // 100}")
        for formula, count in counts.items()
        for number in range(count)
    )
    for per_visual_id, step in ((False, 1), (True, 100)):
        hits = index.search("x+y", occurrences=5, per_visual_id=per_visual_id)
        assert {hit.formula: hit.occurrence_count for hit in hits} == counts
        for hit in hits:
            first = range(0, counts[hit.formula], step)[:5]
            assert [row.id for row in hit.occurrences] == [f"{hit.formula}/{number}" for number in first]


def test_a_query_with_thousands_of_terms(index):
    long = "+".join(f"x_{{{number}}}^{{{number + 1}}}" for number in range(800))
    index.add([long, "x_1^2+x_2^3", "y!"])
    assert [hit.match for hit in index.search(long, weight=0)] == ["exact", "part"]


def test_the_largest_k(sample):
    assert len(sample.search("x", k=10_000, occurrences=10_000)) == sample.info().formulas
