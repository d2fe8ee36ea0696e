import pytest

from forte import parse
from forte.encoders.optree.normal import normalise, notations
from forte.encoders.optree.normal.derivatives import other_notation


def normal(latex):
    return normalise(parse(latex).tree)


@pytest.mark.parametrize(
    "spellings",
    [
        (r"e^{-x^2}", r"\exp(-x^2)", r"\exp\{-x^2\}", r"\mathrm{e}^{-x^2}"),
        (r"e^2", r"\exp 2"),
        (r"\ln x", r"\log x", r"\log_e x"),
        (r"\sqrt{x+1}", r"(x+1)^{1/2}", r"(x+1)^{0.5}", r"\sqrt[2]{x+1}"),
        (r"\sqrt[n]{a}", r"a^{\frac1n}"),
        (r"\frac1{\sqrt t}", r"t^{-1/2}", r"t^{-.5}"),
        (r"\frac1{n^s}", r"n^{-s}"),
        (r"\frac1{1+e^{-z}}", r"(1+\exp(-z))^{-1}"),
        (r"\frac{mv^2}{2}", r"\frac12mv^2", r"0.5mv^2", r"m\frac{v^2}{2}", r"mv^2/2"),
        (r"\frac{ad}{bc}", r"\frac{a/b}{c/d}", r"\frac ab\cdot\frac dc"),
        (r"-\frac{b}{2a}", r"\frac{-b}{2a}", r"\frac{b}{-2a}", r"\frac{-0.5b}{a}"),
        ("2", "2.0"),
        (r"P(A|B)", r"\Pr(A\mid B)", r"\mathbb P[A|B]", r"\Pr\{A|B\}", r"\mathbf{P}(A|B)"),
        (r"E(X^2)", r"\mathbb E[X^2]", r"\mathbb EX^2", r"E\{X^2\}"),
        (r"\operatorname{Var}(X)", r"\mathrm{var}[X]", r"\mathbb V(X)", r"\Var(X)"),
        (r"F=ma", r"\mathbf F=m\mathbf a", r"\vec F=m\vec a", r"\boldsymbol{F}=m\vec{a}"),
        (r"v_1+v_2", r"\vec v_1+\vec{v_2}"),
        (r"\vec r/r", r"\mathbf r/r"),
        (r"w=w-ag", r"w\leftarrow w-ag", "w:=w-ag", r"w\stackrel{\text{def}}{=}w-ag"),
        (r"\ddot x=-x", r"\frac{d^2x}{dt^2}=-x", r"\frac{d}{dt}\frac{dx}{dt}=-x", r"\partial_t^2x=-x"),
        (r"f''(x)", r"\frac{d^2}{dx^2}f(x)", r"\ddot f(x)", "f^{(2)}(x)"),
        (
            r"u_t=ku_{xx}",
            r"\frac{\partial u}{\partial t}=k\frac{\partial^2u}{\partial x^2}",
            r"\partial_tu=k\partial_{xx}u",
        ),
        (r"f_{xy}", r"\frac{\partial^2f}{\partial y\partial x}"),
        ("|G|", r"\#G", r"\#(G)"),
        (r"\arcsin x", r"\sin^{-1}x"),
        (r"\binom nk", "{}^nC_k", "{}_nC_k"),
        (r"\sum_{n=1}^\infty a_n", r"\sum_{n\ge1}a_n", r"\sum_{n=1}^{+\infty}a_n"),
    ],
    ids=lambda spellings: spellings[0],
)
def test_notations_of_one_thing_have_one_tree(spellings):
    assert len({str(normal(one)) for one in spellings}) == 1


@pytest.mark.parametrize(
    "latex",
    [
        "A^{-1}b", "xyx^{-1}", "(I-A)^{-1}", "v_x^2+v_y^2", "I_{xx}", r"A\leftarrow B", "0.37x", "e^2",
        "R[x]", r"\log_2x", r"\partial_\mu A", r"\mathbf r/r", r"\mathbb P^n", r"\vec{AB}", "+x",
        r"\frac{d^2y}{dx}", r"\frac{\partial u}{\partial x^2}",
    ],
)  # fmt: skip
def test_what_may_mean_something_else_is_left_as_written(latex):
    tree = parse(latex).tree
    assert normalise(tree) == tree and not notations(tree)


@pytest.mark.parametrize(
    ("primes", "leibniz"), [("y''+xy'=0", r"\frac{d^2y}{dx^2}+x\frac{dy}{dx}=0"), ("x'=tx", r"\dot x=tx")]
)
def test_primes_and_leibniz_are_each_other_s_other_notation(primes, leibniz):
    assert other_notation(normal(primes)) == normal(leibniz) and other_notation(normal(leibniz)) == normal(
        primes
    )


@pytest.mark.parametrize("latex", ["x<x'", "f'(x)=1", "u_t=u_x", "x+1"])
def test_other_formulas_have_no_other_notation(latex):
    assert other_notation(normal(latex)) is None


def test_every_normal_tree_is_final_and_keeps_its_spans(formulas):
    for formula in formulas:
        tree = normal(formula)
        assert normalise(tree) == tree, formula
        assert all(0 <= node.start <= node.end <= len(formula) for node in tree.walk()), formula
