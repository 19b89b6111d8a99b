"""The correction of the bias in sample eigenvalues.

It searches for the least bent spectrum that explains a sample's log-determinants. A spectrum is
piecewise straight on a double logarithmic plot, and its pieces meet at knots. Its parameters are
the first eigenvalue's logarithm, and then how steeply each piece falls.
"""

import warnings
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize

from bioinfo.core._checks import whole_number
from bioinfo.core._messages import ConvergenceWarning
from bioinfo.core._types import Floats, Ints
from bioinfo.spectra.eigenvalues import falling_spectrum
from bioinfo.spectra.probes import PROBE_MARGIN, error_whitener, log_determinants, misfit_by_chance

ROUNDING = 1e-14  # An eigenvalue below this fraction of the largest is zero but for rounding.
WORST_MISFIT = 3  # Times what chance would give. Beyond it, another explanation is tried.
# The fractions of the sample's eigenvalues, from the smallest up, that further tries do not probe.
UNPROBED_FRACTIONS = (0.5, 0.75, 0.9)

BEND_COST = 2.5  # A change of slope must buy about this many squared standard errors.
GENTLE_BEND = 0.1  # The cost's corner at zero is rounded over this width, to give it a derivative.

KNOT_DENSITY = 10  # Knots are about a tenth of their rank apart.
BAND_DENSITY = 25  # Bands are narrower, so that several lie on each piece.
EVEN_FROM = 4  # Spacings stop growing at 1/4 of the last rank, so that the tail keeps its detail.

LEAST_FIRST_STEEPNESS = 0.01  # The search must start inside its bounds, where no piece is flat.
FIRST_ERROR = 2  # In nats: a generous error for every probe, until a guess gives better ones.
# The right weights depend on the answer, so the two improve in turn. The early rounds only serve
# to find the weights, and need not converge.
# Each has its most steps, and the relative gain in the cost at which it stops.
ROUNDS = (25, 1e-2), (25, 1e-2), (100, 1e-5)


class SpectrumFit(NamedTuple):
    """A population's spectrum, and how well it explains the sample.

    Attributes
    ----------
    spectrum : array of shape (directions,)
        The eigenvalues, largest first.
    misfit : float
        The squared misfit, over what chance would give.
    converged : bool
        Whether the last round of the search settled before it ran out of steps.
    """

    spectrum: Floats
    misfit: float
    converged: bool


def correct_scree(eigenvalues: ArrayLike, samples: int, features: int) -> Floats:
    """Estimate the population's eigenvalues, one for each feature, from those of a sample.

    The answer is the least bent spectrum that the Marčenko–Pastur equation carries to the observed
    one, as explained in the chapter "Eigenvalue bias".

    Parameters
    ----------
    eigenvalues : array of shape (min(samples - 1, features),)
        The whole result of `scree`, or of another solver, in any order. Further values may follow
        if they are zero but for rounding, in double or single precision.
    samples : int
        How many independent rows the data had.
    features : int
        How many columns it had. There may be more or fewer than `samples`.

    Returns
    -------
    array of shape (features,)
        Largest first, with the same sum as `eigenvalues`.

    Raises
    ------
    ValueError
        If the number of eigenvalues does not agree with `samples` and `features`, or one is
        negative by more than rounding error.

    Warns
    -----
    ConvergenceWarning
        If the search ran out of steps. The best spectrum so far is returned.

    Examples
    --------
    >>> x = np.random.default_rng(0).standard_normal((100, 200))
    >>> scree(x)[[0, -1]].round(1), correct_scree(scree(x), 100, 200)[[0, -1]].round(1)
    (array([5.6, 0.2]), array([1., 1.]))
    """
    dof = whole_number(samples, "samples", 2) - 1  # Removing the mean costs one sample.
    whole_number(features, "features", 1)
    given = falling_spectrum(eigenvalues, most_directions=dof)
    observed = given[given > ROUNDING * given[0]]
    full_rank = min(dof, features)
    if len(given) < full_rank or len(observed) > min(samples, features):
        raise ValueError(
            f"{samples} samples of {features} features have {full_rank} eigenvalues, but "
            f"{len(given)} were given. Pass the whole result of scree."
        )

    corrected = np.zeros(features)
    if len(observed) < min(2, full_rank) or features == 1:  # One direction or none has no bias.
        corrected[: len(observed)] = observed
        return corrected

    fit = _best_fit(observed / observed[0], dof, features)
    if not fit.converged:
        warnings.warn(
            "The fit of the population's spectrum did not converge, so the corrected eigenvalues "
            "are only the best found so far. Check that samples and features are those of the "
            "data and that its rows are independent, or correct a subset of the rows and compare.",
            ConvergenceWarning,
            stacklevel=2,
        )
    corrected[: len(fit.spectrum)] = fit.spectrum * (observed.sum() / fit.spectrum.sum())
    return corrected


def _best_fit(observed: Floats, dof: int, features: int) -> SpectrumFit:
    """Decide how many directions the population has, and fit its spectrum."""
    rank = len(observed)
    if rank >= min(dof, features):
        return _robust_fit(observed, max(dof, rank), features)

    # Either the population has no more directions than these, or some rows repeat others.
    few_directions = _robust_fit(observed, dof, rank)
    most_rows_differ = rank >= dof // 2
    if few_directions.misfit > WORST_MISFIT and most_rows_differ:
        repeated_rows = _robust_fit(observed, rank, features)
        return min(few_directions, repeated_rows, key=lambda fit: fit.misfit)
    return few_directions


