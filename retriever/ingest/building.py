"""What `forte index` and `forte upgrade` do: add to an index, making or replacing it as needed."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import partial

from ...encoders.optree import TREE_VERSION
from ...encoders.paths import TERMS_VERSION
from ...errors import ForteError
from ..records import BadRow, Occurrence, Report
from ..sources import Sources
from ..stores import store_at
from ..stores.protocol import DEFAULT_LAYOUT, Layout, Settings
from ..stores.settings import DEFAULT_ENCODERS, Location, check_versions, is_outdated, new_settings
from . import indexing
from .following import Changes, follow


def build(
    location: Location,
    rows: Iterable[Occurrence | BadRow],
    *,
    on_skip: Callable[[BadRow], None],
    encoders: Sequence[Location] | None = None,
    layout: Layout = DEFAULT_LAYOUT,
    replace: bool = False,
    sources: Sources | None = None,
    device: str = "auto",
    jobs: int = 1,
) -> tuple[Report, Changes]:
    """No good row at all is an error, so a mistaken command never replaces an index with nothing.

    If the rows are those of `sources`, its documents are followed, and an interrupted replacement resumes.
    """
    wanted = new_settings(DEFAULT_ENCODERS if encoders is None else encoders)
    job = _job(sources.fingerprint(), wanted, layout) if sources else ""
    with closing(store_at(location)) as store:
        with store.writer(wanted if replace or not store.exists() else None, layout, job) as writer:
            check_versions(writer.settings)
            held, asked = ({model.checksum for model in each.models} for each in (writer.settings, wanted))
            if encoders is not None and held != asked:
                raise ForteError(
                    f"{store.location} has other encoders; leave --encoder out, or add --replace"
                )
            add, known = partial(indexing.add, writer, rows, on_skip, device, jobs), bool(writer.stamps())
            report, changes = follow(writer, sources, add) if sources else (add(), Changes())
            if not report.added + report.replaced + report.unchanged and not (known and any(changes)):
                raise ForteError("no formula could be read, so the index is left as it was")
        return report, changes


def upgrade(
    location: Location,
    track: Callable[[Iterable[Occurrence], int], Iterable[Occurrence]],
    device: str = "auto",
    jobs: int = 1,
) -> bool:
    """Build an older index's trees and terms again from its stored formulas. False if it is up to date."""

    def refuse(row: BadRow) -> None:
        raise ForteError(f"{row}; the index is left as it was, so delete that occurrence and try again")

    with closing(store_at(location)) as store:
        with store.snapshot() as snapshot:
            settings, layout = snapshot.settings, snapshot.layout
        if not is_outdated(settings):
            return False
        # The rows are read only once this is the one writer, so none that was added meanwhile is lost.
        fresh = settings._replace(tree_version=TREE_VERSION, terms_version=TERMS_VERSION)
        with store.writer(fresh, layout) as writer, store.snapshot() as snapshot:
            indexing.add(writer, track(snapshot.scan(), snapshot.totals().occurrences), refuse, device, jobs)
            writer.stamp(snapshot.stamps())
    return True


def _job(fingerprint: str, settings: Settings, layout: Layout) -> str:
    described = fingerprint, [model.checksum for model in settings.models], settings[1:], layout
    return hashlib.sha256(repr(described).encode()).hexdigest()
