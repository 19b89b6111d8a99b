"""The people's means and the scatter within people, which are all that the Gaussian model needs.

Coarse features are dithered first: a Gaussian fitted to values that seldom change by even one step
has any number of bits, and uniform noise one step wide restores what the rounding took away.
Features that outnumber the repeat samples are mixed into fewer.
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from bioinfo.core._labelled import Labelled
from bioinfo.core._messages import column_name
from bioinfo.core._rows import Rows
from bioinfo.core._types import Bools, Floats, Ints
from bioinfo.core.scatter import (
    means_by_person,
    residual_blocks,
    split_by_person,
    steps_of,
    whitener_of,
)
from bioinfo.estimate._input import FEWEST_PEOPLE, MOST_FEATURES
from bioinfo.estimate.noise_curve import NoiseCurve
from bioinfo.spectra.axes import NEGLIGIBLE

FEATURES_PER_DOF = 0.8  # Nearer to one, the determinant within people is too noisy.
FEWEST_ESTIMABLE = 3  # Features that the repeat samples must be able to support.
COARSE = 3  # A squared step above this many variances. A fair coin, the noisiest digit, has 4.
MOST_STEADY_LEVELS = 4  # In a code, some digits never change within a person just by luck.
ROUNDING = 1e-12  # A smaller share of a value, or of a variance, is rounding error.
CLEARLY_INDEPENDENT = 100  # A column's spread, over what the earlier ones leave of it.
CLEARLY_DIFFERENT = 1e-6  # A share of a variance that rounding error cannot explain.
NUDGE = 1e-3  # Far above rounding error, and too small to change a rank.
ALMOST_ONE = 1 - 1e-12  # A row with a direction to itself is far away, but not infinitely.


class Recoded(NamedTuple):
    """Rows as the model sees them."""

    rows: Rows
    columns: Ints | None
    """The caller's column behind each of theirs, or None if each is a mixture of all."""
    is_dithered: bool = False
    capacity_bits: float = np.inf
    """The most that the features can hold, if all are coarse."""


class Moments(NamedTuple):
    """What the model was fitted to. A report works from it, with no further pass over the rows."""

    means: Floats
    """Of each person, in random order: (people, features)."""
    counts: Ints
    within: Floats
    """The scatter matrix of the rows about those means."""
    columns: Ints | None
    """The caller's column behind each feature, or None if each is a mixture of all."""


@dataclass(frozen=True)
class Scatter:
    """Independent features, summed up by person."""

    data: Labelled
    recoded: Recoded
    columns: Ints
    """The columns of `recoded` that are used."""
    means: Floats
    """Each person's mean in those columns."""
    within: Floats
    """The scatter matrix of the rows about those means."""
    whitener: Floats
    projected: bool = False
    """Whether there were too many features, so that some information was left behind."""

    def moments(self) -> Moments:
        """All but the rows."""
        given = self.recoded.columns
        columns = None if given is None else given[self.columns]
        return Moments(self.means, self.data.counts, self.within, columns)

    def curve(self) -> NoiseCurve:
        """The bits against the noise."""
        return NoiseCurve(self.means, self.whitener, self.data.counts)

    @cached_property
    def leverage(self) -> Floats:
        """The squared length of each row's residual, on the axes of `whitener`."""
        rows, sd, parts = self.recoded.rows, np.sqrt(np.diag(self.within)), []
        if len(self.columns) < rows.width:
            rows = rows.then(lambda block, _: block[:, self.columns], len(self.columns))
        # Single precision is twice as fast, and precise enough once the units are taken out.
        whitener, half = (self.whitener * sd[:, None]).astype("f4"), len(sd) // 2
        for block in residual_blocks(rows, self.data.person, self.means):
            z = np.multiply(block, 1 / sd, out=np.empty(block.shape, np.float32))
            halves = (
                z[:, :half] @ whitener[:half, :half],
                z @ whitener[:, half:],
            )  # It is a triangle.
            parts.append(sum(np.vecdot(white, white) for white in halves))
        return np.concatenate(parts, dtype=float)

    @property
    def distances(self) -> Floats:
        """Each row's squared distance from its person's other rows, in the scatter of all others."""
        # A residual is smaller than the row's gap to its person's other rows, since it pulls the mean.
        samples = self.data.counts[self.data.person]
        gaps = self.leverage * samples / np.maximum(samples - 1, 1)
        return gaps / (1 - np.minimum(gaps, ALMOST_ONE))


