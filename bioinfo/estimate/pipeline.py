"""`identify`, `measure`, `compare` and `calibrated_bits`: the stages, in order.

    samples → pair → check → trials → the counted answer
                           ↘ far rows → Gaussian model → its check

Nothing on the model's side reaches the counted answer.
"""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bioinfo.core._labelled import Labelled
from bioinfo.core._labels import groups_of
from bioinfo.core._types import Seed
from bioinfo.core.samples import Samples
from bioinfo.estimate._input import as_samples, checked, features_of, finite, is_images
from bioinfo.estimate._repeats import has_near_copies, look_learnt
from bioinfo.estimate._scatter import scatter_of
from bioinfo.estimate.floor import shown_bits
from bioinfo.estimate.model import evened_out, fit_model
from bioinfo.estimate.model_check import evidence_on, verdict
from bioinfo.estimate.results import Comparison, Information, comparison_of
from bioinfo.matching._evaluation import Evaluation
from bioinfo.matching._scorers import UNIT_FREE
from bioinfo.matching.identification import Identification

MOST_REPORTED_ROWS = 10_000
LEARNT = (
    "Quote nothing below: these features look learnt from these same people, which inflates the rate "
    "as well as the bits. Learn them from other people."
)
PIXELS = (
    "The images were seen as pixels, by their {} lowest frequencies. For faces, a network sees far "
    "more: give --features network, or call network_features."
)
NEAR_COPIES = (
    "Many samples are near copies of others, as frames of one video are, which inflates every "
    "figure. If they share sessions, name those with --session, or session=."
)


def identify(
    x: ArrayLike,
    person: Any = None,
    *,
    session: Any = None,
    probe: Any = None,
    enrol: int = 1,
    matcher: str = "best",
    group: Any = None,
    rng: Seed = 0,
) -> Identification:
    """Find how often one sample names its owner among many people.

    Each person is enrolled with one sample, and their other samples are matched against everybody.
    That is repeated with other samples enrolled. The matcher is centred cosine, unless Euclidean
    distance, either of those on standardised features, or a matcher trained on other people does
    clearly better, alone or against a cohort. Explained in the chapter "One among many".

    Parameters
    ----------
    x : Samples, DataFrame, or array of shape (samples, features) or (samples, height, width)
        The features, which should not have been learnt from these same people. They are used as
        given, less exact copies of a row. A DataFrame is read as `read_samples` reads a file. Images
        are reduced to their 100 lowest DCT frequencies. In a binary code, NaN is a masked digit. A
        memory map or an HDF5 data set is read in blocks.
    person : sequence of length samples, or the name of a column, optional
        A label for each row, from at least ten people. People with one sample serve as rivals. By
        default, those that `x` holds.
    session : sequence of length samples, or the name of a column, optional
        The session of each row. A probe and its template then never share one. By default, those
        that `x` holds.
    probe : the same kinds as `x`, or a path, optional
        An altered copy of `x`, such as an anonymiser makes. The gallery is then enrolled from `x`,
        and probed with altered copies of other rows. Rows are paired by their keys or index where
        both sets have them, and otherwise in order.
    enrol : int
        The samples whose mean is a template, for owners and rivals alike. People with fewer are left
        out of the gallery.
    matcher : "best", "cosine" or "distance"
        The last two score the features just as they are given, as a deployed system does.
    group : sequence of length samples, or the name of a column, optional
        A label for each row, by which `Identification.open_set` splits the errors.
    rng : int or numpy.random.Generator
        The seed that chooses among samples and people.

    Returns
    -------
    Identification
        The rate at any size of gallery, with its interval. Print it for an account in plain words.

    Examples
    --------
    >>> faces = datasets.orl()
    >>> result = identify(faces.images, faces.person)
    >>> result.people, result.rate(10) > result.rate(40) > result.rate(1000)
    (40, True)
    """
    samples = as_samples(x, person, session, group)
    return _identified(samples, probe, enrol, matcher, _as_seed(rng))[0]


