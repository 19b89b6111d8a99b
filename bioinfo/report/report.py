"""`Report`: the sections of a report, each worked out when it is first asked for.

The Gaussian model's figures come from the means and the scatter that `measure` kept, and appear only
if the result itself would print the model's bits.
"""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bioinfo.core._checks import log_spaced
from bioinfo.core._messages import BAD_INPUT, message
from bioinfo.core._types import AnyPath, Bools
from bioinfo.core.samples import Samples
from bioinfo.core.scatter import whitener_of
from bioinfo.estimate._input import FEWEST_PEOPLE, features_of, is_images
from bioinfo.estimate._scatter import Moments
from bioinfo.estimate.noise_curve import NoiseCurve
from bioinfo.estimate.results import Information
from bioinfo.matching.identification import Identification
from bioinfo.report.folder import (
    SECTIONS,
    check_folder,
    section_files,
    table_file,
    text_file,
    write_files,
)
from bioinfo.report.sections import (
    Draw,
    Section,
    draw_bits,
    draw_distinctiveness,
    draw_features,
    draw_identification,
    draw_people,
    draw_sentence,
    draw_spectrum,
)
from bioinfo.spectra.eigenvalues import scree

DISTRIBUTION = "biometric-information"
MOST_NUMBERS, FEWEST_ROWS = 2**23, 100  # A spectrum then takes seconds at most.
ROUND_SIZES = [step * 10**power for power in range(9) for step in (1, 2, 5)]
GROUP_SIZES, GROUPS_OF_EACH = 6, 5  # Enough to show a drift, and the luck about it.
MOST_BARS = 15  # More would squeeze the page.
DIGITS = 6  # Beyond these, rounding error would rank equals, or set the scale where all is zero.

Remarks = dict[str, Any]  # Sentences for a caption, each with the condition under which it applies.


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
        found, largest = self._found, max(self._sizes)
        sizes = sorted({*self._sizes, *(n for n in ROUND_SIZES if 1 < n < largest)})
        table = pd.DataFrame({"gallery": sizes, "forecast": np.greater(sizes, found.people)})
        for prefix, each in _attackers(found).items():
            rates = [(each.rate(n), *each.interval(n)) for n in sizes]
            table[[prefix + name for name in ("rate", "low", "high")]] = rates
        alt = (
            "Errors on logarithmic axes, with 95% intervals: against the number of people, and on "
            "a watch list against the false alarms."
        )
        remarks = {
            "Solid lines are counted, and dashed ones are forecasts. Zero lies below the axes.": True,
            "The probes are altered samples. Judge the alteration by the lower curve.": found.informed,
        }
        return self._section(table, partial(draw_identification, found, largest), alt, remarks)

    @cached_property
    def bits(self) -> Section:
        """The bits shown with no model, beside the model's."""
        result = self._result
        rows: list[tuple[Any, ...]] = [("The floor", result.shown_bits, np.nan, np.nan)]
        if result._shows_model and result.interval:
            model = f"Gaussian model ({_standing(result)})", result.bits, *result.interval
            rows = [model, *rows, ("The Gaussian twin's floor", result.twin_bits, np.nan, np.nan)]
        table = pd.DataFrame(rows, columns=["figure", "bits", "low", "high"]).dropna(subset="bits")
        alt = "The bits in one sample. The floor is a lower limit that needs no model."
        remarks = {
            "They are those of the unaltered samples.": self._found.informed,
            _on_the_model(result): True,
            "The black line is its 95% interval.": result._shows_model,
        }
        return self._section(table, partial(draw_bits, table), alt, remarks)

    @cached_property
    def spectrum(self) -> Section:
        """The eigenvalues of the covariance of up to 10,000 rows, as given and at unit variance."""
        rows, remarks = self._some_rows
        largest = np.abs(rows.to_numpy()).max() or 1
        with np.errstate(over="ignore"):  # Any finite value can be measured, but not squared.
            given = scree(rows.to_numpy() / largest) * largest * largest
        table = pd.DataFrame({"Rank": np.arange(len(given)) + 1, "As given": given})
        table["Scaled to unit variance"] = scree(_standardised(rows).to_numpy())
        alt = "The eigenvalues of the features' covariance against their rank, on logarithmic axes."
        return self._section(table, partial(draw_spectrum, table), alt, remarks)

    @cached_property
    def people(self) -> Section:
        """The model's bits for random groups of people, against the size of the group."""
        result, columns = self._result, ["people", "bits", "lower bound"]
        if not (result._shows_model and result._moments and result.interval):
            alt = "There is no model's figure to set against the number of people."
            table, remarks = pd.DataFrame(columns=columns), {_on_the_model(result): True}
            return self._section(table, partial(draw_sentence, alt), alt, remarks)

        everyone = len(result._moments.counts), result.bits, False
        table = pd.DataFrame([*_groups(result._moments, self._seed), everyone], columns=columns)
        table["lower bound"] |= result.status == "lower bound"
        alt = "The model's bits for random groups of people, against the size of the group."
        remarks = {f"All share the full model's scatter within people ({_standing(result)}).": True}
        return self._section(table, partial(draw_people, table, result.interval), alt, remarks)

    @cached_property
    def distinctiveness(self) -> Section:
        """Each probed person's distinctiveness in bits, and their rate among all of the people."""
        found = self._found
        table = pd.DataFrame({"person": list(found.distinctiveness)})
        for prefix, each in _attackers(found).items():
            table[f"{prefix}bits"] = table.person.map(each.distinctiveness.get).round(DIGITS)
            table[f"{prefix}rate"] = table.person.map(each.person_rates(each.people).get)
        table = table.sort_values("bits", ascending=False, kind="stable", ignore_index=True)
        alt = "The distinctiveness of each person who had a probe, in falling order."
        remarks = {
            "Hollow points are forecasts, which rank people but promise nothing.": True,
            "The probes are altered samples, against the originals.": found.informed,
        }
        return self._section(
            table, partial(draw_distinctiveness, table, found.people), alt, remarks
        )

    @cached_property
    def features(self) -> Section:
        """Each feature's share of variance between people; for the best 15, the model's bits."""
        rows, on_rows = self._some_rows
        table = _ranked_features(rows, self._result)
        drawn = table.head(MOST_BARS).round(DIGITS)
        alt = "The share of each feature's variance that lies between people."
        remarks = {
            **on_rows,
            f"Choosing the best of {len(table):,} flatters them.": len(table) > MOST_BARS,
            "A missing bar's feature is constant, or follows from others.": drawn.isna().any(
                axis=None
            ),
            f"The bits are the model's ({_standing(self._result)}).": "Alone" in table,
        }
        return self._section(table, partial(draw_features, drawn), alt, remarks)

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

    def _section(self, table: pd.DataFrame, draw: Draw, alt: str, remarks: Remarks) -> Section:
        """Its caption has any cautions, the `alt` text, and each remark whose condition holds."""
        caption = " ".join([*self._found.cautions, alt, *filter(remarks.get, remarks)])
        return Section(table, caption, alt, draw)

    @cached_property
    def _some_rows(self) -> tuple[pd.DataFrame, Remarks]:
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


