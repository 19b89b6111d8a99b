"""Which columns of a table of trials hold the score, the label, the two people and the keys."""

import re

import numpy as np

from bioinfo.core._messages import listed
from bioinfo.core._types import Floats
from bioinfo.files._cells import Column, Table
from bioinfo.files._names import SCORE, is_count, is_position, is_unnamed, plain, which

GLANCE = 100  # Rows, or distinct words. Enough to judge a column without a pass over a million.
FEWEST_COUNTED = 4  # Rows. Fewer could go 1, 2, 3 by chance.
NEIGHBOURS = 10  # Scores. A threshold leaves a gap as wide as these span under once in 1,000 times.
# The genuine word, then the impostor's. A column takes the first pair of which it has both.
LABEL_WORDS = (
    ("target", "nontarget"),
    ("genuine", "impostor"),
    ("genuine", "imposter"),
    ("mated", "nonmated"),
    ("bonafide", "spoof"),
)
# Without headings, by the number of columns: "one other score", and Bob's
# "claimed real probe score" and "claimed model real probe score".
IDENTITIES_BY_WIDTH = {3: (0, 1), 4: (0, 1), 5: (0, 2)}

_OPPOSITE = re.compile("(is)?(impost[eo]r|nontarget|nonmated|spoof|fake|different)")
_TRUTH = re.compile(
    f".*label|key|(ground)?truth|actual|y(true)?|(is)?(target|genuine|mated|same)|{_OPPOSITE.pattern}"
)
_DECISION = re.compile(".*(pred|decision|accept).*")
_SIDE = "([12ab]|probe|(bio)?ref(erence)?|enroll?(ment|ed)?|test|gallery|query|left|right)"
_CLAIM = "(claimed|real|true|actual)"
_PERSON = "(person|subject|user|speaker|spk|identity|client)(id|name)?"
# In order, so that Bob's "probe_subject_id" comes before a sample's "probe_id".
_IDENTITIES = (
    re.compile(f"({_SIDE}|{_CLAIM})?{_PERSON}{_SIDE}?|{_CLAIM}(id|name)?"),
    re.compile(f"{_SIDE}(id|name)?|(id|name){_SIDE}"),
)
# VoxCeleb's "person/video/1.wav". It takes an ending or a second folder, as "2019/17" is no path.
PATH = re.compile(r"([^/\\]+)[/\\].*(?:[/\\].+|\.[A-Za-z]\w*)")


def data_columns(table: Table) -> list[Column]:
    """All columns but the empty ones, an index, and a first that only counts the rows."""
    first, *others = table.columns
    counts = len(first.cells) >= FEWEST_COUNTED and is_count(first.cells.iloc[:GLANCE])
    columns = others if others and counts and not first.is_headed(SCORE) else table.columns
    return [c for c in columns if c.cells.iloc[:GLANCE].notna().any() and not is_unnamed(c.name)]


def verdicts(column: Column) -> Floats:
    """A column read as labels: 1 for genuine, 0 for impostor, and NaN for any other cell."""
    if column.is_numeric:
        values, meanings = column.numbers, [0, 1] if column.is_headed(_OPPOSITE) else [1, 0]
        return np.select([values == 1, values == (0 if 0 in values else -1)], meanings, np.nan)
    words = {cell: plain(cell) for cell in column.text.unique()[:GLANCE]}
    pair = max(LABEL_WORDS, key=lambda pair: len({*pair} & {*words.values()}))
    kinds = {cell: word == pair[0] for cell, word in words.items() if word in pair}
    return column.text.map(kinds).to_numpy(float)


def find_label(table: Table) -> Column | None:
    """The column that says which trials are genuine, if there is one."""
    found = _possible_labels(table)
    found = [c for c in found if c.is_headed(_TRUTH)] or found
    option = "--label COLUMN, or --identities COLUMN COLUMN"
    return _only(found, "label", option) if found else None


def find_score(table: Table, wanted: str | int | None, taken: list[Column | None]) -> Column:
    """The column of scores. It is never one that could be a label."""
    found = _possible_scores(table, taken) if wanted is None else [table.named(wanted)]
    if not found:
        raise ValueError(
            f"{table.path} holds no scores: none of {listed(table.names)} has numbers other than "
            "labels. If the scores are in another file, give both. Otherwise add --score COLUMN."
        )
    if found[0] in taken:
        raise ValueError(f"{table.path}: column {wanted!r} cannot also be the score.")
    return _only(found, "score", "--score COLUMN, or give the scores as a second file")


