"""Reading labelled samples from the files and DataFrames that people have, and pairing two sets."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Any

import numpy as np
import pandas as pd

from bioinfo.core._messages import listed
from bioinfo.core._rows import Rows
from bioinfo.core._types import AnyPath
from bioinfo.core.samples import Samples
from bioinfo.files._bookkeeping import measurements, with_columns
from bioinfo.files._cells import Table
from bioinfo.files._join import Keys, as_text, join
from bioinfo.files._names import INDEX, find_columns, is_position, is_unnamed, matching_columns
from bioinfo.files._roles import keys_in, with_roles
from bioinfo.files._sources import AS_ASKED, GROUPS, ROLES, Choices, Source, load, load_labels
from bioinfo.files._tables import existing

KINDS = "values", "dct", "network"


def read_samples(
    path: Any,
    *,
    person: Any = None,
    session: Any = None,
    group: Any = None,
    labels: AnyPath | None = None,
    ignore: Iterable[str | int] = (),
    keep: Iterable[str | int] = (),
    mask: int | None = None,
    features: str | None = None,
    need_person: bool = True,
) -> Samples:
    """Read a table, an array, or a folder with a subfolder for each person.

    Text, and what cannot be a measurement such as a row counter, is left out. A column that may be a
    measurement, bookkeeping or the sessions stops the reading. An empty cell is an error, except in
    a binary code, where it is a masked digit and becomes NaN. The manual has the rules.

    Parameters
    ----------
    path : str, path or DataFrame
        A table (text, gzipped text, xlsx or Parquet), arrays (npz, npy, HDF5 or MATLAB), or a
        folder of images or of npy files. An npy or HDF5 array stays on disk.
    person : str, int or sequence, optional
        The column or array that names the person, its position from 0, or the labels themselves. By
        default it is found, if that is unambiguous.
    session : str, int or sequence, optional
        The same for the session. By default it is the column or array with a name such as
        "session", "sitting_id" or "Visit No", in the data or in `labels`. In a folder, the
        subfolders of each person are the sessions.
    group : str, int or sequence, optional
        The same for a group, such as a sex or an age band. It is never found unasked.
    labels : str or path, optional
        A file with a label for each row: text, a table, a JSON list or npy. If it is a table,
        `person` and `session` name its columns. If both files name their rows, they are joined
        by those names.
    ignore : iterable of str or int
        The columns to leave out: by name, by a pattern such as "age*", or by position from 0. To do
        without the sessions, give the name of their column or array, or "subfolders".
    keep : iterable of str or int
        The columns to measure although they look like bookkeeping.
    mask : 0 or 1, optional
        If a code has its mask beside it, the value in the mask that hides a digit.
    features : "values", "dct" or "network", optional
        How to measure a stack: every value, as for a code, or an image's lowest frequencies. With
        "network", a folder's photographs may have any sizes, and go through `network_features`.
        To judge an anonymiser, then give `identify` the path of its folder as `probe`.
    need_person : bool
        If false, data without labels is accepted, and the result's `person` is then None.

    Returns
    -------
    Samples
        Its `x` has shape (samples, features), or (samples, height, width) for images. Printing it
        says what was used and left out.

    Examples
    --------
    >>> read_samples(datasets.EXAMPLE).person_column
    'person'
    """
    ignore, keep = ([each] if isinstance(each, str | int) else [*each] for each in (ignore, keep))
    person, session, group = (_by_index(path, each) for each in (person, session, group))
    choices = Choices(person, session, labels, ignore, keep, mask, features, need_person, group)
    return _read(load(path, choices), choices)


def read_pair(
    path: Any, other: Any, choices: Choices, *, is_altered: bool
) -> tuple[Samples, Samples]:
    """Read and pair two files. A name applies to each that has it, and a position to the first."""
    other, first = existing(other), load(path, choices)  # The first may take minutes.
    second = load(other, choices, first.data)
    return paired(_read(first, choices, second.names), second, choices, is_altered=is_altered)


def paired(
    first: Samples, other: Any, choices: Choices | None = None, *, is_altered: bool = False
) -> tuple[Samples, Samples]:
    """Two sets in which row i is the same sample. An altered copy also gets the first's columns."""
    choices, name = choices or Choices(), "The second set"
    if isinstance(other, pd.DataFrame | str | os.PathLike):
        other = load(other, choices, first)
    if isinstance(other, Source):
        name = getattr(other.table.path, "name", name)
        choices = _for_second(other, first, choices, is_altered)
        second = with_roles(other, choices)
    else:
        second = other if isinstance(other, Samples) else Samples(Rows.of(other).source, None)
    if is_altered and first.places and second.places not in ((), first.places):
        raise ValueError(
            "A disguised face that the detector misses is not anonymous. Give the probe as its "
            "folder's path, or give `network_features` the undisguised photographs' places."
        )
    second, notes = _in_order_of(first, second, name)
    lacking = [part for part in (*ROLES, "session_column") if getattr(first, part) is None]
    first = replace(first, **{part: getattr(second, part) for part in lacking})
    second = replace(second, **{role: getattr(first, role) for role in ROLES})
    if isinstance(other, Source) and not (is_altered and _has_headings(first, second)):
        second = measurements(second, other, choices)
    if is_altered:
        second = _with_same_columns(first, second, name)
    # The keys have done their work, so that pairing again changes nothing.
    first, second = (replace(each, keys={}, notes=each.notes + notes) for each in (first, second))
    return first, second


