"""A table in memory, from a file or a DataFrame, and its columns as labels, numbers or vectors."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype, is_scalar

from bioinfo.core._types import Bools, Floats, Ints
from bioinfo.files._layout import BLANK, DIGITS, FIRST_LINES, is_word
from bioinfo.files._names import INDEX, NO_LABEL, find_columns, is_headed, is_whole, plain

MOST_CELLS_NAMED = 5  # Enough to show whether a fault is one of a kind.
NUMBERS_PER_WORD = 0.25  # A column with more is one of numbers, in which the words are faults.
FEWEST_BARE_NUMBERS = 4  # In a vector. Without brackets, fewer could be a date.
SUMMARIES = "total", "sum", "mean", "average"
_QUANTITY = r"[-+]?[$€£]?\d+([,' ]\d{3})*([.,]\d+)? ?(%|[a-zA-Zμ°/]{1,5})?"
_WORDS = {"true": "1", "false": "0", "na": "nan", "none": "nan", "null": "nan"}
_PUNCTUATION = str.maketrans("[](){},;|", " " * 9)
_WRAPPING = re.compile(r"(?s)[A-Za-z][\w.]*\(|[a-z_]+=.*")  # As in array([1, 2], dtype=int8).


@dataclass(frozen=True)
class Table:
    """Cells by column position, indexed by their row in the file, with no empty or header rows."""

    path: Path | str
    names: list[str]
    cells: pd.DataFrame
    has_header: bool = True
    notes: tuple[str, ...] = ()
    decimal: str = "."
    reread: Callable[..., pd.DataFrame] | None = None
    """Reads it again with further options for `pandas.read_csv`, if it came from text."""

    @cached_property
    def columns(self) -> list["Column"]:
        """Its columns, in order."""
        return [Column(self, j, name, self.cells[j]) for j, name in enumerate(self.names)]

    def named(self, wanted: str | int) -> "Column":
        """The column with this heading, or at this position from 0. Namesakes must be copies."""
        first, *others = (self.columns[j] for j in find_columns(self.names, wanted, self.path))
        if not all(first.cells.equals(other.cells) for other in others):
            raise ValueError(f"{self.path} has several columns {wanted!r}. Give a position from 0.")
        return first


@dataclass(frozen=True, eq=False)
class Column:
    """One column of a table, and the ways to read it."""

    table: Table
    place: int
    name: str
    cells: pd.Series

    def is_headed(self, pattern: re.Pattern[str]) -> bool:
        """Whether its heading fits a pattern."""
        return is_headed(pattern, self.name)

    @cached_property
    def text(self) -> pd.Series:
        """Its cells as they were written. As numbers, 007 and 7 have become one."""
        if self.table.reread and infer_dtype(self.cells) != "string":
            written = self.table.reread(usecols=[self.place], dtype="str")
            return strings(written.loc[self.cells.index, self.place])
        return strings(self.cells)

    def blanks(self) -> Bools:
        """Whether each cell is empty, or says that it is, as "NA" does."""
        if is_numeric_dtype(self.cells):
            return self.cells.isna().to_numpy()
        return strings(self.cells).str.fullmatch(BLANK.pattern, case=False).to_numpy(bool)

    def labels(self) -> Any:
        """Its labels: as written in a file, or a frame's own. A missing one is an error."""
        if self.cells.dtype.kind in "iu" and not (self.table.reread or self.cells.hasnans):
            return self.cells.to_numpy()
        refuse_cells(
            {self: self.text.isin(NO_LABEL)}, "Give the label, or delete the row.", "label"
        )
        for row, label in self.text.iloc[-len(SUMMARIES) :].items():
            if plain(label) in SUMMARIES and (self.text == label).sum() == 1:
                raise ValueError(f"{self.table.path}, row {row} is a {label!r} row. Delete it.")
        return (self.text if self.table.reread else self.cells).to_numpy()

    @cached_property
    def codes(self) -> Ints:
        """Its distinct values, numbered in order of appearance."""
        return pd.factorize(self.cells, use_na_sentinel=False)[0]

    @cached_property
    def numbers(self) -> Floats:
        """Its cells, with NaN for each that is no number."""
        if is_numeric_dtype(self.cells):
            return self.cells.to_numpy(float, na_value=np.nan)
        return self._parsed(strings(self.cells))

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it holds single numbers, apart from faults; and not text, vectors or nothing."""
        if not is_numeric_dtype(self.cells):
            some = strings(self.cells.iloc[:: len(self.cells) // FIRST_LINES + 1])
            if np.isfinite(self._parsed(some)).sum() < NUMBERS_PER_WORD * sum(map(is_word, some)):
                return False
        return not (self.holds_vectors or np.isnan(self.numbers).all())

    @cached_property
    def could_name(self) -> bool:
        """Whether it holds text or whole numbers, one in each cell."""
        if self.is_numeric:
            return is_whole(self.numbers[np.isfinite(self.numbers)])
        return any(map(is_scalar, self.cells.dropna().iloc[:1])) and not self.holds_vectors

    def holds_quantities(self) -> bool:
        """Whether its text is really numbers with units, such as "62 kg"."""
        return strings(self.cells.dropna().iloc[:FIRST_LINES]).str.fullmatch(_QUANTITY).mean() > 0.9

    @cached_property
    def holds_vectors(self) -> bool:
        """Whether it has a whole vector in each cell."""
        return self.cells.dtype.kind == "O" and any(map(_is_vector, self.cells.dropna().iloc[:1]))

    def vectors(self) -> Floats:
        """Those vectors, as (rows, features). NaN stays."""
        rows = [*map(_vector, self.cells)]
        lengths = np.array([*map(len, rows)])
        usual = np.bincount(lengths, lengths).argmax() or 2
        advice = "Mend the cell. If it holds '...', it was cut short: save the vectors as npy."
        refuse_cells({self: lengths != usual}, advice, f"vector of {usual} numbers")
        return np.array(rows)

    def _parsed(self, text: pd.Series) -> Floats:
        marks = {",": "?", ".": "?", self.table.decimal: ".", "−": "-"}
        text = text.str.lower().str.translate(str.maketrans(marks)).replace(_WORDS)
        return pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)


def refuse_cells(is_bad: Mapping[Column, Bools], advice: str, wanted: str = "number") -> None:
    """Raise an error that lists the first of the cells that are bad, by column, if any are."""
    columns, faults = list(is_bad), []
    places = np.argwhere(np.transpose(list(is_bad.values())))
    for i, j in places[:MOST_CELLS_NAMED]:
        [(row, cell)] = strings(columns[j].cells.iloc[[i]]).items()
        fault = f"holds {cell[:40]!r}, which is not a {wanted}" if cell else "is empty"
        faults.append(f"row {row}, column {columns[j].name!r} {fault}")
    if more := len(places) - len(faults):
        faults.append(f"and {more:,} more")
    if faults:
        raise ValueError(f"{columns[0].table.path}, {'; '.join(faults)}. {advice}")


def table_of(frame: pd.DataFrame, path: Path | str) -> Table:
    """Any DataFrame as a table, with rows counted from 0 and the index as its last columns."""
    if len(frame) == 0:
        raise ValueError(f"{path} has no rows of data.")
    levels = [name or f"{INDEX} {level or ''}" for level, name in enumerate(frame.index.names)]
    parts = frame.reset_index(drop=True), frame.index.to_frame(index=False)
    cells = pd.concat(parts, axis=1, ignore_index=True)
    for j in cells.columns[[dtype.kind in "OSU" for dtype in cells.dtypes]]:
        cells[j] = cells[j].astype(object).map(_plain_cell)
    for j in cells.select_dtypes("timedelta"):
        cells[j] = cells[j].dt.total_seconds()
    return Table(path, [*map(_heading, [*frame.columns, *levels])], cells)


def strings(cells: pd.Series) -> pd.Series:
    """Cells as text, in plain characters and without spaces around them. A missing one is empty."""
    return cells.astype("str").mask(cells.isna().to_numpy(), "").str.normalize("NFKC").str.strip()


def _heading(name: Any) -> str:
    return " ".join(map(str, name if isinstance(name, tuple) else [name])).strip()


def _plain_cell(cell: Any) -> Any:
    """A cell as a file would hold it. Pictures and records become text, and are left out."""
    cell = cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else cell
    return cell.strip() if isinstance(cell, str) else "record" if isinstance(cell, dict) else cell


def _is_vector(cell: Any) -> bool:
    if not isinstance(cell, str):
        return len(_vector(cell)) > 0
    fewest = 2 if cell.endswith(("]", ")", "}")) else FEWEST_BARE_NUMBERS
    return len(_vector(cell.replace("...", "0"))) >= fewest


def _vector(cell: Any) -> Floats:
    """The numbers in a cell, or none if it holds anything else."""
    if isinstance(cell, str):
        text = " ".join(cell) if DIGITS.fullmatch(cell) else cell.lower()
        words = (_WRAPPING.sub("", text) if "(" in text else text).translate(_PUNCTUATION).split()
        cell = [_WORDS.get(word, word) for word in words]
    with suppress(ValueError, TypeError):
        return np.array(list(cell), float).ravel()  # Parquet gives a matrix as an array of arrays.
    return np.empty(0)
