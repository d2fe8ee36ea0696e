"""The formulas of the built-in sample that a query's words name. No index is needed."""

import csv
import math
import re
import unicodedata
from collections import Counter
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import NamedTuple

from ..sources.discovery import SAMPLE

# The confidence where only generic words or the order differ, as for `Bayes rule` and `Bayes' theorem`.
SURE = 0.9
_LEAST_CONFIDENCE = 0.4
_OUTRANKED = 0.6  # for Euler's identity, where the query is `Euler's formula` and the sample has that too
_SHORTEST_MISSPELLING = 6
_LONGEST_NAME = 12  # words, beside the ignored ones


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_IGNORED = _words(
    "a an the of for in on to by as at and with from between is are what how do does its their "
    "proof prove derive derivation show state statement find compute calculate"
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


class Named(NamedTuple):
    """A formula of the sample, and how sure it is, from 0 to 1, that the words name it."""

    id: str
    title: str
    formula: str
    confidence: float


class _Name(NamedTuple):
    specific: tuple[str, ...]
    generic: frozenset[str]


class _Catalogue(NamedTuple):
    names: list[tuple[_Name, Named]]  # a formula's title comes before any formula's other names
    weights: dict[str, float]  # each word's idf


def named_formulas(words: str, limit: int = 3) -> list[Named]:
    """At most `limit` formulas that `words` name, the likeliest first.

    The confidence falls with each word of the query that the name lacks, and each word of the name that the
    query lacks, and the rarer the word, the more.

    >>> named_formulas("bayes rule")[0].title
    "Bayes' theorem"
    """
    query = _name(words)
    if not 0 < len(query.specific) <= _LONGEST_NAME:
        return []
    names, weights = _catalogue()
    own = {_respelled(word, weights) for word in query.specific}
    rarest = max(weights.values())

    def weight(some: set[str]) -> float:
        return math.fsum(weights.get(word, rarest) for word in some)

    scored = []
    for name, formula in names:
        is_verbatim = "".join(name.specific) == "".join(query.specific)  # `cross entropy`, `crossentropy`
        if is_verbatim:
            score = 1.0
        elif shared := own.intersection(name.specific):
            overlap = weight(shared) ** 2 / (weight(own) * weight(set(name.specific)))
            # A whole name of several words is seldom in a query by chance, so other words count for less.
            is_whole = shared == set(name.specific) and name.generic <= query.generic
            score = overlap if is_whole and len(shared) + len(name.generic) > 1 else overlap**2
        else:
            continue
        scored.append((score if is_verbatim and name.generic == query.generic else score * SURE, formula))
    is_exact = any(score == 1 for score, _ in scored)
    best: dict[str, Named] = {}
    for score, formula in sorted(scored, key=lambda pair: -pair[0]):
        confidence = score * _OUTRANKED if is_exact and score < 1 else score
        if confidence >= _LEAST_CONFIDENCE:
            best.setdefault(formula.id, formula._replace(confidence=round(confidence, 3)))
    return list(best.values())[:limit]


@lru_cache(maxsize=1024)
def is_named(word: str) -> bool:
    """Whether this one word surely names a formula. Two letters are likelier a product."""
    return (
        word.isalpha() and len(word) > 2 and any(named.confidence >= SURE for named in named_formulas(word))
    )


@cache
def _catalogue() -> _Catalogue:
    with SAMPLE.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    formulas = [Named(row["id"], row["title"], row["formula"], 0) for row in rows]
    names = [(_name(formula.title), formula) for formula in formulas]
    for row, formula in zip(rows, formulas, strict=True):
        names += [(_name(other), formula) for other in row["context"].split(";") if other]
    counts = Counter(word for name, _ in names for word in name.specific)
    return _Catalogue(names, {word: math.log(len(names) / count) for word, count in counts.items()})


def _name(text: str) -> _Name:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    plain = re.sub(r"['’]s\b|['’]", "", plain)
    stems = [_stem(word) for word in re.findall(r"[^\W_]+", plain) if word not in _IGNORED]
    specific = tuple(word for word in stems if word not in _GENERIC)
    return _Name(specific, _GENERIC.intersection(stems))


def _stem(word: str) -> str:
    """One spelling for singular and plural, British and American, and `ö` and `oe`."""
    word = re.sub("(?<=..)ies$", "y", word)
    word = re.sub("(?<=..[^s])s$|(?<=ss)es$", "", word)
    word = re.sub("is(?=ation$|e[dr]?$)", "iz", word).replace("oe", "o")
    return _SYNONYMS.get(word, word)


def _respelled(word: str, known: dict[str, float]) -> str:
    """The sample's spelling of a word that is a letter or so away, such as `Schwartz`."""
    if word in known or not _SHORTEST_MISSPELLING <= len(word) <= 3 * _SHORTEST_MISSPELLING:
        return word
    alike = [other for other in known if other[:2] == word[:2] and abs(len(other) - len(word)) <= 1]
    return next(iter(get_close_matches(word, alike, n=1, cutoff=0.87)), word)
