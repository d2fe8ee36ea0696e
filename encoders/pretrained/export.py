"""Write a model folder from a sentence encoder that others trained."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from ...errors import ForteError
from ..models import DESCRIPTION, WEIGHTS, Model, find_model, import_model, locate
from .layout import NeedsExport


def export_pretrained(name: str, output: Path) -> Model:
    """Save the Hub model or folder `name` in `output`. Only one with no ONNX file needs torch."""
    if output.is_file() or {entry.name for entry in output.glob("*")} - {DESCRIPTION, WEIGHTS}:
        raise ForteError(f"{output} is neither empty nor a model folder; choose another")
    if (locate(name) / DESCRIPTION).is_file():
        raise ForteError(f"{name} is a model folder already")
    try:
        model = find_model(name)
    except NeedsExport:
        from .conversion import convert

        with TemporaryDirectory() as scratch:
            convert(name, Path(scratch))
            model = import_model(Path(scratch), name)
    shutil.copytree(model.folder, output, dirs_exist_ok=True)
    return model._replace(folder=output)
