"""The command line: arguments in, library call, output out. Imports wait, so that `--help` is quick."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option
from typer.core import TyperCommand

from .errors import ForteError

if TYPE_CHECKING:
    from .encoders.training.corpus import Corpus as TrainingCorpus
    from .retriever.index import Index
    from .retriever.records import Occurrence

DEFAULT_INDEX = "forte-index"
_EXTRAS = dict.fromkeys(["torch", "onnx", "safetensors", "transformers", "apted"], "train") | dict.fromkeys(
    ["matplotlib", "sklearn"], "plot"
)

app = typer.Typer(
    help="Search for mathematics by formula.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Location = Annotated[
    str | None,
    Option(
        "--index",
        envvar="FORTE_INDEX",
        help=f"A folder, or http(s)://HOST:PORT/NAME.  [default: {DEFAULT_INDEX}]",
    ),
]
Device = Annotated[Literal["auto", "cpu", "cuda"], Option(help="Where the encoders run.")]
Weight = Annotated[float | None, Option(help="The dense share: 0 is paths alone, 1 is vectors alone.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Paths = Annotated[list[Path] | None, Argument(metavar="[SOURCE]...", help="Files or folders of formulas.")]
Corpus = Annotated[Literal["arqmath", "ntcir12", "sample"] | None, Option(help="The collection's layout.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="Fixes every random choice.")]
Autoencoder = Annotated[str, Option("--model", help="forte, a training folder or a model folder.")]
Beam = Annotated[int, Option(min=1, max=100, help="The beam's width; 1 is greedy search.")]
Protocol = Annotated[
    Literal["ntcir12", "arqmath"] | None, Option(help="Whose measures.  [default: from the topic ids]")
]
Jobs = Annotated[int | None, Option(min=1, help="Worker processes.  [default: one for each core]")]
Format = Annotated[Literal["trec", "arqmath"], Option(help="A TREC run, or an ARQMath submission.")]


class FormulaCommand(TyperCommand):
    """Takes `-x^2` for the formula, not for an unknown option."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        valued = {
            name for option in self.params if not getattr(option, "is_flag", True) for name in option.opts
        }
        for position, word in enumerate(args):
            if word == "--":
                break
            is_value = position > 0 and args[position - 1] in valued
            is_option = re.fullmatch(r"--[a-z][a-z-]+(=.*)?|-k\d*", word, re.DOTALL)
            if word.startswith("-") and not is_value and not is_option:
                args = [*args[:position], *args[position + 1 :], "--", word]
                break
        return super().parse_args(ctx, args)


def _version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("forte", version("forte-search"))
        raise typer.Exit


@app.callback()
def _forte(
    version: Annotated[
        bool, Option("--version", callback=_version, help="Print the version and exit.")
    ] = False,
) -> None:
    pass


@app.command()
def index(
    sources: Paths = None,
    corpus: Corpus = None,
    encoder: Annotated[
        list[str] | None,
        Option(help="forte, bert, bpit, a model folder, or none. May be repeated.  [default: forte]"),
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Build afresh, then swap out the old index.")] = False,
    location: Location = None,
    shards: Annotated[int | None, Option(min=1, help="For a new index on a server.  [default: 1]")] = None,
    replicas: Annotated[
        int | None, Option(min=0, help="Likewise.  [default: 1 if there is a node for it]")
    ] = None,
    device: Device = "auto",
    jobs: Jobs = None,
) -> None:
    """Add formulas to an index, making it if need be."""
    from . import console
    from .encoders.pool import usable_cores
    from .retriever.building import build
    from .retriever.sources import Sources
    from .retriever.stores.protocol import Layout

    if encoder and "none" in encoder and set(encoder) != {"none"}:
        raise ForteError("--encoder none cannot be given with another encoder")
    location = location or DEFAULT_INDEX
    found = Sources(sources or [], corpus)
    report = build(
        location,
        console.track_sources("Indexing", found),
        fingerprint=found.fingerprint(),
        encoders=[name for name in encoder if name != "none"] if encoder else None,
        layout=Layout(shards, replicas),
        replace=replace,
        on_skip=console.warn,
        device=device,
        jobs=jobs or usable_cores(),
    )
    counts = ", ".join(f"{count:,} {name}" for name, count in report._asdict().items())
    with _open(location) as built:
        totals = built.info()
    console.note(f"Rows: {counts}.")
    console.note(
        f"{totals.location} holds {totals.formulas:,} formulas in {totals.occurrences:,} occurrences."
    )


@app.command()
def delete(
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help="The ids of occurrences.")] = None,
    source: Annotated[
        list[str] | None, Option(help="Delete all that came from this file or folder. May be repeated.")
    ] = None,
    location: Location = None,
) -> None:
    """Remove occurrences from an index, by id or by source."""
    from . import console

    if not ids and not source:
        raise ForteError("nothing to delete; give ids, or --source")
    with _open(location) as opened:
        for name in sorted({*(ids or ())} - opened.get(ids or ()).keys()):
            console.warn(f"no occurrence has the id {name}")
        count = opened.delete(ids or (), sources=source or ())
    console.note(f"Deleted {count:,} occurrence{'s' * (count != 1)}.")


