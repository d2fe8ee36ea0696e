import pytest

from forte.retriever.catalogue.by_name import is_named, named_concepts, sure_names
from forte.retriever.catalogue.concepts import concepts


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        *(
            (name, "Bayes' theorem")
            for name in ["Bayes rule", "bayes's law", "theorem of Bayes", "BAYES’ FORMULA"]
        ),
        *((name, "Schrödinger equation") for name in ["Schrodinger equation", "Schroedinger's equations"]),
        *((name, "Cauchy-Schwarz inequality") for name in ["Cauchy Schwarz", "Schwartz–Cauchy inequality"]),
        *((name, "Law of cosines") for name in ["cosine rule", "what is the law of cos?"]),
        ("Euler's formula", "Euler's formula"),
        ("Euler's identity", "Euler's identity"),
        ("Euler method", "Euler's method"),
        ("lhopitals rule", "L'Hôpital's rule"),
        ("SVD", "Singular value decomposition"),
        ("pdf of the normal distribution", "Normal density"),
        ("batch normalization", "Batch normalisation"),
        ("back-propagation", "Backpropagation"),
        ("Newton's 2nd law", "Newton's second law"),
        ("Cholesky factorization", "Cholesky decomposition"),
    ],
)
def test_a_name_finds_its_concept_however_it_is_spelled(words, expected):
    assert sure_names(words)[0].concept.name == expected


@pytest.mark.parametrize(
    "words",
    ["", "theorem", "the formula", "Cauchy strain tensor", "variance reduction in simulation", "x" * 9000],
)
def test_a_word_in_common_is_not_a_name(words):
    assert sure_names(words) == []


@pytest.mark.parametrize("letters", ["abc", "ABC", "xyz", "mgh", "nRT", "rst", "uvw", "ijk", "pqr", "abcd"])
def test_a_usual_product_is_not_a_name(letters):
    assert not is_named(letters)


def test_a_name_among_other_words_is_found_with_less_confidence():
    found = named_concepts("Laplace transform of a pulse")[0]
    assert found.concept.name == "Laplace transform" and found.confidence < 0.8


def test_the_very_name_leaves_little_confidence_for_others():
    first, *others = named_concepts("Euler's formula")
    assert first.confidence == 1
    assert others and all(other.confidence < 0.6 for other in others)


def test_a_name_may_stand_for_several_concepts():
    assert [found.confidence for found in named_concepts("Maxwell's equations", limit=4)] == [1] * 4
    assert len(named_concepts("Maxwell's equations", limit=2)) == 2


def test_names_find_their_own_concepts():
    for concept in concepts()[::10]:
        assert concept in [found.concept for found in named_concepts(concept.name) if found.confidence == 1]
