"""Identification from scores: against brute force, a known truth, and invariances."""

from itertools import combinations

import forecast
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special
from scipy.spatial import KDTree, distance

from bioinfo import identify_scores
from bioinfo.matching import _trials

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def gaussian_scores(rng, people, separation=3.0, probes=2):
    owner = np.repeat(np.arange(people), probes)
    scores = rng.standard_normal((len(owner), people))
    scores[np.arange(len(owner)), owner] += separation
    return scores, owner


def true_rate(n, separation=3.0):
    own = separation + special.ndtri((np.arange(10_000) + 0.5) / 10_000)
    return np.exp((n - 1) * special.log_ndtr(own)).mean()


@given(rngs, st.integers(1, 3))
def test_the_count_is_the_mean_over_every_gallery_and_then_over_people(rng, rank):
    scores, owner = rng.integers(0, 4, (9, 6)), rng.integers(0, 4, 9)
    result = identify_scores(scores, owner, higher_is_alike=True)
    for n in range(1, 7):
        chances = []
        for row, column in zip(scores, owner):
            galleries = np.array(list(combinations(np.delete(row, column), n - 1)))
            ahead, tied = (
                np.sum(test(galleries, row[column]), 1) for test in (np.greater, np.equal)
            )
            chances.append(np.mean(np.clip((rank - ahead) / (1 + tied), 0, 1)))
        expected = pd.Series(chances).groupby(owner).mean()
        assert result.rate(n, rank) == pytest.approx(expected.mean())
        assert rank > 1 or result.person_rates(n) == pytest.approx(expected.to_dict())


@pytest.mark.parametrize("people", [30, 100, 1500])
@pytest.mark.parametrize("levels", [3, 10**6])
def test_a_block_is_summed_up_as_a_full_sort_would(people, levels):
    rng = np.random.default_rng(0)
    scores, owner = rng.integers(0, levels, (50, people)).astype(float), rng.integers(0, people, 50)
    scores[np.arange(5), owner[:5]] = [-np.inf, np.inf, levels, levels - 1, 0]
    trials = _trials.trials_of(scores.copy(), owner, np.arange(50))
    for i, (row, column) in enumerate(zip(scores, owner)):
        rivals, own = np.delete(row, column), row[column]
        assert (trials.ahead[i], trials.tied[i]) == (np.sum(rivals > own), np.sum(rivals == own))
        assert list(trials.best_rivals[i]) == sorted(rivals)[::-1][: _trials.BEST_RIVALS]
        assert row[trials.best_rival[i]] == rivals.max()


@pytest.mark.parametrize("n", [10, 100, 1000, 10_000])
def test_rates_are_near_the_truth_and_intervals_cover_it(n):
    rng, truth = np.random.default_rng(0), true_rate(n)
    results = [identify_scores(*gaussian_scores(rng, 100)) for _ in range(60)]
    low, high = np.transpose([result.interval(n) for result in results])
    assert np.mean([result.rate(n) for result in results]) == pytest.approx(truth, abs=0.05)
    assert np.mean((low < truth) & (truth < high)) >= 0.85
    assert np.mean(high - low) < (0.3 if n > 1000 else 0.2)


@given(rngs, st.sampled_from([10, 40]), st.sampled_from([0, 3, 30]), st.booleans())
def test_the_curve_falls_within_its_interval(rng, people, separation, coarse):
    scores, owner = gaussian_scores(rng, people, separation)
    result = identify_scores(scores.round() if coarse else scores, owner)
    sizes = [1, 2, people - 1, people, people + 1, 10 * people, 100 * people]
    rates = np.array([result.rate(n) for n in sizes])
    low, high = np.transpose([result.interval(n) for n in sizes])
    assert rates[0] == pytest.approx(1)
    assert (np.diff(rates) < 1e-9).all()
    assert ((low >= 0) & (low <= rates) & (rates <= high) & (high <= 1)).all()


@given(rngs)
def test_units_order_and_direction_of_the_scores_do_not_matter(rng):
    scores, owner = gaussian_scores(rng, 40)
    rows, columns = rng.permutation(len(owner)), rng.permutation(40)
    expected = identify_scores(scores, owner)
    distances = 10 ** rng.uniform(-6, 6) * (100 - scores[rows][:, columns])
    result = identify_scores(distances, np.argsort(columns)[owner[rows]])
    assert "distances" in result.matcher
    for n in (5, 40, 4000):
        assert result.interval(n) == pytest.approx(expected.interval(n))
    assert identify_scores(-scores, owner, higher_is_alike=True).rate(40) == 0


@pytest.mark.parametrize("wild", [1e9, -1e9, np.inf, -np.inf])
@pytest.mark.parametrize("whole_row", [True, False])
def test_a_wild_probe_costs_one_trial(wild, whole_row):
    rng = np.random.default_rng(0)
    scores, owner = gaussian_scores(rng, 100)
    expected = identify_scores(scores, owner)
    scores[7, slice(None) if whole_row else 50] = wild * (rng.random(100) if whole_row else 1)
    result = identify_scores(scores, owner)
    for n in (100, 10_000):
        assert result.rate(n) == pytest.approx(expected.rate(n), abs=0.01)


def test_equal_scores_give_chance():
    result = identify_scores(np.ones((60, 60)), np.arange(60))
    assert result.rate(30) == pytest.approx(1 / 30)


