"""Choosing a matcher, and running its trials."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import numpy as np

from bioinfo.core._checks import log_spaced, whole_number
from bioinfo.core._labelled import Labelled
from bioinfo.core._rows import Rows
from bioinfo.core._types import Floats, Ints
from bioinfo.matching._curve import Curve
from bioinfo.matching._protocol import Protocol, enrolments, protocol_for
from bioinfo.matching._scorers import (
    COHORT,
    COSINE,
    MATCHERS,
    NAMED,
    Scorer,
    Standardised,
    against_cohort,
    scorer_of,
)
from bioinfo.matching._trials import Trials
from bioinfo.matching.identification import Identification, identification_of
from bioinfo.matching.open_set import Searches

LARGER_GALLERY = 10  # Times the people. It separates matchers that seldom err among those at hand.
WATCH_LIST_WEIGHT, FORECAST_WEIGHT = 0.5, 0.1  # In a matcher's merit, beside its counted rate.
CLEAR_GAIN = 1  # Standard errors. With none, the luck of the best of several would pass for skill.
LARGEST_LOSS = 0.005  # A challenger may nowhere count more than this below the cosine.


@dataclass(frozen=True)
class Evaluation:
    """Trials of any of the matchers under one protocol. Each is trained and run at most once."""

    protocol: Protocol
    numbers: Ints
    """The caller's number for each of the protocol's rows."""
    enrolled: Standardised
    probes: Standardised
    """The same rows, or altered copies of them."""
    _scorers: dict[str, Scorer] = field(default_factory=dict)
    _curves: dict[tuple[str, bool], Curve] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Labelled, enrol: int = 1, width: int = 0) -> "Evaluation":
        """The trials of `data`. They are as many as rows of this `width` allow, if that is more."""
        protocol = protocol_for(data, whole_number(enrol, "enrol", 1), width)
        rows = Standardised.of(data.rows, protocol.places)
        return cls(protocol, data.rows.numbers[protocol.places], rows, rows)

    def probed_by(self, altered: Rows) -> "Evaluation":
        """The same gallery and matchers, with altered copies for probes."""
        return replace(self, probes=self.enrolled.like(altered, self.protocol.places), _curves={})

    def on(self, values: Floats) -> "Evaluation":
        """The same protocol and matchers, with other values in the rows."""
        rows = self.enrolled._replace(values=values)
        return replace(self, enrolled=rows, probes=rows, _curves={})

    def scorer(self, matcher: str) -> Scorer:
        """A matcher, by its name."""
        if matcher not in self._scorers:
            plain, data = matcher.removesuffix(COHORT), (self.enrolled, self.protocol)
            self._scorers[matcher] = (
                scorer_of(plain, *data)
                if plain == matcher
                else against_cohort(self.scorer(plain), *data)
            )
        return self._scorers[matcher]

    def curve(self, matcher: str, is_audition: bool = False) -> Curve:
        """The trials of a matcher: all, or a few."""
        if (matcher, is_audition) not in self._curves:
            rounds = enrolments(self.protocol, self.enrolled.is_wild, is_audition)
            parts = self.scorer(matcher).trials(self.enrolled.values, self.probes.values, rounds)
            self._curves[matcher, is_audition] = Curve(Trials.joined(parts), len(rounds.third))
        return self._curves[matcher, is_audition]

    def can_run(self, matcher: str, is_audition: bool = False) -> bool:
        """Whether the people are enough to train it."""
        with suppress(ValueError):
            return bool(self.curve(matcher, is_audition))
        return False

    def best(self, matchers: Sequence[str], merit: Callable[[Curve], float]) -> str:
        """The best in a short audition, with a cohort if that helps it. The first wins a tie."""

        @cache
        def mark(name: str) -> float:
            return round(merit(self.curve(name, True)), 6) if self.can_run(name, True) else -np.inf

        plain = max(matchers, key=mark)
        best = max(plain, plain + COHORT, key=mark)
        return best if self.can_run(best) else matchers[0]

    def identification(self, matcher: str, group: Any) -> Identification:
        """Identify by the matcher named; or by centred cosine, unless another is clearly better."""
        if matcher == "best":
            matcher = self.best(MATCHERS, lambda curve: _merits(curve).mean())
            if not _is_clearly_better(self.curve(matcher), self.curve(COSINE)):
                matcher = COSINE
        elif not (matcher := NAMED.get(matcher, "")):
            raise ValueError('matcher must be "best", "cosine" or "distance".')
        curve = self.curve(matcher)
        groups = None if group is None else group[self.numbers]
        searches = Searches(curve, curve, groups, self.scorer(matcher).as_given)
        found = identification_of(searches, matcher, self.protocol.labels)
        wild_rows = tuple(np.sort(self.numbers[self.enrolled.is_wild]).tolist())
        return replace(found, enrol=self.protocol.enrol, wild_rows=wild_rows)


def _merits(curve: Curve) -> Floats:
    """Each person's counted rate; how often they would clear a threshold; and their forecast."""
    larger = LARGER_GALLERY * curve.people
    cleared = curve.by_person(np.exp(-larger * curve.false_match_rates))
    forecast = curve.rates(min(larger, curve.largest))
    return curve.rates(curve.people) + WATCH_LIST_WEIGHT * cleared + FORECAST_WEIGHT * forecast


def _is_clearly_better(challenge: Curve, usual: Curve) -> bool:
    gains = _merits(challenge) - _merits(usual)
    sizes = log_spaced(2, usual.people, 8)
    loss = max(usual.rate(n) - challenge.rate(n) for n in sizes)
    return gains.mean() > CLEAR_GAIN * gains.std() / np.sqrt(len(gains)) and loss <= LARGEST_LOSS
