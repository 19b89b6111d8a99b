import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from bioinfo.display._fingerprint import fingerprint

Y = np.array([1.1, 2.3, 7.7, 3.1])


def text_of(draw, *arguments):
    figure = Figure()
    draw(figure.subplots(), *arguments)
    return fingerprint(figure)


def text_over_a_curve(change, *arguments):
    return text_of(lambda ax: (ax.plot(Y), change(ax, *arguments)))


DRAWINGS = {
    "line": lambda ax, y: ax.plot(y),
    "log": lambda ax, y: ax.semilogy(y),
    "scatter": lambda ax, y: ax.scatter(range(len(y)), y),
    "colours of points": lambda ax, y: ax.scatter(Y, Y, c=y),
    "bars": lambda ax, y: ax.bar(range(len(y)), y),
    "band": lambda ax, y: ax.fill_between(range(len(y)), y),
    "error bars": lambda ax, y: ax.errorbar(Y, Y, yerr=y),
    "steps": lambda ax, y: ax.stairs(y),
    "image": lambda ax, y: ax.imshow([y]),
    "mesh": lambda ax, y: ax.pcolormesh([y]),
    "inset": lambda ax, y: ax.inset_axes((0, 0, 0.5, 0.5)).plot(y),
}


@pytest.mark.parametrize("draw", DRAWINGS.values(), ids=DRAWINGS)
def test_it_follows_the_data_but_not_rounding_error(draw):
    def within_fixed_limits(ax, y):
        draw(ax, y)
        ax.set(xlim=(-1, 9), ylim=(0.5, 9))

    assert text_of(draw, Y) == text_of(draw, Y + 1e-12) == text_of(draw, Y - 1e-12)
    assert len({text_of(within_fixed_limits, y) for y in (Y, 1.05 * Y, np.sort(Y))}) == 3


LABELS = {
    "x": lambda ax, text: ax.set_xlabel(text),
    "y": lambda ax, text: ax.set_ylabel(text),
    "title": lambda ax, text: ax.set_title(text),
    "left title": lambda ax, text: ax.set_title(text, loc="left"),
    "overall title": lambda ax, text: ax.figure.suptitle(text),
    "overall x": lambda ax, text: ax.figure.supxlabel(text),
    "subfigure": lambda ax, text: ax.figure.subfigures().suptitle(text),
    "legend": lambda ax, text: ax.legend([text]),
    "legend title": lambda ax, text: ax.legend(["curve"], title=text),
    "figure's legend": lambda ax, text: ax.figure.legend([text]),
    "text": lambda ax, text: ax.text(1, 2, text),
    "corner text": lambda ax, text: ax.text(0, 1, text, transform=ax.transAxes),
    "annotation": lambda ax, text: ax.annotate(text, (1, 2)),
    "bar label": lambda ax, text: ax.bar_label(ax.bar([1], [2]), [text]),
    "ticks": lambda ax, text: ax.set_xticks([1], [text]),
    "minor ticks": lambda ax, text: ax.set_yticks([1.5], [text], minor=True),
    "categories": lambda ax, text: ax.bar([text], [1]),
    "colour bar": lambda ax, text: ax.figure.colorbar(ax.imshow([Y]), label=text),
    "twin axis": lambda ax, text: ax.twinx().set_ylabel(text),
    "secondary axis": lambda ax, text: ax.secondary_xaxis("top").set_xlabel(text),
}


@pytest.mark.parametrize("label", LABELS.values(), ids=LABELS)
def test_every_label_can_be_read_in_it(label):
    assert "'Bits'" in text_over_a_curve(label, "Bits")
    assert "'Bits'" not in text_over_a_curve(label, "Nats")


