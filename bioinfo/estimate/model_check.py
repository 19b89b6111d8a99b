"""The model check: do samples stray, and does the matcher err, as the Gaussian model predicts?

It can reject the model, but never confirm it. See the chapter "When identity is a position".
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from bioinfo.core._labelled import firsts_of, renumbered
from bioinfo.core._types import Floats
from bioinfo.core.scatter import rotated, split_by_person, twin_of
from bioinfo.estimate._scatter import Scatter
from bioinfo.estimate.floor import shown_bits
from bioinfo.estimate.model import Model
from bioinfo.matching._curve import Curve
from bioinfo.matching._evaluation import Evaluation
from bioinfo.matching._scorers import UNIT_FREE

CHANCE = 4  # Standard errors. A smaller difference can be luck, since several are tried.
# No real data is exactly Gaussian, so a difference must also be large enough to mislead.
UNEVEN_SPREAD = 2  # Times the Gaussian variance of distances. The model then misses a quarter bit.
UNEQUAL_ODDS = 1.3  # Of an error, between the data and its twins.
FEWEST_PEOPLE_TO_PASS = 20  # With fewer, even a gross misfit can be taken for luck.
FALSE_MATCH_RATES = 0.3, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-5
FEWEST_FALSE_MATCHES = 20  # Pairs of people. Fewer cannot fix a threshold.
MOST_TWINS = 2  # Their mean then adds a fifth to the standard error of the comparison.
TWINS_BUDGET = 100_000  # Numbers in all twins, if there are several. Large data needs only one.
FARTHEST_SCORE = 4  # Standard deviations. A few gross rows must not decide the spread.
MOST_DISTANCES = 20_000  # They give the spread to a hundredth.


class ErrorPoint(NamedTuple):
    """The false non-match rates of the data and of its twins, at one false match rate."""

    fmr: float
    fnmr: float
    twin_fnmr: float
    standard_error: float
    """Of their difference."""


class Evidence(NamedTuple):
    """What the verdict rests on."""

    spread: float
    """The variance of the rows' distances from their person, over what the model predicts."""
    spread_error: float
    errors: tuple[ErrorPoint, ...] = ()
    """Empty if the matcher never erred, or no false match rate could be measured."""
    floor_is_above: bool = False
    """Whether the floor lies above the model's interval."""
    is_projection: bool = False
    people: int = 0
    """How many had probes."""
    twin_bits: float | None = None
    """The twins' floor, or None if the matcher never erred."""


class Verdict(NamedTuple):
    """False if the model is rejected, True if it is not, None if it is untested; and why, as a clause."""

    fits: bool | None
    reason: str


def verdict(evidence: Evidence) -> Verdict:
    """The first row of the table that applies."""
    if strays(evidence):
        return Verdict(False, "some samples stray far more from their person than others do")
    if differing := [point for point in evidence.errors if differs(point)]:
        how = "more" if differing[0].fnmr > differing[0].twin_fnmr else "less"
        return Verdict(False, f"the matcher errs {how} often than on Gaussian data like this")
    if evidence.floor_is_above:
        return Verdict(False, "the data shows more bits than the model allows")

    if evidence.people < FEWEST_PEOPLE_TO_PASS:
        return Verdict(None, f"fewer than {FEWEST_PEOPLE_TO_PASS} people could be probed")
    if not evidence.errors:
        return Verdict(None, "the matcher made no errors, or too few, to compare with the model's")
    if evidence.is_projection:
        return Verdict(None, "only a projection of the features was modelled")
    return Verdict(True, "the samples stray, and the matcher errs, as it predicts")


def strays(evidence: Evidence) -> bool:
    """Whether the rows' distances from their person vary by more than luck, and by enough to matter."""
    return evidence.spread > max(UNEVEN_SPREAD, 1 + CHANCE * evidence.spread_error)


def differs(point: ErrorPoint) -> bool:
    """Whether two error rates differ by more than luck, and by enough to matter."""
    low, high = sorted([point.fnmr, point.twin_fnmr])
    beyond_luck = high - low > CHANCE * point.standard_error
    return beyond_luck and high * (1 - low) > UNEQUAL_ODDS * low * (1 - high)


