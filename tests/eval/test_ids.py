import sys

from hypothesis import given
from hypothesis import strategies as st

from forte.eval.ids import escape, resolve, spell
from forte.eval.measures import evaluate
from forte.eval.runs import Ranked, read_run, write_run

IDS = st.sets(
    st.lists(st.sampled_from(["a", " ", "%", "%20", "25", "20", "\xa0", "%C2%A0"]), max_size=4).map("".join)
)


def lookup_in(ids):
    return lambda wanted: {id: id for id in wanted if id in ids}


@given(IDS)
def test_different_ids_have_different_spellings(ids):
    spellings = spell(ids)
    assert len(set(spellings.values())) == len(ids)
    assert all(escape(spelling) == spelling for spelling in spellings.values())


def test_every_character_that_is_encoded_is_told_from_its_encoding_and_found_again():
    for character in map(chr, range(sys.maxunicode)):
        if character.isspace() or character < " " or "\x7f" <= character <= "\x9f":
            ids = {character, escape(character), escape(character).replace("%", "%25", 1)}
            spellings = spell(ids)
            assert resolve(spellings.values(), lookup_in(ids)) == {spellings[id]: id for id in ids}


def test_a_percent_sign_is_kept_where_it_is_not_ambiguous():
    ids = ["100%_pure:1", "Poincar%C3%A9:2", "a%20b", "%25"]
    assert spell(ids) == {id: id for id in ids}
    assert resolve(ids, lookup_in(ids)) == {id: id for id in ids}


def test_an_id_has_one_spelling_whether_or_not_its_look_alike_is_in_the_run():
    assert spell(["a%20b"], lookup_in({"a b", "a%20b"}))["a%20b"] == "a%2520b"


def test_look_alikes_are_two_rows_with_their_own_judgments(tmp_path):
    rows = [Ranked("t", "a b", 2), Ranked("t", "a%20b", 1)]
    assert write_run(tmp_path / "run", rows, format="trec", name="r") == 2
    for run in (rows, read_run(tmp_path / "run", "trec")):
        assert evaluate(run, {"t": {"a b": 0, "a%20b": 4}}, "ntcir12").measures["map_full"] == 0.5


def test_an_id_is_found_in_another_normal_form():
    assert resolve(["e\u0301%20x"], lookup_in({"\u00e9 x"})) == {"e\u0301%20x": "\u00e9 x"}
