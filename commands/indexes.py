"""Commands that make, change and describe an index."""

from typing import Annotated

from typer import Argument, Option

from ..errors import ForteError
from .options import DEFAULT_INDEX, AsJson, Corpus, Device, Location, Paths, open_index

Jobs = Annotated[int | None, Option(min=1, help="Worker processes.  [default: one for each core]")]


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
    from .. import console, progress
    from ..encoders.pool import usable_cores
    from ..retriever.ingest.building import build
    from ..retriever.sources import Sources
    from ..retriever.stores.protocol import Layout

    if encoder and "none" in encoder and set(encoder) != {"none"}:
        raise ForteError("--encoder none cannot be given with another encoder")
    location = location or DEFAULT_INDEX
    found = Sources(sources or [], corpus)
    report, changes = build(
        location,
        progress.track_sources("Indexing", found),
        sources=found,
        encoders=[name for name in encoder if name != "none"] if encoder else None,
        layout=Layout(shards, replicas),
        replace=replace,
        on_skip=console.warn,
        device=device,
        jobs=jobs or usable_cores(),
    )
    counts = ", ".join(f"{count:,} {name}" for name, count in report._asdict().items())
    with open_index(location) as built:
        totals = built.info()
    if any(changes):
        console.note(
            f"Documents: {', '.join(f'{count:,} {name}' for name, count in changes._asdict().items())}."
        )
    console.note(f"Rows: {counts}.")
    console.note(
        f"{totals.location} holds {totals.formulas:,} formulas in {totals.occurrences:,} occurrences."
    )


def delete(
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help="The ids of occurrences.")] = None,
    source: Annotated[
        list[str] | None, Option(help="Delete all that came from this file or folder. May be repeated.")
    ] = None,
    location: Location = None,
) -> None:
    """Remove occurrences from an index, by id or by source."""
    from .. import console

    if not ids and not source:
        raise ForteError("nothing to delete; give ids, or --source")
    with open_index(location) as opened:
        for name in sorted({*(ids or ())} - opened.get(ids or ()).keys()):
            console.warn(f"no occurrence has the id {name}")
        count = opened.delete(ids or (), sources=source or ())
    console.note(f"Deleted {count:,} occurrence{'s' * (count != 1)}.")


def upgrade(location: Location = None, device: Device = "auto", jobs: Jobs = None) -> None:
    """Rebuild an index from an older release, from the formulas that it stores."""
    from functools import partial

    from .. import console, progress
    from ..encoders.pool import usable_cores
    from ..retriever.ingest import building

    track = partial(progress.track, "Upgrading")
    changed = building.upgrade(location or DEFAULT_INDEX, track, device, jobs or usable_cores())
    console.note("The index is upgraded." if changed else "The index is up to date.")


def info(
    verify: Annotated[bool, Option("--verify", help="Read everything, and check its checksums.")] = False,
    as_json: AsJson = False,
    location: Location = None,
) -> None:
    """Say what an index holds."""
    from .. import console

    with open_index(location) as opened:
        facts = opened.info()
        if verify:
            opened.verify()
            console.note("The index is sound.")
    if as_json:
        console.show_json(facts._asdict() | {"encoders": [encoder._asdict() for encoder in facts.encoders]})
    else:
        console.show_info(facts)
