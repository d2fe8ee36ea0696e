"""What a build prints: its warnings, without a flood of them, and then what it did and did not read."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ..console import note, note_list, short_path, warn
from ..retriever.ingest.summary import Summary
from ..retriever.records import BadRow

_WARNINGS_OF_A_KIND, _KINDS_OF_WARNING = 20, 20  # that are printed
_LISTED_KINDS, _LISTED_DOCUMENTS, _LISTED_COMMANDS = 8, 3, 5
_PARTICULARS = re.compile(r"\d+|\\[A-Za-z@]+|\(.*\)|'.*'|\".*\"|`.*`|\S*/\S+")
_PANDOC = (".docx", ".odt", ".epub", ".org", ".typ")
# Files of these kinds may well hold formulas, so they are named first, with what to do about them.
_ADVICE = {
    (".pdf",): "convert PDFs to Markdown first, with marker (pip install marker-pdf), and index that",
    _PANDOC: "install forte with its `pandoc` extra to read them: pip install '.[pandoc]'",
}


class Warnings:
    """Prints skipped rows as they come. Unless `every` is set, a kind that keeps coming is only counted."""

    def __init__(self, *, every: bool) -> None:
        self._every = every
        self._printed: Counter[str] = Counter()
        self._withheld: Counter[str] = Counter()
        self._reasons: dict[str, str] = {}  # the first of each kind

    def __call__(self, row: BadRow) -> None:
        kind = _PARTICULARS.sub("", row.reason)
        if kind not in self._reasons and len(self._reasons) == _KINDS_OF_WARNING:
            kind = "other"
        else:
            self._reasons.setdefault(kind, row.reason)
        if self._every or self._printed[kind] < _WARNINGS_OF_A_KIND:
            self._printed[kind] += 1
            warn(row)
        else:
            self._withheld[kind] += 1

    def __enter__(self) -> "Warnings":
        return self

    def __exit__(self, *_: object) -> None:
        for kind, count in self._withheld.most_common():
            like = f'like "{self._reasons[kind]}"' if kind in self._reasons else "of other kinds"
            warn(f"{count:,} more {like}; --all-warnings lists them")


def show_summary(summary: Summary) -> None:
    """The counts of documents and rows, and then what was passed over or not understood."""
    if any(summary.documents):
        counts = summary.documents._asdict()
        note(f"Documents: {_counted({name: n for name, n in counts.items() if n or name != 'failed'})}.")
    note(f"Rows: {_counted(summary._asdict())}.")
    for line in (*_unread(summary.unread), *_without_formulas(summary.without_formulas)):
        note(line)
    if commands := summary.unknown_commands:
        shown = commands[:_LISTED_COMMANDS]
        which = f" (the commonest of {len(commands):,})" * (len(commands) > len(shown))
        note(f"Unknown commands, each kept as a symbol{which}:")
        note_list(
            (name, _some(rows, "row"), f"{short_path(source)}:{line}" if line else source)
            for name, rows, source, line in shown
        )


def _unread(files: Mapping[str, Sequence[str]]) -> Iterator[str]:
    rest = dict(files)
    for kinds, advice in _ADVICE.items():
        if advised := {kind: rest.pop(kind) for kind in kinds if kind in rest}:
            first = short_path(next(iter(advised.values()))[0])
            yield f"Not read: {_by_kind(advised)} (such as {first}); {advice}."
    if rest:
        yield f"Not read: {_by_kind(rest)}."


def _by_kind(files: Mapping[str, Sequence[str]]) -> str:
    counts = Counter({kind: len(paths) for kind, paths in files.items()}).most_common()
    listed = [f"{count:,} {kind or 'with no extension'}" for kind, count in counts[:_LISTED_KINDS]]
    if others := sum(count for _, count in counts[_LISTED_KINDS:]):
        listed.append(f"{others:,} of other kinds")
    return ", ".join(listed)


def _without_formulas(documents: Sequence[str]) -> Iterator[str]:
    if documents:
        names = ", ".join(map(short_path, documents[:_LISTED_DOCUMENTS]))
        more = f" and {len(documents) - _LISTED_DOCUMENTS:,} more" * (len(documents) > _LISTED_DOCUMENTS)
        yield f"No formula in {_some(len(documents), 'document')}: {names}{more}."


def _counted(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
