"""Search for mathematics by formula."""
