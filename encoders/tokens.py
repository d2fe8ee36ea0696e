"""Tokens for the models that read text: of a tree's canonical LaTeX, or from a model's own tokenizer."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .optree import Node, to_latex

TOKEN = r"\\[A-Za-z]+|\\.|\S"
# What only a typesetter needs: braces round a one-character script, the sizes of brackets, thin spaces.
_NOISE = re.compile(r"(?<=[_^])\{(\w)\}|\\(?:left|right)(?![A-Za-z.])|\\,|(\\\\)")


class Batch(NamedTuple):
    tokens: NDArray[np.int64]  # a row for each text
    lengths: NDArray[np.int64]


def compact_latex(tree: Node) -> str:
    return _NOISE.sub(lambda match: f"{match[1]} " if match[1] else match[2] or " ", to_latex(tree))


def latex_tokens(tree: Node) -> list[str]:
    return re.findall(TOKEN, compact_latex(tree))


def load_tokenizer(description: dict[str, Any], most_tokens: int) -> Any:
    """A tokenizer from the content of a `tokenizer.json`, which cuts at `most_tokens` and does not pad."""
    from tokenizers import Tokenizer  # Only an index with such a model waits for it.

    try:
        tokenizer = Tokenizer.from_str(json.dumps(description))
        tokenizer.enable_truncation(most_tokens)
    except Exception as error:  # The library raises nothing narrower.
        raise ValueError(f"the tokenizer cannot be loaded ({error})") from error
    tokenizer.no_padding()
    # A formula that holds the text of a special token must not get that token.
    tokenizer.encode_special_tokens = True
    return tokenizer


def pad_tokens(rows: Sequence[list[int]], padding: int) -> Batch:
    """The rows in one array, each filled up on the right with the token `padding`."""
    lengths = np.array(list(map(len, rows)), np.int64)
    tokens = np.full((len(rows), lengths.max()), padding, np.int64)
    tokens[np.arange(lengths.max()) < lengths[:, None]] = [token for row in rows for token in row]
    return Batch(tokens, lengths)
