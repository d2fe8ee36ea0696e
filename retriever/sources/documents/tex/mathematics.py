"""Finding where mathematics ends, even if a macro or an environment of the author's ends it."""

import re
from functools import lru_cache

from ..macros.expansion import Expander
from ..macros.formulas import NOTES
from ..macros.macro import Macro
from ..macros.primitives import is_conditional
from ..macros.tokens import INTERNAL, ORIGINAL, PARAGRAPH, SILENT, is_command, to_text, tokenise
from ..pieces import Fault, Math
from .vocabulary import DISPLAYS

LEAVE = f"{INTERNAL}end"  # follows the closing text of an environment, with its name

_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"}
# TeX takes these for one another.
_SAME = {r"\end{displaymath}": r"\]", r"\end{equation*}": r"\]", r"\end{math}": r"\)"}
_NESTING = {
    "{": 1,
    "}": -1,
    r"\begin{tabular}": 1,
    r"\end{tabular}": -1,
    r"\begin{minipage}": 1,
    r"\end{minipage}": -1,
}
_BETWEEN_ROWS = (r"\intertext", r"\shortintertext")
_BARE_END = re.compile(r"\\end([A-Za-z]+\*?)")
_DISPLAYS = "|".join(["math", *map(re.escape, sorted(DISPLAYS))])
_REACH = 3000  # tokens in which a display with an empty line in it must be closed


def take_mathematics(stream: Expander, opener: str, line: int) -> tuple[Math | Fault, int]:
    """The mathematics whose `opener` was just taken on `line`, unexpanded, and the line where it ends."""
    if opener == r"\xymatrix":
        options = stream.until(["{"]) or []
        stream.push(["{"])
        tokens = [opener, *options, "{", *stream.argument(), "}"]
        return Math(line, to_text(tokens, line), displayed=True), line
    if opener == "$" and stream.waiting[-1:] == ["$"]:
        opener += stream.pop()
    environment = opener[7:-1] if opener.startswith(r"\begin") else ""
    closer = _CLOSERS.get(opener) or rf"\end{{{environment}}}"
    if environment == "empheq":
        stream.optional()
        environment = stream.name()
    notes: list[str] = []
    tokens, closed, last_line = _until(stream, closer, line, notes)
    stream.push([*notes, f"{SILENT}{last_line}"] if notes else [])
    if not closed:
        return Fault(line, f"{opener} is never closed"), last_line
    if environment == "tikzcd":
        tokens = [opener, *tokens, closer]
    elif environment.startswith("mathpar"):
        tokens = [r"\\" if token in (r"\and", PARAGRAPH) else token for token in tokens]
    text = to_text((token for token in tokens if token != PARAGRAPH), line)
    return Math(line, text, environment, displayed=closer not in ("$", r"\)", r"\end{math}")), last_line


def _until(stream: Expander, closer: str, line: int, notes: list[str]) -> tuple[list[str], bool, int]:
    """The prose that the mathematics holds is added to `notes`, to be read after it."""
    tokens: list[str] = []
    depth, wanted = 0, _SAME.get(closer, closer)
    conditionals = 0  # that were opened in the formula, and are decided when it is expanded
    while token := stream.pop():
        if token[0] in "\n\r":
            line = int(token[1:])
        elif token == "$" and depth <= 0 and closer[0] == "$":
            if closer == "$" or stream.accept("$"):
                return tokens, True, line
        elif is_command(token):
            name = token.removeprefix(ORIGINAL)
            name = rf"\end{{{bare[1]}}}" if (bare := _BARE_END.fullmatch(name)) else name
            if _SAME.get(name, name) == wanted and (depth <= 0 or wanted != r"\)"):
                return tokens, True, line
            if token == LEAVE:
                stream.argument()
                continue
            is_note = token in NOTES and token not in stream.macros
            if (is_note or token in _BETWEEN_ROWS) and stream.peek() == "{" and not conditionals:
                notes += [f"{SILENT}{line}", token if is_note else " ", "{", *stream.argument(), "}", " "]
                tokens += [token, "{", "}"]
                continue
            if token == PARAGRAPH and not _is_closed_soon(stream, closer):
                stream.push([token])
                break
            is_outer = token in (r"\else", r"\fi") and stream.conditions and not conditionals
            if is_outer or token in (r"\csname", r"\end") or (token == r"\iffalse" and not conditionals):
                stream.step(token)
                continue
            conditionals += is_conditional(stream, token, stream.peek())
            conditionals -= token == r"\fi" and conditionals > 0
            if (macro := stream.macros.get(token)) and _closes(macro, stream.macros):
                if token.startswith(r"\end{"):  # The reader still has to leave the environment.
                    stream.push([LEAVE, "{", token[5:-1], "}"] * _closes_display(macro))
                stream.push(stream.body(token, macro))
                continue
        depth += _NESTING.get(token, 0)
        tokens.append(token)
    return tokens, False, line


def _is_closed_soon(stream: Expander, closer: str) -> bool:
    ahead = stream.waiting[: -_REACH - 1 : -1] if closer not in ("$", "$$", r"\)") else []
    opener = closer.replace(r"\end", r"\begin").replace("]", "[")
    return closer in ahead and opener not in ahead[: ahead.index(closer)]


def _closes(macro: Macro, macros: dict[str, Macro]) -> bool:
    """Whether the macro, or the one that it stands for, may end mathematics that it did not begin."""
    return _closes_display(macro) or _closes_display(macros.get(macro.body.strip(), macro))


@lru_cache(maxsize=8192)
def _closes_display(macro: Macro) -> bool:
    tokens = [token.removeprefix(ORIGINAL) for token in tokenise(macro.body.strip())]
    text = "".join(tokens)
    ends, begins = (
        len(re.findall(rf"\\{edge}(?:\{{|(?<=end))(?:{_DISPLAYS})", text))
        for edge in ("(?:csname ?)?end", "begin")
    )
    return (
        ends > begins
        or r"\end{#" in text
        or tokens.count(r"\]") > tokens.count(r"\[")
        or tokens.count(r"\)") > tokens.count(r"\(")
        or bool(tokens.count("$") % 2 or text.count("$$") % 2)
    )
