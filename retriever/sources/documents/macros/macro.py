"""What a macro is, and how it takes its arguments."""

import re
from typing import Literal, NamedTuple

from .....encoders.optree.notation import commands
from .tokens import Stream, Tokens, is_space, tokenise

NO_VALUE = "\\NoValue"  # stands for an optional argument that was not given and has no default
TRUE, FALSE = "\\BooleanTrue", "\\BooleanFalse"

_LONGEST_BODY = 1_000_000  # tokens, once the arguments are in


class Parameter(NamedTuple):
    kind: Literal["mandatory", "optional", "flag", "delimited", "literal"]
    marks: tuple[str, ...] = ()  # the brackets, the flag's character, or the tokens that must follow
    default: str = NO_VALUE
    numbered: bool = True  # it is one of `#1` to `#9`


class Macro(NamedTuple):
    body: str
    arity: int = 0  # the plain arguments, which come after those of `parameters`
    parameters: tuple[Parameter, ...] = ()


class Definition(NamedTuple):
    name: str  # an environment has two macros, named `\begin{name}` and `\end{name}`
    macro: Macro | None  # None if it cannot be followed, or has no meaning any more


class Macros(dict[str, Macro]):
    """The macros in force, by name with its backslash."""

    def define(self, definition: Definition) -> None:
        if definition.macro is None:
            self.pop(definition.name, None)
        else:
            self[definition.name] = definition.macro


MANDATORY = Parameter("mandatory")


def with_signature(signature: str, body: str) -> Macro | None:
    """A macro with arguments as `\\NewDocumentCommand` specifies them. None if they cannot be followed."""
    stream, parameters = Stream(tokenise(signature)), []
    while letter := stream.single():
        if letter in ("m", "v"):
            parameters.append(MANDATORY)
        elif letter in ("s", "t"):
            parameters.append(Parameter("flag", ("*" if letter == "s" else stream.name(),)))
        elif letter in tuple("oOgGdDrR"):
            pair = {"o": ("[", "]"), "g": ("{", "}")}.get(letter.lower()) or (
                stream.single(),
                stream.single(),
            )
            parameters.append(Parameter("optional", pair, stream.name() if letter.isupper() else NO_VALUE))
        elif letter == "e":
            # Scripts may come in any order. Taking them in the order given covers their usual use.
            parameters += [Parameter("optional", (mark,)) for mark in stream.name() if mark != " "]
        elif letter == "b":
            parameters.append(Parameter("delimited"))
        elif letter not in ("+", "!"):
            return None
    return Macro(body, 0, tuple(parameters))


def table(rows: dict[tuple[str, str], str]) -> dict[str, Macro]:
    """Macros by name, from their signature and body to the names, without backslashes, that share them."""
    macros: dict[str, Macro] = {}
    for (signature, body), names in rows.items():
        if macro := with_signature(signature, body):
            macros |= dict.fromkeys(commands(names), macro)
    return macros


def call(macro: Macro, stream: Stream) -> Tokens:
    """The macro's body, with its arguments taken from the stream."""
    arguments: dict[str, Tokens] = {}
    for parameter in (*macro.parameters, *[MANDATORY] * macro.arity):
        argument = _argument(parameter, stream)
        if parameter.numbered:
            arguments[f"#{len(arguments) + 1}"] = argument
    if "#" not in macro.body:
        return tokenise(macro.body)
    tokens: list[str] = []
    for token in tokenise(macro.body):
        if token.startswith("##"):  # a parameter of a definition inside this one
            tokens.append(token[token.count("#") // 2 :])
        else:
            tokens += arguments.get(token, (token,))
        if len(tokens) > _LONGEST_BODY:
            break
    return tokens


def is_one_group(tokens: Tokens) -> bool:
    if len(tokens) < 2 or tokens[0] != "{":
        return False
    stream = Stream(tokens)
    return stream.optional("{") is not None and not stream.peek()


def characters(tokens: Tokens) -> tuple[str, ...]:
    """The tokens of a delimiter, one character each. A space after a command is none, as in TeX."""
    found: list[str] = []
    for token in tokens:
        if not is_space(token):
            found += token if token[0].isalpha() else [token]
        elif token[0] != "\r" and not (found and re.fullmatch(r"\\[A-Za-z@]+| ", found[-1])):
            found.append(" ")
    return tuple(found)


def _argument(parameter: Parameter, stream: Stream) -> Tokens:
    kind, marks = parameter.kind, parameter.marks
    if kind == "mandatory":
        return stream.argument()
    if kind == "flag":
        return [TRUE if stream.accept(marks[0]) else FALSE]
    if kind == "literal":
        return [mark for mark in marks if stream.accept(mark)]
    if kind == "delimited":
        found = (marks and stream.until(marks)) or []
        return found[1:-1] if is_one_group(found) else found
    given = (
        stream.optional(*marks) if len(marks) == 2 else stream.argument() if stream.accept(marks[0]) else None
    )
    return tokenise(parameter.default) if given is None else given
