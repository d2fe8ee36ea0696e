"""The commands by which macros choose, repeat and build names, as far as that needs no typesetting."""

import operator
import re
from collections.abc import Callable

from .definitions import DEFINERS
from .expansion import Expander
from .macro import FALSE, NO_VALUE, TRUE, Macro, call, table
from .switches import is_included, switch
from .tokens import INTERNAL, ORIGINAL, Tokens, is_command, is_space, to_text, tokenise

UNDECIDED = f"{INTERNAL}undecided"  # left where a test depends on the typesetting

Primitive = Callable[[Expander, str], None]

_UNDEFINED = (r"\undefined", r"\@undefined", r"\UNDEFINED")
_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NUMBERS = re.compile(r"\s*(-?\d{1,9})\s*([<=>])\s*(-?\d{1,9})\s*")
_DIMENSION = re.compile(
    r"[ =]{0,30}+[-+ ]{0,30}+"
    r"(?:[\d.,]+ *+(?:(?:true)?(?:pt|em|ex|mu|cm|mm|in|bp|sp|pc|fil+)|\\[A-Za-z@]+)?|\\[A-Za-z@]+)"
)
_GLUE = re.compile(rf"{_DIMENSION.pattern}(?: *(?:plus|minus){_DIMENSION.pattern})*")
_COMPARISON = re.compile(r"[^<=>]{1,60}[<=>] *-?(?:[\d.]+(?:pt)?|\\[A-Za-z@]+(?:\{\w+\})?)")
_LOOKAHEAD = 30  # tokens in which a number or a length is looked for


def _take_text(stream: Expander, pattern: re.Pattern[str]) -> str:
    """Take the tokens that spell a match of the pattern, if the stream starts with one."""
    stream.skip_spaces()
    ahead = stream.waiting[: -_LOOKAHEAD - 1 : -1]
    found = pattern.match("".join(" " if is_space(token) else token for token in ahead))
    left = len(found[0].replace(" ", "")) if found else 0
    while left > 0 and (token := stream.single()):
        left -= len(token)
    return found[0] if found else ""


def _skip_length(stream: Expander, command: str) -> None:
    _take_text(stream, _GLUE)
    stream.push([" "])


def _meaning(stream: Expander, token: str) -> Macro | str:
    macro = stream.macros.get(token) or (BUILT_IN.get(token) if token.endswith("empty") else None)
    if macro and macro.body.startswith(ORIGINAL):
        return macro.body.removeprefix(ORIGINAL)
    return macro or {r"\bgroup": "{", r"\egroup": "}"}.get(token, token.removeprefix(ORIGINAL))


def _same_meaning(stream: Expander) -> bool:
    first, second = stream.single(), stream.single()
    if (
        first in _UNDEFINED
        or second in _UNDEFINED
        or (second == r"\relax" and is_command(first) and not stream.math)
    ):
        return first not in stream.macros and second not in stream.macros
    return _meaning(stream, first) == _meaning(stream, second)


def _same_character(stream: Expander) -> bool:
    first, second = stream.unexpandable(), stream.unexpandable()
    return first == second or (is_command(first) and is_command(second))


def _compare(stream: Expander) -> bool | None:
    found = _NUMBERS.fullmatch(to_text(stream.expanded(tokenise(_take_text(stream, _COMPARISON)))))
    return _COMPARISONS[found[2]](int(found[1]), int(found[3])) if found else None


def _built_name(stream: Expander) -> str:
    name = to_text(stream.expanded(stream.until([r"\endcsname"]) or ()))
    return "\\" + name.strip()


# Each takes its operands, and gives None if it cannot tell.
_TESTS: dict[str, Callable[[Expander], bool | None]] = {
    r"\iftrue": lambda stream: True,
    r"\iffalse": lambda stream: False,
    r"\ifmmode": lambda stream: stream.math,
    r"\ifx": _same_meaning,
    r"\if": _same_character,
    r"\ifnum": _compare,
    r"\ifdim": _compare,
    r"\ifdefined": lambda stream: stream.single() in stream.macros,
    r"\ifcsname": lambda stream: _built_name(stream) in stream.macros,
}


def is_conditional(stream: Expander, token: str, following: str) -> bool:
    """Whether a `\\fi` belongs to this token. Tests such as `\\ifthenelse` take groups instead."""
    if macro := stream.macros.get(token):
        return macro.body.startswith(ORIGINAL + r"\if") and macro.body != ORIGINAL + r"\iff"
    token = token.removeprefix(ORIGINAL)
    return token in _TESTS or (
        token.startswith(r"\if") and token != r"\iff" and token not in PRIMITIVES and following != "{"
    )


def conditional(stream: Expander, command: str) -> None:
    """Go on with the branch that holds. If that cannot be told, `\\else` will skip nothing."""
    name = command.removeprefix(ORIGINAL)
    if negated := name == r"\unless":
        test = stream.single()
        name = (stream.macros[test].body if test in stream.macros else test).removeprefix(ORIGINAL)
    holds = _TESTS[name](stream) if name in _TESTS else None
    holds = holds if holds is None else holds != negated
    if holds is None:
        stream.conditions.append(None)
        stream.push([UNDECIDED])
    elif holds:
        stream.conditions.append(True)
    elif _skip_branch(stream, (r"\else", r"\fi")) != r"\fi":
        stream.conditions.append(False)


