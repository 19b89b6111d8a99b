"""Writing a report's files, without harm to the user's own.

A manifest in the folder holds the digest of each file that was written. A file may be replaced only
while it still has that digest.
"""

import csv
import io
import os
import re
import tempfile
import warnings
import zlib
from collections.abc import Iterable, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.layout_engine import TightLayoutEngine

from bioinfo import plots
from bioinfo.core._disk import write_whole
from bioinfo.core._types import AnyPath
from bioinfo.report.sections import Section

SECTIONS = "identification", "bits", "spectrum", "people", "distinctiveness", "features"
FILES = ["methods.txt", "captions.txt", "suspects.csv"]
FILES += [f"{name}.{suffix}" for name in SECTIONS for suffix in ("csv", "pdf", "png")]
MANIFEST, HEADING = "report.sha256", b"# What bioinfo wrote here, and may replace.\n"
PRINT_DPI = 300  # What journals ask of a picture.
QUICK_PNG = {"compress_type": zlib.Z_RLE}  # For flat colours, it is also the smaller.
PRINT_STYLE = {
    "pdf.fonttype": 42,  # TrueType, which publishers accept.
    "font.family": ["STIXGeneral", "DejaVu Sans"],  # The second takes four times as long to embed.
    "axes.titley": 1,  # To look for a free place would measure every tick again.
    "figure.constrained_layout.use": False,  # It would be done afresh at each save.
}
FORMULA_STARTS = tuple("=+-@＝＋－＠")  # A spreadsheet would run a cell that begins so.


def check_folder(folder: AnyPath, inputs: Iterable[AnyPath | None] = ()) -> None:
    """Refuse a folder in which a report could not be saved, or would harm other files.

    `Report.save` does so too. Call this before a long computation, to fail early. It creates nothing.

    Parameters
    ----------
    folder : str or path
        It need not exist. A file in it may be replaced only if an earlier report wrote it, and it has
        not been edited since. The folder's ``report.sha256`` records which those are.
    inputs : iterable of str, path or None
        The files and folders that the data comes from. None is passed over.

    Raises
    ------
    ValueError
        With the reason, and the way out.
    """
    place = Path(folder).expanduser()
    taken = [place / name for name in (MANIFEST, *FILES) if os.path.lexists(place / name)]
    for source in (Path(path).expanduser() for path in inputs if path is not None):
        if source.is_dir() and place.resolve().is_relative_to(source.resolve()):
            raise ValueError(f"A report would be read as samples of {source}. Save it elsewhere.")
        if source.exists() and any(path.exists() and path.samefile(source) for path in taken):
            raise ValueError(f"The report would replace the input {source}. Choose another folder.")
    nearest = next(path for path in (place, *place.absolute().parents) if os.path.lexists(path))
    try:
        for path in taken:
            if not _is_as_written(path):
                raise ValueError(
                    f"The report would replace {path}, which was edited, or is not on record as a "
                    "report's. Choose another folder, or move that file away."
                )
            path.open("r+b").close()
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise ValueError(f"Cannot save in {folder}: {error}. Choose another folder.") from None


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Put files into a folder that has been checked, so that it is safe to stop at any point.

    Until all are written, the manifest vouches for both the old files and the new.
    """
    manifest, entries = folder / MANIFEST, b"".join(map(_entry, files, files.values()))
    write_whole(manifest, (manifest.read_bytes() if manifest.exists() else HEADING) + entries)
    for name, content in files.items():
        write_whole(folder / name, content)
    write_whole(manifest, HEADING + entries)


def text_file(text: str) -> bytes:
    """Some lines as UTF-8, even if they name a file whose name is not."""
    return f"{text.rstrip()}\n".encode(errors="backslashreplace")


def table_file(table: pd.DataFrame) -> bytes:
    """A table as CSV. All text is quoted, since some spreadsheets start a cell at a semicolon."""
    return text_file(table.map(_as_text).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC))


def section_files(name: str, section: Section) -> dict[str, bytes]:
    """A section's table, and its figure as PDF and PNG, under their names."""
    pdf, png = io.BytesIO(), io.BytesIO()
    with matplotlib.style.context([plots.STYLE, PRINT_STYLE]), warnings.catch_warnings():
        # A letter that the font lacks is drawn as a box, and the table has the name in full.
        warnings.filterwarnings("ignore", "Glyph .* missing from", UserWarning)
        figure = section.draw(Figure())
        TightLayoutEngine(pad=0.5).execute(figure)
        figure.savefig(pdf, format="pdf")
        figure.savefig(png, format="png", dpi=PRINT_DPI, pil_kwargs=QUICK_PNG)
    forms = {"csv": table_file(section.table), "pdf": pdf.getvalue(), "png": png.getvalue()}
    return {f"{name}.{suffix}": content for suffix, content in forms.items()}


def _is_as_written(path: Path) -> bool:
    """Whether a file is one that a report left. The manifest, checked first, is known by its form."""
    manifest = path.with_name(MANIFEST)
    if path.is_symlink() or not (path.is_file() and manifest.exists()):
        return False
    if path == manifest:
        return bool(re.fullmatch(HEADING + rb"([0-9a-f]{64}  \S+\n)+", manifest.read_bytes()))
    return _entry(path.name, path.read_bytes()) in manifest.read_bytes()


def _entry(name: str, content: bytes) -> bytes:
    """A line of the manifest, as ``sha256sum`` would write it."""
    return f"{sha256(content).hexdigest()}  {name}\n".encode()


def _as_text(cell: Any) -> Any:
    """An apostrophe in front keeps a spreadsheet from taking a name for a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(FORMULA_STARTS)
    return f"'{cell}" if is_formula else cell
