"""What the commands for evaluation and for models print."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from ..console import note, show_json, show_table

if TYPE_CHECKING:
    from ..encoders.forte.reconstruction import Example, Outcome
    from ..eval.scoring import Scored
    from ..eval.tuning import Tuning

_LONGEST_BAR = 40


def show_evaluations(runs: Sequence["Scored"], protocol: str, *, per_topic: bool, as_json: bool) -> None:
    if as_json:
        return show_json([_evaluation_json(run, protocol, per_topic) for run in runs])
    names, rows = list(runs[0].evaluation.measures), []
    for run in runs:
        topics = run.evaluation.per_topic if per_topic else {}
        means = "all" if per_topic else run.name, run.evaluation.measures
        for label, scores in (*topics.items(), means, ("p", run.p_values)):
            if scores:
                cells = (f"{scores[name]:.4f}" if name in scores else "" for name in names)
                rows.append([run.name, label, *cells])
    if per_topic:
        show_table(["run", "topic", *names], rows, numbers=range(2, 2 + len(names)), fit=False)
    else:
        header, *body = zip(["measure", *names], *(row[1:] for row in rows), strict=True)
        show_table(header, body, numbers=range(1, len(header)))
    if len(runs) > 1:
        note("p: a two-sided paired randomisation test against the first run.")


def _evaluation_json(run: "Scored", protocol: str, per_topic: bool) -> dict[str, Any]:
    fields = {
        "run": str(run.path),
        "name": run.name,
        "protocol": protocol,
        "measures": run.evaluation.measures,
        "p_values": run.p_values,
        "per_topic": per_topic and run.evaluation.per_topic,
    }
    return {name: value for name, value in fields.items() if value}


def show_tuning(
    tuning: "Tuning[float]", divided: "Tuning[tuple[float, ...]] | None", *, as_json: bool
) -> None:
    """`divided` has the shares of several vector fields, as fitted at the best weight."""
    if as_json:
        curve = [{"weight": weight, "score": score} for weight, score in tuning.curve.items()]
        shares = divided and {"shares": divided.weight, "shares_held_out": divided.held_out}
        return show_json(tuning._asdict() | {"curve": curve} | (shares or {}))
    _show_curve(tuning, ["weight"], lambda weight: [weight])
    if divided:
        print()
        _show_curve(divided, [f"share of field {field}" for field in range(len(divided.weight))], list)


def show_answer_tuning(tuning: "Tuning[tuple[float, ...]]", weight: float, *, as_json: bool) -> None:
    """`weight` is the index's, which is reported unless a text encoder's was fitted."""
    if not as_json:
        return _show_curve(tuning, ["formula share", "weight"][: len(tuning.weight)], list)

    def named(shares: tuple[float, ...]) -> dict[str, float]:
        return {"formula_share": shares[0], "weight": (*shares, weight)[1]}

    chosen = list(map(named, tuning.fold_weights))
    folds = {f"fold_{name}s": [point[name] for point in chosen] for name in named(tuning.weight)}
    curve = [named(shares) | {"score": score} for shares, score in tuning.curve.items()]
    return show_json(tuning._asdict() | named(tuning.weight) | folds | {"curve": curve})


def _show_curve(tuning: "Tuning[Any]", names: list[str], values: Callable[[Any], list[float]]) -> None:
    """A point of the curve has the `values` with these `names`."""
    low, high = min(tuning.curve.values()), max(tuning.curve.values())

    def bar(score: float) -> str:
        return "#" * (1 + round((_LONGEST_BAR - 1) * (score - low) / (high - low or 1)))

    rows = [
        [*(f"{value:.2f}" for value in values(point)), f"{score:.4f}", bar(score)]
        for point, score in tuning.curve.items()
    ]
    show_table([*names, "score", _objective(tuning)], rows, numbers=range(len(names) + 1))
    folds = ", ".join(" and ".join(f"{value:g}" for value in values(point)) for point in tuning.fold_weights)
    lines = {f"best {name}": f"{value:g}" for name, value in zip(names, values(tuning.weight), strict=True)}
    lines |= {
        "in sample": f"{tuning.in_sample:.4f}",
        "held out": f"{tuning.held_out:.4f} (the folds chose {folds})",
    }
    print("", *(f"{label:<{max(map(len, lines))}}  {text}" for label, text in lines.items()), sep="\n")


def note_fitted_weights(tuning: "Tuning[tuple[float, ...]]") -> None:
    """These go to standard error, since the fused run may be going to standard output."""
    points = tuning.weight, *tuning.fold_weights
    best, *folds = (":".join(f"{weight:.3g}" for weight in point) for point in points)
    note(
        f"Fitted to {_objective(tuning)}: the best weights are {best}, with {tuning.in_sample:.4f} in sample."
    )
    note(f"The run has each fold's weights ({', '.join(folds)}), and scores {tuning.held_out:.4f} held out.")


def _objective(tuning: "Tuning[Any]") -> str:
    return f"{' and '.join(tuning.measures)}, {tuning.topics} topics"


def show_reconstruction(
    formulas: int, mean: "Outcome", examples: Sequence["Example"], *, as_json: bool
) -> None:
    if as_json:
        shown = {"examples": [example._asdict() for example in examples]} if examples else {}
        return show_json({"formulas": formulas, **mean._asdict(), **shown})
    if examples:
        rows = [[row.input, row.output or "(no tree)", "yes" if row.right else "no"] for row in examples]
        show_table(["input", "output", "right"], rows, numbers=())
        print()
    shares = ("-" if share is None else f"{share:.1%}" for share in mean[:3])
    return show_table(
        ["formulas", "ACC-1", "ACC-5", "ACC-1 strict", "TED-struct", "TED-full"],
        [[f"{formulas:,}", *shares, f"{mean.ted_struct:.3f}", f"{mean.ted_full:.3f}"]],
        numbers=range(6),
    )
