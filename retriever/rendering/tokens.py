"""LaTeX as TeX's own tokens, in the author's spelling. The parser's lexer forgets how a symbol looks."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...encoders.optree.latex.cursor import END, Cursor
from ...encoders.optree.latex.syntax import ENTITY, FORMULA_COMMENT, NAMED_COMMAND

_TOKEN = re.compile(
    rf"(?P<comment>{FORMULA_COMMENT})|(?P<space>\s+)|(?P<word>{NAMED_COMMAND})\s*|\\.|{ENTITY}|&nbsp;|.",
    re.DOTALL,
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


class SpacedCursor(Cursor[Token]):
    """Spaces count in text, so they are among the tokens. `peek` and `take` pass over them."""

    def __init__(self, latex: str) -> None:
        super().__init__(latex, tokenise(latex), Token(END, len(latex)))

    def peek(self) -> str:
        while self.tokens[-1].text == " ":
            self.tokens.pop()
        return self.tokens[-1].text

    def take(self, *, spaces: bool = False) -> Token:
        text = self.tokens[-1].text if spaces else self.peek()
        return self.tokens[0] if text == END else self.tokens.pop()

    def enclosed(self, opening: str, close: str) -> list[Token]:
        if self.peek() != opening:
            return []
        first, inner = self.take(), self.until(close, opening)
        return [first, *inner, first._replace(text=close)]

    def until(self, close: str, opening: str = "") -> list[Token]:
        """The tokens before `close`, which is taken. It does not count in braces, or after an `opening`."""
        tokens, braces, depth = [], 0, 0
        while (token := self.take(spaces=True)).text and (token.text != close or braces or depth):
            if token.text == "}" and not braces:
                self.tokens.append(token)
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
        before, _ = self.tokens.copy(), self.take()
        tokens = self.until("]", "[")
        if re.fullmatch(pattern, joined(tokens)):
            return tokens
        self.tokens = before
        return []
