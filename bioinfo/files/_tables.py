"""The one reader of tables, for samples, labels and scores alike: text, workbooks and Parquet."""

import csv
import gzip
import io
import json
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any
from warnings import catch_warnings

import pandas as pd

from bioinfo.core._messages import optional
from bioinfo.core._types import AnyPath
from bioinfo.files._cells import Table, strings, table_of
from bioinfo.files._layout import FIRST_LINES, STRAY, is_data, layout_of

WORKBOOKS, PARQUET = (".xlsx", ".xlsm"), (".parquet", ".pq")
UTF_8 = "utf-8-sig"  # With or without the mark that spreadsheets put first.
LONG_ROW = r".*Expected (\d+) fields in line (\d+), saw (\d+)"  # As pandas words it.
CONVERSIONS = {
    ".pkl .pickle .joblib .pt .pth": "Loading a pickle can run any code in it. If you trust the file, "
    "load it in your own script, call .numpy() on any tensor, and save it with "
    "numpy.savez('samples.npz', x=features, person=labels).",
    ".xls .ods": "Save it as xlsx or CSV.",
    ".zip": "Unpack it first.",
    ".scp": "Convert it to text with `copy-vector scp:{} ark,t:vectors.txt`.",
}


def existing(path: AnyPath) -> Path:
    """The path, if there is anything at it."""
    found = Path(path).expanduser()
    if not found.exists():
        raise FileNotFoundError(f"There is no file or folder {os.path.abspath(found)}.")
    return found


def ending(path: Path) -> str:
    """The file's ending in lower case, before any ".gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_table(path: Path, *, spaces: bool = True) -> Table:
    """Read text, a workbook or Parquet. `spaces` says whether they too may separate columns."""
    for endings, advice in CONVERSIONS.items():
        if ending(path) in endings.split():
            raise ValueError(f"{path} is not loaded. {advice.format(path)}")
    if ending(path) in PARQUET:
        return _read_parquet(path)
    if ending(path) in WORKBOOKS:
        text, notes = _sheet_as_text(path)
        return _read_text(path, partial(io.StringIO, text), ",", *notes)
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return _read_text(path, partial(opener, path, "rt", encoding=UTF_8), ",;\t|" + " " * spaces)


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Turn a failure to read text into advice."""
    try:
        yield
    except UnicodeDecodeError:
        raise ValueError(
            f"{path} is not UTF-8 text. Save a table as 'CSV UTF-8', or convert a Kaldi archive with "
            f"`copy-vector ark:{path} ark,t:vectors.txt`."
        ) from None
    except (gzip.BadGzipFile, EOFError, zlib.error, json.JSONDecodeError) as error:
        raise ValueError(f"{path} is not a whole {path.suffix} file ({error}).") from None
    except pd.errors.ParserError as error:
        fault = re.sub(LONG_ROW, r"row \2 has \3 cells, not \1", str(error).strip())
        raise ValueError(f"{path}, {fault}. {STRAY}") from None


def _read_text(path: Path, opened: Callable[[], Any], separators: str, *notes: str) -> Table:
    with decoding(path), opened() as file:
        layout = layout_of([*islice(file, FIRST_LINES)], separators, path)
    if layout.titles:
        notes += (f"Title rows above the table were passed over: {layout.titles}.",)

    @decoding(path)
    def read(**options: Any) -> pd.DataFrame:
        with opened() as file, catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            cells = pd.read_csv(
                file,
                sep=layout.separator.replace(" ", r"\s+"),
                names=range(len(layout.names)),
                skiprows=layout.start,
                decimal=layout.decimal,
                keep_default_na=False,
                na_values=[""],
                skip_blank_lines=False,
                skipinitialspace=True,
                **options,
            )
        cells.index += layout.start + 1
        return cells

    cells = _without_filler(read(dtype=dict.fromkeys(layout.codes, "str")), layout.header)
    return Table(path, layout.names, cells, bool(layout.header), notes, layout.decimal, read)


def _without_filler(cells: pd.DataFrame, header: list[str]) -> pd.DataFrame:
    """Drop the rows that are not data. The first column in use shows which few may not be."""
    first = cells[cells.notna().any().argmax()]
    headings = pd.Series(["", *header]).str.lower()
    if first.dtype.kind in "biuf":
        is_odd = first.isin(pd.to_numeric(headings, errors="coerce"))  # NaN is among them.
    else:
        is_odd = (text := strings(first).str.lower()).isin(headings) | text.str.startswith("#")
    rows = zip(cells.index[is_odd], cells[is_odd].to_numpy(object, na_value=""))
    return cells.drop([i for i, row in rows if not is_data([str(c).strip() for c in row], header)])


def _read_parquet(path: Path) -> Table:
    arrow = optional("pyarrow", "parquet")
    try:
        table = table_of(pd.read_parquet(path), path)
    except (arrow.ArrowException, OSError) as error:
        raise ValueError(f"{path} is not a readable Parquet file ({error}).") from None
    table.cells.index += 1
    return table


def _sheet_as_text(path: Path) -> tuple[str, list[str]]:
    """A workbook's largest sheet as CSV, so that one reader serves; and a note if it has others."""
    sheets = {name: list(sheet.values) for name, sheet in _sheets(path, values=True).items()}
    name = max(sheets, key=lambda name: sum(cell is not None for cell in chain(*sheets[name])))
    if None in chain(*sheets[name]):  # A formula that no program has worked out reads as empty.
        for value, cell in zip(chain(*sheets[name]), chain(*_sheets(path, values=False)[name])):
            if value is None and cell.data_type == "f":
                raise ValueError(
                    f"{path}, cell {cell.coordinate} is a formula with no stored value. Open the "
                    "workbook in a spreadsheet program and save it, or paste the values in."
                )
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(sheets[name])
    return text.getvalue(), [f"The largest sheet was read: {name!r}."] * (len(sheets) > 1)


def _sheets(path: Path, *, values: bool) -> dict[str, Any]:
    """The sheets, whose formulas give their stored `values`, or else their text."""
    load = optional("openpyxl", "excel").load_workbook
    try:
        book = load(io.BytesIO(path.read_bytes()), read_only=True, data_only=values)
    except Exception as error:  # A damaged workbook can fail anywhere in zipfile, XML or openpyxl.
        raise ValueError(f"{path} is not a readable xlsx workbook ({error}).") from None
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs state the wrong size.
    return {sheet.title: sheet for sheet in book.worksheets}
