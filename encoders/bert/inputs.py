"""Trees as what BERT reads: the tokens of their lower-cased LaTeX."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..optree import Node
from ..tokens import compact_latex


class Batch(NamedTuple):
    tokens: NDArray[np.int64]  # formula, step
    lengths: NDArray[np.int64]


class Pair(NamedTuple):
    tokens: list[int]
    segments: list[int]
    special: list[int]


def spell(tree: Node) -> str:
    """The canonical spelling, so that a tree has one vector however it was written."""
    return compact_latex(tree).lower()


class Reader:
    def __init__(self, inputs: dict[str, Any]) -> None:
        from tokenizers import Tokenizer  # An index with no BERT does not wait for it.

        try:
            self._tokenizer = Tokenizer.from_str(json.dumps(inputs["tokenizer"]))
        except Exception as error:  # The library raises nothing narrower.
            raise ValueError(error) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(inputs["most_tokens"])
        # A formula that holds the text of a special token must not get that token.
        self._tokenizer.encode_special_tokens = True
        self.padding: int = inputs["padding"]
        self.size: int = self._tokenizer.get_vocab_size()

    def read(self, tree: Node) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(spell(tree)).ids
        return tokens

    def read_pair(self, first: Node, second: Node) -> Pair:
        encoding = self._tokenizer.encode(spell(first), spell(second))
        return Pair(encoding.ids, encoding.type_ids, encoding.special_tokens_mask)


def pad(rows: Sequence[list[int]], padding: int) -> Batch:
    lengths = np.array(list(map(len, rows)), np.int64)
    tokens = np.full((len(rows), lengths.max()), padding, np.int64)
    tokens[np.arange(lengths.max()) < lengths[:, None]] = [token for row in rows for token in row]
    return Batch(tokens, lengths)
