import pytest

from forte import ForteError, Index
from forte.eval import tuning
from forte.eval.measures import Evaluation
from forte.eval.runs import Ranked
from forte.eval.significance import p_values
from forte.eval.topics import Topic


def test_a_fold_never_chooses_its_own_weight():
    # Each weight is best on one fold, so a fold that saw itself would score 1.
    sweep = {0.0: [1, 0, 1, 0], 1.0: [0, 1, 0, 1]}
    chosen = tuning.fold_weights([sweep], 2, current=0)
    assert (chosen, tuning.held_out(sweep, chosen)) == ([1.0, 0.0], 0)


def test_a_flat_curve_keeps_the_weight_in_use():
    assert tuning.best_weight({0: 0.5, 0.2: 0.5, 1: 0.5}, current=0.25) == 0.2


def test_tuning_finds_that_only_vectors_reach_the_answers(tmp_path):
    topics = [Topic("1", "x"), Topic("2", "y"), Topic("unjudged", "z")]
    qrels = {name: {"wanted": 4} for name in ("1", "2", "absent")}
    with Index.create(tmp_path) as index:
        index.add([("wanted", r"\frac12"), ("x", "x"), ("y", "y")])
        qrels = {name: grades | {"x": -1, "y": -1, "z": 0} for name, grades in qrels.items()}
        index.add([("z", r"\int_0^1\sqrt{x+y}\,dx")])
        fitted = tuning.tune(index, topics, qrels, "ntcir12", ["map_full"], 2, print, weights=[0, 1])
        assert (fitted.topics, fitted.weight, fitted.curve[0]) == (2, 1, 0) and fitted.held_out > 0
        with pytest.raises(ForteError, match="too few for 3 folds"):
            tuning.tune(index, topics, qrels, "ntcir12", [], 3, print)
        with pytest.raises(ForteError, match="no measure ndcg_prime"):
            tuning.tune(index, topics, qrels, "ntcir12", ["ndcg_prime"], 2, print)


def test_several_fields_divide_the_weight_by_stored_shares(new_location):
    with Index.create(new_location(), encoders=["forte", "bpit"]) as index:
        index.add([("a", "x^2+y"), ("b", r"\sin x+y"), ("c", "y+x^3")])
        alone = [index.ablated(vector_field=field).score("x^2+z", ["y+x^3"], 1)[0] for field in (0, 1)]
        index.set_weight(1, [0.1, 0.3])
        index.set_weight(1)
        assert index.score("x^2+z", ["y+x^3"]) == [pytest.approx(0.25 * alone[0] + 0.75 * alone[1])]
        with pytest.raises(ForteError, match="each of the 2 vector fields"):
            index.set_weight(1, [1])
        # Only the second field ranks the same symbols above the same shape.
        index.add([("shape", r"\frac{a+b}{c}"), ("symbols", "x/y+z")])
        topics = [Topic(name, r"\frac{x+y}{z}") for name in "12"]
        qrels = {name: {"shape": 0, "symbols": 4} for name in "12"}
        fitted = tuning.tune_shares(index, topics, qrels, "ntcir12", [], 2, weight=1)
        assert (fitted.curve[1, 0], fitted.curve[0, 1], fitted.held_out) == (0, 1, 1)


def evaluation(scores):
    return Evaluation({"map": 0, "judged": 0}, {str(at): {"map": one} for at, one in enumerate(scores)}, [])


@pytest.mark.parametrize(
    ("scores", "expected"), [([0.6] * 6, 2 / 64), ([0.5] * 6, 1), ([0.6, 0.4] * 3, 1), ([0.9], 1)]
)
def test_the_randomisation_test_counts_the_signs_as_extreme(scores, expected):
    assert p_values(evaluation(scores), evaluation([0.5] * len(scores))) == {"map": pytest.approx(expected)}


def test_the_harmonic_mean_is_tested_as_it_is_reported():
    def run(pairs):
        names = ["bpref_full", "bpref_partial", "bpref_harmonic"]
        per_topic = {str(at): dict(zip(names, [*pair, 0], strict=True)) for at, pair in enumerate(pairs)}
        return Evaluation(dict.fromkeys(names, 0), per_topic, [])

    # No topic has both bprefs, so a mean of the topics' harmonic means would see no difference.
    better, worse = run([(1, 0), (0, 1)] * 3), run([(0.5, 0), (0, 0.5)] * 3)
    assert p_values(better, worse) == pytest.approx(
        {"bpref_full": 2 / 8, "bpref_partial": 2 / 8, "bpref_harmonic": 2 / 64}
    )


def test_tuning_warns_when_almost_nothing_is_judged():
    qrels = {topic: {str(id): 2 for id in range(99, 199)} for topic in ("B.1", "B.2")}
    rows, warnings = [Ranked(topic, str(id), id) for topic in qrels for id in range(100)], []
    tuning.cross_validate(lambda weight: rows, [0.0, 1.0], 0.0, qrels, "arqmath", [], 2, warnings.append)
    (warning,) = warnings
    assert "almost nothing in the run is judged" in warning and "visual ids" in warning
