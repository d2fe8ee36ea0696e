"""The many ways to write one symbol, and the commands that change only how a formula looks."""

from unicodedata import normalize

from ..notation import NAMES, NEGATED, commands
from ..signs import SIGNS

# Canonical spelling, then its synonyms.
_SYNONYMS = r"""
\le \leq \leqq \leqslant ≤ ≦ ⩽ \eqslantless
\ge \geq \geqq \geqslant ≥ ≧ ⩾ \eqslantgtr
< \lt &lt;
> \gt &gt;
& &amp; \amp
\ne \neq ≠
\ll ≪ \lll \llless ⋘
\gg ≫ \ggg \gggtr ⋙
\lesssim ≲ \lessapprox ⪅
\gtrsim ≳ \gtrapprox ⪆
\in \isin ∈ ∊
\ni \owns ∋ ∍ \backepsilon ϶
\notin ∉
\subset ⊂ \sub \Subset
\supset ⊃ \Supset
\subseteq \subseteqq ⊆ \sube
\supseteq \supseteqq ⊇ \supe
\subsetneq \subsetneqq \varsubsetneq ⊊ \varsubsetneqq
\supsetneq \supsetneqq ⊋ \varsupsetneq \varsupsetneqq
\sqsubset ⊏
\sqsupset ⊐
\sqsubseteq ⊑
\sqsupseteq ⊒
\prec ≺
\succ ≻
\preceq \preccurlyeq ⪯ ≼
\succeq \succcurlyeq ⪰ ≽
\lhd \triangleleft \vartriangleleft ⊲ ◁
\rhd \triangleright \vartriangleright ⊳ ▷
\unlhd \trianglelefteq ⊴ \trianglelefteqslant
\unrhd \trianglerighteq ⊵ \trianglerighteqslant
\mid \divides ∣ \shortmid
\parallel ∥ \shortparallel
\perp \bot ⟂ ⊥
\top \intercal ⊤
\equiv ≡
\approx \thickapprox ≈
\sim \thicksim ∼ \backsim ∽
\simeq \sime ≃ \backsimeq \eqsim
\cong ≅
\asymp ≍
\doteq ≐ \Doteq \doteqdot \fallingdotseq \risingdotseq ≑ ≒
\propto \varpropto ∝
\coloneqq \coloneq \defeq \eqdef ≔ ≝ \Coloneqq \colonequals ⩴ \Coloneq
\eqqcolon ≕ \eqcolon \equalscolon
\triangleq ≜
\blacktriangleleft ◂
\blacktriangleright ▸
: \colon ∶ \vcentcolon \ratio \ordinarycolon
\to \rightarrow \longrightarrow \rarr → ⟶
\leftarrow \longleftarrow \gets \larr ← ⟵
\leftrightarrow \longleftrightarrow ↔ ⟷ \harr \lrarr
\mapsto \longmapsto ↦ ⟼
\implies \Rightarrow \Longrightarrow ⇒ ⟹ \Rarr \rArr
\impliedby \Leftarrow \Longleftarrow ⇐ ⟸ \Larr \lArr
\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺ \Harr \hArr \hAar \Lrarr \lrArr
\hookrightarrow ↪
\twoheadrightarrow ↠
\rightleftharpoons \leftrightharpoons ⇌
\rightleftarrows \leftrightarrows ⇄
\rightrightarrows ⇉
\rightharpoonup ⇀
\leadsto \rightsquigarrow ↝ ⇝
\uparrow ↑ \uarr
\downarrow ↓ \darr
\nearrow ↗
\searrow ↘
\vdash ⊢
\dashv ⊣
\models \VDash \vDash ⊨ ⊧
\Vdash ⊩
\therefore ∴
\because ∵
- − – — ‐
\pm \plusmn ±
\mp ∓
\cdot \cdotp \centerdot \sdot · ⋅ \vdot \dotproduct
\times × \cross \crossproduct \cp
/ \slash ÷ ∕ ⁄ \diagup ⧸ ⟋
* \ast ∗
. \ldotp
\circ ∘ \ocircle \circledcirc
\bullet • ∙ \bull
\star ⋆
\diamond ⋄
\cup ∪ \Cup \doublecup
\cap ∩ \Cap \doublecap
\sqcup ⊔
\sqcap ⊓
\uplus ⊎
\amalg ⨿
\setminus \smallsetminus \backslash ∖ \diagdown ⧹ ⟍
\oplus ⊕
\ominus ⊖
\otimes ⊗
\odot ⊙
\boxtimes ⊠
\ltimes ⋉
\rtimes ⋊
\wedge \land \and ∧
\vee \lor \or ∨
\neg \lnot ¬
\# #
\& \And
\bmod \mod
\forall ∀
\exists \exist ∃
\nexists ∄
\partial ∂ \part
\nabla ∇
\sum ∑
\prod ∏ \bigtimes ⨉
\coprod ∐
\int \intop \smallint ∫
\iint ∬
\iiint ∭
\oint ∮
\oiint ∯
\bigcup ⋃
\bigcap ⋂
\bigsqcup ⨆
\bigoplus ⨁
\bigotimes ⨂
\bigvee ⋁
\bigwedge ⋀
\limsup \varlimsup
\liminf \varliminf
\varinjlim \injlim
\varprojlim \projlim
\Re ℜ \real
\Im ℑ \image \imaginary
\{ \lbrace
\} \rbrace
[ \lbrack
] \rbrack
( \lparen \lgroup
) \rparen \rgroup
\langle \lang ‹ ⟨ 〈 〈
\rangle \rang › ⟩ 〉 〉
\lfloor ⌊
\rfloor ⌋
\lceil ⌈
\rceil ⌉
\llbracket ⟦
\rrbracket ⟧
| \vert
\restriction \upharpoonright ↾
\| \Vert ‖
\infty \infin ∞
\emptyset \varnothing \empty ∅ \O
\dots \unicodeellipsis \mathellipsis \ldots \cdots \dotsc \dotsb \dotsm \dotsi \dotso \hdots … ⋯
\vdots ⋮
\ddots ⋱
' ′ ’ ʹ
\aleph \alef ℵ \alefsym
\beth ℶ
\hbar \hslash ℏ ħ
\ell ℓ
\wp ℘ \weierp
\imath ı 𝚤
\jmath ȷ 𝚥
\dagger \dag †
\ddagger \ddag ‡ \Dagger
\angle ∠
\triangle \bigtriangleup \vartriangle △
\square \Box □ ◻ ☐
\Diamond \lozenge ◇ ◊
\sharp ♯
\flat ♭
\complement ∁
\alpha α
\beta β
\gamma γ
\delta δ
\epsilon \varepsilon ε ϵ
\zeta ζ
\eta η
\theta \vartheta θ ϑ \thetasym
\iota ι
\kappa \varkappa κ ϰ
\lambda λ
\mu μ µ
\nu ν
\xi ξ
o \omicron ο
\pi π
\varpi ϖ
\rho \varrho ρ ϱ
\sigma \varsigma σ ς
\tau τ
\upsilon υ
\phi \varphi φ ϕ
\chi χ
\psi ψ
\omega ω
\Gamma \varGamma Γ
\Delta \varDelta Δ ∆
\Theta \varTheta Θ
\Lambda \varLambda Λ
\Xi \varXi Ξ
\Pi \varPi Π
\Sigma \varSigma Σ
\Upsilon \varUpsilon Υ
\Phi \varPhi Φ
\Psi \varPsi Ψ
\Omega \varOmega Ω
A \Alpha Α
B \Beta Β
\frac \dfrac \tfrac \cfrac \nicefrac \sfrac
\binom \dbinom \tbinom
\overset \stackrel
\hat \widehat
\tilde \widetilde
\bar \overline \widebar
\check \widecheck
\vec \overrightarrow \overrightharpoon \Overrightarrow
\underbrace \underbracket
\overbrace \overbracket
\\ \cr \newline
\quad \qquad
\text \textrm \textit \textmd \textup \textsl \textsc \textnormal \mbox \hbox \fbox \emph
\mathrm \mathnormal \mathup \symup \symrm
\mathbf \boldsymbol \bm \bold \pmb \mathbfit \symbf \symbfit \mathbold
\mathbb \Bbb \mathbbm \mathds \symbb
\mathcal \mathscr \EuScript \symcal
\mathfrak \frak
\lneq \lneqq \lvertneqq ⪇ ≨
\gneq \gneqq \gvertneqq ⪈ ≩
\Uparrow \Uarr \uArr ⇑
\Downarrow \Darr \dArr ⇓
\mapsfrom \longmapsfrom ↤
\hookleftarrow ↩
\rightarrowtail ↣
\multimap ⊸
\precsim ≾
\succsim ≿
\lessdot ⋖
\gtrdot ⋗
\sslash ⫽
\circledast ⊛
\boxplus ⊞
\boxminus ⊟
\curlywedge ⋏
\curlyvee ⋎
\veebar ⊻
\biguplus ⨄
\clubsuit \clubs ♣
\diamondsuit \diamonds ♢
\heartsuit \hearts ♡
\spadesuit \spades ♠
\S \sect \mathsection §
\$ \dollar \mathdollar
E \Epsilon Ε
Z \Zeta Ζ
H \Eta Η
I \Iota Ι
K \Kappa Κ
M \Mu Μ
N \Nu Ν
O \Omicron Ο
P \Rho Ρ
T \Tau Τ
X \Chi Χ
√ \surd
^ \sp
_ \sb
\cancel \bcancel \xcancel \sout
\underline \underbar
\substack \eqalign \eqalignno \displaylines
\operatorname \operatornamewithlimits
\left \mleft
\right \mright
d ⅆ \differentialD \mitBbbd
D ⅅ \capitalDifferentialD \CapitalDifferentialD \mitBbbD
e ⅇ \exponentialE \ExponentialE \mitBbbe
i ⅈ \imaginaryI \ImaginaryI \mitBbbi
j ⅉ \imaginaryJ \ImaginaryJ \mitBbbj
Å \AA \Angstrom Å
\gimel ℷ
\daleth ℸ
\eth ð \matheth
\digamma ϝ \Digamma Ϝ
\koppa ϟ \coppa \varcoppa ϙ \Koppa \Coppa
\stigma ϛ \varstigma \Stigma
\sampi ϡ \Sampi
\bowtie \Join
\frown \smallfrown
\smile \smallsmile
\bigcirc ◯ ○
\blacksquare ■ ◼ ∎
\blacklozenge ⧫
\circledS Ⓢ
\circledR ® Ⓡ
\pounds £
\P ¶
\euro \geneuro \geneuronarrow \geneurowide \officialeuro
\dashrightarrow ⇢ ⤏
\leftdasharrow \dashleftarrow ⤎
\acwopencirclearrow \circlearrowleft
\cwopencirclearrow \circlearrowright
\mathyen \yen
\overparen \overarc \wideparen \overgroup
\underparen \underarc \undergroup
\overleftarrow \overleftharpoon
\utilde \wideutilde \undertilde
"""
SYNONYMS = {
    synonym: canonical
    for canonical, *synonyms in map(str.split, _SYNONYMS.strip().splitlines())
    for synonym in synonyms
}
SYNONYMS |= {
    spelling: NEGATED[symbol]
    for symbol, spellings in {
        r"\le": r"\nleqq \nleqslant",
        r"\ge": r"\ngeqq \ngeqslant",
        r"\mid": r"\nshortmid",
        r"\parallel": r"\nshortparallel",
        r"\subseteq": r"\nsubseteqq",
        r"\supseteq": r"\nsupseteqq",
        r"\preceq": r"\npreceq",
        r"\succeq": r"\nsucceq",
        r"\lhd": r"\ntriangleleft",
        r"\rhd": r"\ntriangleright",
        r"\ni": r"\notni",
    }.items()
    for spelling in spellings.split()
}


