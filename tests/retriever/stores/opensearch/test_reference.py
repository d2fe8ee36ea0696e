"""The table that weighs terms under a filter must be of today's terms."""

import numpy as np

from forte.encoders.fields import FieldEncoder
from forte.encoders.paths import TERMS_VERSION, terms_of
from forte.retriever.stores.opensearch.reference import TABLE, reference_frequencies


def shares(formula):
    [fields] = FieldEncoder([]).encode_texts([formula])
    counted, frequencies = reference_frequencies(np.unique(terms_of(fields.tree)))
    return frequencies / counted


def test_the_table_knows_what_is_common():
    assert np.load(TABLE)["terms_version"] == TERMS_VERSION
    for common in "f(x)=x^2+1", r"\frac{a}{b}", r"\sum_{i=1}^n a_i", r"x\in A":
        assert (shares(common) > 0).mean() > 0.9 and shares(common).max() > 0.01
    assert shares("x=4217.93").min() == 0
