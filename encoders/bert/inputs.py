"""Trees as what BERT reads: the tokens of their lower-cased LaTeX."""

from typing import Any, NamedTuple

from ..optree import Node
from ..tokens import compact_latex, load_tokenizer


class Pair(NamedTuple):
    tokens: list[int]
    segments: list[int]
    special: list[int]


def spell(tree: Node) -> str:
    """The canonical spelling, so that a tree has one vector however it was written."""
    return compact_latex(tree).lower()


class Reader:
    def __init__(self, inputs: dict[str, Any]) -> None:
        self._tokenizer = load_tokenizer(inputs["tokenizer"], inputs["most_tokens"])
        self.padding: int = inputs["padding"]
        self.size: int = self._tokenizer.get_vocab_size()

    def read(self, tree: Node) -> list[int]:
        tokens: list[int] = self._tokenizer.encode(spell(tree)).ids
        return tokens

    def read_pair(self, first: Node, second: Node) -> Pair:
        encoding = self._tokenizer.encode(spell(first), spell(second))
        return Pair(encoding.ids, encoding.type_ids, encoding.special_tokens_mask)
