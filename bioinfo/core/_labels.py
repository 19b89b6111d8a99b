"""Labels of any type, checked and turned into numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bioinfo.core._types import Ints


@dataclass(frozen=True)
class Groups:
    """Rows grouped by label: row ``i`` belongs to ``labels[index[i]]``."""

    labels: list[Any]
    index: Ints
    counts: Ints
    """How many rows have each label."""


def as_groups(person: Any, rows: int, name: str = "person") -> Groups:
    """Check one label for each of `rows` rows. Labels may be of any type, and come back sorted."""
    person = _one_for_each_row(person, rows, name)
    if isinstance(person, np.ndarray) and person.dtype.kind in "biu":
        values, index, counts = np.unique(person, return_inverse=True, return_counts=True)
        return Groups(values.tolist(), index, counts)

    # A dictionary keeps 7 and "7" apart, which an array of one type would merge.
    items = person.tolist() if isinstance(person, np.ndarray) else list(person)
    try:
        distinct = list(dict.fromkeys(items))
    except TypeError:
        raise ValueError(f"Each {name} label must be one value, such as a name.") from None
    for label in filter(_is_missing, distinct):
        row = [item is label for item in items].index(True)
        raise ValueError(f"Row {row} has no {name} label: it holds {label!r} (rows count from 0).")
    try:
        labels = sorted(distinct)
    except TypeError:
        labels = sorted(distinct, key=lambda label: (type(label).__name__, str(label)))
    number_of = {label: number for number, label in enumerate(labels)}
    index = np.fromiter(map(number_of.__getitem__, items), np.intp, rows)
    return Groups(labels, index, np.bincount(index))


def groups_of(labels: Any, rows: int, name: str = "group") -> Any:
    """The same labels, once checked, in an array of objects. None stays None."""
    if labels is not None:
        groups = as_groups(labels, rows, name)
        return np.fromiter(groups.labels, object)[groups.index]


def _one_for_each_row(labels: Any, rows: int, name: str) -> Any:
    if isinstance(labels, str | dict | set) or not hasattr(labels, "__len__"):
        raise ValueError(f"{name} needs one label for each row, not {labels!r}.")
    shape = np.shape(labels) if hasattr(labels, "__array__") else (len(labels),)
    if shape not in ((rows,), (rows, 1)):
        raise ValueError(f"{name} needs {rows:,} labels, one for each row, but has shape {shape}.")
    return np.ravel(labels) if hasattr(labels, "__array__") else labels


def _is_missing(label: Any) -> bool:
    if isinstance(label, float | np.floating):
        return not np.isfinite(label)
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA refuses to be true or false.
        return True
