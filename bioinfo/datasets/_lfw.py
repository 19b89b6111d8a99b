"""Labeled Faces in the Wild, and the ways in which the book looks at its photographs."""

import io
from dataclasses import dataclass, field
from functools import cached_property
from importlib.resources import files
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bioinfo.core import downloads
from bioinfo.core._checks import whole_number
from bioinfo.core._disk import write_whole
from bioinfo.core._messages import DataError, showing_progress
from bioinfo.core._types import Array, Floats, Ints
from bioinfo.files.images import read_image
from bioinfo.files.network import network_features
from bioinfo.images.geometry import align_by_eyes

NETWORK = "lfw/network.npy"
SIDE = 250
# A face detector centred each photograph. This box has about the second paper's 8,762 pixels.
FACE = np.s_[:, 80:180, 81:169]
FACE_SHAPE = 100, 88
EYE_DISTANCE = 42  # About as in the photographs, so that aligning keeps the scale.
MID_GREY = 128


@dataclass(frozen=True)
class NewsPhotographs:
    """Photographs from Labeled Faces in the Wild. Each view of them is made when first used.

    Attributes
    ----------
    person : array of shape (samples,)
        A number for each person, from 0. A person's photographs are together, in order.
    landmarks : array of shape (samples, 5, 2)
        Model-labelled x and y: the outer and inner corner of the eye at the larger x, the same
        for the other eye, and the base of the nose.
    paths : tuple of Path
        Where the photographs are. The paths hold people's names.
    """

    person: Ints
    landmarks: Ints
    paths: tuple[Path, ...] = field(repr=False)

    @property
    def eyes(self) -> Floats:
        """Left x, left y, right x and right y, as `align_by_eyes` takes them."""
        right, left = self.landmarks[:, :2].mean(axis=1), self.landmarks[:, 2:4].mean(axis=1)
        return np.hstack([left, right])

    @cached_property
    def images(self) -> NDArray[np.uint8]:
        """The whole photographs in grey, of shape (samples, 250, 250)."""
        return np.fromiter(map(read_image, self.paths), (np.uint8, (SIDE, SIDE)), len(self.paths))

    @property
    def as_photographed(self) -> NDArray[np.uint8]:
        """The middle of each photograph, which holds the face: shape (samples, 100, 88)."""
        return self.images[FACE]

    @property
    def blanked(self) -> NDArray[np.uint8]:
        """The whole photographs, with the part that `as_photographed` takes painted grey."""
        images = self.images.copy()
        images[FACE] = MID_GREY
        return images

    @cached_property
    def aligned(self) -> Floats:
        """The faces with their eyes on the same two pixels: shape (samples, 100, 88)."""
        return align_by_eyes([*self.images], self.eyes, shape=FACE_SHAPE, eye_distance=EYE_DISTANCE)

    @cached_property
    def network(self) -> Array:
        """The features of dlib's face network, of shape (samples, 128). They must be made first."""
        path = downloads.locate(NETWORK)
        if not path.is_file():
            raise DataError(
                "The network's features are face templates, so the project does not contain them.",
                "Make them once with `make network`, or `python -m bioinfo.datasets network`.",
            )
        return np.load(path)[: len(self.paths)].astype(float)


def lfw(people: int | None = None) -> NewsPhotographs:
    """Each person's first four photographs in Labeled Faces in the Wild. Downloads if it must.

    They are news photographs of public figures, unevenly drawn from the world's people, and
    gathered without their consent. They may not be shown or passed on.

    Parameters
    ----------
    people : int, optional
        Take only the first so many people, which is quicker.

    Returns
    -------
    NewsPhotographs
        8,940 photographs of 5,749 people, of whom 1,680 have two or more.
    """
    paths = tuple(downloads.files_of(downloads.fetch("lfw"), "lfw").values())
    person = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    table = str(files("bioinfo.data") / "landmarks.csv")
    landmarks = np.loadtxt(table, int, delimiter=",", skiprows=1).reshape(-1, 5, 2)
    wanted = np.inf if people is None else whole_number(people, "people", 1)
    count = int(np.searchsorted(person, wanted))
    return NewsPhotographs(person[:count], landmarks[:count], paths[:count])


@showing_progress()
def make_network() -> Path:
    """Make the network's features unless they exist. They are templates, so they stay in the cache."""
    path = downloads.locate(NETWORK)
    if not path.is_file():
        photos, content = lfw(), io.BytesIO()
        # The stored landmarks give every photograph a row, whether or not its face can be detected.
        places = [((SIDE, SIDE), each) for each in photos.landmarks.tolist()]
        np.save(content, network_features(photos.paths, places=places).x)
        write_whole(path, content.getvalue())
    return path
