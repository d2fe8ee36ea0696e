// The same text as body.tex. Compile it with --no-pdf-tags.
#set page(width: 13cm, height: 19cm, margin: 1.8cm, numbering: "1",
  header: context if here().page() > 1 [A running head with $z^9$])
#set text(size: 10pt)
#set par(justify: true)
#set heading(numbering: "1")
#align(center, text(size: 15pt)[Notes on small sums])

= Series
Let $f(x) = x^2 + 2x + 1$, and let $a_(n+1) <= a_n$ for every $n in NN$. The well-known
estimate $|sin x| <= |x|$ holds (for $x != 0$) and is interesting. The roots are
#math.equation(block: true, numbering: "(1)", $x = (-b plus.minus sqrt(b^2 - 4a c))/(2a).$)

*Theorem 1 (Basel problem)* _If $s = 2$ then a sum of squares is known, and it is_
$ sum_(k=1)^oo 1/k^s = pi^2/6. $
Every step of the following derivation is a formula of its own.
$ (u + v)^2 &= (u + v)(u + v) \ &= u^2 + 2u v + v^2 $
The mean $macron(x) = 1/n sum_(i=1)^n x_i$ gives us $hat(theta) |-> e^(-theta^2)$ and also
$ lim_(h -> 0) (g(t + h) - g(t))/h = g'(t). $
#pagebreak()
= Tables of numbers
A rotation of the plane, through any angle at all, has the matrix
$ R = mat(cos alpha, -sin alpha; sin alpha, cos alpha) $
and the absolute value of a real number is given in two cases by
$ |y| = cases(y & quad "if" y >= 0, -y & quad "otherwise") $
while the number of ways to choose some things from a set is
$ binom(n, k) = n!/(k!(n - k)!) $
and the area under the curve, which needs a cube root, comes to
$ integral_0^1 root(3, 1 + t^2) dif t < (3/2)^2. $
The rules of a table are not the bars of fractions.
#align(center, table([17], [23]))
#pagebreak()
The group $op("Hom")(A, B)$ is a $ZZ$-module, and $overline(p + q) subset.eq {r_1, ..., r_m}$
for the $m$th time.
