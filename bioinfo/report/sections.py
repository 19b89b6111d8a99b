"""The six sections of a report: for each, a table, a caption and a figure.

The Gaussian model's figures come from the means and the scatter that `measure` kept, and appear only
if the result itself would print the model's bits.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bioinfo import plots
from bioinfo.core._checks import log_spaced
from bioinfo.core._types import Bools
from bioinfo.core.scatter import whitener_of
from bioinfo.estimate._input import FEWEST_PEOPLE
from bioinfo.estimate._scatter import Moments
from bioinfo.estimate.noise_curve import NoiseCurve
from bioinfo.estimate.results import Information
from bioinfo.matching.identification import Identification
from bioinfo.spectra.eigenvalues import scree

PAGE_INCHES = 7.2  # The width of two columns of a journal.
LONGEST_NAME, MOST_BARS = 29, 15  # More letters would squeeze the bars, and more bars the page.
ROUND_SIZES = np.outer(10 ** np.arange(9), [1, 2, 5]).ravel().tolist()
DIGITS = 6  # Beyond these, rounding error would rank equals, or set the scale where all is zero.
GROUP_SIZES, GROUPS_OF_EACH = 6, 5  # Enough to show a drift, and the luck about it.
HEADROOM = 3.5  # A factor above and below, so that even a flat spectrum spans a power of ten.
PANELS = {"Share": "Share between people", "Alone": "Bits alone", "Loss": "Bits lost without it"}


@dataclass(frozen=True, eq=False)
class Section:
    """One part of a `Report`: a table, and the figure that shows it.

    Attributes
    ----------
    table : pandas.DataFrame
        The numbers. Names in it are the user's own, unaltered. If there is nothing to show, it has no
        rows, and the figure says why.
    caption : str
        What the figure shows, and any reason for caution. It holds none of the user's text.
    alt : str
        A description for readers who cannot see the figure.
    """

    table: pd.DataFrame
    caption: str
    alt: str
    _draw: Callable[[Figure], object] = field(repr=False)
    _inches_high: float = field(default=3.0, repr=False)

    def draw(self, figure: Figure) -> Figure:
        """Draw the section's figure, in the current Matplotlib style.

        Parameters
        ----------
        figure : matplotlib.figure.Figure
            An empty figure, such as ``plt.figure()``. It is resized.

        Returns
        -------
        matplotlib.figure.Figure
            The same figure.
        """
        figure.set_size_inches(PAGE_INCHES, self._inches_high)
        self._draw(figure)
        return figure


def identification(found: Identification, quoted: list[int]) -> Section:
    """The curve up to the largest of the `quoted` sizes, which are all in the table."""
    largest = max(quoted)
    sizes = sorted({*quoted, *(n for n in ROUND_SIZES if 1 < n < largest)})
    table = pd.DataFrame({"gallery": sizes, "forecast": np.greater(sizes, found.people)})
    for prefix, each in _attackers(found).items():
        rates = [(each.rate(n), *each.interval(n)) for n in sizes]
        table[[prefix + name for name in ("rate", "low", "high")]] = rates

    def draw(figure: Figure) -> None:
        closed, watch = figure.subplots(1, 2)
        labels = ["originals enrolled" if found.informed else "one sample", "altered ones enrolled"]
        for label, each in zip(labels, _attackers(found).values()):
            plots.identification(closed, each, largest=largest, errors=True, label=label)
            plots.open_set(watch, each)
        closed.minorticks_off()
        watch.minorticks_off()
        closed.set_title("Everybody is enrolled")
        watch.set_title(f"A watch list of {found.people:,}")
        figure.legend(loc="outside upper right", ncols=2)  # A curve may pass anywhere inside.

    alt = (
        "Errors on logarithmic axes, with 95% intervals: against the number of people, and on a "
        "watch list against the false alarms."
    )
    remarks = {
        "Solid lines are counted, and dashed ones are forecasts. A rate of zero is not drawn.": True,
        "The probes are altered samples. Judge the alteration by the lower curve.": found.informed,
    }
    return Section(table, _caption(alt, remarks, found), alt, draw)


def bits(result: Information) -> Section:
    """A bar for the floor; and for the model's figure and its twin's floor, if they may be shown."""
    rows: list[tuple[Any, ...]] = [("The floor", result.shown_bits, np.nan, np.nan)]
    if result._shows_model and result.interval:
        model = f"Gaussian model ({_standing(result)})", result.bits, *result.interval
        rows = [model, *rows, ("The Gaussian twin's floor", result.twin_bits, np.nan, np.nan)]
    table = pd.DataFrame(rows, columns=["figure", "bits", "low", "high"]).dropna(subset="bits")

    def draw(figure: Figure) -> None:
        ax, (_, estimate, low, high) = figure.subplots(), rows[0]
        colours = np.where(table.low.isna(), "C0", "0.7")
        ax.barh(table.figure.str.replace(" (", "\n("), table.bits, color=colours)
        end, style = (estimate, "k>-") if high == np.inf else (high, "k|-")
        ax.plot([low, end], [0, 0], style, markersize=8)
        ax.set(xlabel="Information in one sample (bits)", xlim=(0, None), ylim=(len(table), -1))

    alt = "The bits in one sample. The floor is a lower limit that needs no model."
    remarks = {
        "They are those of the unaltered samples.": result.identification.informed,
        _on_the_model(result): True,
        "The black line is its 95% interval.": result._shows_model,
    }
    return Section(table, _caption(alt, remarks, result.identification), alt, draw, 1.9)


def people(result: Information, seed: int) -> Section:
    """The model's bits for random groups of several sizes, against the interval of all the data."""
    moments, interval, columns = result._moments, result.interval, ["people", "bits", "lower bound"]
    if not (result._shows_model and moments and interval):
        alt = "There is no model's figure to set against the number of people."
        table, caption = pd.DataFrame(columns=columns), f"{alt} {_on_the_model(result)}"
        return Section(table, caption, alt, lambda f: f.add_subplot(title=alt).axis("off"), 0.5)

    random, everyone = np.random.default_rng(seed), len(moments.counts)
    whitener, is_bound = whitener_of(moments.within), result.status == "lower bound"
    sizes = log_spaced(FEWEST_PEOPLE, everyone, GROUP_SIZES)
    rows = []
    for size in sorted(sizes[:-1] * GROUPS_OF_EACH):
        group = random.choice(everyone, size, replace=False)
        curve = NoiseCurve(
            moments.means[group], whitener, moments.counts[group], sum(moments.counts - 1)
        )
        # To extrapolate for a small group would take longer than the whole of `measure`.
        rows.append((size, curve.bounds()[0], is_bound or curve.end > 1))
    table = pd.DataFrame([*rows, (everyone, result.bits, is_bound)], columns=columns)

    def draw(figure: Figure) -> None:
        ax = figure.subplots()
        for falls_short, part in table.groupby("lower bound"):
            style, label = ("C1^", "a lower bound") if falls_short else ("C0o", "an estimate")
            ax.semilogx(part.people, part.bits, style, markerfacecolor="none", label=label)
        if not is_bound:
            ax.axhspan(*interval, alpha=0.12, linewidth=0, label="95% interval, all the data")
        ax.set(xlabel="People", ylabel="Gaussian model (bits)", ylim=(0, 1.1 * ax.get_ylim()[1]))
        ax.set_xticks(sizes, map(str, sizes))
        ax.minorticks_off()
        ax.legend()

    alt = "The model's bits for random groups of people, against the size of the group."
    caption = f"{alt} All share the full model's scatter within people ({_standing(result)})."
    return Section(table, caption, alt, draw)


