"""Model folders: `model.json` beside `encoder.onnx`."""

import hashlib
import json
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import ForteError

FORMAT = 1
DESCRIPTION, WEIGHTS = "model.json", "encoder.onnx"
_HERE = Path(__file__).parent
SHIPPED = {
    "forte": _HERE / "forte" / "shipped",
    "bert": _HERE / "bert" / "shipped",
    "bpit": _HERE / "bpit_table",
}


class Model(NamedTuple):
    folder: Path
    type: str
    dimension: int
    checksum: str
    inputs: dict[str, Any]  # how formulas are presented to it, which each type reads its own way

    @property
    def files(self) -> tuple[str, ...]:
        return _files(self.type)


def find_model(name: str | PathLike[str]) -> Model:
    """A shipped model by its name, or any model by its folder."""
    folder = SHIPPED.get(name, Path(name)) if isinstance(name, str) else Path(name)
    if not (folder / DESCRIPTION).is_file():
        raise ForteError(
            f"{name} is neither an encoder ({', '.join(SHIPPED)}) nor a folder from `forte export`"
        )
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
        if description["format"] > FORMAT or description["type"] not in SHIPPED:
            raise ForteError(f"the model in {folder} was made by a newer forte; upgrade forte to use it")
        content = b"".join((folder / name).read_bytes() for name in _files(description["type"]))
        checksum = hashlib.sha256(content).hexdigest()
        return Model(
            folder, description["type"], int(description["dimension"]), checksum, description["inputs"]
        )
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ForteError(f"the model in {folder} is damaged: {error}") from error


def _files(model_type: str) -> tuple[str, ...]:
    return (DESCRIPTION,) if model_type == "bpit" else (DESCRIPTION, WEIGHTS)