def _skip_branch(stream: Expander, ends: tuple[str, ...]) -> str:
    """Skip past this conditional's first of `ends`, and give it. If it has none, nothing is skipped."""
    waiting, depth = stream.waiting, 0
    if stream.unclosed is waiting:
        return ""
    for at in range(len(waiting) - 1, -1, -1):
        token = waiting[at]
        if not depth and token in ends:
            stream.take(len(waiting) - at)
            return token
        if token == r"\fi":
            depth -= 1
        elif is_command(token) and waiting[at + 1 : at + 2] != [r"\newif"]:
            depth += is_conditional(stream, token, waiting[at - 1] if at else "")
    stream.unclosed = waiting
    return ""


def _else(stream: Expander, command: str) -> None:
    if stream.conditions and stream.conditions[-1] and _skip_branch(stream, (r"\fi",)):
        stream.conditions.pop()


def _fi(stream: Expander, command: str) -> None:
    del stream.conditions[-1:]


def _choose(stream: Expander, holds: bool | None, branches: str = "TF") -> None:
    given = {branch: stream.argument() for branch in branches}
    if holds is None:
        stream.push([UNDECIDED, *given.get("T", ()), " ", *given.get("F", ())])
    else:
        stream.push(given.get("T" if holds else "F", ()))


def _chooser(test: Callable[[Expander], bool | None], branches: str = "TF") -> Primitive:
    return lambda stream, command: _choose(stream, test(stream), branches)


def _if_next(stream: Expander, command: str) -> None:
    wanted = "*" if command == r"\@ifstar" else stream.name()
    present, absent = stream.argument(), stream.argument()
    following = stream.peek()
    holds = _meaning(stream, wanted) == _meaning(
        stream, following[:1] if following[:1].isalpha() else following
    )
    if holds and command == r"\@ifstar":
        stream.single()
    stream.push(present if holds else absent)


def _if_then_else(stream: Expander) -> bool | None:
    with stream.reading(stream.argument()):
        negated = stream.accept(r"\not") or stream.accept(r"\NOT")
        if stream.accept(r"\equal"):
            holds = _value(stream) == _value(stream)
        elif stream.accept(r"\boolean"):
            if (value := switch(stream, "bool")) is None:
                return None
            holds = value
        elif stream.accept(r"\isempty"):
            holds = not stream.name()
        elif stream.accept(r"\isundefined"):
            holds = stream.name() not in stream.macros
        elif (compared := _compare(stream)) is not None:
            holds = compared
        else:
            return None
        return None if stream.peek() else holds != negated


def _value(stream: Expander) -> str:
    return to_text(stream.expanded(stream.argument())).strip()


def _expand_after(stream: Expander, command: str) -> None:
    held = [stream.single()]
    while (token := stream.single()) == command:
        held.append(stream.single())
    if token and not stream.step(token):
        stream.push([token])
    stream.push([token for token in held if token])


def _no_expand(stream: Expander, command: str) -> None:
    stream.push([token] if (token := stream.single()) else [])


def _ensure_math(stream: Expander, command: str) -> None:
    content = stream.argument()
    stream.push(content if stream.math else [r"\(", *content, r"\)"])


def _edge(stream: Expander, command: str) -> None:
    """`\\begin` or `\\end`, where the name was not written out right after it."""
    if name := _value(stream):
        stream.push([f"{command}{{{name}}}"])


def _items(stream: Expander, tokens: Tokens) -> list[str]:
    """A list with commas, in which `A,...,Z` stands for the letters between."""
    items = [item.strip() for item in to_text(tokens).split(",")]
    for at in range(len(items) - 2, 0, -1):
        if items[at] == "..." and all(re.fullmatch("[A-Za-z]", items[at + by]) for by in (-1, 1)):
            items[at : at + 1] = map(chr, range(ord(items[at - 1]) + 1, ord(items[at + 1])))
    return [item for item in items if item]


def _loop(stream: Expander, command: str) -> None:
    """A loop that defines macros, as for an alphabet, is run. Any other is read once."""
    variable = stream.single()
    listed = stream.until([r"\do"] if command == r"\@for" else ["{"]) or []
    if command == r"\@for":
        listed = stream.expanded([token for token in listed if token not in (":", "=", "{", "}")])
    else:
        stream.push(["{"])
        listed = stream.argument()
    body = stream.argument() if stream.peek() == "{" else []
    inner = (tokenise(stream.macros[token].body) for token in set(body) if token in stream.macros)
    if all(map(DEFINERS.keys().isdisjoint, (body, *inner))):
        return stream.push(["{", *body, "}"])
    turns = [[r"\def", variable, "{", *tokenise(item), "}", *body] for item in _items(stream, listed)]
    return stream.push([*(token for turn in turns for token in turn), r"\let", variable, r"\undefined"])


