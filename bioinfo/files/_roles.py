"""Which column names the person, which the session, and which may be measurements."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from bioinfo.core._labels import as_groups
from bioinfo.core._messages import listed
from bioinfo.core._types import Ints
from bioinfo.core.samples import Samples
from bioinfo.files import _names as names
from bioinfo.files._cells import Column, Table, refuse_cells
from bioinfo.files._join import as_text, names_rows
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


def groups_within(person: Ints, labels: Any) -> Ints:
    """A number for each label of each person, in order of appearance."""
    return pd.factorize(person * len(person) + pd.factorize(labels, use_na_sentinel=False)[0])[0]


def with_roles(
    source: Source, choices: Choices, labels: Table | None = None, joined_by: Collection[str] = ()
) -> Samples:
    """The samples with their people and sessions. Their `x` holds all that may be a measurement."""
    data, table = source
    tables = [labels, table] if labels else [table]
    columns = [column for each in tables for column in each.columns]
    ignored = {c for c in columns if choices.ignores(c.name)} | _chosen(source, choices.ignore)
    kept = _chosen(source, choices.keep)
    who, when, by = (_asked(getattr(choices, role), tables) for role in ROLES)
    taken = {*ignored, *kept, who, when, by}

    if choices.person is None and (labels or data.person is None):
        who = _person([c for c in tables[0].columns if c not in taken], bool(labels), choices)
    person = who.labels() if who else data.person if choices.person is None else choices.person
    if person is None and choices.need_person:
        raise ValueError(
            f"{table.path}: no column seems to name the person. Name one with --person, or give a "
            f"file of --labels. The columns are {listed(table.names) or 'unnamed'}."
        )
    headed = [c for c in columns if c not in taken and _names_sessions(c)]
    if choices.session is None:
        when = _session(headed, person if choices.need_person else None)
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

    reasons = {c: "it names the rows" for c in table.columns if c.name in joined_by}
    reasons |= dict.fromkeys(headed, "it numbers the sessions") | dict.fromkeys(ignored, AS_ASKED)
    reasons |= {by: GROUPS} if by else {}
    rest = [c for c in table.columns if c not in (who, when) and c not in reasons]
    if data.x is None:
        reasons |= _no_measurements([c for c in rest if c not in kept], data)
        data = _with_features(data, table, [c for c in rest if c not in reasons], choices)
    elif data.rows is None:
        reasons |= dict.fromkeys(rest, "another array")
    unused = [c for c in columns if c in reasons and c is not when and c.name != names.INDEX]
    return replace(data, left_out={c.name: reasons[c] for c in unused} | data.left_out)


def _chosen(source: Source, wanted: Collection[str | int]) -> set[Column]:
    """The columns that these stand for. Beside an array, a position is one of its own columns."""
    columns = source.table.columns if source.data.x is None else []
    return {columns[j] for j in names.all_matching([c.name for c in columns], wanted)}


def _asked(wanted: Any, tables: list[Table]) -> Column | None:
    """The column that the caller named, in the first table that has it."""
    if not isinstance(wanted, str | int):
        return None
    having = [table for table in tables if names.matching_columns(table.names, wanted)]
    return (having or tables)[0].named(wanted)


def _person(columns: list[Column], is_labels: bool, choices: Choices) -> Column | None:
    """The one column that can name the people, if any can."""
    columns = [c for c in columns if not c.is_headed(names.SESSION)]
    found = [c for c in columns if c.is_headed(names.PERSON)]
    if not found and choices.need_person:
        repeating = [c for c in columns if c.could_name and 0 < c.codes.max() < len(c.codes) - 1]
        # A file of labels must name the people, however few they are.
        possible = [c for c in repeating if c.codes.max() + 1 >= FEWEST_LABELS]
        possible = possible or [c for c in repeating if is_labels or c.codes.max() > 2]
        # Many columns of whole numbers are measurements, unless something sets one apart.
        numbers = [c for c in possible if c.is_numeric]
        in_runs = [c for c in numbers if np.count_nonzero(np.diff(c.codes)) == c.codes.max()]
        marked = [c for c in numbers if c.is_headed(names.WEAK_PERSON)] or in_runs
        text = [c for c in possible if not c.is_numeric]
        numbers = [c for c in numbers if not names.is_unnamed(c.name)]
        found = text + marked or numbers or columns[-1:] * is_labels
    if not all(np.array_equal(c.codes, found[0].codes) for c in found):
        raise names.which(found, "person", "Name it with --person, or person=.")
    return found[0] if found else None


def _names_sessions(column: Column) -> bool:
    """Whether it is headed as the sessions. A bare "sitting" may be a height, unless it counts."""
    if column.is_numeric and names.plain(column.name) == "sitting":
        return column.could_name and np.nanmin(column.numbers) in (0, 1)
    return column.is_headed(names.SESSION) and not column.blanks().all()


def _session(headed: list[Column], person: Any) -> Column | None:
    """The first of these, provided that all group each person's rows alike."""
    if len(headed) > 1 and person is not None:
        people = as_groups(person, len(headed[0].codes)).index
        groups = [groups_within(people, c.codes) for c in headed]
        if not all(np.array_equal(group, groups[0]) for group in groups):
            raise names.which(headed, "session", "Name it with --session, or session=.")
    return headed[0] if headed else None


