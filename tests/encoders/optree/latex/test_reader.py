import pytest

from forte import FormulaError, parse
from forte.encoders.optree import Kind
from forte.encoders.optree.limits import MAX_DEPTH, MAX_LATEX, MAX_NODES


def table(text):
    return [tuple(cell.strip() for cell in row.split("  ::  ")) for row in text.strip().splitlines()]


TREES = table(r"""
a^3+b^3+c^3-3abc  ::  (+ (^ a 3) (^ b 3) (^ c 3) (- (\cdot 3 a b c)))
-x^2  ::  (- (^ x 2))
a\times -b  ::  (\times a (- b))
x^23  ::  (\cdot (^ x 2) 3)
\frac12x  ::  (\cdot (\frac 1 2) x)
x_i^2  ::  (^ (_ x i) 2)
f''(x)  ::  (apply (' (' f)) x)
f(x)^2  ::  (^ (apply f x) 2)
f(x+1)  ::  (apply f (+ x 1))
n(n+1)  ::  (\cdot n (+ n 1))
a(-1)^n  ::  (\cdot a (^ (- 1) n))
(f\circ g)(x)  ::  (apply (\circ f g) x)
{}^{238}_{92}U  ::  (presup (presub U 92) 238)
T^a{}_b  ::  (^ (_ T b) a)
\sqrt[3]{x}  ::  (\sqrt x 3)
{n\choose k}  ::  (\binom n k)
2n!  ::  (\cdot 2 (! n))
(2n-1)!!  ::  (!! (+ (\cdot 2 n) (- 1)))
1/2\cdot 3/4  ::  (\cdot (\frac 1 2) (\frac 3 4))
\sin^2 x+\sin^{-1}x  ::  (+ (^ (sin x) 2) (sin x (over (- 1))))
\sin 2\pi x\cos y  ::  (\cdot (sin (\cdot 2 \pi x)) (cos y))
n\log\log n  ::  (\cdot n (log (log n)))
\log_2 n  ::  (log n (under 2))
\sum_{i=1}^n a_i b+c  ::  (+ (\sum (\cdot (_ a i) b) (under (= i 1)) (over n)) c)
\sum a/\sum b  ::  (\frac (\sum a) (\sum b))
\lim_{x\to0^+}f  ::  (lim f (under (\to x (^ 0 +))))
\max_x f(x)g  ::  (max (\cdot (apply f x) g) (under x))
\int_0^1 x+1\,dx  ::  (\int (+ x 1) (d x) (under 0) (over 1))
\int\int f\,dx\,dy  ::  (\int (\int f (d x)) (d y))
\int f\,d\mu(x)  ::  (\int f (d (apply \mu x)))
ad-bc  ::  (+ (\cdot a d) (- (\cdot b c)))
\frac{d^2y}{dx^2}  ::  (\frac (d y (over 2)) (d (^ x 2)))
\frac{\partial f}{\partial x\partial y}  ::  (\frac (\partial f) (\cdot (\partial x) (\partial y)))
||x|-|y||  ::  (|…| (+ (|…| x) (- (|…| y))))
a|b,c|d  ::  (, (\mid a b) (\mid c d))
P(A|B,C)  ::  (apply P (\mid A (, B C)))
f|_A  ::  (_ (.…| f) A)
\langle a|H|b\rangle  ::  (\langle…\rangle (\mid a H b))
|\psi\rangle  ::  (|…\rangle \psi)
\{x\in A\mid |x|<1\}  ::  (\{…\} (\mid (\in x A) (< (|…| x) 1)))
[0,1)  ::  ([…) 0 1)
R[x]/I  ::  (\frac (index R x) I)
g([n-1])  ::  (apply g ([…] (+ n (- 1))))
x,y\in A  ::  (\in (, x y) A)
i=1,\dots,n  ::  (= i (, 1 \dots n))
0<x\le1  ::  (\le (< 0 x) 1)
f:A\to B  ::  (: f (\to A B))
A\xrightarrow{f}B\to C  ::  (\to A (over f) B C)
M\otimes_R N  ::  (\otimes M (under R) N)
x<y\land y<z  ::  (\wedge (< x y) (< y z))
a\wedge b=b\wedge a  ::  (= (\wedge a b) (\wedge b a))
\forall\epsilon>0\exists\delta:P  ::  (\forall (< 0 \epsilon) (\exists \delta P))
f(x)=0\quad\forall x  ::  (, (= (apply f x) 0) (\forall x))
a\equiv b\pmod n  ::  (\equiv a (\bmod b n))
H^*(X,\cdot)  ::  (apply (^ H *) X \cdot)
X/\sim  ::  (\frac X \sim)
=x  ::  (= ∅ x)
\begin{vmatrix}a&b\\c&d\end{vmatrix}  ::  (|…| (matrix (row a b) (row c d)))
\begin{cases}1,&\text{if }x>0\\0.\end{cases}  ::  (cases (row 1 (, "if" (< 0 x))) (row 0))
\begin{align}a&=b\\&=c\\x&=y\end{align}  ::  (, (= a b c) (= x y))
\operatorname{Var}X  ::  (apply "Var" X)
\hat{x}_{\mathrm{rms}}  ::  (_ (\hat x) "rms")
\text{if $x>0$}  ::  (, "if" (< 0 x))
\qvar{a}+1  ::  (+ \qvar{a} 1)
50%  ::  (\cdot 50 \%)
""")