def measure(
    x: ArrayLike,
    person: Any = None,
    *,
    session: Any = None,
    probe: Any = None,
    enrol: int = 1,
    matcher: str = "best",
    group: Any = None,
    rng: Seed = 0,
) -> Information:
    """Measure how much one sample says about whose it is: as a rate of identification, and in bits.

    The rate is that of `identify`. The bits come from a floor that needs no model, and from a
    Gaussian model, which is checked. The model's figure is the means' part of equation (2) of Adler
    et al., without the bias of few samples. Part III of the book explains the method.

    Parameters
    ----------
    x, person, session, probe, enrol, matcher, group
        As for `identify`. With sessions, the answer is for one sample from a new session. With
        `probe`, the bits remain those of `x`.
    rng : int or numpy.random.Generator
        The seed of every random step.

    Returns
    -------
    Information
        The figures and the verdict. Print it for an account in plain words.

    Examples
    --------
    >>> result = measure(*synthetic.population([3.0] * 8, [5] * 300))  # 8 bits
    >>> round(result.bits), result.status, result.gaussian_fits
    (8, 'measured', True)
    """
    seed, samples = _as_seed(rng), as_samples(x, person, session, group)
    found, data, evaluation = _identified(samples, probe, enrol, matcher, seed)
    matcher = evaluation.best(UNIT_FREE, shown_bits)
    floor = shown_bits(evaluation.curve(matcher))
    try:
        model = fit_model(data, seed)
    except ValueError as reason:
        return Information(found, floor, *_used(data, data.rows.width), str(reason), found.notes)

    if model.far_rows.size:  # The model is judged on the rows that it was fitted to.
        evaluation = Evaluation.of(data.take(~np.isin(data.rows.numbers, model.far_rows)), enrol)
    evidence, scatter = evidence_on(model, evaluation, matcher, seed), model.scatter
    fits, why = verdict(evidence)
    return Information(
        found,
        floor,
        *_used(scatter.data, len(scatter.columns)),
        verdict_reason=why,
        notes=found.notes + model.notes,
        gaussian_fits=fits,
        bits=model.bits,
        interval=(np.nan, np.nan) if fits is False else model.interval,
        status=model.status,
        twin_bits=evidence.twin_bits,
        error_curve=tuple(point[:3] for point in evidence.errors),
        suspect_rows=tuple(model.far_rows.tolist()),
        _moments=scatter.moments(),
    )


def _used(data: Labelled, features: int) -> tuple[int, int, int, Any]:
    """How many people, samples and features there are; and some rows for a report, with their people."""
    once = data.once
    some = np.array([once.rows.numbers, once.person])[:, once.order[:MOST_REPORTED_ROWS]]
    return len(data.labels), len(data.rows), features, some


def compare(
    a: ArrayLike,
    b: ArrayLike,
    person: Any = None,
    *,
    session: Any = None,
    enrol: int = 1,
    matcher: str = "best",
    group: Any = None,
    rng: Seed = 0,
) -> Comparison:
    """Find which of two sets of features for the same samples identifies people better.

    Both go through `identify` with the same samples enrolled and the same probes, and each gets the
    matcher that suits it. Explained in the chapter "One among many".

    Parameters
    ----------
    a, b : Samples, DataFrames or arrays
        As `x` and `probe` of `identify`, but their features may differ.
    person, session, enrol, matcher, group : optional
        As for `identify`, in the order of `a`. By default, those that `a` or else `b` holds.
    rng : int or numpy.random.Generator
        The seed that chooses among samples and people.

    Returns
    -------
    Comparison
        The difference in rate, its interval, and which is better.

    Examples
    --------
    >>> faces = datasets.orl()
    >>> compare(dct_features(faces.images, 4), faces.images, faces.person).better
    'b'
    """
    from bioinfo.files.samples import paired

    seed, pair = _as_seed(rng), paired(as_samples(a, person, session, group), b)
    first, second = sides = [features_of(each, is_images(each)) for each in pair]
    # One order, decided by both, gives both the same trials whichever is named first.
    side_by_side = finite(first).then(
        lambda block, numbers: np.hstack([block, finite(second).take(numbers).read()]),
        first.width + second.width,
    )
    both = checked(pair[0], side_by_side, seed)
    groups, results = groups_of(pair[0].group, len(first)), []
    bits: Any = []
    for samples, data in zip(pair, map(both.seen_as, sides)):
        found = Evaluation.of(data, enrol, both.rows.width).identification(matcher, groups)
        results.append(_annotated(found, samples, data))
        try:
            bits.append(fit_model(data, seed).bits)
        except ValueError:
            bits.append(None)
    return comparison_of(results[0], results[1], tuple(bits))