def distinctiveness(found: Identification) -> Section:
    """Each probed person's bits, and their rate in the full gallery, from the most distinctive."""
    table = pd.DataFrame({"person": list(found.distinctiveness)})
    for prefix, each in _attackers(found).items():
        table[f"{prefix}bits"] = table.person.map(each.distinctiveness.get).round(DIGITS)
        table[f"{prefix}rate"] = table.person.map(each.person_rates(each.people).get)
    table = table.sort_values("bits", ascending=False, kind="stable", ignore_index=True)

    def draw(figure: Figure) -> None:
        ax = figure.subplots()
        for is_forecast, part in table.groupby(table.bits > np.log2(found.people)):
            face = "none" if is_forecast else "C0"
            ax.plot(part.index + 1, part.bits, "C0o", markerfacecolor=face, clip_on=False)
        ax.set(xlabel="Rank of person", ylabel="Distinctiveness (bits)", ylim=(0, None))
        ax.locator_params("x", integer=True)

    alt = "The distinctiveness of each person who had a probe, in falling order."
    remarks = {
        "Hollow points are forecasts, which rank people but promise nothing.": True,
        "The probes are altered samples, against the originals.": found.informed,
    }
    return Section(table, _caption(alt, remarks, found), alt, draw)


def features(result: Information, rows: pd.DataFrame, on_rows: Mapping[str, Any]) -> Section:
    """Each feature's share of variance between people; and the model's bits, for the best of them."""
    x, moments = _standardised(rows), result._moments
    residuals = x - x.groupby(level=0).transform("mean")
    share = 1 - (residuals**2).sum() / (len(x) - x.index.nunique()) / x.var()
    table = pd.DataFrame({"Feature": rows.columns, "Share": share.round(DIGITS)})
    table = table.sort_values("Share", ascending=False, kind="stable")
    if result._shows_model and moments and moments.columns is not None:
        columns, best = moments.columns, np.intersect1d(table.index[:MOST_BARS], moments.columns)
        table["Alone"] = pd.Series([_bits_in(moments, columns == j) for j in best], best)
        if result.status == "measured":  # A difference of two guesses would say little.
            total = _bits_in(moments, columns >= 0)
            table["Loss"] = total - pd.Series([_bits_in(moments, columns != j) for j in best], best)
    drawn = table.head(MOST_BARS)

    def draw(figure: Figure) -> None:
        (axes,) = figure.subplots(1, table.shape[1] - 1, sharey=True, squeeze=False)
        for ax, column, colour in zip(axes, PANELS, ("C0", "C1", "C2")):
            ax.barh(range(len(drawn)), drawn[column].fillna(0).round(DIGITS), color=colour)
            ax.set(xlabel=PANELS[column], ylim=(len(drawn) - 0.4, -0.6))
        axes[0].set_ylabel("Feature")
        axes[0].set_yticks(range(len(drawn)), map(_short, drawn["Feature"]), parse_math=False)

    alt = "The share of each feature's variance that lies between people."
    remarks = {
        **on_rows,
        f"Choosing the best of {len(table):,} flatters them.": len(table) > MOST_BARS,
        "A missing bar's feature is constant, or follows from others.": drawn.isna().any(axis=None),
        f"The bits are the model's ({_standing(result)}).": "Alone" in table,
    }
    caption = _caption(alt, remarks, result.identification)
    return Section(table.reset_index(drop=True), caption, alt, draw, 0.8 + len(drawn) / 5)


