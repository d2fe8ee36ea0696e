"""TeX's text as tokens, and a stream of them from which arguments are taken.

A token is a command, a character, a parameter such as `#1`, or a run of letters and spaces, which is split
when one character is wanted. `\\begin{name}` and `\\end{name}` are single tokens. The end of a line is a
*line mark* that holds the next line's number, so lines stay known however macros move text about.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from .....encoders.optree.latex.syntax import CLOSERS
from .....errors import FormulaError

ORIGINAL = "\x0e"  # before a command that has the meaning it had before any definition
INTERNAL = "\\forte@"  # starts the commands by which the parts of this reader speak to one another
PARAGRAPH = "\\par"
SILENT = "\r"  # starts a line mark that is no space, as after a comment; the others start with a newline

_TOKEN = re.compile(
    rf"""[A-Za-z][A-Za-z ]{{0,80}} | [ \t]+
      | {ORIGINAL}?\\(?:(?:begin|end)\{{[\w*@ -]+\}} | (?:ar|xymatrix|Qcircuit)(?=@) | [A-Za-z@]+ | .)?
      | \#+\d? | %.* | .""",
    re.VERBOSE,
)
# The tokens that may be moved about, for each token of the input and besides. This keeps time linear.
_WORK_PER_TOKEN, _LEAST_WORK = 50, 200_000

Tokens = Sequence[str]


@lru_cache(maxsize=8192)
def tokenise(body: str) -> tuple[str, ...]:
    """The tokens of a macro's body, which has no lines of its own."""
    return tuple(_TOKEN.findall(body.replace("\n", " ")))


def tokenise_lines(text: str) -> list[str]:
    """The tokens of a file or a formula, whose first line is 1. Comments go, unless on the last line."""
    tokens: list[str] = []
    *lines, last = text.replace("\r", " ").split("\n")
    for number, line in enumerate(lines, 2):
        found = _TOKEN.findall(line.strip(" \t") if not line.endswith("\\ ") else line.lstrip())
        if found and found[-1][0] == "%":
            found[-1] = f"{SILENT}{number}"
        else:
            found += [f"\n{number}"] if found or number == 2 else [PARAGRAPH, f"\n{number}"]
        tokens += found
    return [*tokens, *_TOKEN.findall(last)]


def is_command(token: str) -> bool:
    return len(token) > 1 and token[0] in ("\\", ORIGINAL)


def is_line_mark(token: str) -> bool:
    return token[0] in "\n\r"


def is_space(token: str) -> bool:
    return token[0] in " \t\n\r"


def to_text(tokens: Iterable[str], line: int | None = None) -> str:
    """Tokens as text. It keeps their lines if `line` is the one they start on, and is one line otherwise."""
    parts: list[str] = []
    after_word = False
    for token in tokens:
        if token[0] in "\n\r":
            breaks = 0 if line is None else max(int(token[1:]) - line, 0)
            line = line and line + breaks
            token = "\n" * breaks or " " * (token[0] != SILENT)
            if not token:
                continue
        elif after_word and (token[0].isalpha() or token[0] == "@"):
            parts.append(" " * (token[0] != "@" or parts[-1] not in (r"\ar", r"\xymatrix")))
        parts.append(token)
        after_word = is_command(token) and (token[-1].isalpha() or token[-1] == "@")
    return "".join(parts)


class Stream:
    """The tokens that are still to be read. `waiting` holds them with the next one last."""

    def __init__(self, tokens: Tokens) -> None:
        self.waiting = list(reversed(tokens))
        self._work = _LEAST_WORK + _WORK_PER_TOKEN * len(tokens)
        self._passed = ""  # the last line mark that went with an argument

    def pop(self) -> str:
        """The next token, or the empty string at the end."""
        if self._passed:
            self.push(())
        return self.waiting.pop() if self.waiting else ""

    def push(self, tokens: Tokens) -> None:
        """Put tokens in front. After them the line is again that on which their arguments ended."""
        if self._passed:
            self.waiting.append(SILENT + self._passed[1:])
            self._passed = ""
        self.charge(len(tokens))
        self.waiting += reversed(tokens)

    def charge(self, work: int) -> None:
        self._work -= work
        if self._work < 0:
            raise FormulaError("the macros and groups take too long to follow")

    @contextmanager
    def reading(self, tokens: Tokens) -> Iterator[None]:
        """Within this, the stream holds these tokens alone."""
        outer = self.waiting, self._passed
        self.charge(len(tokens))
        self.waiting, self._passed = list(reversed(tokens)), ""
        try:
            yield
        finally:
            self.waiting, self._passed = outer

    def peek(self) -> str:
        """The next token that is no space. Nothing is taken."""
        for at in range(len(self.waiting) - 1, -1, -1):
            if not is_space(self.waiting[at]):
                return self.waiting[at]
        return ""

    def skip_spaces(self) -> None:
        while self.waiting and is_space(self.waiting[-1]):
            self.take(1)

    def take(self, count: int) -> list[str]:
        taken = self.waiting[: -count - 1 : -1]
        del self.waiting[len(self.waiting) - len(taken) :]
        self._passed = next(filter(is_line_mark, reversed(taken)), self._passed)
        return taken

    def single(self) -> str:
        """The next command or character that is no space."""
        self.skip_spaces()
        return self._character() if self.waiting else ""

    def accept(self, token: str) -> bool:
        """Take the next command or character if it is this one."""
        found = self.peek()
        return bool((found[:1] if found[:1].isalpha() else found) == token and self.single())

    def argument(self) -> list[str]:
        """A group without its braces, or a single token. A missing one is empty."""
        if self.peek() == "{":
            return self.optional("{") or []
        return [] if self.peek() in ("", "}", PARAGRAPH) else [self.single()]

    def name(self) -> str:
        """An argument as text."""
        return to_text(self.argument()).strip()

    def optional(self, opener: str = "[", closer: str = "") -> list[str] | None:
        """What stands between these brackets, if they come next and are closed."""
        if self.peek() != opener:
            return None
        closer, waiting, depth = closer or CLOSERS[opener], self.waiting, 0
        start = at = (
            len(waiting) - 1 - next(n for n, token in enumerate(reversed(waiting)) if token == opener)
        )
        for at in range(start - 1, -1, -1):
            token = waiting[at]
            if token == closer and not depth:
                self.take(len(waiting) - start)
                self.charge(start - at)
                # It may open on a later line than the command that takes it.
                line = [SILENT + self._passed[1:]] if self._passed and start - at > 1 else []
                return line + self.take(start - at)[:-1]
            depth += (token == "{") - (token == "}")
            if depth < 0 or (token == PARAGRAPH and not depth and opener != "{"):
                break
        self.charge(start - at)
        return None

    def until(self, delimiter: Tokens) -> list[str] | None:
        """What stands before these commands and characters, which are taken too. None if they never come."""
        seen: list[str] = []
        depth, size, wanted = 0, len(delimiter), list(delimiter)
        for token in reversed(self.waiting):
            for part in token if token[0].isalpha() else (" " if is_space(token) else token,):
                seen.append(part)
                if not depth and part == wanted[-1] and seen[-size:] == wanted:
                    self.charge(len(seen))
                    return [self._character() for _ in seen][:-size]
            depth += (token == "{") - (token == "}")
            if depth < 0:
                break
        self.charge(len(seen))
        return None

    def _character(self) -> str:
        [token] = self.take(1)
        if len(token) > 1 and token[0].isalpha():
            rest = token[1:].lstrip(" ")
            self.waiting += [rest] * bool(rest) + [" "] * (len(token) - 1 - len(rest))
            return token[0]
        return token
