"""forte's field on a site's own index: its `attachment`, `values`, query `clauses`, and the `window` ranked."""