def spectrum(rows: pd.DataFrame, on_rows: Mapping[str, Any]) -> Section:
    """The spectrum of the features as given, and with each scaled to unit variance."""
    largest = np.abs(rows.to_numpy()).max() or 1
    with np.errstate(over="ignore"):  # Any finite value can be measured, but not always squared.
        given = scree(rows.to_numpy() / largest) * largest * largest
    spectra = {"As given": given, "Scaled to unit variance": scree(_standardised(rows).to_numpy())}
    table = pd.DataFrame({"Rank": np.arange(len(given)) + 1, **spectra})

    def draw(figure: Figure) -> None:
        for ax, (title, eigenvalues) in zip(figure.subplots(1, 2), spectra.items()):
            low, high = plots.scree(ax, np.nan_to_num(eigenvalues, posinf=0), marker=".").get_ylim()
            ax.set(title=title, xlabel="Rank", ylim=(low / HEADROOM, high * HEADROOM))
            ax.set_xlim(0.9, 1.1 * max(len(table), 10))
            ax.minorticks_off()
            ax.xaxis.set_major_formatter("{x:g}")
            ax.yaxis.set_major_formatter("{x:g}")

    alt = "The eigenvalues of the features' covariance against their rank, on logarithmic axes."
    return Section(table, _caption(alt, on_rows), alt, draw)


def _attackers(found: Identification) -> dict[str, Identification]:
    """The result, and any informed attacker's, each under the prefix of its columns."""
    return {"": found, "informed ": found.informed} if found.informed else {"": found}


def _on_the_model(result: Information) -> str:
    """The result's own line, less the reason why there is no model, which may hold the user's text."""
    return result._on_the_model() if result.interval else "A Gaussian model cannot be fitted."


def _standing(result: Information) -> str:
    """What kind of figure a model that may be shown gives, and its verdict."""
    return f"{result.status}; {'not rejected' if result.gaussian_fits else 'untested'}"


def _bits_in(moments: Moments, used: Bools) -> float:
    """The model's bits in some of its features: the least they can be, if people are too few."""
    if not any(used):
        return 0.0
    whitener = whitener_of(moments.within[np.ix_(used, used)])
    return NoiseCurve(moments.means[:, used], whitener, moments.counts).bounds()[0]


def _standardised(rows: pd.DataFrame) -> pd.DataFrame:
    """Each column at unit variance, or zero if it never varies."""
    x = rows.to_numpy()
    x = x / np.where(x.any(axis=0), np.abs(x).max(axis=0), 1)  # So that no square overflows.
    return pd.DataFrame((x - x[0]) / np.where(np.ptp(x, axis=0), x.std(axis=0), 1), rows.index)


def _caption(first: str, remarks: Mapping[str, Any], found: Identification | None = None) -> str:
    """Any warning on what was `found`, a first sentence, and each remark whose condition holds."""
    return " ".join([*(found.cautions if found else []), first, *filter(remarks.get, remarks)])


def _short(name: Any) -> str:
    """A user's name for something, on one line that fits beside a bar."""
    text = "".join(letter if letter.isprintable() else "?" for letter in str(name))
    end = LONGEST_NAME // 2
    return text if len(text) <= LONGEST_NAME else f"{text[:end]}…{text[-end:]}"
