"""A stream that runs TeX's primitives and takes in definitions as it is read."""

from .definitions import DEFINERS
from .expansion import Expander
from .macro import Definition
from .primitives import PRIMITIVES, conditional, is_conditional
from .tokens import ORIGINAL, is_command, tokenise

# Authors redefine these to adjust spacing or looks, in ways that would only hide their meaning.
_FIXED = frozenset(tokenise(r"\left\right\begin\end\[\]\(\)\\\{\}\par\fi\else\def\let\relax\frac\sqrt\text"))


class Interpreter(Expander):
    def next(self) -> str:
        """The next token that is neither expanded nor a definition, or the empty string at the end."""
        while is_command(token := self.pop()):
            if not (self.step(token) or self.take_definition(token)):
                return token.removeprefix(ORIGINAL)
        return token

    def step(self, command: str) -> bool:
        if macro := self.follows(command):
            self.push(self.body(command, macro))
        elif primitive := PRIMITIVES.get(name := command.removeprefix(ORIGINAL)):
            primitive(self, command if primitive is conditional else name)
        elif name.startswith(r"\if") and is_conditional(self, command, self.peek()):
            conditional(self, command)
        else:
            return False
        return True

    def take_definition(self, command: str) -> bool:
        name = command.removeprefix(ORIGINAL)
        for definition in DEFINERS[name](self, name) if name in DEFINERS else ():
            if (
                is_command(definition.name)
                and definition.name not in _FIXED
                and definition.name not in DEFINERS
            ):
                self.define(definition)
        return name in DEFINERS

    def define(self, definition: Definition) -> None:
        self.macros.define(definition)
