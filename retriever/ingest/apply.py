"""Carry out a plan: compare its feed with the index, encode what differs, and commit that."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from ...errors import ForteError
from ..records import BadRow, Report
from ..stores.protocol import Store
from ..stores.settings import check_versions
from .commit import commit_edit, commit_part
from .comparison import Comparison
from .encoding import BatchEncoder
from .plan import Plan

OnSkip = Callable[[BadRow], object]
OnProgress = Callable[[float, int], object]  # with the share of the input that is done, and the rows so far


class WriteOptions(NamedTuple):
    on_skip: OnSkip
    on_progress: OnProgress | None = None
    device: str = "auto"
    jobs: int = 1


class NothingRead(ForteError):
    """An index was to be made or replaced, and there was no good row to put in it."""

    def __init__(self, summary: Report) -> None:
        super().__init__(summary)
        self.summary = summary

    def __str__(self) -> str:
        return "no formula could be read, so the index is left as it was"


def apply(plan: Plan, store: Store, options: WriteOptions) -> Report:
    """Write what `plan` says to `store`. An error keeps what was committed, and never swaps an index out."""
    with store.writer(plan.fresh, plan.layout, plan.job, replace=plan.replace) as writer:
        check_versions(writer.settings)
        comparison = Comparison(plan.feed, writer, options.on_skip)
        encoder = BatchEncoder(
            writer.settings, options.device, options.jobs, writer.fetch, keeps_refused=plan.feed.keeps_refused
        )
        with closing(encoder):
            commit_edit(writer, comparison.opening)
            for part in encoder.parts(comparison.batches()):
                commit_part(writer, part)
                comparison.committed(part)
                if options.on_progress:
                    options.on_progress(*part.batch.progress)
        report = replace(comparison.report(writer.replaced()), unknown_commands=encoder.unknown_commands())
        for edit in comparison.closing():
            commit_edit(writer, edit)
        plan.feed.check()
        if plan.needs_rows and not report.good_rows:
            raise NothingRead(report)
    return report
