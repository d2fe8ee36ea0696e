"""Documents, in which formulas stand among text. Each kind is read as `pieces`, which become occurrences."""
