"""Whether two runs differ by more than the choice of topics explains."""

import numpy as np
from numpy.typing import NDArray

from .measures import BPREFS, HARMONIC, Evaluation, harmonic_mean

_RESAMPLES = 9999


def p_values(run: Evaluation, baseline: Evaluation) -> dict[str, float]:
    """For each measure, the two-sided paired randomisation test of Smucker, Allan and Carterette (2007)."""
    from scipy.stats import permutation_test  # It is slow to import, and one run needs no test.

    names = [name for name in run.measures if not name.startswith("judged")]
    if len(run.per_topic) < 2:
        return dict.fromkeys(names, 1.0)
    ours, theirs = (
        np.array([[system.per_topic[topic][name] for name in names] for topic in run.per_topic])
        for system in (run, baseline)
    )
    middle = (ours + theirs).mean(0) / 2

    def gains(signs: NDArray[np.float64], axis: int) -> NDArray[np.float64]:
        """Each measure's difference of means, if the runs swap their scores where the sign is -1."""
        gain: NDArray[np.float64] = (signs * (ours - theirs).T).mean(axis)
        if HARMONIC in names:
            columns = [names.index(name) for name in BPREFS]
            first, second = (
                harmonic_mean(*(middle[at] + side * gain[..., at] for at in columns)) for side in (0.5, -0.5)
            )
            gain[..., names.index(HARMONIC)] = first - second
        return gain

    test = permutation_test(
        [np.ones((len(names), len(ours)))],
        gains,
        permutation_type="samples",
        vectorized=True,
        n_resamples=_RESAMPLES,
        batch=500,
        axis=1,
        random_state=0,
    )
    return dict(zip(names, test.pvalue.tolist(), strict=True))