def calibrated_bits(x: ArrayLike, person: Any, *, noise: float = 1.0) -> float:
    """Estimate ``sum(log2(1 + ratio / noise)) / 2`` over the ratios of variance between to within.

    Equation (6) of the chapter "Bits from noise". It has no interval, no search for far rows and
    no check of the Gaussian model, so it is for simulations. Use `measure` for real data.

    Parameters
    ----------
    x : array of shape (samples, features) or (samples, height, width)
        As for `measure`.
    person : sequence of length samples
        A label for each row, from at least ten people.
    noise : float
        A factor on the variance within people.

    Returns
    -------
    float
        With `noise` at 1, the `bits` of `measure` on sound data, but not clipped at zero.

    Examples
    --------
    >>> x, person = synthetic.population([3.0] * 20, [5] * 500)  # 20 bits
    >>> round(calibrated_bits(x, person))
    20
    """
    if not 0 < noise < np.inf:
        raise ValueError(f"noise must be a positive number, not {noise!r}.")
    samples = as_samples(x, person, None, None)
    data = checked(replace(samples, session=None), features_of(samples, is_images(samples)), seed=0)
    try:
        scatter = scatter_of(evened_out(data), seed=0)
    except ValueError as reason:
        raise ValueError(f"A Gaussian model cannot be fitted: {reason}.") from None
    return min(scatter.curve().best(noise), scatter.recoded.capacity_bits)


def _as_seed(rng: Seed) -> int:
    """One number, from which each stage starts a generator of its own."""
    return int(rng if isinstance(rng, Integral) else np.random.default_rng(rng).integers(2**32))


def _identified(
    samples: Samples, probe: Any, enrol: int, matcher: str, seed: int
) -> tuple[Identification, Labelled, Evaluation]:
    """The counted answer, the checked rows, and the trials of the unaltered samples."""
    if probe is not None:
        from bioinfo.files.samples import paired

        samples, probe = paired(samples, probe, is_altered=True)
    from_images = is_images(samples)
    data = checked(samples, features_of(samples, from_images), seed)
    evaluation, groups = Evaluation.of(data, enrol), groups_of(samples.group, len(samples.x))
    found = evaluation.identification(matcher, groups)
    if probe is not None:
        altered = data.seen_as(finite(features_of(probe, from_images)))
        informed = Evaluation.of(altered, enrol).identification(matcher, groups)
        naive = evaluation.probed_by(altered.rows).identification(matcher, groups)
        found = replace(naive, informed=informed, undisguised=found)
    return _annotated(found, samples, data), data, evaluation


def _annotated(found: Identification, samples: Samples, data: Labelled) -> Identification:
    """A result, with any reason for distrust, and what was read and done on the way to it."""
    copies = len(samples.x) - len(data.rows)
    with np.errstate(all="ignore"):  # Values too large to square are no sign of either.
        is_learnt, is_repetitive = look_learnt(data), has_near_copies(data)
    cautions = {LEARNT: is_learnt, PIXELS.format(data.rows.width): is_images(samples)}
    notes = {
        f"Rows that are exact copies were counted once: {copies:,} dropped.": copies,
        NEAR_COPIES: is_repetitive and samples.session is None,
    }
    return replace(
        found,
        looks_learnt=is_learnt,
        cautions=tuple(filter(cautions.get, cautions)),
        notes=(*samples.lines(), *filter(notes.get, notes)),
    )
