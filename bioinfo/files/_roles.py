"""Which column names the person, which the session, and which may be measurements."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bioinfo.core._labels import as_groups
from bioinfo.core._messages import listed
from bioinfo.core.samples import Samples
from bioinfo.files._cells import Column, Table, refuse_cells
from bioinfo.files._join import as_text, names_rows
from bioinfo.files._names import (
    INDEX,
    PERSON,
    SESSION,
    WEAK_PERSON,
    all_matching,
    is_headed,
    is_unnamed,
    matching_columns,
    plain,
    which,
)
from bioinfo.files._sources import AS_ASKED, GROUPS, MASK, ROLES, Choices, Source, masked

FEWEST_LABELS = 10  # No fewer people can be measured, so a column with fewer values names none.
COLUMNS_AT_EACH_END = 8  # Where keys are sought among numbers. Between them lie the features.
# The date in a time of day; or the seconds since 1970, in a count of them or of their fractions.
TIME = r"^(?:(?P<date>\d+[-/.]\d+[-/.]\d+)[ T]\d+:|(?P<seconds>1\d{9})(?:\d{3})*(?:\.\d+)?$)"
SECONDS_IN_A_DAY = 86_400


def keys_in(table: Table, *, fractions: bool = False) -> dict[str, Any]:
    """The columns that could name rows or sessions: text, whole numbers, and any `fractions`."""
    middle = set(table.columns[COLUMNS_AT_EACH_END:-COLUMNS_AT_EACH_END])
    columns = [c for c in table.columns if c not in middle or c.cells.dtype.kind in "OM"]
    return {
        c.name: c.cells.to_numpy() for c in columns if c.could_name or (c.is_numeric and fractions)
    }


def as_sessions(labels: Any) -> Any:
    """Times that differ from row to row stand for their days. Any other labels stay as they are."""
    if not names_rows(pd.Series(labels)):
        return labels
    times = as_text(labels).str.extract(TIME).astype(object)
    days = times.date.where(times.seconds.isna(), times.seconds.astype(float) // SECONDS_IN_A_DAY)
    return days.to_numpy() if days.notna().all() else labels


def with_roles(
    source: Source, choices: Choices, labels: Table | None = None, joined_by: Collection[str] = ()
) -> Samples:
    """The samples with their people and sessions. Their `x` holds all that may be a measurement."""
    table = source.table
    columns = labels.columns + table.columns if labels else table.columns
    ignored = {c for c in columns if choices.ignores(c.name)} | _chosen(source, choices.ignore)
    kept = _chosen(source, choices.keep)
    free = [c for c in columns if c not in ignored and c not in kept]
    data, used = _with_labels(source, choices, labels, free)
    reasons = {c: "it names the rows" for c in table.columns if c.name in joined_by}
    reasons |= dict.fromkeys(ignored, AS_ASKED) | used
    rest = [c for c in table.columns if c not in reasons]
    if data.x is None:
        reasons |= _no_measurements([c for c in rest if c not in kept], data)
        data = _with_features(data, table, [c for c in rest if c not in reasons], choices)
    elif data.rows is None:
        reasons |= dict.fromkeys(rest, "another array")
    unused = {c.name: reasons[c] for c in columns if reasons.get(c) and c.name != INDEX}
    return replace(data, left_out=unused | data.left_out)


def _with_labels(
    source: Source, choices: Choices, labels: Table | None, free: list[Column]
) -> tuple[Samples, dict[Any, str]]:
    """The samples with their labels and keys; and the columns of labels, with any reason to give.

    Labels that the caller did not name are sought among the `free` columns.
    """
    data, table = source
    who, when, by = (_asked(getattr(choices, role), table, labels) for role in ROLES)
    free = [c for c in free if c not in (who, when, by)]
    if choices.person is None and (labels or data.person is None):
        who = _person([c for c in free if c.table is (labels or table)], bool(labels), choices)
    person = who.labels() if who else data.person if choices.person is None else choices.person
    if person is None and choices.need_person:
        raise ValueError(
            f"{table.path}: no column seems to name the person. Name one with --person, or give a "
            f"file of --labels. The columns are {listed(table.names) or 'unnamed'}."
        )
    headed = [*filter(_names_sessions, free)]
    if choices.session is None:
        when = _agreed(headed if choices.need_person else headed[:1], "session", person)
    session = data.session if choices.session is None else choices.session
    keys = keys_in(labels, fractions=True) if labels else {}
    data = replace(
        data,
        person=person,
        session=as_sessions(when.labels()) if when else session,
        group=by.labels() if by else choices.group,
        person_column=who.name if who and who.table is table else None,
        session_column=when.name if when else data.session_column,
        keys=keys | keys_in(table, fractions=data.x is not None),
        features=choices.features or data.features,
    )
    return data, dict.fromkeys(headed, "it numbers the sessions") | {who: "", by: GROUPS, when: ""}


def _chosen(source: Source, wanted: Collection[str | int]) -> set[Column]:
    """The columns that these stand for. Beside an array, a position is one of its own columns."""
    data, table = source
    return {table.columns[j] for j in all_matching(table.names, wanted) if data.x is None}


def _asked(wanted: Any, table: Table, labels: Table | None) -> Column | None:
    """The column that the caller named: that of the labels, unless only the table has it."""
    if not isinstance(wanted, str | int):
        return None
    having = [each for each in (labels, table) if each and matching_columns(each.names, wanted)]
    return (having or [labels or table])[0].named(wanted)


def _person(columns: list[Column], is_labels: bool, choices: Choices) -> Column | None:
    """The one column that can name the people, if any can."""
    columns = [c for c in columns if not c.is_headed(SESSION)]
    found = [c for c in columns if c.is_headed(PERSON)]
    if not found and choices.need_person:
        repeating = [c for c in columns if c.could_name and 0 < c.codes.max() < len(c.codes) - 1]
        # A file of labels must name the people, however few they are.
        possible = [c for c in repeating if c.codes.max() + 1 >= FEWEST_LABELS]
        possible = possible or [c for c in repeating if is_labels or c.codes.max() > 2]
        # Many columns of whole numbers are measurements, unless something sets one apart.
        numbers = [c for c in possible if c.is_numeric]
        in_runs = [c for c in numbers if all(np.diff(c.codes) >= 0)]
        marked = [c for c in numbers if c.is_headed(WEAK_PERSON)] or in_runs
        text = [c for c in possible if not c.is_numeric]
        numbers = [c for c in numbers if not is_unnamed(c.name)]
        found = text + marked or numbers or columns[-1:] * is_labels
    return _agreed(found, "person")


def _names_sessions(column: Column) -> bool:
    """Whether it is headed as the sessions. A bare "sitting" may be a height, unless it counts."""
    if column.is_numeric and plain(column.name) == "sitting":
        return column.could_name and np.nanmin(column.numbers) in (0, 1)
    return column.is_headed(SESSION) and not column.blanks().all()


def _agreed(columns: list[Column], role: str, person: Any = None) -> Column | None:
    """The first of these, provided that all group the rows alike, or those of each `person`."""
    for other in columns[1:]:
        rows = len(other.codes)
        people = 0 if person is None else as_groups(person, rows).index
        groups = (pd.factorize(people * rows + c.codes)[0] for c in (columns[0], other))
        if not np.array_equal(*groups):
            raise which(columns, role, f"Name it with --{role}, or {role}=.")
    return columns[0] if columns else None


def _no_measurements(columns: list[Column], data: Samples) -> dict[Column, str]:
    """Those that are text, an index, or the labels again."""
    labels = [pd.to_numeric(np.ravel(getattr(data, role)), errors="coerce") for role in ROLES]
    reasons = {}
    for c in columns:
        is_copy = c.is_numeric and any(np.array_equal(c.numbers, each) for each in labels)
        if is_copy or c.is_headed(PERSON):
            reasons[c] = "it repeats the labels"
        elif c.name.startswith(INDEX) or (c.name.startswith("Unnamed: 0") and c.could_name):
            reasons[c] = "it names the rows"
        elif not (c.is_numeric or c.holds_vectors or c.holds_quantities()):
            reasons[c] = "it is text" if c.cells.notna().any() else "it is empty"
    return reasons


def _with_features(data: Samples, table: Table, columns: list[Column], choices: Choices) -> Samples:
    """The same samples with these columns for features: single numbers, and then whole vectors."""
    singles = [c for c in columns if not c.holds_vectors]
    vectors = {c.name: c.vectors() for c in columns if c.holds_vectors}
    masks = {name: vectors.pop(name) for name in list(vectors) if is_headed(MASK, name)}
    if not (singles or vectors):
        raise ValueError(f"{table.path} has no column of numbers to measure.")
    notes = data.notes + _gaps(singles)
    parts = [masked(x, masks, choices, table.path).T for x in vectors.values()]
    headings = [f"{name}[{k}]" for name, x in vectors.items() for k in range(x.shape[1])]
    x = np.vstack([c.numbers for c in singles] + parts).T
    return replace(data, x=x, columns=(*(c.name for c in singles), *headings), notes=notes)


def _gaps(columns: list[Column]) -> tuple[str, ...]:
    """A note on a binary code's masked digits. Any other cell without a number is an error."""
    is_bad = {c: ~np.isfinite(c.numbers) for c in columns}
    if not (count := sum(map(np.count_nonzero, is_bad.values()))):
        return ()
    digits = [c for c in columns if c.could_name and len(set(c.numbers[~is_bad[c]])) in (1, 2)]
    has_numbers = ~np.all(list(is_bad.values()), axis=0)
    if 2 * len(digits) > len(columns):
        is_bad |= {c: is_bad[c] & ~(c.blanks() & has_numbers) for c in digits}
    refuse_cells(
        is_bad, "Mend the cells, delete their rows, or leave their columns out with --ignore."
    )
    return (f"Empty cells were read as masked digits: {count:,}.",)