SAME = table(r"""
a + b  ::  $$a\,+\;b.$$  ::  \( {a}+{{b}} \tag{3}\)  ::  ((a)+(b)),  ::  \color{red}{a}+\displaystyle b
a+b+c  ::  (a+b)+c  ::  a+(b+c)
a-b  ::  a+(-b)  ::  a+-b  ::  a−b
\cos u  ::  \cos(u)  ::  cos(u)  ::  \cos{u}
\cos u  ::  \operatorname{cos}\left(u\right)  ::  \mathrm{cos}\,u  ::  cosu
\sum j/3^j  ::  \sum\frac{j}{3^j}  ::  ∑ \dfrac j{3^j}  ::  \sum{j\over 3^j}
|z|  ::  \left|z\right|  ::  \lvert z\rvert  ::  \big|z\big|  ::  \abs{z}
\|x\|  ::  ||x||  ::  \left\Vert x\right\Vert  ::  ‖x‖
a\ge b  ::  b\le a  ::  a≥b  ::  a>=b  ::  b\leqslant a  ::  a &gt;= b
a>b\ge c  ::  c\le b<a
2ab  ::  2\cdot a\cdot b  ::  2·ab  ::  (2)(a)(b)
a(b+c)  ::  a\cdot(b+c)  ::  a\bigl(b+c\bigr)
2(a+b)  ::  2[a+b]
x_i^2  ::  x^2_i  ::  {x_i}^2  ::  xᵢ²
f'  ::  f^\prime  ::  f^{'}  ::  f′
\alpha\in\mathbb{R}^n  ::  α∈ℝⁿ  ::  \alpha\in{\Bbb R}^n  ::  \alpha\in\R^n
\mathbf{x}  ::  {\bf x}  ::  \boldsymbol x  ::  𝐱  ::  \textbf{x}
\bar x  ::  \overline{x}  ::  x̄
\sqrt{x+1}  ::  sqrt(x+1)  ::  √(x+1)  ::  \sqrt[2]{x+1}
1000.5  ::  1\,000.5  ::  1{,}000.5  ::  1 0 0 0 . 5
a\ne b  ::  a\not=b  ::  a≠b
1+\dots+n  ::  1+...+n  ::  1+\cdots+n  ::  1+…+n
\int f\,dx  ::  \int f\,\mathrm{d}x  ::  \int dx\,f  ::  \int f\cdot\text{d}x
\int\frac{dx}{x}  ::  \int\frac1x\,dx
\frac{df}{dx}  ::  \frac{d}{dx}f  ::  df/dx
(a,b)  ::  ]a,b[  ::  \left]a,b\right[  ::  \mathopen]a,b\mathclose[
\langle x,y\rangle  ::  <x,y>  ::  \left<x,y\right>
\{x\mid P\}  ::  \{x:P\}  ::  \left\{x\middle|P\right\}  ::  \{x|P\}
a\equiv b\pmod n  ::  a\equiv b\mod n  ::  a\equiv b\ (\text{mod }n)
\begin{pmatrix}a&b\end{pmatrix}  ::  \left(\begin{array}{cc}a&b\\\end{array}\right)  ::  [\matrix{a&amp;b}]
\begin{cases}a&b\end{cases}  ::  \left\{\begin{array}{ll}a&b\end{array}\right.
a=b=c  ::  \begin{array}{rcl}a&=&b\\&=&c\end{array}  ::  \begin{split}a&=b\\[2pt]&=c\end{split}
A\overset{f}{\to}B  ::  A\xrightarrow{f}B  ::  A\stackrel{f}\longrightarrow B
""")

