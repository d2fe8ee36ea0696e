"""The files that a LaTeX file names for inclusion, whether or not the text that names them is shown."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from .....errors import FormulaError
from ..macros import Macros
from ..macros.macro import call
from ..macros.tokens import Tokens, is_command, tokenise
from .reader import Job, Reader
from .vocabulary import INPUTS

_COMMENT_EDGE = re.compile(r"\\(?:begin|end)\s*\{comment\}")
_COMMAND = re.compile(r"\\[A-Za-z@]+")
_REACH = 300  # tokens after a command in which its arguments are looked for
_DEEPEST = 3  # macros that call one another
_MOST_CALLS = 10_000  # that are looked into, in one file


def find_mentions(text: str, macros: Macros, found: Callable[[str, str], None]) -> None:
    """Call `found` with the command and the name of each input. No condition is tested."""

    @cache
    def includes(name: str, depth: int) -> bool:
        macro = macros.get(name) if depth else None
        inner = filter(is_command, tokenise(macro.body)) if macro else ()
        return name in INPUTS or any(includes(one, depth - 1) for one in inner)

    if not any(includes(name, _DEEPEST) for name in set(_COMMAND.findall(text))):
        return
    reader = Reader(_COMMENT_EDGE.sub(" ", text), Job(Macros(macros), found))
    waiting: list[tuple[Tokens, int]] = [(reader.waiting[::-1], _DEEPEST)]
    calls = 0
    for tokens, depth in waiting:
        for at, token in enumerate(tokens):
            if calls < _MOST_CALLS and is_command(token) and includes(token, depth):
                calls += 1
                with suppress(FormulaError), reader.reading(tokens[at + 1 : at + _REACH]):
                    if token in INPUTS:
                        reader.take_input(token)
                    else:
                        waiting.append((call(macros[token], reader), depth - 1))
