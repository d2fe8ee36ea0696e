"""A match is not called more than it is: orders that may matter, constants, and the roles of letters."""

import cProfile
import pstats

import pytest

from forte import Index, parse
from forte.encoders.packing import pack


def pairs(text):
    return [tuple(line.split("  ~  ")) for line in text.strip().splitlines()]


FREE_ORDERS = pairs(r"""
ab  ~  ba
abc  ~  cab
2\pi r  ~  2r\pi
x\cdot2+1  ~  1+2x
F=ma  ~  am=F
uv<w  ~  vu<w
V=IR  ~  V=RI
E=Mc^2  ~  E=c^2M
F=\frac{GMm}{r^2}  ~  F=\frac{GmM}{r^2}
ad-bc  ~  da-cb
x_1x_2+y  ~  y+x_2x_1
f(x)g(x)  ~  g(x)f(x)
P(A)P(B)  ~  P(B)P(A)
e^{-\lambda t}  ~  e^{-t\lambda}
(x^m)^n=x^{mn}  ~  (x^m)^n=x^{nm}
\vec u\cdot\vec v  ~  \vec v\cdot\vec u
\lambda X^TX+B  ~  B+X^TX\lambda
m\vec a  ~  \vec a\,m
A\cup B  ~  B\cup A
x<1\wedge y<2  ~  y<2\wedge x<1
a+b=b+a  ~  b+a=a+b
\{0,1\}  ~  \{1,0\}
k_BT  ~  Tk_B
2\times x  ~  x\times2
\frac{R_1R_2}{R_1+R_2}  ~  \frac{R_2R_1}{R_1+R_2}
\hat p(1-\hat p)  ~  (1-\hat p)\hat p
(uv)'=u'v+uv'  ~  (uv)'=vu'+uv'
E=hf  ~  E=fh
y=ab^t  ~  y=b^ta
z\bar z+1  ~  \bar zz+1
f(x)\sim g(x)  ~  g(x)\sim f(x)
1+\omega^2  ~  \omega^2+1
""")

KEPT_ORDERS = pairs(r"""
g_{\mu\nu}=g_{\nu\mu}  ~  g_{\mu\nu}=g_{\mu\nu}
b_{1k}+1  ~  b_{k1}+1
F^{\alpha\beta}u_\beta  ~  F^{\beta\alpha}u_\beta
\sum_{i=j}^nx_i  ~  \sum_{j=i}^nx_i
\vec F=q\vec v\times\vec B  ~  \vec F=q\vec B\times\vec v
\mathbb R^{m\times n}  ~  \mathbb R^{n\times m}
2\times3  ~  3\times2
du\wedge dv  ~  dv\wedge du
\alpha\wedge\beta  ~  \beta\wedge\alpha
(\mathbf v\cdot\nabla)\mathbf v  ~  (\nabla\cdot\mathbf v)\mathbf v
(\vec a\cdot\vec b)\vec c+\vec a  ~  (\mathbf a\cdot\mathbf c)\mathbf b+\mathbf b
x\,dy+x^2  ~  y\,dx+x^2
y\Delta x+y^2  ~  x\Delta y+y^2
\hat x\hat p+x  ~  \hat p\hat x+x
a^\dagger a  ~  aa^\dagger
|a\rangle\langle b|  ~  \langle b|\cdot|a\rangle
\gamma^0\gamma^1  ~  \gamma^1\gamma^0
\triangle PQR  ~  \triangle QPR
\overrightarrow{PQ}  ~  \overrightarrow{QP}
\frac{AB\cdot CD}{AD}  ~  \frac{AC\cdot BD}{AD}
Q^TQ=I  ~  QQ^T=I
\epsilon^T\epsilon+1  ~  \epsilon\epsilon^T+1
x^Tc+1  ~  cx^T+1
PDP^{-1}  ~  P^{-1}DP
A^{-2}B+A  ~  BA^{-2}+A
AB^2+C  ~  B^2A+C
Av=\lambda v  ~  vA=\lambda v
e^Ae^B+A  ~  e^Be^A+A
gH  ~  Hg
ghg^{-1}  ~  hgg^{-1}
gx=gy  ~  xg=yg
ij=k  ~  ji=k
xy=yx  ~  xy=xy
x+y=y+x  ~  x+y=x+y
\gcd(m,n)=\gcd(n,m)  ~  \gcd(m,n)=\gcd(m,n)
x(y+z)=xy+xz  ~  (y+z)x=yx+zx
f_{xy}=f_{yx}  ~  f_{xy}=f_{xy}
1+\beta  ~  \beta+1
\neg Suv  ~  \neg Svu
v2  ~  2v
uv\le v  ~  vu\le v
1+\omega  ~  \omega+1
1+x+\dots+x^n  ~  1+x+x^n+\dots
D(P\|Q)  ~  D(Q\|P)
\{f,H\}  ~  \{H,f\}
\frac{\|Ax\|}{\|x\|}  ~  \frac{\|xA\|}{\|x\|}
\frac{Av}{\lambda}  ~  \frac{vA}{\lambda}
\frac{Bu}{h}  ~  \frac{uB}{h}
\frac{|gH|}{|H|}  ~  \frac{|Hg|}{|H|}
\frac{1}{z-H}V  ~  V\frac{1}{z-H}
x^tx  ~  xx^t
a^ta  ~  aa^t
u^tv  ~  vu^t
w^Hy+1  ~  yw^H+1
H=\hbar\omega a^+a  ~  H=\hbar\omega aa^+
O(n)=O(n^2)  ~  O(n^2)=O(n)
o(x)=O(x)  ~  O(x)=o(x)
X\sim N(0,1)  ~  N(0,1)\sim X
Q\sim\chi^2_n  ~  \chi^2_n\sim Q
\sigma=(a\,b\,c)  ~  \sigma=(a\,c\,b)
\sigma=(x_1\,x_2\,x_3)  ~  \sigma=(x_1\,x_3\,x_2)
\omega_1+1  ~  1+\omega_1
qv\bar q  ~  \bar qvq
uv^iw  ~  wv^iu
""")

