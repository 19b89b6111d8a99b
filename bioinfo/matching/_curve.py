"""From trials to the identification rate at any size of gallery, and its uncertainty."""

from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy import special

from bioinfo.core._types import Bools, Floats, Interval, Ints
from bioinfo.matching._trials import Trials
from bioinfo.matching.forecast import ANCHOR, Tail, depth_of, forecast_chance, rate_error

FARTHEST_FORECAST = 100  # Times the people at hand. The benchmark goes no further.
FEWEST_TO_FORECAST = 10  # With fewer people there is no tail of rivals to continue.
Z_95 = 1.959964  # Standard errors on each side of a 95% interval.
UNSEEN_PERSON = 0.1  # The weight, in an interval, of someone who is unlike all those drawn.
ROUNDING = 1e-9  # A smaller chance is the error of a long sum.
LOOKALIKE_GAP = 6  # Times the usual gap between a probe's best two rivals: one in 64 by chance.
FEWEST_LOOKALIKE_TRIALS = 3  # One or two could be luck.


def counted_chance(ahead: Ints, tied: Any, people: int, n: int, rank: int = 1) -> Floats:
    """The chance that each probe's owner is among the first `rank` of `n` drawn from `people`.

    Of its rivals, `ahead` scored higher than its owner and `tied` scored the same.
    """
    if n <= rank:
        return np.ones(len(ahead))
    # The chance that the rival in each place is the one drawn who pushes the owner out of rank.
    place = np.arange(1, np.max(ahead + tied) + 1)
    ways = _log_choose(place - 1, rank - 1) + _log_choose(people - 1 - place, n - 1 - rank)
    chances = 1 - np.cumsum(np.r_[0, np.exp(ways - _log_choose(people - 1, n - 1))])
    # Breaking ties at random makes each place from ahead to ahead + tied equally likely.
    totals = np.cumsum(np.r_[0, np.where(chances > ROUNDING, chances, 0)])
    return (totals[ahead + tied + 1] - totals[ahead]) / (tied + 1)


