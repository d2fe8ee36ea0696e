"""Rewrite any LaTeX that the parser reads as LaTeX that the converter draws, keeping tokens' positions."""

import re
from collections.abc import Callable

from ...encoders.optree import parse
from ...encoders.optree.latex.cursor import END
from ...encoders.optree.latex.spelling import (
    DROPPED,
    ENVIRONMENTS_WITH_COLUMNS,
    EXPANSIONS,
    FUNCTION_NAMES,
    IGNORED,
    SIZES,
    SPACES,
    SYNONYMS,
)
from ...encoders.optree.latex.syntax import fill
from ...encoders.optree.latex.text import escape
from ...encoders.optree.latex.units import QUANTITIES
from ...encoders.optree.limits import check_depth
from ...encoders.optree.notation import BRACKETS
from .converter import accepts, knows
from .notation import ANGLES, CHARACTERS, ENVIRONMENTS, LOOKS, MACROS, TEXT, TEXT_ACCENTS, UNICODE, VISIBLE
from .tokens import SpacedCursor, Token, joined, tokenise

_CLOSERS = ("}", r"\right", r"\end", END)
_LENGTH = r"[-\d. ]+[a-z]{2} ?"
_MATH_IN_TEXT = {"$": "$", r"\(": r"\)"}


def respell(latex: str) -> list[Token]:
    """The tokens to draw. Groups are closed, and an unknown command becomes its own name as text."""
    return _as_lines(_Respeller(latex).row(END))


