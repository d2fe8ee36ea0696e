import random
from pathlib import Path

import pytest

from forte.retriever.sources.documents.passages import LONGEST_PASSAGE, Passages
from forte.retriever.sources.documents.pieces import BlockEnd, BlockStart, Break, Heading, Math
from forte.retriever.sources.documents.sections import sections
from forte.retriever.sources.rows import Origin

X, SHOWN = Math(1, "x"), Math(1, "y", displayed=True)


def rows(*pieces):
    return [row for section in sections(pieces, Origin(Path("a.md")), "") for row in section.occurrences]


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        (["One.", Break(), "Two ", X, ".", Break(), "Three."], "Two $x$."),
        (
            ["We get", Break(), SHOWN, Break(), "Here y is new.", Break(), "Next."],
            "We get $$y$$ Here y is new.",
        ),
        (["We get", Heading("H"), SHOWN, Break(), "Next."], "$$y$$"),
        (["At $5, ", X, X], r"At \$5, $x$ $x$"),
        ([Math(1, r"a \text{ if $b$}")], r"$a \text{ if \(b\)}$"),
        ([Math(1, "<math><msup><mi>x</mi><mn>2</mn></msup></math>")], "$x^{2}$"),
        (["Long: ", Math(1, "x+" * 999)], r"Long: $\dots$"),
    ],
)
def test_what_makes_one_passage(pieces, expected):
    assert rows(*pieces)[0].context == expected


def test_the_heading_is_the_nearest_name():
    pieces = [
        Heading("Sums"),
        X,
        BlockStart("Theorem", "Abel"),
        BlockStart("Claim"),
        X,
        BlockEnd(),
        BlockEnd(),
    ]
    pieces += [
        BlockStart("Lemma", label="lem:main2"),
        X,
        BlockEnd(),
        BlockStart("Lemma", label="lemma-ZornChain"),
        X,
    ]
    headings = [row.position.heading for row in rows(*pieces, BlockEnd(), BlockEnd(), X)]
    assert headings == ["Sums", "Theorem (Abel)", "Lemma", "Lemma (Zorn Chain)", "Sums"]


def test_a_long_paragraph_is_cut_between_sentences_and_keeps_each_display_with_its_words():
    found = rows(*["Some words lead to this.", SHOWN, "where all is well. "] * 100)
    assert {row.context[:4] + row.context[-5:] for row in found} == {"Somewell."}


def test_passages_are_bounded_and_lose_nothing():
    rng = random.Random(4)
    for _ in range(200):
        passages, formulas, letters = Passages(), [], 0
        for _ in range(rng.randrange(30)):
            size = rng.choice([1, 5, 300, 990])
            if rng.random() < 0.5:
                passages.formula(len(formulas), "x" * size, displayed=rng.random() < 0.3)
                formulas.append("x" * size)
            else:
                passages.prose("a" * size + rng.choice(["", " ", ". ", "$"]))
                letters += size
        found = list(passages)
        assert all(len(text) <= LONGEST_PASSAGE for text, _ in found)
        assert [text[start:end].strip("$") for text, own in found for _, (start, end, *_) in own] == formulas
        assert sum(text.count("a") for text, _ in found) == letters
