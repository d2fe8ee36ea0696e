"""Check that the mathematics of each book in a library gives occurrences, on the right lines.

python benchmarks/reading.py LIBRARY [--book NAME] [--misses] [--sample 50] [--seed 0]

LIBRARY holds `books/` and `targets.tsv`. A scan with regular expressions, which shares nothing with forte's
readers, finds each inline and displayed piece of mathematics. A piece is found if an occurrence starts on one
of its lines; no occurrence counts for two pieces. No index is built.
"""

import argparse
import csv
import json
import random
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from forte.retriever.records import Occurrence, source_name
from forte.retriever.sources import Sources

GOAL = 0.99

_DELIMITED = re.compile(
    r"""(?P<displayed>\$\$.+?\$\$ | \\\[.+?\\\]
            | \\begin\{(?P<name>(?:equation|align|alignat|eqnarray|gather|multline|displaymath)\*?)\}
              .+?\\end\{(?P=name)\})
      | (?P<inline>\$(?:\\.|(?!\n\s*\n)[^$\\])+\$ | \\\(.+?\\\))
      | \\.""",
    re.VERBOSE | re.DOTALL,
)
# Comments, code, the preamble and definitions are not the book's mathematics.
_NOT_LATEX_TEXT = re.compile(
    r"""(?<!\\)%[^\n]* | \A.*?\\begin\{document\}
      | \\begin\{(verbatim|lstlisting|comment|asy|asydef)\}.*?\\end\{\1\} | \\verb(\W).*?\2
      | \\(?:(?:re)?new(?:command|environment)|[gex]?def)\b[^\n]*""",
    re.VERBOSE | re.DOTALL,
)
_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([^`]*)")
_CODE_SPAN_OR_COMMENT = re.compile(r"<!--.*?-->|(`+)[^`\n]+\1", re.DOTALL)
_ROLE = re.compile(r"(?P<inline>:math:`[^`]+`)|(?P<displayed>(?!))")
_PRETEXT = re.compile(
    r"<!--.*?-->|(?P<inline><m(?: [^>]*)?(?<!/)>.*?</m>)|(?P<displayed><(m[ed]n?)\b[^>]*(?<!/)>.*?</\3>)",
    re.DOTALL,
)


class Piece(NamedTuple):
    """Some mathematics, or a row of targets.tsv."""

    kind: str  # inline, displayed or target
    first_line: int
    last_line: int
    text: str


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[Piece]:
    line, counted = 1, 0
    for match in pattern.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        if match["inline"] or match["displayed"]:
            own = match[0].rstrip()
            yield Piece("inline" if match["inline"] else "displayed", line, line + own.count("\n"), own)


def _without(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: re.sub(r"[^\n]+", "~", match[0]), text)


def scan_latex(text: str) -> Iterator[Piece]:
    return _matches(_DELIMITED, _without(_NOT_LATEX_TEXT, text))


def scan_markdown(text: str) -> Iterator[Piece]:
    """A fence holds code, unless it is a MyST directive other than `{code…}` and `{raw}`."""
    lines = text.split("\n")
    fences: list[tuple[str, str]] = []  # the mark and kind of those that are open
    for number, line in enumerate(lines):
        fence = _FENCE.fullmatch(line)
        mark, kind = fences[-1] if fences else ("", "text")
        if fence and mark and fence[1].startswith(mark) and not fence[2].strip():
            lines[number] = "$$" * (fences.pop()[1] == "math")
        elif kind == "code":
            lines[number] = ""
        elif fence:
            is_text = re.match(r"\{(?!code|raw|\.)", fence[2])
            kind = "math" if re.match(r"\{?math\b", fence[2]) else "text" if is_text else "code"
            fences.append((fence[1], kind))
            lines[number] = "$$" if kind == "math" else fence[2] * (kind == "text")
    text = re.sub(r"\{math\}`([^`]+)`", r"$\1$", "\n".join(lines))
    return _matches(_DELIMITED, _without(_CODE_SPAN_OR_COMMENT, text))


def scan_notebook(text: str) -> Iterator[Piece]:
    """Jupyter writes a cell's type before its source, and each line of the source on a line of the file."""
    lines, is_markdown, in_source = [], False, False
    for line in map(str.strip, text.split("\n")):
        if line.startswith('"cell_type"'):
            is_markdown = "markdown" in line
        in_source = in_source and line.startswith('"')
        lines.append(json.loads(line.rstrip(",")).rstrip("\n") if in_source and is_markdown else "")
        in_source = in_source or line == '"source": ['
    return scan_markdown("\n".join(lines))


def scan_restructured(text: str) -> Iterator[Piece]:
    """A directive lasts while the columns under its two dots are empty, in a table's cell too."""
    yield from _matches(_ROLE, text)
    lines = text.expandtabs().split("\n")
    for number, line in enumerate(lines, 1):
        for directive in re.finditer(r"\.\. math::", line):
            column, last = directive.start(), number
            while last < len(lines) and not lines[last][max(column - 1, 0) : column + 1].strip():
                last += 1
            yield Piece("displayed", number, last, "\n".join(lines[number - 1 : last]))


SCANS: dict[str, Callable[[str], Iterator[Piece]]] = {
    ".tex": scan_latex,
    ".md": scan_markdown,
    ".ipynb": scan_notebook,
    ".rst": scan_restructured,
    ".xml": lambda text: _matches(_PRETEXT, text),
    ".ptx": lambda text: _matches(_PRETEXT, text),
}


def missed(pieces: Iterable[Piece], lines: Iterable[int]) -> Iterator[Piece]:
    """The pieces that are left when each takes the first of these lines that is among its own."""
    free = sorted(lines)
    for piece in sorted(pieces, key=lambda piece: (piece.last_line, -piece.first_line)):
        at = bisect_left(free, piece.first_line)
        if at < len(free) and free[at] <= piece.last_line:
            del free[at]
        else:
            yield piece


def read_targets(library: Path) -> dict[Path, list[Piece]]:
    targets = defaultdict(list)
    with (library / "targets.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            target = Piece("target", int(row["first_line"]), int(row["last_line"]), row["formula"])
            targets[library / "books" / row["file"]].append(target)
    return targets


def check(
    book: Path, rows: list[Occurrence], targets: dict[Path, list[Piece]]
) -> tuple[list[Piece], list[tuple[Path, Piece]]]:
    """All of a book's pieces and targets, and those that were missed."""
    lines = defaultdict(list)
    for row in rows:
        lines[row.source].append(row.line)
    every: list[Piece] = []
    misses: list[tuple[Path, Piece]] = []
    for path in sorted(book.rglob("*")):
        if path.suffix in SCANS and path.is_file():
            pieces = list(SCANS[path.suffix](path.read_text(encoding="utf-8", errors="replace")))
            own = targets.get(path, [])
            every += pieces + own
            # Two targets may name one formula, so each is checked alone.
            for group in (pieces, *([target] for target in own)):
                misses += [(path, piece) for piece in missed(group, lines[source_name(path)])]
    return every, misses


def show(row: Occurrence) -> str:
    start, end, heading, _ = row.position
    passage = f"{row.context[:start][-120:]}⟦{row.context[start:end][:60]}⟧{row.context[end:][:80]}"
    return f"{Path(row.source).name}:{row.line}  {row.formula}\n    [{heading}] {passage}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("library", type=Path)
    parser.add_argument("--book", action="append", help="check only this book; may be repeated")
    parser.add_argument("--misses", action="store_true", help="list what gave no occurrence")
    parser.add_argument("--sample", type=int, default=0, help="print this many occurrences of each book")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    library = options.library.absolute()
    targets = read_targets(library)
    table = ["| book | occurrences | inline | displayed | targets |", "|---|--:|--:|--:|--:|"]
    least = 1.0
    for name in options.book or sorted(path.name for path in (library / "books").iterdir()):
        book = library / "books" / name
        rows = [row for row in Sources([book]) if isinstance(row, Occurrence)]
        every, misses = check(book, rows, targets)
        for path, piece in misses if options.misses else ():
            print(f"{path.relative_to(book.parent)}:{piece.first_line}: {piece.kind} {piece.text[:100]!r}")
        for row in random.Random(options.seed).sample(rows, min(options.sample, len(rows))):
            print(show(row))
        cells = [name, f"{len(rows):,}"]
        for kind in ("inline", "displayed", "target"):
            count = sum(piece.kind == kind for piece in every)
            share = 1 - sum(piece.kind == kind for _, piece in misses) / max(count, 1)
            cells.append(f"{share:.2%} of {count:,}" if count else "none")
            least = min(least, share)
        table.append(f"| {' | '.join(cells)} |")
    print("\n".join(table))
    if least < GOAL:
        raise SystemExit(f"a share is under {GOAL:.0%}")


if __name__ == "__main__":
    main()
