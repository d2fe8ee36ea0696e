"""Prose to the stems that an index keeps of it. Both stores and the ranking read words through this module.

A change to the stem of any word needs a new `TERMS_VERSION`.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

# A word is a run of letters, digits and combining accents. The name of a LaTeX command is not one, unless
# it is printed as it is spelled.
_PRINTED = r"(?:(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan|cot)h|cot|sec|csc|exp|log|ln|det|dim|ker|gcd|max|min)"
_WORD = re.compile(rf"\\(?!{_PRINTED}(?![A-Za-z]))[A-Za-z]+|([^\W_](?:[^\W_]|[\u0300-\u036f])*)")
_ACCENTS = re.compile(r"[\u0300-\u036f]|[\W_]")
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_LONGEST = 60  # letters of a word that count


def stems(text: str) -> list[str]:
    """The stem of each word, in order."""
    return [own for word in _WORD.findall(text) if word and (own := stem(word[:_LONGEST]))]


def located_stems(text: str) -> Iterator[tuple[int, str]]:
    """Where each word starts in the text, and its stem."""
    for found in _WORD.finditer(text):
        if found[1] and (own := stem(found[1][:_LONGEST])):
            yield found.start(), own


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Porter's stem of a word in lower case and without accents. Unlike its successors, it never changes."""
    from snowballstemmer import stemmer  # A search without words need not wait for it.

    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold()).translate(_UNACCENTED)
    # A stemmer has state, so threads cannot share one.
    return (stemmer("porter").stemWord(plain) or plain)[:_LONGEST]


def document_terms(title: str, text: str) -> list[str]:
    """The terms by which BM25 finds a document, with repeats. Both arguments may hold `$formulas$`."""
    return stems(f"{title} {text}")