def find_identities(table: Table, taken: list[Column | None]) -> list[Column]:
    """Two columns that may name the people, or none."""
    free = [c for c in data_columns(table) if c not in taken]
    if not _has_headings(table) and (places := IDENTITIES_BY_WIDTH.get(len(free) + 1)):
        return [free[place] for place in places]
    paths = [c for c in free if PATH.fullmatch(str(c.cells.iloc[0]))]
    return _headed_identities(table) or (paths if len(paths) == 2 else [])


def find_keys(score: Column, label: Column) -> tuple[list[Column], list[Column]]:
    """The columns that name a trial in each file: by heading, else by order, else by content."""
    ours, theirs = ([c for c in each.table.columns if c is not each] for each in (score, label))
    headings = {plain(c.name): c for c in theirs if not is_unnamed(c.name)}
    shared = [c for c in ours if plain(c.name) in headings]
    if shared and _has_headings(score.table):
        return shared, [headings[plain(c.name)] for c in shared]
    # A count of the rows is the key only where there is no other.
    ours = [c for c in data_columns(score.table) if c in ours] or ours
    theirs = [c for c in data_columns(label.table) if c in theirs] or theirs
    if len(theirs) > len(ours):  # ASVspoof's lists also give the speaker and the attack.
        theirs = [c for c in theirs if c.cells.isin([own.cells.iloc[0] for own in ours]).any()]
    if not ours or len(ours) != len(theirs):
        raise ValueError(
            f"{label.table.path} has labels and {score.table.path} has none, but no columns name the "
            "same trials in both. Give them the same headings, or put both in one table."
        )
    return ours, theirs


def may_be_decision(label: Column, score: Column) -> bool:
    """Whether a threshold on a score gives the label, and its own column does not vouch for it.

    Words such as "target" do, and so does a clear gap between the classes under a heading that
    means the truth. Neither is enough where another column could be the label.
    """
    kinds, is_alone = verdicts(label), _possible_labels(label.table) == [label]
    if is_alone and not label.is_numeric:
        return False
    if "threshold" in map(plain, label.table.names) and not label.is_headed(_TRUTH):
        return True  # It may differ from row to row.
    rivals = [c for c in _possible_scores(label.table, [label, score]) if not c.could_name]
    for column in [score, *rivals]:
        classes = (np.unique(column.numbers[kinds == kind]) for kind in (0, 1))
        low, high = sorted(classes, key=lambda each: (each[0], each[-1]))
        span = max(np.ptp(low[-NEIGHBOURS:]), np.ptp(high[:NEIGHBOURS]))
        is_clear = high[0] - low[-1] > span and label.is_headed(_TRUTH)
        if high[0] >= low[-1] and not (is_clear and is_alone):  # Rounding ties them at a threshold.
            return True
    return False


def _possible_labels(table: Table) -> list[Column]:
    columns, people = data_columns(table), _headed_identities(table)
    free = [c for c in columns if c not in people and not c.is_headed(_DECISION)]
    return [c for c in free if len(columns) > 1 and _holds_labels(c)]


def _holds_labels(column: Column) -> bool:
    found = verdicts(column)
    # A stray cell in a column of labels is a fault to report. Among bare numbers, it is a score.
    has_strays = np.isnan(found[column.cells.notna()]).any()
    is_score = has_strays and column.is_numeric and not column.is_headed(_TRUTH)
    return 0 in found and 1 in found and not (is_score or column.is_headed(SCORE))


def _possible_scores(table: Table, taken: list[Column | None]) -> list[Column]:
    columns = data_columns(table)
    free = [c for c in columns if c not in [*taken, *_headed_identities(table)]]
    if headed := [c for c in free if c.is_headed(SCORE)]:
        return headed
    if len(columns) > 1:
        free = [c for c in free if not (c.is_headed(_TRUTH) or _holds_labels(c))]
    found = [c for c in free if c.is_numeric]
    if not found or _has_headings(table):
        return found
    # Whole numbers may be names, unless they stand last, where the toolkits put the score.
    follows_names = found[-1] is columns[-1] and len(free) in IDENTITIES_BY_WIDTH
    is_last = follows_names or found == free[-1:]
    return [c for c in found if not c.could_name] or (found[-1:] if is_last else free)


def _headed_identities(table: Table) -> list[Column]:
    pairs = ([c for c in table.columns if c.is_headed(pattern)] for pattern in _IDENTITIES)
    return next((pair for pair in pairs if len(pair) == 2 and _has_headings(table)), [])


def _only(columns: list[Column], role: str, option: str) -> Column:
    if len(columns) > 1:
        raise which(columns, role, f"Add {option}.")
    return columns[0]


def _has_headings(table: Table) -> bool:
    """Whether the headings say anything, which pandas' 0, 1, 2 do not."""
    return not all(is_position(name) or is_unnamed(name) for name in table.names)
