import csv
import random
import re

import pytest

from forte.encoders.optree import parse
from forte.encoders.optree.typed import typed_to_latex
from forte.errors import FormulaError

# Typed mathematics, two or more spaces, and the LaTeX that a person would write for it.
CASES = r"""
sqrt(b**2-4*a*c)   \sqrt{b^2-4ac}
x = (-b +- sqrt(b^2-4ac))/2a   x=\frac{-b\pm\sqrt{b^2-4ac}}{2a}
x != 1   x\ne 1
n!=n*(n-1)!   n!=n\cdot(n-1)!
a <= b == c   a\le b=c
x^10   x^{10}
x^2y^3   x^2y^3
2^2^n   2^{2^n}
x**-0.5   x^{-0.5}
e^-x   e^{-x}
e^-x^2   e^{-x^2}
e^ix = cosx + isinx   e^{ix}=\cos x+i\sin x
e^(i pi) + 1 = 0   e^{i\pi}+1=0
e^(2pi i k/N)   e^{\frac{2\pi ik}{N}}
p^k(1-p)^(n-k)   p^k(1-p)^{n-k}
f^(n)(a)/n!   \frac{f^{(n)}(a)}{n!}
x^(i)   x^{(i)}
abs(y)   |y|
abs(abs(x)-abs(y))   \left||x|-|y|\right|
|a||b|/|c|   \frac{|a||b|}{|c|}
||x||_2^2/2   \frac{\|x\|_2^2}{2}
|<u,v>| <= ||u|| ||v||   |\langle u,v\rangle|\le\|u\|\|v\|
H|psi> = E|psi>   H|\psi\rangle=E|\psi\rangle
abc   abc
PV = nRT   PV=nRT
2pir   2\pi r
theta_0 + x1 + mu0   \theta_0+x_1+\mu_0
a_ij b_jk   a_{ij}b_{jk}
a_nx^n + x_iy_i   a_nx^n+x_iy_i
F_n = F_n-1 + F_n-2   F_n=F_{n-1}+F_{n-2}
x_(n+1) = x_n - f(x_n)/f'(x_n)   x_{n+1}=x_n-\frac{f(x_n)}{f'(x_n)}
x_hat + ybar + y_hat_i + hat(z) + vec v   \hat x+\bar y+\hat y_i+\hat z+\vec v
W_xh + m_ec^2   W_{xh}+m_ec^2
2*pos + im(f)   2\text{pos}+\operatorname{im}(f)
sum(k=1, n, k^2)   \sum_{k=1}^nk^2
sum over i of x_i   \sum_ix_i
x^1/2 + e^-x^2/2   x^{\frac12}+e^{-\frac{x^2}2}
d2y/dx2 = mc2   \frac{d^2y}{dx^2}=mc^2
x-bar - x.mean() + K.transpose(-2, -1)   \bar x-\bar x+K^T
(A u B) n C   (A\cup B)\cap C
~p v q   \neg p\lor q
f(1,200) + [1, 200] + 1,000   f(1, 200)+[1, 200]+1000
c/\lambda + 2*{x+1}   \frac c\lambda+2(x+1)
A \otimes_{R} B^10   A\otimes_RB^{10}
sum(a)*sum(b) + 2*mod(n, 3)   (\sum a)(\sum b)+2(n\bmod 3)
P(A and B)   P(A\cap B)
U*S*V' + F'(x)   USV^T+F'(x)
=P*(1+r)^n   P\cdot(1+r)^n
w_new   w_{\text{new}}
x[i] + A[i][j] + B[i,j] + y[n-1]   x_i+A_{ij}+B_{ij}+y_{n-1}
E[X^2] - E[X]^2   E[X^2]-E[X]^2
1e-3 + 6.02e23   10^{-3}+6.02\times10^{23}
1/2 m v^2   \frac12mv^2
1/2mv^2   \frac12mv^2
1/2*m*v**2   \frac12mv^2
1/2pi   \frac1{2\pi}
h / 2 pi   \frac{h}{2\pi}
G*m1*m2/r**2   \frac{Gm_1m_2}{r^2}
a/b*c/d   \frac ab\frac cd
a/b/c   \frac{\frac ab}{c}
n!/k!(n-k)!   \frac{n!}{k!(n-k)!}
n*(n+1)/2   \frac{n(n+1)}{2}
f*(x+1)   f\cdot(x+1)
n // 2 = n % 2   \lfloor\frac n2\rfloor=n\bmod 2
sin x / x   \frac{\sin x}{x}
sin^2 x + cos(x)^2   \sin^2x+\cos^2x
sin 2x = 2 sin x cos x   \sin2x=2\sin x\cos x
log2(n) + log_b x + log(x, 3)   \log_2n+\log_bx+\log_3x
O(nlogn)   O(n\log n)
dy/dx = dy/du * du/dx   \frac{dy}{dx}=\frac{dy}{du}\frac{du}{dx}
d^2u/dx^2   \frac{d^2u}{dx^2}
d/dx sin(x)   \frac{d}{dx}\sin x
del u/del t = k del^2 u/del x^2   \frac{\partial u}{\partial t}=k\frac{\partial^2u}{\partial x^2}
∂f/∂x   \frac{\partial f}{\partial x}
curl E + nabla x B + div F   \nabla\times E+\nabla\times B+\nabla\cdot F
diff(f(x), x)   \frac{d}{dx}f(x)
sum_(k=1)^n k^2   \sum_{k=1}^nk^2
sum_k=0^n-1 r^k   \sum_{k=0}^{n-1}r^k
sum(k=1..n) k   \sum_{k=1}^nk
sum k=1 to n of k   \sum_{k=1}^nk
sum 1/n^2 from n=1 to inf = pi^2/6   \sum_{n=1}^\infty\frac1{n^2}=\frac{\pi^2}6
Sum[x^n/n!, {n, 0, Infinity}]   \sum_{n=0}^\infty\frac{x^n}{n!}
sum(x[i]**2 for i in range(1, n+1))   \sum_{i=1}^nx_i^2
sum(xi*yi)   \sum x_iy_i
1/n sum (x_i - mu)^2   \frac1n\sum(x_i-\mu)^2
exp(z_i)/sum_j exp(z_j)   \frac{\exp(z_i)}{\sum_j\exp(z_j)}
np.sum(w*x, axis=0)/np.sum(w)   \frac{\sum wx}{\sum w}
int_a^b f(x) dx   \int_a^bf(x)\,dx
int_-oo^oo e^(-x^2) dx   \int_{-\infty}^\infty e^{-x^2}dx
int_0^2pi sin(x)/x dx   \int_0^{2\pi}\frac{\sin x}{x}dx
integral from 0 to 1 of x dx   \int_0^1x\,dx
integrate(x**2, (x, 0, 1))   \int_0^1x^2dx
lim x->0 sin(x)/x   \lim_{x\to0}\frac{\sin x}{x}
lim_(n->inf) (1+1/n)^n   \lim_{n\to\infty}(1+\frac1n)^n
lim h->0 (f(x+h)-f(x))/h   \lim_{h\to0}\frac{f(x+h)-f(x)}{h}
limit(sin(x)/x, x, 0)   \lim_{x\to0}\frac{\sin x}{x}
argmax_a Q(s,a)   \operatorname{argmax}_aQ(s,a)
n choose k = C(n-1,k-1) + binom(n-1,k)   \binom nk=\binom{n-1}{k-1}+\binom{n-1}k
(n-1 choose k) p^k   \binom{n-1}{k}p^k
P(A|B) = P(B|A)P(A)/P(B)   P(A|B)=\frac{P(B|A)P(A)}{P(B)}
KL(p||q)   \mathrm{KL}(p\|q)
1/(1+np.exp(-x))   \frac1{1+\exp(-x)}
np.linalg.inv(X.T @ X) @ X.T @ y   (X^TX)^{-1}X^Ty
solve(t(X) %*% X) %*% t(X) %*% y   (X^TX)^{-1}X^Ty
np.dot(w, x) + A.dot(b + c)   w\cdot x+A(b+c)
norm(x - y)**2 + norm(w, 1)   \|x-y\|^2+\|w\|_1
(x - y).pow(2).sum()   \sum(x-y)^2
w -= eta * g   w\leftarrow w-\eta g
x.^2 ./ y   \frac{x^2}{y}
=SQRT(POWER(x,2))*PI()   \sqrt{x^2}\pi
Sqrt[1 - Sin[x]^2]   \sqrt{1-\sin^2x}
softmax(x) + Var(X) + cov(X,Y)   \operatorname{softmax}(x)+\operatorname{Var}(X)+\operatorname{Cov}(X,Y)
cost(x) = rate * time   \text{cost}(x)=\text{rate}\cdot\text{time}
det([[a,b],[c,d]])   \det\begin{pmatrix}a&b\\c&d\end{pmatrix}
[a -b; c d]   \begin{pmatrix}a&-b\\c&d\end{pmatrix}
for all x in R, x^2 >= 0   \forall x\in\mathbb{R},x^2\ge0
a^(p-1) = 1 (mod p)   a^{p-1}=1\pmod p
not (p and q) <=> not p or not q   \neg(p\land q)\iff\neg p\lor\neg q
{x | x > 0}   \{x|x>0\}
a squared plus b squared equals c squared   a^2+b^2=c^2
1 + 2 + ... + n   1+2+\dots+n
√(x²+y²) ≤ π·r₁   \sqrt{x^2+y^2}\le\pi r_1
\frac{x^10}{sqrt(2*\pi)}   \frac{x^{10}}{\sqrt{2\pi}}
\sqrt(x+1) + frac(a)(b)   \sqrt{x+1}+\frac ab
atan2(y,x) + ArcTan[u,v]   \operatorname{atan2}(y,x)+\operatorname{atan2}(v,u)
root(x,3) + root(3,y) + root(n)(z) + root(w,n)   \sqrt[3]x+\sqrt[3]y+\sqrt[n]z+\sqrt[n]w
Log[2,x] + Log[b,y] + log(2,z) + log(w, base=3)   \log_2x+\log_by+\log_2z+\log_3w
Log10[x] + exp2(n) + conv2d(x,w)   \log_{10}x+2^n+\operatorname{conv2d}(x,w)
hypot(x,y) = pow(a,b,n)   \sqrt{x^2+y^2}=a^b\bmod n
sum(k for k in range(0,n,2))   \sum_{k=0,2,\dots}^{n-1}k
sum(k for k in range(a,n+1,h))   \sum_{k=a,a+h,\dots}^nk
sum(k for k in range(n,0,-1))   \sum_{k=1}^nk
sum(k for k in range(10) if k > 2)   \sum_{k=0,k>2}^9k
sum(i*j for i in range(n-1) for j in S)   \sum_{i=0}^{n-2}\sum_{j\in S}ij
Sum[k,{k,1,n,2}] = sum(k=1:2:n) k   \sum_{k=1,3,\dots}^nk=\sum_{k=1,3,\dots}^nk
Sum[f[k],{k,n}]   \sum_{k=1}^nf(k)
integrate(f,(x,0,1),(y,0,2))   \int_0^2\int_0^1f\,dx\,dy
np.sum(x,0) = np.mean(y,1)   \sum x=\bar y
diff(u,x,x) = diff(u,t,2) = D[u[x],{x,3}]   \frac{d^2}{dx^2}u=\frac{d^2}{dt^2}u=\frac{d^3}{dx^3}u(x)
diff(f,x,y)   \frac{\partial^2}{\partial x\partial y}f
v^2 = u^2 + 2as   v^2=u^2+2as
2*L''(x^*) + 2*y   2L''(x^*)+2y
A'B^*   A'B^*
sqrt(x+1   \sqrt{x+1}
y = a+b)/2   y=\frac{a+b}{2}
?a^2 + sqrt(?b)   \qvar{a}^2+\sqrt{\qvar{b}}
"""


