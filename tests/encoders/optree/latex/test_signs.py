import gzip
import re

import pytest
from lxml import html

from forte import parse
from forte.encoders.optree.latex.commands import HANDLERS
from forte.encoders.optree.latex.spelling import SYNONYMS
from forte.encoders.optree.notation import BIG, INFIX, SYMBOLS
from forte.encoders.optree.signs import SIGNS
from forte.retriever.rendering.converter import convert


def read(sign):
    formula = parse(f"a {sign} b")
    return str(formula.tree), formula.unknown


def test_every_sign_reads_as_its_command():
    signs = {command: character for signs in SIGNS.values() for command, character in signs.items()}
    assert len(signs) > 1200
    assert [command for command, sign in signs.items() if read(sign) != (read(command)[0], ())] == []


def test_every_command_reads_as_the_sign_that_another_library_draws_for_it():
    drawn = {}
    for command in {*SYNONYMS, *INFIX, *BIG, *SYMBOLS} - HANDLERS.keys():
        if command[1:].isalpha() and command[0] == "\\" and (root := convert(command)) is not None:
            drawn[command] = html.fromstring(html.tostring(root)).text_content().strip("\ufe00")
    signs = {command: sign for command, sign in drawn.items() if len(sign) == 1 and not sign.isascii()}
    assert len(signs) > 400
    assert [(command, sign) for command, sign in signs.items() if read(sign) != read(command)] == []


@pytest.mark.parametrize(
    ("latex", "tree"),
    [
        ("R⋈S=T", r"(= (\bowtie R S) T)"),
        (r"a+b\gtrless c", r"(\gtrless (+ a b) c)"),
        ("a=b↼c", r"(\leftharpoonup (= a b) c)"),
        ("a≄b", r"(\not\simeq a b)"),
        ("∲f dz", r"(\varointclockwise f (d z))"),
        ("⟪a,b⟫", r"(\lAngle…\rAngle a b)"),
        (r"X\lrcorner\omega", r"(\lrcorner X \omega)"),
    ],
)
def test_a_sign_has_the_role_of_its_class(latex, tree):
    assert str(parse(latex).tree) == tree


def test_every_command_of_wikipedia_is_known(data):
    uses = {}
    for path in (data / "wikipedia").glob("part*.tsv.gz"):
        for line in gzip.decompress(path.read_bytes()).decode().splitlines():
            uses |= dict.fromkeys(re.findall(r"(?<!\\)\\[A-Za-z]+", line), line)
    assert len(uses) > 500
    assert [command for command, line in uses.items() if command in parse(line).unknown] == []
