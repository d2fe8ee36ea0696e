"""The numbers and units of siunitx, as the LaTeX that one would write without it."""

import re

from .items import Item
from .lexer import Token, tokenise
from .stream import Stream


def _pairs(table: str) -> dict[str, str]:
    entries = table.split()
    return dict(zip(entries[::2], entries[1::2], strict=True))


_PREFIXES = _pairs(
    r"atto a femto f pico p nano n micro µ milli m centi c deci d hecto h kilo k mega M giga G tera T peta P"
)
_UNITS = _pairs(
    r"""meter m metre m second s gram g kilogram kg ampere A kelvin K mole mol candela cd hertz Hz newton N
    pascal Pa joule J watt W coulomb C volt V farad F ohm Ω siemens S weber Wb tesla T henry H lumen lm lux lx
    becquerel Bq gray Gy sievert Sv radian rad steradian sr liter L litre L hour h minute min day d tonne t
    electronvolt eV decibel dB bar bar bit bit byte B angstrom Å percent \% degree ° celsius °C
    degreeCelsius °C"""
)
_POWERS_AFTER = {"squared": "2", "cubed": "3"}
_POWERS_BEFORE = {"square": "2", "cubic": "3"}
_UNIT_PART = re.compile(r"\\(tothe|raiseto)\s*\{([^{}]*)\}|\\([A-Za-z]+)|([A-Za-z]+)|[.~]")
_SCIENTIFIC = re.compile(r"([0-9.]{0,99})\s{0,99}[eEdD]([-+]?)0{0,99}([0-9]+)\s*$")
_TWO_GROUPS = re.compile(r"(?:\[[^\[\]=]*=[^\[\]]*\]\s*)?\{[^{}]*\}\s*\{")
_PLAIN = re.compile(r"(?:\[[^\[\]]*\]\s*)?\{((?:[^{}]|\{[-0-9./]*\})*+)\}")
_PROSE = re.compile(r"\\(?:text[a-z]*|mbox)\b")  # the tokens made here have no source to read prose from

# What each command's arguments are: N a number, U a unit, and a comma what stands between two numbers.
QUANTITIES = {
    r"\num": "N",
    r"\si": "U",
    r"\unit": "U",
    r"\SI": "NU",
    r"\qty": "NU",
    r"\numrange": "N,N",
    r"\SIrange": "N,NU",
    r"\qtyrange": "N,NU",
}


def read_quantity(stream: Stream, token: Token, items: list[Item]) -> None:
    name, start, _ = token
    if name == r"\qty" and not _has_two_groups(stream):
        # This is the physics package's, which only sizes the brackets after it.
        if stream.peek() == "{":
            stream.put_back([(r"\set", *token[1:])])
        return
    if stream.peek() not in ("{", "[") or not _is_quantity(stream, QUANTITIES[name][0]):
        stream.read_unknown(token, items)
        return
    stream.option()
    latex = ""
    for part in QUANTITIES[name]:
        latex += r"\dots " if part == "," else (_number if part == "N" else _unit)(stream.take_raw())
    latex = "1" + latex if latex.startswith("/") else latex
    stream.put_back([(text, start, stream.end) for text, _, _ in tokenise(_PROSE.sub("", latex))])


def _is_quantity(stream: Stream, kind: str) -> bool:
    """Whether the first argument is a number (N) or a unit (U). If not, the macro is an author's own."""
    plain = _PLAIN.match(stream.source, stream.tokens[-1][1])
    return plain is not None and (
        kind == "U" or re.match(r"[-+<>\s]*[.,0-9]|[eE]-?[0-9]", plain[1]) is not None
    )


def _has_two_groups(stream: Stream) -> bool:
    return stream.peek() in ("{", "[") and bool(_TWO_GROUPS.match(stream.source, stream.tokens[-1][1]))


def _number(text: str) -> str:
    text = re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text).replace("+-", r"\pm ")
    scientific = _SCIENTIFIC.search(text[:100])
    if not scientific or len(text) > 100:
        return text
    mantissa = scientific[1] + r"\times " if scientific[1] else ""
    return f"{text[: scientific.start()]}{mantissa}10^{{{scientific[2].strip('+')}{scientific[3]}}}"


def _unit(text: str) -> str:
    prefix = power = ""

    def spell(match: re.Match[str]) -> str:
        nonlocal prefix, power
        name = match[3] or ""
        if name in _PREFIXES:
            prefix = _PREFIXES[name]
        elif name in _POWERS_BEFORE or match[1] == "raiseto":
            power = f"^{{{_POWERS_BEFORE.get(name) or match[2]}}}"
        elif name in _POWERS_AFTER or match[1]:
            return f"^{{{_POWERS_AFTER.get(name) or match[2]}}}"
        elif name == "per":
            return "/"
        elif name in _UNITS or match[4]:
            latex = rf"\mathrm{{{prefix}{_UNITS.get(name) or match[4]}}}{power}"
            prefix = power = ""
            return latex
        else:
            return match[0] + " " if name else " "
        return ""

    latex = _UNIT_PART.sub(spell, text)
    return latex
