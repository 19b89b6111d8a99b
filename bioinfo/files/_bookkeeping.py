"""Columns that may keep the books, such as counters, clocks and ages. They would pass for identity.

Only what cannot be a measurement is left out. Where a column may be either, the reading stops.
Columns are judged by a glance, `x`: the rows of some people, indexed by their places in the file.
`people` holds the same rows, grouped by person.
"""

import re
import shlex
from collections.abc import Callable, Collection
from dataclasses import replace
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd
from pandas import DataFrame
from pandas.api.typing import DataFrameGroupBy

from bioinfo.core._labels import as_groups
from bioinfo.core._rows import Rows
from bioinfo.core._types import Bools, Floats, Ints
from bioinfo.core.samples import Samples
from bioinfo.core.scatter import median_and_spread, split_by_person
from bioinfo.files._names import COUNTER, KEY, SESSION, all_matching, is_headed
from bioinfo.files._roles import as_sessions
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
FACT = re.compile(
    "(visit|study|test|capture|recording|birth)?(day|date|week|year)(no|nr|num)?|age(years|at.*)?|"
    f"(label|class|video|clip|recording|batch)(no|nr|num)?|{SESSION.pattern}|{MASK.pattern}"
)
AS_SESSIONS = "groups a person's rows into sets that are alike, as sessions do"
HARDLY_VARIES = "hardly varies within a person"
BESIDE = "may only describe the samples, since there are more features beside it"

Signs = dict[str, Bools]  # For each reason, the columns to which it applies.


@np.errstate(all="ignore")  # `measure` will name any value that is not finite.
def measurements(data: Samples, source: Source, choices: Choices) -> Samples:
    """The samples less the columns that are ignored or cannot be measurements. Doubt is an error."""
    where, known = source.table.path, source.data.columns or source.table.names
    kept = {known[j] for j in all_matching(known, choices.keep)}
    ignored = all_matching(source.data.columns, choices.ignore)
    data = _without(data, dict.fromkeys(ignored, AS_ASKED))
    data, doubts = _examined(data, set(known) - kept, where)
    doubts |= {name: BESIDE for name in _beside_the_features(data, set(known)) if name not in kept}
    if doubts:
        could_group = len(doubts) == 1 and {HARDLY_VARIES, BESIDE}.isdisjoint(doubts.values())
        raise _doubt(where, doubts, could_group and data.session is None, True)
    features = set(data.columns) - {name for name in kept if is_headed(KEY, name)}
    return replace(data, keys={n: keys for n, keys in data.keys.items() if n not in features})


def _examined(data: Samples, judged: set[str], where: Any) -> tuple[Samples, dict[str, str]]:
    """The samples less what cannot be a measurement, and the doubts on the rest of `judged`."""
    x, person = _glance(data)
    has_several = np.bincount(person) > 1
    is_used = has_several[person] & (has_several.sum() >= FEWEST_PEOPLE)

    def reasons(signs_in: Callable[..., Signs], x: DataFrame) -> dict[int, str]:
        """The first that applies to each column. One that never varies cannot matter."""
        if judged.isdisjoint(x) or len(x) < FEWEST_PEOPLE:
            return {}
        signs = signs_in(x, x[is_used].groupby(person[is_used]))
        matters = x.columns.isin(judged) & (x.min() < x.max())
        first = np.select([matters & applies for applies in signs.values()], [*signs], "")
        return {j: str(why) for j, why in enumerate(first) if why}

    certain = reasons(_certain, x)
    data = _without(data, certain)
    if data.session is None:
        for name in _unnamed_sessions(data, x, person, certain | reasons(_like_sessions, x)):
            raise _doubt(where, {name: AS_SESSIONS}, True, name in data.columns)
    doubts = reasons(_doubtful, x.iloc[:, _others(x, certain)])
    return data, {data.columns[j]: why for j, why in doubts.items()}


