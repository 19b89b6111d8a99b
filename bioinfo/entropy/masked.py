"""The estimator of Adler, Youmaran and Loyka: their equations (3) to (6)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bioinfo.core._checks import as_matrix, whole_number
from bioinfo.core._labels import Groups, as_groups
from bioinfo.core._types import Floats
from bioinfo.entropy.gaussian import HALF_LOG2_E
from bioinfo.spectra.axes import centre, principal_axes

MASK_FRACTION = 0.75  # The paper's choice of L, as a fraction of a person's samples.
ROTATION_ERROR = 1e-13  # Of the data's whole spread: a few hundred roundings in double precision.


def masked_bits(x: ArrayLike, person: Any, *, mask_size: int | None = None) -> Floats:
    """Each person's D(p||q) in bits, as Adler et al. estimate it.

    Equations (3) to (6), explained in the chapter "Too few samples".

    This is for reproducing the paper. **It is biased, and no lower bound in general.** Sampling error
    in each person's mean and covariance counts as identity, so it rises with every feature, even
    pure noise, and the more so the fewer samples a person has. With few people it falls short
    instead, since each person is a large part of the population. It takes all data for Gaussian. It
    also depends on units: equation (3) drops a feature 100,000 times smaller than another.

    Parameters
    ----------
    x : array of shape (samples, features) or (samples, height, width)
        The features, or a stack of images.
    person : array of shape (samples,)
        Whose sample each row is.
    mask_size : int, optional
        The paper's L. By default it is three quarters of each person's own count, rounded down.

    Returns
    -------
    array of shape (people,)
        The bits, in order of sorted label. Their mean is the paper's figure for a system. A person
        whose masked covariance is singular gets infinity. That is so from L = N_p on, and wherever
        their samples do not vary along an axis by more than rounding error.

    Raises
    ------
    ValueError
        If there is only one person, someone has only one sample, or no feature varies.

    Examples
    --------
    >>> masked_bits([1.0, 2.0, 3.0, 7.0, 9.0, 11.0], list("aaabbb")).round(2)
    array([1.88, 1.01])
    """
    masks = None if mask_size is None else [whole_number(mask_size, "mask_size", 0)]
    return _bits(x, person, masks)[:, 0]


def mask_sweep(x: ArrayLike, person: Any, largest: int) -> Floats:
    """`masked_bits` for every mask size at once.

    These are the curves of Fig. 2 of Adler et al., drawn in the chapter "Too few samples".

    Parameters
    ----------
    x : array of shape (samples, features) or (samples, height, width)
        The features, or a stack of images.
    person : array of shape (samples,)
        Whose sample each row is.
    largest : int
        The largest mask size L.

    Returns
    -------
    array of shape (people, largest + 1)
        Column L holds the bits for mask size L. People are in order of sorted label.

    Raises
    ------
    ValueError
        If there is only one person, someone has only one sample, or no feature varies.

    Examples
    --------
    >>> mask_sweep([[0, 1], [1, 3], [5, 2], [7, 1]], list("aabb"), 2)[:, 2]
    array([inf, inf])
    """
    return _bits(x, person, range(whole_number(largest, "largest", 0) + 1))


def _bits(x: ArrayLike, person: Any, masks: Sequence[int] | None) -> Floats:
    """Bits by person and mask size. With no `masks`, each person gets the paper's one size."""
    matrix = as_matrix(x)
    people = _checked_people(person, len(matrix.values))
    y, noise = _whiten_population(centre(matrix.values), matrix.rounding)

    bits = np.empty((len(people.counts), len(masks) if masks else 1))
    by_person = np.argsort(people.index, kind="stable")
    for n_p in np.unique(people.counts):  # People with equal counts are handled as one stack.
        alike = people.counts == n_p
        stack = y[by_person[alike.repeat(people.counts)]].reshape(-1, n_p, y.shape[1])
        # No mask larger than the samples or the axes makes a difference.
        sizes = np.minimum(masks or [int(MASK_FRACTION * n_p)], min(stack.shape[1:]))
        bits[alike] = _stack_bits(stack, sizes.max(), noise)[:, sizes]
    return bits


