"""Identification by any matcher, from its scores."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bioinfo.core._labelled import firsts_of
from bioinfo.core._labels import Groups, as_groups, groups_of
from bioinfo.core._types import Array, Bools, Ints
from bioinfo.matching._curve import Curve
from bioinfo.matching._trials import Trials, in_blocks, own_and_strangers, trials_of
from bioinfo.matching.identification import Identification, identification_of
from bioinfo.matching.open_set import Searches
from bioinfo.matching.rates import are_distances

STRANGER = -1
FIRST_PROBES = 100  # They show whether the scores were cut short or normalised.


def identify_scores(
    scores: ArrayLike,
    owner: ArrayLike,
    *,
    gallery: Any = None,
    group: Any = None,
    higher_is_alike: bool | None = None,
) -> Identification:
    """Find how often a probe names its owner, from any matcher's scores against a gallery.

    A list that was cut to each probe's best matches, or scores that were normalised over the
    gallery as by a softmax, give the count and no forecast. Explained in the chapter "One among many".

    Parameters
    ----------
    scores : array of shape (probes, entries)
        Each probe's score against each entry of the gallery. Ties are allowed. People without a
        probe serve as rivals. No probe may be part of its owner's template.
    owner : array of shape (probes,)
        The column of each probe's owner, counted from 0; or, with `gallery`, their label. For a
        stranger it is -1, or a label that is not in `gallery`. If there are strangers, their searches
        alone give the false alarms.
    gallery : sequence of length entries, optional
        The person of each column. Each person's best entry counts.
    group : sequence of length probes, optional
        A label for each probe, by which `open_set` splits the errors.
    higher_is_alike : bool, optional
        False for distances. By default it is found as in `error_rates`, and the result's `matcher`
        says if the scores were read as distances.

    Returns
    -------
    Identification
        Its people are labelled by `gallery`, or else by their columns.

    Examples
    --------
    >>> result = identify_scores([[9, 1, 2], [5, 5, 0]], owner=[0, 1])
    >>> result.rate(3)
    0.75
    """
    matrix = np.asarray(scores)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise ValueError(f"scores must be probes by gallery, not of shape {matrix.shape}.")
    if matrix.dtype.kind not in "biuf" or np.ma.is_masked(scores):
        raise ValueError("scores must all be real numbers.")
    probes, columns = matrix.shape
    entries = as_groups(np.arange(columns) if gallery is None else gallery, columns, "gallery")
    who, people = _numbered(owner, entries, probes, gallery is None), len(entries.labels)
    if higher_is_alike is None:
        higher_is_alike = not _are_distances(matrix, entries, who)
    sign = 1 if higher_is_alike else -1

    mated = strangers = _curve(matrix, sign, entries, who, who < people)
    if who.max() >= people:
        strangers = _curve(matrix, sign, entries, who, who >= people)
    searches = Searches(mated, strangers, groups_of(group, probes), partial(np.multiply, sign))
    matcher = "the scores given" + ("" if higher_is_alike else ", read as distances")
    return identification_of(searches, matcher, entries.labels)


def _are_distances(scores: Array, entries: Groups, who: Ints) -> bool:
    firsts = firsts_of(entries.index)
    own, others = own_and_strangers(scores, firsts.take(who, mode="clip"))
    return are_distances(own[who < len(firsts)], others[who < len(firsts)].ravel())


def _curve(scores: Array, sign: int, entries: Groups, who: Ints, chosen: Bools) -> Curve:
    """The trials of some probes, all enrolled or all strangers. A stranger's owner never scores."""
    people, order, parts = len(entries.labels), np.argsort(entries.index), []
    for rows in in_blocks(np.flatnonzero(chosen), len(order)):
        block = np.multiply(scores[rows], sign, dtype=np.result_type(scores, np.float32))
        if np.isnan(block.max()):
            row, column = np.argwhere(np.isnan(block))[0]
            raise ValueError(
                f"The score of probe {rows[row]} against person {column} is NaN (counting from 0). "
                "Give a comparison that failed the worst score that there is."
            )
        if any(entries.index != np.arange(len(order))):
            block = np.maximum.reduceat(
                block[:, order], entries.counts.cumsum() - entries.counts, 1
            )
        if who[rows[0]] >= people:
            block = np.pad(block, [(0, 0), (0, 1)], constant_values=-np.inf)
        parts.append(trials_of(block, who[rows].clip(max=people), rows)._replace(owner=who[rows]))
    can_forecast = _is_whole_and_raw(sign * scores[:FIRST_PROBES].astype(float))
    return Curve(Trials.joined(parts), block.shape[1], can_forecast)


@np.errstate(all="ignore")
def _is_whole_and_raw(scores: Array) -> bool:
    """Whether a probe's scores are all there, and each would be the same in another gallery."""
    lowest, highest, total = scores.min(axis=1), scores.max(axis=1), abs(scores.sum(axis=1))
    is_cut = np.mean(lowest == scores.T) > 0.5
    is_share = abs(scores).min() < abs(scores).mean() / 2  # Cosines near one are not.
    is_shared_out = is_share and any(np.allclose(total, one, rtol=0.03) for one in (1, 100))
    is_log_share = np.allclose(special.logsumexp(scores, axis=1), 0, atol=1e-3)
    is_ranked = np.ptp(lowest) == np.ptp(highest) == 0
    return not (is_cut or is_shared_out or is_log_share or is_ranked)


def _numbered(owner: Any, entries: Groups, probes: int, are_columns: bool) -> Ints:
    """Each probe's person: their place in the gallery, or a number beyond it for each stranger."""
    labels = groups_of(owner, probes, "owner")
    people, numbers = len(entries.labels), {label: n for n, label in enumerate(entries.labels)}
    if are_columns and not set(labels) <= {STRANGER, *numbers}:
        raise ValueError(f"owner must give each probe's column, from 0 to {people - 1:,}, or -1.")
    # Strangers with no label of their own are taken to be different people.
    keys = (
        (row,) if label == STRANGER and label not in numbers else label
        for row, label in enumerate(labels)
    )
    who = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    if people < 2 or who.min() >= people:
        raise ValueError("The gallery needs two people or more, and some probe's owner among them.")
    return who
