"""Load pretrained models through transformers, quietly, and with one line for a fault."""

from collections.abc import Iterator
from contextlib import contextmanager

from transformers.utils import logging

from ...errors import ForteError, first_line


@contextmanager
def loading(name: str) -> Iterator[None]:
    """`name` is the Hub model or folder that an error is about."""
    # transformers warns of output heads that it drops or adds, which is what we ask of it.
    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        yield
    except Exception as error:  # A file that does not fit can raise anything.
        raise ForteError(f"{name} cannot be loaded as a pretrained model: {first_line(error)}") from error
