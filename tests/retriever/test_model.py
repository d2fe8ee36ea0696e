"""Random adding, replacing, deleting, killing and filtering, checked against a dictionary, on both stores."""

import json
import random
import signal
import subprocess
import sys
from collections import Counter

from forte import Index

WORDS = ["walrus", "quartz", "violin", "nutmeg", "harbor"]
TAGS = ["algebra", "geometry", "logic", "staff only"]
IDS = [str(number) for number in range(14)]
# It dies just before or just after one of the steps that change what is stored.
KILLED = """
import itertools, json, os, signal, sys
from forte import Index
from forte.retriever.stores.embedded import catalogue, document_terms, links, segment
from forte.retriever.stores.opensearch import client

location, method, given, last = json.load(sys.stdin)
moments = itertools.count()

def tick():
    if next(moments) == last:
        os.kill(os.getpid(), signal.SIGKILL)

def watch(owner, name, writes=lambda *arguments: True):
    real = getattr(owner, name)
    def watched(*arguments, **keywords):
        counts = writes(*arguments)
        counts and tick()
        result = real(*arguments, **keywords)
        counts and tick()
        return result
    setattr(owner, name, watched)

watch(catalogue.Catalogue, "commit")
watch(document_terms.DocumentTerms, "flush")
watch(links.LinkTable, "remove")
watch(segment.SegmentWriter, "finish")
watch(client.Client, "request", lambda self, method, path, *rest: path.endswith("_bulk"))
getattr(Index.open(location), method)(given)
"""


def new_document(rng, id):
    words, powers = rng.choices(WORDS, k=rng.randint(1, 4)), rng.choices(range(2, 12), k=rng.randint(0, 3))
    document = {
        "id": id,
        "body": " ".join([*words, *(f"$x^{{{power}}}+y$" for power in powers), f"v{rng.randrange(10**9)}"]),
        "tags": rng.sample(TAGS, rng.randint(1, 2)),
        "year": rng.randint(2018, 2022),
        "open": rng.random() < 0.5,
    }
    return document | ({"edited": f"2024-0{rng.randint(1, 3)}-15T12:00:00"} if rng.random() < 0.7 else {})


def new_filter(rng):
    """As a mapping, as strings, and as a test of a document."""
    tag, other, year, month = *rng.sample(TAGS, 2), rng.randint(2018, 2022), f"2024-0{rng.randint(1, 3)}"
    by_field = [
        [
            ({"tags": tag}, [f"tags={tag}"], lambda own: tag in own["tags"]),
            (
                {"tags": [tag, other]},
                [f"tags={tag}", f"tags={other}"],
                lambda own: {tag, other} & {*own["tags"]},
            ),
            ({"tags": {"ne": tag}}, [f"tags!={tag}"], lambda own: tag not in own["tags"]),
        ],
        [
            ({"year": {"gt": year}}, [f"year>{year}"], lambda own: own["year"] > year),
            (
                {"year": {"gte": year - 1, "lt": year + 1}},
                [f"year<{year + 1}", f"year>={year - 1}"],
                lambda own: year - 1 <= own["year"] <= year,
            ),
        ],
        [({"open": False}, ["open=false"], lambda own: not own["open"])],
        [({"edited": {"lte": month}}, [f"edited<={month}"], lambda own: own.get("edited", "9")[:7] <= month)],
    ]
    mappings, strings, tests = zip(*map(rng.choice, rng.sample(by_field, rng.randint(1, 2))), strict=True)
    mapping = {name: value for own in mappings for name, value in own.items()}
    return mapping, [text for own in strings for text in own], lambda own: all(test(own) for test in tests)


def formulas_of(document):
    return [word.strip("$") for word in document["body"].split() if word.startswith("$")]


def shown(index):
    return {id: (own.text, own.fields) for id, own in index.get_documents(IDS).items()}


def as_shown(document):
    return document["body"], {name: value for name, value in document.items() if name not in ("id", "body")}


def check(index, model, word):
    """The index, or a view of it, shows these documents and nothing else."""
    assert shown(index) == {id: as_shown(own) for id, own in model.items()}
    owners = {}
    for id, own in model.items():
        for formula in formulas_of(own):
            owners.setdefault(formula, []).append(id)
    hits = index.search("x^2+y", 50)
    assert {hit.formula: sorted(row.owner for row in hit.occurrences) for hit in hits} == {
        formula: sorted(ids) for formula, ids in owners.items()
    }
    assert all(hit.occurrence_count == len(owners[hit.formula]) for hit in hits)
    assert all(row.context == model[row.owner]["body"] for hit in hits for row in hit.occurrences)
    assert index.info().occurrences == sum(map(len, owners.values()))

    worded = {id: own for id, own in model.items() if word in own["body"].split()}
    hits = index.search(text=word, k=50)
    assert {hit.formula for hit in hits} == {
        formula for own in worded.values() for formula in formulas_of(own)
    }
    assert all(hit.occurrences[0].owner in worded for hit in hits)
    assert {hit.id for hit in index.search_documents(word, 50, syntax="words")} == worded.keys()
    found = {hit.id for hit in index.search_documents("x^2+y", 50, syntax="latex")}
    assert {id for id, own in model.items() if formulas_of(own)} <= found <= model.keys()

    tags = index.searcher.browse(lambda snapshot: snapshot.browser.common_values("tags", 10))
    assert dict(tags) == Counter(tag for own in model.values() for tag in own["tags"])


def kill(location, method, given, moment):
    """Whether the write lived long enough to be killed at that moment."""
    job = json.dumps([location, method, given, moment])
    done = subprocess.run([sys.executable, "-c", KILLED], input=job, capture_output=True, text=True)
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return done.returncode != 0


def test_an_index_agrees_with_a_dictionary(new_location, request):
    rng, location, kills = random.Random(15), new_location(), 0
    model = {id: new_document(rng, id) for id in IDS[:10]}
    with Index.create(location, encoders=[]) as index:
        index.add_documents(model.values())
        for step in range(18):
            ids, after = rng.sample(IDS, rng.randint(1, 5)), dict(model)
            if step % 4 == 1:
                method, given = "delete_documents", ids
                after = {id: own for id, own in model.items() if id not in ids}
            else:
                method = "add_documents"
                # Some keep their text and change only their fields, as when a permission is withdrawn.
                given = [new_document(rng, id) for id in ids]
                given[0]["body"] = model.get(ids[0], given[0])["body"]
                after |= {own["id"]: own for own in given}
            if step % 3 == 2:
                kills += kill(location, method, given, step // 3)
                if location.startswith("http"):  # A server does this by itself within a second.
                    request.getfixturevalue("rest")(
                        "POST", f"/{location.rpartition('/')[2]}-forte-*/_refresh"
                    )
                # Each document is as it was or as it was to be, with all its formulas and no others.
                stored = shown(index)
                done = {id for id in ids if stored.get(id) == (as_shown(after[id]) if id in after else None)}
                model = {id: own for id, own in model.items() if id not in done}
                model |= {id: own for id, own in after.items() if id in done}
                check(index, model, rng.choice(WORDS))
            getattr(index, method)(given)
            model = after
            mapping, strings, keeps = new_filter(rng)
            kept = {id: own for id, own in model.items() if keeps(own)}
            check(index.restricted(mapping), kept, rng.choice(WORDS))
            assert index.restricted(strings).get_documents(IDS).keys() == kept.keys()
            check(index, model, rng.choice(WORDS))
        index.verify()
    assert kills >= 4