def _whiten_population(centred: Floats, rounding: Floats) -> tuple[Floats, Floats]:
    """Equation (3): the rows on axes where S_q = I, and the rounding error along each axis.

    `rounding` is the error in each column of the input. `centred` is overwritten, to save a copy.
    """
    rounding = np.where(centred.any(axis=0), rounding, 0)
    # Scaling by a power of two is exact, and keeps squares from overflowing.
    _, exponent = np.frexp(rounding.max())
    s_q, axes = principal_axes(np.ldexp(centred, -exponent, out=centred))
    input_noise = np.sqrt(np.ldexp(rounding, -exponent) ** 2 @ axes**2)
    noise = input_noise + ROTATION_ERROR * np.sqrt(s_q.sum())
    varies = s_q > noise**2
    if not varies.any():
        raise ValueError("No feature varies by more than rounding error: all rows are the same.")
    sd_q = np.sqrt(s_q[varies])
    return centred @ (axes[:, varies] / sd_q), noise[varies] / sd_q


def _stack_bits(y: Floats, largest_mask: int, noise: Floats) -> Floats:
    """Equation (5) for masks 0 to `largest_mask`, on axes where S_q = I.

    `y` is (people, N_p, G), and is overwritten to save a copy.
    """
    _, n_p, axis_count = y.shape
    mean = y.mean(axis=1)
    y -= mean[:, None]
    variance = np.einsum("pij,pij->pj", y, y) / (n_p - 1)
    # trace(S_p + S_t - I) reads only the diagonal, which the mask never touches.
    trace = np.sum(variance + mean**2, axis=1) - axis_count

    # With no block, ln|S_p| is the sum of the variances' logarithms. Each axis that joins the block
    # swaps its variance for its pivot.
    log_variance = np.log(np.maximum(variance, noise**2))
    swaps = _log_pivots(y[:, :, :largest_mask], noise) - log_variance[:, :largest_mask]
    log_det = np.c_[log_variance.sum(axis=1), swaps].cumsum(axis=1)
    # A block of N_p or more is singular, and so is any S_p with a variance of zero.
    log_det[:, n_p:] = -np.inf
    log_det[np.any(variance <= noise**2, axis=1)] = -np.inf
    return HALF_LOG2_E * (trace[:, None] - log_det)


def _log_pivots(block: Floats, noise: Floats) -> Floats:
    """Logarithm of each axis's variance given those before it; -inf if it is rounding error."""
    _, n_p, size = block.shape
    # The R of a QR is the covariance's Cholesky factor, got without squaring the condition number.
    root = np.linalg.qr(block, mode="r") / np.sqrt(n_p - 1)
    pivot_roots = np.einsum("pii->pi", root)  # A view of the diagonals.
    singular = np.abs(pivot_roots) <= noise[:size]
    pivot_roots[singular] = 1  # So that the factor has an inverse.
    # Column k of the inverse says how far noise in the axes so far can move pivot k.
    relative_error = np.linalg.norm(noise[:size, None] * np.linalg.inv(root), axis=1)
    return np.where(singular | (relative_error >= 1), -np.inf, np.log(pivot_roots**2))


def _checked_people(person: Any, rows: int) -> Groups:
    people = as_groups(person, rows)
    if len(people.labels) < 2:
        raise ValueError(
            f"Every row belongs to person {people.labels[0]!r}. A population needs at least two."
        )
    if singles := np.sum(people.counts < 2):
        raise ValueError(
            f"Person {people.labels[people.counts.argmin()]!r} has only one sample, so their "
            f"covariance cannot be estimated. Add samples, or leave out such people ({singles} in all)."
        )
    return people
