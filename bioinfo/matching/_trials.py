"""What is kept of each probe's scores against a gallery, so that the scores need not be stored."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bioinfo.core._types import Array, Floats, Ints

BEST_RIVALS = 41  # Their 40 gaps are all that the forecast reads.
STRANGERS = 32  # Rivals taken at even steps through the gallery, as a fair sample of impostors.
GROUP_SIZE = 16  # Columns whose maximum stands for them all, in the search for the best rivals.
SCORES_PER_BLOCK = 2**21  # Enough for BLAS to run at full speed, and few enough for the cache.
FEWEST_PROBES_PER_BLOCK = 256  # With fewer, BLAS spends its time reading the gallery.


class Trials(NamedTuple):
    """One entry for each probe. Its rivals are the gallery's people other than its owner."""

    owner: Ints
    """The owner's place in the gallery."""
    probe: Ints
    """The probe's place among the rows."""
    own: Floats
    """The score against the owner."""
    ahead: Ints
    """How many rivals scored higher."""
    tied: Ints
    """How many rivals scored the same."""
    best_rivals: Floats
    """The highest scores of rivals, highest first: (probes, up to BEST_RIVALS)."""
    best_rival: Ints
    """Who scored the highest of those."""
    strangers: Floats
    """The scores of some rivals chosen blindly: (probes, up to STRANGERS)."""

    @classmethod
    def joined(cls, parts: Iterable["Trials"]) -> "Trials":
        """The trials of several blocks of probes, one after another."""
        return cls(*map(np.concatenate, zip(*parts)))


def in_blocks(probes: Array, people: int) -> list[Array]:
    """The probes to score at a time."""
    length = max(SCORES_PER_BLOCK // people, FEWEST_PROBES_PER_BLOCK)
    return [probes[start : start + length] for start in range(0, len(probes), length)]


def own_and_strangers(scores: Array, owner: Ints) -> tuple[Array, Array]:
    """Each probe's score against its owner, and against some rivals who are chosen blindly."""
    probes, people = np.arange(len(scores)), scores.shape[1]
    steps = np.linspace(1, people - 1, min(STRANGERS, people - 1)).round().astype(int)
    return scores[probes, owner], scores[probes[:, None], (owner[:, None] + steps) % people]


def trials_of(scores: Array, owner: Ints, probe: Ints) -> Trials:
    """Sum up a block of scores, probes by gallery, and spoil it."""
    probes, people = np.arange(len(scores)), scores.shape[1]
    own, strangers = own_and_strangers(scores, owner)
    scores[probes, owner] = -np.inf
    best, best_rival = highest(scores, min(BEST_RIVALS, people - 1))

    ahead, tied = np.sum(best > own[:, None], axis=1), np.sum(best == own[:, None], axis=1)
    if best.shape[1] < people - 1:
        for i in np.flatnonzero(own <= best[:, -1]):  # Others may be ahead of these too.
            ahead[i] = np.count_nonzero(scores[i] > own[i])
            behind = np.count_nonzero(scores[i] < own[i]) - (own[i] > -np.inf)
            tied[i] = people - 1 - ahead[i] - behind
    own, best, strangers = (each.astype(float) for each in (own, best, strangers))
    return Trials(owner, probe, own, ahead, tied, best, best_rival, strangers)


def highest(scores: Array, count: int) -> tuple[Array, Ints]:
    """The `count` highest of each row, highest first; and the column of the very highest."""
    rows, groups = np.arange(len(scores)), scores.shape[1] // GROUP_SIZE
    if groups < 2 * count:
        return np.sort(np.partition(scores, -count)[:, -count:])[:, ::-1], scores.argmax(axis=1)
    # They must lie in the groups with the highest maxima, which one quick pass finds.
    whole, left_over = np.hsplit(scores, [GROUP_SIZE * groups])
    grouped = whole.reshape(-1, GROUP_SIZE, groups)
    chosen = np.argpartition(grouped.max(axis=1), -count)[:, -count:]
    members = grouped[rows[:, None], :, chosen].reshape(len(rows), -1)
    best, place = highest(np.hstack([members, left_over]), count)
    group, member = np.divmod(place, GROUP_SIZE)
    column = chosen[rows, group % count] + groups * member
    return best, np.where(group < count, column, GROUP_SIZE * groups + member)
