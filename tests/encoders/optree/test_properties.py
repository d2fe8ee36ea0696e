import re
import sys
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from forte import FormulaError, parse
from forte.encoders.optree.latex.commands import HANDLERS
from forte.encoders.optree.limits import MAX_LATEX
from forte.retriever.sources import Sources

SYMBOLS = (
    r"a b x y f n \alpha \infty \foo \partial \sum \int \nabla \cup \times \to \in \neg \forall \bar".split()
)
GLUE = r"""d 1 2 10 . + - \pm = < > \ge : , ; \cdot / \wedge * ( ) [ ] \{ \} | \| \langle \rangle { } ^ _ ' !
\frac \sqrt \sin \max \lim \dots \quad \\ & \left( \right) \left. \right. \right| \over \mid \pmod \, \overset
\begin{matrix}a \end{matrix} \xrightarrow \cup_i \equiv \implies E \mathrm{Spec} \frac12 ^{(k)}
\text{if} \operatorname{op} \qvar{q}""".split()
FORMS = r"""@+@ ;; @-@ ;; -@ ;; @ @ ;; @\cdot @ ;; @/@ ;; (@) ;; [@] ;; \{@\} ;; |@| ;; @,@ ;; @=@ ;;
@<@ ;; @\ge @ ;; @\in @ ;; @\to @ ;; @:@ ;; @\mid @ ;; @\wedge @ ;; @\times @ ;; @^{@} ;;
@_{@} ;; @' ;; @! ;; \frac{@}{@} ;; \sqrt[@]{@} ;; \sin @ ;; \log_{@}@ ;; \sum_{@}@ ;;
\int @ d @ ;; \frac{d}{d @}@ ;; \partial @ ;; \forall @ ;; \bar{@} ;; {}^{@}@ ;; @(@) ;;
\begin{pmatrix}@&@\\ @\end{pmatrix} ;; \begin{cases}@&@\end{cases} ;; @\otimes_{@}@""".split(";;")


def fill(parts):
    form, fillers = parts
    first, *rest = form.split("@")
    return first + "".join(f"{filler} {piece}" for filler, piece in zip(fillers, rest, strict=False))


soup = st.lists(st.sampled_from(SYMBOLS + GLUE), max_size=25).map(" ".join)
formulas = st.recursive(
    st.sampled_from(r"a b x f d 1 2.5 \pi \dots \foo \mathbb{R}".split()),
    lambda inner: st.tuples(st.sampled_from(FORMS), st.tuples(inner, inner, inner)).map(fill),
    max_leaves=30,
)


@settings(max_examples=600)
@given(soup | formulas)
def test_tree_to_latex_to_tree_is_stable(text):
    formula = parse(text)
    again = parse(formula.latex)
    assert (again.tree, again.repairs) == (formula.tree, ())


@settings(max_examples=600)
@given(soup)
def test_no_symbol_is_lost(text):
    assume(not re.search(r"< ([{}]|\\,| )*\\to", text))  # one arrow with two heads
    assume(not re.search(r"\\overset [{ ]*\\(to|dots)|\\bar [{ ]*\\lim", text))  # an accent, and \limsup
    written = Counter(token for token in text.split() if token in SYMBOLS)
    kept = Counter(node.label.strip("{}") for node in parse(text).tree.walk())
    # A repeated operator shares one node, as in `a \cup b \cup c`.
    shared = {r"\cup", r"\times", r"\to", r"\in"}
    assert all(kept[symbol] >= (1 if symbol in shared else count) for symbol, count in written.items())


@given(soup | formulas)
def test_spans_lie_in_the_source(text):
    assert all(0 <= node.start <= node.end <= len(text) for node in parse(text).tree.walk())


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from([*HANDLERS, *GLUE]) | st.text(st.characters(exclude_categories=[]), max_size=3))
)
def test_any_string_gives_a_tree_that_can_be_written(pieces):
    formula = parse("".join(pieces))
    assert parse(formula.latex).tree.is_empty == formula.tree.is_empty
    formula.latex.encode()


@pytest.mark.parametrize(
    "unit",
    r"""| a|b, ) ] \} < 1 1. . \int \intd x^2 \, \sum \sin ' x_ {}^a \text{$a$} $ % \\ & \quad sin
    \frac{d}{dx} \begin{matrix} (a, )[ \foo{} \mathrm{a} \hskip a\\ \overset ∘ ̄ 1,000 1\, \dots
    1+\dots a,\dots <a,b> \parallel \cup_i \Sigma_i 2\times 2*a\times y(x)y(x+1) f(x)(y) x[1]
    \quad(1) \text{if}x=1\text{holds} a|b\lor p\to\equiv \dv[ \mel{a} \bra{a} \si{ \si{a} \qty{
    \cases{a&$} \cases{ (\forall{x}) x,y\in{A}, \mqty( \mathrm{Aut}""".split(),
)
def test_work_grows_in_step_with_length(unit):
    """Counts the interpreter's steps, which unlike seconds do not depend on the machine."""

    def steps(text):
        count = 0

        def trace(*_):
            nonlocal count
            count += 1
            return trace

        sys.settrace(trace)
        try:
            with suppress(FormulaError):
                parse(text)
        finally:
            sys.settrace(None)
        return count

    assert steps(f"{unit} " * 800) < 6 * steps(f"{unit} " * 200)
    with suppress(FormulaError):
        parse((f"{unit} " * MAX_LATEX)[:MAX_LATEX])


def test_the_sample_needs_no_repair():
    rows = list(Sources([], "sample"))
    assert {row.id: parse(row.formula).warnings for row in rows if parse(row.formula).warnings} == {}
    assert len({parse(row.formula).tree for row in rows}) == len(rows) > 280


def test_real_formulas_are_stable_and_seldom_repaired(data):
    rows = [row for number, row in enumerate(Sources([data / "corpus"])) if number % 100 == 0]
    parsed = [parse(row.formula) for row in rows]
    assert sum(bool(formula.repairs) for formula in parsed) < 0.03 * len(rows)
    assert [formula.latex for formula in parsed if parse(formula.latex).tree != formula.tree] == []
