"""The signs of Unicode, each joined to the name of its command. `scripts/signs.py` writes this file.

The names and classes are those of unicode-math (https://ctan.org/pkg/unicode-math), copyright Will Robertson,
Philipp Stephani, Joseph Wright and Khaled Hosny, under the LaTeX Project Public License 1.3c. This extract is
no part of that package, and its authors do not maintain it.
"""

_CLASSES = {
    "symbol": """
£mathsterling ¥mathyen §mathsection ¬neg ¶mathparagraph ƵZbar ϶upbackepsilon ―horizbar ′prime
‵backprime ‸caretinsert ⁃hyphenbullet €euro ℧mho ℲFinv ⅁Game ⅂sansLturned ⅃sansLmirrored ⅄Yup
⅊PropertyLine ↨updownarrowbar ↴linefeed ↵carriagereturn ↸barovernorthwestarrow
↹barleftarrowrightarrowbar ↺acwopencirclearrow ↻cwopencirclearrow ⇞nHuparrow ⇟nHdownarrow
⇠leftdasharrow ⇡updasharrow ⇢rightdasharrow ⇣downdasharrow ⇦leftwhitearrow ⇧upwhitearrow
⇨rightwhitearrow ⇩downwhitearrow ⇪whitearrowupfrombar ∀forall ∁complement ∃exists ∅varnothing
∆increment ∎QED ∞infty ∟rightangle ∠angle ∡measuredangle ∢sphericalangle ∴therefore ∵because
∿sinewave ⊤top ⊥bot ⊹hermitmatrix ⊾measuredrightangle ⊿varlrtriangle ⋯unicodecdots ⌀diameter ⌂house
⌐invnot ⌑sqlozenge ⌒profline ⌓profsurf ⌗viewdata ⌙turnednot ⌠inttop ⌡intbottom ⌬varhexagonlrbonds
⌲conictaper ⌶topbot ⍀APLnotbackslash ⍓APLboxupcaret ⍰APLboxquestion ⍼rangledownzigzagarrow ⎔hexagon
⎛lparenuend ⎜lparenextender ⎝lparenlend ⎞rparenuend ⎟rparenextender ⎠rparenlend ⎡lbrackuend
⎢lbrackextender ⎣lbracklend ⎤rbrackuend ⎥rbrackextender ⎦rbracklend ⎧lbraceuend ⎨lbracemid
⎩lbracelend ⎪vbraceextender ⎫rbraceuend ⎬rbracemid ⎭rbracelend ⎮intextender ⎯harrowextender ⎲sumtop
⎳sumbottom ⎶bbrktbrk ⎸lvboxline ⎹rvboxline ⏎varcarriagereturn ⏠obrbrak ⏡ubrbrak ⏢trapezium ⏣benzenr
⏤strns ⏥fltns ⏦accurrent ⏧elinters ␢blanksymbol ␣mathvisiblespace ┆bdtriplevdash ▀blockuphalf
▄blocklowhalf █blockfull ▌blocklefthalf ▐blockrighthalf ░blockqtrshaded ▒blockhalfshaded
▓blockthreeqtrshaded ■mdlgblksquare □mdlgwhtsquare ▢squoval ▣blackinwhitesquare ▤squarehfill
▥squarevfill ▦squarehvfill ▧squarenwsefill ▨squareneswfill ▩squarecrossfill ▪smblksquare
▫smwhtsquare ▬hrectangleblack ▭hrectangle ▮vrectangleblack ▯vrectangle ▰parallelogramblack
▱parallelogram ▲bigblacktriangleup ▴blacktriangle ▶blacktriangleright ▸smallblacktriangleright
▹smalltriangleright ►blackpointerright ▻whitepointerright ▼bigblacktriangledown ▽bigtriangledown
▾blacktriangledown ▿triangledown ◀blacktriangleleft ◂smallblacktriangleleft ◃smalltriangleleft
◄blackpointerleft ◅whitepointerleft ◆mdlgblkdiamond ◇mdlgwhtdiamond ◈blackinwhitediamond ◉fisheye
◊mdlgwhtlozenge ◌dottedcircle ◍circlevertfill ◎bullseye ●mdlgblkcircle ◐circlelefthalfblack
◑circlerighthalfblack ◒circlebottomhalfblack ◓circletophalfblack ◔circleurquadblack
◕blackcircleulquadwhite ◖blacklefthalfcircle ◗blackrighthalfcircle ◘inversebullet
◙inversewhitecircle ◚invwhiteupperhalfcircle ◛invwhitelowerhalfcircle ◜ularc ◝urarc ◞lrarc ◟llarc
◠topsemicircle ◡botsemicircle ◢lrblacktriangle ◣llblacktriangle ◤ulblacktriangle ◥urblacktriangle
◦smwhtcircle ◧squareleftblack ◨squarerightblack ◩squareulblack ◪squarelrblack ◬trianglecdot
◭triangleleftblack ◮trianglerightblack ◯lgwhtcircle ◰squareulquad ◱squarellquad ◲squarelrquad
◳squareurquad ◴circleulquad ◵circlellquad ◶circlelrquad ◷circleurquad ◸ultriangle ◹urtriangle
◺lltriangle ◻mdwhtsquare ◼mdblksquare ◽mdsmwhtsquare ◾mdsmblksquare ◿lrtriangle ★bigstar
☆bigwhitestar ☉astrosun ☡danger ☻blacksmiley ☼sun ☽rightmoon ☾leftmoon ♀female ♂male ♠spadesuit
♡heartsuit ♢diamondsuit ♣clubsuit ♤varspadesuit ♥varheartsuit ♦vardiamondsuit ♧varclubsuit
♩quarternote ♪eighthnote ♫twonotes ♭flat ♮natural ♯sharp ♾acidfree ⚀dicei ⚁diceii ⚂diceiii ⚃diceiv
⚄dicev ⚅dicevi ⚆circledrightdot ⚇circledtwodots ⚈blackcircledrightdot ⚉blackcircledtwodots
⚥Hermaphrodite ⚪mdwhtcircle ⚫mdblkcircle ⚬mdsmwhtcircle ⚲neuter ✓checkmark ✠maltese ✪circledstar
✶varstar ✽dingasterisk ➛draftingarrow ⟀threedangle ⟁whiteinwhitetriangle ⟃subsetcirc ⟄supsetcirc
⟐diamondcdot ⤫rdiagovfdiag ⤬fdiagovrdiag ⤭seovnearrow ⤮neovsearrow ⤯fdiagovnearrow ⤰rdiagovsearrow
⤱neovnwarrow ⤲nwovnearrow ⤴uprightcurvearrow ⤵downrightcurvedarrow ⦁mdsmblkcircle ⦙fourvdots
⦚vzigzag ⦛measuredangleleft ⦜rightanglesqr ⦝rightanglemdot ⦞angles ⦟angdnr ⦠gtlpar ⦡sphericalangleup
⦢turnangle ⦣revangle ⦤angleubar ⦥revangleubar ⦦wideangledown ⦧wideangleup ⦨measanglerutone
⦩measanglelutonw ⦪measanglerdtose ⦫measangleldtosw ⦬measangleurtone ⦭measangleultonw
⦮measangledrtose ⦯measangledltosw ⦰revemptyset ⦱emptysetobar ⦲emptysetocirc ⦳emptysetoarr
⦴emptysetoarrl ⦺obot ⦻olcross ⦼odotslashdot ⦽uparrowoncircle ⦾circledwhitebullet ⦿circledbullet
⧂cirscir ⧃cirE ⧉boxonbox ⧊triangleodot ⧋triangleubar ⧌triangles ⧜iinfin ⧝tieinfty ⧞nvinfty ⧠laplac
⧧thermod ⧨downtriangleleftblack ⧩downtrianglerightblack ⧪blackdiamonddownarrow ⧬circledownarrow
⧭blackcircledownarrow ⧮errbarsquare ⧯errbarblacksquare ⧰errbardiamond ⧱errbarblackdiamond
⧲errbarcircle ⧳errbarblackcircle ⫡perps ⫱topcir ⬒squaretopblack ⬓squarebotblack ⬔squareurblack
⬕squarellblack ⬖diamondleftblack ⬗diamondrightblack ⬘diamondtopblack ⬙diamondbotblack ⬚dottedsquare
⬛lgblksquare ⬜lgwhtsquare ⬝vysmblksquare ⬞vysmwhtsquare ⬟pentagonblack ⬠pentagon ⬡varhexagon
⬢varhexagonblack ⬣hexagonblack ⬤lgblkcircle ⬥mdblkdiamond ⬦mdwhtdiamond ⬧mdblklozenge ⬨mdwhtlozenge
⬩smblkdiamond ⬪smblklozenge ⬫smwhtlozenge ⬬blkhorzoval ⬭whthorzoval ⬮blkvertoval ⬯whtvertoval
⭐medwhitestar ⭑medblackstar ⭒smwhitestar ⭓rightpentagonblack ⭔rightpentagon 〒postalmark 〰hzigzag
""",
    "binary": """
±pm ·cdotp ×times ÷div †dagger ‡ddagger •smblkcircle ⁀tieconcat ⁄fracslash ⅋upand −minus ∓mp
∔dotplus ∕divslash ∖smallsetminus ∗ast ∘vysmwhtcircle ∙vysmblkcircle ∧wedge ∨vee ∩cap ∪cup ∸dotminus
∾invlazys ≀wr ⊌cupleftarrow ⊍cupdot ⊎uplus ⊓sqcap ⊔sqcup ⊕oplus ⊖ominus ⊗otimes ⊘oslash ⊙odot
⊚circledcirc ⊛circledast ⊜circledequal ⊝circleddash ⊞boxplus ⊟boxminus ⊠boxtimes ⊡boxdot ⊺intercal
⊻veebar ⊼barwedge ⊽barvee ⋄smwhtdiamond ⋅cdot ⋆star ⋇divideontimes ⋉ltimes ⋊rtimes ⋋leftthreetimes
⋌rightthreetimes ⋎curlyvee ⋏curlywedge ⋒Cap ⋓Cup ⌅varbarwedge ⌆vardoublebarwedge ⌽obar
△bigtriangleup ▷triangleright ◁triangleleft ○mdlgwhtcircle ◫boxbar ⟇veedot ⟑wedgedot ⟕leftouterjoin
⟖rightouterjoin ⟗fullouterjoin ⟠lozengeminus ⟡concavediamond ⟢concavediamondtickleft
⟣concavediamondtickright ⟤whitesquaretickleft ⟥whitesquaretickright ⦵circlehbar ⦶circledvert
⦷circledparallel ⦸obslash ⦹operp ⧀olessthan ⧁ogreaterthan ⧄boxdiag ⧅boxbslash ⧆boxast ⧇boxcircle
⧈boxbox ⧍triangleserifs ⧖hourglass ⧗blackhourglass ⧢shuffle ⧫mdlgblklozenge ⧵setminus ⧶dsol ⧷rsolbar
⧸xsol ⧹xbsol ⧺doubleplus ⧻tripleplus ⧾tplus ⧿tminus ⨝Join ⨟zcmp ⨠zpipe ⨡zproject ⨢ringplus ⨣plushat
⨤simplus ⨥plusdot ⨦plussim ⨧plussubtwo ⨨plustrif ⨩commaminus ⨪minusdot ⨫minusfdots ⨬minusrdots
⨭opluslhrim ⨮oplusrhrim ⨯vectimes ⨰dottimes ⨱timesbar ⨲btimes ⨳smashtimes ⨴otimeslhrim ⨵otimesrhrim
⨶otimeshat ⨷Otimes ⨸odiv ⨹triangleplus ⨺triangleminus ⨻triangletimes ⨼intprod ⨽intprodr ⨾fcmp ⨿amalg
⩀capdot ⩁uminus ⩂barcup ⩃barcap ⩄capwedge ⩅cupvee ⩆cupovercap ⩇capovercup ⩈cupbarcap ⩉capbarcup
⩊twocups ⩋twocaps ⩌closedvarcup ⩍closedvarcap ⩎Sqcap ⩏Sqcup ⩐closedvarcupsmashprod ⩑wedgeodot
⩒veeodot ⩓Wedge ⩔Vee ⩕wedgeonwedge ⩖veeonvee ⩗bigslopedvee ⩘bigslopedwedge ⩚wedgemidvert ⩛veemidvert
⩜midbarwedge ⩝midbarvee ⩞doublebarwedge ⩟wedgebar ⩠wedgedoublebar ⩡varveebar ⩢doublebarvee
⩣veedoublebar ⩤dsub ⩥rsub ⩱eqqplus ⩲pluseqq ⫴interleave ⫵nhVvert ⫶threedotcolon ⫻trslash ⫽sslash
⫾talloblong
""",
    "relation": """
⁐closure ∈in ∊smallin ∋ni ∍smallni ∝propto ∣mid ∥parallel ∶mathratio ∷Colon ∹dashcolon
∺dotsminusdots ∻kernelcontraction ∼sim ∽backsim ≂eqsim ≃simeq ≃sime ≅cong ≆simneqq ≈approx ≊approxeq
≋approxident ≌backcong ≍asymp ≎Bumpeq ≏bumpeq ≐doteq ≑Doteq ≒fallingdotseq ≓risingdotseq ≔coloneq
≕eqcolon ≖eqcirc ≗circeq ≘arceq ≙wedgeq ≚veeeq ≛stareq ≜triangleq ≝eqdef ≞measeq ≟questeq ≡equiv
≣Equiv ≤leq ≥geq ≦leqq ≧geqq ≨lneqq ≩gneqq ≪ll ≫gg ≬between ≲lesssim ≳gtrsim ≶lessgtr ≷gtrless ≺prec
≻succ ≼preccurlyeq ≽succcurlyeq ≾precsim ≿succsim ⊂subset ⊃supset ⊆subseteq ⊇supseteq ⊊subsetneq
⊋supsetneq ⊏sqsubset ⊐sqsupset ⊑sqsubseteq ⊒sqsupseteq ⊢vdash ⊣dashv ⊦assert ⊧models ⊨vDash ⊩Vdash
⊪Vvdash ⊫VDash ⊰prurel ⊱scurel ⊲vartriangleleft ⊳vartriangleright ⊴trianglelefteq ⊵trianglerighteq
⊶origof ⊷imageof ⊸multimap ⋈bowtie ⋍backsimeq ⋐Subset ⋑Supset ⋔pitchfork ⋕equalparallel ⋖lessdot
⋗gtrdot ⋘lll ⋙ggg ⋚lesseqgtr ⋛gtreqless ⋜eqless ⋝eqgtr ⋞curlyeqprec ⋟curlyeqsucc ⋤sqsubsetneq
⋥sqsupsetneq ⋦lnsim ⋧gnsim ⋨precnsim ⋩succnsim ⋮vdots ⋰adots ⋱ddots ⋲disin ⋳varisins ⋴isins ⋵isindot
⋶varisinobar ⋷isinobar ⋸isinvb ⋹isinE ⋺nisd ⋻varnis ⋼nis ⋽varniobar ⋾niobar ⋿bagmember ⌢frown ⌣smile
⌿APLnotslash ▵vartriangle ⟂perp ⟈bsolhsub ⟉suphsol ⟒upin ⟓pullback ⟔pushout ⟚DashVDash ⟛dashVdash
⟜multimapinv ⟝vlongdash ⟞longdashv ⟟cirbot ⥼leftfishtail ⥽rightfishtail ⥾upfishtail ⥿downfishtail
⦂typecolon ⧎rtriltri ⧏ltrivb ⧐vbrtri ⧑lfbowtie ⧒rfbowtie ⧓fbowtie ⧔lftimes ⧕rftimes ⧟dualmap
⧡lrtriangleeq ⧣eparsl ⧤smeparsl ⧥eqvparsl ⧦gleichstark ⧴ruledelayed ⩙veeonwedge ⩦eqdot ⩧dotequiv
⩨equivVert ⩩equivVvert ⩪dotsim ⩫simrdots ⩬simminussim ⩭congdot ⩮asteq ⩯hatapprox ⩰approxeqq ⩳eqqsim
⩷ddotseq ⩸equivDD ⩹ltcir ⩺gtcir ⩻ltquest ⩼gtquest ⩽leqslant ⩾geqslant ⩿lesdot ⪀gesdot ⪁lesdoto
⪂gesdoto ⪃lesdotor ⪄gesdotol ⪅lessapprox ⪆gtrapprox ⪇lneq ⪈gneq ⪉lnapprox ⪊gnapprox ⪋lesseqqgtr
⪌gtreqqless ⪍lsime ⪎gsime ⪏lsimg ⪐gsiml ⪑lgE ⪒glE ⪓lesges ⪔gesles ⪕eqslantless ⪖eqslantgtr ⪗elsdot
⪘egsdot ⪙eqqless ⪚eqqgtr ⪛eqqslantless ⪜eqqslantgtr ⪝simless ⪞simgtr ⪟simlE ⪠simgE ⪡Lt ⪢Gt
⪣partialmeetcontraction ⪤glj ⪥gla ⪦ltcc ⪧gtcc ⪨lescc ⪩gescc ⪪smt ⪫lat ⪬smte ⪭late ⪮bumpeqq ⪯preceq
⪰succeq ⪱precneq ⪲succneq ⪳preceqq ⪴succeqq ⪵precneqq ⪶succneqq ⪷precapprox ⪸succapprox ⪹precnapprox
⪺succnapprox ⪻Prec ⪼Succ ⪽subsetdot ⪾supsetdot ⪿subsetplus ⫀supsetplus ⫁submult ⫂supmult ⫃subedot
⫄supedot ⫅subseteqq ⫆supseteqq ⫇subsim ⫈supsim ⫉subsetapprox ⫊supsetapprox ⫋subsetneqq ⫌supsetneqq
⫍lsqhook ⫎rsqhook ⫏csub ⫐csup ⫑csube ⫒csupe ⫓subsup ⫔supsub ⫕subsub ⫖supsup ⫗suphsub ⫘supdsub ⫙forkv
⫚topfork ⫛mlcp ⫝forksnot ⫞shortlefttack ⫟shortdowntack ⫠shortuptack ⫢vDdash ⫣dashV ⫤Dashv ⫥DashV
⫦varVdash ⫧Barv ⫨vBar ⫩vBarv ⫪barV ⫫Vbar ⫬Not ⫭bNot ⫮revnmid ⫯cirmid ⫰midcir ⫲nhpar ⫳parsim ⫷lllnest
⫸gggnest ⫹leqqslant ⫺geqqslant
""",
    "arrow": """
←leftarrow ↑uparrow →rightarrow ↓downarrow ↔leftrightarrow ↕updownarrow ↖nwarrow ↗nearrow ↘searrow
↙swarrow ↜leftwavearrow ↝rightwavearrow ↞twoheadleftarrow ↟twoheaduparrow ↠twoheadrightarrow
↡twoheaddownarrow ↢leftarrowtail ↣rightarrowtail ↤mapsfrom ↥mapsup ↦mapsto ↧mapsdown ↩hookleftarrow
↪hookrightarrow ↫looparrowleft ↬looparrowright ↭leftrightsquigarrow ↯downzigzagarrow ↰Lsh ↱Rsh ↲Ldsh
↳Rdsh ↶curvearrowleft ↷curvearrowright ↼leftharpoonup ↽leftharpoondown ↾upharpoonright
↿upharpoonleft ⇀rightharpoonup ⇁rightharpoondown ⇂downharpoonright ⇃downharpoonleft ⇄rightleftarrows
⇅updownarrows ⇆leftrightarrows ⇇leftleftarrows ⇈upuparrows ⇉rightrightarrows ⇊downdownarrows
⇋leftrightharpoons ⇌rightleftharpoons ⇐Leftarrow ⇑Uparrow ⇒Rightarrow ⇓Downarrow ⇔Leftrightarrow
⇕Updownarrow ⇖Nwarrow ⇗Nearrow ⇘Searrow ⇙Swarrow ⇚Lleftarrow ⇛Rrightarrow ⇜leftsquigarrow
⇝rightsquigarrow ⇤barleftarrow ⇥rightarrowbar ⇴circleonrightarrow ⇵downuparrows ⇶rightthreearrows
⇷nvleftarrow ⇸nvrightarrow ⇹nvleftrightarrow ⇺nVleftarrow ⇻nVrightarrow ⇼nVleftrightarrow
⇽leftarrowtriangle ⇾rightarrowtriangle ⇿leftrightarrowtriangle ⟰UUparrow ⟱DDownarrow
⟲acwgapcirclearrow ⟳cwgapcirclearrow ⟴rightarrowonoplus ⟵longleftarrow ⟶longrightarrow
⟷longleftrightarrow ⟸Longleftarrow ⟹Longrightarrow ⟺Longleftrightarrow ⟻longmapsfrom ⟼longmapsto
⟽Longmapsfrom ⟾Longmapsto ⟿longrightsquigarrow ⤀nvtwoheadrightarrow ⤁nVtwoheadrightarrow
⤂nvLeftarrow ⤃nvRightarrow ⤄nvLeftrightarrow ⤅twoheadmapsto ⤆Mapsfrom ⤇Mapsto ⤈downarrowbarred
⤉uparrowbarred ⤊Uuparrow ⤋Ddownarrow ⤌leftbkarrow ⤍rightbkarrow ⤎leftdbkarrow ⤏dbkarrow ⤐drbkarrow
⤑rightdotarrow ⤒baruparrow ⤓downarrowbar ⤔nvrightarrowtail ⤕nVrightarrowtail ⤖twoheadrightarrowtail
⤗nvtwoheadrightarrowtail ⤘nVtwoheadrightarrowtail ⤙lefttail ⤚righttail ⤛leftdbltail ⤜rightdbltail
⤝diamondleftarrow ⤞rightarrowdiamond ⤟diamondleftarrowbar ⤠barrightarrowdiamond ⤡nwsearrow
⤢neswarrow ⤣hknwarrow ⤤hknearrow ⤥hksearrow ⤦hkswarrow ⤧tona ⤨toea ⤩tosa ⤪towa ⤳rightcurvedarrow
⤶leftdowncurvedarrow ⤷rightdowncurvedarrow ⤸cwrightarcarrow ⤹acwleftarcarrow ⤺acwoverarcarrow
⤻acwunderarcarrow ⤼curvearrowrightminus ⤽curvearrowleftplus ⤾cwundercurvearrow ⤿ccwundercurvearrow
⥀acwcirclearrow ⥁cwcirclearrow ⥂rightarrowshortleftarrow ⥃leftarrowshortrightarrow
⥄shortrightarrowleftarrow ⥅rightarrowplus ⥆leftarrowplus ⥇rightarrowx ⥈leftrightarrowcircle
⥉twoheaduparrowcircle ⥊leftrightharpoonupdown ⥋leftrightharpoondownup ⥌updownharpoonrightleft
⥍updownharpoonleftright ⥎leftrightharpoonupup ⥏updownharpoonrightright ⥐leftrightharpoondowndown
⥑updownharpoonleftleft ⥒barleftharpoonup ⥓rightharpoonupbar ⥔barupharpoonright ⥕downharpoonrightbar
⥖barleftharpoondown ⥗rightharpoondownbar ⥘barupharpoonleft ⥙downharpoonleftbar ⥚leftharpoonupbar
⥛barrightharpoonup ⥜upharpoonrightbar ⥝bardownharpoonright ⥞leftharpoondownbar ⥟barrightharpoondown
⥠upharpoonleftbar ⥡bardownharpoonleft ⥢leftharpoonsupdown ⥣upharpoonsleftright ⥤rightharpoonsupdown
⥥downharpoonsleftright ⥦leftrightharpoonsup ⥧leftrightharpoonsdown ⥨rightleftharpoonsup
⥩rightleftharpoonsdown ⥪leftharpoonupdash ⥫dashleftharpoondown ⥬rightharpoonupdash
⥭dashrightharpoondown ⥮updownharpoonsleftright ⥯downupharpoonsleftright ⥰rightimply ⥱equalrightarrow
⥲similarrightarrow ⥳leftarrowsimilar ⥴rightarrowsimilar ⥵rightarrowapprox ⥶ltlarr ⥷leftarrowless
⥸gtrarr ⥹subrarr ⥺leftarrowsubset ⥻suplarr ⬰circleonleftarrow ⬱leftthreearrows ⬲leftarrowonoplus
⬳longleftsquigarrow ⬴nvtwoheadleftarrow ⬵nVtwoheadleftarrow ⬶twoheadmapsfrom ⬷twoheadleftdbkarrow
⬸leftdotarrow ⬹nvleftarrowtail ⬺nVleftarrowtail ⬻twoheadleftarrowtail ⬼nvtwoheadleftarrowtail
⬽nVtwoheadleftarrowtail ⬾leftarrowx ⬿leftcurvedarrow ⭀equalleftarrow ⭁bsimilarleftarrow
⭂leftarrowbackapprox ⭃rightarrowgtr ⭄rightarrowsupset ⭅LLeftarrow ⭆RRightarrow ⭇bsimilarrightarrow
⭈rightarrowbackapprox ⭉similarleftarrow ⭊leftarrowapprox ⭋leftarrowbsimilar ⭌rightarrowbsimilar
""",
    "negated": """
↚nleftarrow ↛nrightarrow ↮nleftrightarrow ⇍nLeftarrow ⇎nLeftrightarrow ⇏nRightarrow ∄nexists ∉notin
∌nni ∤nmid ∦nparallel ≁nsim ≄nsime ≄nsimeq ≇ncong ≉napprox ≠ne ≢nequiv ≭nasymp ≮nless ≯ngtr ≰nleq
≱ngeq ≴nlesssim ≵ngtrsim ≸nlessgtr ≹ngtrless ⊀nprec ⊁nsucc ⊄nsubset ⊅nsupset ⊈nsubseteq ⊉nsupseteq
⊬nvdash ⊭nvDash ⊮nVdash ⊯nVDash ⋠npreccurlyeq ⋡nsucccurlyeq ⋢nsqsubseteq ⋣nsqsupseteq
⋪nvartriangleleft ⋫nvartriangleright ⋬ntrianglelefteq ⋭ntrianglerighteq ⫝̸forks
""",
    "big": """
∏prod ∐coprod ∑sum ⋀bigwedge ⋁bigvee ⋂bigcap ⋃bigcup ⟘bigbot ⟙bigtop ⨀bigodot ⨁bigoplus ⨂bigotimes
⨃bigcupdot ⨄biguplus ⨅bigsqcap ⨆bigsqcup ⨇conjquant ⨈disjquant ⨉bigtimes ⨊modtwosum ⨐cirfnint
⨞bigtriangleleft ⫼biginterleave ⫿bigtalloblong
""",
    "integral": """
∫int ∬iint ∭iiint ∮oint ∯oiint ∰oiiint ∱intclockwise ∲varointclockwise ∳ointctrclockwise ⨋sumint
⨍intbar ⨎intBar ⨏fint ⨑awint ⨒rppolint ⨓scpolint ⨔npolint ⨕pointint ⨖sqint ⨗intlarhk ⨘intx ⨙intcap
⨚intcup ⨛upint ⨜lowint
""",
    "open": """
⌈lceil ⌊lfloor ⌜ulcorner ⌞llcorner ⎰lmoustache ❲lbrbrak ⟅lbag ⟦lBrack ⟨langle ⟪lAngle ⟬Lbrbrak
⟮lgroup ⦃lBrace ⦅lParen ⦇llparenthesis ⦉llangle ⦋lbrackubar ⦍lbrackultick ⦏lbracklltick ⦑langledot
⦓lparenless ⦕Lparengtr ⦗lblkbrbrak ⧘lvzigzag ⧚Lvzigzag ⧼lcurvyangle
""",
    "close": """
⌉rceil ⌋rfloor ⌝urcorner ⌟lrcorner ⎱rmoustache ❳rbrbrak ⟆rbag ⟧rBrack ⟩rangle ⟫rAngle ⟭Rbrbrak
⟯rgroup ⦄rBrace ⦆rParen ⦈rrparenthesis ⦊rrangle ⦌rbrackubar ⦎rbracklrtick ⦐rbrackurtick ⦒rangledot
⦔rparengtr ⦖Rparenless ⦘rblkbrbrak ⧙rvzigzag ⧛Rvzigzag ⧽rcurvyangle
""",
}
# For each class, the character of each command.
SIGNS = {name: {"\\" + sign[1:]: sign[0] for sign in signs.split()} for name, signs in _CLASSES.items()}
