"""The LaTeX reader, from tokens to a tree, and the writer that turns a tree back into LaTeX."""
