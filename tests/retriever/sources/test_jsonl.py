import json

import pytest

from forte.retriever.records import Occurrence


def test_keys_have_aliases_and_numbers_are_ids(write, read):
    path = write(
        "f.jsonl", '\n{"ID": 12, "latex": " \\\\frac{a}{b} ", "name": "Ratio", "url": null, "x": []}\n'
    )
    assert read(path).good == [
        Occurrence("12", r"\frac{a}{b}", "Ratio", source=str(path), line=2, fields={"x": []})
    ]


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{a}{b}",
        r"\theta",
        r"x+\beta",
        r"\rho",
        r"a\to b",
        r"\nabla f",
        r"a\neq b",
        r"h\nu",
        r"\sqrt{2}",
    ],
)
def test_single_backslashes_are_reported(write, read, latex):
    result = read(write("f.jsonl", f'{{"formula": "{latex}"}}\n{{"formula": "y"}}\n'))
    assert (result.formulas, result.bad_lines) == (["y"], [1])
    assert "backslash twice" in result.bad[0].reason


@pytest.mark.parametrize("latex", ["a\n+b", "\\begin{cases}\n\tax\\\\\nu=1\r\n\\end{cases}", "a\t= b"])
def test_real_line_breaks_and_tabs_are_kept(write, read, latex):
    assert read(write("f.ndjson", json.dumps({"formula": latex}))).formulas == [latex]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"formula": "x"', "not JSON"),
        ('["x"]', "not a JSON object"),
        ('{"id": 1}', "no formula key"),
        ('{"formula": null}', "empty"),
        ('{"formula": ["x"]}', "neither a string nor a number"),
        ('{"formula": "\\ud800"}', "UTF-8"),
        ('{"formula": "x", "id": "\\u0000"}', "NUL"),
        pytest.param("[" * 100_000, "nested", id="deep"),
    ],
)
def test_a_bad_line_names_its_cause(write, read, line, cause):
    result = read(write("f.jsonl", line + '\n{"formula": "y"}\n'))
    assert (result.formulas, result.bad_lines) == (["y"], [1])
    assert cause in result.bad[0].reason
