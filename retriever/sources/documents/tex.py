"""LaTeX files, each read with the macros that are in force where it is included."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from heapq import merge
from pathlib import Path
from typing import NamedTuple

from ..lines import Line, extension, read_lines
from ..rows import Origin, Row
from .delimiters import ENVIRONMENTS, find
from .macros import Definition, Macros, definitions, group
from .pieces import Break, Heading, Piece, Unreadable, blank, occurrences, whole

_VERBATIM = r"[Vv]erbatim\*?|lstlisting|minted|comment|alltt|filecontents\*?|tikzpicture|picture"
_UNREAD = re.compile(
    rf"""\\begin\s*\{{({_VERBATIM})\}}.*?(?:\\end\s*\{{\1\}}|\Z)
      | \\(?:verb\*?|lstinline)([^\sA-Za-z{{\[])[^\n]*?\2
      | \\(?:url|href|lstinline)\{{[^{{}}\n]*\}}
      | \\end\s*\{{document\}}.*
      | (?P<kept>\\.)
      | %[^\n]*""",
    re.VERBOSE | re.DOTALL,
)
_CONDITION = re.compile(r"\\(?:newif\s*\\\w+|if(?!f\b|thenelse)[A-Za-z]*|else\b|fi\b)")
_INPUT = re.compile(
    r"""\\(?:input|include|subfile|(?P<package>usepackage|RequirePackage))
            \s*(?:\[[^\]]{0,999}\])?\s*\{(?P<names>[^{}]+)\}
      | \\input\s+(?P<bare>[\w./-]+)
      | \\(?:sub)?import\*?\s*\{(?P<folder>[^{}]*)\}\s*\{(?P<imported>[^{}]+)\}""",
    re.VERBOSE,
)
_HEADING = re.compile(r"\\(?:chapter|(?:sub){0,2}section)\*?\s*(?:\[[^\]\n]*\])?(?=\s*\{)")
_TITLE = re.compile(r"\\(?:pm|icml)?title\s*(?:\[[^\]\n]*\])?(?=\s*\{)")
_DELIMITER = re.compile(rf"\s*(\\(?:begin|end)\s*\{{(?:{ENVIRONMENTS})\*?\}}|\\[][()]|\$\$?)\s*")
_COMMAND = re.compile(r"\\(?P<edge>begin|end)\s*\{(?P<name>[^{}\n]+)\}|\\[A-Za-z]+|\\.")
_MARKUP = re.compile(
    r"\\(?:begin|end|label|\w*ref|cite\w*|index|usepackage|documentclass|input|include\w*|[hv]space|thanks)\*?"
    r"(?:\[[^\]\n]*\])?\{[^{}]*\}|\\[A-Za-z]+|\\[ ,;\\]|~|(?P<silent>\\.|[{}$])"
)
_CLASS = ".cls"  # stands for a main file's class, which is not read
_DEEPEST = 20  # files included in one another


class _Input(NamedTuple):
    start: int
    name: str


class Project:
    """The LaTeX files of one command. Those beside a file may include it, and so give it macros."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._inherited: dict[
            Path, tuple[Macros, Path]
        ] = {}  # and the folder that its inputs are relative to
        self._digests: dict[Path, str] = {}
        self._outline = cache(_outline)
        folders = dict.fromkeys(path.parent for path in paths)
        files = dict.fromkeys([*paths, *(one for folder in folders for one in sorted(folder.glob("*.tex")))])
        included = {one for path in files for one in self.inputs(path)}
        for path in sorted(files, key=lambda path: (path in included, not self._is_main(path))):
            if path not in self._inherited:
                self._run(path, Macros(), path.parent, set())

    def digest(self, path: Path) -> str:
        """It changes with any definition that reaches the file from another."""
        return self._digests.get(path, "")

    def inputs(self, path: Path) -> list[Path]:
        named = (event.name for event in self._outline(path) if isinstance(event, _Input))
        base = self._inherited[path][1] if path in self._inherited else path.parent
        return [found for name in named if (found := _locate(name, base, path.parent))]

    def read(self, lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
        text = _readable(whole(lines))
        inherited, base = self._inherited.get(origin.path, (Macros(), origin.path.parent))
        macros, final = Macros(inherited), Macros(inherited)
        for event in _events(text):
            self._apply(event, final, base, origin.path, {origin.path})
        text = "".join(_with_plain_delimiters(run, final) + definition for run, definition in _runs(text))
        events = _events(text)
        text = "".join(run + blank(definition) for run, definition in _runs(text))
        title = (found := _TITLE.search(text)) and group(text, found.end())[0]

        def pieces() -> Iterator[Piece]:
            done = body = max(text.find(r"\begin{document}"), 0)
            formulas = find(text[body:], text.count("\n", 0, body) + 1, tex=True)
            marks: list[Iterator[tuple[int, int, object]]] = [
                ((event.start, event.start, event) for event in events),
                ((own.start(), own.start(), _heading(text, own)) for own in _HEADING.finditer(text)),
                ((body + start, body + end, piece) for start, end, piece in formulas),
            ]
            for start, end, mark in merge(*marks, key=lambda mark: mark[0]):
                yield from _paragraphs(text[done:start])
                done = max(done, end)
                if isinstance(mark, Definition | _Input):
                    self._apply(mark, macros, base, origin.path, {origin.path})
                else:
                    yield mark  # type: ignore[misc]
            yield _prose(text[done:])

        return occurrences(pieces(), origin, _prose(title or ""), macros=macros, document=origin.name)

    def _is_main(self, path: Path) -> bool:
        return any(isinstance(event, _Input) and event.name == _CLASS for event in self._outline(path))

    def _run(self, path: Path, macros: Macros, base: Path, seen: set[Path], depth: int = 0) -> None:
        """Take in a file's definitions, and those of the files that it includes, each once."""
        seen.add(path)
        first = path not in self._inherited
        if first:
            self._inherited[path] = Macros(macros), base
        for event in self._outline(path):
            self._apply(event, macros, base, path, seen, depth)
        if first:
            self._digests[path] = hashlib.sha256(ascii((self._inherited[path], macros)).encode()).hexdigest()[
                :16
            ]

    def _apply(
        self,
        event: Definition | _Input,
        macros: Macros,
        base: Path,
        path: Path,
        seen: set[Path],
        depth: int = 0,
    ) -> None:
        if isinstance(event, Definition):
            macros.define(event)
        elif depth < _DEEPEST and (found := _locate(event.name, base, path.parent)) and found not in seen:
            self._run(found, macros, base, seen, depth + 1)


def _locate(name: str, *folders: Path) -> Path | None:
    for folder in folders:
        for suffix in (".tex", ""):
            path = Path(os.path.normpath(folder / f"{name}{suffix}"))
            if extension(path) in (".tex", ".sty", ".def") and os.path.isfile(path):  # noqa: PTH113 (never raises)
                return path
    return None


def _outline(path: Path) -> list[Definition | _Input]:
    # A file that cannot be read is reported when its turn comes, if it is a source.
    with suppress(OSError, EOFError, Unreadable), path.open("rb") as raw:
        return _events(_readable(whole(read_lines(raw, path))))
    return []


def _events(text: str) -> list[Definition | _Input]:
    inputs = [
        _Input(found.start(), name.strip() + ".sty" * bool(found["package"]))
        for found in _INPUT.finditer(text)
        for name in (found["names"] or found["bare"] or f"./{found['folder']}/{found['imported']}").split(",")
    ]
    inputs += [_Input(0, _CLASS)] * (r"\documentclass" in text)
    return sorted([*definitions(text), *inputs], key=lambda event: event.start)


def _runs(text: str) -> Iterator[tuple[str, str]]:
    """The text up to each definition, and that definition."""
    done = 0
    for start, end, *_ in definitions(text):
        yield text[done:start], text[start:end]
        done = end
    yield text[done:], ""


def _readable(text: str) -> str:
    """With comments, code, drawings and `\\iffalse` blanked. A blanked line ends no paragraph."""

    def hide(unread: str) -> str:
        return re.sub(r"(?m)^ ", "\f", blank(unread)) if unread[:1] != "%" else "\f" * len(unread)

    text = _UNREAD.sub(lambda found: found["kept"] or hide(found[0]), text)
    parts, done, depth = list[str](), 0, 0
    for mark in _CONDITION.finditer(text):
        if not depth and mark[0] == r"\iffalse":
            parts, done, depth = [*parts, text[done : mark.start()]], mark.start(), 1
        elif depth:
            depth += mark[0].startswith(r"\if") - (mark[0] == r"\fi" or (mark[0] == r"\else" and depth == 1))
            if not depth:
                parts, done = [*parts, hide(text[done : mark.end()])], mark.end()
    return "".join([*parts, text[done:]])


def _with_plain_delimiters(text: str, macros: Macros) -> str:
    """Shorthands such as `\\be`, and the author's own environments, as the delimiters that they stand for."""

    def plain(command: re.Match[str]) -> str:
        macro = macros.get(command["name"] or command[0])
        found = macro and _DELIMITER.fullmatch(macro.body)
        if not found:
            return command[0]
        closer = found[1].replace("begin", "end").replace("[", "]").replace("(", ")")
        return closer if command["edge"] == "end" else found[1]

    return _COMMAND.sub(plain, text)


def _heading(text: str, command: re.Match[str]) -> Heading:
    return Heading(_prose(group(text, command.end())[0] or ""))


def _paragraphs(latex: str) -> Iterator[Piece]:
    for number, paragraph in enumerate(re.split(r"\n[ \t]*\n", latex)):
        yield from [Break(), _prose(paragraph)][not number :]


def _prose(latex: str) -> str:
    return _MARKUP.sub(lambda found: "" if found["silent"] else " ", latex)