def _add_unicode_signs() -> None:
    """Make each sign and its command one symbol. A spelling that is listed above keeps its meaning."""
    canonical = {*SYNONYMS.values(), r"\div", r"\prime"}  # The reader treats these two unlike their signs.
    for name in sorted(SIGNS, key=lambda name: name == "negated"):
        for command, character in SIGNS[name].items():
            symbol = SYNONYMS.get(command, command)
            if name == "negated":
                plain = normalize("NFD", character)[0]
                symbol = NEGATED.get(SYNONYMS.get(plain, plain), symbol)
            symbol = SYNONYMS.setdefault(character, symbol)
            if command != symbol and command not in canonical:
                SYNONYMS.setdefault(command, symbol)


_add_unicode_signs()

# Other names for the named functions, as commands (`\tg`) or words (`\operatorname{tg}`).
FUNCTION_NAMES = {name: name for name in NAMES} | {
    "sen": "sin",
    "tg": "tan",
    "cotg": "cot",
    "asin": "arcsin",
    "acos": "arccos",
    "atan": "arctan",
    "ctg": "cot",
    "cosec": "csc",
    "arctg": "arctan",
    "arcsinh": "arsinh",
    "arccosh": "arcosh",
    "arctanh": "artanh",
    "GCD": "gcd",
    "LCM": "lcm",
    "sign": "sgn",
    "Tr": "tr",
    "trace": "tr",
    "Ker": "ker",
    "Hom": "hom",
    "arg max": "argmax",
    "arg min": "argmin",
    "lim sup": "limsup",
    "lim inf": "liminf",
}
# In a superscript, these are all `T`.
TRANSPOSES = frozenset([r"\top", r"\mathsf{T}", r"\mathtt{T}", r"\mathbf{T}"])

