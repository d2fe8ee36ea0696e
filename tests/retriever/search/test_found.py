"""A score for words says how much of the query was found, and the answer names what was not."""

import json

import numpy as np
import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

from forte import Index
from forte.cli import app
from forte.retriever.ranking.found import held_to
from forte.retriever.web.app import create_app
from forte.retriever.web.served import ServedIndex

QUERY = "Bananas and smoothie recipe energy"
NOT_FOUND = ("Bananas", "smoothie", "recipe")
DOCUMENTS = [
    {"id": "motion", "body": "The kinetic energy is $T=mv^2/2$.", "group": "public"},
    {"id": "spring", "body": "A spring pulls with $F=-kx$.", "group": "public"},
    {
        "id": "question",
        "body": "Of the walruses that lie on the ice all day long, which has the longest tusks?",
        "group": "public",
    },
    {"id": "answer", "body": "The older one, if $a>b$.", "parent": "question", "group": "public"},
    {"id": "secret", "body": "A zebra has $z^3$ stripes.", "group": "private"},
]


@pytest.fixture(scope="module")
def index(new_location):
    with Index.create(new_location(), encoders=[]) as index:
        index.add_documents(DOCUMENTS)
        yield index


@pytest.fixture(params=["search", "search_documents"])
def search(request, index):
    return lambda query, **options: getattr(index, request.param)(query, syntax="words", **options)


def test_the_best_score_is_the_share_of_the_words_that_was_found(search):
    hits = search(QUERY)
    assert [hit.score for hit in hits] == pytest.approx([0.25]) and hits.not_found == NOT_FOUND
    hits = search("spring pulls")
    assert [hit.score for hit in hits] == [1] and hits.not_found == ()


def test_words_that_are_found_apart_do_not_make_a_full_match(search):
    hits = search("spring zebra")
    assert len(hits) == 2 and hits[0].score == pytest.approx(0.5) and hits.not_found == ()


def test_a_word_that_only_a_hidden_document_has_is_not_found(search):
    hidden, absent = (search(f"spring {word}", where="group=public") for word in ("zebra", "okapi"))
    assert (hidden.not_found, absent.not_found) == (("zebra",), ("okapi",))
    assert [hit.score for hit in hidden] == [hit.score for hit in absent]


def test_words_beside_a_formula_earn_only_their_share(search):
    whole, part = (search(f"$F=-kx$ {words}")[0].score for words in ("pulls", "pulls bananas"))
    assert part < whole == pytest.approx(1)


def test_an_answer_has_the_words_of_its_question(index):
    scores = {hit.id: hit.score for hit in index.search_documents("older tusks", syntax="words")}
    assert max(scores.values()) == scores["answer"] == 1


def test_every_interface_names_the_words(index):
    location, told = index.info().location, 'Not found: "Bananas", "smoothie", "recipe".'
    for options in ([], ["--documents"]):
        line = ["search", QUERY, "--index", location, *options]
        assert told in CliRunner().invoke(app, line).stderr
        assert json.loads(CliRunner().invoke(app, [*line, "--json"]).stdout)["not_found"] == list(NOT_FOUND)
    served = ServedIndex(lambda: Index.open(location))
    client = TestClient(create_app(served, hosts=["*"], origins=[], threads=1))
    asked = {"q": QUERY, "syntax": "auto", "k": 5, "offset": 0}
    for route in ("search", "documents"):
        assert client.get(f"/api/{route}", params=asked).json()["not_found"] == list(NOT_FOUND)
    for route in ("formulas", "documents"):
        assert client.get(f"/api/page/{route}", params=asked).json()["note"] == told
    served.close()


def test_holding_scores_to_limits_keeps_their_order():
    generator = np.random.default_rng(0)
    for _ in range(100):
        scores, limits = -np.sort(-generator.uniform(0.01, 3, 20)), generator.uniform(0.01, 1, 20)
        held = held_to(scores, limits)
        assert held[0] == pytest.approx(limits[0]) and all(np.diff(held) < 0) and all(held <= limits + 1e-9)
