"""What a filter means, and what it must hide, on both stores."""

from datetime import date, datetime
from pathlib import Path

import numpy as np
import pytest
from toy import counts

from forte import ForteError, Index, Occurrence
from forte.eval.reranking import spellings_of
from forte.retriever.index import view_of
from forte.retriever.ranking.parameters import DEFAULTS
from forte.retriever.stores.opensearch import kept_formulas

POSTS = {
    "a": {"tags": ["algebra", "x=y"], "year": 2019, "at": "2020-02-29T23:59:59", "open": True, "code": "7"},
    "b": {"tags": ["Algebra", "logic"], "year": 2020, "at": "2020-03-01", "open": False, "marks": [1, 9]},
    "c": {"tags": "logic", "year": 2021.5, "at": "2021-01-01T00:30:00+01:00", "a.b": "*", "marks": [5]},
    "d": {"at": "1969-12-31T23:59:58"},
}


@pytest.fixture(scope="module")
def posts(new_location):
    with Index.create(new_location(), encoders=[]) as index:
        index.add_documents({"id": id, "body": "So $x+1$."} | fields for id, fields in POSTS.items())
        yield index


def owners(hits):
    return "".join(sorted(row.owner or row.id for hit in hits for row in hit.occurrences))


@pytest.mark.parametrize(
    ("mapping", "strings", "kept"),
    [
        ({}, [], "abcd"),
        ({"tags": "algebra"}, "tags=algebra", "a"),
        ({"tags": "x=y"}, ["tags=x=y"], "a"),
        ({"tags": "alg"}, ["tags=alg"], ""),
        ({"a.b": "*"}, ["a.b=*"], "c"),
        ({"tags": "*"}, ["tags=*"], ""),
        ({"tags": {"algebra", "logic"}}, ["tags=algebra", " tags = logic "], "abc"),
        ({"tags": "logic", "year": np.int64(2020)}, ["tags=logic", "year=2020.0"], "b"),
        ({"tags": {"ne": ["algebra", "Algebra"]}}, ["tags!=algebra", "tags!=Algebra"], "cd"),
        ({"tags": {"gte": "b", "ne": "x=y"}}, ["tags>=b", "tags!=x=y"], "bc"),
        ({"code": 7}, ["code=7"], "a"),
        ({"year": {"gt": "2019"}}, ["year>2019"], "bc"),
        ({"year": {"gte": 2020, "lt": 2021.5}}, ["year<2021.5", "year>=2020"], "b"),
        ({"year": {"gte": 2020, "lte": 2020}}, ["year>=2020", "year<=2020"], "b"),
        ({"year": {"lte": 1e300}}, ["year<=1e300"], "abc"),
        ({"marks": {"gt": 2, "lt": 8}}, ["marks>2", "marks<8"], "c"),
        ({"year": {"lt": 2020, "gt": 2020}}, ["year<2020", "year>2020"], ""),
        ({"marks": {"lte": 2, "gte": 5}}, ["marks<=2", "marks>=5"], ""),
        ({"year": {"all": 2019, "gt": 2020}}, ["year=2019", "year>2020"], ""),
        ({"year": {"gte": 2021}}, ["year>=2017", "year>=2021", "year>=2018"], "c"),
        ({"year": {"gte": 2020, "gt": 2020}}, ["year>=2020", "year>2020"], "c"),
        ({"year": {"lte": 2020, "lt": 2020}}, ["year<2020", "year<=2020", "year<2030"], "a"),
        ({"tags": {"all": ["Algebra", "logic"]}}, ["tags==Algebra", "tags==logic"], "b"),
        ({"tags": {"all": ["algebra", "logic"]}}, ["tags==logic", "tags=algebra", "tags=x=y"], ""),
        ({"tags": {"ne": []}}, [], "abcd"),
        ({"open": False}, ["open=FALSE"], "b"),
        ({"open": {"ne": True}}, ["open!=true"], "bcd"),
        ({"at": date(2020, 2, 29)}, ["at=2020-02-29"], "a"),
        ({"at": datetime(2020, 3, 1)}, ["at=2020-03-01T00:00:00Z"], "b"),
        ({"at": 2020}, ["at=2020"], "abc"),
        ({"at": {"lte": "2020-02"}}, ["at<=2020-02"], "ad"),
        ({"at": {"gt": "2020-02-29"}}, ["at>2020-02-29"], "bc"),
        ({"at": {"gte": "1969-12-31", "lt": "1970"}}, ["at>=1969-12-31", "at<1970"], "d"),
    ],
)
def test_a_mapping_and_strings_keep_the_same_documents(posts, mapping, strings, kept):
    assert owners(posts.search("x+1", where=mapping)) == owners(posts.search("x+1", where=strings)) == kept


