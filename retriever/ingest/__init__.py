"""The one way to write to an index: make a `Plan` (plan.py), then apply it (apply.py).

A plan names where its rows come from: a program (feed.py), files (mirror.py) or the index itself (upgrade.py).
"""
