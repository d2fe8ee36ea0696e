import json
import re
from pathlib import Path

import pytest

from forte import FormulaError, parse
from forte.encoders.optree.latex.packages import MACROS

# Each row holds two formulas that get one tree (==) or two trees (!=).
ROWS = (Path(__file__).parent / "notation.txt").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("row", [row for row in ROWS if not row.startswith("#")])
def test_notation_is_read_as_it_is_meant(row):
    first, relation, second = re.split("  ([=!]=)  ", row)
    assert (str(parse(first).tree) == str(parse(second).tree)) == (relation == "==")
    for text in (first, second):
        formula = parse(text)
        assert formula.warnings == []
        assert parse(formula.latex) == formula
        assert all(0 <= node.start <= node.end <= len(text) for node in formula.tree.walk())


def test_the_known_faults_are_gone(data):
    faults = json.loads((data / "notation-faults.json").read_text(encoding="utf-8"))
    wrong = [
        (first, second)
        for kind in ("same", "different")
        for first, second, _ in faults[kind]
        if (parse(first).tree == parse(second).tree) != (kind == "same")
    ]
    assert faults["same"] and faults["different"]
    assert wrong == []


def test_the_known_misreadings_are_gone(data):
    pairs = json.loads((data / "misreadings.json").read_text(encoding="utf-8"))["same"]
    assert pairs
    assert [first for first, second, _ in pairs if parse(first).tree != parse(second).tree] == []


def test_every_macro_keeps_its_arguments():
    for name, forms in MACROS.items():
        for has_option, count in forms:
            letters = "uvwz"[:count]
            formula = parse(name + "[n]" * has_option + "".join(f"{{{letter}}}" for letter in letters))
            labels = {node.label.removeprefix(r"\mathbf").strip("{}") for node in formula.tree.walk()}
            assert formula.warnings == [], name
            shown = {r"\mathchoice": 1, r"\vdotswithin": 0, r"\shortvdotswithin": 0}.get(name, count)
            assert labels >= {*letters[:shown], *"n" * has_option}, name


def test_a_macro_with_too_few_arguments_is_an_unknown_command():
    formula = parse(r"C^\op+\mel{a}")
    assert (str(formula.tree), formula.unknown) == (r"(+ (^ C \op) (apply \mel a))", (r"\op", r"\mel"))


def test_a_macro_spans_its_call():
    source = r"1+\pdv{u}{t}"
    derivative = parse(source).tree.children[1]
    assert source[derivative.start : derivative.end] == r"\pdv{u}{t}"
    assert [source[node.start : node.end] for node in derivative.walk() if not node.children] == [
        "{u}",
        "{t}",
    ]


def test_macros_that_double_their_argument_are_refused():
    with pytest.raises(FormulaError, match="expand too far"):
        parse(r"\dyad{" * 30 + "x" + "}" * 30)
