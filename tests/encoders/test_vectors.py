import numpy as np
import pytest

import forte


def test_the_vectors_are_those_of_an_index(tmp_path):
    query, formula = r"\exp(x)+\sqrt{y}", r"\frac{e^t}{2}+t^{1/2}"
    with forte.Index.create(tmp_path) as index:
        index.add([formula])
        [hit] = index.search(query, weight=1)
    vectors = forte.encode(iter([query, formula]))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert 0.1 < hit.dense == pytest.approx(vectors[0] @ vectors[1], abs=0.01)
    assert forte.encode([], "bpit").shape == (0, 150)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"formulas": "x+y"}, "list of strings"),
        ({"formulas": ["x", None]}, "formula 1 must be a string"),
        ({"formulas": ["x", ""]}, "formula 1: "),
        ({"formulas": ["x"], "encoder": None}, "name or a path"),
        ({"formulas": ["x"], "device": "gpu"}, "unknown device"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(forte.ForteError, match=message):
        forte.encode(**arguments)