@app.command()
def upgrade(location: Location = None, device: Device = "auto", jobs: Jobs = None) -> None:
    """Rebuild an index from an older release, from the formulas that it stores."""
    from functools import partial

    from . import console
    from .encoders.pool import usable_cores
    from .retriever import building

    track = partial(console.track, "Upgrading")
    changed = building.upgrade(location or DEFAULT_INDEX, track, device, jobs or usable_cores())
    console.note("The index is upgraded." if changed else "The index is up to date.")


@app.command(cls=FormulaCommand)
def search(
    query: Annotated[str, Argument(help="A formula in LaTeX or MathML. ?a is a wildcard.")] = "",
    text: Annotated[str, Option(help="Words of the formula's name, title or surrounding text.")] = "",
    match: Annotated[
        list[str] | None, Option(help="Keep only exact, renamed, contains, part or similar. May be repeated.")
    ] = None,
    k: Annotated[int, Option("-k", help="How many formulas to list.")] = 10,
    weight: Weight = None,
    occurrences: Annotated[int, Option(help="How many occurrences of each formula the JSON lists.")] = 100,
    explain_query: Annotated[
        bool, Option("--explain-query", help="Print the request to the server, not the hits.")
    ] = False,
    as_json: AsJson = False,
    location: Location = None,
    device: Device = "auto",
) -> None:
    """Find a formula, its parts, and the formulas that contain or resemble it."""
    from . import console
    from .encoders.optree import parse_searchable

    warnings = parse_searchable(query).warnings if query.strip() or not text.strip() else []
    with _open(location, device, or_sample=True) as opened:
        if explain_query:
            return console.show_request(opened.explain_query(query, k, weight), as_json=as_json)
        hits = opened.search(query, k, weight, text=text, match=match or (), occurrences=occurrences)
    for warning in warnings:
        console.warn(warning)
    if as_json:
        words = {"text": text} if text else {}
        console.show_json({"query": query, **words, "hits": [console.hit_json(hit) for hit in hits]})
    elif hits:
        console.show_hits(hits)
    else:
        console.note("Nothing in the index matches.")


@app.command()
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
    from . import console
    from .eval.retrieval import run_topics
    from .eval.runs import write_run
    from .eval.topics import read_topics

    wanted = read_topics(topics)
    with _open(location, device) as opened:
        rows = run_topics(
            opened,
            console.track("Searching", wanted, len(wanted)),
            k=k,
            weight=weight,
            format=format,
            warn=console.warn,
        )
        count = write_run(output, rows, format=format, name=name)
    console.note(f"Wrote {count:,} rows for {len(wanted):,} topic{'s' * (len(wanted) != 1)} to {output}.")


@app.command("eval")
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
    from . import console
    from .eval.scoring import score_runs
    from .eval.significance import p_values

    def visual_ids(ids: Sequence[str]) -> dict[str, str]:
        with _open(location) as opened:
            return {name: row.visual_id for name, row in opened.get(ids).items() if row.visual_id}

    scored = score_runs(runs, qrels, protocol, format, visual_ids, console.warn)
    first, *others = scored
    tests = {name: p_values(scored[name], scored[first]) for name in others}
    console.show_evaluations(scored, tests, per_topic=per_topic, as_json=as_json)


