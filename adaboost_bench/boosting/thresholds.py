"""Where to cut scores into label sets."""

import numpy as np

# Scores closer than this differ by rounding alone, and no cut goes between them.
LEAST_GAP = 1e-9


def best_threshold(scores: np.ndarray, relevant: np.ndarray, goal: str) -> float:
    """The midpoint between neighbouring scores with the least Hamming loss or the best micro F1.

    The lowest of equally good ones wins. If all scores are equal, the threshold is 0.
    """
    ordered, positives = np.sort(scores, axis=None), np.sort(scores[relevant])
    n_below = np.flatnonzero(np.diff(ordered) > LEAST_GAP) + 1
    if n_below.size == 0:
        return 0.0
    cuts = (ordered[n_below - 1] + ordered[n_below]) / 2
    hits, predicted = positives.size - positives.searchsorted(cuts), ordered.size - n_below
    merit = 2 * hits - predicted if goal == "hamming" else hits / (predicted + positives.size)
    return float(cuts[merit.argmax()])
