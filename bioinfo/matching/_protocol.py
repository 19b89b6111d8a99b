"""Who is enrolled with which sample, and which samples probe the gallery."""

from typing import Any, NamedTuple

import numpy as np

from bioinfo.core._labelled import Labelled
from bioinfo.core._types import Bools, Ints

MOST_PEOPLE = 250_000  # In the gallery, which is held in memory. The forecast goes on from there.
MOST_ROUNDS = 10  # Enrolments of the gallery, each with another sample of each person.
MOST_PROBES_EACH = 20  # In one round. More add little, since people differ more than probes do.
USUAL_TRIALS = 10_000  # More would hardly narrow an interval over people.
MOST_PROBED, FEWEST_PROBED = 20_000, 6000  # People. Between those, the next constant decides.
MOST_MULTIPLICATIONS = 20_000**2 * 128  # In one matcher's pass: about a second.
THIRDS = 3
# Limits on the people, the trials and the rounds. An audition need only find the best of a few.
AUDITION, IN_FULL = (1500, 3000, 4), (MOST_PEOPLE, MOST_PROBED, MOST_ROUNDS)
PLENTY = 300  # People with probes. An audition can spare a third of so many.


class Protocol(NamedTuple):
    """The rows that the trials use. They are sorted by person, and people by their third."""

    places: Ints
    """Each row's place among all of the rows."""
    person: Ints
    session: Ints
    labels: list[Any]
    turn: Ints
    """Each person's turn to be chosen, where not all can be. Those with probes come first."""
    probed: int
    """How many people have probes."""
    rounds: int
    probes_each: int
    enrol: int
    """The samples in a template."""

    @property
    def third(self) -> Ints:
        """Each person's third of the people, from 0 to 2."""
        return self.turn % THIRDS


class Rounds(NamedTuple):
    """Several enrolments of one gallery, and their trials, as places among the protocol's rows."""

    templates: Ints
    """The samples of each person: (rounds, people, enrol)."""
    third: Ints
    """The third of each person, in rising order."""
    number: Ints
    """The round of each trial, in rising order."""
    owner: Ints
    probes: Ints


def protocol_for(data: Labelled, enrol: int, width: int = 0) -> Protocol:
    """Choose rows from `data`, whose people and priorities are already in a fair order."""
    has_probes = (data.once.counts > 1) & (data.counts > enrol)
    chosen = np.argsort(~has_probes, kind="stable")
    chosen = chosen[data.counts[chosen] >= enrol][:MOST_PEOPLE]
    if len(chosen) < 2 or not has_probes.any():
        raise _too_few_to_enrol(enrol)
    affordable = MOST_MULTIPLICATIONS // (len(chosen) * max(data.rows.width, width))
    probed = int(min(has_probes.sum(), np.clip(affordable, FEWEST_PROBED, MOST_PROBED)))
    trials_each = max(USUAL_TRIALS // probed, 1)
    rounds = min(trials_each, MOST_ROUNDS, int(data.counts.max()))
    probes_each = min(trials_each // rounds, MOST_PROBES_EACH, int(data.counts.max()) - enrol)

    turn = np.argsort(np.arange(len(chosen)) % THIRDS, kind="stable")
    number = np.full(len(data.labels), -1)
    number[chosen[turn]] = np.arange(len(turn))
    # A fuller template needs twice its rows, since every second one may share the probes' session.
    person, wanted = number[data.person], rounds + 2 * (enrol - 1) + probes_each * (turn < probed)
    places = np.flatnonzero((person >= 0) & (data.turn < wanted[person]))
    places = places[np.lexsort((data.turn[places], person[places]))]
    labels, rows = [data.labels[p] for p in chosen[turn]], (person[places], data.session[places])
    return Protocol(places, *rows, labels, turn, probed, rounds, probes_each, enrol)


def enrolments(protocol: Protocol, is_wild: Bools, is_audition: bool) -> Rounds:
    """The rounds of a protocol, or a few of them. A wild row is enrolled only if it must be."""
    most_people, most_trials, most_rounds = AUDITION if is_audition else IN_FULL
    is_used = protocol.turn < most_people
    if is_audition and protocol.probed > PLENTY:
        is_used &= (
            protocol.third < THIRDS - 1
        )  # Matchers then need training on the last third alone.
    people, counts = np.flatnonzero(is_used), np.bincount(protocol.person)
    starts, counts = (np.cumsum(counts) - counts)[people, None], counts[people, None]
    has_probes, steps = protocol.turn[people, None] < protocol.probed, np.arange(counts.max())
    trials_each = max(most_trials // int(has_probes.sum()), 1)
    rounds = min(protocol.rounds, trials_each, most_rounds)
    # Each person's rows, starting one later in each round. The last one's session is held out.
    number = np.arange(rounds)[:, None, None]
    rows = starts + (number + steps) % counts
    sessions, is_real = protocol.session[rows], np.broadcast_to(steps < counts, rows.shape)
    is_held_out = (sessions == protocol.session[starts + (number - 1) % counts]) & has_probes
    order = np.lexsort((is_held_out, is_wild[rows], ~is_real))[..., : protocol.enrol]
    is_probe = is_real & has_probes & (number < counts)
    for enrolled in np.moveaxis(np.take_along_axis(sessions, order, axis=2), 2, 0):
        is_probe &= sessions != enrolled[..., None]
    is_probe &= is_probe.cumsum(axis=2) <= min(protocol.probes_each, trials_each // rounds)
    if not is_probe.any():
        raise _too_few_to_enrol(protocol.enrol)
    turn, owner, _ = is_probe.nonzero()
    templates = np.take_along_axis(rows, order, axis=2)
    return Rounds(templates, protocol.third[people], turn, owner, rows[is_probe])


def _too_few_to_enrol(enrol: int) -> ValueError:
    """The error for templates that leave no probe, or no rival."""
    return ValueError(
        f"Too few people have {enrol} samples to enrol, and another from a further session to probe "
        "with. Enrol fewer."
    )
