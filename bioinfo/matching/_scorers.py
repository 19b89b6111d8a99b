"""The matchers that `identify` chooses among. Each writes its scores as one matrix product."""

from collections.abc import Callable, Iterator
from functools import cache, partial, reduce
from operator import add
from typing import Any, NamedTuple

import numpy as np

from bioinfo.core._labelled import firsts_of, renumbered
from bioinfo.core._messages import with_progress
from bioinfo.core._rows import SMALL, Rows
from bioinfo.core._types import Array, Bools, Floats, Ints
from bioinfo.core.scatter import median_and_spread, split_by_person, whitener_of
from bioinfo.matching._protocol import THIRDS, Protocol, Rounds
from bioinfo.matching._shrinkage import MOST_AXES, fit_shrunk_matcher
from bioinfo.matching._trials import Trials, highest, in_blocks, trials_of
from bioinfo.spectra.axes import principal_axes

Factor = Callable[[Array], Array]
MOST_TRAINING_ROWS = 6000  # More hardly improve a matcher.
COSINE, PLAIN_COSINE, DISTANCE = "centred cosine", "the plain cosine", "Euclidean distance"
PLDA, COHORT = "a likelihood ratio (PLDA) trained on other people", ", against a cohort"
WHITENED = "a whitened cosine trained on other people"
NEAREST, FEWEST_IN_COHORT, MOST_IN_COHORT = 10, 30, 2000  # A smaller one adds more noise than use.
WHITENED_AXES, ROWS_PER_AXIS = 200, 3  # Weaker axes hold mostly noise, which whitening magnifies.
SAMPLE_ROWS = 1000  # Enough for a column's median and spread.
WILD_DISTANCE = 5  # Standard deviations, as a root mean square over the features.
FARTHEST = 1e6  # Standard deviations. A wilder value is cut, so that its square stays finite.
FEW_FEATURES = 16  # With so few, the nearest rival can be too near for single precision.


