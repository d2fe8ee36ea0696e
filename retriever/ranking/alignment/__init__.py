"""Tree alignment: which nodes of a formula answer to which nodes of the query."""
