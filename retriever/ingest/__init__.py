"""Writing to an index: adding rows, following documents, replacing and upgrading."""
