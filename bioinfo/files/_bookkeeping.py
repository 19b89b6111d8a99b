"""Columns that may keep the books, such as counters, clocks and ages. They would pass for identity.

Only what cannot be a measurement is left out. Where a column may be either, the reading stops.
Each rule takes a glance at the data, and says to which of its columns it applies.
"""

import re
import shlex
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bioinfo.core._labelled import firsts_of, rank_within
from bioinfo.core._labels import as_groups
from bioinfo.core._rows import Rows
from bioinfo.core._types import Bools, Floats, Ints
from bioinfo.core.samples import Samples
from bioinfo.core.scatter import median_and_spread, split_by_person
from bioinfo.files._names import COUNTER, KEY, SESSION, all_matching, is_headed
from bioinfo.files._roles import as_sessions, groups_within
from bioinfo.files._sources import AS_ASKED, GROUPS, MASK, Choices, Source

GLANCE_NUMBERS, FEWEST_ROWS = 2**18, 600  # What is read to judge the columns.
PEOPLE_IN_A_GLANCE = 30  # At the least, where there are so many.
PANEL = 8  # A pattern that so many columns share is the nature of the features, as in genotypes.
FEWEST_PEOPLE, FEWEST_STEPS = 8, 20  # With fewer, chance could make a pattern.
NEARLY_ALL = 0.9  # Of a column's steps. A counter that restarts has a few of another kind.
IN_ORDER = 0.98  # Correlation with the rows' order. A clock may jitter a little.
STEADY = 0.6  # The share of people in whom a column never changes.
VARYING = 0.25  # With a smaller share of changing features, steadiness is their nature.
REPETITIVE = 0.8  # Of the variety that a typical column has within a person.
CLEARLY = 3.5  # Standard errors, or standard deviations.
# Of the variance within people. Rows that tie in a measurement are a little alike anyway.
SESSION_SHARE, MEASURED_SHARE = 0.05, 0.15
FEATURES_READ = 64  # Enough to see whether rows come in sessions.
EARLIEST_DATE = 1e7  # Dates written as 20260131, and seconds since 1970, are larger.
NAME = re.compile(r"(?i:(.*[\s_.-])?id|level_\d)|.*[a-z](Id|ID)")  # But not "centroid".
INDEX = re.compile("index")  # It may also be a finger.
CLOCK = re.compile(".*(time|timestamp|date|datetime|created|createdat)(s|ms)?|ts")
CATEGORY = re.compile("(label|class|video|clip|recording|batch)(no|nr|num)?")
FACT = re.compile(
    "(visit|study|test|capture|recording|birth)?(day|date|week|year)(no|nr|num)?|age(years|at.*)?|"
    f"{SESSION.pattern}|{MASK.pattern}"
)
AS_SESSIONS = "groups a person's rows into sets that are alike, as sessions do"
HARDLY_VARIES = "hardly varies within a person"
BESIDE = "may only describe the samples, since there are more features beside it"