# Shorthands that stand for several tokens.
EXPANSIONS = {
    "\\" + name: ("\\mathbb", letter)
    for letter, names in {
        "N": "N NN natnums",
        "Z": "Z ZZ",
        "Q": "Q QQ",
        "R": "R RR reals Reals",
        "C": "C CC Complex cnums",
        "H": "H",
        "k": "Bbbk",
    }.items()
    for name in names.split()
} | {
    "°": ("^", r"\circ"),
    r"\degree": ("^", r"\circ"),
    "″": ("'", "'"),
    "‴": ("'", "'", "'"),
    "⁗": ("'", "'", "'", "'"),
    "‼": ("!", "!"),
    "⨌": (r"\iint", r"\iint"),
    "℃": ("^", r"\circ", "C"),
    "℉": ("^", r"\circ", "F"),
    **dict.fromkeys(commands("dprime doubleprime"), ("'", "'")),
    r"\trprime": ("'", "'", "'"),
    r"\cuberoot": (r"\sqrt", "[", "3", "]"),
    r"\fourthroot": (r"\sqrt", "[", "4", "]"),
    "∛": (r"\sqrt", "[", "3", "]"),
    "∜": (r"\sqrt", "[", "4", "]"),
}

# Two neighbouring symbols that are typed for one.
DIGRAPHS = {
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    ("<", "<"): r"\ll",
    (">", ">"): r"\gg",
    ("=", "="): "=",
    (":", "="): r"\coloneqq",
    (":", r"\equiv"): r"\coloneqq",
    ("=", ":"): r"\eqqcolon",
    ("-", ">"): r"\to",
    ("=", ">"): r"\implies",
    (r"\le", ">"): r"\iff",
    ("<", r"\to"): r"\leftrightarrow",
    (r"\exists", "!"): r"\exists!",
    ("!", "!"): "!!",
    (":", r"\coloneqq"): r"\coloneqq",
    (r"\perp", r"\perp"): r"\Vbar",
    (r"\uparrow", r"\uparrow"): r"\upuparrows",
    (r"\upuparrows", r"\uparrow"): r"\Uuparrow",
    ("lim", "sup"): "limsup",
    ("lim", "inf"): "liminf",
    ("arg", "max"): "argmax",
    ("arg", "min"): "argmin",
}

