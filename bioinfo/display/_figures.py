"""Figures and sliders, each with a caption, alt text and a fingerprint."""

import base64
import html
import io
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from bioinfo.display._fingerprint import fingerprint
from bioinfo.display._text import show_markdown

PAGE_DPI = 100  # An inch of a figure takes this many pixels of the page.
FIGURE_DPI = 150  # Finer than the page, to stay sharp on a dense screen.
SLIDER_DPI = 110  # Coarser, because the notebook stores every frame.

# A notebook that is opened afresh does not run the scripts in its stored outputs.
INSTRUCTION = "Drag the slider. In a notebook, run the cells first."
# Runs in the browser whenever the slider, `this`, moves.
SHOW_CHOSEN_FRAME = (
    "const box = this.closest('.slider'), frames = box.querySelectorAll('.frame');"
    "frames.forEach((frame, i) => frame.style.display = i == this.value ? 'block' : 'none');"
    "box.querySelector('span').textContent = frames[this.value].title;"
)


class _Frame(NamedTuple):
    label: str
    titles: list[str]
    png: bytes
    page_width: int
    fingerprint: str


def show(caption: str, alt: str) -> None:
    """Show the current figure with its caption, and close it.

    nbval passes over pictures, so the figure also gets a text form, which nbval does compare. That
    lists its labels, scales and limits, and sums up the data that it draws.

    Parameters
    ----------
    caption : str
        Markdown that says what to see.
    alt : str
        A description for readers who cannot see the figure.
    """
    frame = _take_frame(FIGURE_DPI)
    forms = {"image/png": frame.png, "text/plain": frame.fingerprint}
    _show_with_caption(forms, caption, {"image/png": {"width": frame.page_width}, "alt": alt})


def slider(
    draw: Callable[[Any], object], values: Iterable[Any], label: str, caption: str, alt: str
) -> None:
    """Show one figure for each value, under a slider that works without a running kernel.

    A title that changes with the value is repeated under the slider, where a phone can show it.

    Parameters
    ----------
    draw : callable
        ``draw(value)`` makes a new figure, always of one size.
    values : iterable
        The slider's positions, from left to right.
    label : str
        A template for the text under the slider, as in ``"Blur: {:.1f}"``.
    caption : str
        Markdown that says what to see. The slider comes with its own instruction.
    alt : str
        A description for readers who cannot see the figures. Each frame's label is added to it.
    """
    frames = []
    for value in values:
        draw(value)
        frames.append(_take_frame(SLIDER_DPI, label.format(value)))
    text_form = "\n\n".join(f"Frame {frame.label!r}\n{frame.fingerprint}" for frame in frames)
    _show_with_caption({"text/html": _slider_html(frames, alt), "text/plain": text_form}, caption)


def _show_with_caption(forms: dict[str, Any], caption: str, metadata: Any = None) -> None:
    display(forms, metadata=metadata, raw=True)
    show_markdown("**Figure.** " + " ".join(caption.split()))


def _take_frame(dpi: int, label: str = "") -> _Frame:
    """Close the current figure. Its picture has 256 colours, to keep the notebook small."""
    figure, png = plt.gcf(), io.BytesIO()
    plt.close(figure)
    # Before drawing, because the layout can move limits by amounts that depend on the fonts.
    text_form = fingerprint(figure)
    figure.set_dpi(dpi)
    # `savefig` would draw it twice.
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    picture = Image.frombytes("RGBA", size, pixels).convert("RGB")
    picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(png, "png")
    titles = [ax.get_title(side) for ax in figure.axes for side in ("left", "center", "right")]
    return _Frame(label, titles, png.getvalue(), round(picture.width * PAGE_DPI / dpi), text_form)


def _readout(frame: _Frame, frames: list[_Frame]) -> str:
    """A frame's label, and those of its titles that change and can be written without TeX, as HTML."""
    changing = [
        title.replace("$", "")
        for title in frame.titles
        if "\\" not in title and any(title not in other.titles for other in frames)
    ]
    return html.escape(" · ".join(dict.fromkeys([frame.label, *changing])))


def _slider_html(frames: list[_Frame], alt: str) -> str:
    pictures = "".join(
        f'<img class="frame" src="data:image/png;base64,{base64.b64encode(frame.png).decode()}" '
        f'alt="{html.escape(f"{alt} {frame.label}")}" title="{_readout(frame, frames)}" '
        f'style="width:100%;margin:0;display:{"none" if number else "block"}">'
        for number, frame in enumerate(frames)
    )
    return (
        f'<div class="slider" style="max-width:{frames[0].page_width}px">{pictures}'
        '<label style="display:block;text-align:center">'
        f'<input type="range" min="0" max="{len(frames) - 1}" value="0" autocomplete="off" '
        "data-lm-suppress-shortcuts "  # Otherwise JupyterLab takes the arrow keys for itself.
        f'style="width:70%" oninput="{html.escape(SHOW_CHOSEN_FRAME, quote=False)}"><br>'
        f"<span>{_readout(frames[0], frames)}</span><br><small>{INSTRUCTION}</small></label></div>"
    )
