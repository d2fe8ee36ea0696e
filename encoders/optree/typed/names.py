"""Whether a run of letters is a word, a product of variables, or known names that were run together."""

import re
from itertools import pairwise

from .vocabulary import ACCENTS, FUNCTIONS, SYMBOLS

# `xi` and `eta` are inside too many products and words, and the rest too seldom meant.
_JOINED = (
    {*SYMBOLS, *FUNCTIONS, *ACCENTS, "sqrt"}
    - {"xi", "eta", "oo", "lam", "eps", "ell", "inf", "tr", "del", "div", "sup", "arg", "deg", "dim", "sign"}
    - {"asin", "acos", "atan", "asinh", "acosh", "atanh", "Pi", "PI", "Xi", "ker", "grad", "rank", "vec"}
)
_PART = re.compile("|".join([*sorted(_JOINED, key=lambda name: (-len(name), name)), "."]))
_LONGEST_JOINED = 24
_WORD = re.compile(r"[A-Za-z][a-z]+(?:[A-Z][a-z]{2,})*")
_SYLLABLES = re.compile(
    r"(?:[^aeiouy]?|[bcfgkps]l|[bcdfgkptw]r|[cgkprstwz]h|s[ckmnpqtvw]|s[cpt]r|spl|[cst]hr|sch[lmnrw]?|ps|[dt]w|kn)"
    r"[aeiouy]"
)


def split_run(letters: str, *, called: bool = False) -> list[str] | None:
    """`isinx` as `i`, `sin`, `x`. None if the run holds no known name, or is likelier to be a word.

    `called` says that a bracket follows, so that `cost(x)` is not the cosine of t.
    """
    if len(letters) > _LONGEST_JOINED:
        return None
    parts: list[str] = _PART.findall(letters)
    shape = "".join("x" if len(part) == 1 else "n" if len(part) == 2 else "N" for part in parts)
    if set(shape) == {"x"} or "xxx" in shape or parts[0] in ACCENTS:
        return None
    if not is_word(letters):
        return parts
    # A word can hold a short name by chance: `spin`, `number`, `using`.
    spare = shape.count("x")
    if "N" not in shape:
        return parts if spare <= 1 or letters.startswith("pii") else None
    if called and shape[-1] == "x":
        return None
    variables = {part for part in parts if len(part) == 1}
    return parts if spare <= 1 or (variables <= set("abdhikmnrtwxyz") and "xx" not in shape) else None


def is_word(letters: str, shortest: int = 4) -> bool:
    """Whether these ASCII letters can be pronounced, as `rate` can and `abcd`, `mgh` and `nRT` cannot."""
    if len(letters) < shortest or not _WORD.fullmatch(letters) or in_order(letters):
        return False
    lower = letters.lower()
    if len(lower) >= 7:
        return bool(re.search("[aeiou]", lower))
    return bool(_SYLLABLES.match(lower)) and not re.search("[^aeiouy]{5}|xy|yz|[^aeiouy]x|[jq]$", lower)


def in_order(letters: str) -> bool:
    """Whether the letters follow one another in the alphabet, as the variables of `abc` and `xyz` do."""
    return all(ord(second) - ord(first) == 1 for first, second in pairwise(letters))