def test_the_gallery_at_a_rate():
    result = identify_scores(*gaussian_scores(np.random.default_rng(0), 100))
    for rate in (0.9, 0.5):
        n = result.gallery_at(rate)
        assert result.rate(n) <= rate < result.rate(n - 1)
    assert result.gallery_at(0.01) is None


def test_people_who_never_lose_are_still_told_apart():
    result = identify_scores(*gaussian_scores(np.random.default_rng(0), 100, separation=12))
    assert result.rate(100) == pytest.approx(1)
    assert result.interval(2)[0] == result.interval(100)[0] < 0.98
    assert len(set(result.distinctiveness.values())) == 100


def test_the_account_separates_counts_from_forecasts():
    lines = identify_scores(*gaussian_scores(np.random.default_rng(0), 300)).lines([50, 2e4])
    assert all(part in lines[0] for part in ("all 300", "among 100,", "among 50."))
    assert all(part in lines[1] for part in ("Forecast among 10,000", "among 20,000"))


def test_a_forecast_of_a_further_rank_is_near_the_truth():
    rng = np.random.default_rng(0)
    truth = identify_scores(*gaussian_scores(rng, 2000, probes=1)).rate(2000, rank=10)
    results = [identify_scores(*gaussian_scores(rng, 200)) for _ in range(10)]
    assert np.mean([each.rate(2000, 10) for each in results]) == pytest.approx(truth, abs=0.05)


@pytest.mark.parametrize(
    ("features", "deviation", "clusters"), [(2, 100, 1), (3, 30, 1), (12, 2.5, 5)]
)
def test_forecasts_hold_with_few_features_or_far_clusters(features, deviation, clusters):
    rng = np.random.default_rng(0)
    means = deviation * rng.standard_normal((10_000, features))
    means += 15 * rng.standard_normal((clusters, features))[np.arange(10_000) % clusters]
    templates, probes = means + rng.standard_normal((2, *means.shape))
    truth = np.mean(KDTree(templates).query(probes)[1] == np.arange(10_000))
    covered = []
    for people in rng.permutation(10_000)[:2000].reshape(20, 100):
        scores = -distance.cdist(probes[people], templates[people])
        low, high = identify_scores(scores, np.arange(100)).interval(10_000)
        covered.append(low < truth < high)
    assert np.mean(covered) >= 0.8


@pytest.mark.parametrize(
    "spoil",
    [
        lambda s: np.where(s >= np.sort(s)[:, -10:-9], s, -np.inf),
        lambda s: np.where(s > 1.5, s, 0),
        lambda s: special.softmax(3 * s, axis=1),
        lambda s: (100 * special.softmax(s, axis=1)).round(2),
        lambda s: special.log_softmax(s, axis=1),
        lambda s: s.argsort().argsort(),
    ],
)
def test_scores_that_cannot_carry_a_forecast_get_the_count_alone(spoil):
    scores, owner = gaussian_scores(np.random.default_rng(0), 100)
    result = identify_scores(spoil(scores), owner)
    assert result.rate(100) == pytest.approx(identify_scores(scores, owner).rate(100), abs=0.01)
    assert result.sizes()[-1] == 100
    with pytest.raises(ValueError, match="cut short or normalised"):
        result.rate(101)


@pytest.mark.parametrize("shift", [0, 1, -1, 0.01])
def test_raw_scores_that_nearly_sum_to_a_round_number_keep_their_forecast(shift):
    scores, owner = gaussian_scores(np.random.default_rng(0), 100)
    assert identify_scores(shift + 1e-4 * scores, owner).sizes()[-1] == 10_000


def test_distances_of_a_few_probes_are_known_for_distances():
    scores, owner = gaussian_scores(np.random.default_rng(0), 50, separation=4, probes=1)
    assert (
        identify_scores(-scores[:9], owner[:9]).rate(50)
        == identify_scores(scores[:9], owner[:9]).rate(50)
        > 0.7
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s, o: identify_scores(s, o).rate(2001), "at most 2,000"),
        (lambda s, o: identify_scores(s[:10, :5], o[:10]).interval(6), "needs 10 or more"),
        (lambda s, o: identify_scores(s, o).rate(2.5), "whole number"),
        (lambda s, o: identify_scores(s, o).gallery_at(90), "such as 0.9"),
        (lambda s, o: identify_scores(s.T, o), "owner needs"),
        (lambda s, o: identify_scores(s, o + 1), "from 0 to 19"),
        (lambda s, o: identify_scores(s[0], o), "probes by gallery"),
        (lambda s, o: identify_scores(np.where(s == s[3, 4], np.nan, s), o), "3 against person 4"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call(*gaussian_scores(np.random.default_rng(0), 20))


def test_the_stored_contest_was_made_by_this_forecast():
    name, columns = "Gaussian, 6 features", ["people", "size", "error", "bias", "width"]
    stored = pd.read_csv(forecast.RESULTS).query("task == @name and method == 'Ours'")
    now = forecast.one_task(name, rivals=False).query("method == 'Ours'")
    expected = pytest.approx(stored[columns].to_numpy(), abs=0.03)
    assert now[columns].to_numpy() == expected, "The contest is stale. Run `make forecast`."
