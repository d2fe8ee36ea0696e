"""The ranking with one part switched off, to show what that part is worth."""

from forte.retriever.ranking.parameters import DEFAULTS

SYMBOLIC = {
    # Candidates and path scores are still those of the normal form, since an index has no other terms.
    "aligned only as written": DEFAULTS._replace(written_loss=1, written_gain=1, other_derivatives=0),
    "no sides or clauses on their own": DEFAULTS._replace(side_share=0),
    "no equivalence keys": DEFAULTS._replace(equivalent_gain=0),
}
WORDS = {
    "no names from the built-in sample": DEFAULTS._replace(name_share=0),
}
