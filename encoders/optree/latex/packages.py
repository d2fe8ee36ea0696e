"""The commands of physics, braket, mathtools, derivative and others, as macros over plainer LaTeX."""

# A macro's names, each with the same arguments, and then what it stands for. `[]` is an optional argument,
# which the text calls #0, and each `{}` is an argument in braces. A command may have several forms.
_MACROS = r"""
dv derivative odv  {}  \frac{d}{d #1}
dv derivative odv  []{}  \frac{d^#0}{d #1^#0}
dv derivative odv  {}{}  \frac{d\left.#1\right.}{d #2}
dv derivative odv  []{}{}  \frac{d^#0\left.#1\right.}{d #2^#0}
pdv partialderivative pderivative  {}  \frac{\partial}{\partial #1}
pdv partialderivative pderivative  []{}  \frac{\partial^#0}{\partial #1^#0}
pdv partialderivative pderivative  {}{}  \frac{\partial\left.#1\right.}{\partial #2}
pdv partialderivative pderivative  []{}{}  \frac{\partial^#0\left.#1\right.}{\partial #2^#0}
pdv partialderivative pderivative  {}{}{}  \frac{\partial^2\left.#1\right.}{\partial #2\partial #3}
fdv functionalderivative  {}  \frac{\delta}{\delta #1}
fdv functionalderivative  {}{}  \frac{\delta #1}{\delta #2}
dd differential odif dif  -  d
dd differential odif  []  d^#0
Bra  {}  \bra #1
Ket  {}  \ket #1
braket Braket ip innerproduct  {}  \left\langle #1\right\rangle
braket ip innerproduct  {}{}  \left\langle #1\middle|#2\right\rangle
ketbra dyad op outerproduct  {}  \ket #1\bra #1
ketbra dyad op outerproduct  {}{}  \ket #1\bra #2
expval ev expectationvalue  {}  \left\langle #1\right\rangle
expval ev expectationvalue  {}{}  \left\langle #2\middle|#1\middle|#2\right\rangle
mel matrixel matrixelement  {}{}{}  \left\langle #1\middle|#2\middle|#3\right\rangle
comm commutator  {}{}  \left[#1,#2\right]
acomm anticommutator pb poissonbracket  {}{}  \left\{#1,#2\right\}
pqty  {}  \left(#1\right)
bqty  {}  \left[#1\right]
vqty absolutevalue  {}  \left|#1\right|
Bqty Set  {}  \set #1
eval evaluated  {}  \left.#1\right|
order  {}  \mathcal O(#1)
pmqty spmqty bmqty sbmqty  {}  \pmatrix #1
vmqty mdet matrixdeterminant  {}  \left|\matrix #1\right|
vb vectorbold  {}  \mathbf #1
va vectorarrow  {}  \vec #1
vu vectorunit  {}  \hat{\mathbf #1}
grad gradient  -  \nabla
divergence  -  \nabla\cdot
curl  -  \nabla\times
laplacian  -  \nabla^2
Res Residue  -  \operatorname{Res}
flatfrac  {}{}  \frac #1 #2
qq qqtext intertext shortintertext  {}  \quad\text #1\quad
qc qcomma  -  ,\quad
ang  -  \angle
ang  {}  #1^\circ
splitfrac splitdfrac  {}{}  #1 #2
overunderset  {}{}{}  \overset #1{\underset #2 #3}
cancelto  {}{}  \cancel #2^#1
vdotswithin shortvdotswithin  {}  \vdots
mathchoice  {}{}{}{}  #1
idotsint  -  \int\dots\int
iiiint  -  \iint\iint
"""
_WORDS = "if then else otherwise unless given let for and or as in since"

# For each command, its text by whether there is an option and by the number of arguments.
MACROS: dict[str, dict[tuple[bool, int], str]] = {
    rf"\q{word}": {(False, 0): rf"\quad\mathrm{{{word}}}\quad"} for word in _WORDS.split()
}
for _names, _arguments, _text in (row.split("  ") for row in _MACROS.strip().splitlines()):
    for _name in _names.split():
        MACROS.setdefault("\\" + _name, {})["[]" in _arguments, _arguments.count("{}")] = _text
