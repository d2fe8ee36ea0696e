import random

import pytest

from forte import parse
from forte.encoders.bert.inputs import Pair, Reader
from forte.encoders.models import find_model


def test_bert_reads_one_lower_cased_spelling():
    read = Reader(find_model("bert").inputs).read
    assert (
        read(parse(r"{X}^{2} \geq \Gamma").tree)
        == read(parse(r"\gamma\le x^2").tree)
        != read(parse("x").tree)
    )


def test_masking_spoils_fifteen_in_a_hundred_as_the_paper_says(runs):
    from forte.encoders.bert.training import IGNORED, mask

    pair = Pair([1, *[7] * 20_000, 2], [], [1, *[0] * 20_000, 1])
    tokens, answers = mask(pair, 4, 100_000, random.Random(0))
    chosen = [token for token, answer in zip(tokens, answers, strict=True) if answer != IGNORED]
    assert len(chosen) == 3000 and set(answers) == {7, IGNORED} and answers[0] == answers[-1] == IGNORED
    assert (chosen.count(4) / 3000, chosen.count(7) / 3000) == pytest.approx((0.8, 0.1), abs=0.02)
    assert tokens.count(7) == 17_000 + chosen.count(7)