def _no_measurements(columns: list[Column], data: Samples) -> dict[Column, str]:
    """Those that are text, an index, or the labels again."""
    labels = [pd.to_numeric(np.ravel(getattr(data, role)), errors="coerce") for role in ROLES]
    reasons = {}
    for column in columns:
        is_copy = column.is_numeric and any(np.array_equal(column.numbers, n) for n in labels)
        if is_copy or column.is_headed(names.PERSON):
            reasons[column] = "it repeats the labels"
        elif column.name.startswith(names.INDEX) or (
            column.name.startswith("Unnamed: 0") and column.could_name
        ):
            reasons[column] = "it names the rows"
        elif not (column.is_numeric or column.holds_vectors or column.holds_quantities()):
            reasons[column] = "it is text" if column.cells.notna().any() else "it is empty"
    return reasons


def _with_features(data: Samples, table: Table, columns: list[Column], choices: Choices) -> Samples:
    """The same samples with these columns for features: single numbers, and then whole vectors."""
    singles = [c for c in columns if not c.holds_vectors]
    vectors = {c.name: c.vectors() for c in columns if c.holds_vectors}
    masks = {name: vectors.pop(name) for name in list(vectors) if names.is_headed(MASK, name)}
    if not (singles or vectors):
        raise ValueError(f"{table.path} has no column of numbers to measure.")
    if gaps := _gaps(singles):
        data = replace(
            data, notes=(*data.notes, f"Empty cells were read as masked digits: {gaps:,}.")
        )
    parts = [masked(x, masks, choices, table.path).T for x in vectors.values()]
    headings = [f"{name}[{k}]" for name, x in vectors.items() for k in range(x.shape[1])]
    x = np.vstack([*(c.numbers for c in singles), *parts]).T
    return replace(data, x=x, columns=(*(c.name for c in singles), *headings))


def _gaps(columns: list[Column]) -> int:
    """The number of masked digits in a binary code. Any other cell without a number is an error."""
    is_bad = {c: ~np.isfinite(c.numbers) for c in columns}
    if count := sum(map(np.count_nonzero, is_bad.values())):
        digits = [c for c in columns if c.could_name and len(set(c.numbers[~is_bad[c]])) in (1, 2)]
        has_numbers = ~np.all(list(is_bad.values()), axis=0)
        if 2 * len(digits) > len(columns):
            is_bad |= {c: is_bad[c] & ~(c.blanks() & has_numbers) for c in digits}
        advice = "Mend the cells, delete their rows, or leave their columns out with --ignore."
        refuse_cells(is_bad, advice)
    return count
