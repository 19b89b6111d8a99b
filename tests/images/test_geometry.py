import numpy as np
import pytest
from numpy.testing import assert_allclose

from bioinfo import align_by_eyes
from bioinfo.images import geometry
from bioinfo.images.geometry import shrink


@pytest.mark.parametrize("eyes", [(40, 50, 66, 50), (35, 60, 70, 45), (50, 40, 60, 48)])
def test_alignment_puts_the_eyes_on_fixed_pixels(eyes):
    y, x = np.indices((110, 100))  # Images whose grey level is their own coordinate.
    aligned = align_by_eyes([x, y], [eyes, eyes], shape=(21, 31), eye_distance=20, eye_row=0.5)
    assert_allclose(aligned[:, 10, [5, 25]].T.ravel(), eyes, atol=1e-9)
    below = aligned[:, 20, 15] - aligned[:, 10, 15]
    assert_allclose(below, np.array([eyes[1] - eyes[3], eyes[2] - eyes[0]]) / 2, atol=1e-9)


@pytest.mark.parametrize("eyes", [(60, 50, 30, 50), (30, 50, 300, 50), (30, np.nan, 60, 50)])
def test_impossible_eyes_are_named(faces, eyes):
    with pytest.raises(ValueError, match="image 1"):
        align_by_eyes(faces.images[:2], [(30, 50, 60, 50), eyes])


@pytest.mark.parametrize("option", [{"eye_row": np.nan}, {"eye_distance": 0}, {"shape": (0, 3)}])
def test_impossible_crops(faces, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        align_by_eyes(faces.images[:1], [(30, 50, 60, 50)], **option)


@pytest.mark.parametrize("eyes", [[90, 100, 150, 110], [2, 3, 70, 1], [130, 199, 199, 190]])
def test_blurring_only_a_window_changes_nothing(eyes, monkeypatch):
    images = np.random.default_rng(0).random((1, 200, 200))
    windowed = align_by_eyes(images, [eyes])
    monkeypatch.setattr(geometry, "BLUR_REACH", 1000)
    np.testing.assert_allclose(windowed, align_by_eyes(images, [eyes]), atol=1e-12)


IMAGES = np.random.default_rng(0).uniform(size=(3, 10, 5))


def test_a_new_pixel_is_the_mean_of_its_area():
    doubled = IMAGES.repeat(2, axis=1).repeat(2, axis=2)  # So that each new pixel is a whole block.
    assert np.allclose(shrink(IMAGES, 2), doubled.reshape(3, 4, 5, 2, 5).mean(axis=(2, 4)))


def test_images_are_never_enlarged():
    assert np.array_equal(shrink(IMAGES, 9), IMAGES)


def test_a_flat_image_keeps_one_row():
    assert shrink(np.ones((1, 2, 50)), 3).shape == (1, 1, 3)


@pytest.mark.parametrize(
    ("images", "width", "cause"), [(IMAGES[0], 2, "shape"), (IMAGES, 0, "width")]
)
def test_bad_input_is_named(images, width, cause):
    with pytest.raises(ValueError, match=cause):
        shrink(images, width)
