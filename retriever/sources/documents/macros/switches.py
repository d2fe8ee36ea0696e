"""The switches of etoolbox, ifthen and version, and the options of classes and packages.

Each is kept as a macro, so that it travels from file to file as definitions do.
"""

import re
from collections.abc import Callable, Iterator

from .expansion import Expander
from .macro import Definition, Macro
from .tokens import INTERNAL, ORIGINAL, to_text, tokenise

OPTIONS = f"{INTERNAL}options"  # those of the class, and of the package that is being read
CODE = r"\verbatim"  # as the body of an environment, it has the reader of LaTeX files skip the content


def switch(stream: Expander, kind: str) -> bool | None:
    """The value of the `toggle` or `bool` whose name comes next. None if it was never declared."""
    macro = stream.macros.get(_name(kind, stream.name()))
    return macro and {ORIGINAL + r"\iftrue": True, ORIGINAL + r"\iffalse": False}.get(macro.body)


def _name(kind: str, name: str) -> str:
    return f"{INTERNAL}toggle@{name}" if "toggle" in kind else rf"\if{name}"


def set_switch(stream: Expander, verb: str) -> Iterator[Definition]:
    name = _name(verb, stream.name())
    value = stream.name().lower() if verb.startswith(r"\set") else "true" if "true" in verb else "false"
    if value in ("true", "false") and not ("provide" in verb and name in stream.macros):
        yield Definition(name, Macro(rf"{ORIGINAL}\if{value}"))
    if "bool" in verb and verb.startswith((r"\new", r"\provide")):
        yield from setters(name)


def setters(name: str) -> Iterator[Definition]:
    """`\\longtrue` and `\\longfalse`, for `\\iflong`."""
    for value in ("true", "false"):
        yield Definition(f"\\{name[3:]}{value}", Macro(rf"\let{name}\if{value}"))


def include_version(stream: Expander, verb: str) -> Iterator[Definition]:
    """An environment whose content is shown, whatever was said of it before."""
    name = stream.name()
    yield from (Definition(rf"\begin{{{name}}}", None), Definition(rf"\end{{{name}}}", None))
    for _ in range(2 * (verb == r"\specialcomment")):
        stream.argument()


def is_included(stream: Expander) -> bool:
    return stream.macros.get(rf"\begin{{{stream.name()}}}") != Macro(CODE)


def declare_option(stream: Expander, verb: str) -> Iterator[Definition]:
    name = "*" if stream.accept("*") else stream.name()
    yield Definition(rf"\ds@{name}", Macro(to_text(stream.argument())))


def run_options(stream: Expander, verb: str) -> Iterator[Definition]:
    """An option's code is read as if it stood here, so it may set the package's internal macros."""
    stream.accept("*")
    listed = stream.name() if verb == r"\ExecuteOptions" else stream.macros.get(OPTIONS, Macro("")).body
    names = (rf"\ds@{name}" for name in re.findall(r"[^\s,]+", listed))
    stream.push(
        [token for name in names if name in stream.macros for token in tokenise(stream.macros[name].body)]
    )
    return iter(())


SWITCH_DEFINERS: dict[Callable[[Expander, str], Iterator[Definition]], str] = {
    set_switch: "newtoggle providetoggle toggletrue togglefalse settoggle newbool providebool booltrue "
    "boolfalse setbool newboolean provideboolean setboolean",
    include_version: "includecomment includeversion markversion specialcomment",
    declare_option: "DeclareOption",
    run_options: "ExecuteOptions ProcessOptions",
}
