"""Rows that are not independent: exact copies, near copies, and features learnt from them all."""

import math
from typing import Any

import numpy as np
from scipy import special
from scipy.spatial.distance import cdist

from bioinfo.core._labelled import Labelled, firsts_of, renumbered
from bioinfo.core._types import Floats, Ints
from bioinfo.core.scatter import median_and_spread, split_by_person, steps_of

UNEVEN = 20  # Real features are correlated, and so tie up to this many times more often.
COARSE_STEP = 0.2  # In standard deviations. Even strangers often tie on such a scale.
PEOPLE_READ, FEATURES_READ = 60, 200  # Enough to see near copies.
NEARER = 0.45  # Times the distance to the nearest row that chance usually gives.
NOTABLE_SHARE = 0.25  # Of the rows, beyond chance. Fewer near copies hardly move the figures.
LEADING_FEATURES, MOST_LEARNT_ROWS = 16, 200_000  # Learning from more rows than that flatters none.
UNCORRELATED, RARE = (
    0.25,
    1e-5,
)  # A share of the correlation that chance leaves, and how rare it is.


def without_copies(data: Labelled, hashes: Any) -> Labelled:
    """Count once a row that a person has twice, unless the features are so coarse that rows tie."""
    order = np.lexsort((hashes, data.person))
    differs = (np.diff(hashes[order]) != 0) | (np.diff(data.person[order]) != 0)
    starts = np.flatnonzero(np.r_[True, differs])
    if len(starts) == len(order):
        return data
    distinct, repeats = data.take(np.sort(order[starts])), np.diff(starts, append=len(order))
    x, person = distinct.sample
    is_code = np.mean(steps_of(x) >= COARSE_STEP * median_and_spread(x)[1]) > 0.5
    if is_code and np.median(distinct.counts[data.counts > 1]) == 1:
        return data  # Most people never vary, which only a code can manage.
    if distinct.counts.max() < 2:
        return distinct
    # A whole listing that is repeated can be told from chance, however coarse the features.
    listings = np.gcd.reduce(repeats)
    tied, pairs = (np.sum(n / listings * (n / listings - 1)) for n in (repeats, data.counts))
    is_chance = tied <= UNEVEN * pairs * _chance_of_a_tie(x, person)
    return data.take(np.sort(order[::listings])) if is_chance else distinct


def has_near_copies(data: Labelled) -> bool:
    """Whether rows have neighbours in their person that are far nearer than chance would put them."""
    (x, person), random = data.sample, np.random.default_rng(0)
    is_read = np.isin(person, np.flatnonzero(np.bincount(person) > 2)[:PEOPLE_READ])
    if not is_read.any():
        return False
    x, person = x[is_read, :FEATURES_READ], renumbered(person[is_read])
    # Rounding makes rows equal, and this noise undoes it.
    residuals = split_by_person(x + steps_of(x) * random.random(x.shape), person)[1]
    residuals /= np.fmax(median_and_spread(residuals)[1], np.finfo(float).tiny)
    starts = firsts_of(person)[1:]
    # Some people are steadier than others, which is no sign of copying.
    own = np.vstack([rows / (rows.std() or 1) for rows in np.split(residuals, starts)])
    nearest, by_chance = (_nearest(rows, starts) for rows in (own, random.permutation(own)))
    near = NEARER * np.median(by_chance)
    return bool(np.mean(nearest < near) - np.mean(by_chance < near) > NOTABLE_SHARE)


def look_learnt(data: Labelled) -> bool:
    """Whether features are less correlated than chance allows, as PCA or LDA of these rows makes them."""
    x = data.sample[0][:, :LEADING_FEATURES]
    columns = np.flatnonzero([2 * len(np.unique(column)) > len(x) for column in x.T])
    if len(columns) < 2 or len(data.rows) > MOST_LEARNT_ROWS:
        return False
    x = data.rows.then(lambda block, _: block[:, columns], len(columns)).read()
    pairs = math.comb(len(columns), 2)
    for rows, means in (x, 1), (split_by_person(x, data.person)[1], len(data.labels)):
        chi_squared = (len(x) - means) * np.sum(np.triu(np.corrcoef(rows.T), 1) ** 2)
        if chi_squared < UNCORRELATED * pairs and special.chdtr(pairs, chi_squared) < RARE:
            return True
    return False


def _chance_of_a_tie(x: Floats, person: Ints) -> float:
    """For two rows of one person, from how often rows that differ tie in each column."""
    gaps = np.diff(x[np.argsort(person, kind="stable")], axis=0)[np.diff(np.sort(person)) == 0]
    ties = np.mean(gaps == 0, axis=0)
    # Where none tie, as with one feature, take the density of a Gaussian gap at zero.
    density = steps_of(x) / np.sqrt(2 * np.pi * np.mean(gaps**2, axis=0))
    each = np.where(ties > 0, ties, np.nan_to_num(density, posinf=0).clip(0, 1))
    # Columns may change together, as two do when a one-hot category changes.
    together = np.sum(gaps == 0, axis=1).var() / (np.sum(ties * (1 - ties)) or 1)
    return float(np.prod(each ** (1 / np.clip(together, 1, 2))))


def _nearest(rows: Floats, starts: Ints) -> Floats:
    """Each row's distance from the nearest other, where each person's rows begin at `starts`."""
    return np.hstack([np.sort(cdist(own, own))[:, 1] for own in np.split(rows, starts)])