def _read(source: Source, choices: Choices, elsewhere: Sequence[str] = ()) -> Samples:
    """One set of samples. A column that was named may stand `elsewhere`, in a second set."""
    if choices.features not in (None, *KINDS) or choices.mask not in (None, 0, 1):
        raise ValueError(f"features must be one of {listed(KINDS)}, and mask must be 0 or 1.")
    if choices.features == "network" and not source.data.places:
        raise ValueError("--features network needs a folder of photographs as the first path.")
    if both := {*map(str, choices.keep)} & {*map(str, choices.ignore)}:
        raise ValueError(f"{both.pop()!r} cannot be both kept and ignored.")
    labels, known = None, source.names
    keys: Sequence[str] = ()
    if choices.labels is not None:
        labels, keys = _joined_labels(source, load_labels(existing(choices.labels)))
        how = f"by the names in {_in_words(keys)}" if keys else "in order"
        notes = *source.data.notes, f"The labels were matched to the samples {how}."
        source = Source(replace(source.data, notes=notes), source.table)
        known += labels.names
    for column in (*choices.ignore, *choices.keep):
        find_columns([*known, *elsewhere], column, source.table.path)
    asked = {role: getattr(choices, role) for role in ROLES}
    absent: Any = {r: None for r, n in asked.items() if _has(elsewhere, n) and not _has(known, n)}
    choices = replace(choices, **absent)
    return measurements(with_roles(source, choices, labels, keys), source, choices)


def _joined_labels(source: Source, labels: Table) -> tuple[Table, Sequence[str]]:
    """A table of labels in the samples' order, and the samples' columns that joined them."""
    rows, cells = len(source.table.cells), labels.cells
    # A bare position would also be that of a feature.
    labels = replace(labels, names=[f"labels:{n}" if is_position(n) else n for n in labels.names])
    keys = keys_in(labels) if len(labels.names) > 1 else {}
    if found := join(keys_in(source.table), keys, labels.path):
        return replace(labels, cells=cells.iloc[found.places]), found.ours
    if source.data.x is not None and source.data.rows is not None:
        raise ValueError(f"A folder's files have no order, so {labels.path} must name each one.")
    # A line too many is a heading, if it is pandas' "0" or is nobody else's label.
    if len(cells) == rows + 1 and not labels.has_header:
        first, *rest = as_text(cells.iloc[:, -1])
        cells = cells.iloc[1:] if first == "0" or first not in rest else cells
    if len(cells) != rows:
        raise ValueError(f"{labels.path} has {len(cells):,} labels, but there are {rows:,} rows.")
    return replace(labels, cells=cells), []


def _in_words(keys: Sequence[str]) -> str:
    return " and ".join(dict.fromkeys("the index" if is_unnamed(k) else repr(k) for k in keys))


def _by_index(frame: Any, labels: Any) -> Any:
    """Labels in the order of a DataFrame's rows, if they are a Series with the same index."""
    are_indexed = isinstance(frame, pd.DataFrame) and isinstance(labels, pd.Series)
    if not are_indexed or labels.index.equals(frame.index):
        return labels
    found = join({INDEX: frame.index}, {INDEX: labels.index}, "The Series")
    return labels.iloc[found.places] if found else labels