@pytest.mark.parametrize(
    "where", [{"tags": []}, {"at": []}, {"source": []}, {"year": {"gte": 2021, "lte": 2019}}]
)
def test_no_values_and_an_empty_range_keep_nothing(posts, where):
    assert posts.search("x+1", where=where) == posts.search(text="so", where=where) == []


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ({"tag": "algebra"}, "no field 'tag'.*tags, year"),
        ({"tag": []}, "no field"),
        ("tag!=x", "no field"),
        *(
            (text, "not a filter")
            for text in ["", "tags", "=x", "tags=", "tags===x", "tags==", "year>=", "!=x", [7]]
        ),
        *((where, "mapping of fields") for where in [7, False, b"tags=x"]),
        ({7: "x"}, "by strings"),
        *(
            ({"tags": value}, "compares")
            for value in [None, [None], [["x"]], float("nan"), b"x", {"ne": None}]
        ),
        *(({"year": value}, "keys among") for value in [{}, {"from": 1}]),
        ({"tags": {"all": []}}, "at least one"),
        ({"tag": {"ne": []}}, "no field"),
        *(({"source": path}, "not a path") for path in ["~\0", "a\0", "\ud800", "~\udfff"]),
        ({"tags": "\0"}, "valid text"),
        ({"\0\ud800": "x"}, "no field"),
        *((text, "is not one") for text in ["year=soon", "year=>3", "year=inf", "at=2020-13", "open=maybe"]),
        ({"year": True}, "is not one"),
        ("open>false", "no range"),
        ("source>a", "no range"),
        ({"source": ""}, "path"),
        ({"tags": "\ud800"}, "valid text"),
        ({"tags": range(10_001)}, "too long"),
        ({"source": range(200)}, "too long"),
    ],
)
def test_a_bad_filter_is_refused(posts, where, cause):
    with pytest.raises(ForteError, match=cause):
        posts.search("x+1", where=where)


def test_a_view_cannot_be_widened_and_names_no_hidden_field(posts):
    view = posts.restricted("tags=logic")
    assert owners(view.search("x+1", where="tags=algebra")) == ""
    assert owners(view.restricted("year>0").search("x+1", where=["year=2019", "year=2020"])) == "b"
    assert "code" in posts.fields() and view.fields().keys() == posts.fields().keys() - {"code"}
    with pytest.raises(ForteError, match=r"no field 'tag' to filter by$"):
        view.search("x+1", where="tag=x")


@pytest.mark.parametrize("empty", [None, {}, [], (), iter([])])
def test_an_empty_restriction_is_an_error(posts, empty):
    with pytest.raises(ForteError, match="restriction is empty"):
        posts.restricted(empty)


@pytest.mark.parametrize(
    "write",
    [
        lambda view: view.add(["y"]),
        lambda view: view.add_documents([{"id": "a", "body": "$y$", "tags": "logic"}]),
        lambda view: view.add_files(corpus="sample"),
        lambda view: view.replace(["y"]),
        lambda view: view.upgrade(encoders=["bpit"]),
        lambda view: view.delete(["a#1"]),
        lambda view: view.ablated().delete_documents(["a"]),
        lambda view: view.set_weight(0),
        lambda view: view.set_document_shares(0.1),
    ],
)
def test_a_view_cannot_write(posts, write):
    with pytest.raises(ForteError, match="read-only"):
        write(posts.restricted("tags=logic"))
    assert owners(posts.search("x+1")) == "abcd"


@pytest.fixture
def folders(new_location, tmp_path, monkeypatch):
    for name in ("pub", "priv"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.jsonl").write_text(
            f'{{"id": "{name}", "body": "So $x+1$.", "source": "pub"}}\n'
        )
    monkeypatch.chdir(tmp_path)
    with Index.create(new_location(), encoders=[]) as index:
        index.add_files("pub", "priv")
        yield index


