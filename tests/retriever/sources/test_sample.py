import re

from forte.encoders.optree import parse


def test_the_sample_is_clean_and_has_no_repeats(read):
    result = read(corpus="sample")
    assert result.bad == []
    assert 850 <= len(result.good) == len(set(result.ids)) == len(set(result.formulas))
    for row in result.good:
        assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", row.id)
        assert row.title
        assert parse(row.formula).warnings == []


def test_the_sample_holds_the_three_cubes_and_their_relatives(read):
    assert {
        "a^3+b^3+c^3-3abc",
        "x^3+y^3+z^3-3xyz",
        "a^3+b^3+c^3",
        "a^3+b^3+c^3-3abc=(a+b+c)(a^2+b^2+c^2-ab-bc-ca)",
    } <= set(read(corpus="sample").formulas)
