import tracemalloc

import literal
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from bioinfo import eigenface_features, mask_sweep, masked_bits

rngs = st.integers(0, 2**32).map(np.random.default_rng)
counts = st.lists(st.integers(2, 12), min_size=2, max_size=7)


def draw(rng=None, counts=(8, 8, 8, 8), d=5):
    rng = rng or np.random.default_rng(0)
    person = rng.permutation(np.repeat(np.arange(len(counts)), counts))
    x = rng.standard_normal((len(counts), d))[person] + rng.standard_normal((len(person), d))
    return x * rng.uniform(0.3, 3, d), person


@given(rngs, counts, st.integers(1, 60), st.sampled_from([None, 0, 1]))
def test_agrees_with_the_transcription(rng, counts, d, size):
    x, person = draw(rng, counts, d)
    expected = literal.masked_bits(x, person, size)
    assert_allclose(masked_bits(x, person, mask_size=size), expected, rtol=0, atol=1e-9)


def test_orl(faces):
    x = eigenface_features(faces.images)
    bits = masked_bits(x, faces.person)
    assert bits.mean() == pytest.approx(56.6, abs=0.05)
    assert_allclose(bits, literal.masked_bits(x, faces.person), rtol=0, atol=1e-9)


@given(rngs, counts)
def test_the_sweep_holds_every_mask_and_is_infinite_from_each_count(rng, counts):
    x, person = draw(rng, [*counts, 14], d=13)
    curves = mask_sweep(x, person, 16)
    for size, column in enumerate(curves.T):
        finite = min(size, 13) < np.bincount(person)
        assert np.array_equal(np.isfinite(column), finite)
        assert_allclose(column, masked_bits(x, person, mask_size=size))
        assert_allclose(column[finite], literal.masked_bits(x, person, size)[finite], rtol=1e-6)


@given(rngs, st.integers(-300, 300))
def test_row_order_rotation_offset_and_overall_scale_do_not_matter(rng, power):
    x, person = draw(rng)
    rows, turn = rng.permutation(len(x)), np.linalg.qr(rng.standard_normal((5, 5))).Q
    moved = (x[rows] @ turn + 1e5) * 10.0**power
    assert_allclose(masked_bits(moved, person[rows]), masked_bits(x, person), rtol=1e-7)


@given(rngs)
def test_tied_eigenvalues_keep_the_given_axes(rng):
    x, person = draw(rng, [6] * 6, d=10)
    white = np.linalg.qr(x - x.mean(axis=0)).Q
    for scaled in (white, white * np.repeat([3, 1], 5)):
        expected = literal.masked_bits(scaled, person, U=np.eye(10))
        assert_allclose(masked_bits(scaled, person), expected, atol=1e-9)
        assert_allclose(masked_bits(scaled.astype("f4"), person), expected, atol=1e-3)


def test_constant_and_repeated_features_are_dropped():
    x, person = draw(d=1)
    padded = np.column_stack([x, x / 2.54, np.full(len(x), 1e200 / 3)])
    assert_allclose(masked_bits(padded, person), masked_bits(x, person))


def test_a_copy_that_differs_only_by_single_precision_rounding_is_dropped():
    x, person = draw(d=1)
    padded = (np.column_stack([x, x / 2.54]) + 1e4).astype("f4")
    assert_allclose(masked_bits(padded, person), masked_bits(x, person), atol=0.01)


@pytest.mark.parametrize("distinct", [1, 2, 6])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_repeated_rows_give_infinity_for_that_person_alone(distinct, dtype):
    x, person = draw(d=10)
    x[person == 2] = np.resize(x[person == 2][:distinct], (8, 10))
    bits = masked_bits((x + 100).astype(dtype), person)
    assert np.isposinf(bits).tolist() == [False, False, True, False]


@given(rngs, st.sampled_from(["f8", "f4"]))
def test_samples_in_a_subspace_give_infinity(rng, dtype):
    x, person = draw(rng, d=10)
    x[person == 0] = rng.standard_normal((8, 5)) @ rng.standard_normal((5, 10))
    assert masked_bits(x.astype(dtype), person)[0] == np.inf


def test_a_very_steady_person_is_still_finite():
    x, person = draw()
    x[person == 0] *= 1e-7
    assert_allclose(masked_bits(x, person), literal.masked_bits(x, person), rtol=1e-8)


def test_containers_and_label_types():
    x, person = draw()
    expected, names = masked_bits(x, person), np.array(["d", "c", "b", "a"])[person]
    kept = x.copy()
    assert_allclose(masked_bits(x.tolist(), names.tolist()), expected[::-1])
    assert_allclose(
        masked_bits(pd.DataFrame(x), pd.Series(names, dtype="category")), expected[::-1]
    )
    assert_allclose(masked_bits(pd.DataFrame(x, dtype="Float64"), person[:, None]), expected)
    assert_allclose(masked_bits(x, [("site", p) for p in person]), expected)
    assert_allclose(masked_bits(x, [[7, "007", "7", "a"][p] for p in person]), expected)
    assert np.array_equal(x, kept)
    single = x.astype("f4")
    assert_allclose(masked_bits(single, person), literal.masked_bits(single.astype(float), person))


def test_raw_images_need_no_pixels_by_pixels_matrix(faces):
    images, person = faces.images[:60], faces.person[:60]
    tracemalloc.start()
    bits = masked_bits(images, person)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 8 * images.size
    assert_allclose(bits, literal.masked_bits(eigenface_features(images, None), person))


def spoiled(value, dtype=float):
    x = draw()[0].astype(dtype)
    x[3, 2] = value
    return x


PERSON = draw()[1]


@pytest.mark.parametrize(
    ("x", "person", "message"),
    [
        (spoiled(np.nan), PERSON, "Row 3, column 2 holds nan"),
        (spoiled(-np.inf), PERSON, "Row 3, column 2 holds -inf"),
        (spoiled("tall", object), PERSON, "Row 3, column 2 holds 'tall'"),
        (spoiled(None, object), PERSON, "Row 3, column 2 holds None"),
        (np.ma.masked_equal(spoiled(99), 99), PERSON, "Row 3, column 2"),
        (pd.DataFrame(spoiled(np.nan), columns=list("abcde")), PERSON, "Row 3, column 'c'"),
        (pd.DataFrame(spoiled(np.nan), dtype="Float64"), PERSON, "Row 3, column '2'"),
        (spoiled(1j, complex), PERSON, "real numbers"),
        ([[1, 2], [3]], [0, 1], "Row 1 has another shape"),
        ([], [], "samples by features"),
        (spoiled(0), PERSON[1:], "32 labels, one for each row, but has shape .31,"),
        (spoiled(0), ["ann"] * 32, "person 'ann'"),
        (spoiled(0), ["ann"] * 31 + ["bo"], "Person 'bo' has only one sample"),
        (spoiled(0), range(32), "Person 0 has only one sample"),
        (spoiled(0), [*PERSON[:31], np.nan], "Row 31 has no person"),
        (spoiled(0), pd.array([None, *PERSON[1:]], "Int64"), "Row 0 has no person"),
        (spoiled(0), "person", "one label for each row"),
        (np.full((32, 3), 0.1), PERSON, "all rows are the same"),
        (np.zeros((32, 50)), PERSON, "all rows are the same"),
    ],
)
def test_bad_input_is_named(x, person, message):
    with pytest.raises(ValueError, match=message):
        masked_bits(x, person)


@pytest.mark.parametrize("size", [-1, 2.5, "3", True])
def test_bad_mask_size(size):
    with pytest.raises(ValueError, match="mask_size"):
        masked_bits(*draw(), mask_size=size)
