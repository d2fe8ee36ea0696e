"""A search with nothing compiled yet, on a copy of the package."""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import forte
from forte import Index
from forte.retriever import sample

QUERIES = [
    "a^3+b^3+c^3-3abc",
    "(x+y+z)(x^2+y^2+z^2-xy-yz-zx)",
    r"f'(x)=\lim_{h\to0}\frac{f(x+h)-f(x)}h",
    "1/(1+exp(-x))",
    "Bayes rule",
]
INTERPRETED = """
import json, sys
from forte.encoders import interpreting
interpreting.switch_on()
from forte import Index
with Index.open(sys.argv[1]) as index:
    found = [index.search(query, syntax="auto", where="shelf=1") for query in sys.argv[2:]]
print(json.dumps([[hit.to_dict() for hit in hits] for hits in found]))
assert "numba" not in sys.modules
"""


def test_the_samples_stored_keys_are_current():
    assert sample.KEYS.read_text() == sample.keys_as_json(), "run python -m forte.retriever.sample"


def test_interpreted_kernels_give_what_compiled_ones_do(tmp_path):
    filler = [str(number) for number in range(9000)]  # so that postings have long gaps
    formulas = [row.formula for row in sample._rows()]
    with Index.create(tmp_path / "index") as index:
        rows = enumerate([*formulas[:400], *filler, *formulas[400:]])
        index.add({"id": id, "formula": formula, "shelf": int(id % 7 > 0)} for id, formula in rows)
        index.delete([5, 6])
        expected = [index.search(query, syntax="auto", where="shelf=1") for query in QUERIES]
    command = [sys.executable, "-c", INTERPRETED, str(tmp_path / "index"), *QUERIES]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not done.stderr
    for ours, theirs in zip(json.loads(done.stdout), expected, strict=True):
        assert len(ours) == 10
        assert [(own["formula"], own["match"]) for own in ours] == [
            (own.formula, own.match) for own in theirs
        ]
        assert [own["score"] for own in ours] == pytest.approx([own.score for own in theirs])


def test_the_first_search_says_what_it_does_and_leaves_the_kernels_compiled(tmp_path):
    left_out = shutil.ignore_patterns("__pycache__", ".*", "tests", "docs", "build", "*-index")
    installed = shutil.copytree(
        Path(forte.__file__).parent, tmp_path / "site-packages" / "forte", ignore=left_out
    )
    environment = os.environ | {
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "PYTHONPATH": str(installed.parent),
    }
    environment.pop("NUMBA_CACHE_DIR", None)

    def search():
        command = [sys.executable, "-m", "forte", "search", QUERIES[0]]
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=True
        )

    def compilers():
        commands = ((own, " ".join(own.info["cmdline"] or [])) for own in psutil.process_iter(["cmdline"]))
        return [own for own, command in commands if "first_search" in command and str(tmp_path) in command]

    def only_the_first_is_slow():
        first = search()
        assert "compiling its inner loops in the background" in first.stderr
        deadline = time.monotonic() + 600
        while compilers() and time.monotonic() < deadline:
            time.sleep(0.2)
        compiled = set(tmp_path.rglob("*.kernel"))
        second = search()
        assert "compiling" not in second.stderr and second.stdout == first.stdout
        assert set(tmp_path.rglob("*.kernel")) == compiled

    only_the_first_is_slow()
    # pip would leave these behind, where they would hide an editable installation.
    assert not [*installed.rglob("*.kernel"), *installed.rglob("*.lock")]
    # Installing again writes the sources anew, and the kernels stay.
    for source in installed.rglob("*.py"):
        source.touch()
    only_the_first_is_slow()
