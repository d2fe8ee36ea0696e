"""No regular expression takes more than linear time. Steps are counted, so no clock is involved."""

import ast
import inspect
import re
from itertools import product

import pytest

from forte.retriever.rendering import respelling
from forte.retriever.sources.formats import FORMATS
from forte.retriever.values import spellings

from .backtracking import Machine, TooManySteps
from .collecting import uses, uses_in
from .hostile import attacks

TURNS = 12  # since a part may take two, three or four turns to come back to where it began
ENDS = ("\0", "z\nz")  # A match is slowest when it fails at the last moment.


def worst_text(pattern, method):
    """A start and a part such that each further run of the part costs more steps than the last, or None."""
    machine = Machine(pattern, method)

    def speeds_up(start, part, end, turns):
        few, more, most = (machine.run(start + part * turns * times + end)[0] for times in (1, 2, 3))
        return most - more > 1.2 * (more - few) + turns

    for (start, part), end in product(attacks(pattern), ENDS):
        try:
            if speeds_up(start, part, end, 2) and speeds_up(start, part, end, TURNS):
                return start, part
        except TooManySteps:
            return start, part
    return None


@pytest.fixture(scope="module")
def package():
    found = list(uses())
    # Three functions are handed their patterns.
    options = [
        eval(ast.unparse(node.args[0]), vars(respelling))
        for node in ast.walk(ast.parse(inspect.getsource(respelling)))
        if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "option" and node.args
    ]
    signs = [format.sign for format in FORMATS.values()]
    excluded = [spellings(text) for text in ("true", "no", "-1200", "0.05")]
    handed = {
        "rendering/tokens.py": options,
        "sources/recognition.py": signs,
        "embedded/filtering.py": excluded,
    }
    for file, texts in handed.items():
        [use] = [use for use in found if use.pattern is None and file in use.place]
        found.remove(use)
        found += [use._replace(pattern=re.compile(text)) for text in texts]
    return found


def test_every_pattern_is_known(package):
    assert len(package) > 300
    assert [use.place for use in package if use.pattern is None] == []


def test_every_pattern_takes_linear_time(package):
    places = {(use.pattern, use.method): use.place for use in package if use.pattern}
    slow = [f"{place} {key[1]} {text!r}" for key, place in places.items() if (text := worst_text(*key))]
    assert not slow, "\n".join(slow)


def test_the_counting_matcher_finds_what_re_finds(package):
    for _, pattern, _ in package[::3]:
        machine = Machine(pattern, "match", longest_run=10**6)
        for start, part in attacks(pattern)[::7]:
            text = start + part * 2 + start
            found = pattern.match(text)
            assert machine.run(text)[1] == ([found.span()] if found else []), (pattern, text)


@pytest.mark.parametrize(
    ("pattern", "method", "is_slow"),
    [
        (r"""<(?![a-z]+(?:\s+\w+(?:=(?:"[^"]*"|[^\s<>]+))?)*>)""", "finditer", True),
        (r"(a+)+b", "match", True),
        (r"(?:a|aa){1,999}b", "match", True),
        (r"\s*,", "finditer", True),
        (r"\s*,", "match", False),
        (r"(?<!\s)\s*+,", "finditer", False),
        (r"<!--.*?-->", "finditer", True),
        (r"(?s)<!--.*?(?:-->|\Z)", "finditer", False),
        (r"<!--.{0,999}?-->", "finditer", False),
        (r"a.*then.*end", "match", True),
        (r"\d*\.?\d*", "fullmatch", True),
        (r"\d*(?:\.\d*)?", "fullmatch", False),
    ],
)
def test_slow_patterns_are_told_from_quick_ones(pattern, method, is_slow):
    assert bool(worst_text(re.compile(pattern), method)) == is_slow


def test_patterns_are_found_inside_functions():
    source = """
_START = re.compile("a+")
def read(text, name, given):
    for edge in EDGES:
        re.sub(f"{edge}{re.escape(name)}", "", text, flags=re.DOTALL)
    return _START.match(text) or re.search(given, text)
"""
    found = {use[1:] for use in uses_in(source, {"re": re, "EDGES": "bc"}, "a.py", "")}
    inside = {(re.compile(text, re.DOTALL), "finditer") for text in ("bx", "cx")}
    assert found == {(re.compile("a+"), "match"), (None, "finditer"), *inside}
