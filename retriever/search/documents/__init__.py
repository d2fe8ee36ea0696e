"""A search for documents: the `question`, `collecting` its scored formulas by document, and the `hits`."""
