"""The layout of a text table, from its first lines: separator, header and decimal mark."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import filterfalse, zip_longest
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np

from bioinfo.core._checks import MOST_COLUMNS
from bioinfo.files._names import SCORE, is_headed, names_labels

is_number = re.compile(r"(?i)[-+−]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|true|false").fullmatch
BLANK = re.compile(r"|[-?.]|#?n/?a|<na>|nan|null|none|missing", re.IGNORECASE)
ERROR = re.compile(r"#\S+[!?]|#N/A")  # A spreadsheet's, such as #DIV/0!.
COMMENT = re.compile(r"^#( .*)? [-+]?[\d.]+( .*)?$|^# (?!.*#)")
DIGITS = re.compile("[01]{16,}")
STRAY = "Look for a stray separator or quote in that row, such as a decimal comma."
FIRST_LINES = 100  # They show the layout, and what each column holds.
LAST_ROWS = 10  # Of the first lines. They lie below any title, so they show the data's form.
FIRST_COLUMNS = 100  # Enough to judge a wide table by.
FULL_ROW = 0.6  # Of the data's cells. A line above the data with fewer is a title.

Row = list[str]


class Layout(NamedTuple):
    """How to read a table."""

    separator: str
    decimal: str
    start: int
    """The number of lines above the data."""
    header: Row
    """It is empty if there is none."""
    names: list[str]
    codes: list[int]
    """The columns of long strings of binary digits, which are no numbers."""
    titles: int
    """The number of lines of text above the header."""


def layout_of(lines: list[str], separators: str, path: Path) -> Layout:
    """Work out the layout, or say what stands in the way."""
    separator = max(separators, key=lambda each: _merit(lines, each))
    if separator == "," and _is_one_column_with_decimal_commas(lines):
        separator = ";"  # It goes with decimal commas.
    rows = _split(lines, separator)
    if not any(rows):
        raise ValueError(f"{path} is empty.")
    start, header = _find_header(rows, path)
    body = {i: row for i, row in enumerate(rows[start:], start + 1) if is_data(row, header)}
    if not body:
        raise ValueError(f"{path} has no rows of data.")
    usual = max(mode(map(len, body.values())), len(header))
    for line, row in body.items():
        if any(row[usual:]):
            raise ValueError(f"{path}, row {line} has {len(row)} cells, not {usual}. {STRAY}")
    data, titles = [*body.values()], sum(map(bool, rows[:start])) - bool(header)
    names, decimal = _names(header, data, path), _decimal_mark(data, path)
    codes = [j for j, cell in enumerate(data[0]) if DIGITS.fullmatch(cell)]
    return Layout(separator, decimal, start, header, names, codes, titles)


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor a way of writing that there is none."""
    return not (is_number(cell) or BLANK.fullmatch(cell) or cell.lower().lstrip("+-") == "inf")


def is_data(row: Row, header: Row) -> bool:
    """Whether a row is not empty, a comment or the header again."""
    if _is_empty(row) or row[0] == "#" or (row[0].startswith("#") and not _numbers(row[1:])):
        return False
    return _folded(row) != _folded(header)


def _is_empty(row: Row) -> bool:
    """A formula that is filled down a sheet leaves its errors in the empty rows."""
    return all(map(ERROR.fullmatch, filter(None, row)))


def _numbers(row: Row) -> Row:
    """The numbers among a row's first cells."""
    return [*filter(is_number, row[:FIRST_COLUMNS])]


def _folded(row: Row) -> list[str | float]:
    """A row's first cells, in a form that is the same however they were typed."""
    return [_value(cell, cell.casefold()) for cell in row[:FIRST_COLUMNS] if cell]


def _value(cell: str, otherwise: str | float = np.nan) -> str | float:
    is_plain = is_number(cell) and not cell.isalpha()
    return float(cell.replace(",", ".").replace("−", "-")) if is_plain else otherwise


def _split(lines: list[str], separator: str) -> list[Row]:
    if separator == " ":
        # NumPy writes its header as a comment. One with a number in it is no more than a comment.
        lines = [COMMENT.sub("", line.expandtabs().strip()) for line in lines]
    with suppress(csv.Error):  # With the wrong separator, a wide row is one overlong cell.
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return [[] if _is_empty(cells := [*map(str.strip, row)]) else cells for row in rows]
    return []


def _merit(lines: list[str], separator: str) -> float:
    """The share of cells that are numbers, and one more if a row of words is as wide as the data.

    It is less than none if the separator cannot be the one.
    """
    rows = [*filter(None, _split(lines, separator))]
    late = [row for row in rows[-LAST_ROWS:] if len(row) > 1]
    if 2 * len(late) <= len(rows[-LAST_ROWS:]):
        return -1
    cells = [cell for row in late for cell in row[:FIRST_COLUMNS] if cell]
    words = [*filterfalse(is_number, cells)]
    # Decimal commas, or spaces within a cell, leave the true separator inside the pieces.
    stronger = {",": ";\t", " ": ";,|"}.get(separator, "")
    if sum(any(mark in cell for mark in stronger) for cell in words) >= len(late):
        return -0.5
    headers = [len(row) for row in rows[:LAST_ROWS] if all(map(is_word, row[1:FIRST_COLUMNS]))]
    return (mode(map(len, late)) in headers) + 1 - len(words) / len(cells)


def _is_one_column_with_decimal_commas(lines: list[str]) -> bool:
    """Whether every row is one number, and some heading or whole number has no comma."""
    filled = [",".join(row).rstrip(";") for row in _split(lines, ",") if is_data(row, [])]
    split = [cell for cell in filled if "," in cell or ";" in cell]
    return any(map(is_number, filled)) and all(map(is_number, split)) and split != filled


