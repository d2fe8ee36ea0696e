"""LaTeX as TeX's own tokens, in the author's spelling. The parser's lexer forgets how a symbol looks."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...encoders.optree.limits import check_expansion

END = ""

# Comments and stray per cent signs are as the parser reads them.
_TOKEN = re.compile(
    r"""(?P<comment>%[^\n\r]*[\n\r]|(?<![0-9])%) | (?P<space>\s+) | (?P<word>\\[A-Za-z]+)\s*
    | \\. | &(?:lt|gt|amp|nbsp); | .""",
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    text: str
    position: int  # in the formula, of this token or of the command that it stands for


def tokenise(latex: str, position: int | None = None) -> list[Token]:
    """The tokens of `latex`, where a run of white space is one space. `position` is given to them all."""
    return [
        Token(
            " " if found["space"] else found["word"] or found[0],
            found.start() if position is None else position,
        )
        for found in _TOKEN.finditer(latex)
        if not found["comment"]
    ]


def joined(tokens: Iterable[Token]) -> str:
    return "".join(f"{text} " if text[0] == "\\" and text[-1].isalpha() else text for text, _ in tokens)


class Cursor:
    """Gives the tokens of a formula one by one, and takes back what macros expand to."""

    def __init__(self, latex: str) -> None:
        self._tokens, self._length, self._expanded = tokenise(latex)[::-1], len(latex), 0

    def peek(self, *, spaces: bool = False) -> str:
        """The text of the next token. Spaces are passed over, unless `spaces` says that they count."""
        while not spaces and self._tokens and self._tokens[-1].text == " ":
            self._tokens.pop()
        return self._tokens[-1].text if self._tokens else END

    def take(self, *, spaces: bool = False) -> Token:
        return self._tokens.pop() if self.peek(spaces=spaces) else Token(END, self._length)

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.take())

    def put_back(self, tokens: list[Token]) -> None:
        self._expanded += len(tokens)
        check_expansion(self._expanded, self._length)
        self._tokens += reversed(tokens)

    def until(self, close: str, opening: str = "") -> list[Token]:
        """The tokens before `close`, which is taken. It does not count in braces, or after an `opening`."""
        tokens, braces, depth = [], 0, 0
        while (token := self.take(spaces=True)).text and (token.text != close or braces or depth):
            if token.text == "}" and not braces:
                self._tokens.append(token)
                break
            braces += (token.text == "{") - (token.text == "}")
            depth += 0 if braces or close == "}" else (token.text == opening) - (token.text == close)
            tokens.append(token)
        return tokens

    def argument(self) -> list[Token]:
        """The next argument, without its braces."""
        if self.accept("{"):
            return self.until("}")
        return [] if self.peek() in ("}", END) else [self.take()]

    def option(self, pattern: str = ".*") -> list[Token]:
        """The argument in square brackets, if one comes next and its text fits `pattern`."""
        if self.peek() != "[":
            return []
        before, _ = self._tokens.copy(), self.take()
        tokens = self.until("]", "[")
        if re.fullmatch(pattern, joined(tokens)):
            return tokens
        self._tokens = before
        return []
