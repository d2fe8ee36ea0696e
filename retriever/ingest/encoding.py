"""The second step of a write: give the formulas of each batch their fields, and its texts their vectors."""

import hashlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ...encoders import pool
from ...encoders.fields import Fields, Vector
from ...encoders.texts import DocumentEncoder
from ..ranking.candidates import Candidates
from ..records import BadRow, Occurrence, UnknownCommand, fault_of, refusal_of
from ..stores.batches import Row
from ..stores.documents import Encoded
from ..stores.protocol import Settings
from .batches import Batch, Change, Part
from .spellings import SpellingCache

# Batches that are read ahead, so that the workers have enough to do while a commit or a merge is made.
_PENDING, _PENDING_A_JOB = 50, 6
_PENDING_CHARACTERS = 50_000_000  # in the batches that wait for a worker, however many workers there are
_MOST_COMMANDS = 100_000  # different unknown ones that are counted, which bounds memory
_KEPT = "it is kept, but only its id or its words will find it"

_Results = dict[str, Fields | str]  # each spelling's fields, or the reason that it has none


class _Pending(NamedTuple):
    """A batch whose formulas and texts are being encoded."""

    batch: Batch
    cached: dict[str, Fields]
    borrowed: dict[str, _Results]  # where an earlier batch will leave each spelling that it has too
    spellings: list[str]  # all the others
    encoded: Callable[[], pool.Encoded]  # waits for their fields
    results: _Results  # gets those fields when the batch is finished
    vectors: Callable[[], list[Vector | None]]  # waits for the vector of each document's text


class BatchEncoder:
    """Encodes each spelling once.

    `fetch` reads formulas back from the index. With `keeps_refused`, a formula that has no tree is kept.
    """

    def __init__(
        self,
        settings: Settings,
        device: str,
        jobs: int,
        fetch: Callable[[Sequence[int]], Candidates],
        *,
        keeps_refused: bool,
    ) -> None:
        self._keeps_refused = keeps_refused
        self._text_model, self._device, self._jobs = settings.text_model, device, jobs
        self._text_encoder: DocumentEncoder | None = None  # opened for the first text
        self._pool = pool.EncoderPool(settings.models, device, jobs)
        self._cache = SpellingCache(fetch)
        self._encoding: dict[str, _Results] = {}  # the spellings of the pending batches
        self._commands: Counter[str] = Counter()
        self._first_places: dict[str, tuple[str, int]] = {}  # of each command

    def parts(self, batches: Iterable[Batch]) -> Iterator[Part]:
        """The batches in their order. The next ones are read while workers encode the earlier ones."""
        pending: deque[_Pending] = deque()
        most = 2 if self._jobs == 1 else _PENDING + _PENDING_A_JOB * self._jobs
        for batch in batches:
            pending.append(self._submit(batch))
            while (
                len(pending) > most or sum(entry.batch.characters for entry in pending) > _PENDING_CHARACTERS
            ):
                yield self._finish(pending.popleft())
        while pending:
            yield self._finish(pending.popleft())

    def unknown_commands(self) -> list[UnknownCommand]:
        """Those of the rows so far, commonest first."""
        return [
            UnknownCommand(name, n, *self._first_places[name]) for name, n in self._commands.most_common()
        ]

    def close(self) -> None:
        try:
            if self._text_encoder is not None:
                self._text_encoder.close()
        finally:  # Ctrl-C may come while the threads finish.
            self._pool.close()

    def _submit(self, batch: Batch) -> _Pending:
        rows = chain(batch.rows, *(change.document.occurrences for change in batch.changes))
        spellings = dict.fromkeys(row.formula for row in rows)
        cached = self._cache.among(spellings)
        borrowed = {text: self._encoding[text] for text in spellings if text in self._encoding}
        new, results = [text for text in spellings if text not in cached and text not in borrowed], _Results()
        self._encoding.update(dict.fromkeys(new, results))
        encoded, vectors = self._pool.submit(new), self._submit_texts(batch.changes)
        return _Pending(batch, cached, borrowed, new, encoded, results, vectors)

    def _finish(self, pending: _Pending) -> Part:
        batch, results = pending.batch, pending.results
        results.update(zip(pending.spellings, pending.encoded(), strict=True))
        self._cache.update((text, fields) for text, fields in results.items() if isinstance(fields, Fields))
        for spelling in pending.spellings:
            del self._encoding[spelling]
        encoded = results | pending.cached | {text: lender[text] for text, lender in pending.borrowed.items()}
        documents, faults = [], list[BadRow]()
        for (document, *_), vector in zip(batch.changes, pending.vectors(), strict=True):
            rows = self._with_fields(document.occurrences, encoded, faults, fault_of)
            count = document.formula_count or len(rows)  # An upgrade gives the occurrences later.
            documents.append(Encoded(document._replace(occurrences=(), formula_count=count), rows, vector))
        return Part(batch, self._with_fields(batch.rows, encoded, faults, refusal_of), documents, faults)

    def _with_fields(
        self,
        rows: Iterable[Occurrence],
        encoded: _Results,
        faults: list[BadRow],
        refuse: Callable[[Occurrence, str], BadRow],
    ) -> list[Row]:
        good = []
        for row in rows:
            fields = encoded[row.formula]
            if isinstance(fields, Fields):
                for name in fields.unknown:
                    if name in self._commands or len(self._commands) < _MOST_COMMANDS:
                        self._first_places.setdefault(name, (row.source or row.id, row.line))
                        self._commands[name] += 1
                good.append((row, fields))
            elif self._keeps_refused:
                faults.append(fault_of(row, f"{fields}; {_KEPT}"))
                good.append((row, self._stand_in(row.formula)))
            else:
                faults.append(refuse(row, fields))
        return good

    def _submit_texts(self, changes: list[Change]) -> Callable[[], list[Vector | None]]:
        """Start on the texts that have no stored vector. Calling the result waits for every change's vector.

        That is None if the index has no text encoder, or if the encoder finds nothing to read.
        """
        new = [change.document for change in changes if change.vector is None]
        if not new or self._text_model is None:
            return lambda: [change.vector for change in changes]
        if self._text_encoder is None:
            self._text_encoder = DocumentEncoder(self._text_model, self._device, self._jobs)
        encoded = self._text_encoder.submit(
            [f"{document.title}\n{document.text}".strip() for document in new]
        )

        def wait() -> list[Vector | None]:
            made = iter(encoded())
            vectors = [next(made) if change.vector is None else change.vector for change in changes]
            return [vector if vector.any() else None for vector in vectors]

        return wait

    def _stand_in(self, spelling: str) -> Fields:
        """Fields for a formula that has no tree: those of a symbol that is made from its spelling."""
        digest = hashlib.blake2b(spelling.encode(), digest_size=8).digest()
        name = "".join(chr(ord("a") + byte % 26) for byte in digest)
        [fields] = self._pool.submit([rf"\text{{unreadable{name}}}"])()
        assert isinstance(fields, Fields)
        return fields
