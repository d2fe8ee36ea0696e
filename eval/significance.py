"""Whether two runs differ by more than the choice of topics explains."""

import numpy as np

from .measures import Evaluation

_RESAMPLES = 9999


def p_values(run: Evaluation, baseline: Evaluation) -> dict[str, float]:
    """For each measure, the two-sided paired randomisation test of Smucker, Allan and Carterette (2007)."""
    from scipy.stats import permutation_test  # It is slow to import, and one run needs no test.

    names = [name for name in run.measures if not name.startswith("judged")]
    gains = np.array(
        [
            [scores[name] - baseline.per_topic[topic][name] for topic, scores in run.per_topic.items()]
            for name in names
        ]
    )
    if gains.shape[1] < 2:
        return dict.fromkeys(names, 1.0)
    test = permutation_test(
        [gains],
        np.mean,
        permutation_type="samples",
        n_resamples=_RESAMPLES,
        batch=500,
        axis=1,
        random_state=0,
    )
    return dict(zip(names, test.pvalue.tolist(), strict=True))
