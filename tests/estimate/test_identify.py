"""`identify` and `compare`, from samples."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import distance

from bioinfo import Samples, compare, identify, identify_scores, measure, synthetic
from bioinfo.core._rows import Rows
from bioinfo.estimate._input import checked
from bioinfo.matching import _evaluation, _protocol, _scorers
from bioinfo.matching._shrinkage import fit_shrunk_matcher
from bioinfo.matching.open_set import Searches

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def people(count=100, samples=4, rng=0):
    return synthetic.gaussian_people([3.0] * 12, [samples] * count, rng=rng)


def with_nuisance(x, rng=0):
    """Strong noise along three oblique directions, which only a trained matcher can ignore."""
    rng = np.random.default_rng(rng)
    return x + 10 * rng.standard_normal((len(x), 3)) @ rng.standard_normal((3, x.shape[1]))


def plain_cosine_rate(x, count):
    """Each sample enrolled in turn, and the others as probes."""
    x = x - x.mean(axis=0)
    x = (x / np.linalg.norm(x, axis=1, keepdims=True)).reshape(count, -1, x.shape[1])
    samples, owner = range(x.shape[1]), np.arange(count)
    pairs = [(i, j) for i in samples for j in samples if i != j]
    return np.mean([identify_scores(x[:, i] @ x[:, j].T, owner).rate(count) for i, j in pairs])


@pytest.mark.parametrize("rng", range(3))
def test_it_matches_centred_cosine_or_beats_it(rng):
    x, person = people(200, rng=rng)
    result = identify(x + 50, person)
    assert result.people == 200
    assert -0.01 < result.rate(200) - plain_cosine_rate(x, 200) < 0.04


def test_each_kind_of_data_gets_its_matcher():
    x, person = people(300)
    in_mixed_units = identify(x * np.geomspace(1, 1e4, 12), person)
    assert in_mixed_units.rate(300) == pytest.approx(identify(x, person).rate(300), abs=0.03)
    flat = synthetic.gaussian_people([1e3] * 2, [3] * 200)
    assert identify(*flat).rate(200) > 2 * identify(*flat, matcher="cosine").rate(200)
    trained = identify(with_nuisance(x), person)
    assert "other people" in trained.matcher
    assert trained.rate(300) > 5 * plain_cosine_rate(with_nuisance(x), 300)


@pytest.mark.parametrize("enrol", [1, 3])
def test_the_trained_product_is_the_matchers_score(enrol):
    x, person = people()
    matcher, product = (
        fit_shrunk_matcher(x, person),
        _scorers._likelihood_ratio(x, person, enrol, float),
    )
    z = matcher.project(x)
    scores = product.of_probes(x) @ product.of_templates(x).T
    assert scores == pytest.approx(matcher.scores(z, z, enrol))


def test_nobody_is_scored_by_a_matcher_that_was_trained_on_them():
    for thirds in 2, 3:
        for own, other in np.ndindex(thirds, thirds):
            assert _scorers._trainers(own, thirds)[other] in {0, 1, 2} - {own, other}


def test_one_returning_person_among_many_gets_a_rate():
    x, person = synthetic.gaussian_people([1e4] * 6, [5] + [1] * 150)
    assert identify(x, person).rate(151) == 1


def test_shrinkage_lets_few_people_train_a_matcher_of_many_features():
    """Unshrunk, the means of 15 people leave 86 of these directions with no identity at all."""
    x, person = synthetic.gaussian_people([0.5] * 100, [5] * 215)
    matcher = fit_shrunk_matcher(x[:75], person[:75])
    z = matcher.project(x[75:])
    rate = identify_scores(matcher.scores(z[1::5], z[::5]), np.arange(200)).rate(200)
    assert len(matcher.ratios) > 90
    assert rate > 0.75 * plain_cosine_rate(x[75:], 200)


def test_a_matcher_that_wins_on_the_whole_may_not_lose_to_the_cosine_anywhere():
    def curve(own):
        scores = np.random.default_rng(0).uniform(size=(400, 400))
        np.fill_diagonal(scores, own)
        return identify_scores(scores, np.arange(400), higher_is_alike=True)._curve

    steady, all_or_nothing = curve(0.99), curve(np.arange(400) % 2 * 3 - 1)
    assert all_or_nothing.rates(400).mean() > 5 * steady.rates(400).mean()
    assert not _evaluation._is_clearly_better(all_or_nothing, steady)
    assert _evaluation._is_clearly_better(curve(2), steady)


def test_a_cohort_calms_a_crowded_region():
    rng, person = np.random.default_rng(0), np.repeat(np.arange(600), 3)
    means = 1.6 * rng.standard_normal((600, 24))
    x = means[person] + rng.standard_normal((1800, 24))
    x[person < 100] = 0.5 * x[person < 100] + 2
    best, plain = identify(x, person), identify(x, person, matcher="distance")
    trials = _evaluation.Evaluation.of(checked(Samples(x, person), Rows.of(x), 0))
    curve = trials.curve(_scorers.DISTANCE + _scorers.COHORT)
    for calmed in best, Searches(curve, curve):
        assert calmed.open_set(600, 0.05).fnir < plain.open_set(600, 0.05).fnir - 0.2


@pytest.mark.parametrize(("matcher", "metric"), [("cosine", "cosine"), ("distance", "euclidean")])
def test_a_named_matcher_scores_the_features_as_given(matcher, metric):
    x, person = people(150, 2)
    x = x * np.geomspace(1, 5, 12) + 300
    result, owner = identify(x, person, matcher=matcher), np.arange(150)
    apart = distance.cdist(x[::2], x[1::2], metric)
    # Each of a person's two samples is enrolled once, and each round has some of either.
    expected = np.mean([identify_scores(-each, owner).rate(150) for each in (apart, apart.T)])
    assert result.rate(150) == pytest.approx(expected, abs=0.04)
    threshold = result.open_set(150, 0.2).threshold
    nearest = np.min(apart + np.diag(np.full(150, np.inf)), axis=1)
    alarms = nearest <= (1 - threshold if matcher == "cosine" else threshold)
    assert alarms.mean() == pytest.approx(0.2, abs=0.07)


def test_fuller_templates_name_more_people_and_leave_out_those_with_too_few():
    x, person = synthetic.gaussian_people([2.0] * 12, [5] * 150 + [3] * 50 + [2] * 30)
    one, three = (
        identify(x, person, matcher="distance"),
        identify(x, person, enrol=3, matcher="distance"),
    )
    assert (one.people, three.people, len(three.distinctiveness)) == (230, 200, 150)
    rows = x[:750].reshape(150, 5, 12)
    scores = -distance.cdist(rows[:, 3:].reshape(300, 12), rows[:, :3].mean(axis=1))
    expected = identify_scores(scores, np.arange(300) // 2).rate(150)
    assert three.rate(150) == pytest.approx(expected, abs=0.05)
    assert three.rate(150) > one.rate(150) + 0.15


@pytest.mark.parametrize("enrol", [2, 4])
def test_no_sample_of_a_template_shares_the_probes_session(enrol):
    rng, row = np.random.default_rng(0), np.arange(1000)
    x = rng.standard_normal((200, 10))[row // 5] + 0.1 * rng.standard_normal((1000, 10))
    assert identify(x, row // 10, session=row // 5, enrol=enrol).rate(10) == pytest.approx(
        0.1, abs=0.06
    )


@pytest.mark.parametrize(
    ("count", "samples", "features"), [(20, 10, 100), (60, 2, 700), (100, 4, 5)]
)
def test_noise_gives_chance(count, samples, features):
    results = [
        identify(*synthetic.population(np.zeros(features), [samples] * count, rng=rng))
        for rng in range(12)
    ]
    assert np.mean([result.rate(10) for result in results]) == pytest.approx(0.1, abs=0.02)
    assert sum(result.interval(count)[0] > 1 / count for result in results) <= 1


def test_people_with_one_sample_are_rivals():
    x, person = synthetic.gaussian_people([3.0] * 12, [3] * 50 + [1] * 950)
    result = identify(x, person)
    assert (result.people, sorted(result.distinctiveness)) == (1000, list(range(50)))
    assert result.rate(1000) < result.rate(50) - 0.2


def test_probe_and_template_never_share_a_sitting():
    sitting = np.repeat(np.arange(180), [8, 1, 3] * 60)
    rng, person = np.random.default_rng(0), sitting // 3
    x = rng.standard_normal((180, 10))[sitting] + 0.1 * rng.standard_normal((720, 10))
    assert identify(x, person).rate(10) > 0.4
    for result in (identify(x, person, session=sitting % 3), identify(Samples(x, person, sitting))):
        assert result.rate(10) == pytest.approx(0.1, abs=0.05)


@pytest.mark.parametrize("wild", [-999.0, 1e30])
@pytest.mark.parametrize("cells", [slice(None), 3])
@pytest.mark.parametrize("row", [0, 601])
def test_a_wild_row_costs_no_more_than_its_person(wild, cells, row):
    x, person = synthetic.gaussian_people([300.0] * 12, [4] * 300)
    x = with_nuisance(x)
    assert identify(x, person).rate(300) > 0.999
    x[row, cells] = wild
    assert identify(x, person).rate(300) > 0.999 - 1 / 300


@settings(max_examples=5)
@given(rngs)
def test_order_labels_copies_and_overall_scale_do_not_matter(rng):
    x, person = people(40, rng=rng)
    expected = identify(x, person)
    order, names = np.tile(rng.permutation(160), 2), rng.permutation(999).astype(str)
    result = identify(10 ** rng.uniform(-20, 20) * (x[order] + 1e4), names[person][order])
    assert result.interval(1000) == pytest.approx(expected.interval(1000), rel=1e-4)
    assert result.distinctiveness[names[7]] == pytest.approx(expected.distinctiveness[7], rel=1e-4)


def test_past_the_limits_people_and_probes_are_sampled(monkeypatch):
    x, person = people(600, 2)
    expected = identify(x, person).rate(300)
    for name, limit in {"MOST_PEOPLE": 400, "MOST_PROBED": 250, "FEWEST_PROBED": 250}.items():
        monkeypatch.setattr(_protocol, name, limit)
    result = identify(x, person)
    assert (result.people, len(result.distinctiveness)) == (400, 250)
    assert result.interval(300)[0] < expected < result.interval(300)[1]


def test_measure_holds_the_same_identification():
    data = Samples(*people(30))
    assert measure(data).identification == identify(data)


def test_a_negative_does_not_pass_as_anonymous(faces):
    plain = identify(faces.images, faces.person)
    result = identify(faces.images, faces.person, probe=255 - faces.images)
    assert plain.informed is None
    assert result.rate(40) < 0.05
    assert result.informed.rate(40) == pytest.approx(plain.rate(40), abs=0.01)
    assert result.undisguised.rate(40) == plain.rate(40)
    assert "too few even" not in str(result)


def test_features_too_weak_to_judge_a_disguise_say_so_first():
    x, person = synthetic.gaussian_people([0.3] * 4, [3] * 60)
    assert "too few even" in identify(x, person, probe=0 * x).lines()[0]


def test_a_probe_is_never_the_altered_copy_of_its_template():
    x, person = synthetic.gaussian_people([0.0] * 20, [2] * 100)
    assert identify(x, person, probe=x + 1e-3).rate(10) < 0.2


def test_a_blank_leaves_both_attackers_guessing():
    x, person = people()
    result = identify(x, person, probe=np.zeros_like(x))
    assert (result.rate(10), result.informed.rate(10)) == pytest.approx((0.1, 0.1), abs=0.02)


def test_compare_finds_a_small_loss_whichever_comes_first():
    x, person = people(300)
    forward, backward = compare(x, x[:, :11], person), compare(x[:, :11], x, person)
    assert (forward.better, backward.better) == ("a", "b")
    assert forward.difference == pytest.approx(-backward.difference)
    assert forward.difference == pytest.approx(forward.a.rate(300) - forward.b.rate(300))
    assert np.diff(forward.interval) < np.diff(forward.a.interval(300))  # Pairing narrows it.
    assert forward.model_bits == pytest.approx((12, 11), abs=0.5)
    assert forward.a.eer < forward.b.eer


def test_compare_seldom_picks_a_winner_between_equals():
    winners = []
    for rng in range(60):
        x, person = synthetic.gaussian_people([4.0] * 16, [3] * 40, rng=rng)
        result = compare(x[:, :8], x[:, 8:], person, matcher="distance")
        winners.append((result.better, result.open_set(40, 0.2).better))
    assert (np.mean(np.not_equal(winners, None), axis=0) <= 0.07).all()


def test_a_set_does_not_differ_from_itself():
    x, person = people(158)
    result = compare(x, x, person)
    assert (result.better, result.interval) == (None, (0, 0))
    assert result.open_set(158) == (0, (0, 0), None)


def test_compare_tells_strong_features_apart():
    rng, (x, person) = np.random.default_rng(1), synthetic.gaussian_people([9.0] * 24, [10] * 158)
    worse, spoilt = x.copy(), np.arange(0, 370, 10)
    worse[spoilt] += 3.5 * rng.standard_normal((37, 24))
    result = compare(x, worse, person)
    assert result.b.rate(158) > 0.98
    assert (result.better, result.open_set(158, 0.05).better) == ("a", "a")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, p: identify(x), "give person"),
        (lambda x, p: identify(x, p, probe=x[1:]), "the same samples"),
        (lambda x, p: identify(x, p, probe=np.where(x == x[5, 2], np.nan, x)), "Row 5, column 2"),
        (lambda x, p: identify(x, p, probe=Samples(x[::-1], p[::-1])), "same order"),
        (lambda x, p: compare(Samples(x, p), Samples(x, np.roll(p, 1))), "same order"),
        (lambda x, p: identify(x, p, enrol=4), "Enrol fewer"),
        (lambda x, p: identify(x, p, matcher="plda"), "matcher must be"),
        (lambda x, p: compare(x, x[1:], p), "same samples"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call(*people(20))


def test_a_gallery_of_two_needs_no_training():
    x, person = synthetic.gaussian_people([1e4] * 6, [5] * 2 + [1] * 20)
    assert measure(x, person, enrol=3).identification.rate(2) == 1


def test_scores_that_tie_but_for_rounding_get_a_forecast():
    scores = np.random.default_rng(0).integers(3, size=(40, 40)) / 2
    np.fill_diagonal(scores, 1)
    scores[0] = np.maximum(scores[0], 0.5)  # Or they would pass for ranks.
    exact, scores = identify_scores(scores, np.arange(40)), scores + 2e-16 * np.eye(40, k=1)
    assert identify_scores(scores, np.arange(40)).rate(400) == pytest.approx(
        exact.rate(400), abs=0.01
    )