# For each accent: its combining marks, and the signs that are set over or under a letter to draw it.
_OVER = {
    r"\hat": ("\u0302", r"^ ˆ \wedge ⌃"),
    r"\tilde": ("\u0303", r"˜ \sim ～"),
    r"\bar": ("\u0304\u0305", r"¯ ‾ _ \_ ― ˉ - ─"),
    r"\vec": ("\u20d7\u20d1", r"\to \rightharpoonup \rightharpoondown"),
    r"\overleftarrow": ("\u20d6\u20d0", r"\leftarrow \leftharpoonup"),
    r"\overleftrightarrow": ("\u20e1", r"\leftrightarrow"),
    r"\dot": ("\u0307", r"˙ . \cdot \bullet"),
    r"\ddot": ("\u0308", r"¨ .. ˙˙ \cdot\cdot \bullet\bullet"),
    r"\dddot": ("\u20db", r"... \dots"),
    r"\ddddot": ("\u20dc", "...."),
    r"\check": ("\u030c", r"ˇ \vee"),
    r"\breve": ("\u0306", r"˘ \smile"),
    r"\acute": ("\u0301", "´ ˊ"),
    r"\grave": ("\u0300", "` ˋ"),
    r"\mathring": ("\u030a", r"˚ \circ ° ^\circ"),
    r"\overparen": ("\u0311\u0361", r"⏜ ⌒ \frown"),
    r"\overbrace": ("", "⏞ ︷ ⎴"),
}
_UNDER = {
    r"\underline": ("\u0332\u0331", r"_ \_ ¯ ‾ ― - ─"),
    r"\utilde": ("\u0330", r"˜ \sim"),
    r"\underrightarrow": ("\u20ef", r"\to"),
    r"\underleftarrow": ("\u20ee", r"\leftarrow"),
    r"\underleftrightarrow": ("\u034d", r"\leftrightarrow"),
    r"\underparen": ("", r"⏝ \smile"),
    r"\underbrace": ("", "⏟ ︸ ⎵"),
}
COMBINING_ACCENTS = {mark: accent for accent, (marks, _) in (_OVER | _UNDER).items() for mark in marks}
COMBINING_ACCENTS["\u0338"] = r"\not"
STACKED_ACCENTS = {
    command: {sign: accent for accent, (marks, signs) in table.items() for sign in (*marks, *signs.split())}
    for command, table in ((r"\overset", _OVER), (r"\underset", _UNDER))
}

