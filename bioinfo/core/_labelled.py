"""Rows of features with their people and sessions, once they have been checked."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from bioinfo.core._rows import Rows
from bioinfo.core._types import Floats, Ints

SAMPLE_NUMBERS, FEWEST_SAMPLE_ROWS = 2**19, 256  # Enough to judge each column's spread and step.
MOST_SAMPLE_ROWS_EACH = 60  # So that a sample takes in many people.


@dataclass(frozen=True)
class Labelled:
    """Rows of features, and whose they are."""

    rows: Rows
    person: Ints
    """The person of each row, numbered 0, 1, ... with no gap."""
    labels: list[Any]
    """The caller's label for each of those numbers."""
    session: Ints
    """The session of each row, which no two people share. Unless named, each row has its own."""
    priority: Ints
    """A different number for each row, rising with the person. The lowest are used first."""

    @cached_property
    def counts(self) -> Ints:
        """The number of rows of each person."""
        return np.bincount(self.person)

    @property
    def once(self) -> "Labelled":
        """The first row of each session."""
        return self.take(np.sort(firsts_of(self.session)))

    @cached_property
    def turn(self) -> Ints:
        """How many of its person's rows come before each row, by priority."""
        return rank_within(self.person, self.priority)

    @cached_property
    def order(self) -> Ints:
        """The places of the rows, person by person. Those with repeats come first."""
        order = np.lexsort((self.priority, self.counts[self.person] < 2))
        return order[self.turn[order] < MOST_SAMPLE_ROWS_EACH]

    @cached_property
    def sample(self) -> tuple[Floats, Ints]:
        """The first of those rows, few enough to hold, and their people from 0."""
        first = self.order[: max(SAMPLE_NUMBERS // self.rows.width, FEWEST_SAMPLE_ROWS)]
        return self.rows.read_at(first), renumbered(self.person[first])

    def take(self, which: Any) -> "Labelled":
        """The rows at these rising places, or where this mask is true. People keep their order."""
        if len(person := self.person[which]) == len(self.person):
            return self
        remaining, person = np.unique(person, return_inverse=True)
        labels = [self.labels[p] for p in remaining]
        rows, session, priority = self.rows.take(which), self.session[which], self.priority[which]
        return Labelled(rows, person, labels, session, priority)

    def seen_as(self, rows: Rows) -> "Labelled":
        """The same samples, as other `rows` describe them."""
        return replace(self, rows=rows.take(self.rows.numbers))


def renumbered(labels: Any) -> Ints:
    """Labels as 0, 1, ... with no gap, in their own order."""
    return np.unique(labels, return_inverse=True)[1]


def firsts_of(labels: Any) -> Ints:
    """Where each distinct label first stands, in the labels' own order."""
    return np.unique(labels, return_index=True)[1]


def rank_within(group: Ints, priority: Any) -> Ints:
    """Each row's place in its group, by priority."""
    order, rank = np.lexsort((priority, group)), np.empty(len(group), np.intp)
    rank[order] = np.arange(len(order)) - np.searchsorted(group[order], group[order])
    return rank
