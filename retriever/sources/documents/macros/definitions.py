"""The commands that define macros, environments and kinds of theorem."""

import re
from collections.abc import Callable, Iterator

from .....encoders.optree.notation import commands
from .expansion import Expander
from .macro import Definition, Macro, Parameter, characters, with_signature
from .switches import CODE, SWITCH_DEFINERS, setters
from .tokens import INTERNAL, ORIGINAL, PARAGRAPH, Tokens, is_command, to_text

# The reader of LaTeX files acts on these, which stand in the bodies of some environments.
BLOCK, BOXED_BLOCK = f"{INTERNAL}block", f"{INTERNAL}boxedblock"

_EXPL3 = re.compile(r"\\_*[a-z]{2,}(?:_[a-z]{2,})+ ?:[nNVvoxefTFcpw]+\b")
_LONGEST_PATTERN = 60  # tokens between the name and the body of a `\def`
_SIZING = (Parameter("flag", ("*",), numbered=False), Parameter("optional", ("[", "]"), numbered=False))
_ALPHABETS = {r"\mathcal": "pzc|rsfs|eus|cal|scr|cmsy", r"\mathbb": "bb|dsrom|msb", r"\mathfrak": "euf|frak"}

Definer = Callable[[Expander, str], Iterator[Definition]]


def _command_name(stream: Expander) -> str:
    tokens = stream.argument()
    if r"\csname" in tokens:
        with stream.reading(tokens):
            stream.step(stream.single())
            return stream.single()
    return next(filter(is_command, tokens), "")


def _body(stream: Expander) -> str:
    return to_text(stream.argument())


def _counted(stream: Expander) -> Macro:
    """`[2][default]{body}`."""
    count = to_text(stream.optional() or ()).strip()
    arity = int(count) if re.fullmatch("[0-9]", count) else 0
    default = stream.optional()
    if default is None or not arity:
        return Macro(_body(stream), arity)
    return Macro(_body(stream), arity - 1, (Parameter("optional", ("[", "]"), to_text(default)),))


def _new_command(stream: Expander, verb: str) -> Iterator[Definition]:
    stream.accept("*")
    name = _command_name(stream)
    macro = with_signature(_body(stream), _body(stream)) if "Document" in verb else _counted(stream)
    if "provide" not in verb.lower() or name not in stream.macros:
        yield Definition(name, None if macro and _EXPL3.search(macro.body) else macro)


def _def(stream: Expander, verb: str) -> Iterator[Definition]:
    by_name = verb.startswith((r"\cs", r"\@name"))
    name = "\\" + to_text(stream.expanded(stream.argument())) if by_name else stream.single()
    stream.skip_spaces()
    pattern: list[str] = []
    while (
        stream.waiting and stream.waiting[-1] not in ("{", "}", PARAGRAPH) and len(pattern) < _LONGEST_PATTERN
    ):
        pattern += stream.take(1)
    if stream.peek() != "{":
        return
    body = stream.argument()
    if verb.endswith(("edef", "xdef")) and verb != r"\@namedef":
        body = stream.expanded(body)
    text = to_text(body)
    yield Definition(name, None if _EXPL3.search(text) else _with_pattern(pattern, text))


def _with_pattern(pattern: Tokens, body: str) -> Macro:
    """`#1#2` are plain arguments, and in `(#1,#2)` each runs up to what follows it."""
    runs: list[list[str]] = [[]]
    for token in pattern:
        if token[0] == "#":
            runs += [[]] * (token != "#")
        else:
            runs[-1].append(token)
    prefix, *delimiters = map(characters, runs)
    if not prefix and not any(delimiters):
        return Macro(body, len(delimiters))
    parameters = [Parameter("delimited" if marks else "mandatory", marks) for marks in delimiters]
    return Macro(body, 0, (Parameter("literal", prefix, numbered=False), *parameters))


def _let(stream: Expander, verb: str) -> Iterator[Definition]:
    if verb == r"\let":
        name, _, target = stream.single(), stream.accept("="), stream.single()
    else:
        name, target = _command_name(stream), _command_name(stream)
    if target in (r"\relax", r"\undefined", r"\@undefined"):
        yield Definition(name, None)
    else:
        original = ORIGINAL + target.removeprefix(ORIGINAL) if is_command(target) else target
        yield Definition(name, stream.macros.get(target, Macro(original)))


def _operator(stream: Expander, verb: str) -> Iterator[Definition]:
    star = "*" * stream.accept("*")
    yield Definition(_command_name(stream), Macro(rf"\operatorname{star}{{{_body(stream)}}}"))


