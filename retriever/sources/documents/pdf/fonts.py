"""What a font's name says about its glyphs."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from . import encodings
from .boxes import SMALL_CAPITALS


class Font(NamedTuple):
    style: str  # of its Latin letters
    is_math: bool = False
    encoding: Mapping[int, str] | None = None
    only: str = ""  # what all its glyphs stand for, if it is for drawing
    foreign: re.Pattern[str] | None = None  # characters that it lacks, and that only a wrong map gives


# The first pattern that fits counts.
_MATH_FONTS = [
    (re.compile(pattern, re.IGNORECASE), Font(style, True, encoding))
    for pattern, style, encoding in [
        (r"[tp]xb?exa", "", encodings.EXTENSION_A),
        (r"cmex|euex|extension|[tp]xb?ex|-ex-|mtex|math-?ex|lmex", "", encodings.EXTENSION),
        (r"msam|[tp]xsya|-sya-", "", encodings.AMS_A),
        (r"msbm|[tp]xsyb|-syb-", "bb", encodings.AMS_B),
        (r"bbm|bbold|dsrom|dsss|blackboard|mathbb|DesignSymbolA", "bb", None),
        (r"[tp]xsyc|-syc-|stmary|wasy|lasy|esint|DesignSymbol", "", None),
        (r"cmb?sy|math.{0,30}symbol|[tp]xb?sy|-sy-|mtsy|lmsy", "cal", encodings.SYMBOLS),
        (r"eus[mb]|rsfs|calligraph|math-?script|mnsymbol", "cal", None),
        (r"euf[mb]|fraktur|[tp]xb?mia", "frak", None),
        (r"(?:regular|medium)-(?:ot1|mathitalic)|-m-regular", "", encodings.ITALIC),
        (
            r"cmmi|math-?(?:letters|italic)|[tp]xb?mi|eur[mb]|-m-\w*italic|mtmi|lmmi|(?:new[tp]x|libertine).{0,8}mi",
            "it",
            encodings.ITALIC,
        ),
        (r"math|^symbol|standardsym|mt-?extra", "", None),
    ]
]
_BOLD = re.compile(
    r"bold|black(?!board)|heavy|demi|-medi|kp-medium|^cm\w*bx|^cmb|cmmib|eu[rsf]b|[tp]xb|^sf[bs]x|^sfbi|Libertine\w?[BZ]",
    re.IGNORECASE,
)
_ITALIC = re.compile(r"(?i:ital|obli|slant|^cm\w*(?:ti|sl)|^sf(?:ti|sl|bi))|It$|Libertine\w?[BZ]?I$")
_OTHER_STYLES = {
    SMALL_CAPITALS: re.compile(r"(?i:caps|^cmcsc|^sf[cx]c)|SC$"),
    "tt": re.compile(r"mono|monl|courier|code|consol|^cm\w*tt|^sftt|^tt-|txtt", re.IGNORECASE),
    "sf": re.compile(r"sans|sanl|helvet|arial|heros|biolinum|^cmss|^sfs[sx]", re.IGNORECASE),
}
# Ghostscript may map Computer Modern's Greek letters and signs to Latin ones, and several to the same one.
_FOREIGN = [
    (re.compile("cmmi", re.IGNORECASE), re.compile("(?!µ)[\xb1-\xff]")),
    (re.compile("cmb?sy", re.IGNORECASE), re.compile("(?![×÷])[a-z\xc0-\xff]")),
]
_DRAWING = re.compile(r"xy[a-z]{4}|l?linew?\d|lcircle", re.IGNORECASE)
_TIPS = re.compile(r"xy(?:.tip|..[ab]t)", re.IGNORECASE)
_ITALIC_FLAG, _BOLD_FLAG = 0x40, 0x40000
# A word of a character's Unicode name, and its style. The first that fits counts.
_UNICODE_STYLES = {
    "DOUBLE-STRUCK ITALIC": "it",  # Word's differential d
    "DOUBLE-STRUCK": "bb",
    "FRAKTUR": "frak",
    "BLACK-LETTER": "frak",
    "SCRIPT": "cal",
    "BOLD": "bf",
    "SANS-SERIF": "sf",
    "MONOSPACE": "tt",
}
_VARIANTS = {"EPSILON": "ϵ", "THETA": "ϑ", "KAPPA": "ϰ", "PHI": "ϕ", "RHO": "ϱ", "PI": "ϖ"}
# What these stand for in a font of mathematics. The last three are mistakes of Ghostscript.
_IN_MATH = {"-": "−", "\\": "∖", "•": "∙", "ǫ": "ϵ", "\u033a": "ϱ", "\u031f": "ϖ"}
_SILENT = re.compile("[\\s\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff]")
_MATH_SYMBOL = re.compile("[±×÷¬′″‖ℏℓ℘ℵ-ℸΑ-Ω←-⋿⌈-⌋⎛-⎷⟀-⟿⤀-⫿\ue000-\ue005]")


@lru_cache(maxsize=512)
def font_named(name: str, flags: int) -> Font:
    name = name.rpartition("+")[2]
    if _DRAWING.match(name):
        return Font("", only=encodings.ARROW_TIP if _TIPS.match(name) else " ")
    is_bold = bool(_BOLD.search(name) or flags & _BOLD_FLAG)
    for pattern, font in _MATH_FONTS:
        if pattern.search(name):
            font = font._replace(foreign=next((text for named, text in _FOREIGN if named.match(name)), None))
            return font._replace(style="bf") if is_bold and font.style in ("", "it") else font
    if is_bold:
        return Font("bf")
    if _ITALIC.search(name) or flags & _ITALIC_FLAG:
        return Font("it")
    return Font(next((style for style, pattern in _OTHER_STYLES.items() if pattern.search(name)), ""))


def character(text: str, font: Font) -> tuple[str, str, bool]:
    """The plain form of a character, its style, and whether it is mathematics. A space has no plain form."""
    text = encodings.ALIASES.get(text, text)
    if font.style == "cal":
        text = encodings.STIX_CAPITALS.get(text, text)
    if _SILENT.match(text):
        return "", "", False
    if len(text) > 1:
        return text, font.style, False
    if unicodedata.decomposition(text).startswith("<font>") and text not in "ℓℏℜℑ":
        name = unicodedata.name(text)
        variant = _VARIANTS.get(name.split()[-2]) if name.endswith(" SYMBOL") else None
        style = next((style for word, style in _UNICODE_STYLES.items() if word in name), "it")
        return variant or unicodedata.normalize("NFKC", text), style, True
    if unicodedata.category(text) in ("Cc", "Co", "Cs", "Cn") and not _MATH_SYMBOL.match(text):
        return encodings.UNKNOWN, "", font.is_math
    if font.is_math and "\u0700" <= text < "\u1380":  # Printed from Word, a glyph's number poses as its code.
        return encodings.UNKNOWN, "", True
    if font.is_math:
        text = _IN_MATH.get(text, text)
        is_styled = (
            (text.isascii() and text.isalpha())
            or (text.isalnum() and font.style == "bf")
            or (text == "1" and font.style == "bb")
        )
        return text, font.style * is_styled, True
    return text, font.style, font.style != "tt" and bool(_MATH_SYMBOL.match(text))
