"""Simulated data whose truth is known: Gaussian people, moving squares, and Gaussian twins."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from bioinfo.core._checks import as_matrix, whole_number
from bioinfo.core._labels import as_groups
from bioinfo.core._types import Floats, Ints, Seed
from bioinfo.core.scatter import twin_of
from bioinfo.spectra.axes import centre
from bioinfo.spectra.eigenvalues import as_spectrum

# Mixing shrinks its last column to this, so that variation within people is not already white.
_SMALLEST_SCALE = 0.1
_SQUARES_IN_A_FACE = 4  # As in the larger experiment of Hendrikse et al.
_FIRST_PIXEL_EDGE = 0.5  # Pixel centres are at 1, 2, ..., as in that paper.


def gaussian_people(ratios: ArrayLike, counts: ArrayLike, *, rng: Seed = 0) -> tuple[Floats, Ints]:
    """Draw samples of Gaussian people, whose features are independent.

    Each feature has variance 1 within people and its ratio between them, which makes `true_bits`.
    Explained in the chapter "Too few samples".

    Parameters
    ----------
    ratios : array of shape (features,)
        Each feature's variance between people over its variance within a person.
    counts : array of shape (people,)
        The number of samples of each person.
    rng : int or numpy.random.Generator
        The source of the draws.

    Returns
    -------
    x : array of shape (samples, features)
    person : array of shape (samples,)
        Whose sample each row is: 0, 1, ..., in order.

    Examples
    --------
    >>> x, person = synthetic.gaussian_people([4, 1, 0], [2, 3])
    >>> x.shape, person
    ((5, 3), array([0, 0, 1, 1, 1]))
    """
    random = np.random.default_rng(rng)
    between_sd = np.sqrt(as_spectrum(ratios))
    people, features = np.size(counts), len(between_sd)

    person = np.repeat(np.arange(people), np.asarray(counts))
    means = between_sd * random.standard_normal((people, features))
    deviations = random.standard_normal((len(person), features))
    return means[person] + deviations, person


def population(ratios: ArrayLike, counts: ArrayLike, *, rng: Seed = 0) -> tuple[Floats, Ints]:
    """Draw `gaussian_people`, and hide their axes by mixing them with a random matrix.

    The mixing can be undone, so the information is still `true_bits`. Used in the chapter "Bits
    from noise".

    Parameters
    ----------
    ratios : array of shape (features,)
        The variance between people along each hidden axis. Within people it is 1.
    counts : array of shape (people,)
        The number of samples of each person.
    rng : int or numpy.random.Generator
        The source of the samples and of the mixing.

    Returns
    -------
    x : array of shape (samples, features)
    person : array of shape (samples,)
        Whose sample each row is: 0, 1, ..., in order.

    Examples
    --------
    >>> synthetic.population([4, 1, 0], [2, 3])[1]
    array([0, 0, 1, 1, 1])
    """
    random = np.random.default_rng(rng)
    unmixed, person = gaussian_people(ratios, counts, rng=random)
    features = unmixed.shape[1]

    q, r = np.linalg.qr(random.standard_normal((features, features)))
    rotation = q * np.where(np.diag(r) < 0, -1, 1)  # These signs make every rotation as likely.
    scales = np.geomspace(1, _SMALLEST_SCALE, features)
    return unmixed @ (rotation * scales), person


def true_bits(ratios: ArrayLike) -> float:
    """The information in Gaussian people: the sum of ``log2(1 + ratio) / 2``.

    Explained in the chapter "Too few samples".

    Parameters
    ----------
    ratios : array of shape (features,)
        As given to `gaussian_people` or `population`.

    Returns
    -------
    float
        The bits that one sample gives about its person, on average.

    Examples
    --------
    >>> synthetic.true_bits([3, 3, 0])
    2.0
    """
    return float(np.log2(1 + as_spectrum(ratios)).sum() / 2)


def spectra(features: int) -> dict[str, Floats]:
    """Named ratios for `population`, from no identity at all to cliffs of a hundred million.

    The appendix "The estimate's algebra and accuracy" describes each, and tests on them.

    Parameters
    ----------
    features : int
        The number of ratios in each case.

    Returns
    -------
    dict of str to array of shape (features,)
        Each case's ratios, largest first.

    Examples
    --------
    >>> synthetic.spectra(4)["power"].round(1)
    array([20. , 10. ,  6.7,  5. ])
    """
    rank = np.arange(1, features + 1)
    in_first_tenth, in_first_half = rank <= features // 10, rank <= features // 2
    return {
        # Little or no identity, where any bias shows as false bits.
        "null": np.zeros(features),
        "rank5": np.where(rank <= 5, 10.0, 0.0),
        "weak": np.full(features, 0.1),
        # Smooth spectra.
        "flat": np.full(features, 2.0),
        "power": 20.0 / rank,
        "exponential": 30 * np.exp(-8 * rank / features),
        # Jumps and huge ranges, which a smooth fit finds hard.
        "spiked": np.where(rank <= 3, 1e4, 2.0),
        "steps": np.select([in_first_tenth, in_first_half], [20.0, 1.0], 0.0),
        "cliff": np.where(rank <= 0.3 * features, 1e8, 0.0),
        "steep": np.geomspace(1e8, 1e-2, features),
    }


def coverage(centres: ArrayLike, side: float, size: int, blur: float = 0.0) -> Floats:
    """The share of each pixel in a row that a segment covers.

    Equation (P1) of the chapter "Position sources".

    Parameters
    ----------
    centres : array of any shape
        Where each segment's middle is. Pixel centres are at 1, 2, ..., `size`.
    side : float
        The segments' length, in pixels.
    size : int
        The number of pixels in the row.
    blur : float
        The standard deviation, in pixels, of a Gaussian that softens the segments' ends.

    Returns
    -------
    array of shape ``(*centres.shape, size)``
        Shares from 0 to 1.

    Examples
    --------
    >>> synthetic.coverage(2.25, 1, 4)
    array([0.  , 0.75, 0.25, 0.  ])
    """
    centres = np.asarray(centres, float)
    if not (np.isfinite(centres).all() and 0 < side < np.inf and 0 <= blur < np.inf):
        raise ValueError("Positions must be finite, side positive, and blur not negative.")
    pixel_edges = _FIRST_PIXEL_EDGE + np.arange(whole_number(size, "size", 1) + 1)
    from_centre = pixel_edges - centres[..., None]

    # A pixel's share is the length covered up to its far edge, less that up to its near edge.
    if blur == 0:
        return np.diff(np.clip(from_centre, -side / 2, side / 2))
    past_start = _soft_ramp(from_centre + side / 2, blur)
    past_end = _soft_ramp(from_centre - side / 2, blur)
    return np.clip(np.diff(past_start - past_end), 0, 1)


def _soft_ramp(distance: Floats, blur: float) -> Floats:
    """The mean of ``max(0, distance + shift)`` over Gaussian shifts of standard deviation `blur`."""
    z = distance / blur
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return blur * (z * special.ndtr(z) + density)


def squares(positions: ArrayLike, side: float, size: int, blur: float = 0.0) -> Floats:
    """Draw black squares on white: the position sources of Hendrikse et al.

    Where squares overlap, the shares of light that they let through multiply. Explained in the
    chapter "Position sources".

    Parameters
    ----------
    positions : array of shape (images, squares, 2)
        The row and column of each square's centre. Pixel centres are at 1, 2, ..., `size`.
    side : float
        The squares' side, in pixels.
    size : int
        The images' height and width, in pixels.
    blur : float
        The standard deviation, in pixels, of a Gaussian that softens the squares' edges.

    Returns
    -------
    array of shape (images, size, size)
        Brightness, from 0 (black) to 1 (white).

    Examples
    --------
    >>> synthetic.squares([[[1, 1.5]]], side=1, size=2)
    array([[[0.5, 0.5],
            [1. , 1. ]]])
    """
    covered = coverage(positions, side, size, blur)
    if covered.ndim != 4 or covered.shape[2] != 2:
        raise ValueError(f"positions needs shape (images, squares, 2), not {covered.shape[:-1]}.")

    images = np.ones((len(covered), size, size))
    for square in range(covered.shape[1]):
        rows, columns = covered[:, square, 0], covered[:, square, 1]
        darkness = rows[:, :, None] * columns[:, None, :]
        images *= 1 - darkness
    return images


def square_homes(count: int, size: int) -> Floats:
    """Places for squares, evenly spaced along an image's diagonal.

    Explained in the chapter "Position sources".

    Parameters
    ----------
    count : int
        The number of squares.
    size : int
        The image's height and width, in pixels.

    Returns
    -------
    array of shape (count, 2)
        The row and column of each centre, as `squares` takes them.

    Examples
    --------
    >>> synthetic.square_homes(2, size=40)
    array([[10.5, 10.5],
           [30.5, 30.5]])
    """
    middles = np.arange(whole_number(count, "count", 1)) + 0.5
    along = _FIRST_PIXEL_EDGE + whole_number(size, "size", 1) * middles / count
    return np.column_stack([along, along])


@dataclass(frozen=True)
class SquarePeople:
    """Pictures of people who are made of four squares, as `square_people` returns them.

    Attributes
    ----------
    images : array of shape (samples, size, size)
        Brightness, from 0 (black) to 1 (white), plus the camera's noise.
    person : array of shape (samples,)
        Whose picture each is: 0, 1, ..., in order.
    positions : array of shape (samples, 4, 2)
        The true row and column of each square in each picture.
    """

    images: Floats
    person: Ints
    positions: Floats


def square_people(
    people: int,
    samples_each: int,
    *,
    side: float = 20,
    size: int = 80,
    between_sd: float = 6,
    within_sd: float = 2,
    noise: float = 0.02,
    rng: Seed = 0,
) -> SquarePeople:
    """Draw pictures of people whose identity lies only in where four squares are.

    A person is eight numbers: the usual row and column of each square, which are Gaussian about
    `square_homes`. Each picture moves the squares a little from there. So the positions hold
    ``true_bits([(between_sd / within_sd) ** 2] * 8)``, and the pictures at most that. Explained in
    the chapters "Consequences" and "When identity is a position".

    Parameters
    ----------
    people : int
        The number of people.
    samples_each : int
        The number of pictures of each.
    side : float
        The squares' side, in pixels. The default is that of Hendrikse et al.
    size : int
        The pictures' height and width, in pixels. The default is that of Hendrikse et al.
    between_sd, within_sd : float
        The standard deviation of each coordinate, in pixels, between people and within a person.
    noise : float
        The standard deviation of the camera's noise in each pixel, where white is 1.
    rng : int or numpy.random.Generator
        The source of the positions and of the noise.

    Returns
    -------
    SquarePeople
        The pictures, their labels and the true positions.

    Examples
    --------
    >>> drawn = synthetic.square_people(3, 2)
    >>> drawn.images.shape, drawn.positions.shape, drawn.person
    ((6, 80, 80), (6, 4, 2), array([0, 0, 1, 1, 2, 2]))
    """
    people = whole_number(people, "people", 1)
    samples_each = whole_number(samples_each, "samples_each", 1)
    if not all(0 <= sd < np.inf for sd in (between_sd, within_sd, noise)):
        raise ValueError("between_sd, within_sd and noise must be finite, and not negative.")
    random = np.random.default_rng(rng)

    person = np.repeat(np.arange(people), samples_each)
    homes = square_homes(_SQUARES_IN_A_FACE, size)
    usual_positions = random.normal(homes, between_sd, (people, *homes.shape))
    positions = random.normal(usual_positions[person], within_sd)
    images = squares(positions, side, size)
    if noise > 0:
        images += random.normal(0, noise, images.shape)
    return SquarePeople(images, person, positions)


def gaussian_twin(x: ArrayLike, person: Any, *, rng: Seed = 0) -> Floats:
    """Draw Gaussian samples with exactly the scatter of means and of residuals that `x` has.

    Both are rotated at random in the space of samples, which leaves Gaussian data distributed as
    it was. Only people with equally many samples have their means mixed. Explained in the chapter
    "A matcher and its errors".

    Parameters
    ----------
    x : array of shape (samples, features) or (samples, height, width)
        The data. Images are flattened.
    person : array of shape (samples,)
        Whose sample each row is.
    rng : int or numpy.random.Generator
        The source of the rotations.

    Returns
    -------
    array of shape (samples, features)
        The twin, whose rows have the same labels.

    Examples
    --------
    >>> x = np.random.default_rng(1).uniform(size=(12, 2))
    >>> twin = synthetic.gaussian_twin(x, [0, 1, 2] * 4)
    >>> bool(np.allclose(np.cov(twin.T), np.cov(x.T)))
    True
    """
    values = as_matrix(x).values
    index = as_groups(person, len(values)).index
    return values.mean(axis=0) + twin_of(centre(values), index, np.random.default_rng(rng))
