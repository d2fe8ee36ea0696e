import pickle
from dataclasses import FrozenInstanceError, astuple, fields, replace

import pytest

from forte.retriever.records import Occurrence, Position, occurrences_from

FULL = Occurrence("a", "x", *"tduvphcs", 3, Position(1, 2, "Lemma"), "post", {"tags": ["sums"]})


@pytest.mark.parametrize("change", [{"position": Position()}, {"owner": ""}, {"fields": {}}])
def test_equality_and_replace_see_every_field(change):
    assert replace(FULL, **change) != FULL
    assert astuple(replace(FULL, id="b"))[1:] == astuple(FULL)[1:]


def test_rows_made_in_bulk_are_like_any_others():
    given = [FULL, Occurrence("b", "y")]
    made = occurrences_from(*([getattr(row, field.name) for row in given] for field in fields(Occurrence)))
    assert made == given == pickle.loads(pickle.dumps(made)) and {*made} == {*given}
    with pytest.raises(FrozenInstanceError):
        made[0].id = "c"
