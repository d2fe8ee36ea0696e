"""Encode batches of formulas in worker processes, since parsing holds the interpreter's lock."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from multiprocessing import get_context, parent_process
from pathlib import Path
from threading import Thread, current_thread, main_thread
from typing import TypeVar

from ..errors import ForteError
from .fields import FieldEncoder, Fields, Prepared
from .models import Model, read_model

# Starting the workers takes about as long as encoding this many formulas.
_WORTH_WORKERS = 2000
_NICENESS = 10  # of the workers, so that the one process that feeds them all never waits for a core

T = TypeVar("T")
Encoded = list[Fields | str]


class EncoderPool:
    """Encodes with `models` on `device`, in `jobs` processes once there is enough work to pay for them."""

    def __init__(self, models: Sequence[Model], device: str, jobs: int) -> None:
        self._local = FieldEncoder(models, device, threads=jobs)
        self._folders = tuple(model.folder for model in models)
        self._jobs = jobs
        self._seen = 0
        self._workers: ProcessPoolExecutor | None = None

    def submit(self, texts: list[str]) -> Callable[[], Encoded]:
        """Start on `texts`. Calling the result waits for each one's fields, or the reason it has none."""
        self._seen += len(texts)
        if self._jobs == 1 or self._seen <= _WORTH_WORKERS or not texts:
            return partial(self._local.encode_texts, texts)
        if self._workers is None:
            self._workers = ProcessPoolExecutor(self._jobs, get_context("spawn"), _start_worker)
        try:
            with _interrupt_deferred():  # Submitting may start a worker.
                if not self._local.on_gpu:
                    return partial(_wait, self._workers.submit(_encode, self._folders, texts))
                # One process holds the GPU, and encodes a batch while the workers parse the next ones.
                prepared = self._workers.submit(_prepare, self._folders, texts)
                return lambda: self._local.finish(_wait(prepared))
        except BrokenExecutor as error:
            raise _worker_died() from error

    def close(self) -> None:
        if self._workers is not None:
            with _interrupt_deferred():
                self._workers.shutdown(cancel_futures=True)


@contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """Hold Ctrl-C back until the block ends, here and in any process that is started meanwhile.

    A terminal sends it to the workers too. One that is still importing, or whose parent stopped halfway
    through starting it, would print a traceback.
    """
    received: list[int] = []
    with ExitStack() as stack:
        stack.callback(lambda: signal.raise_signal(signal.SIGINT) if received else None)
        # Python's handler runs in the main thread whichever thread gets the signal, so a mask is not enough.
        if current_thread() is main_thread() and signal.getsignal(signal.SIGINT) is not None:
            handler = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
            stack.callback(signal.signal, signal.SIGINT, handler)
        if hasattr(signal, "pthread_sigmask"):  # A child inherits the mask. Windows has none.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


def _wait(future: Future[T]) -> T:
    try:
        return future.result()
    except BrokenExecutor as error:
        raise _worker_died() from error


def _worker_died() -> ForteError:
    return ForteError("a worker process died, perhaps for want of memory; try again with fewer jobs")


def _start_worker() -> None:
    # Ctrl-C is the parent's to handle, and a killed parent must leave no worker behind.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    gc.set_threshold(1_000_000)  # Trees hold no cycles, so searching them for some is wasted.
    Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = parent_process()
    if parent is not None:
        parent.join()
        os._exit(1)


@cache
def _encoder(folders: tuple[Path, ...]) -> FieldEncoder:
    return FieldEncoder([read_model(folder) for folder in folders], "cpu")


def _encode(folders: tuple[Path, ...], texts: list[str]) -> Encoded:
    return _encoder(folders).encode_texts(texts)


def _prepare(folders: tuple[Path, ...], texts: list[str]) -> Prepared:
    return _encoder(folders).prepare(texts)
