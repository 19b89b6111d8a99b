"""Joining rows by their keys: for labels, altered copies, comparisons and scores alike.

A wrong pairing looks like useless features, or like a perfect anonymiser. So rows are joined by
name wherever both sides have one, and are taken in order only where they have none.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bioinfo.core._messages import listed
from bioinfo.core._types import Ints
from bioinfo.files._names import KEY, is_count, is_headed, is_position, is_unnamed, plain

Keys = Mapping[str, Any]  # Columns that may name the rows, by their headings.

DISTINCT_SHARE = 0.9  # Of a column that names rows. A few repeats are a fault, to be named.
MANY_LABELS = 10  # Two columns that hold so many, each as often, do not do so by chance.
MOST_KEYS_NAMED = 5
BARE = re.compile(r"(unnamed|labels)?(\d+|index)")  # What a column without a heading is called.
_ENDINGS = r"(\.[A-Za-z]\w{1,3})+$"
_ZEROS = rf"(?<![^/\\])0+(?=\d+($|{_ENDINGS}))"  # Those that lead a name which is a number.
# What to strip from a file's name until both sides agree: zeros, its ending, and then its folders.
FORMS = (
    _ZEROS,
    f"{_ZEROS}|{_ENDINGS}",
    rf"^.*[/\\](?=.*[/\\].*[/\\])|{_ZEROS}|{_ENDINGS}",
    rf"^.*[/\\](?=.*[/\\])|{_ZEROS}|{_ENDINGS}",
    rf"^.*[/\\]|{_ZEROS}|{_ENDINGS}",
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
    if not (ours and theirs):  # Turning millions of labels into text would be in vain.
        return None
    own, their = ([as_text(side[name]).rename(name) for name in side] for side in (ours, theirs))
    pairs = [pair for a in own for b in their if (pair := _agreeing(a, b))]
    for chosen in filter(None, _candidates(pairs)):
        our_keys, their_keys, *_ = zip(*chosen)
        is_afresh = (_is_afresh(pair, where, is_copy) for pair in chosen if pair.is_index)
        if names_rows(_combined(their_keys)) and not any(is_afresh):
            headings = ([keys.name for keys in side] for side in (our_keys, their_keys))
            return Join(places(our_keys, their_keys, where), *headings)
    for keys in own:
        _refuse_other_order(keys, their, where)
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
    text = np.array([str(label).strip().removesuffix(".0") for label in distinct.tolist()], object)
    return pd.Series(text[codes], dtype=object)


def names_rows(values: Any) -> bool:
    """Whether values hardly repeat."""
    return len(values.unique()) >= DISTINCT_SHARE * len(values)


class _Pair(NamedTuple):
    """A column of each side, named by its heading."""

    own: pd.Series
    their: pd.Series
    share: float
    """Of our rows, whose value stands among theirs."""

    @property
    def shares_heading(self) -> bool:
        return plain(self.own.name) == plain(self.their.name) and not is_position(self.own.name)

    @property
    def is_index(self) -> bool:
        """Whether either is no more than a count of the rows, or was one."""
        is_named = self.shares_heading and is_headed(KEY, self.own.name)
        counts = (is_unnamed(k.name) or k.name == "index" or is_count(k) for k in self[:2])
        return not is_named and is_position(self.own[0]) and any(counts)


def _agreeing(own: pd.Series, their: pd.Series) -> _Pair | None:
    """Two columns in the form in which they agree most, if they do or their headings say they must."""
    best = _Pair(own, their, own.isin(their).mean())
    if not (names_rows(own) and names_rows(their)):
        return best if best.shares_heading and best.share > 0.5 else None
    for form in FORMS:
        if best.share < 1:
            a, b = (keys.str.replace(form, "", regex=True) for keys in (own, their))
            if (share := a.isin(b).mean()) > best.share and names_rows(a):
                best = _Pair(a, b, share)
    must_agree = (_is_key(own) and _is_key(their)) or (best.shares_heading and own[0][:1].isalpha())
    is_alike = is_position(own[0]) == is_position(their[0])
    return best if best.share > 0.5 or (must_agree and is_alike) else None


def _is_key(keys: pd.Series) -> bool:
    """Whether a column is headed as a key, or is text without a heading."""
    return is_headed(KEY, keys.name) or (is_headed(BARE, keys.name) and not is_position(keys[0]))


def _candidates(pairs: list[_Pair]) -> Iterator[list[_Pair]]:
    """The ways to join, best first. An index may have been counted afresh, so it comes last."""
    pairs.sort(key=lambda pair: -pair.share)
    named = [pair for pair in pairs if not pair.is_index]
    yield from ([pair] for pair in named if names_rows(pair.own))
    yield [pair for pair in named if pair.shares_heading]
    yield from ([pair] for pair in pairs if pair.is_index)
    yield [pair for pair in pairs if pair.shares_heading]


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


def _refuse_other_order(own: pd.Series, their: list[pd.Series], where: Any) -> None:
    """Rows cannot go in order if a column of theirs holds our labels in another order."""
    counts = own.value_counts().to_dict()
    rivals = [b for b in their if len(counts) >= MANY_LABELS or plain(b.name) == plain(own.name)]
    twins = [b for b in rivals if b.value_counts().to_dict() == counts]
    if twins and not any(map(own.equals, twins)):
        raise ValueError(
            f"{where} has its rows in another order, as its {twins[0].name!r} shows. List the "
            "samples in the same order, or give both sides a column that names each sample."
        )


def _combined(columns: Sequence[Any]) -> pd.Index:
    return pd.MultiIndex.from_arrays(columns) if len(columns) > 1 else pd.Index(columns[0])


def _some(keys: pd.Index) -> str:
    names = (" ".join(map(str, key)) if isinstance(key, tuple) else key for key in keys.unique())
    return listed(names, MOST_KEYS_NAMED)
