import csv
from pathlib import Path

from markdown_it import MarkdownIt

from forte.eval.measures import Evaluation
from forte.eval.scoring import Scored, brief_names
from forte.eval.tables import render

ODD = r"=a_b|<i>*&%$\x,.txt"


def scored(name, score, p_values):
    measures = {"map_prime": score, "judged": 1.0}
    return Scored(Path(name), name, Evaluation(measures, {"B.1": measures}, []), p_values)


RUNS = [scored("base", 0.25, {}), scored(ODD, 0.5, {"map_prime": 0.01})]


def test_csv_has_the_p_values_and_no_cell_that_a_spreadsheet_would_run():
    assert list(csv.reader(render(RUNS, "csv", per_topic=True).splitlines())) == [
        ["run", "topic", "map_prime", "judged", "p_map_prime"],
        ["base", "B.1", "0.2500", "1.0000", ""],
        ["base", "all", "0.2500", "1.0000", ""],
        [f"'{ODD}", "B.1", "0.5000", "1.0000", ""],
        [f"'{ODD}", "all", "0.5000", "1.0000", "0.0100"],
    ]


def test_markdown_renders_as_a_table_of_the_same_text():
    tokens = MarkdownIt().enable("table").parse(render(RUNS, "markdown", per_topic=False))
    cells = ["".join(part.content for part in token.children) for token in tokens if token.type == "inline"]
    assert cells == ["run", "MAP'", "judged", "base", "0.250", "1.000", ODD, "0.500*", "1.000"]


def test_latex():
    assert render(RUNS, "latex", per_topic=False).splitlines() == [
        r"\begin{tabular}{lrr}",
        r"\hline",
        r"run & MAP' & judged \\",
        r"\hline",
        r"base & 0.250 & 1.000 \\",
        r"=a\_b\textbar{}\textless{}i\textgreater{}{*}\&\%\$\textbackslash{}x,.txt & 0.500$^*$ & 1.000 \\",
        r"\hline",
        r"\end{tabular}",
    ]


def test_a_run_is_named_by_as_little_of_its_path_as_tells_it_apart():
    paths = ["/data/runs/mine.txt", "/data/a/run.txt", "/data/b/run.txt", "run.txt"]
    assert brief_names(list(map(Path, paths))) == ["mine.txt", "a/run.txt", "b/run.txt", "run.txt"]
