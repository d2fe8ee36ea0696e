"""What letters, names and words usually stand for, where the notation alone does not say."""

from string import ascii_uppercase

from .notation import EXTREMA, commands


def _table(entries: str) -> frozenset[str]:
    return frozenset(entries.split())


def _in_fonts(letters: str, fonts: str) -> frozenset[str]:
    return frozenset(f"{font}{{{letter}}}" for font in commands(fonts) for letter in letters)


_EXPECTATIONS = _table("E P") | _in_fonts("EP", "mathbb mathbf mathsf") | _in_fonts("V", "mathbb")
# Before a bracketed sum, these letters are called (`f(x+1)`) and the rest multiply (`n(n+1)`).
FUNCTION_LETTERS = (
    _table(r"f g h F G H O o T \phi \varphi \psi \zeta \delta \Gamma \Theta \Omega \Phi \Psi")
    | _in_fonts("FGLNOP", "mathcal")
    | _EXPECTATIONS
)
# These are called on a sum more often than not, unless it holds them or has a power: `\sigma(n+1)`.
LIKELY_FUNCTIONS = _table(r"V \sigma \tau \chi \nu \mathbf{Q} \mathcal{V}")
# These multiply a bracketed product, power or fraction too: `a(bc)`, `\pi(r^2)`.
COEFFICIENTS = _table(r"a b c i k m n x \pi")
# A bracketed sum or product of these alone is never a function: `(a+b)(c)`.
SCALARS = _table(r"a b c d e i j k l m n r s t x y z \pi \theta")
# A sum in square brackets is an index if it has one of these: `x[n-k]`, but `a[b+c]` is a product.
INDEX_LETTERS = _table("i j k l m n")
PREDICATE_LETTERS = _table(r"p q \phi \varphi \psi \chi \theta \Phi \Psi") | set(ascii_uppercase)
# Besides the function letters, these take a relation as their argument.
INDICATORS = _table(r"p I \chi \mu")
# Square brackets after these hold arguments.
STATISTICS = _EXPECTATIONS | _table("V Var var Cov cov Corr corr Cor Bias bias MSE SD Std Prob Exp Ex")
TRIGONOMETRIC = _table("sin cos tan cot sec csc")
ELEMENTARY = TRIGONOMETRIC | _table("sinh cosh tanh coth arcsin arccos arctan exp log ln lg")
# Braces after these hold arguments.
BRACED_ARGUMENTS = (
    EXTREMA
    | ELEMENTARY
    | _table("gcd lcm Pr Re Im tr arg")
    | (STATISTICS - {"V"})
    | _in_fonts("BFHLMZ", "mathcal")
)

# Operators that TeX has no command for. They are known in `\text` and with no backslash as well.
OPERATOR_NAMES = _table(
    """Var Cov Corr cov Prob Hom Ext Tor End Aut Inn Gal Spec Proj Pic Sym Mat Ann Ass Supp Stab Orb Res Ker
    Coker Span Rank Trace Null Col Log Arg Vol Card Frac Lie Mor
    coker span rank trace diag sign supp dist diam vol card ord adj char codim nullity grad curl erf erfc sinc
    sech csch arccot arcsec arccsc arcsinh arccosh arctanh cosec argmax argmin softmax PGL PSL LHS RHS
    holim hocolim"""
)
# These could also be two variables, so with no backslash they need an argument in brackets.
SHORT_NAMES = _table("Re Im Pr Tr tr im GL SL SO SU Sp Ad Pf var div")
# As a whole script, as in `V^{eff}`, these are labels and not products.
SCRIPT_LABELS = _table(
    """op sh th eff tot red top opt avg obs ext rel crit init pred new old gen alg sep loc reg sing perf odd
    sat ref exc"""
)
# These are names before a subscript: `id_X`.
SUBSCRIPTED_NAMES = _table("id Id pr ev sum")
LIE_ALGEBRAS = _table("gl sl so su sp")

# Text that starts or ends with one of these words stands between clauses.
CONNECTIVES = _table(
    """if iff then else and or but for where when whenever with as at on otherwise such that s.t so since i.e
    provided implies is are in hence thus therefore because while unless until given holds satisfying
    satisfies exists let elsewhere resp versus e.g a.e a.s si sinon et ou pour avec If AND OR"""
)
# After a value, these words say something of it: `p\text{ prime}`.
PROPERTIES = _table(
    "odd even prime open closed compact finite positive negative real rational irrational fixed"
)
# Upright text that multiplies the number before it, and takes no argument.
UNITS = _table(
    """mol rad sec atm cal kcal bar lbs mph rpm ppm gal hrs yrs amu const constant meter metre second minute
    hour day week month year foot feet inch inches mile yard gram kilogram pound liter litre gallon degree
    radian unit bit byte dollar cent percent volt watt joule newton time term factor copies"""
)
# These are units in plain letters too, as in `1.4 ft`.
UNIT_SYMBOLS = _table(
    """kg km cm mm nm ms ft lb eV keV MeV GeV TeV Hz kHz MHz GHz dB dBm kN kW MW kWh kJ Pa kPa MPa GPa mmHg mA
    mV kV mL AU"""
)
