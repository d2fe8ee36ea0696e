"""A formula in, fields out. Nothing here knows of indexes."""
