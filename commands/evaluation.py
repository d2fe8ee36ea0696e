"""Commands for topics, runs and judgments."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from .options import AsJson, Device, Location, Weight, open_index

Protocol = Annotated[
    Literal["ntcir12", "arqmath"] | None, Option(help="Whose measures.  [default: from the topic ids]")
]
Format = Annotated[Literal["trec", "arqmath"], Option(help="A TREC run, or an ARQMath submission.")]


def run(
    topics: Annotated[Path, Argument(help="NTCIR-12 or ARQMath topics, or id<TAB>latex lines.")],
    output: Annotated[Path, Option(help="The run file to write.")],
    format: Format = "trec",
    weight: Weight = None,
    k: Annotated[int, Option("-k", help="Rows for each topic.")] = 1000,
    name: Annotated[str, Option(help="The run's name, in its last column.")] = "forte",
    location: Location = None,
    device: Device = "auto",
) -> None:
    """Search for every topic in a file, and write a run."""
    from .. import console, progress
    from ..eval.retrieval import run_topics
    from ..eval.runs import write_run
    from ..eval.topics import read_topics

    wanted = read_topics(topics)
    with open_index(location, device) as opened:
        rows = run_topics(
            opened,
            progress.track("Searching", wanted, len(wanted)),
            k=k,
            weight=weight,
            format=format,
            warn=console.warn,
        )
        count = write_run(output, rows, format=format, name=name)
    console.note(f"Wrote {count:,} rows for {len(wanted):,} topic{'s' * (len(wanted) != 1)} to {output}.")


def evaluate(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run files.")],
    qrels: Annotated[Path, Option(help="The relevance judgments.")],
    protocol: Protocol = None,
    format: Format = "trec",
    per_topic: Annotated[bool, Option("--per-topic", help="Give each topic's measures too.")] = False,
    as_json: AsJson = False,
    location: Location = None,
) -> None:
    """Score runs against relevance judgments, and test each against the first."""
    from .. import console
    from ..eval.scoring import score_runs
    from ..eval.significance import p_values

    def visual_ids(ids: Sequence[str]) -> dict[str, str]:
        with open_index(location) as opened:
            return {name: row.visual_id for name, row in opened.get(ids).items() if row.visual_id}

    scored = score_runs(runs, qrels, protocol, format, visual_ids, console.warn)
    first, *others = scored
    tests = {name: p_values(scored[name], scored[first]) for name in others}
    console.show_evaluations(scored, tests, per_topic=per_topic, as_json=as_json)


def tune(
    topics: Annotated[Path, Argument(help="NTCIR-12 or ARQMath topics, or id<TAB>latex lines.")],
    qrels: Annotated[Path, Option(help="The relevance judgments.")],
    protocol: Protocol = None,
    measure: Annotated[
        list[str] | None, Option(help="What to maximise. May be repeated.  [default: both bprefs, or nDCG']")
    ] = None,
    folds: Annotated[int, Option(min=2, help="For cross-validation.")] = 5,
    plot: Annotated[Path | None, Option(help="Draw the curve here too. Needs the `plot` extra.")] = None,
    save: Annotated[bool, Option("--save", help="Make the best weight the index's default.")] = False,
    as_json: AsJson = False,
    location: Location = None,
    device: Device = "auto",
) -> None:
    """Fit the fusion weight to topics and judgments."""
    from .. import console, progress
    from ..eval import tuning
    from ..eval.measures import guess_protocol
    from ..eval.qrels import read_qrels
    from ..eval.topics import read_topics

    if plot:
        from ..eval.figures import check_picture

        check_picture(plot)
    wanted, judgments = read_topics(topics), read_qrels(qrels)
    protocol = protocol or guess_protocol(judgments)
    weights = progress.track("Tuning", tuning.WEIGHTS, len(tuning.WEIGHTS))
    with open_index(location, device) as opened:
        fitted = tuning.tune(opened, wanted, judgments, protocol, measure or (), folds, console.warn, weights)
        console.show_tuning(fitted, as_json=as_json)
        if save:
            opened.set_weight(fitted.weight)
            console.note(f"The index's default weight is now {fitted.weight:g}.")
    if plot:
        tuning.draw_curve(fitted, plot)
