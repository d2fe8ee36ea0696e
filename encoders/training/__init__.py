"""What training the encoders has in common: the corpus, the retrieval objective, the loop and its folder."""

SCRATCH = "scratch"  # the start of a run that begins with random weights
