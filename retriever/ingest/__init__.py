"""The one way to write to an index: make a `Plan` (plan.py), then apply it (apply.py) in three steps.

1. comparison.py reads a feed and the index, and says what is new, changed and gone. It changes nothing.
2. encoding.py gives the formulas and texts of each batch their fields and vectors.
3. commit.py stores the batches and removes what is gone. Only it changes the index.
"""
