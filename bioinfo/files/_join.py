"""Joining rows by their keys: for labels, altered copies, comparisons and scores alike.

A wrong pairing looks like useless features, or like a perfect anonymiser. So rows are joined by
name wherever both sides have one, and are taken in order only where they have none.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bioinfo.core._messages import listed
from bioinfo.core._types import Ints
from bioinfo.files._names import KEY, is_count, is_headed, is_position, is_unnamed, is_whole, plain

Keys = Mapping[str, Any]  # Columns that may name the rows, by their headings.

DISTINCT_SHARE = 0.9  # Of a column that names rows. A few repeats are a fault, to be named.
MANY_LABELS = 10  # Two columns that hold so many, each as often, do not do so by chance.
MOST_KEYS_NAMED = 5
BARE = re.compile(r"(unnamed|labels)?(\d+|index)")  # What a column without a heading is called.
LEADING_ZEROS = r"^0+(?=\d+$)"
_ENDINGS = r"(\.[A-Za-z]\w{1,3})+$"
# What to strip from a file's name until both sides agree: nothing, its ending, and then its folders.
FORMS = (
    r"^$",
    _ENDINGS,
    rf"^.*[/\\](?=.*[/\\].*[/\\])|{_ENDINGS}",
    rf"^.*[/\\](?=.*[/\\])|{_ENDINGS}",
    rf"^.*[/\\]|{_ENDINGS}",
)


class Join(NamedTuple):
    """The place of each of our rows among theirs, and the columns on each side that gave it."""

    places: Ints
    ours: Sequence[str]
    theirs: Sequence[str]


def join(ours: Keys, theirs: Keys, where: Any, *, is_copy: bool = False) -> Join | None:
    """Join by the keys that both sides share; or give None, if the rows can only go in order.

    `where` names their side in errors. If theirs `is_copy` of ours, its index came from ours.
    """
    own, their = ({name: as_text(keys) for name, keys in side.items()} for side in (ours, theirs))
    pairs = [pair for a in own for b in their if (pair := _agreeing(a, b, own[a], their[b]))]
    pairs.sort(key=lambda pair: -pair.share)
    # An index may have been counted afresh, so it is the last resort.
    named = [*filterfalse(_has_index, pairs)]
    single = [[pair] for pair in named if names_rows(pair.own)]
    indices = [[pair] for pair in pairs if _has_index(pair)]
    together, with_indices = ([p for p in each if p.shares_heading] for each in (named, pairs))
    for chosen in filter(None, (*single, together, *indices, with_indices)):
        our_names, their_names, our_keys, their_keys, *_ = zip(*chosen)
        is_afresh = (_is_afresh(pair, where, is_copy) for pair in filter(_has_index, chosen))
        if names_rows(_combined(their_keys)) and not any(is_afresh):
            return Join(places(our_keys, their_keys, where), our_names, their_names)
    for name, keys in own.items():
        _refuse_other_order(name, keys, their, where)
    return None


def places(ours: Sequence[Any], theirs: Sequence[Any], where: Any) -> Ints:
    """The place among their rows of each of ours, where these columns together name a row."""
    own, their = _combined(ours), _combined(theirs)
    if not their.is_unique:
        raise ValueError(
            f"{where} names these rows more than once: {_some(their[their.duplicated()])}. Rows "
            "are joined by those names, so each must stand once."
        )
    found = their.get_indexer(own)
    if len(missing := own[found < 0]):
        raise ValueError(
            f"{where} has no row for {len(missing):,} of the {len(own):,}: "
            f"{_some(missing)}. Its rows are named like {_some(their[:1])}. Give every row "
            "the same name on both sides."
        )
    return found


def as_text(labels: Any) -> pd.Series:
    """Labels in one form, since a table's "7" is an array's 7 or 7.0."""
    codes, distinct = pd.factorize(np.asarray(labels), use_na_sentinel=False)
    if distinct.dtype.kind == "f" and is_whole(distinct):
        distinct = distinct.astype(np.int64)
    text = np.array([str(label).strip() for label in distinct.tolist()], object)
    return pd.Series(text[codes], dtype=object)


def names_rows(values: Any) -> bool:
    """Whether values hardly repeat."""
    return len(values.unique()) >= DISTINCT_SHARE * len(values)


class _Pair(NamedTuple):
    """A column of each side, in the form in which they agree most."""

    ours: str
    theirs: str
    own: pd.Series
    their: pd.Series
    shares_heading: bool
    share: float
    """Of our rows, whose value stands among theirs."""


def _agreeing(ours: str, theirs: str, own: pd.Series, their: pd.Series) -> _Pair | None:
    """The two columns as a pair, if they hold the same names or their headings say that they must."""
    shares_heading = plain(ours) == plain(theirs) and not is_position(ours)
    best = _Pair(ours, theirs, own, their, shares_heading, own.isin(their).mean())
    if not (names_rows(own) and names_rows(their)):
        return best if shares_heading and best.share > 0.5 else None
    for form in FORMS:
        if best.share < 1:
            a, b = (keys.str.replace(form, "", regex=True) for keys in (own, their))
            a, b = (keys.str.replace(LEADING_ZEROS, "", regex=True) for keys in (a, b))
            if (share := a.isin(b).mean()) > best.share and names_rows(a):
                best = best._replace(own=a, their=b, share=share)
    is_text, is_their_text = (not is_position(keys.iloc[0]) for keys in (own, their))
    are_keys = all(is_headed(KEY, n) or (is_text and is_headed(BARE, n)) for n in (ours, theirs))
    must_agree = are_keys or (shares_heading and own.iloc[0][:1].isalpha())
    return best if best.share > 0.5 or (must_agree and is_text == is_their_text) else None


def _has_index(pair: _Pair) -> bool:
    """Whether either is no more than a count of the rows, or was one."""
    is_bare = any(is_unnamed(name) or name == "index" for name in (pair.ours, pair.theirs))
    has_count = is_bare or is_count(pair.own) or is_count(pair.their)
    is_named = pair.shares_heading and is_headed(KEY, pair.ours)
    return has_count and is_position(pair.own.iloc[0]) and not is_named


def _is_afresh(pair: _Pair, where: Any, is_copy: bool) -> bool:
    """Whether an index was counted afresh, and so names nothing. Beside a shuffled one, it may be."""
    is_ours_plain, is_theirs_plain = is_count(pair.own), is_count(pair.their)
    if (is_ours_plain or is_theirs_plain) and (pair.share < 1 or is_ours_plain == is_theirs_plain):
        return True
    if (is_theirs_plain and len(pair.their) == len(pair.own)) or (is_ours_plain and not is_copy):
        raise ValueError(
            f"{where} and the samples number their rows in different orders. If those numbers join "
            "them, sort both by their index. If the rows already match in order, drop the index, as "
            "with .reset_index(drop=True) or to_csv(index=False)."
        )
    return False


def _refuse_other_order(name: str, own: pd.Series, their: Keys, where: Any) -> None:
    """Rows cannot go in order if a column of theirs holds our labels in another order."""
    counts = own.value_counts().to_dict()
    rivals = [b for b in their if len(counts) >= MANY_LABELS or plain(b) == plain(name)]
    twins = [b for b in rivals if their[b].value_counts().to_dict() == counts]
    if twins and not any(own.equals(their[b]) for b in twins):
        raise ValueError(
            f"{where} has its rows in another order, as its {twins[0]!r} shows. List the "
            "samples in the same order, or give both sides a column that names each sample."
        )


def _combined(columns: Sequence[Any]) -> pd.Index:
    return pd.MultiIndex.from_arrays(columns) if len(columns) > 1 else pd.Index(columns[0])


def _some(keys: pd.Index) -> str:
    names = (" ".join(map(str, key)) if isinstance(key, tuple) else key for key in keys.unique())
    return listed(names, MOST_KEYS_NAMED)
