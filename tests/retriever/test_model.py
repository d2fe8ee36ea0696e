"""Random adding, replacing, deleting, killing and filtering, checked against a dictionary, on both stores."""

import json
import os
import random
import signal
import subprocess
import sys
from collections import Counter
from itertools import count, islice

from forte import Index
from forte.retriever.ingest.apply import Doubted

WORDS = ["walrus", "quartz", "violin", "nutmeg", "harbor"]
TAGS = ["algebra", "geometry", "logic", "staff only"]
IDS = [str(number) for number in range(14)]
# It dies just before or just after one of the steps that change what is stored.
KILLED = """
import contextlib, itertools, json, os, signal, sys
from forte import Index
from forte.retriever.ingest.apply import Doubted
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
with contextlib.suppress(Doubted):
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


class Disk:
    """Files under a root, and a dictionary of what an index of them should show.

    A file is a dictionary of ids and rows. A row is its formula and its level, which is None if it is bad.
    """

    def __init__(self, root, rng):
        self.root, self.rng, self._numbers = root, rng, count()
        self.files, self.shown = {}, {}
        self.mount, self.long = root / "mount", root / "open" / "long.csv"
        self._volume = {self.mount / "posts.jsonl": self.rows(range(12)), self.mount / "a.md": self.rows([0])}
        self._long_rows = self.rows(range(12))
        for path, rows in (self._volume | {self.long: self._long_rows}).items():
            self.write(path, rows)

    def rows(self, ids):
        return {id: (f"x^{{{next(self._numbers)}}}+y", self.rng.randint(1, 2)) for id in ids}

    def write(self, path, rows):
        self.files[path] = rows
        cells = [(id, formula, level or "high") for id, (formula, level) in rows.items()]
        lines = {
            ".md": [f"${formula}$\n" for _, formula, _ in cells],
            ".csv": ["id,formula,level", *(",".join(map(str, row)) for row in cells)],
            ".jsonl": [json.dumps({"id": id, "body": f"${text}$", "level": n}) for id, text, n in cells],
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in lines[path.suffix]))
        os.utime(path, ns=(0, next(self._numbers)))

    def remove(self, path):
        path.unlink()
        return self.files.pop(path)

    def change(self, action):
        rng = self.rng
        name = self.root / rng.choice(["open", "staff"]) / rng.choice("abc")
        small = [path for path in self.files if path != self.long and path.parent != self.mount]
        path = rng.choice(small) if small else None
        if action == "unmount" and self.mount / "a.md" in self.files:
            list(map(self.remove, self._volume))
        elif action == "unmount":
            list(map(self.write, self._volume, self._volume.values()))
        elif action == "cut":
            is_whole = len(self.files[self.long]) == 12
            self.write(self.long, dict(islice(self._long_rows.items(), 3 if is_whole else 12)))
        elif action == "write" or path is None:
            self.write(
                name.with_suffix(rng.choice([".md", ".csv", ".jsonl"])), self.rows(rng.sample(range(8), 3))
            )
        elif action == "edit":
            kept = {id: row for id, row in self.files[path].items() if rng.random() < 0.6}
            self.write(path, kept | self.rows(rng.sample(range(8), 2)))
        elif action == "spoil" and path.suffix != ".md":
            id = rng.choice(list(self.files[path]))
            self.write(path, self.files[path] | {id: (self.files[path][id][0], None)})
        elif action == "rename" and (target := name.with_suffix(path.suffix)) not in self.files:
            target.parent.mkdir(exist_ok=True)
            self.files[path.rename(target)] = self.files.pop(path)
        elif action == "remove":
            self.remove(path)

    def build(self, append=False, prune=False):
        """Update `shown` as a build should, and return the places from which it should remove nothing."""
        before, doubted = self.shown, set()
        self.shown = dict(self.files)
        for path, rows in before.items():
            if path not in self.files and path.parent == self.mount and not prune:
                self.shown[path] = rows
                doubted.add(str(self.mount))
            elif path == self.long and len(rows) > len(self.files[path]) and not (prune or append):
                self.shown[path] = rows
                doubted.add(str(path))
            elif append and path.suffix != ".md":
                self.shown[path] = rows | self.files[path]
        return doubted

    def expected(self):
        """The source, formula and level of each row."""
        return {
            (str(path), formula, 0 if path.suffix == ".md" else level)
            for path, rows in self.shown.items()
            for formula, level in rows.values()
            if level
        }


def found_in(index):
    rows = [row for hit in index.search("x^2+y", 500) for row in hit.occurrences]
    assert index.info().occurrences == len(rows)
    return sorted((row.source, row.formula) for row in rows)


def test_an_index_of_files_agrees_with_a_dictionary(new_location, request, tmp_path):
    rng, location, kills = random.Random(24), new_location(), 0
    disk, staff = Disk(tmp_path, rng), str(tmp_path / "staff")
    views = [
        (None, lambda source, level: True),
        ("level=1", lambda source, level: level == 1),
        ("level!=1", lambda source, level: level != 1),
        (f"source!={staff}", lambda source, level: not source.startswith(staff)),
    ]
    actions = [
        "write",
        "write",
        "edit",
        "edit",
        "spoil",
        "spoil",
        "rename",
        "rename",
        "remove",
        "unmount",
        "cut",
    ]
    with Index.create(location, encoders=[]) as index:
        for step in range(15):
            before = {row[:2] for row in disk.expected()}
            options = {"append": step % 5 == 2 and not disk.shown.keys() - disk.files.keys()}
            options["prune"] = step % 10 == 4
            for action in rng.sample(actions, 3 * bool(step)) if not options["append"] else ["edit", "spoil"]:
                disk.change(action)
            doubted = disk.build(**options)
            if step % 5 == 3:
                kills += kill(
                    location, "add_files", str(tmp_path), rng.randrange(12 if "://" in location else 4)
                )
                if location.startswith("http"):
                    request.getfixturevalue("rest")(
                        "POST", f"/{location.rpartition('/')[2]}-forte-*/_refresh"
                    )
                after = {row[:2] for row in disk.expected()}
                assert before & after <= set(found_in(index)) <= before | after
            try:
                report = index.add_files(tmp_path, **options, on_skip=lambda _: None)
            except Doubted as error:
                report = error.summary
            assert report.doubts.keys() == doubted
            for where, keeps in views:
                kept = sorted(row[:2] for row in disk.expected() if keeps(row[0], row[2]))
                assert found_in(index.restricted(where) if where else index) == kept
        index.verify()
    assert kills >= 2