def _paired_delimiter(stream: Expander, verb: str) -> Iterator[Definition]:
    name, has_body, affixed = _command_name(stream), "X" in verb, verb.endswith("PP")
    count = to_text(stream.optional() or ()).strip() if has_body else "1"
    before = _body(stream) if affixed else ""
    left, right = _body(stream) or ".", _body(stream) or "."
    after = _body(stream) if affixed else ""
    body = rf"{before}\left{left} {_body(stream) if has_body else '#1'} \right{right} {after}"
    yield Definition(name, Macro(body, int(count) if re.fullmatch("[0-9]", count) else 0, _SIZING))


def _alphabet(stream: Expander, verb: str) -> Iterator[Definition]:
    name = _command_name(stream)
    described = name + " ".join(stream.name() for _ in range(1 if "Symbol" in verb else 4))
    font = next((font for font, hint in _ALPHABETS.items() if re.search(hint, described)), None)
    if font:
        yield Definition(name, Macro(ORIGINAL + font))


def _environment(stream: Expander, verb: str) -> Iterator[Definition]:
    stream.accept("*")
    name = stream.name()
    opening = with_signature(_body(stream), _body(stream)) if "Document" in verb else _counted(stream)
    begin, end = rf"\begin{{{name}}}", rf"\end{{{name}}}"
    closing = "" if verb.endswith("Environ") else _body(stream)
    content = Parameter("delimited", (end,))
    if opening and verb.endswith("Environ"):  # Its content is one more argument, called `\BODY`.
        parameters = (*opening.parameters, *[Parameter("mandatory")] * opening.arity, content)
        opening = Macro(opening.body.replace(r"\BODY", f"#{len(parameters)}") + end, 0, parameters)
    elif opening and opening.parameters[-1:] == (Parameter("delimited"),):
        opening = Macro(opening.body + end, 0, (*opening.parameters[:-1], content))
    yield from (Definition(begin, opening), Definition(end, Macro(closing)))


def _theorem(stream: Expander, verb: str) -> Iterator[Definition]:
    stream.accept("*")
    options, name = to_text(stream.optional() or ()), stream.name()
    options += "," + to_text(stream.optional() or ())
    if verb == r"\declaretheorem":
        given = re.search(r"\b(?:name|title|heading)\s*=([^,]+)", options)
        kind = given[1] if given else name.rstrip("*").capitalize()
    else:
        kind = _body(stream)
        stream.optional()
    boxed = "tcb" in verb.lower()
    for _ in range(2 * (boxed or verb == r"\spnewtheorem")):  # fonts and styles
        stream.argument()
    yield Definition(rf"\begin{{{name}}}", Macro(f"{BOXED_BLOCK if boxed else BLOCK}{{{kind}}}"))


def _code_environment(stream: Expander, verb: str) -> Iterator[Definition]:
    stream.optional()
    yield Definition(rf"\begin{{{stream.name()}}}", Macro(CODE))
    while "exclude" not in verb and (stream.optional() is not None or stream.optional("{") is not None):
        pass


def _new_if(stream: Expander, verb: str) -> Iterator[Definition]:
    name = stream.single()
    yield Definition(name, Macro(ORIGINAL + r"\iffalse"))
    yield from setters(name)


_NAMES: dict[Definer, str] = {
    _new_command: "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd "
    "providerobustcmd NewDocumentCommand RenewDocumentCommand ProvideDocumentCommand DeclareDocumentCommand "
    "NewExpandableDocumentCommand DeclareExpandableDocumentCommand",
    _def: "def gdef edef xdef protected@edef csdef csgdef csedef csxdef @namedef",
    _let: "let NewCommandCopy RenewCommandCopy DeclareCommandCopy LetLtxMacro",
    _operator: "DeclareMathOperator",
    _paired_delimiter: "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP",
    _alphabet: "DeclareMathAlphabet DeclareSymbolFontAlphabet",
    _environment: "newenvironment renewenvironment NewDocumentEnvironment RenewDocumentEnvironment "
    "DeclareDocumentEnvironment NewEnviron RenewEnviron",
    _theorem: "newtheorem declaretheorem spnewtheorem newmdtheoremenv newtcbtheorem NewTcbTheorem",
    _code_environment: "lstnewenvironment DefineVerbatimEnvironment newtcblisting excludecomment "
    "excludeversion",
    _new_if: "newif",
    **SWITCH_DEFINERS,
}
DEFINERS = {name: definer for definer, names in _NAMES.items() for name in commands(names)}
