"""Born-digital PDFs, read from where their glyphs stand.

A page goes through these steps. `glyphs` lists its glyphs and rules, with the help of `fonts` and `encodings`.
`joining` mends the symbols that are drawn in parts. `structures` collapses `fractions`, `accents`, `limits` and
`fences`, narrowest first, and then `diagrams`. `lines` sets what is left in lines, and `furniture` drops running heads. `flow` groups
the lines as `headings`, `displays` and paragraphs, in which `inline` tells mathematics from prose. `scripts` and
`writing` turn a row of boxes into LaTeX.
"""