def test_a_record_cannot_claim_a_source(folders):
    assert owners(folders.search("x+1", where="source=pub")) == "pub"
    assert owners(folders.search("x+1", where="source!=pub")) == "priv"
    assert owners(folders.search("x+1", where="fields.source=pub")) == "privpub"


def test_an_excluded_source_stays_excluded_in_another_working_folder(folders, tmp_path, monkeypatch):
    view = folders.restricted("source!=priv")
    monkeypatch.chdir(tmp_path / "pub")
    assert owners(view.search("x+1")) == "pub"
    assert (
        owners(folders.search("x+1", where=[f"source!={tmp_path}/priv", f"source!={tmp_path}/new"])) == "pub"
    )
    for attempt in folders.restricted, lambda where: folders.search("x+1", where=where):
        with pytest.raises(ForteError, match="source!=priv would exclude nothing"):
            attempt(["source!=a.jsonl", "source!=priv"])


def test_a_name_that_a_program_gave_may_be_excluded_before_it_is_used(new_location):
    with Index.create(new_location(), encoders=[]) as index:
        index.add([Occurrence("a", "x+1", source="notes")])
        assert owners(index.search("x+1", where="source!=drafts")) == "a"


def test_a_source_is_a_file_or_a_folder(new_location, tmp_path, monkeypatch):
    for name in ("notes/a.md", "notes/deep/b.md", "notes-old/c.md"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("So $x+1$.")
    (tmp_path / "d.tsv").write_text("id\tformula\tlevel\nd\tx+1\t3\ne\tx+1\t4\n")
    monkeypatch.chdir(tmp_path)
    with Index.create(new_location(), encoders=[]) as index:
        index.add_files("notes", "notes-old", "d.tsv")

        def stems(where):
            hits = index.search("x+1", where=where)
            return "".join(sorted(Path(row.source).stem for hit in hits for row in hit.occurrences))

        assert (
            stems("source=notes") == stems("source=./notes/") == stems({"source": tmp_path / "notes"}) == "ab"
        )
        assert stems(["source=notes/a.md", "source=notes-old"]) == "ac"
        assert stems(["source=notes", "source!=notes/deep"]) == "a"
        assert (stems("source=note"), stems("source=d.tsv"), stems("level=4")) == ("", "dd", "d")
        sources = index.restricted("source!=notes").searcher.browse(
            lambda snapshot: snapshot.browser.sources(5)
        )
        assert sources == [str(tmp_path / "d.tsv"), str(tmp_path / "notes-old/c.md")]


def test_rows_that_share_a_text_are_filtered_apart(new_location):
    rows = [
        {"id": id, "formula": formula, "title": "Walrus", "visual_id": visual, "team": team}
        for id, formula, visual, team in [
            ("a", "x^{2}", "1", "red"),
            ("b", "x^2", "1", "blue"),
            ("c", "x^2", "1", "blue"),
            ("d", "x^2", "", "blue"),
            ("e", "y+1", "2", "red"),
        ]
    ]
    with Index.create(new_location(), encoders=[]) as index:
        index.add(rows)
        blue = index.restricted("team=blue")
        assert owners(blue.search(text="walrus")) == owners(blue.search("y+1", text="walrus")) == "bcd"
        [hit] = blue.search("x^{2}", per_visual_id=True)
        assert (hit.formula, owners([hit]), hit.occurrence_count) == ("x^2", "bd", 3)
        assert owners(blue.search("x^2", occurrences=2)) == "bc"
        assert blue.get([*"abe"]).keys() == {"b"}
        assert spellings_of(blue, ["1", "2"]) == {"1": [index.get("b")["b"]]}
        assert counts(blue) == (1, 3)
        further = blue.searcher.browse(
            lambda snapshot: [snapshot.browser.further_occurrences(id, 1, 5) for id in "ab"]
        )
        assert [([row.id for row in first], total) for first, total in further] == [([], 0), (["c", "d"], 3)]


@pytest.fixture(scope="module")
def crowd(new_location):
    """The open rows match far worse than the closed ones, by paths, keys, vectors and words."""
    closed = [
        Occurrence(
            f"c{n}", f"(x+y)^2+{n}" if n % 2 else f"(x_{{{n}}}+y)^2", "Walrus", f"{n}", source="closed"
        )
        for n in range(700)
    ]
    opened = [
        Occurrence(
            f"o{n}", rf"\sqrt{{\sin z}}+\frac{{y}}{{{n}}}", context=f"a walrus, {n} of many", source="open"
        )
        for n in range(2, 14)
    ]
    with Index.create(new_location()) as index:
        index.add([*closed, *opened, Occurrence("same", "x^2+2xy+y^2", source="open")])
        yield view_of(
            index,
            parameters=DEFAULTS._replace(depth=20, short_depth=0, words=DEFAULTS.words._replace(passages=20)),
        )


@pytest.mark.parametrize("way", ["named", "named in parts", "sifted", "sifted in vain"])
@pytest.mark.parametrize(
    "asked", [{"weight": 0}, {"weight": 1}, {"text": "walrus"}, {"query": "", "text": "walrus"}]
)
def test_a_narrow_filter_fills_the_page(crowd, monkeypatch, way, asked):
    monkeypatch.setattr(kept_formulas, "FEW", 0 if "sifted" in way else 100)
    monkeypatch.setattr(kept_formulas, "NAMED_AT_ONCE", 100 if way == "named" else 5)
    monkeypatch.setattr(kept_formulas, "MAX_DEPTH", 1000 if way == "sifted" else 100)
    hits = crowd.search(**{"query": "(x+y)^2"} | asked, where="source=open")
    assert len(hits) == 10 and {row.source for hit in hits for row in hit.occurrences} == {"open"}
    if asked == {"weight": 0}:
        assert (hits[0].formula, hits[0].match) == ("x^2+2xy+y^2", "equivalent")
        opened = crowd.restricted("source=open")
        assert [hit.score for hit in hits] == opened.score("(x+y)^2", [hit.formula for hit in hits], 0)


SPELLINGS = {
    "true": ["TRUE", "True", " yes", "Y", "1", "1.0"],
    "No": ["False", "NO", "f", "0", "-0.0"],
    "2.50": ["2.5", "2,5", "+02.500", "2.5E+00"],
    "-1200": ["-1200.0", "−1,200", "-1 200", "-1.2e3"],
    "0.05": [".05", "5e-02"],
    "007": ["007"],
    "maybe": ["maybe"],
}


def test_an_exclusion_from_strings_takes_every_spelling(new_location):
    texts = ["Maybe", "7", "10", "25", "1200", "2x5", ".", "yesterday"]
    texts += [text for same in SPELLINGS.values() for text in same]
    with Index.create(new_location(), encoders=[]) as index:
        index.add({"id": text, "formula": "x+1", "v": text} for text in texts)

        def excluded(where):
            return set(texts) - {row.id for row in index.search("x+1", where=where)[0].occurrences}

        for value, same in SPELLINGS.items():
            assert excluded(f"v!={value}") == set(same)
        assert excluded({"v": {"ne": True}}) == set(SPELLINGS["true"])
        assert excluded("v!=1") == set(SPELLINGS["true"]) - {"Y"}
        assert excluded({"v": {"ne": range(8, 400)}}) == {"10", "25"}
        assert excluded("v=TRUE") == set(texts) - {"TRUE"}


def test_quoted_booleans_are_booleans(new_location):
    rows = [{"id": "a", "secret": "True", "lang": "no"}, {"id": "b", "secret": "no", "lang": "no"}]
    with Index.create(new_location(), encoders=[]) as index:
        index.add(row | {"formula": "x+1"} for row in rows)
        assert index.fields() == {"secret": "boolean", "lang": "string"}
        for where in ("secret!=true", "secret!=Yes", "secret=no"):
            assert owners(index.search("x+1", where=where)) == "b"


def test_a_view_says_the_same_of_a_hidden_folder_as_of_none(folders):
    for path in ("priv", "nowhere"):
        with pytest.raises(ForteError, match="nothing that can be searched here came from that path"):
            folders.restricted("source=pub").search("x+1", where=f"source!={path}")
