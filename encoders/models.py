"""Model folders: `model.json` beside `encoder.onnx`."""

import hashlib
import json
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ForteError

FORMAT = 1
DESCRIPTION, WEIGHTS = "model.json", "encoder.onnx"
SHIPPED = {"forte": Path(__file__).parent / "forte" / "shipped"}


class Model(NamedTuple):
    folder: Path
    type: str
    dimension: int
    checksum: str
    inputs: dict[str, Any]  # how formulas are presented to it, which each type reads its own way


def find_model(name: str | PathLike[str]) -> Model:
    """A shipped model by its name, or any model by its folder."""
    folder = SHIPPED.get(name, Path(name)) if isinstance(name, str) else Path(name)
    if not (folder / DESCRIPTION).is_file():
        raise ForteError(
            f"{name} is neither an encoder ({', '.join(SHIPPED)}) nor a folder from `forte export`"
        )
    try:
        text, weights = (folder / DESCRIPTION).read_bytes(), (folder / WEIGHTS).read_bytes()
        description = json.loads(text)
        if description["format"] > FORMAT or description["type"] not in SHIPPED:
            raise ForteError(f"the model in {folder} was made by a newer forte; upgrade forte to use it")
        checksum = hashlib.sha256(text + weights).hexdigest()
        return Model(
            folder, description["type"], int(description["dimension"]), checksum, description["inputs"]
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ForteError(f"the model in {folder} is damaged: {error}") from error