SETTINGS = {
    "x scale": (lambda ax, scale: ax.set(xlim=(1, 3), xscale=scale), "linear", "log"),
    "y scale": (lambda ax, scale: ax.set(ylim=(1, 9), yscale=scale), "log", "symlog"),
    "x limits": (lambda ax, limits: ax.set_xlim(limits), (0, 3), (10, 13)),
    "y limits": (lambda ax, limits: ax.set_ylim(limits), (0, 9), (0, 1)),
    "direction": (lambda ax, limits: ax.set_ylim(limits), (0, 9), (9, 0)),
    "narrow limits": (lambda ax, top: ax.set_ylim(1e6, top), 1e6 + 1, 1e6 + 2),
    "tiny limits": (lambda ax, top: ax.set_ylim(0, top), 1e-20, 2e-20),
    "foot of a log axis": (lambda ax, low: ax.set(yscale="log", ylim=(low, 1e6)), 1e-3, 2e-3),
    "colour limits": (lambda ax, top: ax.imshow([Y], vmax=top), 8, 2),
    "colour scale": (lambda ax, norm: ax.imshow([Y], norm=norm), "linear", "log"),
    "log colour limits": (lambda ax, low: ax.imshow([Y], norm=LogNorm(low, 9)), 1e-6, 1e-5),
    "colour map": (lambda ax, name: ax.imshow([Y], cmap=name), "gray", "gray_r"),
    "place of a tick": (lambda ax, x: ax.set_xticks([x], ["here"]), 1, 2),
    "place of a note": (lambda ax, x: ax.annotate("here", (x, 2)), 1, 2),
    "hidden curve": (lambda ax, visible: ax.lines[0].set_visible(visible), True, False),
}


@pytest.mark.parametrize(("change", "right", "wrong"), SETTINGS.values(), ids=SETTINGS)
def test_a_wrong_setting_changes_it(change, right, wrong):
    assert text_over_a_curve(change, right) != text_over_a_curve(change, wrong)


ROUNDING = {
    "limit at zero": lambda ax, error: ax.set_ylim(error, 9),
    "span at a power of ten": lambda ax, error: ax.set_ylim(0.12345, 1.12345 + error),
    "limit half way": lambda ax, error: ax.set_ylim(0, 1.0625 + error),
    "log limit": lambda ax, error: ax.set(yscale="log", ylim=(1 + error, 100 - error)),
    "colour limit": lambda ax, error: ax.imshow([Y], vmin=error),
    "line at zero": lambda ax, error: ax.plot([error, error]),
    "line half way": lambda ax, error: ax.axhline(1.125 + error),
    "negative constant": lambda ax, error: ax.plot([-1 + error, -1, -1 - error]),
    "tick": lambda ax, error: ax.set_xticks([error], ["zero"]),
    "note": lambda ax, error: ax.text(error, 2, "here"),
}


@pytest.mark.parametrize("change", ROUNDING.values(), ids=ROUNDING)
def test_rounding_error_does_not_change_it(change):
    errors = (0.0, -0.0, 1e-17, -1e-17, 1e-13, -1e-13)
    assert len({text_over_a_curve(change, error) for error in errors}) == 1


def test_the_size_of_the_figure_and_its_fonts_do_not_change_it():
    ordinary = text_of(DRAWINGS["line"], Y)
    with plt.rc_context({"figure.figsize": (1, 1), "font.size": 20}):
        assert text_of(DRAWINGS["line"], Y) == ordinary


@pytest.mark.parametrize("values", [[], [np.nan, np.inf], [0.0, 0.0]])
def test_there_need_be_nothing_to_see(values):
    for name in ("line", "scatter", "band"):
        assert "nan" not in text_of(DRAWINGS[name], values)
    assert "nan" not in text_of(DRAWINGS["image"], values or [np.nan])


def test_it_reads_as_one_fact_a_line():
    def draw(ax):
        ax.semilogy(Y, label="ORL")
        ax.set(title="Two\nlines", xlabel="Rank", ylabel="Bits", ylim=(1, 10))
        ax.legend()

    assert text_of(draw).splitlines() == [
        "Figure",
        "  Axes",
        "    x 'Rank': linear, -0.15 to 3.15",
        "    y 'Bits': log, 0 to 1",
        "    text 'Two\\nlines'",
        "    legend ['', 'ORL']",
        "    Line2D 'ORL': x 4:0.604:0.27, y 4:0.538:0.156",
    ]
