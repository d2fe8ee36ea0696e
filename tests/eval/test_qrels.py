import pytest

from forte.errors import ForteError
from forte.eval.qrels import by_visual_id, read_qrels


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "qrels").write_text(text, encoding="utf-8")
        return read_qrels(tmp_path / "qrels")

    return read


def test_grades_may_be_floats_or_negative(read):
    qrels = read("t xxx a 3.0\nt  0\tb -1\nu 0 a 0\n")
    assert qrels == {"t": {"a": 3, "b": -1}, "u": {"a": 0}}
    assert type(qrels["t"]["a"]) is int


def test_ids_keep_their_punctuation_and_take_the_form_of_a_run(read):
    qrels = read('t 0 C#_(a,"b"):1 1\nt 0 "Q"_ring:2 1\nt\t0\ttwo words\t2\nt 0 no\u00a0break 3\n')
    assert qrels == {"t": {'C#_(a,"b"):1': 1, '"Q"_ring:2': 1, "two%20words": 2, "no%C2%A0break": 3}}


def test_three_columns_under_a_header(read):
    assert read("query-id\tcorpus-id\tscore\nt\ta,b\t2\n") == {"t": {"a,b": 2}}


def test_an_id_with_a_space_is_not_its_encoded_look_alike(read):
    assert read("t\t0\ta b\t2\nt\t0\ta%20b\t0\n") == {"t": {"a%20b": 2, "a%2520b": 0}}


def test_judgments_of_formula_ids_take_the_highest_grade_of_a_visual_id():
    index, warnings = {"1": "50", "2": "50", "3": "60"}, []
    qrels = {"t": {"1": 3, "2": 1, "3": 0, "4": 2}}
    mapped = by_visual_id(qrels, lambda ids: {id: index[id] for id in ids if id in index}, warnings.append)
    assert mapped == {"t": {"50": 3, "60": 0}}
    assert warnings == ["the index lacks 1 of 4 judged formulas; they are left out"]


def test_a_judgment_may_be_repeated(read):
    assert read("t 0 \u00e9 2\nt 0 e\u0301 2.0\n") == {"t": {"\u00e9": 2}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("t 0 \u00e9 2\n\nt 0 e\u0301 1\n", "qrels:3: \u00e9 has grade 1 for topic t, but grade 2 on line 1"),
        ("t 0 a 1.5\n", "qrels:1: the grade 1.5 is not a whole number"),
        ("t 0 a inf\n", "qrels:1: the grade inf is not a whole number"),
        ("t 0 a 9999999999\n", "qrels:1: the grade 9999999999 is not a whole number from"),
        ("t 0 a high\nt 0 b 1\n", "qrels:1: the grade 'high' is not a number"),
        ("t 0 a 1\nt 0 b nan\n", "qrels:2: the grade 'nan' is not a number"),
        ("t Q0 a 1 0.5 run\n", "qrels:1: expected 4 columns .* found 6"),
    ],
)
def test_faults_name_their_line(read, text, message):
    with pytest.raises(ForteError, match=message):
        read(text)
