"""Born-digital PDFs, read from where their glyphs stand.

A page goes through these steps:

1. `glyphs` lists its glyphs, with the help of `fonts` and `encodings`, and `drawing` lists its rules.
2. `joining` mends the symbols that are drawn in parts.
3. `structures` collapses `fractions`, `accents`, `limits` and `fences`, narrowest first, and then `diagrams`.
4. `lines` sets what is left in lines, and `furniture` drops running heads and page numbers.
5. `flow` groups the lines as `headings`, `displays` and `paragraphs`. `inline` tells mathematics from prose.
6. `scripts` and `writing` turn a row of boxes into LaTeX.
"""
