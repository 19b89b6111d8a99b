"""Each command: from its options to its fields for --json, and its lines otherwise."""

import os
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

import bioinfo
from bioinfo.core._types import Floats
from bioinfo.files._sources import Choices
from bioinfo.files.samples import read_pair, read_samples
from bioinfo.matching._curve import FARTHEST_FORECAST
from bioinfo.matching.open_set import USUAL_FPIR
from bioinfo.matching.rates import FEWEST_FALSE_MATCHES, ONE_FALSE_MATCH_IN

Output = tuple[dict[str, Any], list[str]]
FITTED_RANKS = 4, 100  # As in the book, so that a user's slope can be set beside its slopes.
EIGENVALUES_PRINTED = 10  # They fill a line. --json gives them all.
PLOT_INCHES, PLOT_DPI = (5, 3.4), 200  # Fits the width of a printed page, and is sharp there.
ON_COLUMNS = "columns", "person_column", "session_column", "left_out"  # The keys on what was read.


def measure(options: Namespace) -> Output:
    """Measure, and save the report if asked. A folder that would be refused is refused first."""
    (path,), gallery, fpir = options.paths, options.gallery, options.fpir
    inputs = {"path": path, "labels_path": options.labels, "probe_path": options.probe}
    if options.report is not None:
        from bioinfo.report import Report, check_folder

        check_folder(options.report, inputs.values())
    if options.probe is None:
        data, probe = read_samples(path, **_choices(options)), None
    else:
        data, probe = read_pair(path, options.probe, Choices(**_choices(options)), is_altered=True)
    reach = FARTHEST_FORECAST * len(set(data.person))
    if max(gallery, default=0) > reach:
        raise ValueError(f"A gallery is out of reach: these people support at most {reach:,}.")
    result = bioinfo.measure(data, probe=probe, **_protocol(options))

    fields = _public(result) | _named(data, *ON_COLUMNS)
    fields |= _named(result, "suspects_set_aside", "bits_without_suspects", "distinctiveness")
    fields["identification"] = _rates(result.identification, options)
    if data.rows is not None:
        fields["suspect_places"] = [data.rows[row] for row in result.suspect_rows]
    lines = result.lines(data.rows, gallery, fpir)
    if options.report is not None:
        report = Report(data, result, **inputs, gallery=gallery, fpir=fpir, rng=options.seed)
        report.save(options.report)
        lines.append(f"The report is in {options.report}. Start with methods.txt.")
    return fields, lines


def compare(options: Namespace) -> Output:
    """Compare two files' features, under the files' names, or their paths if those are alike."""
    path, other = options.paths
    pair = read_pair(path, other, Choices(**_choices(options)), is_altered=False)
    result = bioinfo.compare(*pair, **_protocol(options))
    names: Any = [Path(os.path.abspath(each)).name for each in options.paths]
    names = options.paths if names[0] == names[1] else names
    fields = _public(result) | {"notes": pair[1].notes, "open_set": None}
    with suppress(*[ValueError] * (options.fpir is None)):  # Only a rate that was asked for is due.
        fields["open_set"] = result.open_set(result.a.people, options.fpir or USUAL_FPIR)
    for key, name, data in zip("ab", names, pair):
        fields[key] = {"name": name} | _rates(fields[key], options) | _named(data, *ON_COLUMNS)
    return fields, result.lines(names, options.fpir)