def _glance(data: Samples) -> tuple[DataFrame, Ints]:
    """Some rows, and their people from 0. People are drawn at random, first those with repeats."""
    source = Rows.of(data)
    size = max(GLANCE_NUMBERS // source.width, FEWEST_ROWS)
    person = source.numbers if data.person is None else as_groups(data.person, len(source)).index
    counts = np.bincount(person)
    turn = pd.Series((np.random.default_rng(0).random(len(counts)) + (counts == 1))[person])
    turn = turn.groupby(person).head(size // PEOPLE_IN_A_GLANCE)
    turn = turn.nsmallest(size, keep="all").sort_index()
    x = DataFrame(source.read_at(turn.index), turn.index, source.names)
    return x, pd.factorize(turn)[0]


def _certain(x: DataFrame, people: DataFrameGroupBy) -> Signs:
    """The signs that a column is no measurement. A heading needs values that bear it out."""
    lowest, is_whole, is_key = x.min(), _is_whole(x), _levels(x) == len(x)
    fills_a_range = is_whole & is_key & (x.max() - lowest <= x.index[-1])
    is_count = _headed(x, COUNTER) & ((lowest <= 1) | is_key)
    is_index = _headed(x, INDEX) & is_key & lowest.between(0, len(x) - 1)
    is_number = is_whole & (x.columns.str.fullmatch(NAME) | is_count | is_index)
    is_clock = _headed(x, CLOCK) & (lowest > EARLIEST_DATE)
    return {
        "it numbers the rows": _few(_rises_evenly(x) | fills_a_range),
        "it runs the same way for everyone": _few(_is_same_for_everyone(people)),
        "it is headed as a number or a clock": is_number | is_clock,
    }


def _doubtful(x: DataFrame, people: DataFrameGroupBy) -> Signs:
    """The signs that bookkeeping shows, but that a measurement may show too."""
    low, high, levels = people.min(), people.max(), _levels(x)
    correlation = np.dot(x.index, x - x.mean()) / len(x) / x.std(ddof=0) / np.std(x.index)
    is_apart = np.sort(high, axis=0)[:-1] <= np.sort(low, axis=0)[1:]
    apart = is_apart.sum(axis=0) / len(is_apart) * (levels > len(low))
    # An "index" that is a count starts near zero, and seldom repeats.
    is_count = _is_whole(x) & (x.min().abs() < levels) & (5 * levels > len(x))
    is_fact = _headed(x, FACT) | (_headed(x, INDEX) & is_count)
    return {
        HARDLY_VARIES: _is_steady(x, low, high, levels <= 3),
        "follows the order of the rows": _few(abs(correlation) > IN_ORDER),
        "runs one way within nearly every person": _few(_runs_one_way(people)),
        "gives each person a range of their own": _far_above_the_rest(apart, NEARLY_ALL),
        "is headed as a label, a date, an age or a mask": is_fact,
    }


def _like_sessions(x: DataFrame, people: DataFrameGroupBy) -> Signs:
    """A column that repeats unusually, or holds dates, is worth testing as the sessions."""
    variety = people.rank("dense").mean()
    repeats = variety < REPETITIVE * np.median(variety)
    return {AS_SESSIONS: _few(repeats) | _few(x.iloc[0] > EARLIEST_DATE)}


def _few(applies: Bools) -> Bools:
    """The columns to which a sign applies, if that sets them apart from the rest."""
    return applies & (applies.sum() < min(PANEL, len(applies)))


def _far_above_the_rest(share: Floats, limit: float) -> Bools:
    return _few(share > limit / 2) & (share > limit)


def _levels(x: DataFrame) -> Ints:
    """Each column's number of distinct values. pandas' own count is slow on a wide table."""
    return 1 + np.sum(np.diff(np.sort(x.T)) > 0, axis=1)


def _is_whole(x: DataFrame) -> Bools:
    return ~(x % 1).any()


def _headed(x: DataFrame, pattern: re.Pattern[str]) -> Bools:
    return np.array([is_headed(pattern, name) for name in x])


def _rises_evenly(x: DataFrame) -> Bools:
    steps = np.diff(x.T) / np.diff(x.index)
    usual = np.median(steps, axis=1, keepdims=True)
    return np.mean(np.isclose(steps, usual, atol=0) & (steps != 0), axis=1) >= NEARLY_ALL


def _is_same_for_everyone(people: DataFrameGroupBy) -> Bools:
    """Everyone has the same few values, or counts their own rows from the same start."""
    low, high = people.min(), people.max()
    is_alike = (high.std() == 0) & (people.sum().std() == 0) & (high > low).any()
    is_count = (high - low == people.count() - 1).all()
    return (low.std() == 0) & (is_alike | is_count)


def _is_steady(x: DataFrame, low: DataFrame, high: DataFrame, is_digit: Bools) -> Bools:
    """People who only ever hold a sparse column's usual value say nothing either way."""
    usual = np.sort(x, axis=0)[len(x) // 2]
    stays, varies = (low == high) & (low != usual), low < high
    share = stays.sum() / (stays | varies).sum().clip(FEWEST_PEOPLE / 2)
    share *= ~is_digit | _few(is_digit)
    is_fact = (share > NEARLY_ALL) & (np.mean(varies) > VARYING)
    return _far_above_the_rest(share, STEADY) | is_fact


def _runs_one_way(people: DataFrameGroupBy) -> Bools:
    steps = people.diff()
    up, down = (steps > 0).sum(), (steps < 0).sum()
    return (np.maximum(up, down) >= NEARLY_ALL * (up + down)) & (up + down >= FEWEST_STEPS)


def _beside_the_features(data: Samples, headings: set[str]) -> list[str]:
    """All but the longest vector, or the vectors if the single numbers are more."""
    vectors = ["" if name in headings else name.rpartition("[")[0] for name in data.columns]
    longest = mode(vectors or [""])
    return [vector or name for vector, name in zip(vectors, data.columns) if vector != longest]


def _unnamed_sessions(data: Samples, x: DataFrame, person: Ints, odd: Collection[int]) -> list[str]:
    """The columns that act as the sessions, of those that are unmeasured or at `odd` places."""
    unused = {name for name in data.keys if data.left_out.get(name) not in (AS_ASKED, GROUPS)}
    spare = {name: data.keys[name][x.index] for name in sorted(unused - {*x})}
    spare |= {x.columns[j]: x.iloc[:, j].to_numpy() for j in odd}
    read = _others(x, odd)[:: x.shape[1] // FEATURES_READ + 1]
    z = split_by_person(np.nan_to_num(x.iloc[:, read]), person)[1]
    z = np.nan_to_num(z / median_and_spread(z)[1]).clip(-CLEARLY, CLEARLY)
    return [name for name in spare if _groups_alike(spare[name], z, person, name in data.columns)]


def _groups_alike(labels: Any, z: Floats, person: Ints, may_be_measured: bool) -> bool:
    """Whether a person's rows that share a label are more alike than their others."""
    if may_be_measured:  # It may simply rise with the other features, so that part is taken out.
        own = split_by_person(labels[:, None], person)[1]
        z = z - own @ (own.T @ z) / np.sum(own**2)
    sessions = DataFrame(z).groupby([person, pd.factorize(as_sessions(labels))[0]])
    freedom = sessions.size() - 1
    squares = (sessions.var().sum(axis=1) * freedom).groupby(level=0)
    inside = squares.sum() / freedom.groupby(level=0).sum()
    total = DataFrame(z).groupby(person).var().sum(axis=1)
    shared = (1 - inside / total)[squares.size() > 1]
    least = MEASURED_SHARE if may_be_measured else SESSION_SHARE
    by_chance = CLEARLY * shared.sem(ddof=0)
    return shared.count() >= FEWEST_PEOPLE and shared.mean() > max(least, by_chance)


def _others(names: Collection[str], places: Collection[int]) -> list[int]:
    """The places of the columns that are not at these."""
    return [j for j, _ in enumerate(names) if j not in places]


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
    kept = _others(data.columns, reasons)
    if reasons and not kept:
        raise ValueError(f"No column of measurements is left, without {left_out}. See --keep.")
    return replace(with_columns(data, kept), left_out=left_out)


def with_columns(data: Samples, kept: list[int]) -> Samples:
    """The samples with only these features, in this order. They must then fit in memory."""
    if kept == list(range(len(data.columns))):
        return data
    columns = tuple(data.columns[j] for j in kept)
    return replace(data, x=np.asarray(data.x)[:, kept], columns=columns)
