import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioinfo.core import _rows
from bioinfo.core._rows import Rows
from bioinfo.core.scatter import means_by_person, residual_blocks, split_by_person, whitener_of

rngs = st.integers(0, 2**32).map(np.random.default_rng)


@given(rngs, st.integers(1, 200))
def test_any_block_size_reads_the_chosen_rows(rng, block):
    x, chosen = rng.standard_normal((50, 4)), np.r_[True, rng.random(49) < 0.3]
    places = rng.integers(chosen.sum(), size=9)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_rows, "BLOCK", block)
        rows = Rows.of(x).take(chosen).then(lambda values, numbers: values + numbers[:, None])
        expected = (x + np.arange(50)[:, None])[chosen]
        assert np.array_equal(rows.read(), expected)
        assert np.array_equal(rows.read_at(places), expected[places])


@given(rngs, st.integers(1, 200))
def test_means_and_residuals_are_the_same_in_blocks(rng, block):
    x, person = rng.standard_normal((60, 3)), rng.permutation(60) % 12
    means, residuals = split_by_person(x, person)
    assert means[5] == pytest.approx(x[person == 5].mean(axis=0))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_rows, "BLOCK", block)
        assert means_by_person(Rows.of(x), person) == pytest.approx(means)
        assert np.vstack([*residual_blocks(Rows.of(x), person, means)]) == pytest.approx(residuals)


@pytest.mark.parametrize("features", [1, 7, 301])
def test_a_whitener_is_triangular_and_whitens_in_any_units(features):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((2 * features, features)) * 10 ** rng.uniform(-30, 30, features)
    whitener = whitener_of(x.T @ x)
    assert np.array_equal(whitener, np.triu(whitener))
    assert (x @ whitener).T @ (x @ whitener) == pytest.approx(np.eye(features), abs=1e-9)
