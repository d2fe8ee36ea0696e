"""The searches that one query stands for: its readings, other notations of them, and formulas it names."""

from collections.abc import Iterator
from typing import NamedTuple

from ...encoders.fields import FieldEncoder
from ...encoders.optree import Node, parse_searchable
from ...encoders.optree.normal import normalise
from ...encoders.optree.normal.derivatives import other_notation
from ...errors import FormulaError, QueryError
from ..ranking.kinds import EXACT
from ..ranking.parameters import Parameters
from ..ranking.query import Frequencies, Query, prepare
from .options import Options, with_words
from .syntax import Interpretation

_MOST_FORMULAS = 8  # of a query; each is a search of its own


class Alternative(NamedTuple):
    """One search. A formula's score for the query is its best in any of them."""

    tree: Node | None  # None for words alone
    options: Options
    parameters: Parameters
    confidence: float = 1.0
    normal: Node | None = None  # in place of the tree's normal form
    yields: bool = False  # its hits come after the best hit of the other searches
    name: str = ""  # of the formula in the built-in sample, if the query had only words

    def prepared(self, encoder: FieldEncoder, count: Frequencies) -> Query | None:
        """Its formula, if it has one, made ready for the index whose frequencies `count` gives."""
        if self.tree is None:
            return None
        query = prepare(self.tree, encoder, count, self.parameters, self.normal)
        return query._replace(confidence=self.confidence, name=self.name)


def alternatives(read: Interpretation, options: Options, parameters: Parameters) -> list[Alternative]:
    """The searches for a query that was read this way, the likeliest first."""
    if len(read.formulas) > _MOST_FORMULAS:
        raise QueryError(f"the query has {len(read.formulas)} formulas, and the limit is {_MOST_FORMULAS}")
    worded = with_words(options, read.words)
    found, latex = list(_formulas(read, options if read.either else worded, parameters)), read.latex
    if read.either or not found:
        if options.kinds and not found:
            raise QueryError("a search by words alone has no kinds of match to choose from")
        by_words = [] if options.kinds else _words(read, worded, parameters)
        if read.syntax == "words":
            unlikely = (one._replace(confidence=parameters.letters_for_words, yields=True) for one in found)
            found, latex = [*by_words, *unlikely], latex or (read.formulas[0][0] if found else None)
        else:
            found += [one._replace(yields=True) for one in by_words]
    if latex and (not options.kinds or EXACT in options.kinds) and (tree := _tree(latex)):
        exact = options._replace(kinds=frozenset([EXACT]))
        shallow = parameters._replace(filtered_depth=parameters.exact_depth, equivalent_gain=0)
        found.append(Alternative(tree, exact, shallow, yields=read.syntax == "words"))
    return found


def _formulas(read: Interpretation, options: Options, parameters: Parameters) -> Iterator[Alternative]:
    if read.words and not read.either:
        parameters = parameters.for_fragments()
    for readings in read.formulas:
        if options.text and not readings[0].strip():
            continue
        trees = [parse_searchable(readings[0]).tree, *filter(None, map(_tree, readings[1:]))]
        for rank, tree in enumerate(trees):
            first = Alternative(tree, options, parameters)
            if rank:
                doubtful = parameters._replace(similar_loss=parameters.unlikely_loss)
                first = Alternative(tree, options, doubtful, parameters.second_reading)
            yield first
            wild = any(node.is_wildcard for node in tree.walk())
            if parameters.other_derivatives and not wild and (other := other_notation(normalise(tree))):
                yield first._replace(confidence=first.confidence * parameters.other_derivatives, normal=other)


def _words(read: Interpretation, options: Options, parameters: Parameters) -> list[Alternative]:
    """Words that name a formula of the built-in sample are searched together with it."""
    if not options.text:
        raise QueryError("the query has no words and no formula")
    if not read.words or not parameters.name_share:
        return [Alternative(None, options, parameters)]
    from .names import named_formulas

    named = named_formulas(read.words)
    blended = parameters._replace(text_share=1 - parameters.name_share)
    return [
        Alternative(parse_searchable(one.formula).tree, options, blended, one.confidence, name=one.title)
        for one in named
    ] or [Alternative(None, options, parameters)]


def _tree(latex: str) -> Node | None:
    try:
        return parse_searchable(latex).tree
    except FormulaError:
        return None
