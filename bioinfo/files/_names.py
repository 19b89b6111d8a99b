"""The headings by which columns are known, and finding a column by its heading."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from bioinfo.core._messages import listed
from bioinfo.core._types import Floats

INDEX = "Unnamed: index"  # The heading of a DataFrame's index, unless it has its own.
_TAIL = r"(s|id|ids|no|nr|num|number|name|label|code|index)?"
PERSON = re.compile(
    "(person|people|subject|subj|user|speaker|spk|participant|identity|individual|client|writer|signer"
    "|patient)" + _TAIL
)
WEAK_PERSON = re.compile("(id|label|name|class|target|who)" + _TAIL)
# The whole heading must fit, so that "session_duration" and "sitting_height" stay measurements.
SESSION = re.compile(
    "(recording|rec|capture|acquisition|collection|study)?(session|sess|ses|sitting|visit)"
    f"({_TAIL}|n|nbr|numbers|idx|ind|indices|names|labels|key|uuid|date)"
)
SCORE = re.compile(r".*(score|similarity|distance)s?|sim|dist|llr")
COUNTER = re.compile("(idx|row|no|nr|rep|repeat|repetition|trial|sample|take|attempt)" + _TAIL)
KEY = re.compile(
    f".*(file|path|name|id|key|utt|utterance|image|sample|recording)s?|{COUNTER.pattern}"
)
# How R, pandas and people write that a label is missing. Letter case counts: Na and Nan are names.
NO_LABEL = ["", *re.split(" ", "- . ? NA N/A n/a #N/A #REF! #VALUE! <NA> NaN nan null NULL None")]


def plain(name: Any) -> str:
    """A name without letter case, spaces or separators."""
    return re.sub(r"[\s_.:#-]", "", str(name)).casefold()


def is_headed(pattern: re.Pattern[str], name: str) -> bool:
    """Whether a heading, or the last part of an array's path, fits a pattern."""
    return bool(pattern.fullmatch(plain(re.sub(r"^.*/|[()\[\]]", "", name))))


def names_labels(name: str) -> bool:
    """Whether a heading is one that people or sessions go by."""
    return any(is_headed(pattern, name) for pattern in (PERSON, WEAK_PERSON, SESSION))


def is_position(column: Any) -> bool:
    """Whether a column goes by its number."""
    return str(column).isdecimal()


def is_unnamed(name: str) -> bool:
    """Whether a column had no heading in a table that has them, as pandas' and R's indices do."""
    return name.startswith("Unnamed: ")


def matching_columns(names: Sequence[str], wanted: str | int) -> list[int]:
    """The columns that a name, a pattern such as "snp*" or a position from 0 stands for."""
    for form in () if isinstance(wanted, int) else (str, plain):
        if found := [j for j, name in enumerate(names) if form(name) == form(wanted)]:
            return found
    if "*" in str(wanted):
        return [j for j, name in enumerate(names) if fnmatchcase(plain(name), plain(wanted))]
    return [int(wanted)] if is_position(wanted) and int(wanted) < len(names) else []


def find_columns(names: list[str], wanted: str | int, where: Any) -> list[int]:
    """The same, where there must be one at least."""
    if found := matching_columns(names, wanted):
        return found
    raise ValueError(f"{where} has no column {wanted!r}. It has {listed(names) or 'none'}.")


def all_matching(names: Sequence[str], wanted: Iterable[str | int]) -> set[int]:
    """The columns that any of several names stands for."""
    wanted = set(wanted)
    exact = {j for j, name in enumerate(names) if name in wanted}  # They may be thousands.
    return exact | {j for each in wanted - set(names) for j in matching_columns(names, each)}


def is_count(values: Iterable[Any]) -> bool:
    """Whether values run 0, 1, 2, ... or 1, 2, 3, ..., as numbers or as text."""
    return any(all(v in (n, str(n)) for n, v in enumerate(values, first)) for first in (0, 1))


def which(columns: Sequence[Any], role: str, option: str) -> ValueError:
    """The error for columns of a table that could each have a role."""
    table, choices = columns[0].table, listed(column.name for column in columns)
    counting = " (columns count from 0)" * (not table.has_header)
    return ValueError(
        f"{table.path}: which is the {role}{counting}? It could be {choices}. {option}"
    )


def is_whole(values: Floats) -> bool:
    """Whether every value is an integer."""
    return bool(np.all(np.isfinite(values) & (values == values.round())))
