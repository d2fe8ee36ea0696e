"""The concepts that a query's words name."""

import math
import re
import unicodedata
from collections import defaultdict
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import NamedTuple

from ...encoders.optree.typed.names import in_order
from .concepts import Fit, concepts

# The confidence where only generic words or the order differ, as for `Bayes rule` and `Bayes' theorem`.
_SURE = 0.9
_LEAST_CONFIDENCE = 0.4
_OUTRANKED = 0.6  # for Euler's identity, where the query is `Euler's formula` and the catalogue has that too
_SHORTEST_MISSPELLING = 6
_LONGEST_NAME = 12  # words, beside the ignored ones


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_IGNORED = _words(
    "a an the of for in on to by as at and with from between is are what how do does its their "
    "s proof prove derive derivation show state statement find compute calculate"
)
# These say what kind of thing is named, and people exchange them freely.
_GENERIC = _words(
    "formula rule law theorem equation identity function inequality lemma principle relation definition "
    "method algorithm expression property update model notation"
)
_SYNONYMS = {
    synonym: word
    for word, *synonyms in map(
        str.split,
        [
            "formula formulae",
            "matrix matrice",
            "distribution density pdf pmf",
            "decomposition factorization",
            "logarithm log",
            "exponential exp",
            "sine sin",
            "cosine cos",
            "tangent tan",
            "center centre",
            "square squared",
            "estimate estimator estimation",
            "first 1st",
            "second 2nd",
            "third 3rd",
            "two 2",
            "three 3",
        ],
    )
    for synonym in synonyms
}


class _Name(NamedTuple):
    specific: tuple[str, ...]
    generic: frozenset[str]


class _Names(NamedTuple):
    names: list[tuple[_Name, int]]  # each with its concept's number; usual names come before all others
    holders: dict[str, list[int]]  # the positions of the names that have each word, or are spelled as it
    weights: dict[str, float]  # each word's idf


def named_concepts(words: str, limit: int = 3) -> list[Fit]:
    """At most `limit` concepts that `words` name, the likeliest first.

    The confidence falls with each word of the query that the name lacks, and each word of the name that the
    query lacks, and the rarer the word, the more.

    >>> named_concepts("bayes rule")[0].concept.name
    "Bayes' theorem"
    """
    query = _name(words)
    if not 0 < len(query.specific) <= _LONGEST_NAME:
        return []
    names, holders, weights = _names()
    asked, spelling = {_respelled(word, weights) for word in query.specific}, "".join(query.specific)
    rarest = math.log(len(names))

    def weight(some: set[str]) -> float:
        return math.fsum(weights.get(word, rarest) for word in some)

    scored = []
    for position in sorted({position for word in (*asked, spelling) for position in holders.get(word, ())}):
        name, number = names[position]
        is_verbatim = "".join(name.specific) == spelling  # `cross entropy`, `crossentropy`
        if is_verbatim:
            score = 1.0
        else:
            shared = asked.intersection(name.specific)
            overlap = weight(shared) ** 2 / (weight(asked) * weight(set(name.specific)))
            # A whole name of several words is seldom in a query by chance, so other words count for less.
            is_whole = shared == set(name.specific) and name.generic <= query.generic
            score = overlap if is_whole and len(shared) + len(name.generic) > 1 else overlap**2
        scored.append((score if is_verbatim and name.generic == query.generic else score * _SURE, number))
    is_exact = any(score == 1 for score, _ in scored)
    best: dict[int, Fit] = {}
    for score, number in sorted(scored, key=lambda pair: -pair[0]):
        confidence = score * _OUTRANKED if is_exact and score < 1 else score
        if confidence >= _LEAST_CONFIDENCE:
            best.setdefault(number, Fit(concepts()[number], round(confidence, 3)))
    return list(best.values())[:limit]


def sure_names(words: str) -> list[Fit]:
    """The `named_concepts`, if the words surely name the first of them."""
    named = named_concepts(words)
    return named if named and named[0].confidence >= _SURE else []


@lru_cache(maxsize=1024)
def is_named(word: str) -> bool:
    """Whether this one word surely names a concept. Two letters, or `abc`, are likelier a product."""
    return word.isalpha() and len(word) > 2 and not in_order(word) and bool(sure_names(word))


@cache
def _names() -> _Names:
    numbered = list(enumerate(concepts()))
    names = [(_name(concept.name), number) for number, concept in numbered]
    names += [(_name(other), number) for number, concept in numbered for other in concept.names[1:]]
    holders = defaultdict(list)
    for position, (name, _) in enumerate(names):
        for word in name.specific:
            holders[word].append(position)
    weights = {word: math.log(len(names) / len(held)) for word, held in holders.items()}
    for position, (name, _) in enumerate(names):
        holders["".join(name.specific)].append(position)
    return _Names(names, dict(holders), weights)


def _name(text: str) -> _Name:
    plain = re.sub(r"['’]s\b|['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    stems = [_stem(word) for word in re.findall(r"[^\W_]+", plain) if word not in _IGNORED]
    specific = tuple(word for word in stems if word not in _GENERIC)
    return _Name(specific, _GENERIC.intersection(stems))


@lru_cache(maxsize=1 << 14)
def _stem(word: str) -> str:
    """One spelling for singular and plural, British and American, and `ö` and `oe`."""
    word = re.sub("(?<=..)ies$", "y", word)
    word = re.sub("(?<=..[^s])s$|(?<=ss)es$", "", word)
    word = re.sub("is(?=ation$|e[dr]?$)", "iz", word).replace("oe", "o")
    return _SYNONYMS.get(word, word)


def _respelled(word: str, known: dict[str, float]) -> str:
    """The catalogue's spelling of a word that is a letter or so away, such as `Schwartz`."""
    if word in known or not _SHORTEST_MISSPELLING <= len(word) <= 3 * _SHORTEST_MISSPELLING:
        return word
    alike = [other for other in known if other[:2] == word[:2] and abs(len(other) - len(word)) <= 1]
    return next(iter(get_close_matches(word, alike, n=1, cutoff=0.87)), word)
