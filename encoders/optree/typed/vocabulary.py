"""What the names and signs of typed mathematics stand for in LaTeX."""

import re

from ..notation import GREEK


def _pairs(rows: str) -> list[tuple[str, str]]:
    """Each row is the LaTeX, then its typed spellings. `␣` stands for a space in either."""
    cells = ([cell.replace("␣", " ") for cell in row.split()] for row in rows.strip().splitlines())
    return [(spelling, latex) for latex, *spellings in cells for spelling in spellings]


def _table(rows: str) -> dict[str, str]:
    return dict(_pairs(rows))


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


SYMBOLS = {letter[1:]: letter for letter in GREEK} | _table(r"""
\pi Pi PI
\epsilon eps
\lambda lam lamda lambd lmbda
\hbar hbar
\aleph aleph
\infty inf Inf infty infinity Infinity oo
\emptyset emptyset empty␣set
\dots ldots cdots
""")

# After one of these relations, `R` and `RR` are the real numbers.
SET_RELATIONS = frozenset([r"\in", r"\notin"])
NUMBER_SETS = "NZQRC"

SIGNS = _table(r"""
^ ** .^
* .* %*% @
/ ./
\pm +- +/-
\mp -+ -/+
\le <= =<
\ge >=
= == ===
\ne != <> =/=
\approx ~= ~~
\sim ~
\ll <<
\gg >>
\to -> -->
\mapsto |->
\leftrightarrow <->
\implies => ==>
\iff <=> <==>
:= :=
\wedge &&
\vee \/
\bmod %%
\in %in%
""")
# These are signs only before a space: `x<-1` is an inequality.
SPACED_SIGNS = _table(r"""
\leftarrow <- <--
\setminus \
\wedge /\
""")
UPDATES = _names("+= -= *=")

# These are operators between two operands, and otherwise names or letters.
INFIX_WORDS = _table(r"""
+ plus
- minus
\pm pm plus␣or␣minus plus␣minus
* times multiplied␣by
/ over divided␣by
^ to␣the to␣the␣power to␣the␣power␣of
= equals is␣equal␣to
\approx approx
\equiv equiv
\propto propto proportional␣to
\le leq
\ge geq
\ne neq
< less␣than
> greater␣than
\to to approaches tends␣to goes␣to
\in in
\notin notin not␣in
\subset subset
\subseteq subseteq
\supset supset
\cup cup union uu
\cap cap intersect intersection nn
\setminus setminus
\wedge and AND wedge
\vee or OR vee
\oplus xor XOR oplus
\otimes otimes
\implies implies
\iff iff if␣and␣only␣if
\mid given divides
\perp perp
\cdot dot cdot
\times cross xx
\circ circ
\bmod mod modulo
\choose choose
""")
EVENTS = {"and": r"\cap", "or": r"\cup"}  # as in `P(A and B)`
# A lone letter that stands for the sign that it looks like, with the token before and the character after.
LETTER_SIGNS = {
    "[0-9.]+ x [0-9]|(nabla|del) x [A-Za-z]": r"\times",
    "[A-C)] [uU] [A-C(]": r"\cup",
    "[A-C)] n [A-C(]": r"\cap",
    "[f-h] o [f-h]": r"\circ",
    "[p-r] v [p-r~]": r"\vee",
}
QUANTIFIERS = _table(r"""
\forall forall for␣all for␣every for␣each
\exists exists there␣exists
\neg not NOT
""")
# Words that stay words. Some of them also give a big operator its limits.
CONNECTIVES = _names("if then else otherwise where when for with from of as") | {"such that"}

# These take the next factor where no bracket follows: `sin x`.
FUNCTIONS = {
    name: "\\" + name
    for name in _names("sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan exp log ln det")
    | _names("dim ker deg arg gcd max min sup")
}
FUNCTIONS |= {
    name: rf"\operatorname{{{name}}}"
    for name in _names("sech csch arsinh arcosh artanh erf erfc sgn lcm rank tr argmax argmin")
}
FUNCTIONS |= _table(r"""
\arcsin asin
\arccos acos
\arctan atan
\csc cosec
\log_2 log2
\log_{10} log10
\max maximum
\min minimum
\operatorname{arsinh} asinh arcsinh
\operatorname{arcosh} acosh arccosh
\operatorname{artanh} atanh arctanh
\operatorname{sgn} sign
\operatorname{tr} trace
\operatorname{rank} matrix_rank
\operatorname{argmax} arg␣max
\operatorname{argmin} arg␣min
\partial partial
\nabla nabla grad del
\nabla\cdot div
\nabla\times curl
\nabla^2 laplacian
""")
# With a subscript these bind the rest of their term, as a sum does.
EXTREMA = frozenset(FUNCTIONS[name] for name in _names("max min sup argmax argmin"))

