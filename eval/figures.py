"""Pictures in files, with no window and with users' text drawn as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from ..errors import ForteError
from ..outputs import new_file

_FORMATS = (".png", ".svg", ".pdf")


def check_picture(path: Path) -> None:
    """Refuse a name before the work that it would waste."""
    if path.suffix.lower() not in _FORMATS:
        raise ForteError(f"{path} must end in one of {', '.join(_FORMATS)}")
    if not path.parent.is_dir():
        raise ForteError(f"{path.parent} is not a folder")


@contextmanager
def new_figure(path: Path, width: float, height: float) -> Iterator[Figure]:
    """Saved if the context ends well."""
    with new_file(path) as file, rc_context({"text.parse_math": False}):
        figure = Figure((width, height), layout="constrained")
        yield figure
        figure.savefig(file, format=path.suffix[1:].lower())
