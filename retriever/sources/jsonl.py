"""JSON Lines: one object a line, with the keys that a table has as columns."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache

from .columns import ALIASES, FORMULA_NAMES, locate
from .lines import TOO_LONG, Line
from .rows import Origin, Row, text_fault

# Numbers stay as they were written, since they are ids. NaN is how pandas writes a missing value.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
_DOUBLE_IT = "write each LaTeX backslash twice in JSON"

# `\beta`, `\frac`, `\theta`, `\rho` and `\nabla` are valid JSON, for a control character and some letters.
_EATEN_COMMAND = re.compile(
    r"""[\b\f][a-zA-Z]*
      | (?<![\n\t])(?:[\t\r][a-z]{2,} | \to\b | \rm\b | \rV[a-z]+)
      | \n(?:abla|eq|eg|ot|otin|mid|leq|geq|less|gtr|sim|cong|parallel|subseteq|supseteq|exists|atural
            |earrow|warrow|olimits|onumber|ewline|[lLrR](?:eft|ight)arrow)(?![a-zA-Z])""",
    re.VERBOSE,
)
# These could as well start a line, so they count only where no other backslash came through.
_EATEN_SHORT_COMMAND = re.compile(r"\n[eiu](?![a-zA-Z])")


def read_jsonl(lines: Iterator[Line], origin: Origin) -> Iterator[Row]:
    for number, text in lines:
        if text is None:
            yield origin.bad(number, TOO_LONG)
        elif not text.isspace():
            fields = _fields(text)
            yield origin.bad(number, fields) if isinstance(fields, str) else origin.row(number, *fields)


def _fields(text: str) -> list[str] | str:
    """The fields in the order of `ALIASES`, or what is wrong with the line."""
    try:
        record = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        advice = _DOUBLE_IT if "escape" in error.msg else "each line must be one whole object"
        return text_fault(text) or f"not JSON ({error.msg}, column {error.pos + 1}); {advice}"
    except RecursionError:
        return "the JSON is nested too deeply"
    if not isinstance(record, dict):
        return "the line is not a JSON object"
    keys = _keys(tuple(record))
    if "formula" not in keys:
        return f"the object has no formula key ({FORMULA_NAMES})"
    fields = dict.fromkeys(ALIASES, "")
    for field, key in keys.items():
        if isinstance(record[key], str):
            fields[field] = record[key]
        elif record[key] is not None:
            return f"the value of {key!r} is neither a string nor a number"
    # Before stripping, which would take the first letter of a leading `\frac` with it.
    if command := _eaten_command(fields["formula"]):
        return f"{command} reads as a control character; {_DOUBLE_IT}"
    return [value.strip() for value in fields.values()]


@lru_cache(maxsize=16)
def _keys(names: tuple[str, ...]) -> dict[str, str]:
    return {field: names[at] for field, at in locate(names).items()}


def _eaten_command(formula: str) -> str | None:
    if formula.isprintable() or formula.lstrip().startswith(("<math", "<?xml")):
        return None
    match = _EATEN_COMMAND.search(formula)
    if not match and "\\" not in formula:
        match = _EATEN_SHORT_COMMAND.search(formula)
    return json.dumps(match[0]).strip('"') if match else None
