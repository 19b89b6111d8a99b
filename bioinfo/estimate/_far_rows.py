"""The model's one guard: rows so far from the rest that they would decide its figure."""

import numpy as np
from scipy import special

from bioinfo.core._labelled import Labelled
from bioinfo.core._rows import SMALL
from bioinfo.core._types import Bools, Floats
from bioinfo.core.scatter import median_and_spread
from bioinfo.estimate._scatter import Scatter, scatter_of

FAR_CELL = 12  # Standard deviations from its column's median.
MOST_FAR = 0.3  # Of the rows. What is left after more is no longer the caller's data.
MOST_SEARCHES = 4  # One far row can hide another.
FALSE_ALARMS = 0.01  # The chance that Gaussian data has any far row.
LEAST_EXCESS = 3  # A far row's squared distance is at least this many times the median.
MOST_EXCESS = 50  # And however long the data's own tail, this many times is far.
TAIL_QUARTILES = 6  # Between those, the limit is so many upper quartiles out, on a log scale.
SHADOW = 16  # A far row moves its person's others by 1 / (n - 1) of its distance. Allow four times.
STRANGER_SHARE = 0.5  # Of a stranger's squared distance, which nearly all strangers exceed.


def scatter_without_far_rows(data: Labelled, seed: int) -> Scatter:
    """Screen each column, and then set aside rows far from their person until none is left."""
    median, spread = median_and_spread(data.sample[0])
    with np.errstate(over="ignore"):
        reach = np.where(spread > 0, FAR_CELL * spread, np.inf)
        low, high = median - reach, median + reach
    blocks = data.rows.blocks(SMALL)
    is_near = np.concatenate([((b >= low) & (b <= high)).all(axis=1) for _, b in blocks])
    near = data.take(is_near) if is_near.mean() >= 1 - MOST_FAR else data

    scatter = scatter_of(near, seed)
    for _ in range(MOST_SEARCHES):
        is_near = ~_far_from_their_person(scatter)
        if is_near.all() or is_near.sum() < (1 - MOST_FAR) * len(data.rows):
            break
        scatter = scatter_of(scatter.data.take(is_near), seed)
    return scatter


def _far_from_their_person(scatter: Scatter) -> Bools:
    """By the standard of chance, and by the data's own."""
    person, distance, leverage = scatter.data.person, scatter.distances, scatter.leverage
    samples, worst = scatter.data.counts[person], np.zeros(len(scatter.means))
    np.maximum.at(worst, person, leverage)
    # A row may be far only because a worse one has dragged its person's mean. The share is never
    # over a half, so that both rows of a person with two are named.
    in_shadow = leverage < worst[person] * np.minimum(0.5, SHADOW / np.maximum(samples - 1, 1) ** 2)
    return (distance > _limit(distance[samples > 1], scatter)) & ~in_shadow


def _limit(distance: Floats, scatter: Scatter) -> float:
    """The squared distance beyond which a row is far."""
    median, upper = np.quantile(distance + np.finfo(float).tiny, [0.5, 0.75])
    # For Gaussian data it has an F distribution. Real data has wider tails, and is allowed them.
    (people, features), rows = scatter.means.shape, len(scatter.data.rows)
    usual, rare = special.fdtri(features, rows - people - features, [0.5, 1 - FALSE_ALARMS / rows])
    own_tail = min(upper / median, MOST_EXCESS ** (1 / TAIL_QUARTILES)) ** TAIL_QUARTILES
    limit = median * max(rare / usual, LEAST_EXCESS, own_tail)
    if scatter.recoded.is_dithered:
        # On a coarse scale a rare step is a long way, and no fault. A wrong label goes much further.
        strangers = 2 * (scatter.means @ scatter.whitener).var(axis=0).sum()
        return max(limit, STRANGER_SHARE * strangers)
    return limit
