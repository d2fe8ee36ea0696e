"""Each part of the score for words, on a pair of occurrences that only that part tells apart."""

import re

import pytest

from forte import Occurrence, parse
from forte.encoders.packing import pack
from forte.encoders.words import located_stems, stems
from forte.retriever.ranking.parameters import WordParameters
from forte.retriever.ranking.words import query_stems, term_weights, word_matches
from forte.retriever.records import Position

FAR = " filler" * 20 + " "


def told(text, heading="", title="", line=0):
    """The occurrence that is marked by `@` before its dollars."""
    start = text.index("@")
    text = text.replace("@", "")
    found = re.compile(r"(\$+)([^$]+)\1").match(text, start)
    position = Position(start, found.end(), heading, found[1] == "$$")
    return Occurrence(text, found[2], title, context=text, line=line, position=position)


def scores(words, *formulas, **changes):
    """Each formula is an occurrence, or a list of them."""
    parameters, wanted = WordParameters(**changes), query_stems(words)
    groups = [own if isinstance(own, list) else [own] for own in formulas]
    located = [(key, row) for key, rows in enumerate(groups) for row in rows]
    trees = {key: pack(parse(row.formula).tree)[1] for key, row in located}
    found = word_matches(term_weights(wanted, 100, [5] * len(wanted), parameters), located, trees, parameters)
    return [found[key].score for key in range(len(groups))]


@pytest.mark.parametrize(
    ("better", "worse", "off"),
    [
        (told(f"{FAR}Snell law @$a=b$"), told(f"Snell law{FAR}@$a=b$"), {"reach": 1e12}),
        (told("Snell law x @$a=b$"), told("@$a=b$ Snell law"), {"after": 0.0, "reach": 1e12}),
        (told("Snell $c$ @$a=b$"), told("Snell $$c$$ @$a=b$"), {"display_words": 1}),
        (told("@$a=b$", "Snell's rule"), told("@$a=b$", "Snell's window"), {"other_heading_words": 0}),
        (told("@$a=b$", "Snell"), told("@$a=b$", "Optics", "Snell"), {"title": 0.8}),
        (told("@$a=b$", "Snell law"), told("@$a=b$", "law Snell"), {"pair": 0}),
        (told("Snell @$a=b+c$"), told("Snell @$a$"), {"small": 0, "large": 1e12, "expression": 1}),
        (told(r"Snell @$a\le b$"), told(r"Snell @$a\in b$"), {"expression": 1}),
        (told("Snell @$$a=b$$"), told("Snell @$a=b$"), {"inline": 1}),
        (told("@$$a=b$$", "Snell", line=1), told("@$$c=d$$", "Snell", line=5), {"later": 0}),
        (told("Snell @$a=2b$"), told("Snell @$a=17b$"), {"datum": 1}),
        (told("Snell @$a=b$", "Lemma"), told("Snell @$a=b$", "Proof"), {"outside_statement": 1}),
        ([told("Snell @$a=b$"), told("Snell @$a=b$ again")], [told("Snell @$a=b$")] * 2, {"support": 0}),
    ],
)
def test_each_part_counts_and_can_be_switched_off(better, worse, off):
    high, low = scores("Snell's law", better, worse)
    assert high > low > 0
    high, low = scores("Snell's law", better, worse, **off)
    assert high == pytest.approx(low)


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("l'Hopital rule", "L’Hôpital’s Rules"),
        ("Cauchy Schwarz inequality", "the Cauchy–Schwarz inequalities"),
        ("Stokes' theorem", "Stokes's theorem"),
        ("Erdos Lukasiewicz Gauss", "Erdo\u030bs, Łukasiewicz and Gauß"),
        ("what is the area of a circle", r"area \emph{circle}"),
        ("det", r"$\det\left(\right)$"),
    ],
)
def test_spellings_of_a_name_have_the_same_stems(asked, written):
    assert query_stems(asked) == query_stems(written)
    assert stems(written) == [stem for _, stem in located_stems(written)]


def test_only_a_window_of_a_huge_passage_is_read():
    near, far = (told(text) for text in (FAR * 9999 + "Snell @$a=b$", "Snell" + FAR * 9999 + "@$a=b$"))
    assert scores("Snell", near, far) == [*scores("Snell", told("Snell @$a=b$")), 0]