def _find_header(rows: list[Row], path: Path) -> tuple[int, Row]:
    """The number of lines above the data, and the header if there is one."""
    filled = [*filter(None, rows)]
    late = filled[len(filled) // 2 :][-LAST_ROWS:]
    width = mode(sum(map(bool, row)) for row in late)
    votes = Counter(j for row in late for j, cell in enumerate(row) if is_number(cell))
    numeric = sorted(j for j in votes if 2 * votes[j] > len(late))

    top = []  # The rows that are no titles, down to the first that has a number where the data does.
    for i in [i for i, row in enumerate(rows) if row and not _is_title(row, width)][:LAST_ROWS]:
        top.append(i)
        if _numbers(_cells(rows[i], numeric)):
            break
    named = [i for i in top if _names_labels(*rows[i:])]
    if width == 1:  # Then a title is as wide as a heading.
        named += [i for i in top if is_headed(SCORE, rows[i][0])]
        top = top[-2:] if numeric else top
    first = [*named, *top, len(rows)][0]
    if named or (top and _is_heading(numeric, *rows[first:])):
        _refuse_second_header(rows, first, numeric, path)
        return first + 1, rows[first]
    return first, []


def _is_title(row: Row, width: int) -> bool:
    """Whether a row is a comment, or has too few cells to be the header or data of this width."""
    has_bare_index = len(row) == width and row[0] == ""
    is_short = sum(map(bool, row)) + has_bare_index < max(min(width, 2), FULL_ROW * width)
    is_comment = row[0].startswith("#") and len(row) != width
    return is_comment or (is_short and not (_numbers(row[2:]) or _counts_columns(row)))


def _names_labels(row: Row, *below: Row) -> bool:
    """Whether a cell is a heading such as "User", and not the label of someone with more rows."""
    return any(names_labels(cell) and not _recurs(j, row, *below) for j, cell in enumerate(row))


def _is_heading(numeric: list[int], row: Row, *below: Row) -> bool:
    """Whether the cells above the numbers are words, or numbers that cannot be measurements."""
    if any(_recurs(j, row, *below) for j, cell in enumerate(row) if cell and j not in numeric):
        return False
    cells = [*filter(None, _cells(row, numeric))]
    if 2 * sum(map(is_word, cells)) > len(cells) or _counts_columns(row):
        return True
    own, *others = np.array([[*map(_value, _cells(r, numeric))] for r in (row, *below) if r])
    # Wavelengths, say: they run one way, in equal steps or unlike every column below them.
    steps = np.diff(own)
    if len(others) < LAST_ROWS or not 0 < len(steps) == abs(np.sign(steps).sum()):
        return False
    is_outside = (own > np.fmax.reduce(others)) | (own < np.fmin.reduce(others))
    is_rounder = (own % 1 == 0) & (np.mean(np.mod(others, 1) == 0, axis=0) < 0.1)
    return all(is_outside | is_rounder) or (len(steps) > 2 and np.allclose(steps, steps[0]))


def _counts_columns(row: Row) -> bool:
    """Whether the numbers in a row count 0, 1, 2, ..., as the default headings of pandas do."""
    numbers = _numbers(row)
    is_long_enough = len(numbers) > 2 or (row[0] == "" and numbers[:1] == ["0"])
    return (
        is_long_enough and "".join(numbers).isdecimal() and all(np.diff([*map(int, numbers)]) == 1)
    )


def _recurs(column: int, row: Row, *below: Row) -> bool:
    """Whether a cell stands again lower in its column, other than in a repeated header."""
    return any(is_data(other, row) for other in below if row[column] in _cells(other, [column]))


def _cells(row: Row, columns: list[int]) -> Row:
    return [row[j] if j < len(row) else "" for j in columns[:FIRST_COLUMNS]]


def _refuse_second_header(rows: list[Row], first: int, numeric: list[int], path: Path) -> None:
    below = [i for i, row in enumerate(rows) if i > first and is_data(row, rows[first])]
    for i in below[:1]:
        cells = _cells(rows[i], numeric)
        has_headings = any(map(is_word, cells)) or _names_labels(*rows[i:])
        if len(numeric) > 1 and has_headings and not _numbers(cells):
            raise ValueError(
                f"{path}, row {i + 1} has no numbers, so there seem to be two header rows. Keep one "
                "row of headings. If it is a failed sample, delete it."
            )


def _names(header: Row, body: list[Row], path: Path) -> list[str]:
    """One for each column, counting any that a trailing separator makes."""
    width = max(map(len, [header, *body]))
    if width > MOST_COLUMNS:
        raise ValueError(f"{path} has over {MOST_COLUMNS:,} columns. Give each sample one row.")
    if not header:
        return [*map(str, range(width))]
    if all(len(row) == len(header) + 1 and row[-1] for row in body):
        header = ["", *header]  # R gives its row names no heading.
    cells = zip_longest(range(width), header, fillvalue="")
    return [" ".join(cell.removeprefix("# ").split()) or f"Unnamed: {j}" for j, cell in cells]


def _decimal_mark(body: list[Row], path: Path) -> str:
    numbers = [cell for row in body for cell in _numbers(row)]
    commas = [cell for cell in numbers if "," in cell]
    if len(commas) <= sum("." in cell for cell in numbers):
        return "."
    if all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas):
        for column in zip(*body):
            if set(column) & set(commas) and any(re.fullmatch(r"-?\d{3}", c) for c in column):
                raise ValueError(
                    f"{path}: is the comma in {commas[0]!r} a decimal mark, or does it mark "
                    "thousands? Save the file with decimal points and no thousands separator."
                )
    return ","
