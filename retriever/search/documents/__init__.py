"""A search for documents: the `question`, its formulas' `matches`, the `candidates`' scores, and `hits`."""
