"""Reading a matcher's scores, as people and the field's toolkits store them."""

import shlex
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bioinfo.core._messages import listed
from bioinfo.core._types import AnyPath, Floats
from bioinfo.files import _score_columns as roles
from bioinfo.files._cells import Column, Table, refuse_cells
from bioinfo.files._join import places
from bioinfo.files._names import matching_columns, plain
from bioinfo.files._tables import existing, read_table

ROLE_WORDS = {"score": "scores", "label": "labels", "identities": "people", "keys": "keys"}
LABEL_ADVICE = (
    "Labels must be one of these pairs: 1/0, 1/-1, true/false, target/nontarget, genuine/impostor, "
    "mated/nonmated or bonafide/spoof."
)


@dataclass(frozen=True)
class Scores:
    """A matcher's scores, ready for `error_rates`.

    Attributes
    ----------
    genuine : array of shape (genuine,)
        The scores of comparisons within one person.
    impostor : array of shape (impostor,)
        The scores of comparisons between two people.
    people : pair of arrays of shapes (genuine,) and (impostor, 2), or None
        The person behind each genuine score, and the two people behind each impostor score.
        None if the files do not name them.
    columns : tuple of dict
        For each table of trials, the names of the columns that gave its ``"score"`` and any
        ``"label"``, ``"identities"`` and ``"keys"``.
    notes : tuple of str
        The same in words, and anything that was passed over.
    """

    genuine: Floats
    impostor: Floats
    people: tuple[Any, Any] | None = None
    columns: tuple[dict[str, Any], ...] = ()
    notes: tuple[str, ...] = ()


def read_scores(
    genuine: AnyPath,
    impostor: AnyPath | None = None,
    *,
    score: str | int | None = None,
    label: str | int | None = None,
    identities: tuple[str | int, str | int] | None = None,
) -> Scores:
    """Read a table with a score and either a label or two identities, or two files of scores.

    That covers the layouts of Bob, VoxCeleb, ASVspoof and Kaldi. A column gets a role only where
    its heading or its structure leaves one reading. The manual lists the rules.

    Parameters
    ----------
    genuine : str or path
        A table of trials, or the genuine scores alone.
    impostor : str or path, optional
        The impostor scores, or a second table of trials. Or, in either order, one file holds the
        scores and the other their labels, and the columns that name the trials join them.
    score : str or int, optional
        The column of scores, by its heading or its position from 0.
    label : str or int, optional
        The column of 1/0, 1/-1, true/false, target/nontarget, genuine/impostor, mated/nonmated or
        bonafide/spoof. It is taken for the truth, and given alone it overrules the identities.
    identities : pair of str or int, optional
        The two columns that name the people, who are the same in a genuine trial. In paths such
        as ``id10270/video/1.wav``, the person is the first folder. Given alone, they overrule the
        label.

    Returns
    -------
    Scores
        Both kinds of score, the people behind them where the files name them, and the columns used.

    Raises
    ------
    ValueError
        If a role could belong to several columns, a cell is bad, the label and the identities
        disagree, the label may be the matcher's own decision, or a trial is missing or repeated in
        one of two files that are joined.
    """
    if identities is not None and np.shape(identities) != (2,):
        raise ValueError(f"identities needs two columns, not {identities!r}.")
    tables = [read_table(existing(path)) for path in (genuine, impostor) if path is not None]
    if len(tables) == 2 and score is None and label is None:
        for table in tables:
            _refuse_possible_decimal_commas(table)
    tables = _without_default_headings(tables)
    labels = [None] * len(tables) if identities and label is None else _labels(tables, label)

    sources = list(zip(tables, labels, tables))  # Of the trials, their labels and their scores.
    if any(labels) and None in labels:
        sources = [each for each in zip(tables, labels, tables[::-1]) if each[1]]
    parts = []
    for table, column, scored in sources:
        people = [table.named(name) for name in identities or ()]
        trials = _scored(roles.find_score(scored, score, [column, *people]), column)
        _add_people(trials, table, people, is_label_named=label is not None)
        if label is None and column and scored is table and trials.pairs is None:
            _refuse_decision(column, *trials.columns["score"])
        parts.append(trials)
    if not (any(labels) or identities):
        _tell_apart(parts, tables)
    return _gathered(parts, [note for table in tables for note in table.notes])


