"""Fit the fusion weight to judgments, and estimate by cross-validation how it does on other topics."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from ..errors import ForteError
from ..retriever.index import Index
from .lines import canonical
from .measures import DEPTH, ProtocolName, evaluate, measure_names
from .qrels import Qrels
from .retrieval import run_topics
from .topics import Topic

WEIGHTS = tuple(step / 20 for step in (0, 1, 2, 3, 4, 5, 6, 8, 10, 12, 14, 16, 18, 20))
DEFAULT_MEASURES = {"ntcir12": ("bpref_full", "bpref_partial"), "arqmath": ("ndcg_prime",)}

# Each topic's score at each weight. The topics are in one order throughout.
Sweep = Mapping[float, Sequence[float]]


class Tuning(NamedTuple):
    measures: tuple[str, ...]  # whose mean is the score
    topics: int
    weight: float  # the best on all topics
    in_sample: float
    held_out: float  # with each fold scored at the weight that was best on the others
    fold_weights: list[float]
    curve: dict[float, float]


def tune(
    index: Index,
    topics: Sequence[Topic],
    qrels: Qrels,
    protocol: ProtocolName,
    measures: Sequence[str],
    folds: int,
    warn: Callable[[str], None],
    weights: Iterable[float] = WEIGHTS,
) -> Tuning:
    """Topics with no judgments, and judgments with no topic, are left out."""
    measures = tuple(measures or DEFAULT_MEASURES[protocol])
    for name in {*measures} - {*measure_names(protocol)}:
        raise ForteError(
            f"{protocol} has no measure {name}; choose from {', '.join(measure_names(protocol))}"
        )
    info = index.info()
    if not info.encoders:
        raise ForteError("this index has no vectors, so there is no weight to tune")
    known = {canonical(topic): grades for topic, grades in qrels.items()}
    judged = {topic: known[canonical(topic.id)] for topic in topics if canonical(topic.id) in known}
    if len(judged) < folds:
        raise ForteError(f"{len(judged)} of the topics have judgments, which is too few for {folds} folds")
    sweep, warnings = {}, list[str]()
    for weight in weights:
        rows = run_topics(index, judged, k=DEPTH, weight=weight, format="trec", warn=warnings.append)
        per_topic = evaluate(rows, {topic.id: grades for topic, grades in judged.items()}, protocol).per_topic
        sweep[weight] = [fmean(scores[name] for name in measures) for scores in per_topic.values()]
    for warning in dict.fromkeys(warnings):
        warn(warning)
    curve = {weight: fmean(scores) for weight, scores in sweep.items()}
    best, chosen = best_weight(curve, info.weight), fold_weights([sweep], folds, info.weight)
    return Tuning(measures, len(judged), best, curve[best], held_out(sweep, chosen), chosen, curve)


def best_weight(curve: Mapping[float, float], current: float) -> float:
    """Among equals, the nearest to the weight in use."""
    return max(curve, key=lambda weight: (round(curve[weight], 9), -abs(weight - current)))


def fold_weights(sweeps: Sequence[Sweep], folds: int, current: float) -> list[float]:
    """For each fold, the best weight on the other folds of all the sweeps. Topics are dealt in turn."""

    def fitness(weight: float, fold: int) -> float:
        return fmean(
            fmean(score for topic, score in enumerate(sweep[weight]) if topic % folds != fold)
            for sweep in sweeps
        )

    return [
        best_weight({weight: fitness(weight, fold) for weight in sweeps[0]}, current) for fold in range(folds)
    ]


def held_out(sweep: Sweep, chosen: Sequence[float]) -> float:
    return fmean(sweep[chosen[topic % len(chosen)]][topic] for topic in range(len(sweep[chosen[0]])))


def draw_curve(tuning: Tuning, path: Path) -> None:
    from .figures import new_figure

    with new_figure(path, 6.5, 4) as figure:
        axes = figure.subplots()
        axes.plot(list(tuning.curve), list(tuning.curve.values()), marker="o", label="all topics")
        axes.plot([tuning.weight], [tuning.in_sample], "*", markersize=16, label=f"best: {tuning.weight:g}")
        axes.axhline(tuning.held_out, linestyle="--", color="grey", label="held out")
        axes.set(xlabel="weight of the vectors", ylabel=" and ".join(tuning.measures))
        axes.legend(frameon=False)