def _apply_to_list(stream: Expander, command: str) -> None:
    handler = stream.argument() if command == r"\forcsvlist" else [r"\do"]
    items = _items(stream, stream.argument())
    stream.push([token for item in items for token in (*handler, "{", *tokenise(item), "}")])


def _built_in(stream: Expander, command: str) -> None:
    stream.push(call(BUILT_IN[command], stream))


def _is_defined(stream: Expander) -> bool:
    return stream.name() in stream.macros


# Commands of LaTeX and common packages that only decorate their argument, or give nothing to read.
BUILT_IN = table(
    {
        ("", ""): "empty @empty protect global long outer protected xspace ignorespaces unskip leavevmode "
        "makeatletter makeatother delimsize nonscript",
        ("m", ""): "@gobble vadjust glossary",
        ("m m", ""): "@gobbletwo",
        ("o m", ""): "color",
        # References are not resolved, so they stand as dots.
        ("s m", r"\dots"): "ref cref Cref autoref pageref cpageref vref Vref nameref subref",
        ("m m", r"\dots"): "crefrange Crefrange",
        ("m", r"(\dots)"): "eqref",
        ("o", ""): "MoveEqLeft",
        ("m", "#1"): "@firstofone unexpanded Aboxed AtBeginDocument AtEndOfPackage AtEndOfClass",
        ("m m", "#1"): "@firstoftwo texorpdfstring",
        ("m m", "#2"): "@secondoftwo",
        ("m m m m", "#1"): "mathchoice",
        ("o m", "{#2}"): "tcboxmath tcbhighmath tcbox bbox smash hyperref mathclap mathllap mathrlap cramped",
        ("o m m", "{#3}"): "textcolor mathcolor colorbox",
        ("o m m m", "{#4}"): "fcolorbox",
        ("o o m", "{#3}"): "mathmakebox",
        ("o o m", r"\mbox{#3}"): "makebox framebox",
        ("m o o m", "{#4}"): "raisebox scalebox adjustbox",
        ("s m m m", "{#4}"): "resizebox",
        ("s o m m", r"\frac{#3}{#4}"): "inferrule",
        ("m", r"\csname #1\endcsname"): "@nameuse csuse",
    }
)

PRIMITIVES: dict[str, Primitive] = {
    **dict.fromkeys(BUILT_IN, _built_in),
    **dict.fromkeys(_TESTS, conditional),
    r"\unless": conditional,
    r"\else": _else,
    r"\fi": _fi,
    r"\csname": lambda stream, command: stream.push([_built_name(stream)]),
    r"\expandafter": _expand_after,
    r"\noexpand": _no_expand,
    r"\detokenize": lambda stream, command: stream.push(to_text(stream.argument())),
    r"\ensuremath": _ensure_math,
    r"\begin": _edge,
    r"\end": _edge,
    r"\foreach": _loop,
    r"\@for": _loop,
    r"\forcsvlist": _apply_to_list,
    r"\docsvlist": _apply_to_list,
    **dict.fromkeys([r"\@ifnextchar", r"\kernel@ifnextchar", r"\new@ifnextchar", r"\@ifstar"], _if_next),
    **dict.fromkeys(
        [r"\kern", r"\mkern", r"\mskip", r"\hskip", r"\vskip", r"\raise", r"\lower"], _skip_length
    ),
    **dict.fromkeys([r"\ifblank", r"\ifstrempty", r"\@ifmtarg"], _chooser(lambda stream: not stream.name())),
    **dict.fromkeys([r"\ifdefempty", r"\ifempty"], _chooser(lambda stream: not _value(stream))),
    **dict.fromkeys(
        [r"\ifstrequal", r"\IfEq", r"\IfStrEq"], _chooser(lambda stream: _value(stream) == _value(stream))
    ),
    r"\notblank": _chooser(lambda stream: bool(stream.name())),
    r"\ifthenelse": _chooser(_if_then_else),
    r"\iftoggle": _chooser(lambda stream: switch(stream, "toggle")),
    r"\nottoggle": _chooser(lambda stream: switch(stream, "toggle"), "FT"),
    r"\ifbool": _chooser(lambda stream: switch(stream, "bool")),
    r"\notbool": _chooser(lambda stream: switch(stream, "bool"), "FT"),
    r"\processifversion": _chooser(is_included, "T"),
    r"\ifdef": _chooser(_is_defined),
    r"\ifundef": _chooser(lambda stream: not _is_defined(stream)),
    r"\@ifundefined": _chooser(lambda stream: "\\" + _value(stream) not in stream.macros),
    r"\TextOrMath": _chooser(lambda stream: not stream.math),
    **{
        f"\\If{name}{branches}": _chooser(test, branches)
        for name, test in {
            "NoValue": lambda stream: stream.name() == NO_VALUE,
            "Value": lambda stream: stream.name() != NO_VALUE,
            "Boolean": lambda stream: stream.name() == TRUE,
            "Blank": lambda stream: not stream.name(),
        }.items()
        for branches in ("T", "F", "TF")
    },
}
# These are left by tests, and mean nothing in a formula.
LEFTOVERS = frozenset([NO_VALUE, TRUE, FALSE, r"\relax", r"\begingroup", r"\endgroup", r"\par"])
