"""An author's macros: reading their definitions, and expanding them within a bound."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....encoders.optree.limits import MAX_LATEX
from ....errors import FormulaError

MOST_EXPANSIONS = 2000  # in one formula

_TOKEN = re.compile(r"\\[A-Za-z@]+|\\.|#\d|.", re.DOTALL)
_BRACKET = re.compile(r"\\.|[{}\]]", re.DOTALL)
_NAME = r"\\(?:[A-Za-z@]+|.)"
_DEFINITION = re.compile(
    rf"""\\(?P<verb>(?:new|renew|provide)command|DeclareRobustCommand|DeclareMathOperator|DeclarePairedDelimiter)
            (?P<star>\*?)\s*(?:\{{\s*(?P<braced>{_NAME})\s*\}}|(?P<bare>{_NAME}))\s*(?:\[\s*(?P<count>\d)\s*\])?
      | \\[gex]?def\s*(?P<defined>{_NAME})\s*(?P<pattern>[^{{}}\n]{{0,60}})(?=\{{)
      | \\let\s*(?P<alias>{_NAME})\s*=?\s*(?P<target>{_NAME})
      | \\(?:re)?newenvironment\s*\{{(?P<environment>[^{{}}]+)\}}\s*(?:\[\d\]\s*)?(?:\[[^\]\n]*\])?""",
    re.VERBOSE,
)
# A body with these is a program, which a formula is better without.
_PROGRAM = re.compile(r"\\(?:if(?!f\b)|csname|expandafter|futurelet|mathpalette|[hv]box|ooalign|[A-Za-z]*@)")
_KEPT = "\0"  # before a command that has the meaning it had before any definition


class Macro(NamedTuple):
    body: str
    parameters: int = 0
    default: str | None = None  # of a first argument in square brackets
    starred: bool = False  # a star may follow its name


class Definition(NamedTuple):
    start: int
    end: int
    verb: str
    name: str
    macro: Macro | None  # None if it cannot be followed


def group(text: str, start: int, opener: str = "{") -> tuple[str | None, int]:
    """The content of the group that opens at `start`, after any space, and where it ends."""
    head = text[start : start + 200]
    at = start + len(head) - len(head.lstrip())
    depth = 0
    for mark in _BRACKET.finditer(text, at + 1, at + MAX_LATEX) if text.startswith(opener, at) else ():
        if not depth and mark[0] == ("}" if opener == "{" else "]"):
            return text[at + 1 : mark.start()], mark.end()
        depth += (mark[0] == "{") - (mark[0] == "}")
    return None, start


def definitions(text: str) -> Iterator[Definition]:
    position = 0
    while found := _DEFINITION.search(text, position):
        verb, position = found["verb"] or "", found.end()
        if found["alias"]:
            yield Definition(found.start(), position, "let", found["alias"], Macro(found["target"]))
            continue
        default, position = group(text, position, "[") if found["count"] else (None, position)
        body, position = group(text, position)
        if body is None and (word := re.match(rf"\s*({_NAME})", text[position : position + 99])):
            body, position = word[1], position + word.end()
        if body is None:  # Nothing in its reach can be trusted, and looking again would take quadratic time.
            position += MAX_LATEX * text.startswith("{", position)
            continue
        name = found["braced"] or found["bare"] or found["defined"] or found["environment"]
        macro: Macro | None = Macro(body, int(found["count"] or 0), default)
        if found["environment"]:
            verb, position = "environment", group(text, position)[1]
        elif verb == "DeclareMathOperator":
            macro = Macro(rf"\operatorname{found['star']}{{{body}}}")
        elif verb == "DeclarePairedDelimiter":
            closer, position = group(text, position)
            macro = Macro(rf"\left{body} #2 \right{closer or '.'}", 2, "", starred=True)
        elif found["defined"]:
            plain = re.fullmatch(r"(#\d\s*)*", found["pattern"])
            macro = Macro(body, found["pattern"].count("#")) if plain else None
        yield Definition(found.start(), position, verb, name, None if _PROGRAM.search(body) else macro)


class Macros(dict[str, Macro]):
    """By name. An environment's is under its name with no backslash, and is its opening."""

    def define(self, definition: Definition) -> None:
        _, _, verb, name, macro = definition
        if macro is None:
            self.pop(name, None)
        elif verb == "let":
            self[name] = self.get(macro.body, Macro(_KEPT + macro.body))
            if macro.body in (r"\relax", r"\undefined"):
                del self[name]
        elif verb != "providecommand" or name not in self:
            self[name] = macro

    def expand(self, latex: str) -> str:
        """Definitions in the formula are taken in and left out. Its lines stay where they were."""
        for definition in list(definitions(latex)):
            self.define(definition)
            start, end = definition[:2]
            latex = latex[:start] + re.sub(r"[^\n]", " ", latex[start:end]) + latex[end:]
        waiting = _TOKEN.findall(latex)[::-1] if self else [latex]
        done: list[str] = []
        expansions = 0
        while waiting:
            token = waiting.pop()
            if token == _KEPT and waiting:
                token = waiting.pop()
            elif token.startswith("\\") and token in self:
                expansions += 1
                waiting += _body(self[token], waiting)[::-1]
                if expansions > MOST_EXPANSIONS or len(waiting) + len(done) > 2 * MAX_LATEX:
                    raise FormulaError(f"{token} does not finish expanding within the limit")
                continue
            if done and token[:1].isalpha() and done[-1].startswith("\\") and done[-1][-1].isalpha():
                done.append(" ")
            done.append(token)
        return "".join(done)


def _body(macro: Macro, waiting: list[str]) -> list[str]:
    """Its tokens, with arguments taken from the end of `waiting`."""
    if macro.starred and waiting[-1:] == ["*"]:
        waiting.pop()
    arguments = {}
    for number in range(1, macro.parameters + 1):
        while waiting and waiting[-1].isspace():
            waiting.pop()
        if number == 1 and macro.default is not None:
            arguments["#1"] = (
                _argument(waiting, "]") if waiting[-1:] == ["["] else _TOKEN.findall(macro.default)
            )
        else:
            arguments[f"#{number}"] = (
                _argument(waiting, "}") if waiting[-1:] == ["{"] else [waiting.pop()] if waiting else []
            )
    tokens: list[str] = []
    for token in _TOKEN.findall(macro.body.replace("\n", " ")):
        tokens += arguments.get(token, [token])
        if len(tokens) > 2 * MAX_LATEX:
            break
    return tokens


def _argument(waiting: list[str], closer: str) -> list[str]:
    waiting.pop()
    tokens, depth = [], 0
    while waiting and (token := waiting.pop()) and (depth or token != closer):
        depth += (token == "{") - (token == "}")
        tokens.append(token)
    return tokens
