"""Expanding the macros of one formula."""

import re

from .....encoders.optree.notation import commands
from .....errors import FormulaError
from .definitions import DEFINERS
from .interpreter import Interpreter
from .macro import Macro, Macros, call, is_one_group, table
from .primitives import LEFTOVERS, PRIMITIVES, UNDECIDED
from .tokens import INTERNAL, SILENT, is_command, is_space, to_text, tokenise, tokenise_lines

_COMMAND = re.compile(r"\\(?:(?:begin|end)\{[^{}]*\}|[A-Za-z@]+|.)")
# What macros leave of their spacing, and of optional scripts that were not given.
_DEBRIS = re.compile(r"\\math(?:open|close)\{\}|(?<!\\)[_^]\{\}(?!\s*[_^'])")
_TEXT = frozenset(commands("text textrm textnormal textit textbf textsf texttt textup textsc mbox hbox"))
# TeX hands these a macro whole, so its expansion needs braces to stay one argument.
_ARITY = {
    **dict.fromkeys(["^", "_"], 1),
    **dict.fromkeys(
        commands(
            "sqrt hat widehat bar overline underline tilde widetilde vec dot ddot check breve mathbf "
            "mathbb mathcal mathfrak mathscr mathrm mathsf mathit boldsymbol bm pmod xrightarrow "
            "xleftarrow"
        ),
        1,
    ),
    **dict.fromkeys(commands("frac dfrac tfrac binom dbinom tbinom overset underset stackrel"), 2),
}
# A macro that comes down to these draws its symbol, and its name says more than its body.
_DRAWING = frozenset(
    commands(
        "ooalign mathpalette setbox sbox savebox usebox halign ialign vbox vtop vrule hrule tikz xy "
        "rotatebox reflectbox includegraphics begin{tikzpicture} begin{picture} futurelet the advance "
        "catcode wd ht settowidth setlength mathchar mathaccent fontfamily usefont"
    )
)
# Notes, links, counters and unseen text in a formula, as macros that leave its mathematics.
NOTES = frozenset(
    commands("footnote footnotetext endnote endnotetext pagenote marginnote marginpar sidenote")
)
_BESIDE = table(
    {
        ("o m", ""): "footnote footnotetext endnote endnotetext pagenote marginpar "
        "todo index tikzmark stepcounter refstepcounter url",
        ("o m o", ""): "marginnote",
        ("m", "{}"): "phantom",
        ("o o m", ""): "sidenote cite citep citet parencite textcite autocite footcite",
        ("o", ""): "footnotemark endnotemark pause IEEEstrut",
        ("m m", ""): "addtocounter setcounter setlength",
        ("o m m", "{#3}"): "hyperlink hypertarget tikzmarknode eqnmark eqnmarkbox",
        ("m m", "{#1}"): "tooltip pdftooltip texttip mathtip",
        ("m m m", "#3"): "IEEEeqnarraymulticol",
        ("d<> m", "{#2}"): "only uncover visible alert",
    }
)
_MOST_DRAWN = 8  # such macros in one formula


def expand(latex: str, macros: Macros) -> str:
    """A formula with its macros expanded and its lines where they were.

    Definitions in it are added to `macros` and left out. `FormulaError` is raised if it does not finish.
    """
    if not any(
        name in macros or name in PRIMITIVES or name in DEFINERS or name in _BESIDE
        for name in _COMMAND.findall(latex)
    ):
        return latex
    tokens, drawn = tokenise_lines(latex), set[str]()
    try:
        while True:
            formula = _Formula(tokens, macros, drawn)
            expanded = formula.read()
            if not (culprit := formula.drawn_macro(expanded)) or len(drawn) == _MOST_DRAWN:
                break
            drawn.add(culprit)
    except RecursionError as error:
        raise FormulaError("the macros are nested too deeply") from error
    return _DEBRIS.sub(_gap, to_text((token for token in expanded if not token.startswith(INTERNAL)), 1))


def _gap(debris: re.Match[str]) -> str:
    return " " * debris.string[debris.end() : debris.end() + 1].isalpha()


class _Formula(Interpreter):
    def __init__(self, tokens: list[str], macros: Macros, drawn: set[str]) -> None:
        super().__init__(tokens, macros, math=True)
        self._drawn = drawn
        self._used: dict[str, Macro] = {}

    def follows(self, command: str) -> Macro | None:
        macro = None if command in self._drawn else self.macros.get(command)
        if macro:
            self._used[command] = macro
        return macro

    def read(self) -> list[str]:
        done: list[str] = []
        outer_modes: list[bool] = []  # for each open group, whether it stands in mathematics
        text_follows, text_depth = False, 0
        while token := self.next():
            token = {r"\bgroup": "{", r"\egroup": "}"}.get(token, token)
            if token == "{":
                outer_modes.append(self.math)
                self.math &= not text_follows
                text_depth = text_depth or len(outer_modes) * text_follows
            elif token == "}" and outer_modes:
                text_depth *= len(outer_modes) > text_depth
                self.math = outer_modes.pop()
            elif token in ("$", r"\(", r"\)"):
                if not text_depth:  # It came from a box that is gone.
                    continue
                self.math = not self.math
            elif token in _BESIDE:
                self.push(call(_BESIDE[token], self))
                continue
            elif token in LEFTOVERS:
                continue
            elif token in _ARITY:
                self._brace_arguments(_ARITY[token])
            text_follows = token in _TEXT or (text_follows and is_space(token))
            done.append(token)
        return done

    def drawn_macro(self, expanded: list[str]) -> str:
        """A macro of the author's that has left typesetting commands in the formula, if there is one."""
        left = {token for token in set(expanded) if token in _DRAWING or (is_command(token) and "@" in token)}
        if UNDECIDED in left:
            left |= {
                token
                for macro in self._used.values()
                for token in tokenise(macro.body)
                if token.startswith(r"\if")
            }
        for name, macro in reversed(self._used.items()) if left else ():
            if not left.isdisjoint(tokenise(macro.body)):
                if "@" not in name:
                    return name
                left.add(name)
        return ""

    def _brace_arguments(self, count: int) -> None:
        arguments: list[str] = []
        for number in range(1, count + 1):
            if macro := self.follows(self.peek()):
                body = [token for token in self.body(self.single(), macro) if token[0] != SILENT]
                whole = is_one_group(body) or (
                    len(body) == 1 and _is_symbol(body[0]) and body[0] not in self.macros
                )
                arguments += body if whole else ["{", *body, "}"]
            elif number < count and self.peek() == "{" and (group := self.optional("{")) is not None:
                arguments += ["{", *group, "}"]
            elif number < count and self.peek() not in ("", "{", "}") and self.peek() not in PRIMITIVES:
                arguments += [" ", self.single()]
        self.push(arguments)


def _is_symbol(token: str) -> bool:
    return len(token) == 1 or is_command(token)