@dataclass
class _Trials:
    """One table's trials: a score for each row and, where the table says, whose it is."""

    scores: Floats
    columns: dict[str, list[Column]]
    kinds: Any = None
    """1 for genuine, 0 for impostor and NaN for neither; None if the table does not say."""
    pairs: Any = None
    """The two people of each trial, or None."""
    notes: tuple[str, ...] = ()


def _scored(score: Column, label: Column | None) -> _Trials:
    """Trials with their scores, and any labels from the same table or from another."""
    refuse_cells({score: np.isnan(score.numbers)}, "Give each trial a score, or delete its row.")
    trials = _Trials(score.numbers, {"score": [score]})
    if label and label.table is not score.table:
        ours, theirs = roles.find_keys(score, label)
        score_keys, trial_keys = [c.text for c in ours], [c.text for c in theirs]
        trials.columns["keys"] = theirs
        trials.scores = score.numbers[places(trial_keys, score_keys, score.table.path)]
        places(score_keys, trial_keys, label.table.path)  # Each score needs its one trial too.
    if label:
        trials.kinds, trials.columns["label"] = roles.verdicts(label), [label]
        is_bad = np.isnan(trials.kinds)
        # ASVspoof has targets, nontargets and spoofs. A verifier's error is on the first two.
        if set(map(plain, label.cells[is_bad].unique())) == {"spoof"}:
            trials.notes += (f"Spoof trials were left out: {is_bad.sum():,}.",)
        else:
            refuse_cells({label: is_bad}, LABEL_ADVICE, "label")
    return trials


def _add_people(trials: _Trials, table: Table, named: list[Column], is_label_named: bool) -> None:
    """Take two columns for the people, unless they only name samples or the label overrules."""
    label = trials.columns.get("label", [])
    people = named or roles.find_identities(table, [*label, *trials.columns["score"]])
    if not people:
        return
    codes, names = pd.factorize(pd.concat([column.text for column in people]))
    if all(map(roles.PATH.fullmatch, names)):
        names = names.str.replace(r"[/\\].*", "", regex=True)
    pairs = names.to_numpy(object)[codes].reshape(2, -1).T
    is_same = pairs[:, 0] == pairs[:, 1]
    if not label:
        trials.kinds = is_same
    elif not named and len(set(is_same)) == 1:
        return
    for column in people:
        column.labels()  # It refuses a missing name.
    rows = table.cells.index[trials.kinds == ~is_same]
    if rows.empty:
        trials.pairs, trials.columns["identities"] = pairs, people
        return
    headings = [column.name for column in people]
    fault = (
        f"{table.path}: the label and the identities in columns {listed(headings)} disagree in "
        f"{len(rows):,} of the rows, from row {rows[0]}."
    )
    if named or not is_label_named:
        options = f"--label {shlex.quote(label[0].name)} or --identities {shlex.join(headings)}"
        raise ValueError(f"{fault} Mend them, or choose either {options}.")
    trials.notes += (f"{fault} The label was followed.",)


def _refuse_decision(label: Column, score: Column) -> None:
    if roles.may_be_decision(label, score):
        raise ValueError(
            f"{label.table.path}: column {label.name!r} seems to follow from a threshold, so "
            "it may be the matcher's own decision, which would show no errors. If it really is the "
            f"truth, add --label {shlex.quote(label.name)}. If not, name the truth with --label "
            "COLUMN or --identities COLUMN COLUMN, or give genuine and impostor scores as two files."
        )


def _refuse_possible_decimal_commas(table: Table) -> None:
    """Lines such as 1,68 are one number or two, unless the first of the two counts the rows."""
    columns = roles.data_columns(table)
    are_whole = (c.is_numeric and np.mean(c.numbers == c.numbers.round()) > 0.5 for c in columns)
    if not table.has_header and [c.place for c in columns] == [0, 1] and all(are_whole):
        raise ValueError(
            f"{table.path} has no header, and two whole numbers in each line. If they are one number "
            "with a decimal comma, type 'score' on a line above them. If they are two columns, add "
            "--score 0 or --score 1."
        )


