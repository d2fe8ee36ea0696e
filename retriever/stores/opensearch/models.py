"""An index's encoders are kept on the cluster too, so that any machine searches with the same ones."""

import json
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from ....encoders.models import (
    DESCRIPTION,
    SHIPPED,
    Model,
    cached_models,
    keep_model,
    model_files,
    read_model,
)
from ....errors import ForteError
from ..protocol import Vanished
from .bulk import Action, send
from .client import Client

_PIECE = 4 << 20  # bytes in a document


def upload(client: Client, alias: str, model: Model) -> None:
    for name in model.files:
        with (model.folder / name).open("rb") as file:
            for number, piece in enumerate(iter(lambda: file.read(_PIECE), b"")):
                action = Action(
                    "index", f"{model.checksum}/{name}/{number}", {"content": b64encode(piece).decode()}
                )
                send(client, alias, [action])


def at_hand(checksum: str) -> Model | None:
    """The model with this checksum, if it is a shipped one or this machine has used it before."""
    for folder in (*SHIPPED.values(), *[cached_models() / checksum] * checksum.isalnum()):
        with suppress(ForteError):
            if (model := read_model(folder)).checksum == checksum:
                return model
    return None


def obtain(client: Client, index: str, checksum: str) -> Model:
    """The model with this checksum: one that is at hand, or the copy in `index`."""
    if not checksum.isalnum():
        raise ForteError(f"the metadata of {client.address} is damaged")
    if held := at_hand(checksum):
        return held
    cache = cached_models()
    needs = f"{client.address} needs the encoder with checksum {checksum[:12]}, which this machine lacks"
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            draft = Path(scratch) / "model"
            _download(client, index, checksum, draft)
            try:
                intact = (model := read_model(draft)).checksum == checksum
            except ForteError:
                intact = False
            if not intact:
                raise ForteError(f"{needs}, and the cluster's copy is damaged; rebuild it with --replace")
            return keep_model(model)
    except Vanished as error:
        raise Vanished(
            f"{needs}, and the cluster's copy has been deleted; rebuild it with --replace"
        ) from error
    except OSError as error:
        raise ForteError(f"{needs}, and it cannot be saved in {cache}: {error.strerror}") from error


def _file_names(folder: Path) -> Iterator[str]:
    """The description comes first, since once it is in `folder` it names the other files."""
    yield DESCRIPTION
    with suppress(ValueError, KeyError, TypeError):  # The checksum then shows the damage.
        yield from model_files(json.loads((folder / DESCRIPTION).read_bytes()))[1:]


def _download(client: Client, index: str, checksum: str, folder: Path) -> None:
    folder.mkdir()
    for name in _file_names(folder):
        with (folder / name).open("wb") as file:
            for number in count():
                wanted = {"ids": [f"{checksum}/{name}/{number}"]}
                [piece] = client.request("POST", f"/{index}/_mget", wanted)["docs"]
                if not piece["found"]:
                    break
                file.write(b64decode(piece["_source"]["content"]))
