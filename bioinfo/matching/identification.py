"""How often one sample names its owner among many people: the result, and its words."""

import html
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bioinfo.core._checks import whole_number
from bioinfo.core._types import Interval
from bioinfo.matching._curve import FARTHEST_FORECAST, FEWEST_TO_FORECAST, Curve
from bioinfo.matching.open_set import USUAL_FPIR, OpenSet, Searches
from bioinfo.matching.rates import error_rates

SMALL_GALLERIES = 100, 10  # The account also quotes the first that is at most half of the people.
MOST_NAMED = 6  # Rows, or pairs of people. The result's fields have them all.
NARROW_INTERVAL = 0.02  # Whole per cents could make its ends look equal.
TOO_LOW_TO_JUDGE = 0.3  # A matcher that names so few undisguised samples would pass any disguise.


class Account:
    """A result that prints as its `lines`, in a terminal or a notebook."""

    lines: Callable[..., list[str]]

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        first, *rest = map(html.escape, self.lines())
        return f"<blockquote><p><b>{first}</b><br>{'<br>'.join(rest)}</p></blockquote>"


@dataclass(frozen=True, repr=False)
class Identification(Account):
    """The result of `identify` or `identify_scores`. Print it for an account in plain words.

    A gallery holds a template of each of `n` people. A probe, which is another sample of one of
    them, names its owner if the owner scores highest. Ties are broken at random. The rate is
    counted up to `people`, and forecast up to 100 times as many. It assumes that the owner is
    enrolled, which `open_set` does not. Explained in the chapter "One among many".

    Attributes
    ----------
    people : int
        The largest gallery that was counted.
    matcher : str
        The matcher, in words.
    probes : int
        The number of trials behind the rates.
    eer : float
        The same matcher's equal error rate in comparing two samples.
    distinctiveness : dict
        For each person who had a probe, the mean of -log2 of the share of strangers who would beat
        them. At 10 bits, about one stranger in a thousand does. Values beyond the forecast's reach
        rank the people, but promise nothing.
    informed : Identification or None
        With `probe`, the same for an attacker who enrols on altered samples too, and does no more.
    aliases : tuple of pairs
        Lookalikes: pairs of people whom the matcher can hardly tell apart. Both are in the gallery.
    wild_rows : tuple of int
        Rows, counted from 0, with values far outside their columns' range. They count as probes, but
        are not enrolled where their person has another row.
    undisguised : Identification or None
        With `probe`, the same for the samples as they were, to judge the alteration against.
    enrol : int
        The samples in a template.
    looks_learnt : bool
        Whether the features look learnt from these same people, which inflates every figure.
    cautions : tuple of str
        Reasons to distrust the answer, which are printed before it.
    notes : tuple of str
        What was read, and what was done to it on the way.
    """

    people: int
    matcher: str
    probes: int
    eer: float
    distinctiveness: dict[Any, float]
    aliases: tuple[tuple[Any, Any], ...]
    _curve: Curve = field(compare=False)
    _searches: Searches = field(compare=False)
    informed: "Identification | None" = None
    undisguised: "Identification | None" = None
    enrol: int = 1
    wild_rows: tuple[int, ...] = ()
    looks_learnt: bool = False
    cautions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def rate(self, n: int, rank: int = 1) -> float:
        """Give the share of samples that name their owner among `n` people.

        Parameters
        ----------
        n : int
            The size of the gallery, from 1 to 100 times `people`.
        rank : int
            The owner need only be among so many best matches.

        Returns
        -------
        float
            The mean over people, from 0 to 1.
        """
        return self._curve.rate(self._checked(n), whole_number(rank, "rank", 1))

    def interval(self, n: int, rank: int = 1) -> Interval:
        """Give a 95% interval for `rate` in the population that these people were drawn from.

        Parameters
        ----------
        n, rank : int
            As for `rate`.

        Returns
        -------
        low, high : float
            They allow for the luck of the people drawn and, beyond `people`, for the forecast.
        """
        return self._curve.interval(self._checked(n), whole_number(rank, "rank", 1))

    def open_set(self, n: int, fpir: float = USUAL_FPIR) -> OpenSet:
        """Give the misses on a watch list of `n` people, at a stated rate of false alarms.

        They are counted where the data holds a few false alarms at that rate, and otherwise
        forecast, as deep as 1% among 100 times `people`. Explained in the chapter "Watch lists".

        Parameters
        ----------
        n : int
            The size of the gallery.
        fpir : float
            The share of strangers' searches that may return anybody.

        Returns
        -------
        OpenSet
            The misses, their interval, the threshold, and each group's errors.
        """
        key, found = (self._checked(n), fpir), self._searches.found
        return found.get(key) or found.setdefault(key, self._searches.open_set(*key))

    def person_rates(self, n: int) -> dict[Any, float]:
        """Give `rate` for each person who had a probe.

        Parameters
        ----------
        n : int
            The size of the gallery.

        Returns
        -------
        dict
            From each person's label to the share of their samples that name them.
        """
        return dict(zip(self.distinctiveness, self._curve.rates(self._checked(n)).tolist()))

    def gallery_at(self, rate: float) -> int | None:
        """Find the size of gallery at which the rate falls to `rate`.

        Parameters
        ----------
        rate : float
            A share above 0 and up to 1.

        Returns
        -------
        int or None
            The least `n` whose rate is no higher, or None if that is beyond the forecast's reach.
        """
        if not 0 < rate <= 1:
            raise ValueError(f"rate must be above 0 and up to 1, such as 0.9, not {rate!r}.")
        sizes = range(1, self._curve.largest + 1)
        place = bisect_left(sizes, True, key=lambda n: self.rate(n) <= rate)
        return sizes[place] if place < len(sizes) else None

    def sizes(self, gallery: Iterable[int] = ()) -> list[int]:
        """List the sizes of gallery that the account quotes.

        Parameters
        ----------
        gallery : iterable of int
            Further sizes to include.

        Returns
        -------
        list of int
            In rising order: a small gallery, all of the people, and a forecast, with `gallery`.
        """
        small = [n for n in SMALL_GALLERIES if 2 * n <= self.people][:1]
        largest = max(10 ** int(np.log10(self._curve.largest)), self.people)
        return sorted({*small, self.people, largest, *map(self._checked, gallery)})

    def lines(self, gallery: Iterable[int] = (), fpir: float | None = None) -> list[str]:
        """Give the account that printing shows.

        Parameters
        ----------
        gallery : iterable of int
            Further sizes of gallery to quote.
        fpir : float, optional
            The rate of false alarms at which to quote the misses. By default 1%, if the data allows.

        Returns
        -------
        list of str
            One statement a line.
        """
        return [*self._answer(gallery, fpir), *self._remarks()]

    def _open_sets(self, gallery: Iterable[int], fpir: float | None) -> list[OpenSet]:
        """Among everybody and in each further gallery. Only a rate that was asked for must be given."""
        found = []
        for n in sorted({self.people, *map(self._checked, gallery)}):
            with suppress(*[ValueError] * (fpir is None)):
                found.append(self.open_set(n, USUAL_FPIR if fpir is None else fpir))
        return found

    def _answer(self, gallery: Iterable[int], fpir: float | None) -> list[str]:
        gallery, lines = list(gallery), list(self.cautions)
        if self.informed and self.undisguised:
            if self.undisguised.rate(self.people) < TOO_LOW_TO_JUDGE:
                lines.append(
                    "These features name too few even of the unaltered samples to show whether an "
                    "alteration hides anybody. Use stronger ones."
                )
            lines += [
                *self.undisguised._rates("An unaltered sample", gallery),
                *self._rates("Against the original samples, an altered sample", gallery),
                *self.informed._rates("Against samples altered in the same way, it", gallery),
                "Judge the alteration by the higher of those two. The informed attacker only enrols "
                "altered samples, and a cleverer one may undo more: a low rate proves no anonymity.",
            ]
        else:
            lines += self._rates("If everybody is enrolled, one sample", gallery)
        for errors in self._open_sets(gallery, fpir) if fpir or not self.informed else ():
            lines += _on_open_set(errors)
        used = (each.matcher for each in (self.undisguised, self, self.informed) if each)
        templates = f", with {self.enrol} samples in a template" * (self.enrol > 1)
        matchers = "; ".join(dict.fromkeys(used))
        return [*lines, f"Matched by {matchers}{templates}. Brackets hold 95% intervals."]

    def _remarks(self) -> list[str]:
        """An empty line, and then whatever the reader should check."""
        pairs = some(" and ".join(map(repr, sorted(map(str, pair)))) for pair in self.aliases)
        remarks = {
            f"Lookalikes, counted as two people: {pairs}. Merge any that are one person.": pairs,
            f"Rows with wild values were probes, but not enrolled: {len(self.wild_rows):,}.": self.wild_rows,
        }
        lines = [*self.notes, *filter(remarks.get, remarks)]
        return ["", *lines] if lines else []

    def _checked(self, n: Any) -> int:
        is_round = isinstance(n, float | np.floating) and n.is_integer()  # As 1e5 is.
        size = whole_number(int(n) if is_round else n, "A gallery's size", 1)
        if size > self._curve.largest:
            raise ValueError(
                f"A gallery of {size:,} is out of reach: {self.people:,} people support at most "
                f"{self._curve.largest:,}. A forecast goes up to {FARTHEST_FORECAST} times the people. It "
                f"needs {FEWEST_TO_FORECAST} or more, and scores that are not cut short or normalised."
            )
        return size

    def _rates(self, subject: str, gallery: list[int]) -> list[str]:
        everyone, sizes = self.people, self.sizes(gallery)
        rates = {n: quoted_rate(self.rate(n), *self.interval(n)) for n in sizes}
        smaller = "".join(f", and {rates[n]} among {n:,}" for n in sizes[::-1] if n < everyone)
        larger = "; ".join(f"among {n:,}: {rates[n]}" for n in sizes if n > everyone)
        is_weak = self.interval(everyone)[0] <= 1 / everyone
        lines = {
            f"{subject} names its owner {rates[everyone]} of the time among all {everyone:,} people"
            f"{smaller}.": True,
            f"That is not clearly above guessing, which scores {percent(1 / everyone)}% among all.": is_weak,
            f"Forecast {larger}.": larger,
        }
        return [*filter(lines.get, lines)]


