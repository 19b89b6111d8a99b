"""From whatever the caller gave to checked rows, in an order that only their values decide."""

import shlex
from dataclasses import replace
from typing import Any

import numpy as np

from bioinfo.core._checks import MOST_COLUMNS
from bioinfo.core._labelled import Labelled, rank_within
from bioinfo.core._labels import as_groups
from bioinfo.core._messages import column_name, not_finite
from bioinfo.core._rows import SMALL, Rows
from bioinfo.core._types import Floats, Ints
from bioinfo.core.samples import Samples
from bioinfo.estimate._repeats import without_copies
from bioinfo.images.descriptors import dct_features

FEWEST_PEOPLE = 10  # With fewer, the model's estimate can be half of the truth.
MOST_FEATURES = 4096  # The widest embeddings in common use. Time grows as the cube of this.
MOST_WIDE_ROWS = 10_000  # With more features than that.
FREQUENCIES = 100  # Of an image's cosine transform.
FIRST_ROWS, FIRST_IMAGES = 256, 16  # They show whether the features are a code.
MOST_CODE_LEVELS = 16  # A picture has more shades.
UNLIKE_NEIGHBOURS = 0.2  # A correlation. Neighbouring pixels of a picture have far more.
DIGIT_SHARE = 0.9  # Of a column's cells. A few wild rows must not hide a code.
DIGITS = 7  # Rows are sorted to this many decimals, since rounding error decides the rest.


def as_samples(x: Any, person: Any, session: Any, group: Any) -> Samples:
    """A DataFrame read as a file would be, or anything else as it is, with the labels given."""
    if hasattr(x, "iloc") and hasattr(x, "columns"):
        from bioinfo.files.samples import read_samples  # It loads pandas, which arrays do without.

        return read_samples(x, person=person, session=session, group=group)
    data = x if isinstance(x, Samples) else Samples(Rows.of(x).source, None)
    labels = {"person": person, "session": session, "group": group}
    return replace(data, **{role: given for role, given in labels.items() if given is not None})


def is_images(data: Samples) -> bool:
    """Whether the samples are measured by their lowest frequencies. Doubt is an error."""
    rows = Rows.of(data)
    if data.features is not None or len(rows.source.shape) < 3:
        return data.features == "dct"
    if rows.width > MOST_COLUMNS:
        return True
    first = np.asanyarray(rows.source[:FIRST_IMAGES])
    is_code = len(np.unique(first)) <= MOST_CODE_LEVELS
    if is_code and np.isnan(first).any():
        return False
    if rows.width > FREQUENCIES and (is_code or not _looks_smooth(first)):
        raise ValueError(
            f"Is each sample, of shape {first.shape[1:]}, a code or an image? To measure every value "
            "of a code, give --features values. To measure an image's lowest frequencies, give "
            "--features dct. In Python, that is features= in Samples or read_samples."
        )
    return True


def features_of(data: Samples, from_images: bool) -> Rows:
    """The rows to measure. A masked digit lies midway between the two digits, and favours neither."""
    if from_images:
        return Rows.of(dct_features(data.x, FREQUENCIES))
    rows = Rows.of(data)
    if rows.width > MOST_COLUMNS or (rows.width > MOST_FEATURES and len(rows) > MOST_WIDE_ROWS):
        raise ValueError(
            f"{rows.width:,} features are too many: the limit is {MOST_FEATURES:,}, or "
            f"{MOST_COLUMNS:,} for up to {MOST_WIDE_ROWS:,} rows. Pass images as a stack (samples, "
            "height, width), or reduce the features on a basis that was not learnt from these people."
        )
    first = rows.take(slice(FIRST_ROWS)).read()
    values, counts = np.unique(first[np.isfinite(first)], return_counts=True)
    digits = values[np.argsort(counts)[-2:]]
    is_digit = np.mean(np.isin(first, digits) | np.isnan(first), axis=0) > DIGIT_SHARE
    if len(digits) == 0 or is_digit.mean() <= 0.5:
        return rows
    return rows.then(lambda block, _: np.where(np.isnan(block) & is_digit, digits.mean(), block))


