"""A figure as text, for nbval to compare: its labels, scales and limits, and sums of its data.

Each fact has a line, so that a diff shows what changed::

    Figure
      Axes
        x 'Rank': linear, -0.15 to 3.15
        y 'Bits': log, 0 to 1
        text 'Faces'
        Line2D 'ORL': x 4:0.604:0.27, y 4:0.538:0.156

Limits are given on the axis's scale, so on a logarithmic one they are exponents. Data is taken as a
share of its axis, and summed up as count:size:tilt. The size is its root mean square, and the tilt a
weighted mean of cubes, which changes with its order and signs. Only digits that another processor
would reproduce are printed.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes._base import _AxesBase
from matplotlib.axis import Axis
from matplotlib.category import StrCategoryLocator
from matplotlib.cm import ScalarMappable
from matplotlib.collections import Collection, PathCollection
from matplotlib.figure import FigureBase
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.spines import Spine
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

DIGITS = 3  # Places are given to a thousandth of their axis: about a pixel.
# Round numbers often lie half way between two printed values, as 1.045 does, where rounding error
# would decide. Rounding first to this many more digits puts them back on the half exactly.
GUARD_DIGITS = 3


def fingerprint(part: Any) -> str:
    """The text form of a figure, or of one of its axes."""
    lines, drawn = [type(part).__name__], defaultdict(list)
    for child in part.get_children():
        if not child.get_visible() or child is part.patch or isinstance(child, Spine):
            continue
        lines += _facts(child)
        if child.axes is part and len(points := _points(child)):
            # Matplotlib gives what has no label a name that starts with an underscore.
            label = str(child.get_label() or "").partition("_")[0]
            drawn[f"{type(child).__name__} {label!r}"].append(points)
    for name, pieces in drawn.items():
        x, y = (part.transScale + part.transLimits).transform(np.vstack(pieces, dtype=float)).T
        lines.append(f"{name}: x {_summary(x)}, y {_summary(y)}")
    return "\n  ".join(lines)


def _facts(artist: Any) -> Iterator[str]:
    """All that an artist says, but for where it is drawn."""
    match artist:
        case FigureBase() | _AxesBase():
            yield from fingerprint(artist).splitlines()
        case Text() if artist.get_text():
            yield f"text {artist.get_text()!r}"
        case Legend():
            yield f"legend {[text.get_text() for text in (artist.get_title(), *artist.texts)]}"
        case Axis():
            yield from _axis_facts(artist)
        case ScalarMappable() if (
            values := artist.get_array()
        ) is not None and artist.norm.scaled():
            shades, limits = _summary(artist.norm(values)), _range(*artist.get_clim())
            yield f"colours: {shades}, {artist.cmap.name}, {limits}"


def _axis_facts(axis: Any) -> Iterator[str]:
    limits = _range(*axis.get_transform().transform(axis.get_view_interval()))
    yield f"{axis.axis_name} {axis.get_label_text()!r}: {axis.get_scale()}, {limits}"
    for ticker in axis.major, axis.minor:
        # Only those that the author set. Automatic ones vary with the layout, and so with the fonts.
        is_set = isinstance(ticker.locator, FixedLocator | StrCategoryLocator)
        if is_set and len(at := ticker.locator()):
            yield f"ticks {ticker.formatter.format_ticks(at)} at {_summary(at)}"


def _points(artist: Any) -> Any:
    """Where an artist lies among the data, as an array of shape (points, 2)."""
    match artist:
        case Line2D():
            return artist.get_xydata()
        case PathCollection():
            return artist.get_offsets()
        case Collection():
            return [point for path in artist.get_paths() for point in np.asarray(path.vertices)]
        case Patch():
            return artist.get_patch_transform().transform(artist.get_path().vertices)
        case Text() if getattr(artist, "xycoords", None) == "data":
            return [artist.xy]  # type: ignore[attr-defined]
        case Text() if artist.get_transform() is artist.axes.transData:  # type: ignore[union-attr]
            return [artist.get_unitless_position()]
    return []


def _summary(values: Any) -> str:
    """A series as count:size:tilt."""
    series = np.ma.masked_invalid(values).compressed()
    count = len(series) or 1
    size = np.sqrt(series @ series / count)
    tilt = series**3 @ np.linspace(0.1, 1, len(series)) / count
    return f"{len(series)}:{_rounded(size)}:{_rounded(tilt)}"


def _range(low: float, high: float) -> str:
    decimals = DIGITS - math.floor(math.log10(abs(high - low) or 1) + 1e-6)
    return f"{_rounded(low, decimals)} to {_rounded(high, decimals)}"


def _rounded(value: float, decimals: int = DIGITS) -> str:
    return f"{round(round(float(value), decimals + GUARD_DIGITS), decimals):z.12g}"
