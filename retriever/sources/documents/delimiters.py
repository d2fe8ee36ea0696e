"""Find the mathematics in prose by its delimiters, as MathJax and KaTeX do. A dollar may also be money."""

import re
from collections.abc import Iterator

from ....encoders.optree.limits import MAX_LATEX
from .escapes import without_entities, without_html, without_typography
from .pieces import Math, Piece

_DISPLAYS = "equation|displaymath|math|align|alignat|flalign|eqnarray|gather|multline|IEEEeqnarray|dmath"
# LaTeX wants these inside other delimiters, but MathJax renders them without.
_INNER = "[pbBvV]?matrix|cases|array|aligned|gathered|split|CD"
# The shortcodes of WordPress, Hugo and Jekyll.
_SHORTCODE = r"(?:\[|\{\{[<%] ?|\{%-? ?)(?:[kl]atex|math|mathjax|tex)(?: [^\]<>%{}\n]{0,60})?(?:\]|[>%]\}\}?)"
OPENER = (
    rf"\\begin\s{{0,9}}\{{(?:(?P<display>(?:{_DISPLAYS})\*?)|(?P<inner>{_INNER}))\}}|\\.|\$\$?|{_SHORTCODE}"
)

_OPENER = re.compile(OPENER)
_OPENING_SHORTCODE = re.compile(_SHORTCODE)
_CLOSING_SHORTCODE = re.compile(r"(?:\[/|\{\{[<%] ?/ ?|\{%-? ?end)([a-z]{3,7}) ?(?:\]|-?[>%]\}\}?)")
_WORDPRESS = re.compile(r"latex\s")
_WORDPRESS_OPTIONS = re.compile(r"(?:&(?:amp;|#038;)?(?:s=-?\d|[bf]g=\w{1,11}) ?){1,3}\Z")
_CLOSERS = {r"\(": r"\)", r"\[": r"\]", r"\\(": r"\\)", r"\\[": r"\\]", "$$": "$$"}
_INLINE_MARK = re.compile(r"\\.|[{}$]|\n[ \t]*(?:\n|```|~~~)", re.DOTALL)
_MOST_INNER_DOLLARS = 20  # as in `$\text{if $x$}$`; without a bound, open braces take quadratic time
_SIGN = re.compile(r"[\\^_=+<>{|\ue000]|&[lg]t;|\w\(|^\s*[A-Za-z]\s*$")
_WORD = re.compile(r"(?<![\\\w])[^\W\d_]{2,}")
_SHORT_WORDS = re.compile("an|as|at|by|if|in|is|it|of|on|or|so|to|up|us|vs", re.IGNORECASE | re.ASCII)
_FUNCTIONS = {"sin", "cos", "tan", "log", "exp", "max", "min", "mod", "det", "lim"}
_PROSE_LINE = re.compile(r"^[ \t>]*(?:```|~~~|#+ |[^\W\d_]{2,},? (?:[^\W\d_]+,? ){2}[^\W\d_]{2})", re.M)
_BLANK_LINE = re.compile(r"\n[ \t>]*\n")
_SHELL_VARIABLES = re.compile(r"\{?[A-Z_]{3}[^$\\]*\$\{?[A-Z_]{3}|\{[A-Z_]{3,}\}[/:,. ]")


