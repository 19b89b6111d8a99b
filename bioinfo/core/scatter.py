"""People's means and the residuals about them: finding, whitening and rotating them."""

from collections.abc import Iterator

import numpy as np
from scipy import fft, sparse, special

from bioinfo.core._rows import SMALL, Rows
from bioinfo.core._types import Floats, Ints

SMALL_MATRIX = 128  # Up to this size, a general inverse is as fast as any.
WIDE = 1024  # Features. A block needs about twice as many rows, to pay for its square of products.
MIXINGS = 2  # Shuffles and cosine transforms. After one, a single huge row would still show.


def split_by_person(x: Floats, index: Ints) -> tuple[Floats, Floats]:
    """Split samples into their people's means and what is left.

    Parameters
    ----------
    x : array of shape (samples, features)
    index : array of shape (samples,)
        The person of each row, numbered 0, 1, ... with no gap.

    Returns
    -------
    means : array of shape (people, features)
    residuals : array of shape (samples, features)
        Each row less its person's mean.
    """
    means = sums_by_person(x, index) / np.bincount(index)[:, None].astype(x.dtype)
    return means, x - means[index]


def sums_by_person(x: Floats, index: Ints) -> Floats:
    """The sum of the rows of each person 0, 1, ... in `index`."""
    membership = sparse.csc_array((np.ones(len(x), x.dtype), index, np.arange(len(x) + 1)))
    return membership @ x


def residual_blocks(rows: Rows, index: Ints, means: Floats) -> Iterator[Floats]:
    """Blocks of rows less their person's mean."""
    for place, block in rows.blocks(max(rows.width / WIDE, 1) ** 2):
        own_means = means[index[place]]
        yield np.subtract(block, own_means, out=own_means)


def means_by_person(rows: Rows, index: Ints) -> Floats:
    """The mean of the rows of each person 0, 1, ... in `index`."""
    sums = np.zeros((index.max() + 1, rows.width))
    for place, block in rows.blocks(SMALL):
        present, renumbered = np.unique(index[place], return_inverse=True)
        sums[present] += sums_by_person(block, renumbered)
    return sums / np.bincount(index)[:, None]


def median_and_spread(x: Floats) -> tuple[Floats, Floats]:
    """Each column's median and standard deviation, in a way that a few wild values cannot disturb.

    The spread comes from the 90th percentile of the deviations that are not zero, which a binary or
    a sparse feature has too. It is zero for a column that never varies.
    """
    rising = np.sort(np.ascontiguousarray(x.T))
    median = rising[:, (len(x) - 1) // 2] / 2 + rising[:, len(x) // 2] / 2
    deviations = np.sort(np.abs(rising / 2 - median[:, None] / 2))  # Halves cannot overflow.
    place = len(x) - 1 - np.count_nonzero(deviations, axis=1) // 10
    return median, deviations[np.arange(len(median)), place] / (special.ndtri(0.95) / 2)


def steps_of(x: Floats) -> Floats:
    """Each column's smallest gap between values, or zero if it never varies."""
    gaps = np.diff(np.sort(np.ascontiguousarray(x.T)))
    return np.nan_to_num(gaps.min(axis=1, where=gaps > 0, initial=np.inf), posinf=0)


def whitener_of(scatter: Floats) -> Floats:
    """An upper triangular matrix A that makes ``A.T @ scatter @ A`` the identity."""
    # By halves, since NumPy cannot invert a triangle, and waking SciPy's BLAS threads slows NumPy's.
    if len(scatter) <= SMALL_MATRIX:
        return np.linalg.inv(np.linalg.cholesky(scatter).T)
    half, whitener = len(scatter) // 2, np.zeros_like(scatter)
    first = whitener[:half, :half] = whitener_of(scatter[:half, :half])
    shared = first.T @ scatter[:half, half:]
    second = whitener[half:, half:] = whitener_of(scatter[half:, half:] - shared.T @ shared)
    whitener[:half, half:] = -first @ shared @ second
    return whitener


def twin_of(x: Floats, person: Ints, random: np.random.Generator) -> Floats:
    """Rows with the same scatter of means and of residuals, but each turned at random."""
    means, residuals = split_by_person(x, person)
    counts = np.bincount(person)
    # A mean of fewer samples varies more, so only means of equally many are alike enough to mix.
    for count in np.unique(counts):
        alike = means[counts == count]
        middle, one_group = alike.mean(axis=0), np.zeros(len(alike), int)
        means[counts == count] = middle + rotated(alike - middle, one_group, random)
    return means[person] + rotated(residuals, person, random)


def rotated(rows: Floats, group: Ints, random: np.random.Generator) -> Floats:
    """Turn rows that sum to zero within each `group`, and keep them so."""
    _, firsts, sizes = np.unique(group, return_index=True, return_counts=True)
    others = np.delete(np.arange(len(rows)), firsts)
    if others.size == 0:
        return rows

    # A reflection turns each group's n rows into n - 1 that are free of the constraint, and back.
    root = np.sqrt(sizes, dtype=rows.dtype)[:, None]
    free = rows[others] - (rows[firsts] / (root + 1))[group[others]]
    *signs, last_signs = random.choice(np.array([-1, 1], "f4"), (MIXINGS + 1, len(free), 1))
    for each in signs:
        free = fft.dct(each * random.permutation(free), norm="ortho", axis=0, workers=-1)
    turned = np.zeros_like(rows)
    turned[others] = last_signs * free
    sums = sums_by_person(turned, group)
    turned -= (sums / (root * (root + 1)))[group]
    turned[firsts] = -sums / root
    return turned
