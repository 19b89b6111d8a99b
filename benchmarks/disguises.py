"""Disguise LFW's faces, and count how often dlib's network still names them: data/disguises.csv.

python benchmarks/disguises.py

The first run needs dlib, and takes a few minutes. It keeps the features, which are face templates,
in the user's cache, so that a later run takes seconds. Delete them after changing a disguise.
"""

import io
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import ndimage
from tqdm import tqdm

from bioinfo import datasets, identify, network_features
from bioinfo.core import downloads
from bioinfo.core._disk import write_whole
from bioinfo.files.images import in_colour
from bioinfo.files.network import find_faces

RESULTS = Path(__file__).parents[1] / "data/disguises.csv"
PEOPLE = 250  # Drawn at random, with their first two photographs.
SIDE = 250  # Of a photograph, in which the eyes are about 42 pixels apart.
FACE = np.s_[60:195, 70:180]  # From the forehead to the chin, and from ear to ear.
NEAR = 20  # In pixels. Landmarks that are further from the true ones belong to another face.


def unchanged(image, landmarks):
    return image


def blur(image, landmarks, sigma):
    return ndimage.gaussian_filter(image.astype(float), (sigma, sigma, 0))


def pixelate(image, landmarks, block):
    same = np.arange(SIDE)[:, None] // block == np.arange(SIDE) // block
    averaging = same / same.sum(axis=1, keepdims=True)
    return np.dstack([averaging @ image[..., colour] @ averaging for colour in range(3)])


def mask(image, landmarks, bar):
    from_eyes = np.arange(SIDE) - landmarks[:4, 1].mean()
    return image * (abs(from_eyes) > bar / 2)[:, None, None]


def black_out(image, landmarks):
    image = image.copy()
    image[FACE] = 0
    return image


DISGUISES = {
    "No disguise": unchanged,
    "Bar of 24 pixels": partial(mask, bar=24),
    "Blur of 4 pixels": partial(blur, sigma=4),
    "Blur of 8 pixels": partial(blur, sigma=8),
    "Blocks of 5 pixels": partial(pixelate, block=5),
    "Blocks of 7 pixels": partial(pixelate, block=7),
    "Blocks of 10 pixels": partial(pixelate, block=10),
    "Face blacked out": black_out,
}


def drawn_rows(person):
    """The first two photographs of some people who have two."""
    _, first, counts = np.unique(person, return_index=True, return_counts=True)
    chosen = np.sort(np.random.default_rng(0).choice(first[counts > 1], PEOPLE, replace=False))
    return np.column_stack([chosen, chosen + 1]).ravel()


def is_missed(image, landmarks):
    """Whether the detector fails to find this face, whatever others it finds."""
    found = (np.multiply(marks, SIDE / size[0]) for size, marks in find_faces(in_colour(image)))
    return all(np.linalg.norm(each - landmarks, axis=1).mean() > NEAR for each in found)


def seen_in(name, photos, rows):
    """The disguised photographs' features, and which of their faces the detector misses."""
    path = downloads.locate(f"lfw/disguises/{name}, {len(rows)} photographs.npz")
    if not path.is_file():
        landmarks, content = photos.landmarks[rows], io.BytesIO()
        originals = (np.array(in_colour(photos.paths[row])) for row in rows)
        images = [np.uint8(np.rint(each)) for each in map(DISGUISES[name], originals, landmarks)]
        # The attacker takes each face's place from the undisguised photograph.
        places = [((SIDE, SIDE), each) for each in landmarks.tolist()]
        x = network_features(images, places=places).x
        np.savez(content, x=x, missed=list(map(is_missed, images, landmarks)))
        write_whole(path, content.getvalue())
    with np.load(path) as stored:
        return stored["x"], stored["missed"]


def attacks(photos):
    """For each disguise, in per cent: both attackers' rates, their 95% intervals, and the misses."""
    rows = drawn_rows(photos.person)
    plain, _ = seen_in("No disguise", photos, rows)
    for name in tqdm(DISGUISES, "Disguises", leave=False, disable=None):
        x, missed = seen_in(name, photos, rows)
        naive, shares = identify(plain, photos.person[rows], probe=x), {}
        for attacker, result in {"naive": naive, "informed": naive.informed}.items():
            columns = attacker, f"{attacker}_low", f"{attacker}_high"
            shares |= zip(columns, (result.rate(PEOPLE), *result.interval(PEOPLE)))
        percents = pd.Series(shares | {"missed": missed.mean()}) * 100
        yield {"disguise": name, "people": PEOPLE, **percents.round(1)}


if __name__ == "__main__":
    results = pd.DataFrame(attacks(datasets.lfw()))
    print(results.to_string(index=False))
    results.to_csv(RESULTS, index=False)
