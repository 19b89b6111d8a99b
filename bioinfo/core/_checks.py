"""Checks on the numbers that a caller passes in, and on their size."""

import math
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bioinfo.core._messages import column_name, not_finite
from bioinfo.core._types import Array, Floats
from bioinfo.core.samples import Samples

# Each limit lies above real use, and is checked before memory is taken.
MOST_PIXELS = 4096 * 4096  # More than a photograph of one face has.
MOST_COLUMNS = 65_536  # Of a table, or of the input to `measure`: an image of 256 × 256.
MOST_NUMBERS = 10**9  # For functions that hold all of their input in memory: 8 GB as doubles.
MOST_RANK = 20_000  # Decomposing a square matrix of this size takes minutes, and 3 GB a copy.


def refuse_huge(shape: tuple[int, ...], rank: float = MOST_RANK) -> None:
    """Refuse samples that are too many or too large to hold in memory and decompose."""
    features = math.prod(shape[1:])
    smaller_side = min([*shape[:1], features])
    if math.prod(shape) > MOST_NUMBERS or smaller_side > rank:
        raise ValueError(
            f"{shape[0]:,} samples of {features:,} values are too many: the limit is {MOST_NUMBERS:,} "
            f"numbers, and {MOST_RANK:,} for the smaller of the two. Take fewer samples or shrink "
            "the images. Only `measure` goes further, from an npy or HDF5 file."
        )


class Matrix(NamedTuple):
    """Finite numbers, samples by features, with what their source said about the columns."""

    values: Floats
    names: tuple[str, ...] | None
    rounding: Floats
    """The largest step between neighbouring numbers in each column's own type."""


def as_matrix(x: ArrayLike, *, finite: bool = True) -> Matrix:
    """Check a table, a list of values of one feature, or a stack of images.

    Without `finite`, missing and infinite numbers are left for the caller to judge.
    """
    names = tuple(map(str, x.columns)) if hasattr(x, "columns") else None
    given = _as_table(x)
    try:
        values = given.astype(float, copy=False)
    except (TypeError, ValueError):
        values = np.vectorize(_number_or_nan, otypes=[float])(given)
        # None and pandas' NA are only missing, but text is always a fault.
        finite |= any(isinstance(cell, str | bytes) for cell in given[np.isnan(values)])
    if np.ma.is_masked(x):
        values = np.where(np.ma.getmask(x).reshape(given.shape), np.nan, values)

    largest = np.maximum(values.max(axis=0), -values.min(axis=0))
    if finite and not np.isfinite(largest).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        cell = values[row, column] if given.dtype.kind in "biuf" else repr(given.item(row, column))
        raise not_finite(row, column_name(names, column), cell)
    types = getattr(x, "dtypes", [given.dtype]) if names else [given.dtype]
    return Matrix(values, names, largest * [*map(epsilon, types)])


def whole_number(value: Any, name: str, least: int) -> int:
    """Return `value` if it is an integer of at least `least`."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}.")
    return int(value)


def log_spaced(first: int, last: int, most: int) -> list[int]:
    """Up to `most` whole numbers, evenly spaced in their logarithm."""
    return sorted({*map(round, np.geomspace(first, last, most))})


def epsilon(dtype: Any) -> float:
    """The relative rounding of numbers of this type, once they are held as doubles."""
    is_narrow_float = getattr(dtype, "kind", "") == "f" and dtype.itemsize < 8
    return float(np.finfo(f"f{dtype.itemsize}" if is_narrow_float else float).eps)


def _as_table(x: Any) -> Array:
    """`x` as an array of two axes, whose cells are still of the type that they were given in."""
    refuse_huge(getattr(x.x if isinstance(x, Samples) else x, "shape", ()))
    try:
        given = np.asarray(x)
    except ValueError:
        row = np.argmax([np.shape(each) != np.shape(x[0]) for each in x])
        raise ValueError(f"Row {row} has another shape than row 0. All need the same.") from None
    if given.ndim == 0 or given.size == 0:
        raise ValueError(f"x must hold samples by features, but its shape is {given.shape}.")
    if given.dtype.kind not in "biufOUS":
        raise ValueError(f"x must hold real numbers, not {given.dtype}.")
    return given.reshape(len(given), -1)


def _number_or_nan(cell: Any) -> float:
    try:
        return float(cell)
    except (TypeError, ValueError):
        return np.nan
