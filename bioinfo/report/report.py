"""`Report`: the sections of a report, each worked out when it is first asked for."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from bioinfo.core._messages import BAD_INPUT, message
from bioinfo.core._types import AnyPath
from bioinfo.core.samples import Samples
from bioinfo.estimate._input import features_of, is_images
from bioinfo.estimate.results import Information
from bioinfo.report import sections
from bioinfo.report.folder import (
    SECTIONS,
    check_folder,
    section_files,
    table_file,
    text_file,
    write_files,
)
from bioinfo.report.sections import Section

DISTRIBUTION = "biometric-information"
MOST_NUMBERS, FEWEST_ROWS = 2**23, 100  # A spectrum then takes seconds at most.


class Report:
    """The figures, tables and methods for a result of `measure`.

    Each section is worked out when it is first used. If the Gaussian model was rejected, could not be
    fitted, or rests on learnt features, none of its figures appears. Explained in the chapter
    "Your own data".

    Parameters
    ----------
    data : Samples
        As `read_samples` returns it, or ``Samples(x, person, session)``.
    result : Information
        What `measure` gave for `data`.
    path, labels_path, probe_path : str or path, optional
        Where the samples, their labels and any altered copy were read from. `save` never replaces
        them, and the methods give their files' names.
    gallery : iterable of int
        Further sizes of gallery to quote.
    fpir : float, optional
        The rate of false alarms at which the methods quote the misses.
    rng : int
        The seed that `measure` was given. The methods state it, and the sections use it too.

    Examples
    --------
    >>> data = read_samples(datasets.EXAMPLE)
    >>> report = Report(data, measure(data), path=datasets.EXAMPLE)
    >>> report.features.table["Feature"][0]
    'middle_mm'
    """

    def __init__(
        self,
        data: Samples,
        result: Information,
        *,
        path: AnyPath | None = None,
        labels_path: AnyPath | None = None,
        probe_path: AnyPath | None = None,
        gallery: Iterable[int] = (),
        fpir: float | None = None,
        rng: int = 0,
    ) -> None:
        if not isinstance(data, Samples) or data.person is None:
            raise ValueError("A report needs the people too: give Samples(x, person, session).")
        self._data, self._result, self._seed = data, result, rng
        self._gallery, self._fpir, self._found = list(gallery), fpir, result.identification
        self._sizes = self._found.sizes(self._gallery)
        given = {"samples": path, "labels": labels_path, "altered samples": probe_path}
        self._inputs = {k: os.path.abspath(os.path.expanduser(p)) for k, p in given.items() if p}

    @cached_property
    def identification(self) -> Section:
        """The identification rate against the size of the gallery, with its interval."""
        return sections.identification(self._found, self._sizes)

    @cached_property
    def bits(self) -> Section:
        """The bits shown with no model, beside the model's."""
        return sections.bits(self._result)

    @cached_property
    def spectrum(self) -> Section:
        """The eigenvalues of the covariance of up to 10,000 rows, as given and at unit variance."""
        return sections.spectrum(*self._some_rows)

    @cached_property
    def people(self) -> Section:
        """The model's bits for random groups of people, against the size of the group."""
        return sections.people(self._result, self._seed)

    @cached_property
    def distinctiveness(self) -> Section:
        """Each probed person's distinctiveness in bits, and their rate among all of the people."""
        return sections.distinctiveness(self._found)

    @cached_property
    def features(self) -> Section:
        """Each feature's share of variance between people; for the best 15, the model's bits."""
        return sections.features(self._result, *self._some_rows)

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """The far rows, which the model alone set aside, with their places in the source and labels."""
        rows = list(self._result.suspect_rows)
        table = pd.DataFrame({"Sample, from 0": rows}, dtype=int)
        if self._data.rows is not None:
            table["Row or file in the source"] = [self._data.rows[row] for row in rows]
        table["Labelled as"] = pd.Series(self._data.person).iloc[rows].to_numpy()
        return table

    @cached_property
    def methods(self) -> str:
        """A paragraph for a paper: the input, the result's own lines, the protocol and the software."""
        data, result, found = self._data, self._result, self._found
        probes = "from other sessions" if data.session is not None else "taken to be independent"
        sentences = [
            *found.cautions,
            *(f"The {what} were read from {Path(p).name}." for what, p in self._inputs.items()),
            *result.lines(data.rows, self._gallery, self._fpir),
            *result.notes,
            f"There were {found.probes:,} trials of identification, with probes {probes}.",
            f"All figures are from the Python package {DISTRIBUTION} {version(DISTRIBUTION)} "
            f"(seed {self._seed}).",
        ]
        return " ".join(filter(None, dict.fromkeys(sentences)))

    def save(self, folder: AnyPath) -> None:
        """Save each section as PDF, PNG and CSV, with suspects.csv, captions.txt and methods.txt.

        In the tables, a name that a spreadsheet would take for a formula gets an apostrophe in front.

        Parameters
        ----------
        folder : str or path
            It is made if need be. The unedited files of an earlier report are replaced, but no
            others. A manifest, ``report.sha256``, records which they are.

        Raises
        ------
        ValueError
            If `check_folder` refuses the folder. Nothing has then been written.
        """
        files = {"methods.txt": text_file(self.methods), "suspects.csv": table_file(self.suspects)}
        captions = (f"{name}: {getattr(self, name).caption}" for name in SECTIONS)
        files["captions.txt"] = text_file("\n\n".join(captions))
        for name in SECTIONS:
            files |= section_files(name, getattr(self, name))
        check_folder(folder, self._inputs.values())  # Only now, as a file may be edited meanwhile.
        write_files(Path(folder).expanduser(), files)

    @cached_property
    def _some_rows(self) -> tuple[pd.DataFrame, dict[str, Any]]:
        """Rows few enough to hold, indexed by person; and remarks on them, for a caption."""
        from_images = is_images(self._data)
        rows = features_of(self._data, from_images)
        numbers, person = self._result._some_rows[:, : max(MOST_NUMBERS // rows.width, FEWEST_ROWS)]
        numbered = [f"DCT {j + 1}" if from_images else str(j) for j in range(rows.width)]
        return pd.DataFrame(rows.read_at(numbers), person, rows.names or numbered), {
            f"This uses {len(person):,} rows of {len(set(person)):,} people.": True,
            "One row was drawn from each session.": self._data.session is not None,
            "Far rows are left out.": self._result.suspect_rows,
            "The features are DCT coefficients, from the lowest frequency up.": from_images,
        }


@contextmanager
def plain_errors() -> Iterator[None]:
    """End a ``with`` block at an error in the input, and print its message with no traceback.

    The message goes to standard error. A notebook then runs on, so that its later cells replace
    whatever they showed before.

    Returns
    -------
    context manager
        It stops the errors that the command too reports as bad input. Others pass through.
    """
    try:
        yield
    except BAD_INPUT as error:
        print(f"Stopped: {message(error)}", file=sys.stderr)
