"""From photographs to the features of dlib's face network: find each face, align it, describe it.

The features are face templates, so nothing here writes them to disk.
"""

import math
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from bioinfo.core import downloads
from bioinfo.core._messages import optional, with_progress
from bioinfo.core.samples import Samples
from bioinfo.files.images import in_colour

# A photograph's size, and a face's landmarks in it.
Place = tuple[tuple[int, int], list[list[int]]]

# A photograph's longer side is brought within these: landmarks are whole pixels, and search is slow.
LONGER_SIDES = 250, 1600
# The detector needs a face of 80 pixels, and a portrait's is larger at this size.
SEARCH_SIDE = 400
CHIP_SIDE, CHIP_PADDING = 150, 0.25  # The crop that the network was trained on.
PROPORTION_TOLERANCE = 0.03  # Allows for a copy's sides having been rounded.


def network_features(images: Collection[Any], *, places: Sequence[Place] = ()) -> Samples:
    """Find the face in each photograph, and describe it by the 128 features of dlib's network.

    It needs the extra "network", and downloads the network's weights on first use. The detector
    finds faces that are upright, roughly frontal, and at least a twentieth as wide as the
    photograph's longer side. Of several, the one is taken whose distance from the middle is the
    fewest of its own widths. A photograph with no face is left out, and named.

    Parameters
    ----------
    images : sequence of paths, or of arrays of shape (height, width) or (height, width, 3)
        Photographs of any sizes, in grey or in red, green and blue. Files are turned upright.
        Levels may run from 0 to 1, to 255, or higher.
    places : sequence, optional
        For disguised copies, the `places` of the undisguised photographs, one for each image. No
        face is then sought and none is left out, since a face that the detector misses is not
        anonymous. A copy may be scaled, but not cropped or turned.

    Returns
    -------
    Samples
        Its `x` has shape (faces, 128), and its `rows` are the positions in `images` that were
        used. So ``identify(found, person[found.rows])`` gives the rate, and
        ``network_features(copies[found.rows], places=found.places)`` is its `probe`.
    """
    if isinstance(images, str | os.PathLike) or len(places) not in (0, len(images)):
        raise ValueError("Give a list of images, and a place for each or for none.")
    x, used, left_out, several = [], {}, {}, 0
    for row, image in enumerate(with_progress(images, "Describing faces")):
        name = str(image) if isinstance(image, str | os.PathLike) else f"image {row}"
        photograph = in_colour(image)
        faces = [places[row]] if places else find_faces(photograph)
        if faces:
            x.append(_described(photograph, faces[0], name))
            used[row] = faces[0]
            several += len(faces) > 1
        else:
            left_out[name] = "no face was found"
    if not used:
        raise ValueError("No face was found. Give disguised faces as the probe of their originals.")
    choice = f"Photographs with several faces: {several:,}; the most central for its size was used."
    notes = "The features are those of dlib's face network.", *([choice] if several else [])
    data = Samples(np.array(x, np.float32), None, left_out=left_out, notes=notes)
    return replace(data, rows=list(used), places=tuple(used.values()))


def find_faces(photograph: Image.Image) -> list[Place]:
    """The faces in a photograph, beginning with the nearest to the middle for its size."""
    _, detect, mark, _ = _models()
    longer = max(photograph.size)
    for side in sorted({np.clip(longer, *LONGER_SIDES), SEARCH_SIDE}):
        seen = photograph.resize([math.ceil(side * n / longer) for n in photograph.size])
        pixels, middle = np.array(seen), np.divide(seen.size, 2)
        if boxes := list(detect(pixels)):
            boxes.sort(key=lambda b: math.dist((b.center().x, b.center().y), middle) / b.width())
            return [(seen.size, [[p.x, p.y] for p in mark(pixels, b).parts()]) for b in boxes]
    return []


def _described(photograph: Image.Image, place: Place, name: str) -> Any:
    """The network's features of the face at this place."""
    (dlib, _, _, network), (size, landmarks) = _models(), place
    if np.ptp(np.log(np.divide(photograph.size, size))) > PROPORTION_TOLERANCE:
        raise ValueError(
            f"{name} has other proportions than its original, so its face cannot be placed. "
            "Undo any crop, turn or stretch."
        )
    face = dlib.full_object_detection(dlib.rectangle(), [dlib.point(*xy) for xy in landmarks])
    chip = dlib.get_face_chip(np.array(photograph.resize(size)), face, CHIP_SIDE, CHIP_PADDING)
    return np.array(network.compute_face_descriptor(chip))


@cache
def _models() -> tuple[Any, Any, Any, Any]:
    """dlib, with its detector, its model of five landmarks and its network."""
    dlib, folder = optional("dlib", "network"), downloads.fetch("dlib")
    weights, marker = (str(folder / name) for name in sorted(downloads.checksums("dlib")))
    mark, network = dlib.shape_predictor(marker), dlib.face_recognition_model_v1(weights)
    return dlib, dlib.get_frontal_face_detector(), mark, network
