"""Training the likelihood-ratio matcher on few people, whose sample eigenvalues are too spread out."""

import numpy as np
from scipy import optimize

from bioinfo.core._types import Floats, Ints
from bioinfo.core.scatter import split_by_person
from bioinfo.matching.matcher import Matcher, axes_between
from bioinfo.spectra.axes import NEGLIGIBLE, principal_axes

FOLDS = 3  # Each costs a decomposition, and more hardly change the variances.
ENOUGH_HELD_OUT = 150  # Degrees of freedom. Once so many have judged the axes, no fold follows.
MOST_AXES = 600  # Time grows as their cube. Wider data is cut to its principal components.
STEADIEST = 1e-12  # Variance within people, over the total. A feature that never varies gets this.


def fit_shrunk_matcher(x: Floats, person: Ints) -> Matcher:
    """As `fit_matcher`, for people numbered from 0, but it corrects the eigenvalues and drops none."""
    counts, centred = np.bincount(person), x - x.mean(axis=0)
    if np.count_nonzero(counts > 1) < FOLDS or not centred.any():
        raise ValueError(
            f"Training needs {FOLDS} people with two samples, and a feature that varies."
        )
    leading = principal_axes(centred)[1][:, :MOST_AXES] if x.shape[1] > MOST_AXES else None
    if leading is not None:
        centred = centred @ leading
    means, residuals = split_by_person(centred, person)
    variance = np.maximum(residuals.var(axis=0), STEADIEST * centred.var(axis=0))
    sd = np.sqrt(np.where(variance > 0, variance, np.inf))
    whiten, noise = _whitener(residuals / sd, person)
    whiten /= sd[:, None]
    of_means = _shrunk(np.atleast_2d(np.cov((means @ whiten).T)), len(counts) - 1)
    turn, ratios = axes_between(of_means, noise * np.mean(1 / counts))
    axes = whiten @ turn
    return Matcher(x.mean(axis=0), axes if leading is None else leading @ axes, ratios)


def _whitener(residuals: Floats, person: Ints) -> tuple[Floats, float]:
    """Scale each principal axis by the variance that other people have along an axis of its rank.

    These people's own mean variance is then not quite one, so it is given too.
    """
    dofs = np.bincount(person) - 1
    fold = np.argsort(np.argsort(dofs, kind="stable")) % FOLDS
    total, held_out = residuals.T @ residuals, np.zeros(residuals.shape[1])
    seen, empty = 0, 1
    for number in range(FOLDS):
        if seen < ENOUGH_HELD_OUT:
            part = residuals[fold[person] == number]
            values, axes = np.linalg.eigh(total - part.T @ part)
            held_out += np.sum((part @ axes) ** 2, axis=0)
            seen += dofs[fold == number].sum()
            empty = max(empty, np.sum(values <= NEGLIGIBLE * values[-1]))
    # Rounding error chose the axes that hold no variance.
    held_out[:empty] = held_out[:empty].mean()
    variances = np.maximum(optimize.isotonic_regression(held_out / seen).x, NEGLIGIBLE)
    values, axes = np.linalg.eigh(total)
    return axes / np.sqrt(variances), np.mean(values / variances) / dofs.sum()


def _shrunk(covariance: Floats, dof: int) -> Floats:
    """Draw the eigenvalues towards their mean, by the rule that scikit-learn calls OAS."""
    sphere = np.eye(len(covariance)) * np.trace(covariance) / len(covariance)
    spread = np.sum((covariance - sphere) ** 2)
    chance = (np.sum(covariance**2) + np.trace(covariance) ** 2) / (dof + 1)
    share = chance / spread if spread > chance else 1.0
    return (1 - share) * covariance + share * sphere
