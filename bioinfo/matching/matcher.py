"""The likelihood-ratio matcher for Gaussian people who share one covariance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bioinfo.core._checks import as_matrix, whole_number
from bioinfo.core._labels import as_groups
from bioinfo.core._types import Floats, Ints
from bioinfo.core.scatter import split_by_person
from bioinfo.spectra.axes import NEGLIGIBLE, centre, principal_axes

DOF_PER_COMPONENT = 2  # With fewer, whitening magnifies the smallest variances' sampling error.


@dataclass(frozen=True)
class Matcher:
    """Scores pairs of samples by their likelihood ratio. `fit_matcher` learns one.

    In ``(x - mean) @ axes``, the features are independent, with variance 1 within people and
    `ratios` between them. Explained in the chapter "A matcher and its errors".

    Attributes
    ----------
    mean : array of shape (features,)
        The population's mean.
    axes : array of shape (features, directions)
        The directions along which people differ.
    ratios : array of shape (directions,)
        The variance between people over that within them, along each axis.
    """

    mean: Floats
    axes: Floats
    ratios: Floats

    def project(self, x: ArrayLike) -> Floats:
        """Put samples on the matcher's axes, as its scores need them.

        Parameters
        ----------
        x : array of shape (samples, features) or (samples, height, width)
            Samples, or images, of the kind that the matcher learnt from.

        Returns
        -------
        array of shape (samples, directions)
            ``(x - mean) @ axes``.

        Raises
        ------
        ValueError
            If `x` has another number of features.
        """
        values = as_matrix(x).values
        if values.shape[1] != len(self.mean):
            raise ValueError(f"The matcher takes {len(self.mean)} features, not {values.shape[1]}.")
        return (values - self.mean) @ self.axes

    def predict(self, template: Floats, count: Any) -> tuple[Floats, Floats]:
        """The Gaussian distribution of a person's next sample, given their template.

        Parameters
        ----------
        template : array of shape (templates, directions)
            Each row is the mean of one person's projected samples.
        count : int or array of shape (templates,)
            How many samples each template is the mean of.

        Returns
        -------
        mean : array of shape (templates, directions)
            The template, shrunk towards the population's mean.
        variance : array of shape (templates, directions)
            The variance within a person, plus the doubt about their mean.

        Raises
        ------
        ValueError
            If the templates have another number of directions, or a count is not positive.
        """
        n = np.reshape(count, (-1, 1))
        if np.shape(template)[1:] != self.ratios.shape or not (n > 0).all():
            raise ValueError("Templates must come from project, and their counts be positive.")
        gain = n * self.ratios / (1 + n * self.ratios)
        mean, variance = gain * template, 1 + gain / n
        return mean, np.broadcast_to(variance, template.shape)

    def scores(self, probes: Floats, templates: Floats, count: Any = 1) -> Floats:
        """Score every probe against every template.

        Parameters
        ----------
        probes : array of shape (probes, directions)
            Projected samples.
        templates : array of shape (templates, directions)
            Each row is the mean of one person's projected samples.
        count : int or array of shape (templates,)
            How many samples each template is the mean of.

        Returns
        -------
        array of shape (probes, templates)
            ln p(probe) / q(probe), in nats, for the template's person p and the population q.
        """
        mean, variance = self.predict(templates, count)
        stranger_variance = 1 + self.ratios
        # The two log-densities differ by a quadratic in the probe, so one product scores all pairs.
        quadratic = (1 / stranger_variance - 1 / variance) / 2
        linear = mean / variance
        constant = np.sum(np.log(stranger_variance / variance) - mean**2 / variance, axis=1) / 2
        return np.hstack([probes**2, probes]) @ np.hstack([quadratic, linear]).T + constant

    def paired_scores(self, probes: Floats, templates: Floats, count: Any = 1) -> Floats:
        """Score each probe against the template in the same row.

        Parameters
        ----------
        probes : array of shape (pairs, directions)
            Projected samples.
        templates : array of shape (pairs, directions)
            Each row is the mean of one person's projected samples.
        count : int or array of shape (pairs,)
            How many samples each template is the mean of.

        Returns
        -------
        array of shape (pairs,)
            The diagonal of `scores`.
        """
        mean, variance = self.predict(templates, count)
        stranger_variance = 1 + self.ratios
        # Squared distances from the population and from the person, each in its own variance.
        closeness = probes**2 / stranger_variance - (probes - mean) ** 2 / variance
        return np.sum(closeness + np.log(stranger_variance / variance), axis=1) / 2

    def trials(self, x: ArrayLike, person: Any) -> tuple[Floats, Floats]:
        """Score every pair of rows once, ready for `error_rates`.

        Parameters
        ----------
        x : array of shape (samples, features) or (samples, height, width)
            Samples or images, not projected. A fair test uses people the matcher has not seen.
        person : array of shape (samples,)
            Whose sample each row is.

        Returns
        -------
        genuine : array of shape (pairs of one person,)
            The scores of two samples of one person.
        impostor : array of shape (pairs of two people,)
            The scores of samples of different people.
        """
        projected = self.project(x)
        owner = as_groups(person, len(projected)).index
        scores = self.scores(projected, projected)
        below_diagonal = np.tri(len(projected), k=-1, dtype=bool)
        same_person = owner[:, None] == owner
        return scores[below_diagonal & same_person], scores[below_diagonal & ~same_person]


def fit_matcher(x: ArrayLike, person: Any, *, components: int | None = None) -> Matcher:
    """Learn a matcher from labelled samples or images, to use on other people.

    Explained in the chapter "A matcher and its errors".

    Parameters
    ----------
    x : array of shape (samples, features) or (samples, height, width)
        The features, or a stack of images.
    person : array of shape (samples,)
        Whose sample each row is.
    components : int, optional
        The data is first cut to this many leading principal components. By default that is all of
        them, or (samples - people) / 2 if that is fewer, which keeps the covariance well estimated.

    Returns
    -------
    Matcher
        It has only the axes along which people differ, from the largest ratio down.

    Raises
    ------
    ValueError
        If there is one person, nobody has two samples, or too many components are kept.

    Examples
    --------
    >>> faces = datasets.orl()
    >>> matcher = fit_matcher(faces.images[:200], faces.person[:200], components=30)
    >>> error_rates(*matcher.trials(faces.images[200:], faces.person[200:])).eer < 0.2
    True
    """
    values = as_matrix(x).values
    people = as_groups(person, len(values))
    dof = len(values) - len(people.labels)
    if len(people.labels) < 2 or dof < 1:
        raise ValueError("A matcher needs two people or more, and someone with two samples.")
    centred = centre(values)
    leading = _leading_axes(centred, components, dof)
    means, residuals = split_by_person(centred @ leading, people.index)
    within, of_means = residuals.T @ residuals / dof, np.atleast_2d(np.cov(means.T))
    axes, ratios = whiten_and_turn(within, of_means, people.counts)
    return Matcher(values.mean(axis=0), leading @ axes, ratios)


def _leading_axes(centred: Floats, components: int | None, dof: int) -> Floats:
    """The principal axes to keep, each scaled to give a feature of unit variance."""
    if components is None:
        components = max(dof // DOF_PER_COMPONENT, 1)
    components = whole_number(components, "components", 1)
    variances, axes = principal_axes(centred)
    axes = axes[:, :components] / np.sqrt(variances[:components])
    if not 0 < axes.shape[1] <= dof:
        raise ValueError(f"A matcher needs 1 to {dof} directions that vary. Keep fewer components.")
    return axes


def whiten_and_turn(within: Floats, of_means: Floats, counts: Ints) -> tuple[Floats, Floats]:
    """Whiten the variation within people, then turn to the axes of the variation between them.

    Explained in the chapter "A matcher and its errors".

    Parameters
    ----------
    within, of_means : arrays of shape (features, features)
        The covariance within people, and that of their sample means.
    counts : array of shape (people,)
        The number of samples behind each mean.

    Returns
    -------
    axes : array of shape (features, directions)
        In ``x @ axes``, the covariance within people is the identity, and that between is diagonal.
    ratios : array of shape (directions,)
        That diagonal, largest first. Axes along which it is not above zero are left out.
    """
    variances, axes = np.linalg.eigh(within)
    whiten = axes / np.sqrt(np.maximum(variances, NEGLIGIBLE * np.trace(within + of_means)))
    # A mean of n samples still holds 1/n of the variance within.
    turn, ratios = axes_between(whiten.T @ of_means @ whiten, noise=np.mean(1 / counts))
    return whiten @ turn, ratios


def axes_between(of_means: Floats, noise: Any) -> tuple[Floats, Floats]:
    """The axes along which whitened means vary by more than their `noise`, and by how much more."""
    variances, turn = np.linalg.eigh(of_means)
    useful = np.flatnonzero(variances > noise)[::-1]
    return turn[:, useful], variances[useful] - noise