def tree(typed):
    return parse(typed_to_latex(typed)).tree


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_typed_mathematics_gives_the_tree_of_its_latex(case):
    typed, latex = re.split(" {2,}", case)
    assert str(tree(typed)) == str(parse(latex).tree), typed_to_latex(typed)


def expression(generator, depth):
    """One random expression in Python and in LaTeX."""
    if depth == 0:
        return generator.choice([("x", "x"), ("y2", "y_2"), ("12", "12"), ("theta", r"{\theta}"), ("f", "f")])
    (a, first), (b, second) = (expression(generator, generator.randrange(depth)) for _ in range(2))
    return generator.choice(
        [
            (f"({a} + {b})", f"({first}+{second})"),
            (f"({a}-{b})", f"({first}-{second})"),
            (f"({a}*{b})", rf"({first}\cdot {second})"),
            (f"({a} / {b})", rf"(\frac{{{first}}}{{{second}}})"),
            (f"({a}**{b})", rf"({first}^{{\left.{second}\right.}})"),
            (f"np.sqrt({a})", rf"\sqrt{{{first}}}"),
            (f"abs({a})", rf"\left|{first}\right|"),
            (f"sin({a})", rf"\sin({first})"),
        ]
    )


def test_random_python_expressions_give_the_trees_of_their_latex():
    generator = random.Random(1)
    for _ in range(400):
        python, latex = expression(generator, 4)
        assert tree(python) == parse(latex).tree, python


def test_any_mixture_of_tokens_is_read():
    generator = random.Random(2)
    tokens = (
        re.findall(r"[A-Za-z]+|\S", CASES) + [" "] * 1500 + ["choose", " for ", " from ", "..", "\\", "é"]
    )
    for _ in range(2000):
        text = "".join(generator.choices(tokens, k=generator.randint(1, 14)))
        assert parse(typed_to_latex(text)).tree is not None


@pytest.mark.parametrize(
    "unit", ["(", ")", "x^", "sqrt ", "sin(", "|x+", "[[", "x/", "diff(f,x,", "e^-", "sum("]
)
def test_deep_nesting_is_refused_or_read_and_never_overflows_the_stack(unit):
    for count in (45, 99, 1500):
        try:
            typed_to_latex(unit * count + "x")
        except FormulaError as error:
            assert "limit" in str(error)


def test_text_past_the_limit_is_refused():
    with pytest.raises(FormulaError, match="too long"):
        typed_to_latex("x+" * 10_001)


def test_real_python_expressions_are_read_with_no_warning(data):
    with (data / "named" / "feynman.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            assert parse(typed_to_latex(row["python"])).warnings == [], row