def _robust_fit(observed: Floats, dof: int, directions: int) -> SpectrumFit:
    """Fit the spectrum, and again without the smallest eigenvalues if they cannot be explained."""
    # Rows that are unequally noisy, or related, spread the smallest eigenvalues further than any
    # population could. Then the ranks past the sample's must be judged without them.
    below_all = observed[-1] / PROBE_MARGIN
    for lowest_probe in (below_all, *np.quantile(observed, UNPROBED_FRACTIONS)):
        fit = fit_spectrum(observed, dof, directions, lowest_probe)
        if fit.misfit < WORST_MISFIT or directions <= dof:
            break
    return fit


def fit_spectrum(observed: Floats, dof: int, directions: int, lowest_probe: float) -> SpectrumFit:
    """Fit a falling spectrum that is piecewise straight on a double logarithmic plot.

    Parameters
    ----------
    observed : array of shape (ranks,)
        The sample's eigenvalues above zero, falling from 1.
    dof : int
        The sample's degrees of freedom.
    directions : int
        How many of the population's eigenvalues are above zero.
    lowest_probe : float
        Only probes further from zero than this count.

    Returns
    -------
    SpectrumFit
        The spectrum in the units of `observed`, its misfit, and whether the search converged.
    """
    u, sums = log_determinants(observed, dof, lowest_probe)
    log_knots = np.log(_spaced_ranks(directions, KNOT_DENSITY))
    counts, log_ranks, basis = _bands(directions, log_knots)
    # Takes the parameters to the change of steepness at each inner knot.
    differences = np.diff(np.eye(len(log_knots))[1:], axis=0)

    def residuals(parameters: Floats, whitener: Floats) -> Floats:
        """What least squares minimises: the misfit at each probe, then the cost of each bend."""
        terms = 1 - np.outer(1 / u, np.exp(basis @ parameters))
        logarithms = np.vstack(
            [np.log(terms.real**2 + terms.imag**2) / 2, np.angle(terms)]
        )  # Quicker.
        # Through arcsinh, a bend between steep pieces counts by their ratio, not their difference.
        penalties, _ = _penalty(differences @ np.arcsinh(parameters))
        return np.append(
            whitener @ (logarithms @ counts - np.append(sums.real, sums.imag)), penalties
        )

    def jacobian(parameters: Floats, whitener: Floats) -> Floats:
        tau = np.exp(basis @ parameters)
        by_log_tau = counts * tau / (tau - u[:, None])
        misfit_rows = whitener @ (np.vstack([by_log_tau.real, by_log_tau.imag]) @ basis)
        _, by_bend = _penalty(differences @ np.arcsinh(parameters))
        # The derivative of arcsinh(x) is 1 / hypot(1, x).
        return np.vstack([misfit_rows, by_bend[:, None] * differences / np.hypot(1, parameters)])

    parameters = _first_guess(observed, log_knots)
    whitener = np.eye(2 * len(u)) / FIRST_ERROR
    for steps, tolerance in ROUNDS:
        search = optimize.least_squares(
            residuals,
            parameters,
            jac=jacobian,
            bounds=(np.r_[-np.inf, np.zeros(len(parameters) - 1)], np.inf),  # No piece may rise.
            x_scale=1 + np.abs(parameters),
            max_nfev=steps,
            ftol=tolerance,
            args=(whitener,),
        )
        parameters = search.x
        whitener = error_whitener(u, np.exp(basis @ parameters), counts, dof)

    misfits = residuals(parameters, whitener)[: len(whitener)]
    spectrum = np.exp(np.interp(np.log1p(np.arange(directions)), log_ranks, basis @ parameters))
    return SpectrumFit(spectrum, np.sum(misfits**2) / misfit_by_chance(whitener), search.success)


def _spaced_ranks(last: int, density: int) -> Ints:
    """Ranks from 1 to `last`: each one at first, then evenly in their logarithm, then evenly."""
    widest_step = last // (EVEN_FROM * density)
    ranks = [1]
    while ranks[-1] < last:
        step = max(1, min(ranks[-1] // density, widest_step))
        ranks.append(min(last, ranks[-1] + step))
    return np.array(ranks)


def _bands(directions: int, log_knots: Floats) -> tuple[Ints, Floats, Floats]:
    """Close ranks that are summed as one, so that the cost does not grow with the features.

    Returns how many ranks each band has, the logarithm of its middle rank, and the matrix that
    takes the parameters to the logarithm of its eigenvalue.
    """
    edges = _spaced_ranks(directions + 1, BAND_DENSITY)
    log_ranks = np.log((edges[:-1] + edges[1:] - 1) / 2)
    # A band has fallen along as much of each piece as lies before it.
    lengths_passed = np.clip(log_ranks[:, None] - log_knots[:-1], 0, np.diff(log_knots))
    basis = np.column_stack([np.ones(len(log_ranks)), -lengths_passed])
    return np.diff(edges), log_ranks, basis


def _first_guess(observed: Floats, log_knots: Floats) -> Floats:
    """The parameters of the sample's own spectrum."""
    heights = np.interp(log_knots, np.log1p(np.arange(len(observed))), np.log(observed))
    steepness = -np.diff(heights) / np.diff(log_knots)
    return np.r_[heights[0], np.maximum(steepness, LEAST_FIRST_STEEPNESS)]


def _penalty(bend: Floats) -> tuple[Floats, Floats]:
    """A bend's residual, and its derivative.

    Squared, it grows as |bend|: one sharp cliff costs no more than many gentle bends.
    """
    weight, rounded = np.sqrt(BEND_COST), bend**2 + GENTLE_BEND**2
    return weight * bend / rounded**0.25, weight * (bend**2 / 2 + GENTLE_BEND**2) / rounded**1.25
