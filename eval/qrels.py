"""Relevance judgments in TREC's four columns."""

from ..errors import ForteError
from .lines import FilePath, canonical, read_columns

Qrels = dict[str, dict[str, int]]

_COLUMNS = ("topic", "iteration", "id", "grade")
_HEADINGS = {"grade", "rel", "relevance", "relevancy", "judgment", "judgement", "label", "rating", "score"}
# trec_eval allocates a counter for every grade up to the highest.
_MAX_GRADE = 127


def read_qrels(path: FilePath) -> Qrels:
    """Grades by topic and id, both in their canonical form. A judgment may be repeated, but not changed."""
    qrels: Qrels = {}
    first_lines: dict[tuple[str, str], int] = {}
    for line, (topic, _, id, written), grade in read_columns(path, _COLUMNS, "grade", _HEADINGS):
        if not grade.is_integer() or abs(grade) > _MAX_GRADE:
            raise ForteError(
                f"{path}:{line}: the grade {written} is not a whole number from -{_MAX_GRADE} to {_MAX_GRADE}"
            )
        topic, id = canonical(topic), canonical(id)
        first_line = first_lines.setdefault((topic, id), line)
        earlier = qrels.setdefault(topic, {}).setdefault(id, int(grade))
        if earlier != grade:
            raise ForteError(
                f"{path}:{line}: {id} has grade {int(grade)} for topic {topic}, "
                f"but grade {earlier} on line {first_line}"
            )
    if not qrels:
        raise ForteError(f"{path}: the file holds no judgments")
    return qrels
