"""The Gaussian model's bits, with an interval over people."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from bioinfo.core._labelled import Labelled, firsts_of
from bioinfo.core._types import Interval, Ints
from bioinfo.estimate._far_rows import scatter_without_far_rows
from bioinfo.estimate._scatter import Scatter, scatter_of

Status = Literal["measured", "extrapolated", "lower bound", "not fitted"]
MOST_ROWS_EACH = 3  # Times the usual number. Nobody's many rows may speak for the others' few.
DRAWS = 10  # From sessions. Their mean has a third of the error that the luck of one draw brings.


class Model(NamedTuple):
    """The model's bits, their 95% interval, and what they rest on."""

    bits: float
    interval: Interval
    status: Status
    scatter: Scatter
    """Of the rows that were used; with sessions, of the last draw of one row from each."""
    far_rows: Ints
    """The numbers of the rows that were set aside."""
    notes: tuple[str, ...]


def fit_model(data: Labelled, seed: int) -> Model:
    """Estimate the bits. If that cannot be done, a ValueError gives the reason as a clause."""
    even, shares_sessions = evened_out(data), data.once is not data
    near = scatter_without_far_rows(even, seed)
    figures = []
    for scatter in _one_row_a_session(near, seed) if shares_sessions else [near]:
        curve = scatter.curve()
        figures.append([curve.best(), *curve.interval(), np.log(curve.end)])
    *estimates, log_end = np.mean(figures, axis=0)
    bits, low, high = np.clip(estimates, 0, scatter.recoded.capacity_bits).tolist()
    status: Status = "extrapolated" if log_end > 0 else "measured"
    if scatter.projected:
        status, high = "lower bound", np.inf
    notes = {
        f"For the model, nobody gave over {even.counts.max():,} rows.": even is not data,
        f"The model took one row from each session, in each of {DRAWS} draws.": shares_sessions,
        "For the model, coarse features got noise up to one step wide.": near.recoded.is_dithered,
        f"The model saw {len(scatter.columns):,} random mixtures of the features.": scatter.projected,
    }
    far_rows = np.setdiff1d(even.rows.numbers, near.data.rows.numbers, assume_unique=True)
    return Model(bits, (low, high), status, scatter, far_rows, tuple(filter(notes.get, notes)))


def evened_out(data: Labelled) -> Labelled:
    """The rows, less those that would let a few people decide the scatter within people."""
    return data.take(data.turn < MOST_ROWS_EACH * np.median(data.counts[data.counts > 1]))


def _one_row_a_session(whole: Scatter, seed: int) -> Iterator[Scatter]:
    """Rows of one session are not independent, so the estimate uses one of each at a time."""
    # No linear map of the features changes this order, as none may change the bits.
    random, rows = np.random.default_rng(seed), np.argsort(whole.leverage)
    for _ in range(DRAWS):
        shuffled = random.permutation(rows)
        first_of_each = firsts_of(whole.data.session[shuffled])
        yield scatter_of(whole.data.take(np.sort(shuffled[first_of_each])), seed)