class _Respeller(SpacedCursor):
    def __init__(self, latex: str) -> None:
        super().__init__(latex)
        self._awaited: list[str] = []  # the closers of the open groups

    def row(self, closer: str) -> list[list[Token]]:
        """The respelled items up to `closer`, which is left to take."""
        self._awaited.append(closer)
        check_depth(len(self._awaited) - 1)
        items: list[list[Token]] = []
        while (text := self.peek()) not in _CLOSERS or text not in self._awaited:
            token = self.take()
            if text in (r"\limits", r"\nolimits"):
                items += [[token]] if items and accepts(f"{joined(items[-1])}{text}_a") else []
            elif item := self._item(token._replace(text=CHARACTERS.get(text, text))):
                items.append(item)
        self._awaited.pop()
        return items

    def _item(self, token: Token) -> list[Token]:
        text = token.text
        if text in _HANDLERS:
            return _HANDLERS[text](self, token)
        if text.strip() in ("\\", ""):
            return _filled(r"\ ", token)
        if text in VISIBLE or (text not in IGNORED and knows(text)):
            return [token]
        if text in IGNORED:
            self.option("[tblr]+")
            return []
        if text in UNICODE:
            sign = UNICODE[text]
            return _filled(sign if accepts(sign) else rf"{{\text{{{sign}}}}}", token)
        if text in SYNONYMS:
            self.put_back(tokenise(SYNONYMS[text], token.position))
            return []
        if text in EXPANSIONS:
            latex = " ".join(EXPANSIONS[text])
            self.put_back(tokenise(f"{{{latex}}}" if text[0] == "\\" else latex, token.position))
            return []
        if text[1:] in FUNCTION_NAMES:
            return _filled(rf"\operatorname{{{text[1:]}}}", token)
        return _filled(r"\ " if text in SPACES else _verbatim(text), token)

    def _group(self, token: Token) -> list[Token]:
        inner = _as_lines(self.row("}"))
        self.accept("}")
        return _filled("{#1}", token, inner)

    def _inner(self, tokens: list[Token], token: Token) -> list[Token]:
        """Respell tokens that were already taken, as a group."""
        self.put_back([*tokens, token._replace(text="}")])
        return self._group(token)

    def _stray(self, token: Token) -> list[Token]:
        if token.text == r"\end":
            self.argument()
        elif token.text == r"\right":
            self.accept(".")
        return []

    def _left(self, token: Token) -> list[Token]:
        opening, inner = self._delimiter(), _as_lines(self.row(r"\right"))
        close = self._delimiter() if self.accept(r"\right") else []
        sides = (side or _filled(".", token) for side in (opening, close))
        return _filled(r"\left#1#3\right#2", token, *sides, inner)

    def _sized(self, token: Token) -> list[Token]:
        delimiter = self._delimiter()
        fits = token.text != r"\middle" or self._awaited[-1] == r"\right"
        return [token, *delimiter] if delimiter and fits else delimiter

    def _delimiter(self) -> list[Token]:
        """The bracket that comes next, or nothing. A full stop is no bracket."""
        if self.accept(".") or self.peek() in _CLOSERS:
            return []
        written = CHARACTERS.get(self.peek(), self.peek())
        for text in (ANGLES.get(written, written), SYNONYMS.get(written, written)):
            if accepts(rf"\big{text}"):
                return [self.take()._replace(text=text)]
        return []

    def _environment(self, token: Token) -> list[Token]:
        written = joined(self.argument()).replace(" ", "")
        name, columns = written.rstrip("*"), "{rcl}" * written.startswith("eqnarray")
        self.option("[lcrtb]?")
        if name in ENVIRONMENTS_WITH_COLUMNS and self.peek() == "{":
            columns = _columns(joined(self.argument()))
        items = self.row(r"\end")
        if self.accept(r"\end"):
            self.argument()
        if name not in ENVIRONMENTS:
            return _filled("{#1}", token, _as_lines(items))
        table = _table(ENVIRONMENTS[name], columns, items, token)
        return _filled(r"{\scriptstyle#1}", token, table) if "small" in name else table

    def _line_break(self, token: Token) -> list[Token]:
        self.option(_LENGTH)
        return [token._replace(text="\\\\")]

    def _drop(self, token: Token) -> list[Token]:
        self.accept("*")
        self.option()
        arguments = [joined(self.argument()) for _ in range(DROPPED[token.text])]
        if token.text not in (r"\hspace", r"\mspace"):
            return []
        space = f"{token.text}{{{arguments[0]}}}"
        return [token._replace(text=space if accepts(space) else r"\quad")]

    def _look(self, token: Token) -> list[Token]:
        count, latex = LOOKS[token.text]
        if count:
            self.accept("*")
            self.option(r"\\[Bb]igg? ?")
        arguments = [self.argument() for _ in range(count)]
        self.put_back(_filled(f"{{{latex}}}" if count else latex, token, *arguments))
        return []

    def _macro(self, token: Token) -> list[Token]:
        forms = MACROS[token.text]
        _, option, arguments = self.macro_arguments(forms)
        option = option[1:-1]
        if (latex := forms.get((bool(option), len(arguments)))) is None:
            self.put_back([part for argument in arguments for part in argument])
            return _filled(_verbatim(token.text), token)
        return self._inner(_filled(latex, token, *arguments, _filled("{#1}", token, option)), token)

    def _quantity(self, token: Token) -> list[Token]:
        """The parser knows what a number or a unit of siunitx stands for."""
        self.option("[^=]*=.*")
        if self.peek() != "{":
            return [] if token.text == r"\qty" else _filled(_verbatim(token.text), token)
        latex = token.text
        for _ in QUANTITIES[token.text].replace(",", ""):
            latex += f"{{{joined(self.argument())}}}" if self.peek() == "{" else ""
        parsed = parse(latex)
        if token.text in parsed.unknown:
            return _filled(_verbatim(latex), token)
        return self._inner(_filled(parsed.latex.replace(r"\cdot", r"\,"), token), token)

    def _matrix_quantity(self, token: Token) -> list[Token]:
        if (opening := self.peek()) not in ("(", "[", "|"):
            return self._inner(_filled(r"\matrix{#1}", token, self.argument()), token)
        close, _ = BRACKETS.get(opening, opening), self.take()
        cells = self.until(close, opening)
        return self._inner(_filled(rf"\left{opening}\matrix{{#1}}\right{close}", token, cells), token)

    def _plain_root(self, token: Token) -> list[Token]:
        return self._inner(_filled(r"\sqrt[#1]{#2}", token, self.until(r"\of"), self.argument()), token)

    def _built_relation(self, token: Token) -> list[Token]:
        self.put_back(_filled(r"\overset{#1}", token, self.until(r"\over")))
        return []

    def _continued_fraction(self, token: Token) -> list[Token]:
        self.option("[lcr]")
        return [token]

    def _not(self, token: Token) -> list[Token]:
        """The converter negates only relations, and physicists slash letters too."""
        while self.accept(r"\!"):
            pass
        negated = self._inner(self.argument(), token)[1:-1]
        is_relation = len(negated) == 1 and accepts(joined([token, *negated]))
        return _filled(r"\not#1" if is_relation else r"\cancel{#1}", token, negated)

    def _operator_name(self, token: Token) -> list[Token]:
        self.accept("*")
        name = self.argument()
        plain = _filled(r"\operatorname{#1}", token, name)
        return plain if accepts(joined(plain)) else self._inner(_filled(r"\mathrm{#1}", token, name), token)

    def _text(self, token: Token) -> list[Token]:
        """The converter takes no mathematics inside text, so the text is drawn in runs between any."""
        self.put_back(_filled("#1}", token, self.argument()))
        return _filled("{#1}", token, self._runs(token))

    def _runs(self, command: Token) -> list[Token]:
        self._awaited.append("}")
        check_depth(len(self._awaited) - 1)
        done: list[Token] = []
        run: list[Token] = []
        while True:
            token = self.take(spaces=True)
            text = CHARACTERS.get(token.text, token.text)
            if text in TEXT_ACCENTS:
                run += _filled(f"{text}{{#1}}", token, self.argument())
            elif text in ("_", "^", "&"):
                run.append(token._replace(text=escape(text)))
            elif text not in ("{", "}", END, *_MATH_IN_TEXT, *TEXT) and accepts(rf"\text{{{text} }}"):
                run.append(token._replace(text=text))
            else:
                done += _filled(f"{TEXT[command.text]}{{#1}}", command, run) if run else []
                run = []
                if text in ("}", END):
                    self._awaited.pop()
                    return done
                if text in _MATH_IN_TEXT:
                    done += self._inner(self.until(_MATH_IN_TEXT[text]), token)
                else:
                    done += self._runs(command) if text == "{" else self._item(token)


