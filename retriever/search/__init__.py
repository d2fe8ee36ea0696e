"""One search: analyse the query, have a source propose candidates, score them, and collect the hits."""