class Standardised(NamedTuple):
    """Rows as ``(x - centre) / scale``. A wild row has no say in either, and trains no matcher."""

    values: Array
    centre: Floats
    scale: Floats
    is_wild: Bools

    @classmethod
    def of(cls, rows: Rows, places: Ints) -> "Standardised":
        """Read the rows at `places`."""
        median, spread = median_and_spread(rows.read_at(places[:: len(places) // SAMPLE_ROWS + 1]))
        scale = np.where(spread > 0, spread, np.median(spread[spread > 0]) if spread.any() else 1)
        values = cls(np.empty(0), median, scale, np.empty(0, bool)).like(rows, places).values
        distance = np.sqrt(np.vecdot(values, values) / len(scale))
        is_wild = distance > WILD_DISTANCE * max(1, np.median(distance))
        mean = values.mean(axis=0, where=~is_wild[:, None], dtype=float)
        values -= mean.astype(values.dtype)
        return cls(values, median + scale * mean, scale, is_wild)

    def like(self, rows: Rows, places: Ints) -> "Standardised":
        """Other rows, on the same scale."""
        values = np.empty((len(places), rows.width), "f8" if rows.width <= FEW_FEATURES else "f4")
        rising = np.argsort(places)
        for part, block in rows.take(places[rising]).blocks(SMALL):
            with np.errstate(over="ignore"):
                z = (block - self.centre) / self.scale
            values[rising[part]] = z.clip(-FARTHEST, FARTHEST, out=z)
        return self._replace(values=values)


class Product(NamedTuple):
    """Scores as ``of_probes(probes) @ of_templates(templates).T``."""

    of_probes: Factor
    of_templates: Factor


class Scorer(NamedTuple):
    """A matcher: one product for everybody, or one trained on each third of the people.

    Any two people are both strangers to at least one of the three, and that one scores them. So
    everybody can stay in the gallery.
    """

    product: Callable[[int], Product]
    """It trains when first asked for a third. A ValueError means that the people are too few."""
    parts: int = THIRDS
    as_given: Callable[[float], float] | None = None
    """Turns a score into the plain cosine or distance, if it is one. Results keep it, and pickle."""

    def trials(self, templates: Array, probes: Array, rounds: Rounds) -> Iterator[Trials]:
        """Score the rounds in blocks. Their places refer to the rows of `templates` and `probes`."""
        part = rounds.third % self.parts

        @cache
        def gallery(number: int, other: int, trainer: int) -> Array:
            """A part's factors in one round. Someone with one sample keeps those of the first."""
            first, places = rounds.templates[[0, number]][:, part == other]
            is_new = np.any(places != first, axis=1) | (number == 0)
            means = reduce(add, templates[places[is_new].T]) / places.shape[1]
            if is_new.all():
                return self.product(trainer).of_templates(means)
            factors = gallery(0, other, trainer).copy()
            if is_new.any():
                factors[is_new] = self.product(trainer).of_templates(means)
            return factors

        def scores_of(block: Ints, trainers: dict[int, int]) -> Array:
            distinct, back = np.unique(rounds.probes[block], return_inverse=True)
            side = cache(lambda trainer: self.product(trainer).of_probes(probes[distinct])[back])
            scores = np.empty((len(block), len(part)), templates.dtype)
            for number, rows in _runs(rounds.number[block]):
                for other, columns in _runs(part):
                    enrolled = gallery(number, other, trainers[other])
                    np.matmul(side(trainers[other])[rows], enrolled.T, out=scores[rows, columns])
            return scores

        for own, _ in _runs(part):
            blocks = in_blocks(np.flatnonzero(part[rounds.owner] == own), len(part))
            for block in with_progress(blocks, "Scoring probes"):
                scores = scores_of(block, _trainers(own, part[-1] + 1))
                yield trials_of(scores, rounds.owner[block], rounds.probes[block])
        gallery.cache_clear()  # It refers to itself, so its memory would not be freed at once.


def _runs(rising: Ints) -> list[tuple[int, slice]]:
    """Each value, and the places that it fills."""
    edges = rising.searchsorted(range(rising[-1] + 2))
    return [(each, slice(*edges[each : each + 2])) for each in range(rising[0], rising[-1] + 1)]


def _trainers(own: int, thirds: int) -> dict[int, int]:
    """For each of so many `thirds` in a gallery, a third that is neither it nor the probes' `own`."""
    if thirds < THIRDS:
        return dict.fromkeys(range(thirds), THIRDS - 1)
    second, last = (own + 1) % THIRDS, (own + 2) % THIRDS
    return {own: second, second: last, last: second}


def scorer_of(matcher: str, rows: Standardised, protocol: Protocol) -> Scorer:
    """One of `MATCHERS`, or the plain cosine."""
    unit, dtype = rows.scale.max(), rows.values.dtype
    weights = np.where(matcher in UNIT_FREE, 1, rows.scale / unit).astype(dtype)

    @cache
    def trained(third: int) -> Product:
        most = MOST_TRAINING_ROWS if len(weights) <= MOST_AXES else MOST_AXES
        places = _rows_of(third, rows, protocol)[:most]
        if places.size == 0:
            raise ValueError("A third of the people has nobody to learn from.")
        person = renumbered(protocol.person[places])
        if matcher == PLDA:
            return _likelihood_ratio(
                rows.values[places].astype(float), person, protocol.enrol, dtype
            )
        return _whitened_cosine(rows.values[places].astype(float), person, weights)

    if matcher in (PLDA, WHITENED):
        return Scorer(trained)
    if matcher == PLAIN_COSINE:
        # Seen from far away, all directions are nearly one. Their differences keep the digits.
        middle = _direction(rows.centre[None] / unit)
        turned = _distance(
            lambda x: (_direction(x * weights + rows.centre / unit) - middle).astype(dtype)
        )
        return Scorer(lambda _: turned, 1, partial(np.add, 1))
    plain = (_cosine if "cosine" in matcher else _distance)(lambda x: x * weights)
    return Scorer(lambda _: plain, 1, partial(_as_distance, unit) if matcher == DISTANCE else None)


def against_cohort(scorer: Scorer, rows: Standardised, protocol: Protocol) -> Scorer:
    """The same scores, less the mean of how well each side matches its nearest strangers.

    A template in a crowded region attracts everybody, and this takes that advantage away.
    """

    @cache
    def normalised(third: int) -> Product:
        places, plain = _rows_of(third, rows, protocol), scorer.product(third)
        one_each = places[firsts_of(protocol.person[places])]
        if len(one_each) < FEWEST_IN_COHORT:
            raise ValueError("The people are too few for a cohort.")
        cohort = rows.values[one_each[:MOST_IN_COHORT]]
        return Product(
            partial(_less_nearest, plain.of_probes, plain.of_templates(cohort), is_probe=True),
            partial(_less_nearest, plain.of_templates, plain.of_probes(cohort), is_probe=False),
        )

    return Scorer(normalised)


def _rows_of(third: int, rows: Standardised, protocol: Protocol) -> Ints:
    """The rows of a third of the people, to learn from."""
    return np.flatnonzero((protocol.third[protocol.person] == third) & ~rows.is_wild)


def _less_nearest(factor: Factor, cohort: Array, x: Array, *, is_probe: bool) -> Array:
    x = factor(x)
    nearest = np.vstack(
        [highest(block @ cohort.T, NEAREST)[0] for block in in_blocks(x, len(cohort))]
    )
    return _with_constant(x, -nearest.mean(axis=1) / 2, is_probe=is_probe)


def _cosine(transform: Factor) -> Product:
    def factor(x: Array) -> Array:
        return _direction(transform(x))

    return Product(factor, factor)


def _distance(transform: Factor) -> Product:
    """Minus half of the squared distance, which is p.t - p.p / 2 - t.t / 2."""

    def factor(x: Array, *, is_probe: bool) -> Array:
        x = transform(x)
        return _with_constant(x, -np.vecdot(x, x) / 2, is_probe=is_probe)

    return Product(partial(factor, is_probe=True), partial(factor, is_probe=False))


def _likelihood_ratio(x: Floats, person: Ints, enrol: int, dtype: Any) -> Product:
    """`Matcher.scores` for templates of equally many samples, which all predict the same variance."""
    matcher = fit_shrunk_matcher(x, person)
    gain, variance = (part[0] for part in matcher.predict(np.ones((1, len(matcher.ratios))), enrol))
    log_gain = float(np.log((1 + matcher.ratios) / variance).sum() / 2)
    parts = matcher.mean, matcher.axes / np.sqrt(variance), gain, variance / (1 + matcher.ratios)
    mean, axes, gain, typical = (part.astype(dtype) for part in parts)

    def of_probes(x: Array) -> Array:
        z = (x - mean) @ axes
        return _with_constant(z, z**2 @ (typical - 1) / 2 + log_gain, is_probe=True)

    return Product(of_probes, _distance(lambda x: (x - mean) @ axes * gain).of_templates)


def _whitened_cosine(x: Floats, person: Ints, weights: Array) -> Product:
    """For weak features: whiten their leading axes, take directions, and half whiten within people."""
    mean = x.mean(axis=0)
    variances, axes = principal_axes((x - mean) * weights)
    count = min(WHITENED_AXES, len(x) // ROWS_PER_AXIS)
    whiten = weights[:, None] * axes[:, :count] / np.sqrt(variances[:count])
    residuals = split_by_person(_direction((x - mean) @ whiten), person)[1]
    within = residuals.T @ residuals
    if not within.any():
        raise ValueError("Training needs somebody whose samples differ.")
    turn = whitener_of(within + np.eye(len(within)) * np.trace(within) / len(within))
    mean, axes = (part.astype(weights.dtype) for part in (mean, whiten @ turn))
    return _cosine(lambda x: (x - mean) @ axes)


def _as_distance(unit: float, score: float) -> float:
    return unit * np.sqrt(max(-2 * score, 0))


def _direction(x: Array) -> Array:
    length = np.sqrt(np.vecdot(x, x))
    return x / np.where(length > 0, length, 1)[:, None]


def _with_constant(x: Array, constant: Array, *, is_probe: bool) -> Array:
    """Two more columns, by which a product adds each row's `constant` to all of its scores."""
    ones = np.ones_like(constant)
    return np.column_stack([x, constant, ones] if is_probe else [x, ones, constant])


UNIT_FREE = (
    "the cosine of standardised features",
    "the distance between standardised features",
    PLDA,
)
MATCHERS = COSINE, DISTANCE, *UNIT_FREE, WHITENED
NAMED = {"cosine": PLAIN_COSINE, "distance": DISTANCE}
