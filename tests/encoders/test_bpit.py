import pytest

from forte import parse
from forte.encoders.fields import open_encoder
from forte.encoders.models import find_model


@pytest.fixture(scope="module")
def bpit():
    return open_encoder(find_model("bpit"))


def test_the_papers_worked_example(bpit):
    assert bpit.prepare([parse("x^2+y^2=z^2").tree]) == [[23, 24, 25, 26, 30, 47, 49]]


def test_the_cosine_counts_the_bits_that_agree(bpit):
    one, other = bpit.run(bpit.prepare([parse("x+y").tree, parse("x+z").tree]))
    assert one @ other == pytest.approx(1 - 2 * 2 / len(one))
