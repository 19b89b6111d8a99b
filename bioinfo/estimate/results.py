"""The results of `measure` and `compare`, and their accounts in plain words."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from bioinfo.core._types import Floats, Interval, Ints
from bioinfo.estimate._scatter import Moments
from bioinfo.estimate.model import Status
from bioinfo.matching._curve import t_95
from bioinfo.matching.identification import Account, Identification, some
from bioinfo.matching.open_set import USUAL_FPIR

ROUNDING = 1e-9  # No smaller difference has a winner.


@dataclass(frozen=True, repr=False)
class Information(Account):
    """The result of `measure`. Print it for an account in plain words.

    Attributes
    ----------
    identification : Identification
        How often one sample names its owner among many. This is the figure to quote.
    shown_bits : float
        The floor: what the data shows with no model. It is a lower limit whose confidence, 99%,
        rests on simulation.
    people, samples, features : int
        What the model used, after copies and far rows were removed and the features reduced.
    verdict_reason : str
        Why the model was rejected or not, or could not be tested or fitted.
    gaussian_fits : bool or None
        False if the check rejected the Gaussian model, and True if it did not, which confirms
        nothing. None if the check could hardly have failed, or there is no model.
    bits : float or None
        The model's estimate of the information that one sample gives about the person, or None if
        it could not be fitted. It is here even if it was rejected, and is then not printed.
    interval : tuple of two floats, or None
        Its 95% interval, if the model is right. A lower bound's has no upper end, and a rejected
        figure's is NaN.
    status : str
        "measured"; "extrapolated" if there are few people; "lower bound" if few samples; or
        "not fitted".
    twin_bits : float or None
        The floor of Gaussian data with the same scatter. None if the matcher never erred, or if the
        model was rejected before any twin was needed.
    error_curve : tuple of (float, float, float)
        False match rates, each with the false non-match rate of the data and of its Gaussian twins.
        Empty in those same cases.
    suspect_rows : tuple of int
        The far rows, counted from 0. The model sets them aside; the rate and the floor count them.
    suspects_set_aside : bool
        Whether there are any.
    bits_without_suspects : float or None
        The same as `bits`, if there are any.
    notes : tuple of str
        What was read, and what was done to it on the way.
    distinctiveness : dict
        Each person's figure, from `identification`.
    """

    identification: Identification
    shown_bits: float
    people: int
    samples: int
    features: int
    _some_rows: Ints = field(compare=False)
    verdict_reason: str
    notes: tuple[str, ...]
    gaussian_fits: bool | None = None
    bits: float | None = None
    interval: Interval | None = None
    status: Status = "not fitted"
    twin_bits: float | None = None
    error_curve: tuple[tuple[float, float, float], ...] = ()
    suspect_rows: tuple[int, ...] = ()
    _moments: Moments | None = field(default=None, compare=False)

    @property
    def suspects_set_aside(self) -> bool:
        """Whether the model set any far rows aside."""
        return bool(self.suspect_rows)

    @property
    def bits_without_suspects(self) -> float | None:
        """The model's figure, if it set any far rows aside."""
        return self.bits if self.suspect_rows else None

    @property
    def distinctiveness(self) -> dict[Any, float]:
        """Each person's figure, from `identification`."""
        return self.identification.distinctiveness

    def lines(
        self, rows: Any = None, gallery: Iterable[int] = (), fpir: float | None = None
    ) -> list[str]:
        """Give the account that printing shows: the answer, and then what needs attention.

        Parameters
        ----------
        rows : sequence, optional
            A name for each row, such as `Samples.rows`, to use in place of its number.
        gallery, fpir
            As for `Identification.lines`.

        Returns
        -------
        list of str
            One statement a line.
        """
        found = self.identification
        sample = "an unaltered sample" if found.informed else "one sample"
        floor = f"With no model, {sample} holds at least {rounded_down(self.shown_bits)} bits."
        far = some(row if rows is None else rows[row] for row in self.suspect_rows)
        far_rows = [f"Rows far from the rest, which the model alone set aside: {far}."] * bool(far)
        return [
            *found._answer(gallery, fpir),
            floor,
            self._on_the_model(),
            *found._remarks(),
            *far_rows,
        ]

    @property
    def _shows_model(self) -> bool:
        """Whether the model's figure may be shown at all."""
        is_sound = self.gaussian_fits is not False and not self.identification.looks_learnt
        return self.bits is not None and is_sound

    def _on_the_model(self) -> str:
        if self.interval is None:
            return f"A Gaussian model cannot be fitted: {self.verdict_reason}."
        if self.gaussian_fits is False:
            return f"A Gaussian model is rejected: {self.verdict_reason}."
        if not self._shows_model:
            return "A Gaussian model cannot be judged on learnt features."
        low, high = self.interval
        figure = f"{self.bits:.1f} bits ({low:.1f} to {high:.1f}, {self.status})"
        if self.status == "lower bound":
            figure = f"a lower bound of {low:.1f} bits, from too few samples for so many features"
        if self.gaussian_fits is None:
            return f"A Gaussian model is untested, as {self.verdict_reason}. It gives {figure}."
        return f"A Gaussian model is not rejected. It gives {figure}, which no check can confirm."


