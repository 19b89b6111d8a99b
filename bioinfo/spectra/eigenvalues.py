"""Eigenvalues of a sample covariance matrix, told from rounding error, and their power law.

For those that a caller passes in, the type of the numbers is no guide, since single precision is
often saved as text or widened.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bioinfo.core._checks import as_matrix, whole_number
from bioinfo.core._types import Floats
from bioinfo.spectra.axes import NEGLIGIBLE, centre, smaller_gram

LEAST_ROUNDING = 10  # In machine epsilons: a margin for what even a tiny matrix loses to rounding.

ERROR_SPREAD = 4  # Errors above zero seldom pass this many times the worst one below it.
CLIFF = 1000  # Chance does not put neighbouring eigenvalues so many times apart.
SINGLE_DIGITS = 9  # Text with this many digits holds all of a single-precision number.
TYPED_DIGITS = 4  # Numbers with no more than these were typed, not computed.

# A local slope is fitted from rank / WINDOW to rank * WINDOW. That is a third of a decade: enough
# to smooth over single eigenvalues, and little enough to show a bend.
WINDOW = 1.5
FIRST_LOCAL_RANK = 2  # The window around rank 1 holds only one eigenvalue.
MOST_LOCAL_SLOPES = 60  # Enough to draw a smooth curve.


def scree(x: ArrayLike) -> Floats:
    """The eigenvalues of the sample covariance matrix, largest first.

    Equations (1) and (2) of Hendrikse et al., explained in the chapter "Eigenfaces and scree
    plots".

    Parameters
    ----------
    x : array of shape (samples, features) or (samples, height, width)
        At least two samples, or images.

    Returns
    -------
    array of shape (min(samples - 1, features),)
        Values that only rounding error keeps from zero are returned as zero.

    Examples
    --------
    >>> scree([[0, 0], [2, 0], [4, 0]])
    array([4., 0.])
    """
    centred = centre(as_matrix(x).values)
    samples, features = centred.shape
    directions = min(samples - 1, features)
    rising = np.linalg.eigvalsh(smaller_gram(centred))
    eigenvalues = rising[::-1][:directions]
    above_rounding = eigenvalues > _rounding_error(eigenvalues[0], directions)
    return np.where(above_rounding, eigenvalues / (samples - 1), 0.0)


def _rounding_error(largest: float, directions: int, precision: type = float) -> float:
    """How far from zero the solver can leave an eigenvalue. Its errors add like a random walk."""
    epsilons = LEAST_ROUNDING + directions**0.5
    return float(np.finfo(precision).eps) * epsilons * largest


def as_spectrum(eigenvalues: ArrayLike) -> Floats:
    """Check a list of a covariance matrix's eigenvalues.

    Parameters
    ----------
    eigenvalues : array of shape (ranks,)
        In any order.

    Returns
    -------
    array of shape (ranks,)
        The same as floats, with zero for those that rounding has left just below it.

    Raises
    ------
    ValueError
        If the list is empty, or a value is negative or not finite.
    """
    values = np.asarray(eigenvalues, float)
    if values.ndim != 1 or values.size == 0:
        raise ValueError(f"eigenvalues must be one list of numbers, not of shape {values.shape}.")
    invalid = ~np.isfinite(values)
    if not invalid.any():
        invalid = values < -NEGLIGIBLE * values.max()
    if invalid.any():
        index = int(invalid.argmax())
        raise ValueError(f"Eigenvalue {index + 1} is {values[index]}, which is not a variance.")
    return np.maximum(values, 0)


def falling_spectrum(eigenvalues: ArrayLike, most_directions: int | None = None) -> Floats:
    """Checked eigenvalues, largest first, with zero for those that are only rounding error.

    `most_directions` is how many can be above zero, if that is known.
    """
    given = np.asarray(eigenvalues, float)
    limit = _rounding_error(given.max(initial=0), given.size, np.float32)
    as_spectrum(np.where(np.abs(given) <= limit, 0, given) if np.isfinite(limit) else given)
    values = -np.sort(-given)

    # No variance is negative, so a value that is shows the size of the error.
    error = max(-values[-1], 0)
    is_error = values <= min(ERROR_SPREAD * error, limit)
    if error > NEGLIGIBLE * values[0] or _looks_single(values):
        # A few errors may all lie above zero, where only their place gives them away.
        is_misplaced = np.append(False, values[:-1] > CLIFF * values[1:])
        if most_directions is not None:
            is_misplaced[most_directions:] = True
        is_error |= np.logical_or.accumulate(is_misplaced & (values <= limit))
    return np.where(is_error, 0.0, values)


def _looks_single(values: Floats) -> bool:
    """Whether the values were computed, and have no more digits than single precision gives."""

    def fit_in(digits: int) -> bool:
        return all(float(f"{value:.{digits}g}") == value for value in values)

    with np.errstate(over="ignore"):
        is_widened = np.array_equal(values.astype(np.float32), values)
    return (is_widened or fit_in(SINGLE_DIGITS)) and not fit_in(TYPED_DIGITS)


@dataclass(frozen=True)
class PowerLaw:
    """``eigenvalue = 10**offset * rank**slope``, as `fit_power_law` returns it.

    Equation (4) of Hendrikse et al. Call it with ranks to get the law's eigenvalues.

    Attributes
    ----------
    slope : float
        The exponent: the line's slope on a double logarithmic plot.
    offset : float
        The logarithm, to base 10, of the law's eigenvalue at rank 1.
    first : int
        The first rank that was fitted, counted from 1.
    last : int
        The last rank that was fitted.
    """

    slope: float
    offset: float
    first: int
    last: int

    def __call__(self, rank: ArrayLike) -> Floats:
        """The law's eigenvalue at each rank.

        Parameters
        ----------
        rank : number or array
            Counted from 1. It may lie outside the fitted range.

        Returns
        -------
        array of the same shape as `rank`
            The eigenvalues.
        """
        return 10**self.offset * np.asarray(rank, float) ** self.slope


def fit_power_law(eigenvalues: ArrayLike, first: int, last: int) -> PowerLaw:
    """Fit ``eigenvalue = 10**offset * rank**slope`` over ranks `first` to `last`.

    Equation (4) of Hendrikse et al., by least squares on the logarithms, as explained in the
    chapter "Eigenfaces and scree plots".

    Parameters
    ----------
    eigenvalues : array of shape (ranks,)
        In any order. Rounding error, in double or single precision, counts as zero.
    first, last : int
        The ranks to fit, counted from 1 for the largest. Both are included.

    Returns
    -------
    PowerLaw
        The slope and offset, with the ranks.

    Raises
    ------
    ValueError
        If the ranks are not a range within the spectrum, or reach an eigenvalue of zero, or if an
        eigenvalue is negative by more than rounding error.

    Examples
    --------
    >>> round(fit_power_law([12, 6, 4, 3], 1, 4).slope, 6)
    -1.0
    """
    return _fit_sorted(falling_spectrum(eigenvalues), first, last)


def _fit_sorted(values: Floats, first: int, last: int) -> PowerLaw:
    if not whole_number(first, "first", 1) < whole_number(last, "last", 1) <= len(values):
        raise ValueError(
            f"Ranks {first} to {last} are not a range within the spectrum's 1 to {len(values)}."
        )
    fitted = values[first - 1 : last]
    if fitted.min() <= 0:
        rank = first + int(np.argmax(fitted <= 0))
        raise ValueError(f"Eigenvalue {rank} is zero, and has no logarithm. End the fit before it.")
    ranks = np.arange(first, last + 1)
    slope, offset = np.polyfit(np.log10(ranks), np.log10(fitted), deg=1)
    return PowerLaw(float(slope), float(offset), first, last)


def local_slopes(eigenvalues: ArrayLike) -> tuple[Floats, Floats]:
    """The power law's slope around each rank, which is constant if the law holds.

    Explained in the chapter "Eigenfaces and scree plots".

    Parameters
    ----------
    eigenvalues : array of shape (ranks,)
        In any order. Rounding error, in double or single precision, counts as zero.

    Returns
    -------
    ranks : array of shape (points,)
        Up to 60 ranks, spaced evenly in their logarithm.
    slopes : array of shape (points,)
        The slope that `fit_power_law` finds from each rank / 1.5 to that rank * 1.5.

    Raises
    ------
    ValueError
        If fewer than three eigenvalues are above zero.

    Examples
    --------
    >>> ranks, slopes = local_slopes(1 / np.arange(1, 50) ** 2)
    >>> bool(np.allclose(slopes, -2))
    True
    """
    values = falling_spectrum(eigenvalues)
    last_rank = np.count_nonzero(values) / WINDOW
    if last_rank < FIRST_LOCAL_RANK:
        raise ValueError("Local slopes need at least three eigenvalues above zero.")
    ranks = np.unique(np.geomspace(FIRST_LOCAL_RANK, last_rank, MOST_LOCAL_SLOPES).astype(int))
    slopes = [_fit_sorted(values, int(rank / WINDOW), int(rank * WINDOW)).slope for rank in ranks]
    return ranks.astype(float), np.array(slopes)