def evidence_on(model: Model, evaluation: Evaluation, matcher: str, seed: int) -> Evidence:
    """Set a `matcher`'s trials beside those of Gaussian twins of the same data."""
    evidence = Evidence(*spread_of_distances(model.scatter))
    if strays(evidence):  # That settles it, and the twins would take as long as the data did.
        return evidence
    matcher = matcher if evaluation.can_run(matcher) else UNIT_FREE[0]
    curve = evaluation.curve(matcher)
    rates = [rate for rate in FALSE_MATCH_RATES if rate * curve.pairs >= FEWEST_FALSE_MATCHES]
    twins = _twin_curves(evaluation, matcher, seed) if curve.false_match_rates.any() else []
    errors = tuple(_error_point(rate, curve, twins) for rate in rates if twins)
    return evidence._replace(
        errors=errors if any(point.fnmr or point.twin_fnmr for point in errors) else (),
        floor_is_above=shown_bits(curve) > model.interval[1],
        is_projection=model.scatter.projected,
        people=len(curve.probed),
        twin_bits=float(np.mean([shown_bits(twin) for twin in twins])) if twins else None,
    )


def spread_of_distances(scatter: Scatter) -> tuple[float, float]:
    """The variance of the rows' distances from their person, as normal scores; and its error.

    Under the model each distance has an F distribution, so the scores have a variance of one.
    """
    data, features = scatter.data, len(scatter.columns)
    rows, dof = np.flatnonzero(data.counts[data.person] > 1), sum(data.counts - 1)
    rows = rows[np.argsort(data.priority[rows])[:MOST_DISTANCES]]
    freedom = dof - features
    shares = special.fdtr(features, freedom, scatter.distances[rows] * freedom / features)
    scores = np.clip(special.ndtri(shares), -FARTHEST_SCORE, FARTHEST_SCORE)
    return float(scores.var()), math.sqrt(2 / min(dof, len(rows)))


def _error_point(rate: float, curve: Curve, twins: list[Curve]) -> ErrorPoint:
    own, *theirs = (c.by_person(c.false_match_rates > rate) for c in (curve, *twins))
    people = len(own)
    # One more person who always fails keeps a lucky run from looking certain.
    variance = (own.var() + np.var(theirs, axis=1).mean() / len(twins) + 1 / people) / people
    # The threshold is uncertain too, since it rests on only so many pairs of lookalikes.
    factor = np.exp(1 / np.sqrt(rate * curve.pairs))
    strict, lax = (np.mean(twins[0].false_match_rates > r) for r in (rate / factor, rate * factor))
    variance += (1 + 1 / len(twins)) * ((strict - lax) / 2) ** 2
    return ErrorPoint(rate, float(own.mean()), float(np.mean(theirs)), math.sqrt(variance))


def _twin_curves(evaluation: Evaluation, matcher: str, seed: int) -> list[Curve]:
    """The same trials on Gaussian data of the same scatter."""
    count = np.clip(TWINS_BUDGET // evaluation.enrolled.values.size, 1, MOST_TWINS)
    random = np.random.default_rng(seed)
    return [evaluation.on(_twin(evaluation, random)).curve(matcher) for _ in range(count)]


def _twin(evaluation: Evaluation, random: np.random.Generator) -> Floats:
    """Rotate the sessions' means within and between people, and the rows within their sessions.

    Each third of the people is turned alone. So a matcher that was trained on one of them has still
    seen nothing of the others, and need not be trained again.
    """
    protocol, values, thirds = evaluation.protocol, evaluation.enrolled.values, []
    for third in np.unique(protocol.third):
        rows = protocol.third[protocol.person] == third
        session = renumbered(protocol.session[rows])
        person = renumbered(protocol.person[rows])[firsts_of(session)]
        means, residuals = split_by_person(values[rows], session)
        turned = twin_of(means, person, random)[session]
        thirds.append(turned + rotated(residuals, session, random))
    return np.vstack(thirds)