BIG = _table(r"""
\sum sum summation symsum
\prod prod product
\int int integral integrate
\iint iint
\iiint iiint
\oint oint
\lim lim limit
\limsup limsup lim␣sup
\liminf liminf lim␣inf
""")

# What a call becomes, by its name and its number of arguments. `#1` is the first argument as it is, `#f1`
# is bracketed unless it can be a factor, and `#b1` is bracketed unless it can be the base of a power.
_CALLS = _pairs(r"""
\sqrt{#1} sqrt square␣root
\sqrt[3]{#1} cbrt cube␣root cuberoot
\sqrt[#2]{#1} root nthroot surd real_root
\frac{#1}{#2} frac dfrac tfrac divide rational
\left|#1\right| abs fabs absolute
\left\|#1\right\| norm
\left\|#1\right\|_{#2} norm
\lfloor␣#1\rfloor floor
\lceil␣#1\rceil ceil ceiling
\binom{#1}{#2} binom binomial comb combin choose nchoosek ncr
#b1! factorial fact
#b1^{#2} pow power matrix_power
#b1^{#2}\bmod␣#f3 pow powermod
#b1^2 square
2^{#1} exp2
#b1!! factorial2
\sqrt{#b1^2+#b2^2} hypot
(#1+#2) add
(#1-#f2) subtract
\frac{1}{#1} reciprocal
\operatorname{atan2}(#1,␣#2) atan2 arctan2
#b1^T transpose
#b1^{-1} inv inverse solve
#b1^+ pinv
#b1^{-1}#f2 solve
\overline{#1} conj conjugate
#f1\cdot␣#f2 dot multiply matmul mm mmult
\langle␣#1,#2\rangle inner vdot
#f1\times␣#f2 cross
#f1\otimes␣#f2 kron
#f1\cdot␣#b2^T outer
#f1\bmod␣#f2 mod
\log_{#2}(#1) log
\log(1+#1) log1p
(\exp(#1)-1) expm1
\log\sum\exp(#1) logsumexp
\frac{1}{n}\sum␣#f1 mean average
\frac{d}{d#2}#b1 diff derivative
\Re(#1) real
\Im(#1) imag
\mathbf{#1} bb
\mathbb{#1} bbb
#f1 array matrix tensor
""")
ACCENTS = _table(r"""
\hat{#1} hat
\bar{#1} bar
\tilde{#1} tilde
\vec{#1} vec
\dot{#1} dot
\ddot{#1} ddot
""")
PLACEHOLDER = re.compile(r"#([fb]?)(\d)")
CALLS = {
    (name, max(int(number) for _, number in PLACEHOLDER.findall(latex))): latex
    for name, latex in [*_CALLS, *ACCENTS.items()]
}
CALLED = frozenset(name for name, _ in CALLS)
# These calls need no bracket: `sqrt x`.
PREFIXES = frozenset(["sqrt", "square root", "cbrt", "cube root", "abs", "norm", "floor", "ceil", *ACCENTS])
# What follows an operand as a word (`x squared`), a subscript (`x_hat`) or an attribute (`X.T`).
SUFFIXES = ACCENTS | _table(r"""
#b1^2 squared
#b1^3 cubed
#b1! factorial
#b1' prime
#b1^* star
#b1^T transpose
#b1^{-1} inv inverse
""")
ATTRIBUTES = _table(r"""
#b1^T T t mT
#b1^H H
""")
# Calls whose arguments say nothing about the mathematics.
CONSTANTS = {"eye": "I", "identity": "I"}

# Names that are too short, or too hard to pronounce, to be told from a product by their letters.
NAMES = {
    name: name
    for name in _names("Var Cov Corr Pr KL MSE RMSE MAE SSE RSS NPV pH ReLU GELU std pdf cdf pmf diag adj")
    | _names("Re Im im Res Aut Hom End Gal ord sinc erfi logit softmax softplus sigmoid span proj len num")
} | {"var": "Var", "cov": "Cov", "corr": "Corr", "relu": "ReLU", "Relu": "ReLU", "mse": "MSE", "kl": "KL"}
# Square brackets after these hold an argument, and not an index.
BRACKETED = frozenset(["E", "P", "V", r"\mathbb{E}"])

MODULES = _names(
    "np numpy jnp jax sp sym sympy scipy math Math cmath mpmath torch tf nn functional linalg la LA special "
    "self"
)
# Keyword arguments that say how to compute, and not what.
OPTIONS = _names("axis dim keepdim keepdims dtype device out")
# LaTeX commands whose argument is not typed mathematics.
VERBATIM = _names("text textrm textbf textit mbox mathrm mathbb mathcal mathbf operatorname begin end qvar")
