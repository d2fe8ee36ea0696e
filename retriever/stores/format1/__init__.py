"""Readers of index format 1, frozen. They serve only to look at such an index and to upgrade it.

They name every table, column and field themselves, so that a change to the present format cannot reach them.
"""
