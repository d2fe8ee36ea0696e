"""A LaTeX file's text as tokens, without the parts that TeX does not read as TeX."""

import re

from ..layout import only_lines
from ..macros.tokens import tokenise_lines
from .vocabulary import CODE

_UNREAD = re.compile(
    rf"""\\begin\s*\{{({"|".join(map(re.escape, sorted(CODE)))})\}}.*?(?:\\end\s*\{{\1\}}|\Z)
      | \\(?:[vV]erb\*?|lstinline(?:\[[^\]\n]{{0,200}}\])?|mintinline\{{\w+\}})
            (?:([^\sA-Za-z{{}}\[@\\])[^\n]{{0,500}}?\2|\{{[^{{}}\n]*\}})
      | \\(?:url|href|path|nolinkurl)\{{[^{{}}\n]*\}}
      | (?P<chunk>^[ \t]{{0,20}}<<(?P<options>[^\n]{{0,500}}?)>>=.*?(?:^[ \t]{{0,20}}@[^\n]*|\Z))
      | (?P<value>\\Sexpr\{{(?:[^{{}}\n]|\{{[^{{}}\n]*+\}})*+\}})
      | (?P<edge>\\(?:begin|end))[ ]+(?=\{{)
      | (?P<kept>%[^\n]*|\\(?:(?:re)?new(?:environment|command)|def)\b[^\n]{{0,99}}?\\begin|\\[\\%])""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_CHILD = re.compile(r"""child ?= ?["']([^"']+)""")


def source_tokens(text: str) -> list[str]:
    return tokenise_lines(_UNREAD.sub(_replacement, text) + "\n")


def _replacement(found: re.Match[str]) -> str:
    if found["value"]:  # Sweave and knitr would put in a number.
        return r"\square "
    child = _CHILD.search(found["options"] or "")
    start = rf"\input{{{child[1]}}}" if child else "{}"
    # Comments stand in for the lines of code, since empty ones would end the paragraph.
    return found["kept"] or found["edge"] or start + only_lines(found[0]).replace("\n", "%\n")