class Scanner:
    """Finds where the formulas of one text end. Asked from left to right, it takes linear time in all."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._next: dict[str, int] = {}

    def find(self, mark: str, start: int) -> int | None:
        """Where `mark` next stands, from `start` on."""
        if self._next.get(mark, -1) < start:
            self._next[mark] = self.text.find(mark, start) % (len(self.text) + 1)
        return self._next[mark] if self._next[mark] < len(self.text) else None

    def formula(self, opener: re.Match[str]) -> tuple[Math, int] | None:
        """The mathematics that a match of `OPENER` opens, on line 0, and where its closer ends."""
        found = self._in_shortcode(opener) if opener[0][0] in "[{" else self._delimited(opener)
        return found and (found[0]._replace(text=without_typography(without_html(found[0].text))), found[1])

    def _in_shortcode(self, opener: re.Match[str]) -> tuple[Math, int] | None:
        start = opener.end()
        following = _OPENING_SHORTCODE.search(self.text, start, start + MAX_LATEX)
        closer = _CLOSING_SHORTCODE.search(
            self.text, start, following.start() if following else start + MAX_LATEX
        )
        if not closer or closer[1] not in opener[0]:
            return None
        body = self.text[start : closer.start()]
        if "$" in body or r"\(" in body:
            return None  # It only keeps Markdown off formulas that have their own delimiters.
        displayed = "display" in opener[0] or "block" in opener[0] or body.startswith("\n")
        return undelimited(body, 0, displayed=displayed), closer.end()

    def _delimited(self, opener: re.Match[str]) -> tuple[Math, int] | None:
        start, environment = opener.end(), opener["display"] or opener["inner"] or ""
        if opener[0] == "$":
            end = _closing_dollar(self.text, start)
            if end and _WORDPRESS.match(self.text, start):
                return Math(0, _WORDPRESS_OPTIONS.sub("", self.text[start + len("latex") : end])), end + 1
            is_formula = end is not None and _is_mathematics(self.text, start, end)
            return (Math(0, self.text[start:end]), end + 1) if end and is_formula else None
        closer = rf"\end{{{environment}}}" if environment else _CLOSERS.get(opener[0])
        end = self.find(closer, start) if closer else None
        if not closer or end is None or end > start + 2 * MAX_LATEX:
            return None
        again = self.text.find(opener[0], start, end)
        if again >= 0 and self.text[again - 1] != "\\":
            return None  # This opener is never closed. The closer is the next one's.
        body = self.text[start:end]
        body = body.removeprefix("latex") if _WORDPRESS.match(body) else body
        if _BLANK_LINE.search(body) and _PROSE_LINE.search(body):
            return None  # A stray `$$` must not turn the rest of the text inside out.
        if opener[0].endswith("[") and "\n" not in body[:2] and not _SIGN.search(body):
            return None  # Markdown escapes the brackets of a plain `[1]` too.
        if opener[0].endswith("(") and not _SIGN.search(body) and len(_WORD.findall(body)) > 1:
            return None
        if opener["inner"]:
            body, environment = opener[0] + body + closer, ""
        displayed = not opener[0].endswith("(") and environment != "math"
        return Math(0, body, environment, displayed=displayed), end + len(closer)


def find(text: str, line: int = 1) -> Iterator[tuple[int, int, Math]]:
    """Each formula in prose that starts on `line`, after where its delimiters start and end."""
    scanner, position, counted = Scanner(text), 0, 0
    while opener := _OPENER.search(text, position):
        position = opener.end()
        if found := scanner.formula(opener):
            line, counted = line + text.count("\n", counted, position), position
            math, position = found
            yield opener.start(), position, math._replace(line=line)


def pieces(text: str, line: int = 1) -> Iterator[Piece]:
    """Prose that starts on `line`, with its mathematics picked out."""
    done = 0
    for start, end, math in find(text, line):
        yield from (text[done:start].replace(r"\$", "$"), math)
        done = end
    yield text[done:].replace(r"\$", "$")


def formulas(text: str, line: int = 1) -> Iterator[Math]:
    """The mathematics alone, for text whose other parts are code."""
    return (math for _, _, math in find(text, line))


def undelimited(text: str, line: int, *, displayed: bool = False) -> Math:
    """The text of an element that is known to hold one formula, with or without delimiters around it."""
    bare = text.strip()
    for opener, closer in (*_CLOSERS.items(), ("$", "$")):
        body = bare[len(opener) : -len(closer)]
        if bare.startswith(opener) and bare.endswith(closer):
            line += text.count("\n", 0, text.index(opener))
            return Math(line, body, displayed=displayed or opener in ("$$", r"\["))
    return Math(line, text, displayed=displayed)


def _closing_dollar(text: str, start: int) -> int | None:
    """The first dollar outside braces, if there is one before the paragraph ends."""
    depth = inner = 0
    for mark in _INLINE_MARK.finditer(text, start, start + MAX_LATEX):
        depth += (mark[0] == "{") - (mark[0] == "}")
        inner += mark[0] == "$"
        if mark[0] == "$" and depth <= 0:
            return mark.start()
        if mark[0][0] == "\n" or inner > _MOST_INNER_DOLLARS:
            break
    return None


def _is_mathematics(text: str, start: int, end: int) -> bool:
    """Whether the text between two dollars is a formula, and not what stands between two prices."""
    before, body, after = text[max(start - 3, 0) : start - 1], text[start:end], text[end + 1 : end + 2]
    body = without_entities(body)  # Their names are no words.
    bare, has_command = body.strip(), "\\" in body
    if not bare or _SHELL_VARIABLES.match(text, start, end + 5):
        return False
    if "`" in body and not has_command:
        return False  # The second dollar is in code.
    if before[-1:].isdigit() and not (body[0].isalpha() or body[0] in "\\^_{" or body in ("+", "-", "=")):
        return False  # `12$ or 15$`
    if before[-1:] + body[0] in ("()", "[]"):
        return False  # `Price ($) and cost ($)`
    if after.isdigit():  # `$5 or $6`, but not `$\times$10`
        return body == bare and not body[0].isdigit() and (has_command or body[0] in "^_<>=+-")
    words = [word for word in _WORD.findall(body) if len(word) > 2 or _SHORT_WORDS.fullmatch(word)]
    words = [word for word in words if word not in _FUNCTIONS]
    is_plainly_formula = has_command or bool(re.search(r"[=^_{]", body))
    starts_with_amount = re.match(r"[\d.,]*\d", body) and not has_command
    if starts_with_amount and (len(words) > 2 * is_plainly_formula or re.search(r"\*\*[^\w*]*$", body)):
        return body == bare and " " not in body and "**" not in body  # `$2abc$`, but not `$5 for each $x$`
    if body == bare:
        is_column = before[-1:].isalpha() and after.isalpha() and _WORD.match(body)  # R's `a$left+b$right`
        return has_command or not is_column
    # With a space just inside a dollar, the text must look like mathematics.
    if bare.count("|") % 2 and "|" in (bare[0], bare[-1]) and not has_command:
        return False  # The dollars are in two cells of a table.
    if is_plainly_formula or (_SIGN.search(body) and len(words) < 3 and not starts_with_amount):
        return True
    is_spaced_evenly = body[0] == body[-1] and not before.strip().isdigit()  # `$ 2 $`, but not `1 $ 2 $`
    return not words and (
        is_spaced_evenly or bool(re.search(r"[-+<>*/(] ?\w*[A-Za-z]|[A-Za-z] ?[-*/,] ?\w", body))
    )
