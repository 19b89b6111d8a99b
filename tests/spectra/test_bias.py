import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from bioinfo import correct_scree, local_slopes, scree
from bioinfo.core._messages import ConvergenceWarning

rngs = st.integers(0, 2**32).map(np.random.default_rng)


@pytest.mark.parametrize(
    ("features", "samples", "shape"),
    [
        (100, 500, lambda k: np.where(k <= 50, 2.0, 1.0)),
        (200, 100, lambda k: k**0),
        (1000, 200, lambda k: 1 / k),
        (1000, 200, lambda k: k**-0.5),
        (1000, 200, lambda k: k**-2),
        (300, 300, lambda k: np.exp(-k / 50)),
        (400, 150, lambda k: np.where(k <= 4, 60.0, 1.0)),
        (120, 400, lambda k: np.select([k <= 17, k <= 70], [1e5, 30], 1.0)),
        (120, 100, lambda k: np.where(k <= 30, 1 / k, 0)),
    ],
)
def test_correction_recovers_the_population(features, samples, shape):
    truth, rng, errors = shape(np.arange(1.0, features + 1)), np.random.default_rng(0), []
    for _ in range(5):
        observed = scree(rng.standard_normal((samples, features)) * np.sqrt(truth))
        corrected = correct_scree(observed, samples, features)
        assert corrected.sum() == pytest.approx(observed.sum())
        assert (np.diff(corrected) <= 1e-12 * corrected[0]).all()
        errors.append(np.abs(corrected - truth).sum() / truth.sum())
    assert np.mean(errors) <= 0.12


@given(rngs, st.integers(2, 12), st.integers(1, 12), st.integers(-100, 100))
def test_correction_ignores_units_even_at_tiny_sizes(rng, samples, features, power):
    observed = scree(rng.standard_normal((samples, features)))
    expected = correct_scree(observed, samples, features) * 2.0**power
    assert np.isfinite(expected).all()
    assert_allclose(correct_scree(observed * 2.0**power, samples, features), expected)


def test_related_photographs_do_not_put_a_cliff_in_the_corrected_spectrum(faces):
    corrected = correct_scree(scree(faces.images), 400, 112 * 92)
    assert local_slopes(corrected)[1].min() > -4


@pytest.mark.parametrize("repeated", [1, 100])
def test_repeated_rows_are_not_taken_for_a_population_of_low_rank(repeated):
    x = np.random.default_rng(0).standard_normal((100, 400))
    corrected = correct_scree(scree(np.vstack([x, x[:repeated]])), 100 + repeated, 400)
    assert np.abs(corrected - 1).mean() < 0.12


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: correct_scree([3, 2, 1], 100, 50), "whole result"),
        (lambda: correct_scree([3, 2, 1], 100, 2), "have 2 eigenvalues"),
        (lambda: correct_scree([3, -2], 100, 2), "not a variance"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def two_level_sample():
    rng = np.random.default_rng(0)
    return scree(rng.standard_normal((200, 40)) * np.repeat([3, 1], 20))


def test_a_fit_that_runs_out_of_steps_warns_its_caller_once(monkeypatch):
    monkeypatch.setattr("bioinfo.spectra.bias.ROUNDS", [(2, 1e-5)] * 3)
    observed = two_level_sample()
    with pytest.warns(ConvergenceWarning, match="spectrum did not converge.*Check") as caught:
        corrected = correct_scree(observed, 200, 40)
    assert [warning.filename for warning in caught] == [__file__]
    assert corrected.sum() == pytest.approx(observed.sum())


@pytest.mark.filterwarnings("error")
def test_an_ordinary_fit_is_silent():
    correct_scree(two_level_sample(), 200, 40)


@pytest.mark.filterwarnings("error")
def test_only_the_last_round_need_converge(monkeypatch):
    monkeypatch.setattr("bioinfo.spectra.bias.ROUNDS", [(2, 1e-5), (2, 1e-5), (100, 1e-5)])
    correct_scree(two_level_sample(), 200, 40)
