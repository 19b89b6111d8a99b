import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

from bioinfo import identify, plots, synthetic


@pytest.fixture
def ax():
    return Figure().subplots()


def title(ax):
    """The title, on whichever side the current style puts it."""
    return ax.get_title("left") or ax.get_title()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_images_stand_apart_above_their_labels(ax):
    assert plots.images(ax, [[[1, 2]], [[3, 4]]], ["a", "b"]) is ax
    assert ax.images[0].get_array().tolist() == [[None, 1, 2, None, None, 3, 4, None]]
    assert ax.get_xticks().tolist() == [2, 6]
    assert [label.get_text() for label in ax.get_xticklabels()] == ["a", "b"]


def test_the_ellipse_is_two_standard_deviations_out(ax):
    mean, cov = [1, -2], [[4, 1.5], [1.5, 1]]
    offsets = plots.ellipse(ax, mean, cov).lines[0].get_xydata() - mean
    assert_allclose(np.sum(offsets @ np.linalg.inv(cov) * offsets, axis=1), 2**2)


@pytest.mark.parametrize("container", [list, pd.Series])
def test_a_scree_plot_counts_from_one_and_leaves_out_zeros(ax, container):
    plots.scree(ax, container([4, 2, 0]))
    assert ax.lines[0].get_xydata().tolist() == [[1, 4], [2, 2]]
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")


def test_each_spectrum_has_the_colour_of_its_slopes():
    left, right = axes = Figure().subplots(1, 2)
    spectra = {"steep": [9, 1], "flat": [2, 2]}
    assert plots.scree_and_slopes(axes, spectra, [([1], [-3]), ([1], [0])], ylabel="Share") is axes
    dotted, *slopes = right.lines
    assert list(dotted.get_ydata()) == [-1, -1]
    assert [list(line.get_ydata()) for line in left.lines] == list(spectra.values())
    assert [list(line.get_ydata()) for line in slopes] == [[-3], [0]]
    assert [line.get_color() for line in slopes] == [line.get_color() for line in left.lines]
    assert (legend(left), left.get_ylabel()) == (["steep", "flat"], "Share")


def test_feature_panels_show_the_mean_and_spread_of_each_system():
    top, bottom = axes = Figure().subplots(2)
    systems = {"PCA": [[1, 5], [3, 5]], "ICA": [[1, 1], [1, 1]]}
    assert plots.feature_bits_panels(axes, systems, "AB") is axes
    mean, spread = top.lines
    assert mean.get_xydata().tolist() == [[1, 2], [2, 5]]
    assert_allclose(spread.get_ydata(), [np.sqrt(2), 0])
    assert [title(ax) for ax in axes] == ["(A) PCA", "(B) ICA"]
    assert [ax.get_xlabel() for ax in axes] == ["", "Feature number"]
    assert legend(top) == ["mean over people", "standard deviation"]
    assert bottom.get_ylim()[0] == 0


def test_infinite_bits_leave_by_the_top(ax):
    bits = plots.mask_curves(ax, [[1, 2, np.inf]], top=10).lines[0].get_ydata()
    assert_array_equal(bits[:2], [1, 2])
    assert ax.get_ylim()[1] == 10 < bits[2] < np.inf


@pytest.mark.parametrize(
    ("letters", "titles"),
    [((), ["$N_p = 4$", "$N_p = 8$"]), ("AB", ["(A) $N_p = 4$", "(B) $N_p = 8$"])],
)
def test_mask_panels_mark_the_chosen_sizes(letters, titles):
    axes = Figure().subplots(1, 2)
    sweeps = {4: np.ones((2, 9)), 8: np.ones((2, 9))}
    assert plots.mask_curves_panels(axes, sweeps, [3, 6], top=5, letters=letters) is axes
    assert [ax.lines[-1].get_xdata()[0] for ax in axes] == [3, 6]
    assert [title(ax) for ax in axes] == titles


def test_no_curve_is_silently_left_out():
    axes = Figure().subplots(2)
    three = {n: np.ones((2, 3)) for n in (1, 2, 3)}
    with pytest.raises(ValueError, match="longer"):
        plots.feature_bits_panels(axes, three, "ABC")
    with pytest.raises(ValueError, match="longer"):
        plots.mask_curves_panels(axes, three, [1, 1, 1], top=5)
    with pytest.raises(ValueError, match="shorter"):
        plots.scree_and_slopes(axes, {"a": [2, 1]}, [])


@pytest.fixture(scope="module")
def identified():
    return identify(*synthetic.population([3.0] * 6, [3] * 40))


def test_a_counted_rate_is_solid_and_a_forecast_dashed(ax, identified):
    assert plots.identification(ax, identified, label="hands") is ax
    solid, dashed = ax.lines
    assert (solid.get_linestyle(), dashed.get_linestyle(), ax.get_xscale()) == ("-", "--", "log")
    assert solid.get_xdata()[[0, -1]].tolist() == [1, 40]
    assert dashed.get_xdata()[[0, -1]].tolist() == [40, 1000]
    for n, rate in np.vstack([solid.get_xydata(), dashed.get_xydata()]):
        assert rate == pytest.approx(100 * identified.rate(n))
    band = ax.collections[0].get_paths()[0].vertices
    assert_allclose(np.unique(band[band[:, 0] == 1000, 1]) / 100, identified.interval(1000))
    ax.legend()
    assert legend(ax) == ["hands"]


def test_each_identification_curve_takes_one_colour(ax, identified):
    plots.identification(ax, identified, largest=4000)
    plots.identification(ax, identified, largest=40)
    first, forecast, second = ax.lines
    assert first.get_color() == forecast.get_color() != second.get_color()
    assert second.get_color() == Figure().subplots().plot([[0, 0]])[1].get_color()
    assert forecast.get_xdata()[-1] == 4000
