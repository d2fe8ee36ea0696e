// Typst gives a character to only one part of a tall bracket.
#set page(width: 13cm, height: 19cm, margin: 1.8cm)
The tallest brackets of a matrix are made of three or more pieces each
$ M = mat(delim: "[", a, b; c, d; e, f; g, h) $
and in $x_n$ a letter is wider than it is in the $n$ words of this sentence.
