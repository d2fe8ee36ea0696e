"""Write the parser's table of Unicode signs from that of the LaTeX package unicode-math.

python scripts/signs.py $(kpsewhich unicode-math-table.tex) > encoders/optree/signs.py
"""

import re
import sys
import textwrap
import unicodedata
from collections import defaultdict
from pathlib import Path

HEADER = '''\
"""The signs of Unicode, each joined to the name of its command. `scripts/signs.py` writes this file.

The names and classes are those of unicode-math (https://ctan.org/pkg/unicode-math), copyright Will Robertson,
Philipp Stephani, Joseph Wright and Khaled Hosny, under the LaTeX Project Public License 1.3c. This extract is
no part of that package, and its authors do not maintain it.
"""

_CLASSES = {'''
FOOTER = """}
# For each class, the character of each command.
SIGNS = {name: {"\\\\" + sign[1:]: sign[0] for sign in signs.split()} for name, signs in _CLASSES.items()}"""
ROW = re.compile(r'\\UnicodeMathSymbol\{"(\w+)\}\{\\(\w+) *\}\{\\math(\w+)\}\{(.*)\}')
CLASSES = {"ord": "symbol", "bin": "binary", "rel": "relation", "op": "big", "open": "open", "close": "close"}


def class_of(character: str, tex_class: str, description: str) -> str | None:
    """None for what the lexer reads by rule: ASCII, accents, roots, and letters in a font."""
    if character.isascii() or unicodedata.category(character).startswith("M"):
        return None
    if unicodedata.normalize("NFD", character).endswith("\u0338"):
        return "negated"
    if unicodedata.normalize("NFKC", character) != character and tex_class != "op":
        return None
    if re.search("radical|root|double-struck|quadruple integral|long division|arabic", description):
        return None
    if tex_class == "rel" and re.search("ARROW|HARPOON", unicodedata.name(character)):
        return "arrow"
    if tex_class == "op" and "INTEGRA" in unicodedata.name(character):
        return "integral"
    if tex_class == "op" and re.search("JOIN|SOLIDUS|Z NOTATION", unicodedata.name(character)):
        return "binary"  # They are drawn large, but stand between their operands.
    return CLASSES.get(tex_class)


def main() -> None:
    signs = defaultdict(list)
    for code, name, tex_class, description in ROW.findall(Path(sys.argv[1]).read_text(encoding="utf-8")):
        if found := class_of(character := chr(int(code, 16)), tex_class, description):
            signs[found].append(character + name)
    print(HEADER)
    for name, entries in signs.items():
        print(f'    "{name}": """', *textwrap.wrap(" ".join(entries), 100), '""",', sep="\n")
    print(FOOTER)


if __name__ == "__main__":
    main()
