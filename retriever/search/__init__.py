"""One search: the query, its candidates, a shortlist of them, and the hits."""
