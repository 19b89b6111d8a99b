"""Figures that more than one chapter draws. Each takes and returns axes, and estimates nothing."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from bioinfo.core._checks import log_spaced

STYLE = Path(__file__).with_name("book.mplstyle")
_IMAGE_MARGIN = 1  # Blank pixels on either side of an image, to part it from its neighbours.
_CONTOUR_SDS = 2  # An ellipse this many standard deviations out holds 86% of a Gaussian.
_CONTOUR_POINTS = 200  # Enough that no corners show.
_PAPER_SLOPE = -1  # The slope that Hendrikse et al. find in the scree plots of faces.
# A line to infinity is not drawn. One to this many times the axes' height leaves them steeply.
_INFINITE_HEIGHT = 3
_POINTS = 30  # In each part of an identification curve: enough that no corners show.
_FALSE_ALARMS = (
    0.5,
    0.2,
    0.1,
    0.03,
    0.01,
    0.003,
    0.001,
)  # Few, as each needs a search for its threshold.
_BAND_OPACITY = 0.15  # Faint enough that several bands can overlap.


def use_style() -> None:
    """Give all later figures the look of the book, by changing Matplotlib's settings.

    Every chapter calls it first.
    """
    matplotlib.style.use(STYLE)


def images(ax: Axes, stack: ArrayLike, labels: Sequence[str] = (), **style: Any) -> Axes:
    """Draw images side by side, with a label under each.

    First used in the chapter "Faces in bits".

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    stack : array of shape (images, height, width)
        The images, which share one grey scale.
    labels : sequence of str
        One for each image, or none.
    **style
        Passed to ``Axes.imshow``.

    Returns
    -------
    matplotlib.axes.Axes
        The same axes.
    """
    padded = np.pad(np.asarray(stack, float), [[0], [0], [_IMAGE_MARGIN]], constant_values=np.nan)
    ax.imshow(np.hstack([*padded]), **style)

    middles = (np.arange(len(labels)) + 0.5) * padded.shape[2]
    ax.set_xticks(middles, labels, fontsize=8, parse_math=False)
    ax.set_yticks([])
    ax.tick_params(length=0)
    ax.grid(False)
    ax.spines[:].set_visible(False)
    return ax


def ellipse(ax: Axes, mean: ArrayLike, cov: ArrayLike, **style: Any) -> Axes:
    """Draw the contour two standard deviations from the mean of a Gaussian in the plane.

    First used in the chapter "Relative entropy".

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    mean : array of shape (2,)
        The Gaussian's mean.
    cov : array of shape (2, 2)
        Its covariance, which must be positive definite.
    **style
        Passed to ``Axes.plot``.

    Returns
    -------
    matplotlib.axes.Axes
        The same axes.
    """
    angle = np.linspace(0, 2 * np.pi, _CONTOUR_POINTS)
    contour = _CONTOUR_SDS * np.linalg.cholesky(np.asarray(cov)) @ [np.cos(angle), np.sin(angle)]
    ax.plot(*(contour.T + mean).T, **style)
    return ax


def scree(ax: Axes, eigenvalues: ArrayLike, **style: Any) -> Axes:
    """Draw a scree plot on two logarithmic axes, as in Hendrikse et al.

    Explained in the chapter "Eigenfaces and scree plots".

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    eigenvalues : array of shape (ranks,)
        Largest first, as `bioinfo.scree` returns them. Zeros are left out.
    **style
        Passed to ``Axes.loglog``.

    Returns
    -------
    matplotlib.axes.Axes
        The same axes.
    """
    places = np.flatnonzero(np.greater(eigenvalues, 0))
    ax.loglog(places + 1, np.asarray(eigenvalues)[places], **style)
    ax.set(xlabel="Rank $k$", ylabel="Eigenvalue")
    return ax


def slopes(ax: Axes, ranks: ArrayLike, values: ArrayLike, **style: Any) -> Axes:
    """Draw the local slopes of a scree plot, against a dotted line at -1.

    Explained in the chapter "Eigenfaces and scree plots".

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw. The dotted line is added if it has no lines yet.
    ranks, values : arrays of shape (windows,)
        As `bioinfo.local_slopes` returns them.
    **style
        Passed to ``Axes.semilogx``.

    Returns
    -------
    matplotlib.axes.Axes
        The same axes.
    """
    if not ax.lines:
        ax.axhline(_PAPER_SLOPE, color="0.4", linestyle=":", linewidth=1)
    ax.semilogx(ranks, values, **style)
    ax.set(xlabel="Rank $k$", ylabel="Local slope")
    return ax


def scree_and_slopes(
    axes: Sequence[Axes],
    spectra: Mapping[str, ArrayLike],
    local_slopes: Iterable[tuple[ArrayLike, ArrayLike]],
    *,
    ylabel: str = "Eigenvalue (grey levels²)",
    **style: Any,
) -> Sequence[Axes]:
    """Draw several spectra as `scree` plots with a legend, and their `slopes` beside them.

    First used in the chapter "Eigenvalue bias".

    Parameters
    ----------
    axes : pair of matplotlib.axes.Axes
        One for the spectra and one for the slopes.
    spectra : dict of str to array of shape (ranks,)
        The eigenvalues, under their labels in the legend.
    local_slopes : iterable of (ranks, values)
        What `bioinfo.local_slopes` returns for each spectrum, in the same order.
    ylabel : str
        What the eigenvalues measure. The default suits photographs.
    **style
        Passed to every curve.

    Returns
    -------
    pair of matplotlib.axes.Axes
        The same axes.
    """
    scree_ax, slopes_ax = axes
    for label, (ranks, values) in zip(spectra, local_slopes, strict=True):
        scree(scree_ax, spectra[label], label=label, **style)
        slopes(slopes_ax, ranks, values, **style)
    scree_ax.set_ylabel(ylabel)
    scree_ax.legend()
    return axes


def feature_bits(ax: Axes, bits: ArrayLike) -> Axes:
    """Draw the mean and standard deviation, over people, of each feature's bits.

    One panel of Fig. 1 of Adler et al., explained in the chapter "Faces in bits".

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    bits : array of shape (people, features)
        Each person's bits in each feature alone.

    Returns
    -------
    matplotlib.axes.Axes
        The same axes.
    """
    bits = np.asarray(bits)
    number = np.arange(1, bits.shape[1] + 1)
    ax.plot(number, bits.mean(axis=0), "o", markerfacecolor="none", label="mean over people")
    ax.plot(number, bits.std(axis=0, ddof=1), linewidth=1, label="standard deviation")
    ax.set(xlabel="Feature number", ylabel="$D(p\\|q)$ (bits)")
    return ax


def feature_bits_panels(
    axes: Sequence[Axes], systems: Mapping[str, ArrayLike], letters: Sequence[str]
) -> Sequence[Axes]:
    """Draw `feature_bits` for several systems of features, with one legend.

    Fig. 1 of Adler et al., as in the chapters "Faces in bits" and "The Aberdeen faces".

    Parameters
    ----------
    axes : sequence of matplotlib.axes.Axes
        A column of subplots, one for each system.
    systems : dict of str to array of shape (people, features)
        Each person's bits in each feature alone, under the system's name.
    letters : sequence of str
        The letter that begins each panel's title.

    Returns
    -------
    sequence of matplotlib.axes.Axes
        The same axes.
    """
    for ax, letter, name in zip(axes, letters, systems, strict=True):
        feature_bits(ax, systems[name])
        ax.set(title=f"({letter}) {name}", ylim=(0, None))
        ax.label_outer()
    axes[0].legend()
    return axes


def mask_curves(ax: Axes, curves: ArrayLike, top: float) -> Axes:
    """Draw each person's bits against the size of the mask.

    One panel of Fig. 2 of Adler et al., explained in the chapter "Too few samples".

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    curves : array of shape (people, sizes)
        As `bioinfo.mask_sweep` returns them, from a size of 0.
    top : float
        The most bits shown. Infinite values leave the axes there.

    Returns
    -------
    matplotlib.axes.Axes
        The same axes.
    """
    finite = np.minimum(curves, _INFINITE_HEIGHT * top)
    sizes = np.arange(finite.shape[1])
    ax.plot(sizes, finite.T, color="C0", alpha=0.45, linewidth=0.9)
    ax.locator_params("x", nbins=6, integer=True)
    ax.set(xlabel="Mask size $L$", ylabel="$D(p\\|q)$ (bits)", xlim=(1, sizes[-1]), ylim=(0, top))
    return ax


def mask_curves_panels(
    axes: Sequence[Axes],
    sweeps: Mapping[int, ArrayLike],
    mask_sizes: Sequence[int],
    top: float,
    letters: Sequence[str] = (),
) -> Sequence[Axes]:
    """Draw `mask_curves` for several numbers of samples, each with a chosen mask size dotted.

    Fig. 2 of Adler et al., as in the chapters "Faces in bits" and "The Aberdeen faces".

    Parameters
    ----------
    axes : sequence of matplotlib.axes.Axes
        A row of subplots, one for each sweep.
    sweeps : dict of int to array of shape (people, sizes)
        Results of `bioinfo.mask_sweep`, under the number of samples of each person.
    mask_sizes : sequence of int
        The size to mark in each panel.
    top : float
        The most bits shown.
    letters : sequence of str
        The letter that begins each panel's title, or none.

    Returns
    -------
    sequence of matplotlib.axes.Axes
        The same axes.
    """
    prefixes = [f"({letter}) " for letter in letters] or [""] * len(sweeps)
    for ax, prefix, samples, mask_size in zip(axes, prefixes, sweeps, mask_sizes, strict=True):
        mask_curves(ax, sweeps[samples], top)
        ax.axvline(mask_size, color="C1", linestyle=":")
        ax.set_title(f"{prefix}$N_p = {samples}$")
        ax.label_outer()
    return axes


def identification(
    ax: Axes, result: Any, *, largest: int | None = None, errors: bool = False, **style: Any
) -> Axes:
    """Draw the identification rate against the size of the gallery, with its interval as a band.

    The line is solid where it was counted, and dashed where it is a forecast. Explained in the
    chapter "One among many".

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    result : Identification
        As `bioinfo.identify` returns it.
    largest : int, optional
        The gallery at which the curve ends. By default, the largest that `result` prints.
    errors : bool
        Draw the share of probes that name somebody else, on a logarithmic axis.
    **style
        Passed to ``Axes.plot``. A label goes to the solid part alone.

    Returns
    -------
    matplotlib.axes.Axes
        The same axes.
    """
    largest = result.sizes()[-1] if largest is None else largest
    counted = min(result.people, largest)
    sizes = log_spaced(1 + errors, counted, _POINTS) + log_spaced(counted, largest, _POINTS)[1:]
    rates = 100 * np.array([(result.rate(n), *result.interval(n)) for n in sizes])
    shown = 100 - rates if errors else rates
    _counted_and_forecast(ax, sizes, shown, sizes.index(counted) + 1, style)
    ax.set_xlabel("People in the gallery")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    if errors:
        return _as_errors(ax, "Wrong person named (%)")
    ax.set(ylabel="Identification rate (%)", ylim=(0, 102))
    return ax


def open_set(ax: Axes, result: Any, *, n: int | None = None, **style: Any) -> Axes:
    """Draw a watch list's misses against its false alarms, which is called a DET curve.

    The line is solid where it was counted, and dashed where it is a forecast. Explained in the
    chapter "Watch lists".

    Parameters
    ----------
    ax : matplotlib.axes.Axes
        Where to draw.
    result : Identification
        As `bioinfo.identify` returns it.
    n : int, optional
        The people on the list. By default, everybody.
    **style
        Passed to ``Axes.plot``. A label goes to the solid part alone.

    Returns
    -------
    matplotlib.axes.Axes
        The same axes.
    """
    found = []
    for fpir in _FALSE_ALARMS:
        with suppress(ValueError):  # It is out of reach.
            found.append(result.open_set(n or result.people, fpir))
    misses = 100 * np.reshape([(each.fnir, *each.interval) for each in found], (-1, 3))
    count = sum(not each.forecast for each in found)
    _counted_and_forecast(ax, [100 * each.fpir for each in found], misses, count, style)
    ax.set(xlabel="False alarms, FPIR (%)")
    ax.xaxis.set_major_formatter("{x:g}")
    return _as_errors(ax, "Misses, FNIR (%)")


def _counted_and_forecast(ax: Axes, x: Any, rates: Any, count: int, style: Any) -> None:
    """`rates` holds each value with the ends of its interval. After the first `count` come forecasts."""
    (solid,) = ax.semilogx(x[:count], rates[:count, 0], **style)
    if count < len(x):
        start = max(count - 1, 0)
        (dashed,) = ax.plot(x[start:], rates[start:, 0], color="none")
        dashed.update_from(solid)
        dashed.set(linestyle="--", label="_forecast")  # A legend passes over such a label.
    ax.fill_between(x, *rates.T[1:], color=solid.get_color(), alpha=_BAND_OPACITY, linewidth=0)
    ax.xaxis.set_minor_formatter("")


def _as_errors(ax: Axes, label: str) -> Axes:
    lowest = min((y for line in ax.lines for y in np.ravel(line.get_ydata()) if y > 0), default=1)
    ax.set(ylim=(np.clip(lowest / 2, 0.01, 10), 105), ylabel=label, yscale="log")
    ax.yaxis.set(major_formatter="{x:g}", minor_formatter="")
    return ax
