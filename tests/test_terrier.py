"""Other tools read what forte makes."""

import ir_measures
import pytest

from forte import Index
from forte.eval.measures import evaluate
from forte.eval.retrieval import run_topics
from forte.eval.runs import write_run
from forte.eval.topics import Topic

TOPICS = [Topic("1", "x^2+1"), Topic("2", r"\sqrt y")]
QRELS = {"1": {"b": 4, "c": 0, "d": 1}, "2": {"d": 3, "a": 1}}


@pytest.fixture
def index(tmp_path):
    with Index.create(tmp_path / "index") as index:
        index.add([("a", "x^2+1"), ("b", "x^{2}+1"), ("c", "y^2+1"), ("d", r"\sqrt{x^2+1}")])
        yield index


@pytest.fixture
def rows(index):
    return list(run_topics(index, TOPICS, k=1000, weight=None, format="trec", warn=print))


def test_ir_measures_scores_a_run_as_forte_does(rows, tmp_path):
    write_run(tmp_path / "run.txt", rows, format="trec", name="forte")
    theirs = ir_measures.AP.calc_aggregate(QRELS, ir_measures.read_trec_run(str(tmp_path / "run.txt")))
    assert 0 < theirs < 1 and theirs == pytest.approx(
        evaluate(rows, QRELS, "ntcir12").measures["map_partial"]
    )


def test_the_transformer_in_an_experiment(index, rows):
    pt = pytest.importorskip("pyterrier", reason="this needs the pyterrier extra")
    import pandas as pd

    from forte.terrier import Retriever

    topics = pd.DataFrame([(topic.id, topic.formula) for topic in TOPICS], columns=["qid", "query"])
    labels = [(topic, name, grade) for topic, grades in QRELS.items() for name, grade in grades.items()]
    qrels = pd.DataFrame(labels, columns=["qid", "docno", "label"])
    scores = pt.Experiment([Retriever(index)], topics, qrels, ["map"])
    assert scores["map"][0] == pytest.approx(evaluate(rows, QRELS, "ntcir12").measures["map_partial"])
    assert (Retriever(index) % 1).search("y^2+1")["docno"].tolist() == ["c"]


def test_the_reranker_in_a_pipeline(index):
    pt = pytest.importorskip("pyterrier", reason="this needs the pyterrier extra")
    import pandas as pd

    from forte.terrier import Reranker

    topics = pd.DataFrame([(topic.id, topic.formula) for topic in TOPICS], columns=["qid", "query"])
    first = pd.DataFrame(
        [(qid, docno, 1.0) for qid in "12" for docno in ("absent", "d", "c")],
        columns=["qid", "docno", "score"],
    )
    with pytest.warns(UserWarning, match="lacks 1 of the 3 ids"):
        found = (pt.Transformer.from_df(first) >> Reranker(index))(topics)
    assert found[found["qid"] == "1"]["docno"].tolist() == ["c", "d", "absent"]
    assert found["rank"].tolist() == [0, 1, 2] * 2 and found["docno"][3] == "d"
    texts = pd.DataFrame({"qid": "1", "query": "a+b", "docno": ["p", "q"], "text": ["c^2", "b+a"]})
    assert Reranker(index)(texts)["docno"].tolist() == ["q", "p"]
