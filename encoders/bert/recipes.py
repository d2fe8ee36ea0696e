"""Everything but the data that decides what a BERT run learns."""

from dataclasses import dataclass

SCRATCH = "scratch"


@dataclass(frozen=True)
class Recipe:
    start: str  # a name on the Hugging Face Hub, a folder, or SCRATCH
    steps: int
    pairs: int  # in a batch for the paper's two tasks
    batch: int  # formulas in a batch for the retrieval loss
    retrieval: bool
    most_tokens: int = 128
    seed: int = 0
    without: tuple[str, ...] = ()  # signals that the retrieval loss leaves out


PRESETS = {
    "shipped": Recipe(SCRATCH, 1700, pairs=32, batch=192, retrieval=True),
    "paper": Recipe("google-bert/bert-base-uncased", 20_000, pairs=16, batch=64, retrieval=False),
}
