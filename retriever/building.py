"""What `forte index` does: add to an index, making or replacing it as needed."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing

from ..errors import ForteError
from . import indexing
from .records import BadRow, Occurrence, Report
from .settings import DEFAULT_ENCODERS, Location, check_versions, new_settings
from .stores import store_at
from .stores.protocol import DEFAULT_LAYOUT, Layout


def build(
    location: Location,
    rows: Iterable[Occurrence | BadRow],
    *,
    on_skip: Callable[[BadRow], None],
    encoders: Sequence[Location] | None = None,
    layout: Layout = DEFAULT_LAYOUT,
    replace: bool = False,
    device: str = "auto",
    jobs: int = 1,
) -> Report:
    """No good row at all is an error, so a mistaken command never replaces an index with nothing."""
    wanted = new_settings(DEFAULT_ENCODERS if encoders is None else encoders)
    with closing(store_at(location)) as store:
        with store.writer(wanted if replace or not store.exists() else None, layout) as writer:
            check_versions(writer.settings)
            held, asked = ({model.checksum for model in each.models} for each in (writer.settings, wanted))
            if encoders is not None and held != asked:
                raise ForteError(
                    f"{store.location} has other encoders; leave --encoder out, or add --replace"
                )
            report = indexing.add(writer, rows, on_skip, device, jobs)
            if not report.added + report.replaced + report.unchanged:
                raise ForteError("no formula could be read, so the index is left as it was")
        return report
