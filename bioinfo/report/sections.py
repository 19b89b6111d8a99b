"""A section of a report, and the figure of each of the six. Nothing is estimated here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from bioinfo import plots
from bioinfo.core._types import Interval
from bioinfo.matching.identification import Identification

INCHES = 7.2, 2.6  # The width is that of two columns of a journal.
LONGEST_NAME = 29  # More letters would squeeze the bars.
HEADROOM = 3.5  # A factor above and below, so that even a flat spectrum spans a power of ten.
PANELS = {"Share": "Share between people", "Alone": "Bits alone", "Loss": "Bits lost without it"}

Draw = Callable[[Figure], None]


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
    _draw: Draw = field(repr=False)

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
        figure.set_size_inches(INCHES)
        self._draw(figure)
        for ax in figure.axes:
            ax.minorticks_off()  # On a logarithmic axis, they take longer than all the rest.
        return figure


def draw_identification(found: Identification, largest: int, figure: Figure) -> None:
    """The errors in galleries up to the `largest`, and on a watch list, for each attacker."""
    closed, watch = figure.subplots(1, 2)
    for each, enrolled in (found, "originals"), (found.informed, "altered ones"):
        if each:
            plots.identification(closed, each, largest=largest, errors=True, label=enrolled)
            plots.open_set(watch, each)
    closed.set_title("Everybody is enrolled")
    watch.set_title(f"A watch list of {found.people:,}")
    if found.informed:
        closed.legend(title="Enrolled")


def draw_bits(table: pd.DataFrame, figure: Figure) -> None:
    """A bar for each row. The model's is first, and has its interval, or an arrow if that is open."""
    figure.set_figheight(1.9)
    ax, (_, estimate, low, high) = figure.subplots(), table.iloc[0]
    colours = np.where(table.low.isna(), "C0", "0.7")
    ax.barh(table.figure.str.replace(" (", "\n("), table.bits, color=colours)
    end, style = (estimate, "k>-") if high == np.inf else (high, "k|-")
    ax.plot([low, end], [0, 0], style, markersize=8)
    ax.set(xlabel="Information in one sample (bits)", xlim=(0, None), ylim=(len(table), -1))


def draw_people(table: pd.DataFrame, interval: Interval, figure: Figure) -> None:
    """A point for each group of people, over the `interval` of all the data unless that is open."""
    ax, sizes = figure.subplots(), table.people.unique()
    for is_bound, part in table.groupby("lower bound"):
        style, label = ("C1^", "a lower bound") if is_bound else ("C0o", "an estimate")
        ax.semilogx(part.people, part.bits, style, markerfacecolor="none", label=label)
    if not table["lower bound"].all():
        ax.axhspan(*interval, alpha=0.12, linewidth=0, label="95% interval, all the data")
    ax.set(xlabel="People", ylabel="Gaussian model (bits)", ylim=(0, 1.1 * ax.get_ylim()[1]))
    ax.set_xticks(sizes, map(str, sizes))
    ax.legend()


def draw_sentence(sentence: str, figure: Figure) -> None:
    """The reason why there is nothing to draw."""
    figure.set_figheight(0.5)
    figure.text(0.5, 0.5, sentence, ha="center")


def draw_distinctiveness(table: pd.DataFrame, people: int, figure: Figure) -> None:
    """A point for each person, which is hollow beyond what so many `people` can show."""
    ax = figure.subplots()
    for face, part in table.groupby(np.where(table.bits > np.log2(people), "none", "C0")):
        ax.plot(part.index + 1, part.bits, "C0o", markerfacecolor=face, clip_on=False)
    ax.set(xlabel="Rank of person", ylabel="Distinctiveness (bits)", ylim=(0, None))
    ax.locator_params("x", integer=True)


def draw_features(table: pd.DataFrame, figure: Figure) -> None:
    """A bar for each feature, in a panel for each column of numbers."""
    figure.set_figheight(0.8 + len(table) / 6)
    (axes,) = figure.subplots(1, table.shape[1] - 1, squeeze=False)
    for ax, column, colour in zip(axes, PANELS, ("C0", "C1", "C2")):
        ax.barh(range(len(table)), table[column].fillna(0), color=colour)
        ax.set(xlabel=PANELS[column], ylim=(len(table) - 0.4, -0.6), yticks=[])
    axes[0].set_ylabel("Feature")
    axes[0].set_yticks(range(len(table)), map(_short, table["Feature"]), parse_math=False)


def draw_spectrum(table: pd.DataFrame, figure: Figure) -> None:
    """A scree plot of each column but the rank."""
    for ax, title in zip(figure.subplots(1, 2), table.columns[1:]):
        low, high = plots.scree(ax, table[title].replace(np.inf, 0), marker=".").get_ylim()
        ax.set(title=title, xlabel="Rank", ylim=(low / HEADROOM, high * HEADROOM))
        ax.set_xlim(0.9, 1.1 * max(len(table), 10))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.yaxis.set_major_formatter("{x:g}")


def _short(name: Any) -> str:
    """A user's name for something, on one line that fits beside a bar."""
    text = "".join(letter if letter.isprintable() else "?" for letter in str(name))
    end = LONGEST_NAME // 2
    return text if len(text) <= LONGEST_NAME else f"{text[:end]}…{text[-end:]}"