@app.command()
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
    from . import console
    from .eval import tuning
    from .eval.measures import guess_protocol
    from .eval.qrels import read_qrels
    from .eval.topics import read_topics

    if plot:
        from .eval.figures import check_picture

        check_picture(plot)
    wanted, judgments = read_topics(topics), read_qrels(qrels)
    protocol = protocol or guess_protocol(judgments)
    weights = console.track("Tuning", tuning.WEIGHTS, len(tuning.WEIGHTS))
    with _open(location, device) as opened:
        fitted = tuning.tune(opened, wanted, judgments, protocol, measure or (), folds, console.warn, weights)
        console.show_tuning(fitted, as_json=as_json)
        if save:
            opened.set_weight(fitted.weight)
            console.note(f"The index's default weight is now {fitted.weight:g}.")
    if plot:
        tuning.draw_curve(fitted, plot)


@app.command(cls=FormulaCommand)
def parse(formula: Annotated[str, Argument(help="LaTeX or MathML.")], as_json: AsJson = False) -> None:
    """Draw a formula's operator tree."""
    from . import console
    from .encoders.optree import parse_searchable

    parsed = parse_searchable(formula)
    if as_json:
        console.show_json({"tree": parsed.tree.to_dict(), "latex": parsed.latex, "warnings": parsed.warnings})
        return
    console.show_tree(parsed.tree)
    for warning in parsed.warnings:
        console.warn(warning)


@app.command()
def info(
    verify: Annotated[bool, Option("--verify", help="Read everything, and check its checksums.")] = False,
    as_json: AsJson = False,
    location: Location = None,
) -> None:
    """Say what an index holds."""
    from . import console

    with _open(location) as opened:
        facts = opened.info()
        if verify:
            opened.verify()
            console.note("The index is sound.")
    if as_json:
        console.show_json(facts._asdict() | {"encoders": [encoder._asdict() for encoder in facts.encoders]})
    else:
        console.show_info(facts)


