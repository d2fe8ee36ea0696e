"""The macros in a site's settings, as LaTeX. A file that the settings name becomes an `\\input`."""

import re
from collections.abc import Iterator

# The settings of Quarto, Pandoc, bookdown, MyST, MkDocs and Sphinx whose values are files, or hold them.
_FILE_SETTINGS = re.compile(
    "include.(?:in.header|before.body|after.body)|in.header|before.body|header.includes|metadata.files"
    "|extends|extra.javascript|additional.js|html.js.files|latex.additional.files|mathjax.config.path"
    "|.{0,9}macros"
)
FILE_NAME = re.compile(r"(?<![\w./:-])[\w./-]+\.(?:tex|sty|txt|ya?ml|html|[qR]?md|js)\b")
_LATEX = re.compile(r"\\(?:(?:re)?newcommand|providecommand|def|let|DeclareMath|usepackage|input)")
_STRING = r"""(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|(?:String\.raw)?`[^`]*+`)"""
_GAP = r"(?:[\s,]|//[^\n]*+|/\*[^*]*+\*/)*+"
_SCRIPT_MACROS = re.compile(r"""[Mm]acros["']?\s{0,9}[:=]\s{0,9}\{""")
_ENTRY = re.compile(
    rf"""{_GAP}(?P<name>\w++|{_STRING})\s*+:\s*+(?:(?P<body>{_STRING})
       | \[\s*+(?P<listed>{_STRING}){_GAP}(?P<count>\d?){_GAP}(?P<default>{_STRING})?{_GAP}\])""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\(?:u([0-9A-Fa-f]{4})|([\\\"'/]))")
_NAME = re.compile(r"[A-Za-z@]+|\W")
_SPACING = re.compile(r"\\[,;:! ]|[\s{}~]")
_LONGEST_LINE = 20_000  # A script with a longer one is a library, whose macros are no author's.


def preambles(settings: object) -> Iterator[str]:
    """The LaTeX in some nested settings, wherever MathJax, KaTeX, MyST or Pandoc would look for it."""
    waiting, seen = [("", settings, False)], set()
    while waiting:
        key, value, names_files = waiting.pop()
        names_files = names_files or bool(_FILE_SETTINGS.fullmatch(key))
        if isinstance(value, str):
            yield from script_macros(value)
            yield from [value] if _LATEX.search(value) else ()
            yield from [rf"\input{{{value}}}"] if names_files and FILE_NAME.fullmatch(value) else ()
        elif (key, id(value)) in seen:  # YAML's aliases can name one value very many times.
            continue
        elif isinstance(value, dict) and (key == "math" or key.endswith("macros")):
            seen.add((key, id(value)))
            yield from (_definition(str(name), body) for name, body in value.items())
        elif isinstance(value, dict):
            seen.add((key, id(value)))
            waiting += [(str(name).lower(), one, names_files) for name, one in reversed(value.items())]
        elif isinstance(value, list | tuple):
            seen.add((key, id(value)))
            waiting += [(key, one, names_files) for one in reversed(value)]


def script_macros(script: str) -> Iterator[str]:
    """Those of a configuration of MathJax or KaTeX in JavaScript, which is not run."""
    if "acros" not in script or max(map(len, script.split("\n"))) > _LONGEST_LINE:
        return
    position = 0
    while opener := _SCRIPT_MACROS.search(script, position):
        position = opener.end()
        while entry := _ENTRY.match(script, position):
            position, default = entry.end(), [_text(entry["default"])] if entry["default"] else []
            body = [_text(entry["body"] or entry["listed"]), entry["count"], *default]
            yield _definition(_text(entry["name"]), body)


def _text(literal: str) -> str:
    if literal.startswith("String.raw`"):
        return literal[len("String.raw`") : -1]
    if literal[0] not in "\"'`":
        return literal
    return _ESCAPE.sub(lambda found: found[2] or chr(int(found[1], 16)), literal[1:-1])


def _definition(name: str, given: object) -> str:
    """`given` is a body, MathJax's list of a body, a count and a default, or MyST's mapping."""
    given = given.get("macro") if isinstance(given, dict) else given
    body, count, default = [*(given if isinstance(given, list | tuple) else [given]), None, None, None][:3]
    if not isinstance(body, str) or not _NAME.fullmatch(name := name.removeprefix("\\")):
        return ""
    if len(name) > 2 and _SPACING.sub("", body) == name:  # as in `argmax: "arg\\,max"`
        body = rf"\operatorname{{{name}}}"
    count = count or max(re.findall(r"#(\d)", body), default="0")
    return rf"\renewcommand{{\{name}}}[{count}]{f'[{default}]' * isinstance(default, str)}{{{body}}}"