def _has(names: Sequence[str], column: Any) -> bool:
    """Whether a column was given by one of these headings."""
    is_heading = isinstance(column, str) and not is_position(column)
    return is_heading and bool(matching_columns(list(names), column))


def _for_second(source: Source, first: Samples, choices: Choices, is_altered: bool) -> Choices:
    """What was chosen for the first set, as far as it applies to a second, which needs no people.

    Columns without headings are the first's only if there are as many of them. A column that the
    first measures raises no doubt in the second, and an altered copy leaves out what the first did.
    """
    used = {"person": first.person_column, "session": first.session_column}
    ours, shared = {*first.columns, *first.left_out, *used.values()}, {*source.names}
    if any(map(is_position, ours ^ shared)):
        shared = {*filterfalse(is_position, shared)}
    roles: Any = {role: None for role in ROLES if not _has(source.names, getattr(choices, role))}
    roles |= {role: name for role, name in used.items() if name in shared}
    unused = [n for n, why in first.left_out.items() if is_altered or why in (AS_ASKED, GROUPS)]
    measured = [n for n in first.columns if is_altered or not is_position(n)]
    ignore = [*filterfalse(is_position, choices.ignore), *shared.intersection(unused)]
    keep = [*choices.keep, *shared.intersection(measured)]
    return replace(choices, **roles, labels=None, ignore=ignore, keep=keep, need_person=False)


def _in_order_of(first: Samples, second: Samples, name: str) -> tuple[Samples, tuple[str, ...]]:
    """The second set with its rows in the first's order, and a note on how. Labels must agree."""
    rows, found = len(first.x), join(_keys(first), _keys(second), name, is_copy=True)
    may_have_more = found and first.places  # Its rows for the photographs that showed no face.
    if (len(second.x) != rows and not may_have_more) or (found and len(set(found.places)) < rows):
        raise ValueError(
            f"{name} has {len(second.x):,} samples, and the first set {rows:,}. Both must list the "
            "same samples, each of them once."
        )
    note = f"{name} names no rows, so it was paired in order. A wrong order gives low rates."
    if found:
        order, note = found.places, f"{name} was paired by {_in_words(found.theirs)}."
        parts = {part: getattr(second, part) for part in ("x", "rows", *ROLES)}
        moved: Any = {k: np.asarray(v)[order] for k, v in parts.items() if v is not None}
        second = replace(second, **moved, keys={k: v[order] for k, v in second.keys.items()})
    _refuse_other_labels(_keys(first), _keys(second), name)
    return second, (note,) if first.keys or second.keys else ()


def _refuse_other_labels(ours: Keys, theirs: Keys, name: str) -> None:
    for role in sorted({"person", "session"}.intersection(ours, theirs)):
        own, other = as_text(ours[role]), as_text(theirs[role])
        for row in np.flatnonzero(own != other):
            raise ValueError(
                f"{name} has the {role} {other[row]!r} for sample {row} (from 0), and the first "
                f"set {own[row]!r}. List the same samples in the same order under the same "
                "labels, or give both sets a column that names each sample."
            )


def _keys(data: Samples) -> dict[str, Any]:
    """All that may name the rows. The person and the session go by those words in both sets."""
    used = data.person_column, data.session_column
    keys = {name: values for name, values in data.keys.items() if name not in used}
    labels = {"person": data.person, "session": data.session}
    return keys | {role: np.ravel(v) for role, v in labels.items() if np.size(v) == len(data.x)}


def _has_headings(*sets: Samples) -> bool:
    return not any(all(map(is_position, data.columns)) for data in sets)


def _with_same_columns(first: Samples, second: Samples, name: str) -> Samples:
    """The second set with the first's features: by heading, or by position where either has none."""
    wanted, found = first.columns, second.columns
    if wanted != found and (set(wanted) == set(found) or _has_headings(first, second)):
        counts, places = Counter(found), {column: j for j, column in enumerate(found)}
        if missing := [column for column in wanted if counts[column] != 1]:
            raise ValueError(f"{name} must have each feature once, unlike {listed(missing)}.")
        second = with_columns(second, [places[column] for column in wanted])
    ours, theirs = (Rows.of(each).source.shape for each in (first, second))
    if ours != theirs:
        raise ValueError(f"An altered copy needs the samples' shape, {ours}, and not {theirs}.")
    return second