# A word of a character's Unicode name, and the font that it implies. The first that fits counts.
UNICODE_FONTS = {
    "DOUBLE-STRUCK": r"\mathbb",
    "FRAKTUR": r"\mathfrak",
    "BLACK-LETTER": r"\mathfrak",
    "SCRIPT": r"\mathcal",
    "BOLD": r"\mathbf",
    "SANS-SERIF": r"\mathsf",
    "MONOSPACE": r"\mathtt",
}
FONTS = frozenset(commands("mathrm mathit mathsf mathtt mathbf mathbb mathcal mathfrak"))
FONT_SWITCHES = {f"\\{name}": f"\\math{name}" for name in ("rm", "it", "sf", "tt", "bf", "cal")}
# Inside a box, these set the font of its text. Italic and upright text are alike.
BOX_FONTS = {
    name: font
    for font, names in {
        r"\mathbf": "bf bfseries textbf boldmath mathbf boldsymbol bm pmb",
        r"\mathsf": "sf sffamily textsf mathsf",
        r"\mathtt": "tt ttfamily texttt mathtt",
        r"\mathcal": "cal mathcal mathscr",
        r"\mathbb": "Bbb mathbb",
        r"\mathfrak": "frak mathfrak",
    }.items()
    for name in commands(names)
}

SPACES = frozenset(
    [
        "~",
        "\\",
        *commands(", ; : > space thinspace medspace thickspace enspace enskip hfill hfil"),
    ]
)
IGNORED = frozenset(
    [
        "$",
        *commands(
            "! negthinspace negmedspace negthickspace "
            "( ) [ ] / - displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag "
            "hline hdashline mathstrut strut tiny scriptsize footnotesize small normalsize large Large LARGE "
            "huge Huge boldmath unboldmath protect relax allowbreak nobreak linebreak qedhere par mit "
            "mathord mathrel mathbin mathpunct mathinner boxed smash ensuremath mathclap mathllap mathrlap "
            "cramped smashoperator adjustlimits centering smallskip medskip bigskip noindent qed sl sc em "
            "bfseries itshape rmfamily sffamily ttfamily upshape normalfont "
            "toprule midrule bottomrule rlap llap vcenter shoveleft shoveright lefteqn"
        ),
    ]
)
# Commands that are dropped with this many arguments.
DROPPED = dict.fromkeys(
    commands(
        "label tag color textcolor colorbox hspace vspace mspace phantom hphantom vphantom cline noalign "
        "raisebox require style class cssId href htmlClass htmlId htmlStyle htmlData pagecolor"
    ),
    1,
) | {r"\multicolumn": 2, r"\rule": 2, r"\definecolor": 3, r"\fcolorbox": 2, r"\bbox": 0, r"\MoveEqLeft": 0}
SIZES = frozenset(
    [f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")]
    + commands("mathopen mathclose middle")
)

# Commands from common packages that put brackets round their argument.
WRAPPERS = {
    r"\abs": ("|", "|"),
    r"\norm": (r"\|", r"\|"),
    r"\set": (r"\{", r"\}"),
    r"\floor": (r"\lfloor", r"\rfloor"),
    r"\ceil": (r"\lceil", r"\rceil"),
    r"\ket": ("|", r"\rangle"),
}
# Commands that stack what precedes them in a group over what follows, and the brackets that they draw.
STACKS = {r"\over": (".", "."), r"\choose": ("(", ")"), r"\brack": ("[", "]"), r"\brace": (r"\{", r"\}")}
# Environments that draw a table, and their brackets. Any other environment is a run of lines.
TABLES = {
    **dict.fromkeys(["matrix", "smallmatrix", "array", "tabular"], ("", "")),
    **dict.fromkeys(["pmatrix", "bmatrix", "psmallmatrix", "bsmallmatrix"], ("(", ")")),
    **dict.fromkeys(["cases", "dcases", "rcases", "drcases"], (r"\{", ".")),
    **dict.fromkeys(["Bmatrix", "Bsmallmatrix"], (r"\{", r"\}")),
    **dict.fromkeys(["vmatrix", "vsmallmatrix"], ("|", "|")),
    **dict.fromkeys(["Vmatrix", "Vsmallmatrix"], (r"\|", r"\|")),
}
ENVIRONMENTS_WITH_COLUMNS = frozenset(["array", "subarray", "tabular", "alignat", "alignedat"])
