"""The errors that forte raises on purpose."""


class ForteError(Exception):
    """Something the user can put right. The message is one line and names the cause."""


class QueryError(ForteError):
    """A search that no index could answer as it was asked."""


class FormulaError(QueryError):
    """A formula that is empty, past a limit, or malformed MathML."""