def _without_default_headings(tables: list[Table]) -> list[Table]:
    """Drop pandas' headings, 0 or 0,1, if every file starts with them and no score repeats them."""
    if any(t.has_header or t.cells.iloc[0].tolist() != list(t.cells) for t in tables):
        return tables
    for table in tables:
        if len(table.cells) == 1 or (table.cells.iloc[1:] == table.cells.iloc[0]).any().all():
            raise ValueError(
                f"{table.path}, row {table.cells.index[0]} could be pandas' default header or a "
                "trial. Type headings such as 'score' in its place, or on a line above it."
            )
    note = "The first line was read as pandas' default header."
    return [replace(t, cells=t.cells.iloc[1:], notes=(*t.notes, note)) for t in tables]


def _labels(tables: list[Table], wanted: str | int | None) -> list[Column | None]:
    """Each table's label. One that the user named need only be in one of two files."""
    if wanted is None:
        return [roles.find_label(table) for table in tables]
    named = [t.named(wanted) if matching_columns(t.names, wanted) else None for t in tables]
    found = [c if c and np.isnan(roles.verdicts(c)).mean() < 0.5 else None for c in named]
    return found if any(found) else [table.named(wanted) for table in tables]


def _tell_apart(parts: list[_Trials], tables: list[Table]) -> None:
    """Without labels, the identities tell the kinds apart, or else the order of two files does."""
    paths = [Path(table.path) for table in tables]
    shares = sorted(part.kinds.mean() for part in parts if part.pairs is not None)
    mixed = sum(0 < share < 1 for share in shares)
    if mixed == len(parts) or shares == [0, 1]:
        return
    if len(parts) == 1:
        raise ValueError(
            f"{paths[0]} has scores, but nothing in {listed(tables[0].names)} tells genuine from "
            "impostor, and a matcher's own decision would not. Give the impostor scores or the "
            "list of trials as a second file, or add --label COLUMN or --identities COLUMN COLUMN."
        )
    if mixed:
        raise ValueError(
            f"Of {paths[0]} and {paths[1]}, only one has both equal and unequal names. If they name "
            "people, add --identities COLUMN COLUMN. If they name samples, delete the rows that "
            "compare a sample with itself."
        )
    for part, kind in zip(parts, (1, 0)):
        part.kinds, part.pairs = np.full(len(part.scores), kind), None
        part.columns.pop("identities", None)
    parts[1].notes += (f"{paths[0].name} was read as genuine, and {paths[1].name} as impostor.",)


def _gathered(parts: list[_Trials], last_notes: list[str]) -> Scores:
    scores = np.concatenate([part.scores for part in parts])
    kinds = np.concatenate([part.kinds for part in parts])
    notes = [_in_words(*used) for part in parts for used in part.columns.items()]
    notes += [note for part in parts for note in part.notes] + list(dict.fromkeys(last_notes))
    for kind, word in enumerate(["impostor", "genuine"]):
        if kind not in kinds:
            raise ValueError(f"There is no {word} trial, with these columns. {' '.join(notes)}")
    people = None
    if all(part.pairs is not None for part in parts):
        pairs = np.concatenate([part.pairs for part in parts])
        people = pairs[kinds == 1, 0], pairs[kinds == 0]
    columns = tuple({role: _names(role, c) for role, c in part.columns.items()} for part in parts)
    return Scores(scores[kinds == 1], scores[kinds == 0], people, columns, tuple(notes))


def _names(role: str, columns: list[Column]) -> str | list[str]:
    return columns[0].name if role in ("score", "label") else [c.name for c in columns]


def _in_words(role: str, columns: list[Column]) -> str:
    table, shown = columns[0].table, listed(c.name for c in columns)
    where = f"column{'s' * (len(columns) > 1)} {shown}{' (from 0)' * (not table.has_header)}"
    return f"{Path(table.path).name}: {ROLE_WORDS[role]} from {where}."
