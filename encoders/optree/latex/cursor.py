"""What the parser and the renderer share as they go through the tokens of one formula."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Generic, TypeVar

from ..limits import check_expansion

END = ""  # the text of the token after the last

T = TypeVar("T")


class Cursor(ABC, Generic[T]):
    """Gives the tokens of `source` one by one, and takes back what macros expand to."""

    def __init__(self, source: str, tokens: list[T], end: T) -> None:
        self.source = source
        self.tokens = [end, *reversed(tokens)]  # the next token is the last, so that tokens can be put back
        self._expanded = 0

    @abstractmethod
    def peek(self) -> str:
        """The text of the next token."""

    @abstractmethod
    def take(self) -> T: ...

    @abstractmethod
    def enclosed(self, opening: str, close: str) -> list[T]:
        """The tokens from `opening`, if it comes next, to its partner. A missing partner is supplied."""

    def accept(self, text: str) -> bool:
        if self.peek() != text:
            return False
        self.take()
        return True

    def put_back(self, tokens: list[T]) -> None:
        """Make these the next tokens. They are counted, since nested macros can keep doubling them."""
        self._expanded += len(tokens)
        check_expansion(self._expanded, len(self.source))
        self.tokens += reversed(tokens)

    def macro_arguments(
        self, forms: Mapping[tuple[bool, int], str]
    ) -> tuple[list[T], list[T], list[list[T]]]:
        """Take the star, the option and the groups after a macro of `packages`, as far as its forms allow."""
        star = [self.take()] if self.peek() == "*" and (False, 0) not in forms else []
        option = self.enclosed("[", "]") if any(has_option for has_option, _ in forms) else []
        groups: list[list[T]] = []
        while len(groups) < max(count for _, count in forms) and self.peek() == "{":
            groups.append(self.enclosed("{", "}"))
        return star, option, groups
