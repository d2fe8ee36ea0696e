import csv

import pytest

from forte.retriever.search.names import named_formulas
from forte.retriever.sources.discovery import SAMPLE


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        *(
            (name, "bayes-theorem")
            for name in ["Bayes rule", "bayes's law", "theorem of Bayes", "BAYES’ FORMULA"]
        ),
        *((name, "schrodinger-equation") for name in ["Schrodinger equation", "Schroedinger's equations"]),
        *((name, "cauchy-schwarz-inequality") for name in ["Cauchy Schwarz", "Schwartz–Cauchy inequality"]),
        *((name, "law-of-cosines") for name in ["cosine rule", "what is the law of cos?"]),
        ("Euler's formula", "euler-formula"),
        ("Euler's identity", "euler-identity"),
        ("Euler method", "euler-method"),
        ("lhopitals rule", "lhopital-rule"),
        ("SVD", "singular-value-decomposition"),
        ("pdf of the normal distribution", "normal-density"),
        ("batch normalization", "batch-normalisation"),
        ("back-propagation", "backpropagation"),
        ("Newton's 2nd law", "newton-second-law"),
        ("Cholesky factorization", "cholesky-decomposition"),
    ],
)
def test_a_name_finds_its_formula_however_it_is_spelled(words, expected):
    found = named_formulas(words)[0]
    assert found.id == expected
    assert 0.9 <= found.confidence <= 1


@pytest.mark.parametrize(
    "words",
    [
        "",
        "theorem",
        "the formula",
        "energy",
        "Cauchy stress tensor",
        "variance reduction in simulation",
        "x" * 9000,
    ],
)
def test_a_word_in_common_is_not_a_name(words):
    assert named_formulas(words) == []


def test_a_name_among_other_words_is_found_with_less_confidence():
    [found] = named_formulas("Laplace transform of a pulse")
    assert found.id == "laplace-transform" and found.confidence < 0.8


def test_the_very_name_leaves_little_confidence_for_others():
    first, *others = named_formulas("Euler's formula")
    assert first.confidence == 1
    assert others and all(other.confidence < 0.6 for other in others)


def test_a_name_may_stand_for_several_formulas():
    assert [found.confidence for found in named_formulas("Maxwell's equations", limit=4)] == [1] * 4
    assert len(named_formulas("Maxwell's equations", limit=2)) == 2


def test_titles_find_their_own_formulas():
    with SAMPLE.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for row in rows[::3]:
        assert row["id"] in [found.id for found in named_formulas(row["title"]) if found.confidence == 1]
