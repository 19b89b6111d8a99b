"""Error rates of a matcher, from its scores."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from bioinfo.core._labels import as_groups
from bioinfo.core._messages import with_progress
from bioinfo.core._types import Floats, Interval, Seed

CHANCE = 0.5  # The equal error rate, and the area under the curve, of scores that say nothing.
DISTANCE_EVIDENCE = 2  # Standard errors. With less, a weak matcher could be reversed by luck.
RESAMPLES = 400  # Leaves ten beyond each end of the interval.
FEWEST_FOR_INTERVAL = 5  # People with genuine scores. Fewer give too few distinct resamples.
ONE_FALSE_MATCH_IN = (100, 1_000, 10_000)  # The customary false match rates: 1%, 0.1% and 0.01%.
FEWEST_FALSE_MATCHES = 10  # A threshold set by ten has its true rate within about a factor of two.


@dataclass(frozen=True)
class ErrorRates:
    """How well scores tell genuine comparisons from impostors, as `error_rates` returns it.

    Attributes
    ----------
    eer : float
        The equal error rate, on the convex hull of the trade-off.
    cllr : float
        The cost, in bits, of reading the scores as natural logarithms of likelihood ratios.
    min_cllr : float
        That cost after the best recalibration that keeps their order: 0 is perfect, 1 useless.
    higher_is_alike : bool
        False if the scores were read as distances, and so negated.
    eer_interval : (float, float) or None
        A 95% interval from resampling people. None unless they were given, and at least five have
        genuine scores.
    fnmr_at_fmr : dict of float to float
        For the false match rates 0.01, 0.001 and 0.0001, the lowest false non-match rate of any one
        threshold that stays within that rate. A rate is left out unless it allows ten false
        matches, so the three need 1,000, 10,000 and 100,000 impostor scores.
    fmr : array of shape (corners,)
        False match rates at the corners of the hull, from 1 down to 0.
    fnmr : array of shape (corners,)
        False non-match rates at the same corners.
    """

    eer: float
    cllr: float
    min_cllr: float
    higher_is_alike: bool
    eer_interval: Interval | None
    fnmr_at_fmr: dict[float, float] = field(hash=False)
    fmr: Floats = field(repr=False, compare=False)
    fnmr: Floats = field(repr=False, compare=False)


def error_rates(
    genuine: ArrayLike,
    impostor: ArrayLike,
    *,
    higher_is_alike: bool | None = None,
    people: tuple[ArrayLike, ArrayLike] | None = None,
    rng: Seed = 0,
) -> ErrorRates:
    """Error rates from the scores of same-person and of different-person comparisons.

    Tied scores are accepted or rejected together. The chapter "A matcher and its errors" explains
    the rates, and the manual the options.

    Parameters
    ----------
    genuine : array of shape (genuine,)
        The scores of two samples of one person.
    impostor : array of shape (impostors,)
        The scores of samples of different people.
    higher_is_alike : bool, optional
        False for distances. By default higher scores mean more alike, unless the genuine ones are
        all the lower, or lower by two standard errors of their ranks.
    people : pair of arrays of shapes (genuine,) and (impostors, 2), optional
        The person of each genuine score, and the two people of each impostor score. With them,
        the equal error rate gets an interval.
    rng : int or numpy.random.Generator
        For resampling the people.

    Returns
    -------
    ErrorRates
        The equal error rate, the costs, and the whole trade-off.

    Raises
    ------
    ValueError
        If a list of scores is empty or holds NaN, or `people` does not match the scores.

    Examples
    --------
    >>> error_rates([2, 3, 4, 5], [0, 1, 2, 3]).eer
    0.25
    """
    genuine, impostor = _checked_scores(genuine, "genuine"), _checked_scores(impostor, "impostor")
    if higher_is_alike is None:
        higher_is_alike = not are_distances(genuine, impostor)
    if not higher_is_alike:
        genuine, impostor = -genuine, -impostor

    *pools, fmr, fnmr = hull(*_histograms(genuine, impostor))
    # A score s gives the right answer the probability 1 / (1 + exp(∓s)), and costs its logarithm.
    nats = np.logaddexp(0, -genuine).mean() + np.logaddexp(0, impostor).mean()
    # At best, it gives each answer the probability that the answer has in the score's pool.
    least_nats = abs(special.rel_entr(pools, sum(pools)).sum())
    cllr, min_cllr = (float(each / np.log(4)) for each in (nats, least_nats))
    interval = None if people is None else _eer_interval(genuine, impostor, people, rng)
    points = _fnmr_at_fmr(genuine, impostor)
    eer = _equal_error(fmr, fnmr)
    return ErrorRates(eer, cllr, min_cllr, higher_is_alike, interval, points, fmr, fnmr)


def hull(genuines: Floats, impostors: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The convex hull of the trade-off between false matches and false non-matches.

    Neighbouring bins are pooled until the genuine fraction only rises. The pools are the hull's
    sides.

    Parameters
    ----------
    genuines, impostors : arrays of shape (bins,)
        The fraction of each kind of score in bins of rising score. Each sums to 1.

    Returns
    -------
    genuine_pools, impostor_pools : arrays of shape (pools,)
        The fraction of each kind in each pool.
    fmr, fnmr : arrays of shape (pools + 1,)
        The false match and false non-match rates, with a threshold at each edge of a pool.
    """
    occupied = genuines + impostors > 0
    genuines, impostors = genuines[occupied], impostors[occupied]
    weights = genuines + impostors
    pool_starts = optimize.isotonic_regression(genuines / weights, weights=weights).blocks[:-1]
    genuine_pools = np.add.reduceat(genuines, pool_starts)
    impostor_pools = np.add.reduceat(impostors, pool_starts)

    # A threshold wrongly rejects the genuine scores below it, and accepts the impostors above.
    fnmr = np.r_[0, genuine_pools.cumsum()]
    fmr = np.r_[0, impostor_pools[::-1].cumsum()][::-1]
    return genuine_pools, impostor_pools, fmr, fnmr