DIFFERENT = table(r"""
a<b  ::  b<a  ::  a\le b
a-b  ::  b-a  ::  a+b  ::  a\pm b
R  ::  \mathbb{R}  ::  \mathcal{R}  ::  \mathbf{R}  ::  r
(a,b)  ::  [a,b]  ::  (a,b]  ::  [a,b)  ::  \{a,b\}  ::  a,b
x^{23}  ::  x^23  ::  x_{23}
(a+b)c  ::  a+bc
\sin^{-1}x  ::  (\sin x)^{-1}  ::  \sin x^{-1}
\lfloor x\rfloor  ::  \lceil x\rceil  ::  |x|  ::  \|x\|  ::  x
{x^a}^b  ::  x^{a^b}
""")

REPAIRS = table(r"""
(a+b  ::  a+b
a+b)^2  ::  (a+b)^2
\frac{a}{b  ::  \frac ab
a}+b  ::  a+b
\left(a+b  ::  a+b
\begin{pmatrix}a&b  ::  \begin{pmatrix}a&b\end{pmatrix}
x^(n+1)  ::  x^{n+1}
e^x^2  ::  e^{x^2}
x^  ::  x
""")


@pytest.mark.parametrize(("latex", "tree"), TREES)
def test_tree(latex, tree):
    formula = parse(latex)
    assert (str(formula.tree), formula.warnings) == (tree, [])
    assert parse(formula.latex) == formula


@pytest.mark.parametrize("spellings", SAME)
def test_spelling_does_not_matter(spellings):
    for spelling in spellings[1:]:
        assert parse(spelling) == parse(spellings[0]), spelling


@pytest.mark.parametrize("formulas", DIFFERENT)
def test_meaning_does(formulas):
    assert len({parse(formula).tree for formula in formulas}) == len(formulas)


@pytest.mark.parametrize(("broken", "meant"), REPAIRS)
def test_repairs_are_made_and_reported(broken, meant):
    assert parse(broken).tree == parse(meant).tree
    assert parse(broken).repairs


def test_a_comment_ends_with_its_line():
    assert parse("a+% why\nb").tree == parse("a+b").tree
    assert parse("\\qvar{%\n*1*}").tree == parse(r"\qvar{*1*}").tree


def test_an_unknown_command_is_kept_and_is_no_repair():
    formula = parse(r"\Spec(A)\times\vect{v}")
    assert str(formula.tree) == r"(\times (apply \Spec A) (apply \vect v))"
    assert (formula.repairs, formula.unknown) == ((), (r"\Spec", r"\vect"))
    assert r"\Spec" in formula.warnings[0]


def test_nodes_have_the_five_types():
    kinds = [node.kind for node in parse(r"2+x+\text{cost per unit}+\infty").tree.walk()]
    assert kinds == [Kind.FUNCTION, Kind.NUMBER, Kind.VARIABLE, Kind.TEXT, Kind.OTHER]


def test_nodes_know_their_place_in_the_source():
    source = r"y = \frac{ab}{2} + \sin(x_1)"
    spans = [source[node.start : node.end] for node in parse(source).tree.walk()]
    assert spans == [
        source,
        "y",
        source[4:],
        r"\frac{ab}{2}",
        "ab",
        "a",
        "b",
        "2",
        r"\sin(x_1)",
        "x_1",
        "x",
        "1",
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x" * (MAX_LATEX + 1), "too long"),
        ("x+" * MAX_NODES + "x", "too large"),
        *(
            (opener * 3000, "too deeply")
            for opener in ("(", "{", r"\sqrt", r"\left(", "x^{", "x^(", r"\neg ")
        ),
        ("x" + "'" * 3000, "too deeply"),
        ("x/" * 3000 + "x", "too deeply"),
        (r"\forall x" * 2000, "too deeply"),
    ],
    ids=lambda value: value[:12],
)
def test_past_a_limit_is_refused(text, cause):
    with pytest.raises(FormulaError, match=cause):
        parse(text)


@pytest.mark.parametrize("opener", [r"\sqrt{", r"\frac1{", r"\bar{", "x^{", r"\mathbf{\hat{"])
def test_the_deepest_formula_allowed_can_be_used(opener):
    levels = (MAX_DEPTH - 1) // opener.count("{")
    formula = parse(opener * levels + "x" + "}" * levels * opener.count("{"))
    assert len(list(formula.tree.walk())) > levels
    assert parse(formula.latex).tree.to_dict() == formula.tree.to_dict()
