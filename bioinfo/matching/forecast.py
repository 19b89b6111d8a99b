"""How rivals' scores go on beyond the best that were seen. See the chapter "One among many".

A score's *depth* is -ln of the share of strangers who score higher. The gaps between a probe's best
rivals show how far the score rises for each unit of depth, which is called the *step*. Continuing
the step gives the depth of any higher score, be it the owner's or a threshold.

The constants were chosen on the tuning tasks of `benchmarks/forecast.py`.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import special

from bioinfo.core._types import Floats

ANCHOR = 3  # The rival from which a lead is taken. The first is too much a matter of luck.
TAIL_SHARE, FEWEST_GAPS = 0.5, 6  # Of the rivals. Lower ones say little about the tail.
HEADROOM = 0.007  # Above the best score, as a share of its distance from the usual best.
ROUNDING = 1e-13  # Of a score. A smaller step is a tie, and would leave no headroom.
WILD_FACTOR = 5  # A score this many times further out than the 90th percentile is wild.
EDGE = 10  # Times the usual gap. So wide a gap is the edge of the probe's own cluster.
OWN_WEIGHT = 0.2  # Of a probe's own few gaps in its scale, against those of similar probes.
TREND_WEIGHT = 0.65  # Of the trend by which probes in crowded places have small gaps.
RANK_WEIGHT = 1.5  # Gap j weighs 1 / j to this power, since the top is nearest to the goal.
USUAL_BEND = 2.2  # Steadies the fit for few people. It counts as much as one of them.
CAUTION, SLOWING = 0.25, 0.04  # Nats of depth at the anchor, and the step's growth in each further.
LEADS = np.linspace(0, 30, 61)  # Past the last, no gallery on Earth holds a rival.
TINY_SHARE = 0.05  # Of the usual gap. Ties can make a mean gap zero, which has no logarithm.
RATE_ERROR, THRESHOLD_ERROR = 0.042, 0.27  # For each nat that is forecast.
ERROR_DECAY = 0.4  # The first is for 100 people, and falls as their number to this power.


class Tail(NamedTuple):
    """The upper tail of each probe's rivals."""

    ceiling: Floats
    """A little above the most that the probe could score."""
    anchor: Floats
    """The stretched score of its third rival."""
    scale: Floats
    rise: Floats
    """How far a stretched score lies above the anchor, in that scale, at each of `LEADS`."""
    people: int

    @classmethod
    def of(cls, own: Floats, rivals: Floats, people: int, highest: float) -> "Tail":
        """From each probe's own score and its best `rivals`. Some owner has scored `highest`."""
        count = min(max(int(TAIL_SHARE * (people - 1)), FEWEST_GAPS), rivals.shape[1] - 1)
        ceiling, rivals = ceilings(own, rivals[:, : count + 1], highest)
        stretched, rank = -np.log(ceiling[:, None] - rivals), np.arange(1, count + 1)
        gaps = -rank * np.diff(stretched)
        edge = EDGE * np.median(gaps[:, :2][gaps[:, :2] > 0] if gaps[:, :2].any() else 1)
        is_seen, gaps = np.cumprod(gaps < edge, axis=1), np.minimum(gaps, edge)
        anchor = stretched[:, 0] - np.sum((gaps / rank)[:, : ANCHOR - 1], axis=1)
        scale = probe_scales(np.sum(gaps * is_seen, axis=1), is_seen.sum(axis=1), anchor)
        seen = is_seen.mean(axis=0)
        mean_gaps = np.mean(gaps * is_seen / scale[:, None], axis=0) / np.maximum(seen, 1e-9)
        return cls(ceiling, anchor, scale, rise_of(mean_gaps, seen, people), people)

    def depths(self, score: Any) -> Floats:
        """For each probe, the depth of a score: one for all, or one each."""
        stretched = -np.log(np.maximum(self.ceiling - score, np.finfo(float).tiny))
        margin = (stretched - self.anchor) / self.scale
        # Beyond either end the step stays as it is, so that the safest probes are still ranked.
        outside = margin - np.clip(margin, 0, self.rise[-1])
        step = np.diff(self.rise)[np.where(margin < 0, 0, -1)] / LEADS[1]
        lead = np.interp(margin, self.rise, LEADS) + outside / step
        return np.maximum(depth_of(ANCHOR, self.people) + CAUTION + lead, 0)