_HANDLERS: dict[str, Callable[[_Respeller, Token], list[Token]]] = {
    "{": _Respeller._group,
    r"\left": _Respeller._left,
    r"\begin": _Respeller._environment,
    r"\root": _Respeller._plain_root,
    r"\buildrel": _Respeller._built_relation,
    r"\cfrac": _Respeller._continued_fraction,
    r"\not": _Respeller._not,
    "√": lambda _, token: [token._replace(text=r"\sqrt")],
    **dict.fromkeys(_CLOSERS, _Respeller._stray),
    **dict.fromkeys(["\\\\", r"\cr", r"\newline"], _Respeller._line_break),
    **dict.fromkeys([r"\operatorname", r"\operatornamewithlimits"], _Respeller._operator_name),
    **dict.fromkeys([r"\mqty", r"\smqty"], _Respeller._matrix_quantity),
    **dict.fromkeys(SIZES, _Respeller._sized),
    **dict.fromkeys(DROPPED.keys() - VISIBLE, _Respeller._drop),
    **dict.fromkeys(QUANTITIES, _Respeller._quantity),
    **dict.fromkeys(TEXT, _Respeller._text),
    **dict.fromkeys(MACROS, _Respeller._macro),
    **dict.fromkeys(LOOKS, _Respeller._look),
}


def _filled(latex: str, origin: Token, *arguments: list[Token]) -> list[Token]:
    """The tokens of `latex` at the position of `origin`, with the arguments in place of its parameters."""
    return fill(latex, lambda part: tokenise(part, origin.position), arguments)


def _verbatim(text: str) -> str:
    return rf"{{\texttt{{{escape(text)}}}}}" if text.isprintable() else ""


def _as_lines(items: list[list[Token]]) -> list[Token]:
    """The items in a row, or in a table if there are line breaks or alignment marks among them."""
    marks = {item[0].text: item[0] for item in items if item[0].text in ("&", "\\\\")}
    if not marks:
        return [token for item in items for token in item]
    return _table("aligned" if "&" in marks else "gathered", "", items, next(iter(marks.values())))


def _table(name: str, columns: str, items: list[list[Token]], origin: Token) -> list[Token]:
    columns = (columns or "{c}") if name.endswith("array") else ""
    begin, end = (origin._replace(text=text) for text in (rf"\begin{{{name}}}{columns}", rf"\end{{{name}}}"))
    return [begin, *(token for item in items for token in item), end]


def _columns(written: str) -> str:
    """An array's columns, as their alignments and rules alone."""
    repeated = re.sub(r"\* ?\{(\d\d?)\} ?\{([^{}]*)\}", lambda found: int(found[1]) * found[2], written)
    plain = re.sub(r"[pmb]\{[^{}]*\}", "l", repeated)
    columns = "".join(re.findall("[lcr|:]", re.sub(r"\{[^{}]*\}|\\[A-Za-z]+", "", plain)))
    return f"{{{columns}}}" if columns.strip("|:") else ""
