"""Relative entropy between two Gaussian distributions."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from bioinfo.core._checks import epsilon
from bioinfo.core._types import Floats

HALF_LOG2_E = float(np.log2(np.sqrt(np.e)))  # The paper's k: half of the bits in one nat.

# A correlation matrix computed in single precision can be this far from symmetric, and have an
# eigenvalue this fraction of its largest below zero. Anything worse is not a covariance.
MOST_ASYMMETRY = 1e-5
MOST_NEGATIVE = 1e-6
# Below this fraction of the largest, double precision leaves an eigenvalue under three digits.
SINGULAR = 1e-13


def gaussian_kl_bits(
    mean_p: ArrayLike, cov_p: ArrayLike, mean_q: ArrayLike, cov_q: ArrayLike
) -> float:
    """Relative entropy D(p||q), in bits, of a Gaussian person p in a Gaussian population q.

    Equation (2) of Adler et al., derived in the chapter "The Gaussian form". For one feature,
    plain numbers will do in place of arrays.

    Parameters
    ----------
    mean_p : array of shape (features,)
        The person's mean.
    cov_p : array of shape (features, features)
        The person's covariance.
    mean_q : array of shape (features,)
        The population's mean.
    cov_q : array of shape (features, features)
        The population's covariance.

    Returns
    -------
    float
        The bits, which are never negative. Infinity if `cov_p` is singular.

    Raises
    ------
    ValueError
        If `cov_q` is singular, the shapes disagree, or a matrix is not a covariance.

    Examples
    --------
    >>> round(gaussian_kl_bits(1, 1, 0, 1), 4)
    0.7213
    """
    mu_p, mu_q = _checked_mean(mean_p, cov_p, "p"), _checked_mean(mean_q, cov_q, "q")
    if len(mu_p) != len(mu_q):
        raise ValueError(f"p has {len(mu_p)} features, but q has {len(mu_q)}.")
    root_p, root_q = _cholesky(cov_p, "cov_p"), _cholesky(cov_q, "cov_q")
    if root_q is None:
        raise ValueError("cov_q is singular. Leave out features that are constant or repeated.")
    if root_p is None:
        return np.inf

    # alpha = ln(|Sigma_q| / |Sigma_p|)
    alpha = 2 * np.log(np.diag(root_q) / np.diag(root_p)).sum()
    # trace((Sigma_p + T) Sigma_q^-1 - I), as a sum of squares
    whitened = linalg.solve_triangular(root_q, np.column_stack([root_p, mu_p - mu_q]), lower=True)
    trace = np.sum(whitened**2) - len(mu_q)
    return max(float(HALF_LOG2_E * (alpha + trace)), 0.0)


def _checked_mean(mean: ArrayLike, cov: ArrayLike, which: str) -> Floats:
    """The mean as a vector, once it and its covariance are finite and of matching shapes."""
    mu = np.atleast_1d(np.asarray(mean, float))
    sigma = np.atleast_2d(np.asarray(cov, float))
    if mu.ndim != 1 or mu.size == 0 or sigma.shape != (len(mu), len(mu)):
        raise ValueError(
            f"mean_{which} and cov_{which} need shapes (d,) and (d, d), "
            f"not {mu.shape} and {sigma.shape}."
        )
    for name, values in (("mean", mu), ("cov", sigma)):
        if places := np.argwhere(~np.isfinite(values)).tolist():
            raise ValueError(f"{name}_{which}{places[0]} is not a finite number.")
    return mu


def _cholesky(given: ArrayLike, name: str) -> Floats | None:
    """The lower Cholesky factor, or None where rounding error would decide its last pivots."""
    cov = np.atleast_2d(np.asarray(given, float))
    # Judge the correlation matrix, so that units cannot decide what counts as singular.
    sd = np.sqrt(np.abs(np.diag(cov)))
    sd[sd == 0] = 1
    correlation = cov / sd / sd[:, None]
    if np.abs(correlation - correlation.T).max() > MOST_ASYMMETRY:
        raise ValueError(f"{name} is not symmetric, so it is not a covariance matrix.")

    smallest, largest = np.linalg.eigvalsh(correlation)[[0, -1]]
    if smallest < -MOST_NEGATIVE * largest:
        raise ValueError(f"{name} has a negative eigenvalue, so it is not a covariance matrix.")
    input_rounding = 2 * epsilon(np.asarray(given).dtype)
    if smallest <= max(SINGULAR, input_rounding) * largest:
        return None
    return sd[:, None] * np.linalg.cholesky(correlation)
