"""forte's field on a site's own index: how it is filled, queried and ranked."""
