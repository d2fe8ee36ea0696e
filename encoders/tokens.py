"""A tree as the tokens of its canonical LaTeX, for the models that read text."""

import re

from .optree import Node, to_latex

TOKEN = r"\\[A-Za-z]+|\\.|\S"
# What only a typesetter needs: braces round a one-character script, the sizes of brackets, thin spaces.
_NOISE = re.compile(r"(?<=[_^])\{(\w)\}|\\(?:left|right)(?![A-Za-z.])|\\,|(\\\\)")


def compact_latex(tree: Node) -> str:
    return _NOISE.sub(lambda match: f"{match[1]} " if match[1] else match[2] or " ", to_latex(tree))


def latex_tokens(tree: Node) -> list[str]:
    return re.findall(TOKEN, compact_latex(tree))