@app.command()
def train(
    model: Annotated[
        Literal["forte", "bert", "seq2seq"],
        Argument(metavar="MODEL", help="forte, bert, or the seq2seq baseline."),
    ],
    output: Annotated[Path, Option(help="The training folder. A run that it holds is resumed.")],
    sources: Paths = None,
    corpus: Corpus = None,
    preset: Annotated[
        Literal["shipped", "small", "paper"] | None, Option(help="Sizes and losses.  [default: shipped]")
    ] = None,
    steps: Annotated[int | None, Option(min=1, help="Batches to train on.  [default: the preset's]")] = None,
    retrieval: Annotated[
        bool | None, Option(help="Add the retrieval loss to the paper's.  [default: the preset's]")
    ] = None,
    positions: Annotated[
        Literal["binary", "onehot"] | None, Option(help="FORTE's tree positions.  [default: binary]")
    ] = None,
    start: Annotated[
        str | None,
        Option("--from", help="BERT's start: a Hub name, a folder, or scratch.  [default: the preset's]"),
    ] = None,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train an encoder on your formulas. Needs the `train` extra."""
    from . import console
    from .encoders.training import runs

    recipe = runs.choose_recipe(
        model, preset, steps=steps, retrieval=retrieval, positions=positions, start=start, seed=seed
    )
    runs.check(model, recipe, output, device)
    console.track_training(runs.train(model, recipe, _corpus(sources, corpus), output, device), recipe.steps)
    following = (
        f"reconstruct SOURCE --model {output}" if model == "seq2seq" else f"export {output} --output FOLDER"
    )
    console.note(f"Trained for {recipe.steps:,} steps. Next: forte {following}")


@app.command()
def export(
    source: Annotated[Path, Argument(metavar="FOLDER", help="A folder from `forte train`.")],
    output: Annotated[Path, Option(help="The model folder to write, for `forte index --encoder`.")],
) -> None:
    """Export a trained encoder to ONNX. Needs the `train` extra."""
    from . import console
    from .encoders.training import runs

    console.note(f"Exported the encoder as of step {runs.export(source, output):,} to {output}.")


@app.command()
def reconstruct(
    sources: Paths = None,
    corpus: Corpus = None,
    model: Autoencoder = "forte",
    beam: Beam = 10,
    min_nodes: Annotated[int, Option(min=1, help="Leave out smaller formulas.")] = 5,
    max_nodes: Annotated[int, Option(min=1, help="Leave out larger formulas.")] = 50,
    count: Annotated[int, Option("-n", min=1, help="How many held-out formulas to try.")] = 2000,
    as_json: AsJson = False,
    device: Device = "auto",
) -> None:
    """Measure how well FORTE rebuilds formulas that training holds out. Needs the `train` extra."""
    from . import console
    from .encoders.forte import reconstruction
    from .encoders.forte.training import load_model

    loaded = load_model(model, device)
    trees = reconstruction.choose(
        _corpus(sources, corpus, training=False).held_out, min_nodes, max_nodes, count
    )
    outcomes = console.track("Decoding", reconstruction.reconstruct(loaded, trees, beam), len(trees))
    console.show_reconstruction(len(trees), reconstruction.average(list(outcomes)), as_json=as_json)


@app.command()
def generate(
    count: Annotated[int, Option("-n", min=1, max=100_000, help="How many formulas.")] = 10,
    model: Autoencoder = "forte",
    beam: Beam = 10,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Decode random vectors to new formulas. Needs the `train` extra."""
    from . import console
    from .encoders.forte import generation
    from .encoders.forte.training import load_model

    formulas = generation.generate(load_model(model, device), count, seed, beam)
    for formula in formulas:
        print(console.visible(formula))
    if len(formulas) < count:
        console.warn(f"the model gave only {len(formulas):,} different formulas; it may need more training")


@app.command()
def plot(
    output: Annotated[Path, Option(help="The picture to write: .png, .svg or .pdf.")],
    sources: Paths = None,
    corpus: Corpus = None,
    encoder: Annotated[str, Option(help="forte, bert, bpit or a model folder.")] = "forte",
    count: Annotated[int, Option("-n", min=5, max=100_000, help="How many formulas to sample.")] = 3000,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Draw a t-SNE map of formulas' vectors. Needs the `plot` extra."""
    from . import console
    from .encoders.models import find_model
    from .eval.maps import draw_map

    drawn = draw_map(_good(sources, corpus), find_model(encoder), output, count, seed, device)
    console.note(f"Drew {drawn:,} formulas in {output}.")


def _corpus(paths: list[Path] | None, corpus: str | None, *, training: bool = True) -> "TrainingCorpus":
    from .encoders.training.corpus import Corpus as TrainingCorpus
    from .retriever.records import passage

    return TrainingCorpus(((row.formula, passage(row)) for row in _good(paths, corpus)), training=training)


def _good(paths: list[Path] | None, corpus: str | None) -> Iterator["Occurrence"]:
    from . import console
    from .retriever.records import BadRow
    from .retriever.sources import Sources

    for row in console.track_sources("Reading", Sources(paths or [], corpus)):
        if isinstance(row, BadRow):
            console.warn(row)
        else:
            yield row


def _open(
    location: str | None, device: str = "auto", *, or_sample: bool = False
) -> AbstractContextManager["Index"]:
    from . import console
    from .retriever.index import Index
    from .retriever.sample import sample_index
    from .retriever.stores import store_at

    if or_sample and location is None and not store_at(DEFAULT_INDEX).exists():
        console.note("No index is built here, so this searches the built-in sample.")
        return sample_index(device)
    return Index.open(DEFAULT_INDEX if location is None else location, device=device)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _refuse_stray_passwords(sys.argv[1:])
        app(prog_name="forte")
    except ModuleNotFoundError as error:
        if not (extra := _EXTRAS.get((error.name or "").split(".")[0])):
            raise
        _fail(
            f"{error.name} is not installed; install forte with its `{extra}` extra: pip install '.[{extra}]'"
        )
    except ForteError as error:
        _fail(error)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error)


def _refuse_stray_passwords(words: Sequence[str]) -> None:
    """Anywhere but after --index, such a URL would be repeated in a message about a file or an argument."""
    for before, word in zip(["", *words], words, strict=False):
        placed = before == "--index" or word.startswith("--index=")
        if not placed and re.match(r"(-[\w-]+=)?[A-Za-z]+://[^/\s]*:\S*@", word):
            raise ForteError("a URL with a password can only follow --index, or be in FORTE_INDEX")


def _fail(message: object) -> None:
    from . import console

    console.note(f"error: {message}")
    sys.exit(1)
