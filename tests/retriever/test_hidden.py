"""What a filter hides has no part in any score and, in a folder, in any hit."""

import random
from dataclasses import replace

import pytest

from forte import Index
from forte.retriever.index import view_of
from forte.retriever.ranking.parameters import DEFAULTS

WORDS = [
    f"{start}{end}" for start in ("wal", "zeb", "ott", "lyn", "yak") for end in "rok mip dun vax jot".split()
]
# With lists this short, a few dozen documents are enough to be cut from them.
SHALLOW = DEFAULTS._replace(
    depth=8,
    short_depth=0,
    wildcard_depth=8,
    words=DEFAULTS.words._replace(passages=5),
    documents=DEFAULTS.documents._replace(depth=8, terms=4),
)


def formula(rng):
    a, b, number = *rng.sample("abxyz", 2), rng.randrange(4210, 4220)
    shapes = [f"{a}={number}", f"({a}+{b})^2", f"{a}^2+2{a}{b}+{b}^2", rf"\frac{{{a}}}{{{b}+{number}}}"]
    return rng.choice([*shapes, rf"\sin {a}+\sqrt{{{b}}}", rf"\int {a}^{rng.randrange(9)}\,d{a}"])


def words(rng, most):
    return " ".join(rng.choices(WORDS, range(len(WORDS), 0, -1), k=rng.randint(1, most)))


def document(rng, id, group, longest):
    parts = (f"{words(rng, longest)} ${formula(rng)}$ {words(rng, 3)}" for _ in range(rng.randint(1, 3)))
    return {"id": id, "title": words(rng, 2), "body": "\n\n".join(parts), "group": group}


def answers(view, seed, k):
    """Each search's hits, as what they are and their scores."""
    rng = random.Random(seed)
    for query in [*(formula(rng) for _ in range(4)), "?a=4217", r"\frac{?a}{?b+?c}"]:
        text, post = words(rng, 3), f"{words(rng, 12)} ${query}$"
        for hits in view.search(query, k), view.search(query, k, text=text), view.search(text=text, k=k):
            yield [(hit.occurrences[0].id, hit.occurrence_count, hit.score) for hit in hits]
        for hits in view.search_documents(post, k), view.search_documents(words(rng, 12), k, syntax="words"):
            yield [(hit.id, len(hit.snippet), hit.score) for hit in hits]
        yield [("", 0, score) for score in view.score(query, ["x=4217", "(a+b)^2"])]
    yield [(replace(view.info(), location=""), 0, 0)]


@pytest.mark.parametrize("seed", range(2))
def test_changing_hidden_documents_changes_nothing(new_location, seed):
    rng, location = random.Random(seed), new_location()
    is_folder = not str(location).startswith("http")
    # A server's own lists of formulas and documents may end with other hits, so there they reach them all.
    deep = SHALLOW._replace(depth=999, wildcard_depth=999, documents=SHALLOW.documents._replace(depth=999))
    parameters, k = SHALLOW if is_folder else deep, 5
    with Index.create(location) as index:
        index.add_documents(document(rng, f"open{number}", "open", 8) for number in range(50))
        view = view_of(index, parameters=parameters).restricted("group=open")
        before = list(answers(view, seed, k))
        assert sum(map(bool, before)) == len(before)
        for longest in 60, 2:
            hidden = [f"hidden{number}" for number in rng.sample(range(150), 100)]
            index.add_documents(document(rng, id, "closed", longest) for id in hidden)
            index.delete_documents(hidden[:20])
            assert list(answers(view, seed, k)) == before
