"""Watch lists: the misses at a stated rate of false alarms. See the chapter of that name.

A probe with its owner taken out of the gallery is a stranger's search. So the chance that no rival
beats a score, which gives the identification rate, also gives both errors of an open set.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bioinfo.core._labels import as_groups
from bioinfo.core._types import Floats, Interval
from bioinfo.matching._curve import Z_95, Curve, counted_chance, score_interval, widened
from bioinfo.matching.forecast import Tail, threshold_error

USUAL_FPIR = 0.01  # A forecast goes as deep as this rate lies in the largest gallery.
FEWEST_ALARMS = 3  # People's worth, in the gallery at hand. Fewer cannot place a threshold.
LOG_FACTORS = np.linspace(-8, 8, 161)  # By which the tail may be scaled to meet the count.
STEPS = 2**26  # Among which a threshold is sought, by halving.


class GroupErrors(NamedTuple):
    """One group's errors, at the threshold that all groups share.

    Attributes
    ----------
    fpir, fnir : float
        As in `OpenSet`, for this group's searches. NaN if it made none of that kind.
    fpir_interval, fnir_interval : tuple of two floats
        Their 95% intervals over the group's people.
    """

    fpir: float
    fpir_interval: Interval
    fnir: float
    fnir_interval: Interval


@dataclass(frozen=True)
class OpenSet:
    """The errors of a watch list, as `Identification.open_set` returns them.

    Attributes
    ----------
    size : int
        The people on the list.
    fpir : float
        The false positive identification rate that was asked for: the share of strangers' searches
        that return anybody.
    fnir : float
        The false negative identification rate: the share of enrolled people's searches in which the
        owner is not first and above the threshold.
    interval : tuple of two floats
        Its 95% interval over people, which allows for the doubt about the threshold.
    threshold : float or None
        The least similarity, or the greatest distance, that raises an alarm. It is in the caller's
        own scores, or the plain cosine or distance; None for a matcher that they cannot run.
    forecast : bool
        Whether the false alarms were forecast, and not counted.
    groups : dict
        The `GroupErrors` of each group, if groups were given.
    """

    size: int
    fpir: float
    fnir: float
    interval: Interval
    threshold: float | None
    forecast: bool
    groups: dict[Any, GroupErrors]
    _influence: Floats = field(repr=False, compare=False)
    _unpaired_error: float = field(repr=False, compare=False)


@dataclass(frozen=True)
class Searches:
    """Enrolled people's searches and strangers', which may be the same with the owner taken out."""

    mated: Curve
    strangers: Curve
    groups: Any = None
    """The group of each row that may be a probe."""
    as_given: Callable[[float], float] | None = None
    found: dict[tuple[int, float], OpenSet] = field(default_factory=dict)
    """Answers so far, since an account, its JSON and a report all ask for the same."""

    def least_counted(self, n: int) -> float:
        """The lowest rate of false alarms among `n` that so many searches can show."""
        return FEWEST_ALARMS / len(self.strangers.probed) * n / self.mated.people

    def open_set(self, n: int, fpir: float) -> OpenSet:
        """The errors among `n` people, which must be within the reach of the identification rate."""
        mated, strangers = self.mated, self.strangers
        is_forecast = self._is_forecast(n, fpir)
        alarms = self._forecast_alarms(n, fpir) if is_forecast else self._counted_alarms(n)
        threshold, chances = self._threshold(alarms, fpir), mated.chances(n)

        def misses(threshold: float) -> Floats:
            return 1 - chances * (mated.trials.own >= threshold)

        # The rate of false alarms is in doubt by some factor, and the misses follow it.
        on_alarms = self._influence_on_alarms(n, fpir)
        beyond = threshold_error(self.least_counted(n) / fpir) * is_forecast
        log_factor = Z_95 * np.sqrt(np.sum(on_alarms**2) + beyond**2)
        lax, strict = (
            self._threshold(alarms, each) for each in fpir * np.exp([log_factor, -log_factor])
        )
        low, fnir, high = (float(mated.weights @ misses(each)) for each in (lax, threshold, strict))
        on_misses = mated.influence(misses(threshold), 0 * chances)
        ends = score_interval(fnir, np.sum(on_misses**2), len(mated.probed))
        slope = (high - low) / (2 * log_factor or 1)
        return OpenSet(
            size=n,
            fpir=fpir,
            fnir=fnir,
            interval=widened(fnir, ends, fnir - low, high - fnir),
            threshold=float(self.as_given(threshold)) if self.as_given else None,
            forecast=is_forecast,
            groups=self._by_group(alarms(threshold), misses(threshold)),
            _influence=on_misses + slope * on_alarms if strangers is mated else on_misses,
            _unpaired_error=slope * beyond,
        )

    def _is_forecast(self, n: int, fpir: float) -> bool:
        """Whether the data cannot show these false alarms. Beyond a forecast too, it is an error."""
        if not 0 < fpir < 1:
            raise ValueError(f"fpir must be a share between 0 and 1, such as 0.01, not {fpir!r}.")
        people, reach = self.mated.people, self.mated.largest
        can_forecast = reach > people and len(self.strangers.probed) > FEWEST_ALARMS
        # With no forecast to turn to, a single false alarm has to do.
        counted = self.least_counted(n) / (1 if can_forecast else FEWEST_ALARMS)
        if fpir >= counted * (1 - 1e-9) and n <= people:
            return False
        least = min(USUAL_FPIR * n / reach, counted) if can_forecast else counted
        if fpir < least * (1 - 1e-9) or not can_forecast:
            raise ValueError(
                f"A false alarm rate of {fpir:.2g} among {n:,} is out of reach: these {people:,} "
                f"people support {least:.2g} at the least. Ask for more false alarms, or fewer people."
            )
        return True

    def _counted_alarms(self, n: int) -> Callable[[float], Floats]:
        """For a threshold, the chance that each stranger's search among `n` raises an alarm."""
        trials, people = self.strangers.trials, self.strangers.people
        best, rivals = trials.best_rivals, people - 1
        # The rivals who were chosen blindly stand for all those below the best.
        below = np.where(trials.strangers < best[:, -1:], trials.strangers, -np.inf)

        def alarms(threshold: float) -> Floats:
            ahead, near = np.zeros(len(best), np.intp), np.flatnonzero(best[:, 0] >= threshold)
            further = rivals * np.mean(below[near] >= threshold, axis=1)
            ahead[near] = np.sum(best[near] >= threshold, axis=1) + further.round()
            return 1 - counted_chance(ahead.clip(max=rivals), 0, people, min(n + 1, people))

        return alarms

    def _forecast_alarms(self, n: int, fpir: float) -> Callable[[float], Floats]:
        """The same from the rivals' tail, which is made to meet the count nearest to `fpir`."""
        strangers, people = self.strangers, self.mated.people
        trials, tail = strangers.trials, self.mated.tail
        if strangers is not self.mated:
            tail = Tail.of(trials.own, trials.best_rivals, strangers.people, tail.ceiling.max())
        rate = np.clip(fpir * people / n, self.least_counted(people), max(fpir, 0.9))
        threshold = self._threshold(self._counted_alarms(people), rate)
        expected = people * np.exp(-tail.depths(threshold))
        # A search raises one alarm at most, however many rivals it is expected to meet.
        rates = -np.expm1(-np.exp(LOG_FACTORS)[:, None] * expected) @ strangers.weights
        factor = np.exp(np.interp(rate, rates, LOG_FACTORS))
        return lambda threshold: -np.expm1(-n * factor * np.exp(-tail.depths(threshold)))

    def _threshold(self, alarms: Callable[[float], Floats], fpir: float) -> float:
        """The lowest threshold that keeps the false alarms within `fpir`."""
        levels = self._levels
        places = np.arange(len(levels))

        def level(step: int) -> float:
            return np.interp(step / STEPS * places[-1], places, levels)

        def is_enough(step: int) -> bool:
            return np.dot(self.strangers.weights, alarms(level(step))) <= fpir * (1 + 1e-9)

        return level(bisect_left(range(STEPS), True, key=is_enough))

    @cached_property
    def _levels(self) -> Floats:
        """Scores in rising order. Halving their places, and not their range, is safe from wild ones."""
        trials = self.strangers.trials
        scores = np.r_[
            0, self.mated.trials.own, trials.best_rivals[:, 0], trials.strangers.min(axis=1)
        ]
        levels = np.unique(scores[np.isfinite(scores)])
        return np.r_[levels[0] - 1, levels, levels[-1] + np.ptp(levels) + 1]

    def _influence_on_alarms(self, n: int, fpir: float) -> Floats:
        """Each person's, on the logarithm of the rate: at `fpir`, or else where the count ends."""
        size = min(n, self.mated.people)
        counted, rate = self._counted_alarms(size), max(fpir * size / n, self.least_counted(size))
        alarms = counted(self._threshold(counted, rate))
        return self.strangers.influence(alarms, alarms) / rate

    def _by_group(self, alarms: Floats, misses: Floats) -> dict[Any, GroupErrors]:
        if self.groups is None:
            return {}
        both = self.groups[np.r_[self.strangers.trials.probe, self.mated.trials.probe]]
        groups = as_groups(both, len(both), "group")
        of_strangers, of_mated = np.split(groups.index, [len(alarms)])
        return {
            label: GroupErrors(
                # False alarms come in pairs, since each of two lookalikes returns the other.
                *_mean_and_interval(self.strangers, alarms, of_strangers == number, repeats=2),
                *_mean_and_interval(self.mated, misses, of_mated == number, repeats=1),
            )
            for number, label in enumerate(groups.labels)
        }


def _mean_and_interval(
    curve: Curve, values: Floats, chosen: Any, repeats: int
) -> tuple[float, Interval]:
    if not chosen.any():
        return np.nan, (0.0, 1.0)
    person = np.unique(curve.person[chosen], return_inverse=True)[1]
    means = np.bincount(person, values[chosen]) / np.bincount(person)
    mean, variance = float(means.mean()), repeats * means.var() / max(len(means) - 1, 1)
    return mean, score_interval(mean, variance, len(means))