@np.errstate(all="ignore")  # Values too large to square only leave their rows in another order.
def checked(data: Samples, rows: Rows, seed: int) -> Labelled:
    """The `rows` of these samples, less copies. People and rows are in an order drawn by `seed`."""
    if data.person is None:
        raise ValueError("Say whose each row is: give person, with one label for each row.")
    people, session = as_groups(data.person, len(rows)), np.arange(len(rows))
    if data.session is not None:
        session = people.index * len(rows) + as_groups(data.session, len(rows), "session").index
    if (count := len(people.labels)) < FEWEST_PEOPLE:
        raise ValueError(
            f"Too few people: there are {count}, and at least {FEWEST_PEOPLE} are needed."
        )

    hashes, *moments = _first_pass(rows)
    given = Labelled(rows, people.index, people.labels, session, hashes.argsort().argsort())
    distinct = without_copies(given, hashes)
    if distinct.once.counts.max() < 2:
        raise _nobody_returns(data, distinct is not given)
    mean, weights = moments if distinct is given else _first_pass(distinct.rows)[1:]
    # Each row's standardised length, which no units, signs or order of the columns can change.
    squares = [np.square(block - mean) @ weights for _, block in distinct.rows.blocks(SMALL)]
    return _in_order(distinct, np.nan_to_num(np.sqrt(np.hstack(squares)), posinf=0), seed)


def finite(rows: Rows) -> Rows:
    """The same rows, which refuse to be read if they hold a missing or infinite value."""

    def check(block: Floats, numbers: Ints) -> Floats:
        if not np.isfinite(block).all():
            row, column = np.argwhere(~np.isfinite(block))[0]
            raise not_finite(numbers[row], column_name(rows.names, column), block[row, column])
        return block

    return rows.then(check)


def _looks_smooth(images: Any) -> bool:
    """Whether these are bytes, as pixels are, or else neighbouring values rise and fall together."""
    centred = images - np.mean(images, axis=0, dtype=float)
    together = np.mean(centred[:, 1:] * centred[:, :-1]) if images.shape[1] > 1 else 0
    return bool(images.dtype == np.uint8 or not together < UNLIKE_NEIGHBOURS * np.mean(centred**2))


def _first_pass(rows: Rows) -> tuple[Any, Floats, Floats]:
    """Check every value. Return a hash of each row, and each column's mean and inverse variance."""
    weights = np.random.default_rng(0).integers(2**64, size=2 * rows.width, dtype=np.uint64)
    origin, hashes, sums = rows.take([0]).read()[0], [], np.zeros((2, rows.width))
    for place, block in rows.blocks(SMALL):
        shifted = block - origin  # Sums about a typical value keep their digits.
        sums += shifted.sum(axis=0), np.einsum("ij,ij->j", shifted, shifted)
        if not np.isfinite(sums).all():
            finite(rows).take(place).read()
        halves = np.add(block, 0.0, out=shifted).view(np.uint32)  # Adding zero turns -0 into 0.
        hashes.append(np.einsum("ij,j->i", halves, weights))
    mean, square = sums / len(rows)
    variance = square - mean**2
    return np.hstack(hashes), origin + mean, np.where(variance > 0, 1 / variance, 0)


def _in_order(data: Labelled, sizes: Floats, seed: int) -> Labelled:
    """Sort people and rows by their values, and shuffle them by the seed.

    Later stages can then take the first hundred people, or each person's first row, and get a fair
    draw that no rearrangement of the file can change.
    """
    random, rows = np.random.default_rng(seed), len(sizes)
    ties = np.bincount(data.person, data.priority)
    people = random.permutation(np.lexsort((ties, np.bincount(data.person, sizes).round(DIGITS))))
    person, luck = np.argsort(people)[data.person], np.empty(rows, np.intp)
    luck[np.lexsort((data.priority, sizes.round(DIGITS), person))] = random.permutation(rows)
    # A person's rows are taken one from each session, then a second from each, and so on.
    priority = np.argsort(np.lexsort((luck, rank_within(data.session, luck), person)))
    return Labelled(data.rows, person, [data.labels[p] for p in people], data.session, priority)


def _nobody_returns(data: Samples, had_copies: bool) -> ValueError:
    when = " once copies are removed" * had_copies
    if data.session is None:
        return ValueError(f"Nobody has two samples{when}, so there is nothing to match.")
    name = data.session_column
    how = f"give --ignore {shlex.quote(name)}, or ignore={name!r}" if name else "leave them out"
    return ValueError(
        f"Nobody has two sessions{when}, so the change between them is unknown. To take the rows as "
        f"independent, which overstates the identity in them, {how}."
    )
