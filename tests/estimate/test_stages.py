"""What single stages promise to the later ones."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioinfo import Samples, calibrated_bits, synthetic
from bioinfo.core._messages import ConvergenceWarning
from bioinfo.core._rows import Rows
from bioinfo.estimate import noise_curve
from bioinfo.estimate._input import checked


def in_order(x, person):
    data = checked(Samples(x, person), Rows.of(x), seed=0)
    order = np.argsort(data.priority)
    return data.rows.read()[order], data.person[order]


@given(st.integers(0, 2**32).map(np.random.default_rng), st.booleans())
def test_people_and_rows_get_one_order_however_they_are_listed(rng, binary):
    x, person = synthetic.population([3.0] * 5, [2, 5, 8] * 8, rng=rng)
    x = 1.0 * (x > 0) if binary else x
    shuffle, names = rng.permutation(len(x)), rng.permutation(100).astype(str)
    rows, people = in_order(x, person)
    same_rows, same_people = in_order(x[shuffle], names[person][shuffle])
    assert np.array_equal(rows, same_rows)
    assert np.array_equal(people, same_people)


def test_an_extrapolation_that_does_not_converge_says_so(monkeypatch, recwarn):
    data = synthetic.population(synthetic.spectra(60)["power"], [10] * 12)
    calibrated_bits(*data)
    assert not recwarn.list
    monkeypatch.setattr(noise_curve, "MOST_STEPS", 2)
    with pytest.warns(ConvergenceWarning, match="Quote the interval"):
        calibrated_bits(*data)


@pytest.mark.parametrize(
    ("counts", "ratios"),
    [([2] * 100, [2.0] * 40), ([10] * 30, [1e4] * 18 + [0] * 42), (range(1, 41), [0.2] * 30)],
    ids=["few repeats", "a cliff", "unequal"],
)
def test_the_interval_is_as_wide_as_the_estimates_scatter(counts, ratios):
    draws = (synthetic.gaussian_people(ratios, counts, rng=seed) for seed in range(150))
    curves = [noise_curve.NoiseCurve.of(*each) for each in draws]
    margin = np.mean([np.ptp(curve.interval()) / 2 for curve in curves])
    assert 1.9 < margin / np.std([curve.best() for curve in curves]) < 2.7
