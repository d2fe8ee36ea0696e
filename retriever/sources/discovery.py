"""From paths and a corpus name to the list of files to read."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import ForteError
from . import arqmath
from .formats import FORMATS, Format
from .lines import extension
from .recognition import EXPECTED, format_of_found, format_of_named, is_arqmath_table, is_note

CORPORA = ("arqmath", "ntcir12", "sample")

SAMPLE = Path(__file__).with_name("sample.tsv")
_DOWNLOADS = {
    "arqmath": "latex_representation_v3.zip from the collection at https://www.cs.rit.edu/~dprl/ARQMath/",
    "ntcir12": "https://www.cs.rit.edu/~rlaz/NTCIR-12_MathIR_Wikipedia_Corpus.zip",
}
_EXPECTED = {
    "arqmath": ".tsv files in a latex_, slt_ or opt_representation folder; unpack any archives first",
    "ntcir12": "pages, tables or lists of `Page_name:position latex` lines; unpack any archives first",
}


class SourceFile(NamedTuple):
    path: Path
    size: int
    modified: int
    format: Format


def source_file(path: Path, status: os.stat_result, format: Format) -> SourceFile:
    return SourceFile(path, status.st_size, status.st_mtime_ns, format)


def discover(paths: Sequence[Path], corpus: str | None, unread: list[Path] | None = None) -> list[SourceFile]:
    """Every file to read, once each, in the order given. Those passed over are added to `unread`."""
    unread = [] if unread is None else unread
    if corpus is not None and corpus not in CORPORA:
        raise ForteError(f"unknown corpus {corpus!r}; choose from {', '.join(CORPORA)}")
    if corpus == "sample":
        paths = [SAMPLE, *paths]
    elif not paths:
        paths = [_default_folder(corpus)]
    files = {file.path: file for path in paths for file in _files_at(path, corpus, unread)}
    found = list(files.values())
    dumps = [file for file in found if file.format.name == "exchange"]
    if dumps and any(file.format.name == "table" and is_arqmath_table(file.path) for file in found):
        # The tables hold the posts' formulas already, under the ids that are judged.
        return [file._replace(format=FORMATS["posts"]) for file in dumps] + [
            file for file in found if file not in dumps
        ]
    return found


def _default_folder(corpus: str | None) -> Path:
    if corpus is None:
        raise ForteError(f"nothing to read; give a file or a folder, or --corpus {'|'.join(CORPORA)}")
    folder = Path(os.environ.get("FORTE_DATA") or "data", corpus)
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises when it may not look)
        raise ForteError(
            f"no {corpus} corpus in {folder}; download {_DOWNLOADS[corpus]} and unpack it there, "
            "or give its folder as a source"
        )
    return folder


def _files_at(given: Path, corpus: str | None, unread: list[Path]) -> list[SourceFile]:
    # Links are left as they are: their targets may lack the name that says what they hold.
    path = Path(os.path.abspath(given))  # noqa: PTH100
    try:
        status = path.stat()
    except OSError as error:
        raise ForteError(f"{given}: {error.strerror}") from error
    if stat.S_ISREG(status.st_mode):
        return [source_file(path, status, format_of_named(path, corpus))]
    if not stat.S_ISDIR(status.st_mode):
        raise ForteError(f"{given}: is neither a file nor a folder")
    files = _one_representation(list(_walk(path, corpus, set(), unread)), corpus)
    if any(file.format.document and not is_note(file.path) for file in files):
        unread += [file.path for file in files if file.format.name == "plain"]
        files = [file for file in files if file.format.name != "plain"]
    if not files:
        raise ForteError(f"{given}: nothing to read; expected {_EXPECTED.get(corpus or '', EXPECTED)}")
    return files


def _walk(folder: Path, corpus: str | None, above: set[Path], unread: list[Path]) -> Iterator[SourceFile]:
    if (real := folder.resolve()) in above:
        return
    try:
        paths = sorted(folder.iterdir(), key=_natural_order)
    except OSError as error:
        if not above:
            raise ForteError(f"{folder}: {error.strerror}") from error
        yield _unreadable(folder)
        return
    for path in paths:
        if path.name.startswith((".", "~$", "__MACOSX", "node_modules")):
            continue
        try:
            status = path.stat()
        except OSError:
            if format_of_found(path, corpus):
                yield _unreadable(path)
            continue
        if stat.S_ISDIR(status.st_mode):
            yield from _walk(path, corpus, above | {real}, unread)
        elif stat.S_ISREG(status.st_mode) and (format := format_of_found(path, corpus)):
            yield source_file(path, status, format)
        else:
            unread.append(path)


def _unreadable(path: Path) -> SourceFile:
    """Opening it fails in its turn, and is reported among the bad rows."""
    return SourceFile(path, 0, 0, FORMATS["table"])


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    parts = re.split("([0-9]+)", path.name.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path.name


def _one_representation(files: list[SourceFile], corpus: str | None) -> list[SourceFile]:
    """ARQMath's folders all hold the same formulas under the same ids, so only the best is read."""
    ranks = [
        arqmath.preference(file.path.parent.name) if extension(file.path) == ".tsv" else None
        for file in files
    ]
    best = max(filter(None, ranks), default=None)
    return [
        file
        for file, rank in zip(files, ranks, strict=True)
        if (rank == best if rank else corpus != "arqmath" or file.format.name == "exchange")
    ]
