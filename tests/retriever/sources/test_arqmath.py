import pytest

from forte.retriever.records import Occurrence

V1 = "id\tpost_id\tthread_id\ttype\tformula\n"
V2 = "id\tpost_id\tthread_id\ttype\tvisual_id\tformula\n"
V3 = "id\tpost_id\tthread_id\ttype\tcomment_id\told_visual_id\tvisual_id\tissue\tformula\n"


@pytest.mark.parametrize("corpus", [None, "arqmath"])
@pytest.mark.parametrize(
    ("content", "visual_id"),
    [
        (V1 + "1\t20\t10\tanswer\tx\n", ""),
        (V2 + "1\t20\t10\tanswer\t5\tx\n", "5"),
        (V2 + "1.0\t20.0\t10.0\tanswer\t5.0\tx\n", "5"),
        (V3 + "1\t20\t10\tanswer\t\t4\t5\tv\tx\n", "5"),
    ],
)
def test_each_version(write, read, corpus, content, visual_id):
    path = write("1.tsv", content)
    url = "https://math.stackexchange.com/a/20"
    assert read(path, corpus=corpus).good == [
        Occurrence("1", "x", "", "", url, visual_id, "20", "10", "", str(path), 2)
    ]


def test_comments_and_deleted_rows_are_left_out_silently(write, read):
    rows = [
        "1\t10\t10\tcomment\t3\t5\t5\t\t",
        "2\t10\t10\tquestion\t\t5\t5\tdv\tx",
        "3\t10\t10\ttitle\t\t5\t5\t\ty",
        "4\t10\t10\ttitle\t\t5\t5\t\t",
    ]
    result = read(write("1.tsv", V3 + "\n".join(rows)))
    assert [(row.id, row.url) for row in result.good] == [("3", "https://math.stackexchange.com/q/10")]
    assert result.bad_lines == [5]


@pytest.mark.parametrize(
    ("cell", "formula"),
    [
        ("a&lt;b&gt;c&amp;d&lambda &times;", "a<b>c&d&lambda &times;"),
        ("&amp;lt;", "&lt;"),
        ("<math><mo>&lt;</mo></math>", "<math><mo>&lt;</mo></math>"),
        ('"<?xml version=""1.0""?> <math a=""&gt;""/> "', '<math a="&gt;"/>'),
    ],
)
def test_entities_are_decoded_in_latex_alone(write, read, cell, formula):
    assert read(write("1.tsv", f"{V1}1\t2\t3\ttitle\t{cell}\n")).formulas == [formula]


@pytest.mark.parametrize(
    "folders",
    [
        ["latex_representation_v3", "latex_representation_v2", "slt_representation_v3"],
        ["opt_representation_v2", "latex_representation"],
        ["formulas/slt_representation", "formulas/opt_representation"],
    ],
)
def test_one_representation_is_read(write, read, tmp_path, folders):
    for folder in [*folders, "formats"]:
        write(f"{folder}/1.tsv", f"{V1}1\t2\t3\ttitle\t{folder}\n")
    write("links.tsv", "thread_id\tlinked\n1\t2\n")
    write("qrels.txt", "B.1 0 5 3\n")
    result = read(tmp_path, corpus="arqmath")
    assert (result.formulas, result.bad) == (folders[:1], [])
    assert read(tmp_path / folders[-1], corpus="arqmath").formulas == folders[-1:]


def test_the_real_collection(data, read):
    result = read(data / "arqmath", corpus="arqmath")
    assert (len(result.good), result.bad) == (67_153, [])
    assert len({row.visual_id for row in result.good}) == 34_159


def test_real_mathml_tables(data, read):
    result = read(*sorted((data / "arqmath/formats").glob("topic-formulas-*.tsv")))
    assert (len(result.good), result.bad) == (87, [])
    assert all(formula.startswith("<math") for formula in result.formulas)
