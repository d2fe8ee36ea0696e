"""The built-in catalogue of concepts, and the search for those that fit a query."""