@dataclass(frozen=True)
class Glance:
    """The rows of some people, in the file's order."""

    x: Floats
    names: Sequence[str]
    person: Ints
    rows: Ints
    """Their places among all the rows."""
    judged: set[str]
    """The columns to judge. Those that were kept are not, nor are the numbers within a vector."""

    @classmethod
    def at(cls, data: Samples, judged: set[str]) -> "Glance":
        """People are drawn at random, and those with several rows come first."""
        source = Rows.of(data)
        size, rows = max(GLANCE_NUMBERS // source.width, FEWEST_ROWS), np.arange(len(source))
        person = rows if data.person is None else as_groups(data.person, len(rows)).index
        counts = np.bincount(person)
        turn = (np.random.default_rng(0).random(len(counts)) + (counts == 1))[person]
        rows = rows[rank_within(person, rows) < size // PEOPLE_IN_A_GLANCE]
        rows = rows[turn[rows] <= np.sort(turn[rows])[:size].max()]
        return cls(source.read_at(rows), data.columns, pd.factorize(person[rows])[0], rows, judged)

    @cached_property
    def levels(self) -> Ints:
        """Each column's number of distinct values."""
        return 1 + np.sum(np.diff(np.sort(self.x, axis=0), axis=0) > 0, axis=0)

    @cached_property
    def is_whole(self) -> Bools:
        """Whether each column holds only whole numbers."""
        return ~np.any(self.x % 1 > 0, axis=0)

    @cached_property
    def by_person(self) -> Any:
        """The rows of the people who have several, grouped; or no rows, if such people are few."""
        counts = np.bincount(self.person)
        is_used = (counts[self.person] > 1) & (np.sum(counts > 1) >= FEWEST_PEOPLE)
        return pd.DataFrame(self.x[is_used]).groupby(self.person[is_used])

    def without(self, places: Collection[int]) -> "Glance":
        """The same, less some columns."""
        names = [name for j, name in enumerate(self.names) if j not in places]
        return replace(self, x=np.delete(self.x, list(places), axis=1), names=names)

    def reasons(self, rules: "Rules") -> dict[int, str]:
        """The first reason that applies to each column. One that never varies cannot matter."""
        if self.judged.isdisjoint(self.names) or len(self.x) < FEWEST_PEOPLE:
            return {}
        first = np.select([rule(self) & (self.levels > 1) for rule in rules.values()], [*rules], "")
        return {j: str(why) for j, why in enumerate(first) if why and self.names[j] in self.judged}

    def headed(self, pattern: re.Pattern[str]) -> Bools:
        """Whether each heading fits a pattern."""
        return np.array([is_headed(pattern, name) for name in self.names])


def _few(applies: Any) -> Bools:
    """The columns to which a rule applies, if that sets them apart from the rest."""
    return np.asarray(applies) & (np.sum(applies) < min(PANEL, len(applies)))


def _far_above_the_rest(share: Any, limit: float) -> Bools:
    return _few(share > limit / 2) & np.asarray(share > limit)


def _numbers_rows(glance: Glance) -> Bools:
    """It rises in equal steps, or holds each number of a range once."""
    steps = np.diff(glance.x, axis=0) / np.diff(glance.rows)[:, None]
    usual = np.median(steps, axis=0)
    rises = (usual != 0) & (np.mean(np.isclose(steps, usual, atol=0), axis=0) >= NEARLY_ALL)
    is_key = glance.is_whole & (glance.levels == len(glance.x))
    return _few(rises | is_key & (np.ptp(glance.x, axis=0) <= glance.rows[-1]))


def _is_same_for_everyone(glance: Glance) -> Bools:
    """Everyone has the same values, or counts their own rows from the same start."""
    people = glance.by_person
    low, high = people.min(), people.max()
    is_alike = (high.std() == 0) & (people.sum().std() == 0)
    is_count = (high - low).eq(people.size() - 1, axis=0).all()
    return _few((low.std() == 0) & (is_alike | is_count) & (glance.levels > 1))


def _is_headed_as_a_number(glance: Glance) -> Bools:
    """A heading such as "scan_id", "rep" or "timestamp", over values that bear it out."""
    lowest, is_key = glance.x.min(axis=0), glance.levels == len(glance.x)
    is_name = np.array([bool(NAME.fullmatch(name)) for name in glance.names])
    is_count = glance.headed(COUNTER) & ((lowest <= 1) | is_key)
    is_index = glance.headed(INDEX) & is_key & (lowest >= 0) & (lowest < len(glance.x))
    is_clock = glance.headed(CLOCK) & (lowest > EARLIEST_DATE)
    return glance.is_whole & (is_name | is_count | is_index) | is_clock


def _follows_rows(glance: Glance) -> Bools:
    x = glance.x - glance.x.mean(axis=0)
    correlation = x.T @ glance.rows / len(x) / x.std(axis=0) / glance.rows.std()
    return _few(np.abs(correlation) > IN_ORDER)


def _is_steady(glance: Glance) -> Bools:
    """People who only ever hold a sparse column's usual value say nothing either way."""
    low, high = glance.by_person.min().to_numpy(), glance.by_person.max().to_numpy()
    usual = np.sort(glance.x, axis=0)[len(glance.x) // 2]
    takes_part = (low != usual) | (high != usual)
    share = np.sum(takes_part & (low == high), 0) / takes_part.sum(0).clip(FEWEST_PEOPLE / 2)
    is_digit = glance.levels <= 3
    share *= ~is_digit | _few(is_digit)
    is_fact = (share > NEARLY_ALL) & (np.sum(high > low) > VARYING * low.size)
    return _far_above_the_rest(share, STEADY) | is_fact


def _runs_one_way(glance: Glance) -> Bools:
    steps = glance.by_person.diff()
    up, down = (steps > 0).sum(), (steps < 0).sum()
    return _few((np.maximum(up, down) >= NEARLY_ALL * (up + down)) & (up + down >= FEWEST_STEPS))


def _keeps_people_apart(glance: Glance) -> Bools:
    low, high = (np.sort(end, axis=0) for end in (glance.by_person.min(), glance.by_person.max()))
    share = np.sum(high[:-1] <= low[1:], axis=0) / (len(low) - 1)
    return _far_above_the_rest(share * (glance.levels > len(low)), NEARLY_ALL)


def _is_headed_as_a_label(glance: Glance) -> Bools:
    """An "index" that is a count starts near zero, and seldom repeats."""
    is_count = (np.abs(glance.x.min(axis=0)) < glance.levels) & (5 * glance.levels > len(glance.x))
    is_index = glance.headed(INDEX) & is_count
    return glance.is_whole & (glance.headed(CATEGORY) | is_index) | glance.headed(FACT)


Rules = dict[str, Callable[[Glance], Bools]]
CERTAIN: Rules = {
    "it numbers the rows": _numbers_rows,
    "it runs the same way for everyone": _is_same_for_everyone,
    "it is headed as a number or a clock": _is_headed_as_a_number,
}
DOUBTFUL: Rules = {
    HARDLY_VARIES: _is_steady,
    "follows the order of the rows": _follows_rows,
    "runs one way within nearly every person": _runs_one_way,
    "gives each person a range of their own": _keeps_people_apart,
    "is headed as a label, a date, an age or a mask": _is_headed_as_a_label,
}


def measurements(data: Samples, source: Source, choices: Choices) -> Samples:
    """The samples less the columns that are ignored or cannot be measurements. Doubt is an error."""
    where, known = source.table.path, list(source.data.columns) or source.table.names
    kept = {known[j] for j in all_matching(known, choices.keep)}
    ignored = all_matching(list(source.data.columns), choices.ignore)
    data = _without(data, dict.fromkeys(ignored, AS_ASKED))
    with np.errstate(all="ignore"):  # `measure` will name any value that is not finite.
        glance = Glance.at(data, judged=set(known) - kept)
        certain = glance.reasons(CERTAIN)
        data = _without(data, certain)
        if data.session is None and (name := _unnamed_sessions(data, glance)):
            raise _doubt(where, {name: AS_SESSIONS}, True, name in data.columns)
        doubts = glance.without(certain).reasons(DOUBTFUL)
    named = {data.columns[j]: reason for j, reason in doubts.items()}
    named |= {name: BESIDE for name in _beside_the_features(data, set(known)) if name not in kept}
    if named:
        could_group = len(named) == 1 and {HARDLY_VARIES, BESIDE}.isdisjoint(named.values())
        raise _doubt(where, named, could_group and data.session is None, True)
    features = set(data.columns) - {name for name in kept if is_headed(KEY, name)}
    return replace(data, keys={n: keys for n, keys in data.keys.items() if n not in features})


def _beside_the_features(data: Samples, headings: set[str]) -> list[str]:
    """All but the longest vector, or the vectors if the single numbers are more."""
    vectors = ["" if name in headings else name.rpartition("[")[0] for name in data.columns]
    longest = max(dict.fromkeys(vectors), key=vectors.count, default="")
    return [vector or name for vector, name in zip(vectors, data.columns) if vector != longest]


def _unnamed_sessions(data: Samples, glance: Glance) -> str | None:
    """A column that acts as the sessions, of those that are unmeasured or that repeat unusually."""
    unused = {name for name in data.keys if data.left_out.get(name) not in (AS_ASKED, GROUPS)}
    spare = {name: data.keys[name][glance.rows] for name in sorted(unused - {*glance.names})}
    odd = glance.reasons({AS_SESSIONS: _could_number_sessions})
    places = [j for j, name in enumerate(glance.names) if j in odd or name in data.left_out]
    spare |= {glance.names[j]: glance.x[:, j] for j in places}
    x = glance.without(places).x
    z = split_by_person(np.nan_to_num(x[:, :: x.shape[1] // FEATURES_READ + 1]), glance.person)[1]
    z = np.nan_to_num(z / median_and_spread(z)[1]).clip(-CLEARLY, CLEARLY)
    found = (n for n in spare if _groups_alike(spare[n], z, glance.person, n in data.columns))
    return next(found, None)


def _could_number_sessions(glance: Glance) -> Bools:
    variety = glance.by_person.rank("dense").mean()
    return _few(variety < REPETITIVE * np.median(variety)) | _few(glance.x[0] > EARLIEST_DATE)


def _groups_alike(labels: Any, z: Floats, person: Ints, may_be_measured: bool) -> bool:
    """Whether a person's rows that share a label are more alike than their others."""
    if may_be_measured:  # It may simply rise with the other features, so that part is taken out.
        own = split_by_person(labels[:, None], person)[1]
        z = z - own @ (own.T @ z) / np.sum(own**2)
    group = groups_within(person, as_sessions(labels))
    rows, groups = np.bincount(person), np.bincount(person[firsts_of(group)])
    inside = np.bincount(person, np.sum(split_by_person(z, group)[1] ** 2, axis=1))
    total = np.bincount(person, np.sum(z**2, axis=1))
    shared = 1 - (inside / (rows - groups)) / (total / (rows - 1))
    shared = shared[(groups > 1) & (groups < rows) & (total > 0)]
    least = MEASURED_SHARE if may_be_measured else SESSION_SHARE
    is_enough = len(shared) >= FEWEST_PEOPLE
    return is_enough and shared.mean() > max(least, CLEARLY * shared.std() / len(shared) ** 0.5)


def _doubt(where: Any, reasons: dict[str, str], as_session: bool, as_feature: bool) -> ValueError:
    """The error for columns whose role is in doubt, with the options that would settle it."""
    faults = "; ".join(f"column {name!r} {reason}" for name, reason in reasons.items())
    words = shlex.join(reasons)
    return ValueError(
        f"{where}: {faults}. "
        + f"If it names the sessions, give --session {words}. " * as_session
        + f"If it is a measurement, give --keep {words}. " * as_feature
        + f"To leave it out, give --ignore {words}. In Python, give those to read_samples."
    )


def _without(data: Samples, reasons: dict[int, str]) -> Samples:
    """The samples less these columns, each with its reason."""
    left_out = data.left_out | {data.columns[j]: reasons[j] for j in sorted(reasons)}
    kept = [j for j in range(len(data.columns)) if j not in reasons]
    if reasons and not kept:
        raise ValueError(f"No column of measurements is left, without {left_out}. See --keep.")
    return replace(with_columns(data, kept), left_out=left_out)


def with_columns(data: Samples, kept: list[int]) -> Samples:
    """The samples with only these features, in this order. They must then fit in memory."""
    if kept == list(range(len(data.columns))):
        return data
    columns = tuple(data.columns[j] for j in kept)
    return replace(data, x=np.asarray(data.x)[:, kept], columns=columns)
