import math

import pytest

from forte import ForteError
from forte.eval import fusion
from forte.eval.measures import evaluate
from forte.eval.runs import Ranked


def run(topic="t", **scores):
    return [Ranked(topic, id, score) for id, score in scores.items()]


def scores(rows):
    return {row.id: row.score for row in rows}


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("min-max", [1, 1 / 3, 0]),
        ("max", [1, 0.5, 0.25]),
        ("rank", [1, 61 / 62, 61 / 63]),
        ("none", [8, 4, 2]),
    ],
)
def test_each_topic_is_scaled_by_itself(method, expected):
    scaled = fusion.normalise([*run(c=2, a=8, b=4), *run(a=3), *run("u", a=100)], method)
    assert [row.score for row in scaled["t"].values()] == pytest.approx(expected)


def test_the_weighted_sum():
    runs = [fusion.normalise(rows, "min-max") for rows in (run(a=30, b=20, c=10), run(c=-1, d=-2, a=-5))]
    fused = scores(fusion.fuse(runs, (0.4, 0.6)))
    assert list(fused) == ["c", "d", "a", "b"]
    assert fused == pytest.approx({"c": 0.6, "d": 0.45, "a": 0.4, "b": 0.2})
    assert list(scores(fusion.fuse(runs, (1, 0)))) == ["a", "b", "c"]
    assert list(scores(fusion.fuse(runs, (0.4, 0.6), k=1))) == ["c"]


def test_ids_meet_across_normal_forms_and_a_topic_may_be_in_one_run():
    rows = [Ranked("t", "e\u0301", 1)], [Ranked("t", "\u00e9", 1), Ranked("u", "a", 1)]
    fused = fusion.fuse([fusion.normalise(own, "min-max") for own in rows], (0.5, 0.5))
    assert list(fused) == [Ranked("t", "e\u0301", 1), Ranked("u", "a", 0.5)]


@pytest.mark.parametrize(("rows", "method"), [(run(a=1, b=-math.inf), "min-max"), (run(a=-1, b=-2), "max")])
def test_scores_that_a_method_cannot_scale(rows, method):
    with pytest.raises(ForteError, match="use --normalise"):
        fusion.normalise(rows, method)


def test_weights_are_completed_and_checked():
    assert fusion.complete_weights([], 4) == (0.25,) * 4
    assert fusion.complete_weights([0.3], 2) == (0.3, 0.7)
    assert fusion.complete_weights([2, 1], 2) == (2, 1)
    for given in ([1, 1, 1], [2], [0, 0], [math.nan, 1], [math.inf, 1]):
        with pytest.raises(ForteError, match="weights"):
            fusion.complete_weights(given, 2)


@pytest.mark.parametrize("runs", [2, 3, 7, 30])
def test_the_grid_stays_small_and_can_choose_one_run(runs):
    grid = fusion.weight_grid(runs)
    assert len(grid) <= 131 and (1, *[0] * (runs - 1)) in grid
    assert all(sum(weights) == pytest.approx(1) for weights in grid)


def test_a_topic_is_fused_with_weights_that_never_saw_its_judgments():
    # Each run is right on one topic, so weights from the other topic are always wrong.
    first = run("1", good=2, bad=1) + run("2", good=1, bad=2) + run("unjudged", a=1)
    second = run("1", good=1, bad=2) + run("2", good=2, bad=1)
    runs = [fusion.normalise(rows, "min-max") for rows in (first, second)]
    qrels = {topic: {"good": 4, "bad": 0} for topic in "12"}
    grid = [(0.9, 0.1), (0.1, 0.9)]
    fitted, weights = fusion.fit_weights(runs, qrels, "ntcir12", ["map_full"], 2, print, grid)
    assert weights == {"1": grid[1], "2": grid[0], "unjudged": fitted.weight}
    written = evaluate(fusion.fuse(runs, weights), qrels, "ntcir12").measures["map_full"]
    assert (fitted.in_sample, fitted.held_out, written) == (0.75, 0.5, 0.5)
