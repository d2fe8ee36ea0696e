"""The LaTeX for Content MathML's operators, and for the `csymbol` names that LaTeXML adds to them."""

from ..notation import NAMES

_PAIRS = r"""
plus + minus - times \cdot eq = neq \ne lt < gt > leq \le geq \ge equivalent \equiv approx \approx
factorof \mid in \in notin \notin subset \subseteq prsubset \subset notsubset \nsubseteq notprsubset ⊄
union \cup intersect \cap setdiff \setminus cartesianproduct \times vectorproduct \times scalarproduct \cdot
outerproduct \otimes compose \circ and \wedge or \vee xor \veebar implies \implies not \neg tendsto \to
rem \bmod forall \forall exists \exists sum \sum product \prod int \int limit \lim partialdiff \partial
diff d grad \nabla determinant \det real \Re imaginary \Im infinity \infty emptyset \emptyset pi \pi
exponentiale e imaginaryi i eulergamma \gamma reals \R integers \Z rationals \Q naturalnumbers \N
complexes \C primes \mathbb{P} true \text{true} false \text{false}
for-all \forall not-exists \nexists differential-d d plus-or-minus \pm minus-or-plus \mp direct-sum \oplus
symmetric-difference \ominus tensor-product \otimes direct-product \odot modulo \bmod pmod \bmod
assign \coloneqq maps-to \mapsto iff \iff similar-to \sim similar-to-or-equals \simeq
approximately-equals \cong asymptotically-equals \asymp proportional-to \propto much-less-than \ll
much-greater-than \gg superset-of \supset superset-of-or-equals \supseteq contains \ni
subset-of-and-not-equals \subsetneq not-equivalent-to ≢ not-divides \nmid perpendicular-to \perp
parallel-to \parallel precedes \prec succeeds \succ precedes-or-equals \preceq succeeds-or-equals \succeq
proves \vdash models \models conditional \mid formulae-sequence , double-integral \iint
triple-integral \iiint contour-integral \oint coproduct \coprod supremum \sup infimum \inf
limit-supremum \limsup limit-infimum \liminf dimension \dim kernel \ker degree \deg top \top bottom \perp
percent \%
""".split()  # noqa: SIM905 (a table)
SYMBOLS = dict(zip(_PAIRS[::2], _PAIRS[1::2], strict=True)) | {
    name: "\\" + name for name in NAMES | {"arcsinh", "arccosh", "arctanh"}
}

# Operators that are a layout, as the LaTeX round their arguments.
LAYOUTS = {
    "divide": (r"\frac{", "}{", "}"),
    "continued-fraction": (r"\frac{", "}{", "}"),
    "quotient": (r"\left\lfloor\frac{", "}{", r"}\right\rfloor "),
    "binomial": (r"\binom{", "}{", "}"),
    "abs": (r"\left|", r"\right|"),
    "card": (r"\left|", r"\right|"),
    "norm": (r"\left\|", r"\right\|"),
    "floor": (r"\left\lfloor ", r"\right\rfloor "),
    "ceiling": (r"\left\lceil ", r"\right\rceil "),
    "conjugate": (r"\bar{", "}"),
    "factorial": (r"\left.", r"\right.!"),
    "double-factorial": (r"\left.", r"\right.!!"),
    "transpose": (r"\left.", r"\right.^T "),
    "inverse": (r"\left.", r"\right.^{-1}"),
    "evaluated-at": (r"\left.", r"\right|_{", "}"),
    "delimited-[]": (r"\left[", r"\right]"),
    "delimited-⟨⟩": (r"\left\langle ", r"\right\rangle "),
    "delimited-<>": (r"\left\langle ", r"\right\rangle "),
    "expectation": (r"\left\langle ", r"\right\rangle "),
    "inner-product": (r"\left\langle ", r"\mid ", r"\right\rangle "),
    "bra": (r"\bra{", "}"),
    "ket": (r"\ket{", "}"),
    "conditional-set": (r"\left\{", r"\mid ", r"\right\}"),
    "divergence": (r"\nabla\cdot\left.", r"\right."),
    "curl": (r"\nabla\times\left.", r"\right."),
    "laplacian": (r"\nabla^2\left.", r"\right."),
}
SCRIPTS = {"power": "^", "superscript": "^", "subscript": "_"}
CONTAINERS = {"set": (r"\{", r"\}"), "list": (".", "."), "vector": ("(", ")")}
INTERVALS = {"open": ("(", ")"), "closed": ("[", "]"), "open-closed": ("(", "]"), "closed-open": ("[", ")")}
QUALIFIERS = frozenset(
    ["bvar", "lowlimit", "uplimit", "condition", "domainofapplication", "degree", "logbase"]
)
