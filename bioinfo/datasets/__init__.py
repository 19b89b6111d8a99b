"""The data sets of the book. Their origin and terms are in data/README.md."""

import json
import string
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bioinfo.core import downloads
from bioinfo.core._messages import optional
from bioinfo.core._types import Array, Floats
from bioinfo.core.samples import Samples
from bioinfo.datasets._lfw import NewsPhotographs, lfw
from bioinfo.files.images import Faces, read_image

__all__ = [
    "EXAMPLE",
    "NewsPhotographs",
    "Photographs",
    "aberdeen",
    "keystrokes",
    "lfw",
    "muct",
    "orl",
    "published",
    "yale_b",
]

_DATA = files("bioinfo.data")
EXAMPLE = Path(str(_DATA / "example.csv"))
"""A small table of simulated hand measurements, to try `read_samples` on."""


@dataclass(frozen=True)
class Photographs:
    """Grey images of differing sizes, with the places of their eyes.

    Attributes
    ----------
    images : list of arrays of shape (height, width)
        Grey levels from 0 to 255.
    person : array of shape (samples,)
        Who is in each image.
    eyes : array of shape (samples, 4)
        Left x, left y, right x and right y, in pixels, as `align_by_eyes` takes them.
    """

    images: list[NDArray[np.uint8]]
    person: Array
    eyes: Floats


def orl() -> Faces:
    """The ORL faces of the Olivetti Research Laboratory, which come with the package.

    When you use them, credit that laboratory (later AT&T Laboratories Cambridge), and cite Samaria
    and Harter (1994). The MIT licence does not cover them: see LICENSE-ORL.

    Returns
    -------
    Faces
        People 1 to 40 in order, with ten images each: shape (400, 112, 92).

    Examples
    --------
    >>> datasets.orl().images.shape
    (400, 112, 92)
    """
    with np.load(str(_DATA / "orl.npz")) as stored:
        return Faces(stored["images"], stored["person"])


def aberdeen() -> Photographs:
    """Part of the Aberdeen set (pics.stir.ac.uk). Downloads if it must.

    The eye positions are model-labelled. The images may not be shown or passed on.

    Returns
    -------
    Photographs
        16 people, with 18 images each.
    """
    folder = downloads.fetch("aberdeen")
    table = np.loadtxt(str(_DATA / "eyes.csv"), str, delimiter=",", skiprows=1)
    file_names, eyes = table[:, 0], table[:, 1:].astype(float)
    images = [read_image(folder / name) for name in file_names]
    # A file's name is the person's, and then a number.
    person = np.array([Path(name).stem.rstrip(string.digits) for name in file_names])
    return Photographs(images, person, eyes)


def yale_b() -> Faces:
    """The cropped Extended Yale Face Database B. Downloads if it must.

    The images may not be shown or passed on.

    Returns
    -------
    Faces
        38 people under changing light: shape (2414, 192, 168).
    """
    paths = downloads.files_of(downloads.fetch("yale_b"), "yale_b").values()
    images = np.array([read_image(path) for path in paths])
    person = np.array([path.parent.name for path in paths])  # Each has a subfolder.
    return Faces(images, person)


def muct() -> Samples:
    """FaceNet embeddings of the MUCT faces. Downloads if it must, and needs h5py.

    Returns
    -------
    Samples
        276 people, with 128 features in each sample.
    """
    stem = downloads.fetch("muct_facenet") / "MUCTCropRGB_mtcnnpy_160"
    h5py = optional("h5py", "hdf5")
    with h5py.File(f"{stem}.facenet.h5") as file:
        embeddings = file["dataset"][:]
    labels = json.loads(Path(f"{stem}.labels.json").read_bytes())
    return Samples(embeddings, np.array(labels))


def keystrokes() -> Samples:
    """The CMU benchmark, in which people type one password many times. Downloads if it must.

    Returns
    -------
    Samples
        Timings in seconds, of shape (20400, 31): 51 people, with 50 samples in each of 8 sessions.
        `session` and `columns` are filled in.
    """
    import pandas as pd  # Slow to load, and no other data set needs it.

    table = pd.read_csv(downloads.fetch("keystroke") / "DSL-StrongPasswordData.csv")
    person, session, _ = (table.pop(name).to_numpy() for name in ("subject", "sessionIndex", "rep"))
    return Samples(table.to_numpy(), person, session, columns=tuple(table.columns))


def published() -> dict[str, dict[str, Any]]:
    """Every claim of the two papers.

    Returns
    -------
    dict
        An entry for each claim, by key. It holds the wording under "claim", and what the paper
        found: a number under "value", or else words under "published".

    Examples
    --------
    >>> datasets.published()["pca"]["value"]
    45.0
    """
    return tomllib.loads((_DATA / "published.toml").read_text(encoding="utf-8"))
