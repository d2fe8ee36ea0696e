"""A stream that expands macros within a bound. Primitives and definitions take their operands from it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from .....encoders.optree.limits import MAX_LATEX
from .....errors import FormulaError
from .macro import Macro, Macros, call
from .tokens import Stream, Tokens, is_command

MOST_EXPANSIONS = 2000  # that one command of the source may lead to, besides a few for each token it takes
_PER_TOKEN = 4


class Runaway(FormulaError):
    """A macro that expands without end. It has been forgotten, and the stream goes on after it."""


class Expander(Stream, ABC):
    def __init__(self, tokens: Tokens, macros: Macros, *, math: bool) -> None:
        """Definitions that are met change `macros`. `math` says whether the tokens are a formula's."""
        super().__init__(tokens)
        self.macros = macros
        self.math = math
        # For each conditional that is open, whether its test holds. None if both branches are read.
        self.conditions: list[bool | None] = []
        self.unclosed: list[str] | None = None  # `waiting`, once it is known to lack a `\fi`
        self._floor = len(tokens) + 1  # below this height, `waiting` holds tokens of the source alone
        self._outermost = ""
        self._expansions, self._room = MOST_EXPANSIONS, 2 * MAX_LATEX  # what the outermost macro has left

    @abstractmethod
    def step(self, command: str) -> bool:
        """Expand a command, just taken from the stream, once. False if it cannot be expanded."""

    def follows(self, command: str) -> Macro | None:
        """The author's macro of this name, if it is to be expanded."""
        return self.macros.get(command)

    def body(self, name: str, macro: Macro) -> Tokens:
        """What the macro gives, with its arguments taken from the stream."""
        height = len(self.waiting)
        tokens = call(macro, self)
        if len(self.waiting) < self._floor:
            allowance = _PER_TOKEN * (height - len(self.waiting))
            self._floor, self._outermost = len(self.waiting), name
            self._expansions, self._room = MOST_EXPANSIONS + allowance, 2 * MAX_LATEX + allowance
        self._expansions -= 1
        if self._expansions < 0 or len(self.waiting) + len(tokens) - self._floor > self._room:
            del self.waiting[self._floor :]
            self.macros.pop(name, None)
            raise Runaway(f"{self._outermost} does not finish expanding within the limit")
        return tokens

    def unexpandable(self) -> str:
        """The next command or character that is no space, once macros have been expanded."""
        while is_command(token := self.single()) and self.step(token):
            pass
        return token

    def expanded(self, tokens: Tokens) -> list[str]:
        """These tokens with their macros expanded, as in the body of an `\\edef`."""
        done: list[str] = []
        with self.reading(tokens):
            while token := self.pop():
                if token in (r"\noexpand", r"\protect", r"\unexpanded"):
                    done += self.argument()
                elif token == r"\ensuremath" or not (is_command(token) and self.step(token)):
                    done.append(token)
        return done

    @contextmanager
    def reading(self, tokens: Tokens) -> Iterator[None]:
        outer = self._floor, self.conditions
        # Inside a macro, these tokens count against its bound.
        self._floor, self.conditions = len(tokens) + 1 if len(self.waiting) < self._floor else 0, []
        try:
            with super().reading(tokens):
                yield
        except Runaway:
            del self.waiting[outer[0] :]
            raise
        finally:
            self._floor, self.conditions = outer