def _on_open_set(errors: OpenSet) -> list[str]:
    threshold = "" if errors.threshold is None else f" The threshold is {errors.threshold:.5g}."
    lines = [
        f"On a watch list of {errors.size:,}, with false alarms for {100 * errors.fpir:g}% of "
        f"strangers, {quoted_rate(errors.fnir, *errors.interval)} of owners are missed"
        f"{', by a forecast' * errors.forecast}.{threshold}"
    ]
    for label, (fpir, fpir_ends, fnir, fnir_ends) in errors.groups.items():
        alarms, misses = quoted_rate(fpir, *fpir_ends), quoted_rate(fnir, *fnir_ends)
        lines.append(f"  Group {str(label)!r}: false alarms {alarms}, misses {misses}.")
    return lines


def identification_of(searches: Searches, matcher: str, labels: Sequence[Any]) -> Identification:
    """The result of some searches, where the gallery's people have these `labels`."""
    curve, trials = searches.mated, searches.mated.trials
    bits = curve.by_person(curve.depths) / np.log(2)
    return Identification(
        people=curve.people,
        matcher=matcher,
        probes=len(trials.own),
        eer=error_rates(trials.own, trials.strangers.ravel(), higher_is_alike=True).eer,
        distinctiveness=dict(zip([labels[p] for p in curve.probed], bits.tolist())),
        aliases=tuple((labels[a], labels[b]) for a, b in curve.lookalikes()),
        _curve=curve,
        _searches=searches,
    )


def percent(share: float) -> str:
    """A share in per cent, with decimals only where it is near 0 or 100."""
    return f"{100 * share:z.{_decimals(share)}f}"


def quoted_rate(rate: float, low: float, high: float) -> str:
    """A rate and its interval in per cent, all with the decimals that the most exacting needs."""
    if np.isnan(rate):
        return "unknown"
    digits = max(_decimals(rate), int(high - low < NARROW_INTERVAL))
    return f"{100 * rate:z.{digits}f}% ({100 * low:z.{digits}f} to {100 * high:z.{digits}f})"


def _decimals(share: float) -> int:
    from_nearer_end = round(100 * min(share, 1 - share), 2)
    if from_nearer_end == 0 or (from_nearer_end >= 1 and share >= 0.1):
        return 0
    return 1 if from_nearer_end >= 0.1 else 2


def some(items: Iterable[Any]) -> str:
    """The first few of some items, and how many more there are."""
    names = list(map(str, items))
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