CONSTANTS = pairs(r"""
\pi r^2  ~  ar^2
e^x+1  ~  b^x+1
e^{i\theta}  ~  e^{k\theta}
x+iy  ~  x+ky
i^2=-1  ~  z^2=-1
\ln e=1  ~  \ln b=1
O(n^2)  ~  \Theta(n^2)
o(h)  ~  f(h)
\Gamma(z+1)  ~  f(z+1)
\zeta'(2)  ~  g'(2)
M^T+M  ~  M^n+M
t\,dt  ~  t\,at
\pi  ~  \rho
\tilde O(n^2)  ~  \tilde\Omega(n^2)
\tilde O(n)  ~  \tilde f(n)
\int_1^e\frac{dx}x  ~  \int_1^b\frac{dx}x
\log_e10  ~  \log_b10
2<e<3  ~  2<x<3
e-1  ~  x-1
\mathbb Q(i)  ~  \mathbb Q(t)
|i|=1  ~  |x|=1
A^tA  ~  A^nA
A^HA  ~  A^nA
A^c\cap B  ~  A^n\cap B
""")

VARIABLES = pairs(r"""
\sum_{i=1}^nx_i^2  ~  \sum_{k=1}^nx_k^2
i+1  ~  k+1
i<j  ~  m<n
ae=a  ~  gu=g
a+b+c+d+e  ~  p+q+r+s+t
e_1+e_2  ~  v_1+v_2
\pi:E\to B  ~  p:X\to Y
\pi(a|s)  ~  q(y|x)
\zeta^3=1  ~  w^3=1
\Gamma\vdash A  ~  \Delta\vdash B
e^{2\pi ix}  ~  e^{2\pi it}
P(1+i)^n  ~  P(1+r)^n
p^{e-1}  ~  q^{k-1}
L^H  ~  K^G
x^t+1  ~  y^s+1
""")

NOT_EQUIVALENT = pairs(r"""
(\partial H/\partial p)_S  ~  \dot q_k
\rho_{xy}  ~  \frac{\partial^2\rho}{\partial x\partial y}
H=\hat a\hat b^2  ~  H-\hat b^2\hat a=0
\sigma_1\sigma_2=i\sigma_3  ~  \sigma_2\sigma_1-i\sigma_3=0
v^iv^k  ~  v^{i+k}
p^\mu q^\mu  ~  (pq)^\mu
N=N_0e^{-\lambda t}  ~  N=Ce^{\lambda t}
N=N_0e^{-\lambda t}  ~  Ce^{\lambda t}=N
v=u+at  ~  w=u-at
F=k(x-y)  ~  F=-c(x-y)
y=e^x  ~  y=\ln t
\frac{dH}{dt}=\frac{\partial H}{\partial t}  ~  \frac{dH}{dt}=\frac{dH}{dt}
\frac{df}{dt}=\frac{\partial f}{\partial t}+v  ~  \frac{\partial f}{\partial t}=\frac{df}{dt}+v
\frac{du}{dt}=u_t+cu_x  ~  u_t=\frac{du}{dt}+cu_x
(ab)^2=e  ~  a^2b^2=e
(s_is_j)^3=1  ~  s_i^3s_j^3=1
f:=g+h  ~  g:=f-h
x:=y+1  ~  y+1:=x
x\leftarrow y+1  ~  y\leftarrow x-1
N=a^+a+1  ~  N-aa^+=1
f=g+O(h)  ~  O(h)=f-g
""")

