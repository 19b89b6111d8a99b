"""What several of Part II's experiments share: splits of the people, and corrected matchers."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bioinfo.core._checks import as_matrix
from bioinfo.core._labels import as_groups
from bioinfo.core._types import Bools, Floats, Ints, Seed
from bioinfo.core.scatter import split_by_person
from bioinfo.matching.matcher import Matcher, fit_matcher, whiten_and_turn
from bioinfo.matching.rates import error_rates
from bioinfo.spectra.axes import centre
from bioinfo.spectra.bias import correct_scree


def random_splits(person: Ints, repeats: int, rng: Seed = 0) -> list[Bools]:
    """Choose half of the people for training, `repeats` times.

    The splits are explained in the chapter "A matcher and its errors".

    Parameters
    ----------
    person : array of shape (samples,)
        Whose sample each row is.
    repeats : int
        How many splits to make.
    rng : int or numpy.random.Generator
        For choosing the people.

    Returns
    -------
    list of arrays of shape (samples,)
        Each is true for the samples of the training people.
    """
    random, people = np.random.default_rng(rng), np.unique(person)
    halves = (random.permutation(people)[: len(people) // 2] for _ in range(repeats))
    return [np.isin(person, half) for half in halves]


def eer_percent(matcher: Matcher, x: Floats, person: Ints) -> float:
    """The matcher's equal error rate, in per cent, over every pair of these samples."""
    return 100 * error_rates(*matcher.trials(x, person), higher_is_alike=True).eer


def held_out_eer(x: Floats, person: Ints, train: Bools, components: int) -> float:
    """Learn a matcher where `train` is true, and find its `eer_percent` on the other samples."""
    matcher = fit_matcher(x[train], person[train], components=components)
    return eer_percent(matcher, x[~train], person[~train])


def eers_over_splits(x: Floats, person: Ints, splits: list[Bools], components: int) -> Floats:
    """The `held_out_eer` of each split."""
    coordinates = compact(x)
    return np.array([held_out_eer(coordinates, person, train, components) for train in splits])


def compact(x: ArrayLike) -> Floats:
    """Describe samples by no more coordinates than there are samples, which saves time.

    Every length and angle is kept, so no score changes, and a matcher learns nothing from it.

    Parameters
    ----------
    x : array of shape (samples, features) or (samples, height, width)
        Samples or images.

    Returns
    -------
    array of shape (samples, min(samples, features))
        A square root of the matrix of inner products, or the samples if they are no larger.
    """
    values = as_matrix(x).values
    if values.shape[1] <= len(values):
        return values
    squared_lengths, directions = np.linalg.eigh(values @ values.T)
    return directions * np.sqrt(np.maximum(squared_lengths, 0))


def central_range(values: ArrayLike) -> tuple[float, float]:
    """The 10th and the 90th percentile of a result over the splits."""
    return tuple(np.percentile(np.asarray(values), [10, 90]).tolist())


def central(values: ArrayLike, sign: str = "") -> str:
    """Write a result over the splits as its median and `central_range`. `sign` may be "+".

    Examples
    --------
    >>> central(range(11), "+")
    '+5.0 (+1.0 to +9.0)'
    """
    low, median, high = np.percentile(np.asarray(values), [10, 50, 90])
    return f"{median:{sign}z.1f} ({low:{sign}z.1f} to {high:{sign}z.1f})"


def corrected_matchers(x: ArrayLike, person: Any) -> dict[str, Matcher]:
    """Learn four matchers, which differ in which of their two spectra are corrected.

    Explained in the chapter "Consequences".

    Parameters
    ----------
    x : array of shape (samples, features)
        Features that were not chosen by looking at these samples, so not their eigenfaces.
    person : array of shape (samples,)
        Whose sample each row is.

    Returns
    -------
    dict of str to Matcher
        Under "none", "within", "means" and "both". The first scores as `fit_matcher` does when
        it keeps every component.

    Raises
    ------
    ValueError
        If there is one person, or more features than samples less people.
    """
    values = as_matrix(x).values
    people = as_groups(person, len(values))
    means, residuals = split_by_person(values, people.index)
    dof = len(values) - len(means)
    if len(means) < 2 or values.shape[1] > dof:
        raise ValueError(f"A matcher needs two people or more, and at most {dof} features.")
    of_means = sample_and_corrected(centre(means), len(means) - 1)
    pairs = product(of_means, sample_and_corrected(residuals, dof))
    return {
        name: Matcher(values.mean(axis=0), *whiten_and_turn(within, between, people.counts))
        for name, (between, within) in zip(["none", "within", "means", "both"], pairs)
    }


def sample_and_corrected(centred: Floats, dof: int) -> tuple[Floats, Floats]:
    """A sample covariance, and the same with its eigenvalues corrected.

    Parameters
    ----------
    centred : array of shape (rows, features)
        Rows from which their mean, or their person's, has been removed.
    dof : int
        The rows less the number of means that were removed.

    Returns
    -------
    sample, corrected : arrays of shape (features, features)
        They have the same eigenvectors.
    """
    sample = centred.T @ centred / dof
    values, vectors = np.linalg.eigh(sample)
    values, vectors = values[::-1], vectors[:, ::-1]
    corrected = correct_scree(values[:dof], samples=dof + 1, features=len(sample))
    if dof < len(sample):  # Nothing tells the empty directions apart, so they share equally.
        corrected[dof:] = corrected[dof:].mean()
    return sample, vectors * corrected @ vectors.T
