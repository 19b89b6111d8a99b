"""Reading images, and folders of files with one subfolder for each person."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from bioinfo.core._checks import MOST_PIXELS, refuse_huge
from bioinfo.core._messages import with_progress
from bioinfo.core._types import AnyPath, Array
from bioinfo.files._names import SESSION, is_headed

SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
CHANNELS = (), (1,), (3,), (4,)  # What may follow an image's height and width.
HIDDEN = re.compile(r"(^|/)(\.|__MACOSX)")
SESSION_FOLDER = re.compile(rf"{SESSION.pattern}\d*")


@dataclass(frozen=True)
class Faces:
    """Grey images of one size, and the person in each.

    Attributes
    ----------
    images : array of shape (samples, height, width)
        Grey levels from 0 to 255.
    person : array of shape (samples,)
        Who is in each image.
    files : tuple of str
        Each image's path within its folder, if `read_faces` read it.
    passed_over : tuple of str
        Files in the folder that were not read.
    session : array of shape (samples,), or None
        The session of each image, if the people's folders have subfolders.
    """

    images: Array
    person: Array
    files: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()
    session: Array | None = None


def read_image(path: Path) -> Array:
    """Read one image, turned upright and grey.

    Parameters
    ----------
    path : Path
        A file in any format that Pillow reads.

    Returns
    -------
    array of shape (height, width)
        Grey levels from 0 to 255. Deeper images keep their detail as fractions.
    """
    upright = _upright(path, MOST_PIXELS)
    if upright.mode[0] not in "IF":
        return np.asarray(upright.convert("L"))
    return np.asarray(upright, np.float32) / (1 if upright.mode == "F" else 257)


def in_colour(image: Any) -> Image.Image:
    """A file, one of Pillow's images or an array of any depth, as red, green and blue bytes."""
    if isinstance(image, str | os.PathLike):
        image = _upright(Path(image).expanduser(), np.inf)  # Pillow has a limit of its own.
    if isinstance(image, Image.Image) and image.mode[0] not in "IF":
        return image.convert("RGB")
    pixels = np.asarray(image)
    if pixels.ndim < 2 or pixels.shape[2:] not in CHANNELS or not np.isfinite(pixels).all():
        raise ValueError(f"An image is finite, and height × width (× 3). One is {pixels.shape}.")
    # The mean tells the scale, since added noise can take single pixels far beyond it.
    white = 1 if pixels.mean() <= 1 else 255 if pixels.mean() <= 255 else pixels.max()
    levels = np.clip(np.atleast_3d(pixels)[..., :3] * np.float32(255 / white), 0, 255).round()
    return Image.fromarray(levels.astype(np.uint8) * np.ones(3, np.uint8))


def _upright(path: Path, most_pixels: float) -> Image.Image:
    try:
        # Given a path, Pillow maps an uncompressed TIFF, and scrambles one that is tagged as turned.
        with path.open("rb") as file, Image.open(file) as image:
            if image.width * image.height > most_pixels:
                raise ValueError(f"it has over {most_pixels:,} pixels. Crop or shrink it")
            return ImageOps.exif_transpose(image)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(f"Cannot read the image {path}: {error}.") from None


def read_faces(folder: AnyPath) -> Faces:
    """Read a folder of images of one size, with a subfolder for each person.

    Hidden files, files that are not images and files outside any subfolder are passed over, and
    listed in the result.

    Folders within a person's are sessions, as in ``person/session/image``. Of several levels, one
    with names such as ``session2`` is taken, or else the first whose names are not all the same.
    Images that lie above that level make up one session of their person, called ``"."``.

    Parameters
    ----------
    folder : str or path
        Its subfolders' names become the labels. The images may be BMP, GIF, JPEG, PGM, PNG, PPM,
        TIFF or WebP, and are turned upright and grey.

    Returns
    -------
    Faces
        Images of shape (samples, height, width), in the order of their paths.
    """
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise ValueError(f"There is no folder {root}.")
    names, passed_over = files_in(root, SUFFIXES)
    if not names or "/" not in names[0]:
        raise ValueError(f"{root} has no subfolder with images. Give each person a subfolder.")
    person, session = labels_in(names)
    return Faces(stacked(root, names, read_image), person, names, passed_over, session)


def files_in(root: Path, suffixes: Collection[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The paths of the samples below a folder, in order, and those of all other files."""
    names = sorted(
        Path(parent, name).relative_to(root).as_posix()
        for parent, _, names in os.walk(root, followlinks=True)
        for name in names
    )
    found = [n for n in names if Path(n).suffix.lower() in suffixes and not HIDDEN.search(n)]
    found = [name for name in found if "/" in name] or found
    return tuple(found), tuple(sorted(set(names) - set(found)))


def stacked(root: Path, names: Sequence[str], read: Callable[[Path], Array]) -> Array:
    """One array of what `read` gives for each file."""
    first = read(root / names[0])
    refuse_huge((len(names), first.size), rank=np.inf)
    x = np.empty((len(names), *first.shape), first.dtype)
    for row, name in enumerate(with_progress(names, "Reading files")):
        sample = read(root / name)
        if sample.shape != first.shape:
            raise ValueError(
                f"{root / name} has shape {sample.shape}, but {names[0]} has {first.shape}. Each file "
                "must hold one sample of the same size. For faces, give --features network."
            )
        x = x.astype(np.result_type(x, sample), copy=False)
        x[row] = sample
    return x


def labels_in(names: Sequence[str]) -> tuple[Any, Any]:
    """The person and the session of each path, or None where the folders do not give them."""
    folders = [name.split("/")[:-1] for name in names]
    levels: list[Any] = [*map(np.array, zip_longest(*folders, fillvalue="."))]
    person, *below = levels or [None]
    named = [level for level in below if all(is_headed(SESSION_FOLDER, n) for n in set(level))]
    # A folder that everyone has, and nothing beside it, is packaging: "images", say.
    sessions = named or [level for level in below if len(set(level)) > 1]
    return person, sessions[0] if sessions else None