def _attackers(found: Identification) -> dict[str, Identification]:
    """The result, and any informed attacker's, each under the prefix of its columns."""
    return {"": found, "informed ": found.informed} if found.informed else {"": found}


def _on_the_model(result: Information) -> str:
    """The result's own line, less the reason why there is no model, which may hold the user's text."""
    return result._on_the_model() if result.interval else "A Gaussian model cannot be fitted."


def _standing(result: Information) -> str:
    """What kind of figure a model that may be shown gives, and its verdict."""
    return f"{result.status}; {'not rejected' if result.gaussian_fits else 'untested'}"


def _groups(moments: Moments, seed: int) -> Iterator[tuple[int, float, bool]]:
    """For random groups of people: the size, the model's bits, and whether those are a lower bound."""
    random, counts = np.random.default_rng(seed), moments.counts
    whitener = whitener_of(moments.within)
    for size in sorted(log_spaced(FEWEST_PEOPLE, len(counts), GROUP_SIZES)[:-1] * GROUPS_OF_EACH):
        group = random.choice(len(counts), size, replace=False)
        curve = NoiseCurve(moments.means[group], whitener, counts[group], sum(counts - 1))
        # To extrapolate for a small group would take longer than the whole of `measure`.
        yield size, curve.bounds()[0], curve.end > 1


def _ranked_features(rows: pd.DataFrame, result: Information) -> pd.DataFrame:
    """The features by their share of variance between people, with the model's bits for the best."""
    x, moments = _standardised(rows), result._moments
    residuals = x - x.groupby(level=0).transform("mean")
    share = 1 - (residuals**2).sum() / (len(x) - x.index.nunique()) / x.var()
    table = share.round(DIGITS).rename_axis("Feature").reset_index(name="Share")
    table = table.sort_values("Share", ascending=False, kind="stable")
    if result._shows_model and moments and moments.columns is not None:
        columns, best = moments.columns, np.intersect1d(table.index[:MOST_BARS], moments.columns)
        table["Alone"] = {j: _bits_in(moments, columns == j) for j in best}
        if result.status == "measured":  # A difference of two guesses would say little.
            total = _bits_in(moments, columns >= 0)
            table["Loss"] = {j: total - _bits_in(moments, columns != j) for j in best}
    return table.reset_index(drop=True)


def _bits_in(moments: Moments, used: Bools) -> float:
    """The model's bits in some of its features: the least they can be, if people are too few."""
    if not any(used):
        return 0.0
    whitener = whitener_of(moments.within[used][:, used])
    return NoiseCurve(moments.means[:, used], whitener, moments.counts).bounds()[0]


def _standardised(rows: pd.DataFrame) -> pd.DataFrame:
    """Each column at unit variance, or zero if it never varies."""
    x = rows / rows.abs().max()  # So that no square overflows.
    return ((x - x.mean()) / x.std(ddof=0)).fillna(0)
