"""What the autoencoder reads and writes: trees, or for the seq2seq baseline their LaTeX tokens."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ...errors import FormulaError
from ..optree import Kind, Node, parse
from ..tokens import latex_tokens
from ..training.corpus import size_of
from .grammar import FINISH, OPERAND, Grammar, Slot, role_of
from .inputs import Bounds, Walk, traverse
from .vocabulary import END, PAD, START, Vocabulary

Mask = NDArray[np.bool_]

_TOKENS_PER_NODE = 3


class Frame(NamedTuple):
    """A node whose children are being written."""

    slot: Slot
    path: bytes
    children: int


class State(NamedTuple):
    """A decoding so far. It is finished when the stack is empty."""

    stack: tuple[Frame, ...] = (Frame(Slot(START), b"", 0),)
    symbols: tuple[int, ...] = ()


class Language(Protocol):
    vocabulary: Vocabulary
    bounds: Bounds
    normal: bool  # it is given normal trees, and not trees as written

    def fits(self, tree: Node) -> bool:
        """Whether the model sees all of the tree."""

    def source(self, tree: Node) -> Walk:
        """What the encoder reads."""

    def target(self, tree: Node) -> Walk:
        """What the decoder should write."""

    def position(self, state: State) -> bytes:
        """The tree position of the next symbol."""

    def allowed(self, state: State) -> Mask:
        """Which symbols of the vocabulary may come next."""

    def advance(self, state: State, symbol: int) -> State:
        """The state after `symbol` is written."""

    def tree(self, symbols: Sequence[int]) -> Node | None:
        """The tree of a finished decoding, or None if the symbols make none."""


class Trees:
    def __init__(self, inputs: dict[str, Any], bounds: Bounds) -> None:
        self.vocabulary, self.bounds = Vocabulary(inputs["vocabulary"]), bounds
        self.normal: bool = inputs.get("normal", False)
        self._grammar = Grammar(inputs["grammar"])
        self._roles = [role_of(*symbol) for symbol in self.vocabulary.symbols]
        self._roles[PAD], self._roles[START], self._roles[END] = "", "", FINISH
        self._mask = cache(self._make_mask)

    @staticmethod
    def describe(trees: Sequence[Node], per_type: int) -> dict[str, Any]:
        vocabulary = Vocabulary.count(trees, per_type)
        return {"vocabulary": vocabulary.labels, "grammar": Grammar.observe(trees, vocabulary).rules}

    def fits(self, tree: Node) -> bool:
        return size_of(tree) <= self.bounds.nodes

    def source(self, tree: Node) -> Walk:
        return traverse(tree, self.vocabulary, self.bounds)

    def target(self, tree: Node) -> Walk:
        return traverse(tree, self.vocabulary, self.bounds, ends=True)

    def position(self, state: State) -> bytes:
        return self._path(state)[: self.bounds.depth].ljust(self.bounds.depth, b"\0")

    def allowed(self, state: State) -> Mask:
        roles = self._grammar.roles(state.stack[-1].slot) if state.symbols else frozenset([OPERAND])
        # A tree far past the model's bounds is closed as soon as the grammar allows, so decoding always ends.
        too_deep = len(state.stack) > 2 * self.bounds.depth
        closing = too_deep or len(state.symbols) >= 2 * self.bounds.nodes
        return self._mask(frozenset([FINISH]) if closing and FINISH in roles else roles, closing)

    def advance(self, state: State, symbol: int) -> State:
        stack = state.stack[:-1]
        slot, path, children = state.stack[-1]
        # The start node has one child, so it leaves the stack once the root is written.
        if symbol != END and state.symbols:
            stack += (Frame(slot.after(self._roles[symbol]), path, children + 1),)
        if self.vocabulary.kinds[symbol] is Kind.FUNCTION:
            stack += (Frame(Slot(symbol), self._path(state), 0),)
        return State(stack, (*state.symbols, symbol))

    def tree(self, symbols: Sequence[int]) -> Node:
        remaining = iter(symbols)

        def build(symbol: int) -> Node:
            kind, label = self.vocabulary.symbols[symbol]
            children = map(build, iter(remaining.__next__, END)) if kind is Kind.FUNCTION else ()
            return Node(kind, label, tuple(children))

        return build(next(remaining))

    def _path(self, state: State) -> bytes:
        _, path, children = state.stack[-1]
        return path + bytes([min(children + 1, self.bounds.degree)]) if state.symbols else b""

    def _make_mask(self, roles: frozenset[str], closing: bool) -> Mask:
        pairs = zip(self._roles, self.vocabulary.kinds, strict=True)
        return np.array(
            [role in roles and not (closing and (role, kind) == _OPERATOR) for role, kind in pairs]
        )


_OPERATOR = (OPERAND, Kind.FUNCTION)


class Sequences:
    """Tokens have no positions and no grammar, so what is decoded need not be well formed."""

    def __init__(self, inputs: dict[str, Any], bounds: Bounds) -> None:
        self.vocabulary = Vocabulary(inputs["vocabulary"])
        self.bounds = Bounds(depth=0, degree=1, nodes=_TOKENS_PER_NODE * bounds.nodes)
        self.normal: bool = inputs.get("normal", False)
        self._any: Mask = np.arange(len(self.vocabulary)) >= END
        self._end: Mask = np.arange(len(self.vocabulary)) == END

    @staticmethod
    def describe(trees: Sequence[Node], per_type: int) -> dict[str, Any]:
        counts = Counter(token for tree in trees for token in latex_tokens(tree))
        common = [token for token, _ in counts.most_common(len(Kind) * per_type)]
        return {"vocabulary": {kind.name.lower(): common if kind is Kind.OTHER else [] for kind in Kind}}

    def fits(self, tree: Node) -> bool:
        return len(latex_tokens(tree)) <= self.bounds.nodes

    def source(self, tree: Node) -> Walk:
        tokens = latex_tokens(tree)[: self.bounds.nodes] or [""]
        return Walk([self.vocabulary.id_of(Node(Kind.OTHER, token)) for token in tokens], b"")

    def target(self, tree: Node) -> Walk:
        return Walk([*self.source(tree).symbols, END], b"")

    def position(self, state: State) -> bytes:
        return b""

    def allowed(self, state: State) -> Mask:
        return self._any if len(state.symbols) < self.bounds.nodes else self._end

    def advance(self, state: State, symbol: int) -> State:
        return State(() if symbol == END else state.stack, (*state.symbols, symbol))

    def tree(self, symbols: Sequence[int]) -> Node | None:
        tokens = (self.vocabulary.symbols[symbol][1] for symbol in symbols[:-1])
        try:
            return parse("".join(token + " " * token.startswith("\\") for token in tokens)).tree
        except FormulaError:
            return None


LANGUAGES: dict[str, type[Trees] | type[Sequences]] = {"forte": Trees, "seq2seq": Sequences}