EQUIVALENT = pairs(r"""
\dot q_k  ~  \frac{dq_k}{dt}
N=N_0e^{-\lambda t}  ~  C=Ne^{\lambda t}
v=u+at  ~  u=v-at
v=u+at  ~  v-tz=w
F=ma  ~  b=a/c
\frac{dH}{dt}=\frac{\partial H}{\partial t}  ~  \dot H=\partial_tH
x:=y+1  ~  y+1=:x
f:=(a+b)^2  ~  f:=a^2+2ab+b^2
f=g+O(h)  ~  f-g=O(h)
\sum_{i=0}^n2x^i  ~  2\sum_{k=0}^nx^k
""")

EVERY = FREE_ORDERS + KEPT_ORDERS + CONSTANTS + VARIABLES + NOT_EQUIVALENT + EQUIVALENT


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with Index.create(tmp_path_factory.mktemp("order") / "index") as index:
        index.add([(formula, formula) for formula in {formula for pair in EVERY for formula in pair}])
        yield index


def hit(index, query, formula, **options):
    hits = index.search(query, 2 * len(EVERY), **options)
    return next(one for one in hits if formula in [row.id for row in one.occurrences])


def both_ways(index, pair):
    return {hit(index, *pair).match, hit(index, *pair[::-1]).match}


@pytest.mark.parametrize("pair", FREE_ORDERS, ids=str)
def test_an_order_that_cannot_matter_is_exact(index, pair):
    assert both_ways(index, pair) == {"exact"}


@pytest.mark.parametrize("pair", KEPT_ORDERS, ids=str)
def test_an_order_that_may_matter_is_neither_exact_nor_equivalent(index, pair):
    assert both_ways(index, pair) <= {"renamed", "similar"}


@pytest.mark.parametrize("pair", CONSTANTS, ids=str)
def test_constants_and_fixed_names_are_not_renamed(index, pair):
    assert both_ways(index, pair) == {"similar"}


@pytest.mark.parametrize("pair", VARIABLES, ids=str)
def test_the_same_letters_are_renamed_where_they_are_variables(index, pair):
    assert both_ways(index, pair) == {"renamed"}


@pytest.mark.parametrize("pair", NOT_EQUIVALENT, ids=str)
def test_lookalikes_are_not_equivalent(index, pair):
    assert both_ways(index, pair) == {"similar"}


@pytest.mark.parametrize("pair", EQUIVALENT, ids=str)
def test_letters_that_keep_their_roles_are_equivalent(index, pair):
    assert both_ways(index, pair) == {"equivalent"}


def test_a_renaming_that_exchanges_letters_is_shown(index):
    found = hit(index, r"du\wedge dv", r"dv\wedge du")
    assert (found.match, dict(found.renaming)) == ("renamed", {"u": "v", "v": "u"})


def test_a_similar_formula_shows_no_constant_as_renamed(index):
    assert not hit(index, r"\pi r^2", "ar^2").renaming and not hit(index, "f(h)", "o(h)").renaming


def test_a_doubtful_order_ranks_just_below_the_query(index):
    first, second = index.search("Q^TQ=I", 2)
    assert (first.match, second.formula, second.match) == ("exact", "QQ^T=I", "similar")
    assert 0.9 < second.symbolic < 0.99


@pytest.mark.parametrize(
    ("query", "formula", "match"), [("gH", "Hg", "renamed"), ("AB^2+C", "B^2A+C", "similar")]
)
def test_a_filter_goes_by_the_kind_that_is_claimed(index, query, formula, match):
    assert hit(index, query, formula, match=[match]).match == match


@pytest.mark.parametrize(
    "both",
    [r"\epsilon/\varepsilon", r"\vartheta+\theta", "φ-ϕ", "ρ+ϱ", "𝜀+𝜖", r"\sigma\varsigma", r"\kappa-ϰ"],
)
def test_two_shapes_of_a_letter_in_one_formula_are_two_letters(both):
    formula = parse(both)
    assert len({node.label for node in formula.tree.walk() if not node.children}) == 2
    assert parse(formula.latex) == formula


@pytest.mark.parametrize("joint", ["+", "=", ","])
def test_marking_takes_work_in_proportion_to_the_formula(joint):
    def calls(count):
        tree, profile = parse("y=" + joint.join(["Ax"] * count)).tree, cProfile.Profile()
        profile.runcall(pack, tree)
        return pstats.Stats(profile).total_calls

    assert calls(400) < 5 * calls(100)


def test_one_shape_alone_is_the_letter():
    assert parse(r"\varphi+\varepsilon\theta").tree == parse(r"\phi+\epsilon\vartheta").tree