@np.errstate(over="ignore", invalid="ignore")
def scatter_of(data: Labelled, seed: int) -> Scatter:
    """Pass over the rows for their scatter. If that cannot be done, a ValueError says why."""
    most = estimable_features(data.counts)
    if len(data.labels) < FEWEST_PEOPLE or most < FEWEST_ESTIMABLE:
        raise ValueError("too few people have two samples")
    if min(most, data.rows.width) > MOST_FEATURES:
        raise ValueError(f"there are over {MOST_FEATURES:,} features")
    recoded = _recoded(data, most, seed)
    means = means_by_person(recoded.rows, data.person)
    within: Any = sum(
        block.T @ block for block in residual_blocks(recoded.rows, data.person, means)
    )
    if not np.isfinite(np.trace(within) + means.var(axis=0).sum()):
        raise ValueError("some values are too large to square")

    sd, columns = np.sqrt(np.diag(within)), np.arange(len(within))
    varies = sd > ROUNDING * np.abs(means).max(axis=0) * np.sqrt(len(data.rows))
    with suppress(np.linalg.LinAlgError):  # Most data has full rank, which whitening it shows.
        whitener = whitener_of(within)
        if len(columns) <= most and all(varies & (np.diag(whitener) * sd < CLEARLY_INDEPENDENT)):
            return Scatter(data, recoded, columns, means, within, whitener)
    columns = _independent_columns(within, means, varies)
    if projected := len(columns) > most:
        columns = columns[: most // 2]  # The estimate is much steadier at half of the most.
    within = within[np.ix_(columns, columns)]
    return Scatter(
        data, recoded, columns, means[:, columns], within, whitener_of(within), projected
    )


def estimable_features(counts: Ints) -> int:
    """The most features whose scatter stays well estimated when any one person is left out."""
    return int(FEATURES_PER_DOF * (np.sum(counts - 1) - (counts.max() - 1)))


def _recoded(data: Labelled, most: int, seed: int) -> Recoded:
    """Dither and mix the features where that is needed. Most data passes through unchanged."""
    x, person = data.sample
    step, total = steps_of(x), x.var(axis=0)
    within = np.sum(split_by_person(x, person)[1] ** 2, axis=0) / (len(x) - person.max() - 1)
    is_coarse = step**2 > COARSE * within
    if not is_coarse.any() and x.shape[1] <= most:
        return Recoded(data.rows, np.arange(x.shape[1]))
    levels = 1 + np.count_nonzero(np.diff(np.sort(x, axis=0), axis=0), axis=0)
    for column in np.flatnonzero((within <= ROUNDING * total) & (levels > MOST_STEADY_LEVELS))[:1]:
        raise ValueError(f"{column_name(data.rows.names, column)} never varies within a person")

    random, (columns, centre, scale) = np.random.default_rng(seed), _standard_columns(x)
    rows = data.rows.then(lambda block, _: (block[:, columns] - centre) / scale, len(columns))
    if is_coarse.any():
        # One step wide, fading to nothing as the deviation reaches half a step: the most for a bit.
        width = step * is_coarse * np.fmax(1 - 4 * within / step**2, 0) ** 0.25
        rows = _dithered(rows, data, width[columns] / scale, random)
    capacity = np.log2(levels[columns]).sum() if is_coarse[columns].all() else np.inf
    if is_mixed := len(columns) > most:
        # One direction too many, to see whether the data really fills them all.
        directions = random.standard_normal((len(columns), most + 1))
        rows = rows.then(lambda block, _: block @ directions, most + 1)
    return Recoded(rows, None if is_mixed else columns, bool(is_coarse.any()), capacity)


def _standard_columns(x: Floats) -> tuple[Ints, Floats, Floats]:
    """The columns that vary and repeat no other, in an order and with signs that their values decide."""
    varying = np.flatnonzero(np.ptp(x, axis=0) > 0)
    if varying.size == 0:
        raise ValueError("no feature varies")
    centre, sd = x[:, varying].mean(axis=0), x[:, varying].std(axis=0)
    weights = np.random.default_rng(0).standard_normal((2, len(x))) / np.sqrt(len(x))
    keys = weights @ ((x[:, varying] - centre) / sd)
    sign = np.where(keys[0] < 0, -1, 1)
    first = np.unique((sign * keys).round(5), axis=1, return_index=True)[1]
    return varying[first], centre[first], (sign * sd)[first]


def _dithered(rows: Rows, data: Labelled, widths: Floats, random: np.random.Generator) -> Rows:
    """Add uniform noise that is the same whenever and however a row is read.

    A table with a line for each row would be as large as the data. So a row's priority is split into
    two digits, and each picks a line of its own small table. Their sum, modulo one, is uniform, and
    independent between any two rows, which is all that a scatter matrix can see.
    """
    base = math.isqrt(data.priority.max()) + 1
    highs, lows = random.random((2, base, len(widths)))

    def add_noise(block: Floats, numbers: Ints) -> Floats:
        high, low = np.divmod(data.priority[np.searchsorted(data.rows.numbers, numbers)], base)
        return block + widths * ((highs[high] + lows[low]) % 1 - 0.5)

    return rows.then(add_noise)


def _independent_columns(within: Floats, means: Floats, varies: Bools) -> Ints:
    """The columns that, within people, vary and are no combination of others."""
    if not varies.any():
        raise ValueError("no feature varies within a person")
    columns = _pivots(within, varies, NEGLIGIBLE)
    # A column that follows from others within people must do so between people too.
    if len(columns) < varies.sum():
        total = within + len(means) * np.cov(means.T)
        if len(_pivots(total, varies, CLEARLY_DIFFERENT)) > len(columns):
            raise ValueError("a combination of the features never varies within a person")
    return columns


def _pivots(scatter: Floats, is_used: Bools, tolerance: float) -> Ints:
    """As many columns as possible, of which each has this share of its variance to itself."""
    scale = np.where(is_used, np.diag(scatter), np.inf) ** -0.5
    correlation = scatter * scale * scale[:, None]
    # All tie for the first place. The most correlated takes it, or rounding error would choose.
    nudge = 1 + NUDGE * np.mean(correlation**2, axis=0)
    _, pivots, rank, _ = lapack.dpstrf(correlation * nudge * nudge[:, None], tol=tolerance)
    return np.sort(pivots[:rank] - 1)
