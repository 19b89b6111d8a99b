"""What a sample's eigenvalues say about the population's, by the Marčenko–Pastur equation.

The symbols are those of the chapter "Eigenvalue bias". A probe z is a complex number, v is the
sample's Stieltjes transform there, u = -1/v, tau is the population's eigenvalues, and n is the
number of samples less one.
"""

import numpy as np
from numpy.typing import NDArray

from bioinfo.core._types import Floats, Ints

Complexes = NDArray[np.complex128]

PROBE_MARGIN = 4  # Probes pass the ends of the spectrum by this factor, to see them from outside.
# Probes lie on rays from the origin. The nearer one is to the eigenvalues, the finer its detail.
RAY_ANGLES = np.pi / 2.0 ** np.arange(6)
WIDEST_SPACING = 1  # Between probes on a ray, in the logarithm. Rays at smaller angles use less.
FEWEST_SEEN = 4  # The theory holds where a probe sees several eigenvalues at once, not one by one.
SERIES_TERMS = 6  # Of a logarithm's series. Cut short, it stays finite even for a poor guess.
NOISE_FLOOR = 0.2  # In nats: what finite sizes and the spacing of the knots leave unexplained.


def log_determinants(observed: Floats, n: int, lowest: float) -> tuple[Complexes, Complexes]:
    """Estimate the population's ``sum(ln(1 - tau / u))`` at many points u, from the sample alone.

    The integrated Marčenko–Pastur equation, explained in the chapter "Eigenvalue bias".

    Parameters
    ----------
    observed : array of shape (ranks,)
        The sample's eigenvalues above zero, divided by the largest.
    n : int
        The degrees of freedom.
    lowest : float
        How near to zero the probes go.

    Returns
    -------
    u : complex array of shape (probes,)
        The points at which the theory holds.
    sums : complex array of shape (probes,)
        The estimate at each.
    """
    z = _fan_of_probes(lowest)
    # v is the mean of 1 / (eigenvalue - z) over n eigenvalues, counting those that are zero.
    zeros = n - len(observed)
    reciprocals = 1 / (observed - z[:, None])
    v = (reciprocals.sum(axis=1) - zeros / z) / n
    dv_dz = (np.sum(reciprocals**2, axis=1) + zeros / z**2) / n

    sample_sums = np.log(1 - observed / z[:, None]).sum(axis=1)
    # n (ln(z/u) + 1 - z/u), where u = -1/v
    correction = n * (np.log(-z * v) + 1 + z * v)
    # The bias that real, rather than complex, data leaves at finite sizes.
    finite_size_bias = np.log(v**2 / dv_dz) / 2
    sums = sample_sums + correction - finite_size_bias

    # The theory holds far from the eigenvalues, and where a probe sees several of them at once.
    valid = (z.real < 0) | (n * z.imag * v.imag > FEWEST_SEEN)
    return -1 / v[valid], sums[valid]


def _fan_of_probes(lowest: float) -> Complexes:
    """Probes on each ray, from `lowest` to beyond the largest eigenvalue, which is 1."""
    rays = []
    for angle in RAY_ANGLES:
        log_radii = np.arange(np.log(lowest), np.log(PROBE_MARGIN), min(angle, WIDEST_SPACING))
        rays.append(log_radii + 1j * angle)
    return np.exp(np.concatenate(rays))


def error_whitener(u: Complexes, tau: Floats, counts: Ints, n: int) -> Floats:
    """A matrix that makes the errors of `log_determinants` roughly independent and equal in size.

    Their covariance is an approximation, which is too small where features outnumber samples.

    Parameters
    ----------
    u : complex array of shape (probes,)
        The points that `log_determinants` returned.
    tau : array of shape (bands,)
        A guess at the population's eigenvalues.
    counts : array of shape (bands,)
        How many times each occurs.
    n : int
        The degrees of freedom.

    Returns
    -------
    array of shape (2 * probes, 2 * probes)
        To multiply the errors' real parts, followed by their imaginary parts.
    """
    sensitivity = np.sqrt(counts / n) * tau / (tau - u[:, None])
    # For errors e, these are the means of e e' and of e conj(e)'.
    plain = _error_covariance(sensitivity @ sensitivity.T)
    conjugate = _error_covariance(sensitivity @ sensitivity.conj().T)
    total, difference = conjugate + plain, conjugate - plain
    covariance = np.block([[total.real, -difference.imag], [total.imag, difference.real]]) / 2
    variances, axes = np.linalg.eigh(covariance)
    return (axes / np.sqrt(np.abs(variances) + NOISE_FLOOR**2)).T


def _error_covariance(overlap: Complexes) -> Complexes:
    """-2 ln(1 - overlap), by its series: the covariance of the errors at each pair of points."""
    return overlap * np.polyval(2 / np.arange(SERIES_TERMS, 0, -1), overlap)


def misfit_by_chance(whitener: Floats) -> float:
    """The sum of squared whitened errors to expect of the true spectrum.

    Parameters
    ----------
    whitener : array of shape (2 * probes, 2 * probes)
        From `error_whitener`.

    Returns
    -------
    float
        One for each error, less the part of its variance that is only the noise floor.
    """
    floor_fractions = NOISE_FLOOR**2 * np.sum(whitener**2, axis=1)
    return np.sum(1 - floor_fractions)
