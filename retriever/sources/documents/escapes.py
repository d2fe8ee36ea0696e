"""A formula without what Markdown, HTML and editors have put into it.

`\\\\`, `\\|` and `\\_` are LaTeX too, so an escape is undone only where the formula makes no sense with it.
"""

import re
from html import unescape
from html.entities import html5

from ....encoders.optree.latex.spelling import FONTS, SYNONYMS
from ....encoders.optree.latex.syntax import GROUP
from ....encoders.optree.notation import ACCENTS, BIG, GREEK, INFIX, NAMES, SYMBOLS, commands

# Stand for the tags that a renderer made of two underscores or stars, and of two pairs of them.
EMPHASIS, STRONG = "\ue000", "\ue001"

_ENTITY = re.compile(r"(?<!\\)&(?:amp;){0,3}(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,30};)")
_TAG = re.compile(r"<br ?/?>|</?(em|strong)>")
_SIGN = re.compile(f"[{EMPHASIS}{STRONG}]")
_BASE = re.compile(r"(?:[^\W\d_]|[})\]|']|\^\d)\Z")
_SCRIPT = re.compile(r"[\w{]|\\[A-Za-z]")
_STRUCTURE = commands("frac sqrt begin end left right text operatorname binom partial nabla quad forall")
_COMMANDS = frozenset(
    name.lstrip("\\")
    for names in (_STRUCTURE, ACCENTS, BIG, FONTS, GREEK, INFIX, NAMES, SYMBOLS, SYNONYMS)
    for name in names
)
_BACKSLASHES = re.compile(r"(\\++)([A-Za-z]++|.?)", re.DOTALL)
_ESCAPE = re.compile(rf"\\(?:text\w{{0,6}}|mbox|mathrm|mathtt|mathit|mathsf|operatorname)\s?{GROUP}|\\.")
_LAST_WORD = re.compile(r"\\?[A-Za-z]{1,20}\Z")
_FIRST_WORD = re.compile("[A-Za-z]*")
# Between two operands. Elsewhere it holds a place, as in `C_∙` and `f(∙)`.
_BULLET = re.compile(r"(?:(?<=[^\s_^{(\[,|])|(?<=[^\s_^{(\[,|] ))∙(?= ?[\w(\\])")
_SPACING = ",;:!%#"


def without_html(latex: str) -> str:
    """With characters for entities, and with the underscores and stars that became tags of emphasis."""
    if "<" in latex:
        latex = _TAG.sub(lambda tag: {"em": EMPHASIS, "strong": STRONG}.get(tag[1], " "), latex)
    return _SIGN.sub(_emphasis_sign, without_entities(latex))


def without_entities(latex: str) -> str:
    return _ENTITY.sub(_character, latex)


def without_typography(latex: str) -> str:
    """With two primes for the quotation mark that WordPress makes of them, and Word's bullet as a dot."""
    if "“" not in latex:
        latex = latex.replace("”", "''")
    return _BULLET.sub(r"\\cdot ", latex)


def without_markdown(latex: str, *, is_escaped: bool = False, in_cell: bool = False) -> str:
    """Without the backslashes that only keep Markdown off a character.

    Args:
        latex: What stands between the delimiters.
        is_escaped: The delimiters themselves are escaped, as in `\\\\(x\\\\)`.
        in_cell: It is in a table, where the renderer has its own rule for bars.
    """
    if "\\\\" in latex:
        latex = _with_single_backslashes(latex, is_escaped=is_escaped, in_cell=in_cell)
    return _ESCAPE.sub(lambda found: found[0][1] if _is_needless(found, is_escaped) else found[0], latex)


def _character(entity: re.Match[str]) -> str:
    if entity[1][0] != "#" and entity[1] not in html5:
        return entity[0].replace("amp;", "")  # The `&` parts two cells.
    character = unescape(f"&{entity[1]}")
    return " " if character.isspace() else f"\\{character}" if character in ("$", "%") else character


def _emphasis_sign(sign: re.Match[str]) -> str:
    latex, at = sign.string, sign.start()
    is_script = _BASE.search(latex[max(at - 2, 0) : at]) and _SCRIPT.match(latex, at + 1)
    return "**" if sign[0] == STRONG else "_" if is_script else "*"


def _with_single_backslashes(latex: str, *, is_escaped: bool, in_cell: bool) -> str:
    marks = [(len(slashes), following) for slashes, following in _BACKSLASHES.findall(latex)]
    has_commands = any(count % 2 and following.isalpha() for count, following in marks)
    doubled = [following for count, following in marks if count == 2]
    if not has_commands and any(len(name) > 1 and name in _COMMANDS for name in doubled):
        return latex.replace("\\\\", "\\")  # Every backslash is doubled.
    has_rows = "&" in latex or any(following in ("begin", "substack") for _, following in marks)
    meant = set() if has_rows else set(_SPACING)  # the signs before which `\\` is one backslash
    if ("}" in doubled and ("{" in doubled or r"\right\\}" in latex)) or r"\left\\{" in latex:
        meant |= {"{", "}"}
    if not in_cell and not has_rows and doubled.count("|") > 1:
        meant.add("|")

    def single(found: re.Match[str]) -> str:
        count, following = len(found[1]), found[2]
        if count == 4 and (is_escaped or has_rows):
            return found[0][2:]
        if count == 3 and following in ("{", "}") and not has_rows:
            return found[0][2:]
        is_command = is_escaped and (following in ("{", "}") or (len(following) > 1 and not has_rows))
        return found[0][1:] if count == 2 and (following in meant or is_command) else found[0]

    return _BACKSLASHES.sub(single, latex)


def _is_needless(escape: re.Match[str], is_escaped: bool) -> bool:
    if escape[0] != r"\_":
        is_greater = escape[0] == r"\>" and escape.string[escape.end() : escape.end() + 1] == "="
        return is_greater or escape[0] in (r"\*", r"\<", r"\[", r"\]", r"\+", r"\-", r"\=", r"\^")
    latex, start, end = escape.string, *escape.span()
    before, after = latex[max(start - 21, 0) : start].rstrip(), latex[end : end + 20]
    if after.lstrip()[:1] == "{" or (is_escaped and before):
        return True
    if not before or not (before[-1].isalnum() or before[-1] in "})]|'*") or not _SCRIPT.match(after):
        return False  # It is a blank to fill in, as in `f(\_)`.
    base, script = _LAST_WORD.search(before), _FIRST_WORD.findall(after)[0]
    is_name = base and base[0][0] != "\\" and len(base[0]) > 2 and after[0] != "\\"
    return not is_name and (len(script) < 3 or not base or base[0][0] == "\\")  # but not `max\_iter`
