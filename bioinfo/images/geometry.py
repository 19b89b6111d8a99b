"""Putting faces in register before their pixels are compared, and shrinking them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from bioinfo.core._checks import whole_number
from bioinfo.core._types import Floats

# Points are complex numbers x + iy, so that turning and scaling are one multiplication.
Points = NDArray[np.complex128]
BLUR_REACH = 4  # In standard deviations, as in SciPy.


def align_by_eyes(
    images: Sequence[ArrayLike],
    eyes: ArrayLike,
    *,
    shape: tuple[int, int] = (72, 60),
    eye_distance: float = 26.0,
    eye_row: float = 0.4,
) -> Floats:
    """Shift, turn and scale grey images so that the eyes fall on the same two pixels.

    Explained in the chapter "The Aberdeen faces".

    Parameters
    ----------
    images : sequence of arrays of shape (rows, columns)
        Grey images, which may differ in size.
    eyes : array of shape (samples, 4)
        Left x, left y, right x and right y in each image. Pixel centres are at whole numbers,
        counted from 0, and the left eye is the one at the smaller x.
    shape : (int, int)
        The height and width of each result.
    eye_distance : float
        How many pixels apart the eyes are in the result.
    eye_row : float
        How far down the result the eyes are, from 0 at the top to 1 at the bottom.

    Returns
    -------
    array of shape (samples, height, width)
        The images, with the eyes level and centred. Past an image's border, its edge pixels are
        repeated.

    Raises
    ------
    ValueError
        If an image is not one plane of finite numbers, or its eyes are outside it or swapped.

    Examples
    --------
    >>> align_by_eyes(datasets.orl().images[:1], [[27, 52, 62, 52]]).shape
    (1, 72, 60)
    """
    eyes = np.asarray(eyes, float)
    if eyes.shape != (len(images), 4):
        raise ValueError(f"eyes needs shape ({len(images)}, 4), not {eyes.shape}.")
    height, width = (whole_number(side, "Each side of shape", 1) for side in shape)
    if not (0 < eye_distance < np.inf and np.isfinite(eye_row)):
        raise ValueError("eye_distance must be a positive number, and eye_row a number.")

    # Where each pixel of the result lies, from the point midway between the eyes.
    rows, columns = np.indices((height, width))
    offsets = (columns - (width - 1) / 2) + 1j * (rows - eye_row * (height - 1))
    aligned = np.empty((len(images), height, width))
    for number, image in enumerate(images):
        pixels = np.asarray(image, float)
        _check_image(pixels, eyes[number], number)
        aligned[number] = _resample(pixels, eyes[number], offsets, eye_distance)
    return aligned


def _check_image(pixels: Floats, eyes: Floats, number: int) -> None:
    if pixels.ndim != 2 or not np.isfinite(pixels).all():
        raise ValueError(f"Image {number} must be one grey plane of finite numbers.")
    height, width = pixels.shape
    left_x, left_y, right_x, right_y = eyes
    if not (0 <= left_x < right_x < width and 0 <= left_y < height and 0 <= right_y < height):
        raise ValueError(f"The eyes of image {number} must lie inside it, the left one first.")


def _resample(pixels: Floats, eyes: Floats, offsets: Points, eye_distance: float) -> Floats:
    """Read one aligned image out of `pixels`, by bilinear interpolation."""
    left, right = eyes[::2] + 1j * eyes[1::2]
    step = (right - left) / eye_distance  # One pixel to the right in the result, in the original.
    mid = (left + right) / 2
    source = mid + step * offsets
    blur = (abs(step) - 1) / 2  # Before shrinking, or fine detail would alias.
    if blur > 0:  # Only the part that will be read needs it.
        reach = abs(step * offsets).max() + BLUR_REACH * blur + 3
        down, across = (
            slice(max(int(at - reach), 0), int(at + reach)) for at in (mid.imag, mid.real)
        )
        pixels = ndimage.gaussian_filter(pixels[down, across], blur, mode="nearest")
        source -= across.start + 1j * down.start
    return ndimage.map_coordinates(pixels, [source.imag, source.real], order=1, mode="nearest")


def shrink(images: ArrayLike, width: int) -> Floats:
    """Shrink images by averaging over areas, and keep their proportions.

    Used in the chapter "Consequences" and the two that follow it.

    Parameters
    ----------
    images : array of shape (samples, rows, columns)
        Grey images.
    width : int
        How many pixels across the results are. Images that are no wider keep their size.

    Returns
    -------
    array of shape (samples, height, width)
        Each new pixel is the mean of the area that it covers.

    Examples
    --------
    >>> shrink([[[0, 2, 4, 4], [0, 2, 8, 8]]], 2).tolist()
    [[[1.0, 6.0]]]
    """
    stack = np.asarray(images, float)
    if stack.ndim != 3:
        raise ValueError(f"Images need the shape (samples, height, width), not {stack.shape}.")
    _, rows, columns = stack.shape
    if whole_number(width, "width", 1) >= columns:
        return stack
    height = max(round(rows * width / columns), 1)
    return _area_weights(rows, height) @ stack @ _area_weights(columns, width).T


def _area_weights(old: int, new: int) -> Floats:
    """The share of each new pixel that each old pixel fills: an array (new, old)."""
    old_edges = np.linspace(0, new, old + 1)  # In units of one new pixel.
    return np.diff(np.clip(old_edges - np.arange(new)[:, None], 0, 1))
