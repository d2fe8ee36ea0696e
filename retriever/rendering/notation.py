"""How to draw what the converter lacks, where the parser's own spelling would look different."""

from ...encoders.optree.latex.packages import MACROS as PACKAGE_MACROS
from ...encoders.optree.latex.spelling import SYNONYMS, WRAPPERS
from ...encoders.optree.latex.syntax import ENTITIES
from ...encoders.optree.notation import commands
from ...encoders.optree.signs import SIGNS

# A command, its number of arguments, and what is drawn for it.
_LOOKS = r"""
nicefrac sfrac  2  {}^{#1}/_{#2}
substack  1  \begin{subarray}{c}#1\end{subarray}
eqalign eqalignno  1  \begin{aligned}#1\end{aligned}
displaylines  1  \begin{gathered}#1\end{gathered}
matrix  1  \begin{matrix}#1\end{matrix}
pmatrix  1  \begin{pmatrix}#1\end{pmatrix}
cases  1  \begin{cases}#1\end{cases}
bmqty sbmqty  1  \begin{bmatrix}#1\end{bmatrix}
qvar  1  \text{?#1}
varinjlim  0  \underrightarrow{\lim}
varprojlim  0  \underleftarrow{\lim}
varlimsup  0  \overline{\lim}
varliminf  0  \underline{\lim}
dotsb dotsm dotsi hdots  0  \cdots
dotsc dotso  0  \ldots
euro  0  €
koppa  0  ϟ
stigma  0  ϛ
sampi  0  ϡ
differentialD  0  \mathrm{d}
widebar  0  \overline
pmb mathbfit symbfit mathbold  0  \boldsymbol
mathnormal  0  \mathit
toprule midrule bottomrule  0  \hline
dd differential odif dif  0  \mathrm{d}
"""
LOOKS = {
    f"\\{name}": (int(count), text)
    for names, count, text in (row.split("  ") for row in _LOOKS.strip().splitlines())
    for name in names.split()
} | {name: (1, rf"\left{opening} #1\right{close}") for name, (opening, close) in WRAPPERS.items()}

# For each command, its text by whether there is an option (#0) and by the number of arguments in braces.
MACROS = PACKAGE_MACROS | {
    name: forms | {(False, 0): LOOKS.pop(name)[1]}
    for name, forms in PACKAGE_MACROS.items()
    if name in LOOKS and (False, 0) in forms
}

# The parser ignores these commands, but they change the picture.
VISIBLE = frozenset(
    commands(
        "! displaystyle textstyle scriptstyle scriptscriptstyle hline hdashline boxed mathrel mathbin "
        "phantom hphantom vphantom"
    )
)
# The commands whose argument is prose, and the command that draws it.
TEXT = dict.fromkeys(
    [r"\text", r"\textsf", *(name for name in SYNONYMS if SYNONYMS[name] == r"\text")], r"\text"
) | {name: name for name in commands("textbf textit texttt fbox")}
# The converter lacks some commands of Unicode's signs, and draws their characters.
UNICODE = {command: character for signs in SIGNS.values() for command, character in signs.items()}
TEXT_ACCENTS = frozenset(commands("' ` ^ \" ~ = . c v u H r"))
CHARACTERS = ENTITIES | {"&nbsp;": "~", "%": r"\%", "#": r"\#"}
ANGLES = {"<": r"\langle", ">": r"\rangle", r"\mid": "|", r"\parallel": r"\|"}  # after `\left` and the like

# Environments, and the one that draws each with no equation numbers. Any other is a run of lines.
ENVIRONMENTS = {
    **{
        name: name
        for name in ("array", "darray", "subarray", "matrix", "cases", "dcases", "rcases", "drcases")
    },
    **{f"{kind}{size}matrix": f"{kind}matrix" for kind in ("", *"pbBvV") for size in ("", "small")},
    "tabular": "array",
    "eqnarray": "darray",
}
