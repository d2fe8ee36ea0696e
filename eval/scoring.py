"""Score run files against a file of judgments."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ..errors import ForteError
from .measures import Evaluation, ProtocolName, evaluate, guess_protocol
from .qrels import read_qrels
from .runs import RunFormat, read_run, to_visual_ids


def score_runs(
    runs: Sequence[Path],
    qrels: Path,
    protocol: ProtocolName | None,
    format: RunFormat,
    visual_ids: Callable[[Sequence[str]], Mapping[str, str]],
    warn: Callable[[str], None],
) -> dict[str, Evaluation]:
    """Each run's measures, under its path. Only a submission needs `visual_ids`."""
    judgments = read_qrels(qrels)
    scored = {}
    for run in runs:
        rows = read_run(run, format)
        if format == "arqmath":
            rows, warnings = to_visual_ids(rows, visual_ids)
            for warning in warnings:
                warn(f"{run}: {warning}")
        try:
            scored[str(run)] = evaluation = evaluate(rows, judgments, protocol or guess_protocol(judgments))
        except ForteError as error:
            raise ForteError(f"{run}: {error}") from error
        for warning in evaluation.warnings:
            warn(f"{run}: {warning}")
    return scored
