"""The words that stand in a display beside its mathematics: a row of prose, a label or a reason."""

import re

from ....encoders.optree.latex.syntax import GROUP
from .chains import ALIGNMENT, MARK, outer_marks, relation_name

_TEXT = rf"\\(?:text(?:rm|normal|bf|it|sf|sc)?|mbox|hbox|emph)\s{{0,9}}({GROUP})"
_SPACE = rf"(?:\\q?quad(?![A-Za-z])|\\[,;:! ]|\\hspace\*?\{{[^{{}}]{{0,20}}\}}|[\s~{ALIGNMENT}])"
_WORDS = re.compile(_TEXT)
_ONLY_WORDS = re.compile(rf"(?:{_SPACE}|[.,:;]|{_TEXT})++")
_LABEL = re.compile(rf"{_SPACE}*+{_TEXT}(:(?= ?\\q?quad))?{_SPACE}*+")
_REASON = re.compile(
    r"(?:, ?)?(?P<gap>(?:\\q?quad ?|\\[;, ] ?|~){0,4})(?P<bracket>[(\[]?)"
    rf"\\(?:text\w{{0,6}}|mbox) ?(?P<text>{GROUP})[)\]]?[\s.,;]{{0,9}}\Z"
)
_COMMAND = re.compile(r"(\$[^$]*\$)|\\[A-Za-z]+|[{}\\~]")
_LINK = re.compile(r"(?:and|or|so|thus|hence|then|where|with|since|because|therefore|which|that is|i\.e)\b")
_BECAUSE = re.compile(r"[(\[].{2,300}[A-Za-z]{2}.{0,300}[)\]][.,]?$|(?:[Bb]y|[Ss]ince|[Uu]sing|[Bb]ecause) ")
# A reference to an equation or a theorem has become dots.
_CITATION = re.compile(rf"(?:[ ~(),.;\[\]]|\\dots(?![A-Za-z])|\\(?:text\w{{0,6}}|mbox) ?{GROUP})++")
_CITING_WORD = re.compile(r"\b(?:by|from|see|using|cf|eq|lemma|theorem|proposition|corollary)\b", re.I)
_GAP = re.compile(r"(?:, ?)?(?:(?:\\q?quad ?|\\[;, ] ?|~){1,4}|(?=\\text ?\{ ))")
_OVER = re.compile(rf"\\(?:overset|underset|stackrel)\s*({GROUP})")
_UPRIGHT = re.compile(r"\\(?:text\w{0,6}|mbox|mathrm|rm|tiny|scriptsize)|[\s{}]")
_STEP_LABEL = re.compile(
    r"\((?:[a-h]|[ivx]{1,4}|[0-9][0-9.]{0,7}[a-z]?|\*{1,3}|\\star|\\ast|\\dagger)\)|\\dots"
)
_LONGEST_REASON = 400  # characters


def prose_of(row: str) -> str:
    """The words of a row that holds nothing else, with any formulas in them between dollars."""
    if not _ONLY_WORDS.fullmatch(row):
        return ""
    words = " ".join(_COMMAND.sub(lambda found: found[1] or " ", " ".join(_WORDS.findall(row))).split())
    return words if re.search(r"[^\W\d_]{2}", words) else ""


def is_aside(prose: str) -> bool:
    """Whether these words only link two rows, and cannot be the left side of the next."""
    return bool(_LINK.match(prose.lower())) or prose.endswith((":", ",", "."))


def is_citation(latex: str) -> bool:
    r"""Whether it is only references and words, as what `\text{by }\eqref{a}` expands to is."""
    has_reference = r"(\dots)" in latex or (r"\dots" in latex and bool(_CITING_WORD.search(latex)))
    return has_reference and bool(_CITATION.fullmatch(" ".join(latex.split())))


def without_step_labels(statement: str, display: str) -> str:
    """The statement less the references and labels, such as (a), that stand over its relations."""

    def plain(mark: re.Match[str]) -> str:
        if not (over := _OVER.match(mark[0])) or not relation_name(mark):
            return mark[0]
        label = _UPRIGHT.sub("", over[1])
        if label == "(d)" and "(c)" not in display:  # It means "in distribution".
            return mark[0]
        is_label = _STEP_LABEL.fullmatch(label) or is_citation(over[1][1:-1])
        return f" {mark['under'] or mark['bare']} " if is_label else mark[0]

    return " ".join(MARK.sub(plain, statement).split()) if _OVER.search(statement) else statement


def without_remarks(statement: str) -> tuple[str, str]:
    """The statement less a label such as "Update:" or a reason such as "(by symmetry)"; and the reason."""
    start, end = 0, len(statement)
    if (label := _LABEL.match(statement)) and (label[2] or label[1].rstrip("} ").endswith(":")):
        words = label[1].strip("{}: ")
        start = label.end() if (len(words) > 3 and not words.islower()) or " " in words else 0
    tail = max(end - _LONGEST_REASON, start)
    gaps = _GAP.finditer(statement, tail) if r"\dots" in statement else ()
    if gap := next((gap for gap in gaps if is_citation(statement[gap.end() :])), None):
        end = gap.start()
    elif reason := _REASON.search(statement, tail):
        words = reason["text"][1:-1]
        if (reason["gap"] or words[:1] == " ") and _BECAUSE.match(
            f"({words})" if reason["bracket"] else words.strip()
        ):
            end = reason.start()
    bare = statement[start:end].strip()
    marks = list(outer_marks(bare)) if start or end < len(statement) else []
    if any(map(relation_name, marks[1:])) and not relation_name(marks[-1]) and bare[-1] not in "+-":
        return bare, statement[end:]
    return statement, ""
