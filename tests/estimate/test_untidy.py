"""Data as it really comes. The count takes it as given, and the model has one guard."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from bioinfo import Samples, calibrated_bits, gradient_histograms, identify, measure, synthetic


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def hands():
    x, person = synthetic.gaussian_people([3.0] * 8, [6] * 100)
    return 100 + 5 * x, person


def code(rng, erased, people=200, samples=6, digits=32, flip=0.02):
    person = np.repeat(np.arange(people), samples)
    bits = (rng.random((people, digits)) < 0.5)[person] ^ (rng.random((len(person), digits)) < flip)
    truth = digits * (1 - erased) * (1 - stats.entropy([flip, 1 - flip], base=2))
    return 1.0 * bits, rng.random(bits.shape) < erased, person, truth


WHERE = {
    "scattered cells": lambda rng: rng.random((600, 8)) < 0.008,
    "the first row": lambda rng: np.tile(np.arange(600)[:, None] == 0, 8),
    "a whole person": lambda rng: np.tile(np.arange(600)[:, None] // 6 == 3, 8),
}


@pytest.mark.parametrize("value", [-999, 9_999_999, 1e300])
@pytest.mark.parametrize("where", WHERE.values(), ids=WHERE)
def test_fill_values_cost_their_own_trials_and_do_not_decide_the_model(rng, where, value):
    (x, person), is_wild = hands(), where(rng)
    result, sound = measure(np.where(is_wild, value, x), person), ~is_wild.any(axis=1)
    expected = measure(x[sound], person[sound])
    assert set(result.suspect_rows) <= set(np.flatnonzero(~sound))
    assert (result.features, result.gaussian_fits) == (8, True)
    assert result.bits == pytest.approx(expected.bits)
    rates = [each.identification.rate(99) for each in (result, expected)]
    assert rates[0] == pytest.approx(rates[1] * sound.mean(), abs=0.03)


@pytest.mark.parametrize("share", [0.01, 0.3])
def test_too_many_fill_values_reject_the_model_and_leave_the_rate(rng, share):
    x, person = synthetic.population([3.0] * 100, [6] * 50)
    result = measure(np.where(rng.random(x.shape) < share, -999, x), person)
    assert result.identification.people == 50
    assert result.gaussian_fits is False or result.bits < 1


def test_no_finite_value_is_refused(rng, faces):
    x, person = synthetic.gaussian_people([1.0] * 30, [4] * 40)
    forms = np.exp(5 * x), np.where(x > 1, 20 + x, 0), np.minimum(100 * x + 200, 255), 1e-200 * x
    for form in (*forms, 1e307 * x, np.where(rng.random(x.shape) < 0.01, -1.7e308, x)):
        assert 0 < measure(form, person).identification.rate(2) <= 1
    assert len(identify(gradient_histograms(faces.images), faces.person).wild_rows) < 10


def test_the_models_side_never_reaches_the_count():
    x, person = hands()
    person[[5, 200]] = person[[200, 5]]
    x[7, 0] += 60
    result = measure(x, person)
    assert 7 in result.suspect_rows
    assert result.identification == identify(x, person)
    assert result.identification.probes == identify(*hands()).probes


def test_far_clusters_of_people_are_no_far_rows():
    x, person = synthetic.gaussian_people([1.0] * 20, [6] * 100)
    assert not measure(x + 1000 * (person % 4 == 0)[:, None], person).suspect_rows


@pytest.mark.parametrize("erased", [0.01, 0.3])
def test_a_missing_digit_favours_neither_value(rng, erased):
    bits, is_erased, person, _ = code(rng, erased, people=60, flip=0.2)
    gaps, expected = (
        np.where(is_erased, np.nan, bits),
        identify(np.where(is_erased, 0.5, bits), person),
    )
    for form in (
        gaps,
        255 * gaps,
        pd.DataFrame(gaps),
        np.ma.array(bits, mask=is_erased),
        gaps.reshape(-1, 4, 8),
    ):
        assert identify(form, person).rate(60) == pytest.approx(expected.rate(60), abs=0.005)


def test_one_binary_feature_does_not_excuse_a_missing_value(rng):
    x, person = hands()
    flag = np.where(np.arange(600) == 9, np.nan, rng.integers(2, size=600))
    with pytest.raises(ValueError, match="Row 9, column 8"):
        measure(np.column_stack([x, flag]), person)


def test_a_third_level_is_never_taken_for_a_mask(rng):
    person = np.repeat(np.arange(100), 3)
    genes = rng.binomial(2, 0.4, (100, 20))[person]
    genes = np.where(rng.random(genes.shape) < 0.03, rng.integers(3, size=genes.shape), genes)
    assert calibrated_bits(genes - 1, person) == pytest.approx(calibrated_bits(genes, person))
    assert calibrated_bits(genes, person) > 20


@pytest.mark.parametrize("errors", [0, 0.001])
def test_a_code_that_hardly_errs_names_everybody(rng, errors):
    bits, _, person, _ = code(rng, 0, people=50, samples=3, digits=40, flip=errors)
    result = measure(bits, person)
    assert (result.identification.rate(50), result.samples) == (1, 150)
    assert 35 < result.bits <= 40


def test_a_stack_that_may_be_codes_stops_until_it_is_said_to_be(rng):
    bits, _, person, _ = code(rng, 0, people=20, digits=512, flip=0.35)
    for stack in (bits.reshape(-1, 16, 32), rng.standard_normal((120, 16, 32))):
        with pytest.raises(ValueError, match=r"--features values.*--features dct"):
            identify(stack, person)
    stack = Samples(bits.reshape(-1, 16, 32), person, features="values")
    assert identify(stack).rate(20) == identify(bits, person).rate(20)


@pytest.mark.parametrize(("features", "levels"), [(2, 30), (3, 5), (6, 2), (15, 3), (15, 4)])
@pytest.mark.parametrize("one_hot", [False, True])
def test_chance_ties_are_no_fault(rng, features, levels, one_hot):
    x, person = synthetic.gaussian_people([8.0] * features, [4] * 500)
    x += 3 * rng.standard_normal((500, 1))[person]
    whole = np.digitize(x, np.linspace(-9, 9, levels + 1)[1:-1])
    result = measure(np.eye(levels)[whole].reshape(2000, -1) if one_hot else whole, person)
    assert (result.samples + len(result.suspect_rows), result.people) == (2000, 500)
    assert len(result.suspect_rows) <= 20 * one_hot
    assert "near copies" not in str(result)


def test_copies_among_rounded_or_binary_rows_are_still_dropped(rng):
    bits, _, person, _ = code(rng, 0, people=100, digits=64, flip=0.15)
    for x in (hands()[0].round(1), bits):
        rows = np.r_[np.arange(600), np.arange(0, 600, 7)]
        assert measure(x[rows], person[rows]).samples == 600


@pytest.mark.parametrize("counts", [[3000] + [2] * 150, [500] * 3 + [1, 3] * 80])
def test_a_few_people_with_most_of_the_rows_do_not_speak_for_the_rest(rng, counts):
    person = np.repeat(np.arange(len(counts)), counts)
    sd = np.where(np.array(counts) > 100, 0.1, 1)[person, None]
    x = np.sqrt(3) * rng.standard_normal((len(counts), 8))[person]
    assert measure(x + sd * rng.standard_normal(x.shape), person).bits == pytest.approx(8, abs=1)


def test_twins_are_named_and_stay_in_the_gallery(rng):
    means = 3 * rng.standard_normal((100, 32))
    means[:10] = means[10:20]
    person = np.repeat(np.arange(100), 5)
    result = identify(means[person] + rng.standard_normal((500, 32)), person)
    assert sorted(map(sorted, result.aliases)) == [[p, p + 10] for p in range(10)]
    assert (result.people, result.rate(100)) == (100, pytest.approx(0.9, abs=0.03))
    assert identify(*synthetic.gaussian_people([9.0] * 32, [5] * 100)).aliases == ()


@pytest.mark.parametrize(("frames", "features"), [(2, 10), (8, 3), (30, 60)])
def test_near_copies_are_pointed_out_unless_sessions_are_named(rng, frames, features):
    x, person = synthetic.gaussian_people([3.0] * features, [3] * 40)
    session = np.repeat(np.arange(120), frames)
    video = x[session] + 0.1 * rng.standard_normal((len(session), features))
    assert "near copies" in str(measure(video, person[session]))
    assert "near copies" not in str(measure(video, person[session], session=session))
    assert "near copies" not in str(measure(x, person))


def test_far_people_with_one_sample_are_set_aside(rng):
    x, person = synthetic.gaussian_people([3.0] * 8, [4] * 60 + [1] * 200)
    x[-5:] = 40 + rng.standard_normal((5, 8))
    result = measure(x, person)
    assert result.suspect_rows == tuple(range(435, 440))
    assert result.bits == pytest.approx(calibrated_bits(x[:-5], person[:-5]))


def test_chance_ties_survive_a_derived_column():
    x, person = synthetic.gaussian_people([8.0] * 2, [5] * 200)
    result = measure(np.c_[x.round(), x.round().sum(axis=1)], person)
    assert (result.samples, result.suspect_rows) == (1000, ())
    assert result.bits == pytest.approx(calibrated_bits(x.round(), person))


def test_rows_of_zeros_in_sparse_data_are_no_copies():
    x, person = synthetic.gaussian_people([3.0] * 20, [6] * 100)
    assert "exact copies" not in str(identify(np.maximum(x - 4, 0), person))


def test_which_of_many_nearly_redundant_columns_are_dropped_is_not_left_to_rounding(rng):
    x, person = synthetic.gaussian_people([1.0] * 40, [3] * 200)
    x = x * np.geomspace(1, 1e-7, 40) @ rng.standard_normal((40, 40))
    result = measure(x, person)
    assert result.features < 35
    for same in 3 * x, x[:, ::-1], x * rng.uniform(1, 9, 40):
        assert calibrated_bits(same, person) == pytest.approx(result.bits, abs=1e-3)