def scores(options: Namespace) -> Output:
    """Give the error rates of a matcher's scores."""
    found = bioinfo.read_scores(*options.paths, **_named(options, "score", "label", "identities"))
    rates = bioinfo.error_rates(found.genuine, found.impostor, people=found.people)
    counts = {"genuine": len(found.genuine), "impostor": len(found.impostor)}

    lines = [f"Equal error rate: {rates.eer:.2%}"]
    if rates.eer_interval:
        lines[0] += " (95% interval over people {:.2%} to {:.2%})".format(*rates.eer_interval)
    for one_in in ONE_FALSE_MATCH_IN:
        point = f"False non-match rate at a false match rate of {100 / one_in:g}%"
        if 1 / one_in not in rates.fnmr_at_fmr:
            lines.append(f"{point}: needs {FEWEST_FALSE_MATCHES * one_in:,} impostor scores.")
            break
        lines.append(f"{point}: {rates.fnmr_at_fmr[1 / one_in]:.2%}")
    distances = "Lower scores were taken to mean more alike: distances, or else swapped files."
    lines += [
        f"Cllr: {rates.cllr:.3f} bits; after the best calibration, {rates.min_cllr:.3f}.",
        "Higher scores were taken to mean more alike." if rates.higher_is_alike else distances,
        "{genuine:,} genuine and {impostor:,} impostor scores.".format(**counts),
        *found.notes,
    ]
    return _public(rates) | counts | _named(found, "columns", "notes"), lines


def scree(options: Namespace) -> Output:
    """Give the eigenvalues and their power law, and plot them if asked."""
    data = read_samples(*options.paths, **_choices(options), need_person=False)
    eigenvalues = bioinfo.scree(data)
    rank, (first, last) = int((eigenvalues > 0).sum()), FITTED_RANKS
    first = first if rank >= 2 * first else 1  # A short spectrum has no ranks to spare.
    law = bioinfo.fit_power_law(eigenvalues, first, min(rank, last)) if rank > 1 else None
    if options.plot:
        _save_plot(options.plot, eigenvalues, law)

    largest = ", ".join(f"{value:.4g}" for value in eigenvalues[:EIGENVALUES_PRINTED])
    lines = [f"Eigenvalues: {len(eigenvalues):,}, with {rank:,} above zero."]
    lines.append(f"The largest: {largest}")
    if law:
        lines.append(f"Power law over ranks {law.first} to {law.last}: slope {law.slope:.2f}.")
    fit = vars(law) if law else dict.fromkeys(["slope", "offset", "first", "last"])
    fields = {"eigenvalues": eigenvalues} | fit | _named(data, *ON_COLUMNS)
    return fields, [*lines, "", *data.lines()]


def _choices(options: Namespace) -> dict[str, Any]:
    """The flags that say how to read a file."""
    return {name: value for name, value in vars(options).items() if name in Choices.__annotations__}


def _protocol(options: Namespace) -> dict[str, Any]:
    return {"enrol": options.enrol, "matcher": options.matcher, "rng": options.seed}


def _named(thing: Any, *names: str) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in names}


def _public(result: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(result).items() if not name.startswith("_")}


def _rates(found: Any, options: Namespace) -> dict[str, Any]:
    """The rates at the sizes that are printed, and how they were found."""
    fields = _named(found, "people", "matcher", "probes", "eer", "enrol")
    fields |= _named(found, "aliases", "wild_rows", "looks_learnt", "cautions")
    for name, inner in _named(found, "informed", "undisguised").items():
        fields[name] = inner and _rates(inner, options)
    fields["rates"] = [_rate(found, size) for size in found.sizes(options.gallery)]
    fields["open_set"] = [*map(_public, found._open_sets(options.gallery, options.fpir))]
    return fields


def _rate(found: Any, n: int) -> dict[str, Any]:
    rate, interval = found.rate(n), found.interval(n)
    return {"size": n, "rate": rate, "interval": interval, "forecast": n > found.people}


def _save_plot(path: str, eigenvalues: Floats, law: Any) -> None:
    from matplotlib.figure import Figure

    bioinfo.plots.use_style()
    figure = Figure(figsize=PLOT_INCHES)
    ax = bioinfo.plots.scree(figure.subplots(), eigenvalues, marker=".", label="eigenvalues")
    if law:
        ends = [law.first, law.last]
        label = f"slope {law.slope:.2f}, ranks {law.first} to {law.last}"
        ax.plot(ends, law(ends), "--", label=label)
    ax.legend()
    figure.savefig(path, dpi=PLOT_DPI)