class Curve:
    """The rate against the size of the gallery, as a mean over the people who had probes."""

    def __init__(self, trials: Trials, people: int, can_forecast: bool = True) -> None:
        self.trials, self.people = trials, people
        self.probed, self.person, probes_each = np.unique(
            trials.owner, return_inverse=True, return_counts=True
        )
        self.weights = 1 / (probes_each[self.person] * len(self.probed))
        """Of each trial, in a mean over people."""
        can_forecast &= people >= FEWEST_TO_FORECAST
        self.largest = people * (FARTHEST_FORECAST if can_forecast else 1)

    def by_person(self, values: Floats | Bools) -> Floats:
        """The mean of a value over each probed person's trials."""
        return np.bincount(self.person, values) / np.bincount(self.person)

    def chances(self, n: int, rank: int = 1) -> Floats:
        """For each trial, the chance that its owner is among the first `rank` of `n`."""
        ahead, tied = self.trials.ahead, self.trials.tied
        if n <= self.people:
            return counted_chance(ahead, tied, self.people, n, rank)
        newcomers = (n - self.people) * np.exp(-self.depths)
        is_within = np.clip((rank - ahead) / (tied + 1), 0, 1)
        return is_within * forecast_chance(newcomers, np.maximum(rank - ahead, 1))

    def rates(self, n: int, rank: int = 1) -> Floats:
        """Each probed person's rate among `n`."""
        return self.by_person(self.chances(n, rank))

    def rate(self, n: int, rank: int = 1) -> float:
        """Their mean."""
        return float(self.rates(n, rank).mean())

    def influence(self, values: Floats, blame: Floats) -> Floats:
        """How much each person moves the mean of some `values`, as an owner and as a best rival.

        The sum of their squares is the mean's variance. A lookalike pair lose together, so counting
        each person only as an owner would understate it. `blame` is the best rival's part of a value.
        """
        means, size = self.by_person(values), max(self.people, self.probed[-1] + 1)
        as_rivals = np.bincount(self.trials.best_rival, blame * self.weights, size)
        influence = as_rivals - as_rivals.mean()
        influence[self.probed] += (means - means.mean()) / (len(means) - 1 or 1)
        return influence

    def influence_on_rate(self, n: int, rank: int = 1) -> Floats:
        """The `influence` of each person on the rate among `n`."""
        chances, trials = self.chances(n, rank), self.trials
        if n > self.people:
            return self.influence(chances, 0 * chances)
        without = counted_chance(np.maximum(trials.ahead - 1, 0), trials.tied, self.people, n, rank)
        return self.influence(chances, chances - without)

    def interval(self, n: int, rank: int = 1) -> Interval:
        """A 95% interval for the rate in the population."""
        if n <= rank:
            return 1.0, 1.0
        rate, influence = self.rate(n, rank), self.influence_on_rate(n, rank)
        ends = score_interval(rate, np.sum(influence**2), len(self.probed))
        if n <= self.people:
            return ends
        error = Z_95 * rate_error(rate, self.rate(self.people, rank), n, self.people)
        return widened(rate, ends, error, error)

    @cached_property
    def tail(self) -> Tail:
        """How the rivals' scores go on beyond the best that were seen."""
        return Tail.of(self.trials.own, self.trials.best_rivals, self.people, self.trials.own.max())

    @cached_property
    def depths(self) -> Floats:
        """For each trial, -ln of the share of strangers expected to beat the owner."""
        rank = self.trials.ahead + self.trials.tied / 2 + 1
        counted = depth_of(rank, self.people + 1)
        if self.largest == self.people:
            return counted
        return np.where(rank <= ANCHOR, self.tail.depths(self.trials.own), counted)

    def lookalikes(self) -> Ints:
        """Pairs of people who, in most of their trials, score more like each other than like strangers."""
        trials, best = self.trials, self.trials.best_rivals
        with np.errstate(invalid="ignore"):
            gap = np.ptp(best[:, :2], axis=1)
            is_close = gap > trials.own - best[:, 0]
        is_close &= gap > LOOKALIKE_GAP * np.median(gap[gap > 0] if (gap > 0).any() else 0)
        met = np.sort(np.column_stack([trials.owner, trials.best_rival])[is_close])
        pairs, times = np.unique(met, axis=0, return_counts=True)
        chances = np.bincount(trials.owner, minlength=self.people)[pairs].sum(axis=1)
        return pairs[(2 * times > chances) & (times >= FEWEST_LOOKALIKE_TRIALS)]

    @property
    def pairs(self) -> float:
        """How many pairs of people met, one of them at least as a probe."""
        probed = len(self.probed)
        return probed * (self.people - 1) - probed * (probed - 1) / 2

    @cached_property
    def false_match_rates(self) -> Floats:
        """For each trial, the share of all impostor scores that are as high as its own score."""
        best, strangers, rivals = self.trials.best_rivals, self.trials.strangers, self.people - 1
        # The best rivals stand for themselves, and the strangers for all the rivals below those.
        cut = best[:, -1:] if best.shape[1] < rivals else -np.inf
        parts = (best, best > cut, rivals), (strangers, strangers <= cut, strangers.shape[1])
        rates = np.zeros(len(best))
        for weight, (scores, counts, out_of) in product(np.unique(self.weights), parts):
            rising = np.sort(scores[counts & (self.weights == weight)[:, None]])
            rates += weight / out_of * (len(rising) - rising.searchsorted(self.trials.own))
        return np.minimum(rates, 1)


def t_95(people: int) -> float:
    """The standard errors on each side of a 95% interval, where so many people gave the error."""
    return float(special.stdtrit(max(people - 1, 1), 0.975))


def score_interval(rate: float, variance: float, people: int) -> Interval:
    """Wilson's interval, for as many independent trials as would give this variance."""
    # Where nobody or everybody wins, the variance is zero by luck. A person is then one trial.
    trials = (rate * (1 - rate) + UNSEEN_PERSON / people) / (variance + UNSEEN_PERSON / people**2)
    trials = max(trials, people / 2)  # At worst, people lose in pairs.
    width = t_95(people) ** 2 / trials
    middle = (rate + width / 2) / (1 + width)
    half = np.sqrt(width * rate * (1 - rate) + width**2 / 4) / (1 + width)
    return min(max(float(middle - half), 0.0), rate), max(min(float(middle + half), 1.0), rate)


def widened(rate: float, ends: Interval, below: float, above: float) -> Interval:
    """An interval about `rate`, with further errors that are independent of its own."""
    low, high = rate - np.hypot(rate - ends[0], below), rate + np.hypot(ends[1] - rate, above)
    return max(float(low), 0.0), min(float(high), 1.0)


def _log_choose(n: Any, k: int) -> Any:
    return np.where(n >= k, -np.log(n + 1) - special.betaln(abs(n - k) + 1, k + 1), -np.inf)
