"""The ranking with one part switched off, to show what that part is worth."""

from typing import Any

from forte.retriever.ranking.parameters import DEFAULTS, PARTS, Parameters


def _words(**changes: Any) -> Parameters:
    return DEFAULTS._replace(words=DEFAULTS.words._replace(**changes))


SYMBOLIC = {
    "paths without alignment": DEFAULTS.changed(**PARTS["alignment"]),
    # Candidates and path scores are still those of the normal form, since an index has no other terms.
    "aligned only as written": DEFAULTS.changed(written_loss=1, written_gain=1, other_derivatives=0),
    "no sides or clauses on their own": DEFAULTS.changed(**PARTS["sides"]),
    "no equivalence keys": DEFAULTS.changed(**PARTS["equivalence"]),
    "no catalogue": DEFAULTS.changed(**PARTS["names"]),
}
WORDS = {
    "no nearness of words": _words(reach=1e9),
    "no headings or titles": _words(heading=0, title=0),
    "no pairs of words": _words(pair=0),
    "no preference for statements": _words(
        small=0, large=1e9, expression=1, inline=1, datum=1, outside_statement=1
    ),
}