def forecast_chance(newcomers: Floats, places: Any = 1) -> Floats:
    """The chance that fewer than `places` new rivals beat a score, if so many are expected to."""
    return special.gammaincc(places, newcomers)  # Poisson's law. For one place, exp(-newcomers).


def rate_error(forecast: float, counted: float, n: int, people: int) -> float:
    """The standard error that continuing the tail adds to the rate among `n`.

    The rule is empirical. The error is largest where half of the `counted` rate is forecast to go.
    """
    size = np.sqrt(forecast * max(counted - forecast, 0)) * (people / 100) ** -ERROR_DECAY
    return float(RATE_ERROR * np.log(n / people) * size)


def threshold_error(factor: float) -> float:
    """The same for the logarithm of a rate of false alarms, so many times below the least counted."""
    return float(THRESHOLD_ERROR * np.log(max(factor, 1)))


def depth_of(rank: Any, people: int) -> Floats:
    """The mean depth of the rival of this rank, counted from 1."""
    return special.digamma(people) - special.digamma(rank)


def ceilings(own: Floats, rivals: Floats, highest: float) -> tuple[Floats, Floats]:
    """The end of each probe's scale of scores; and its rivals, with none infinite or absurd.

    Strangers can score as high as owners do, so the ceiling lies just above the best score seen. A
    likelihood ratio lets unusual probes score more, which shows as high owners over low rivals.
    """
    tops = np.nan_to_num(np.r_[np.maximum(own, rivals[:, 0]), highest], posinf=1e100, neginf=-1e100)
    low, high = np.median(np.nan_to_num(rivals[:, -1], neginf=-1e100)), np.quantile(tops, 0.9)
    reach = WILD_FACTOR * max(high - low, 0)
    top = tops[tops <= high + reach].max()
    tops, rivals = tops[:-1].clip(low - reach, top), rivals.clip(low - reach, top)
    trend = min(_slope(rivals[:, -1], tops), 0) * rivals[:, -1]
    # Scores that come in whole steps may have levels above the highest seen.
    gaps = -np.diff(rivals)
    steps = gaps[gaps > ROUNDING * abs(top)]
    headroom = HEADROOM * (top - np.median(tops)) + 2 * (steps.min() if steps.size else 1)
    return np.minimum(trend + np.max(tops - trend), top) + headroom, rivals


def probe_scales(total_gap: Floats, gaps_seen: Floats, anchor: Floats) -> Floats:
    """The size of each probe's step, from its own gaps and from those of probes like it."""
    usual = total_gap.sum() / gaps_seen.sum() if total_gap.any() else 1.0
    log_gap = np.log((total_gap + 0.3 * usual) / (gaps_seen + 0.3))  # Even if it has seen none.
    crowding = np.clip(anchor, *np.quantile(anchor, [0.01, 0.99]))
    trend = TREND_WEIGHT * _slope(crowding, log_gap) * (crowding - crowding.mean())
    return np.exp(OWN_WEIGHT * log_gap + (1 - OWN_WEIGHT) * (log_gap.mean() + trend))


def rise_of(mean_gaps: Floats, seen: Floats, people: int) -> Floats:
    """Fit ``step = level * exp(bend / depth)`` to the mean scaled gaps, and add it up over `LEADS`."""
    rank, log_gaps = np.arange(1, len(seen) + 1), np.log(np.maximum(mean_gaps, TINY_SHARE))
    depth, weights = depth_of(rank + 0.5, people), people * seen / rank**RANK_WEIGHT
    nearness = 1 / depth - np.average(1 / depth, weights=weights)
    bend = (weights * nearness @ log_gaps + USUAL_BEND) / (weights @ nearness**2 + 1)
    log_level = np.average(log_gaps - bend / depth, weights=weights)
    step = np.exp(log_level + bend / (depth_of(ANCHOR, people) + LEADS) + SLOWING * LEADS)
    return np.append(0, np.cumsum(step[1:] + step[:-1]) * LEADS[1] / 2)


def _slope(x: Floats, y: Floats) -> float:
    return float((x - x.mean()) @ (y - y.mean()) / (len(x) * x.var() or 1))