def _checked_scores(scores: ArrayLike, name: str) -> Floats:
    values = np.asarray(scores, float)
    if values.size == 0 or np.squeeze(values).ndim > 1:
        raise ValueError(f"{name} must be one list of scores, not of shape {values.shape}.")
    if np.isnan(values).any():
        raise ValueError(f"Score {np.isnan(values).argmax()} of {name} is NaN (counting from 0).")
    return values.ravel()


def _histograms(genuine: Floats, impostor: Floats) -> tuple[Floats, Floats]:
    """The fraction of each kind of score in bins of rising score.

    Only an impostor's place among the genuine scores matters. So each distinct genuine score has
    an odd bin to itself, and the even bins are the gaps around them.
    """
    levels, repeats = np.unique(genuine, return_counts=True)
    ranked = np.sort(impostor)
    edges = np.ravel([ranked.searchsorted(levels, side) for side in ("left", "right")], order="F")
    impostor_bins = np.diff(edges, prepend=0, append=len(impostor)) / len(impostor)
    genuine_bins = np.zeros(len(impostor_bins))
    genuine_bins[1::2] = repeats / len(genuine)
    return genuine_bins, impostor_bins


def are_distances(genuine: Floats, impostor: Floats) -> bool:
    """Whether the genuine scores are all the lower, or lower by more than chance would have them."""
    genuine_bins, impostor_bins = _histograms(genuine, impostor)
    # The chance that a genuine score is above an impostor's. A tie counts as half.
    area = genuine_bins @ (impostor_bins.cumsum() - impostor_bins / 2)
    # By chance alone, a score's rank among the other kind is uniform, with variance 1/12.
    standard_error = np.sqrt((1 / len(genuine) + 1 / len(impostor)) / 12)
    return bool(area <= max(CHANCE - DISTANCE_EVIDENCE * standard_error, 0))


def _equal_error(fmr: Floats, fnmr: Floats) -> float:
    return min(float(np.interp(0, fnmr - fmr, fmr)), CHANCE)


def _fnmr_at_fmr(genuine: Floats, impostor: Floats) -> dict[float, float]:
    rates = {}
    for one_in in ONE_FALSE_MATCH_IN:
        allowed = len(impostor) // one_in
        if allowed >= FEWEST_FALSE_MATCHES:
            # The next impostor down must be rejected, and so must every score that ties with it.
            highest_rejected = np.partition(impostor, -allowed - 1)[-allowed - 1]
            rates[1 / one_in] = float(np.mean(genuine <= highest_rejected))
    return rates


def _eer_interval(genuine: Floats, impostor: Floats, people: Any, rng: Seed) -> Interval | None:
    """The bootstrap interval over people, or None if they are too few."""
    singles, pairs = (np.asarray(labels, object) for labels in people)
    if singles.shape != genuine.shape or pairs.shape != (len(impostor), 2):
        raise ValueError("people needs a label for each genuine score, and two for each impostor.")
    index = as_groups(np.append(singles, pairs.T), singles.size + pairs.size).index
    own, first, second = np.split(index, [len(singles), -len(pairs)])
    if len(set(own)) < FEWEST_FOR_INTERVAL:
        return None
    # Of the genuine scores that have the same impostors below them, the lowest is the best threshold.
    levels = np.unique(genuine)
    thresholds = levels[np.diff(np.sort(impostor).searchsorted(levels), prepend=-1) > 0]
    bins = [thresholds.searchsorted(scores, "right") for scores in (genuine, impostor)]
    random, everyone, eers = np.random.default_rng(rng), np.ones(index.max() + 1), []
    for _ in with_progress(range(RESAMPLES), "Resampling people"):
        # A score counts as often as its person, or its pair, was drawn.
        drawn = everyone * random.multinomial(len(everyone), everyone / len(everyone))
        weights = drawn[own], drawn[first] * drawn[second]
        if all(map(np.any, weights)):
            shares = (
                np.bincount(b, w, len(thresholds) + 1) / w.sum() for b, w in zip(bins, weights)
            )
            eers.append(_equal_error(*hull(*shares)[2:]))
    return tuple(np.quantile(eers, [0.025, 0.975]).tolist())