class Difference(NamedTuple):
    """A figure of `a` less the same figure of `b`.

    Attributes
    ----------
    difference : float
        From -1 to 1.
    interval : tuple of two floats
        Its 95% interval, paired over people.
    better : "a", "b" or None
        None if the interval holds zero.
    """

    difference: float
    interval: Interval
    better: Literal["a", "b"] | None


def _paired(
    difference: float, influence: Floats, found: Identification, error: float = 0, sign: int = 1
) -> Difference:
    """From the influence of each person who was `found`. `sign` is -1 if lower is better."""
    squares, people = influence**2, len(found.distinctiveness)
    # One more person, who disagrees as much as is usual, keeps a short run of luck from winning.
    variance = squares.sum() + squares @ squares / (squares.sum() or 1) + error**2
    margin = t_95(people) * math.sqrt(variance)
    winner: Literal["a", "b"] = "a" if sign * difference > 0 else "b"
    ends = max(difference - margin, -1.0), min(difference + margin, 1.0)
    return Difference(difference, ends, winner if abs(difference) > margin + ROUNDING else None)


@dataclass(frozen=True, repr=False)
class Comparison(Account):
    """The result of `compare`. Print it for an account in plain words.

    Attributes
    ----------
    difference : float
        The identification rate of `a` less that of `b`, among all of the people.
    interval : tuple of two floats
        Its 95% interval, paired over people.
    better : "a", "b" or None
        The one with the higher rate, or None if the interval holds zero.
    a, b : Identification
        Each one's own rates, matcher and equal error rate, from the same trials.
    model_bits : tuple of two floats or None
        Each one's bits by the Gaussian model, which is neither checked nor printed here. None if
        it cannot be fitted.
    """

    difference: float
    interval: Interval
    better: Literal["a", "b"] | None
    a: Identification
    b: Identification
    model_bits: tuple[float | None, float | None]

    def open_set(self, n: int, fpir: float = USUAL_FPIR) -> Difference:
        """Compare the misses on a watch list, where each set has a threshold of its own.

        Parameters
        ----------
        n, fpir
            As for `Identification.open_set`.

        Returns
        -------
        Difference
            The misses of `a` less those of `b`. The better has the fewer.
        """
        a, b = self.a.open_set(n, fpir), self.b.open_set(n, fpir)
        # Two forecasts need not err alike, unless they are the same.
        error = np.hypot(a._unpaired_error, b._unpaired_error) * (a.fnir != b.fnir)
        return _paired(a.fnir - b.fnir, a._influence - b._influence, self.a, error, sign=-1)

    def lines(self, names: tuple[str, str] = ("a", "b"), fpir: float | None = None) -> list[str]:
        """Give the account that printing shows.

        Parameters
        ----------
        names : tuple of two str
            What to call the two sets of features.
        fpir : float, optional
            As for `Identification.lines`.

        Returns
        -------
        list of str
            One sentence a line.
        """
        (a, b), people = names, self.a.people
        verdicts = {
            "a": f"{a} identifies people better than {b}.",
            "b": f"{b} identifies people better than {a}.",
            None: f"This data does not show whether {a} or {b} is better.",
        }
        points = "{:+z.1f} points (95% interval {:+z.1f} to {:+z.1f})."
        lines = [
            *dict.fromkeys(self.a.cautions + self.b.cautions),
            verdicts[self.better],
            f"Among {people:,} people, the rate of {a} less that of {b} is "
            + points.format(*100 * np.r_[self.difference, self.interval]),
        ]
        with suppress(*[ValueError] * (fpir is None)):
            difference, ends, _ = self.open_set(people, fpir or USUAL_FPIR)
            lines.append(
                f"With false alarms for {100 * (fpir or USUAL_FPIR):g}% of strangers, the misses of "
                f"{a} less those of {b} are {points.format(*100 * np.r_[difference, ends])}"
            )
        for name, side in zip(names, (self.a, self.b)):
            account = side.lines(fpir=fpir)
            lines += ["", f"{name}:", *filter(None, account[len(side.cautions) :])]
        return lines


def comparison_of(a: Identification, b: Identification, model_bits: Any) -> Comparison:
    """The result for two sets of features that had the same trials."""
    rates = a.rate(a.people) - b.rate(a.people)
    influence = a._curve.influence_on_rate(a.people) - b._curve.influence_on_rate(a.people)
    return Comparison(*_paired(rates, influence, a), a, b, model_bits)


def rounded_down(floor_bits: float) -> str:
    """A floor to one decimal. Rounding it up would claim more than was shown."""
    return f"{math.floor(10 * floor_bits) / 10:.1f}"
