"""The embedded store's loops, each beside a slow twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forte import parse
from forte.encoders.packing import Ragged, concatenate, pack
from forte.encoders.paths import terms_of
from forte.retriever.ranking import paths as scoring
from forte.retriever.ranking.parameters import DEFAULTS
from forte.retriever.sources import Sources
from forte.retriever.stores.embedded import merging, nearest, path_scan, postings, selection


@given(
    st.dictionaries(
        st.tuples(st.sampled_from([0, 9, 2**32 - 1]), st.integers(0, 2**24 - 1)), st.integers(1, 7)
    )
)
def test_postings_come_back_as_they_went_in(entries):
    expected = sorted((*place, level) for place, level in entries.items())
    packed = np.array([term << 32 | row << 8 | level for term, row, level in expected], np.uint64)
    assert list(zip(*postings.decode(postings.encode(packed)), strict=True)) == expected


@pytest.mark.parametrize(
    "formula", [r"\int_0^1 x^2\,dx", "a^2+b^2+c^2+2ab+2bc+2ac", "+".join("abcdefghijklmnopqrs")]
)
def test_the_scan_agrees_with_scoring_each_tree(formula, monkeypatch):
    sample = [pack(parse(row.formula).tree)[1] for row in Sources([], "sample")]
    trees, offsets = concatenate([*sample[:150], *[sample[0][-1:]] * 9000, *sample[150:]])  # for long gaps
    entries, lengths = postings.invert(Ragged(trees, offsets), concatenate([trees[:0]] * (len(offsets) - 1)))
    lists = postings.encode(entries)
    tree = pack(parse(formula).tree)[1]
    terms = np.unique(terms_of(tree))
    query = scoring.path_query([tree], terms, 9300, np.ones_like(terms), DEFAULTS)
    slots = np.searchsorted(lists.terms, terms)
    ends = np.append(0, lists.ends)
    starts, stops = ends[slots], ends[slots + np.isin(terms, lists.terms)]

    def scan(common_one_in):
        monkeypatch.setattr(path_scan, "_COMMON_ONE_IN", common_one_in)
        scanner = path_scan.PathScanner(lists.codes, lengths.astype(np.uint16))
        return scanner.scores(query, path_scan.credits_of(query), starts, stops)

    scores, exact = scan(16), scoring.path_scores(query, trees, offsets)
    assert (scores == scan(0)).all() and (scores == scan(10**6)).all()  # with no columns, and with only those
    # Counts above 4 are rounded up, which can only raise a score.
    assert (scores > exact - 3e-3).all() and scores.max() > 0.2
    assert query.counts.max() > 4 or scores == pytest.approx(exact, abs=3e-3)
    everything = np.ones(len(lengths), bool)
    assert (postings.count_marked(ends[:-1], ends[1:], lists.codes, everything) == lists.frequencies).all()


@given(st.lists(st.lists(st.integers(0, 9), max_size=150), min_size=1, max_size=4), st.integers(1, 20))
def test_selection_agrees_with_sorting(segments, depth):
    scores = [np.array(own, np.int16) for own in segments]
    shuffled = np.random.default_rng(0).permutation(600)
    keys = [shuffled[150 * number :][: len(own)] for number, own in enumerate(segments)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selection, "SAMPLE", 40)
        rows = selection.top_rows(scores, depth)
    chosen = selection.best(rows, [own[some] for own, some in zip(scores, rows, strict=True)], keys, depth)
    pairs = zip(np.concatenate(scores), np.concatenate(keys), strict=True)
    expected = sorted((-score, key) for score, key in pairs if score)[:depth]
    assert {key for own, some in zip(keys, chosen, strict=True) for key in own[some]} == {
        key for _, key in expected
    }


def test_dot_products_and_agreements():
    vectors = np.random.default_rng(0).integers(-127, 128, (50, 131), dtype=np.int8)
    query, exact = vectors[0], vectors.astype(int)
    assert nearest.dot_products(query, vectors, np.arange(50)).tolist() == (exact @ exact[0]).tolist()
    levels = np.rint(abs(exact[0]) / (0.75 * abs(exact[0]).mean())).clip(0, 3)
    agreements = nearest.agreements(nearest.probe(query), tuple(nearest.signs(vectors)))
    assert agreements.tolist() == (1 + ((vectors > 0) == (query > 0)) @ levels).tolist()


@given(st.lists(st.integers(0, 3), max_size=200), st.integers(0, 4), st.sampled_from([np.int16, np.float32]))
def test_rows_reaching_agrees_with_numpy(values, bound, kind):
    scores = np.array(values, kind)
    assert selection.rows_reaching(scores, kind(bound)).tolist() == np.flatnonzero(scores >= bound).tolist()


@pytest.mark.parametrize("size", [1, 40, 700, 20_000])
@pytest.mark.parametrize("share_kept", [None, 0.5, 0.002])
def test_the_shortlist_agrees_with_sorting(size, share_kept):
    rng = np.random.default_rng(0)
    vectors = rng.integers(-127, 128, (9000, 128), dtype=np.int8)
    query, dead, signs = vectors[0], np.arange(0, 9000, 7), tuple(nearest.signs(vectors))
    kept = rng.random(9000) < share_kept if share_kept else np.empty(0, bool)
    rows, rough, products = nearest.shortlist(nearest.probe(query), signs, query, vectors, dead, kept, size)
    scores = nearest.agreements(nearest.probe(query), signs) * (kept if share_kept else 1)
    scores[dead] = 0
    assert rows.tolist() == np.flatnonzero(scores >= max(np.sort(scores)[-size:][0], 1)).tolist()
    assert (rough == scores[rows]).all() and (products == vectors[rows].astype(int) @ query).all()


def test_a_thousand_commits_leave_few_segments_and_rewrite_each_row_few_times():
    sizes, rewritten, most = [], 0, 0
    for _ in range(1000):
        sizes.append(merging.Size(1, 1, 1))
        while chosen := merging.plan(sizes):
            rows = sum(sizes[position].rows for position in chosen)
            sizes[chosen.start : chosen.stop], rewritten = [merging.Size(rows, rows, rows)], rewritten + rows
        most = max(most, len(sizes))
    assert most <= 16 and rewritten < 6000
