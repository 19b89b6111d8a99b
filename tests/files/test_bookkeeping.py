"""Bookkeeping never passes for identity, and a measurement is never dropped unasked."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bioinfo import cli, read_samples

RANDOM, ROW = np.random.default_rng(0), np.arange(180)
PERSON = ROW // 6
MEANS = 2 * RANDOM.normal(size=(30, 40))[PERSON]
X = MEANS + RANDOM.normal(size=MEANS.shape)
FRAME = pd.DataFrame(X[:, :4], columns=list("abcd")).assign(person=PERSON)
CLOCK = 1.7e9 + np.cumsum(RANDOM.exponential(20, 180))


def as_arrays(folder, values):
    np.savez(folder / "a.npz", x=np.c_[X[:, :2], values, X[:, 2:4]], person=PERSON)
    return folder / "a.npz"


CERTAIN = {
    "a row counter": ("q", ROW + 1000),
    "a counter that restarts": ("q", ROW % 90),
    "a steady clock": ("q", ROW / 8),
    "the same turns for everyone": ("q", ROW % 6 // 2),
    "a clock, so headed": ("start_time", CLOCK),
    "a name, so headed": ("scanID", RANDOM.permutation(999)[:180]),
    "repetitions, some missing": ("rep", RANDOM.integers(1, 9, 180)),
    "the index of a filtered frame": ("index", np.cumsum(RANDOM.integers(1, 4, 180))),
}


@pytest.mark.parametrize(("name", "values"), CERTAIN.values(), ids=CERTAIN)
def test_what_cannot_be_a_measurement_is_left_out_unless_kept(tmp_path, name, values):
    data = read_samples(FRAME.assign(**{name: values}))
    assert (data.columns, list(data.left_out)) == (tuple("abcd"), [name])
    assert read_samples(FRAME.assign(**{name: values}), keep=name.upper()).columns[-1] == name
    if name == "q":
        assert_allclose(read_samples(as_arrays(tmp_path, values)).x, X[:, :4])


DOUBTFUL = {
    "a clock": CLOCK,
    "a counter of videos": ROW // 4,
    "a batch": ROW // 40,
    "an age with birthdays": RANDOM.integers(20, 70, 30)[PERSON] + (ROW % 60 == 5),
    "a height on record": RANDOM.normal(170, 9, 30)[PERSON],
    "a sex": (PERSON % 3 == 0) * 1,
}
DOUBTFUL_IN_ORDER = {
    "a clock that jitters": ROW + RANDOM.normal(0, 2, 180),
    "a height that grows": 120 + 9 * MEANS[:, 5] + RANDOM.random((30, 6)).cumsum(axis=1).ravel(),
    "a measurement that sorts the rows": np.sort(X[:, 5]),
}


@pytest.mark.parametrize("name", DOUBTFUL | DOUBTFUL_IN_ORDER)
def test_what_may_be_either_stops_the_reading(tmp_path, name):
    values = (DOUBTFUL | DOUBTFUL_IN_ORDER)[name]
    frame = FRAME.assign(q=values)
    for each in [frame, frame.sample(frac=1, random_state=0)][: 1 + (name in DOUBTFUL)]:
        with pytest.raises(ValueError, match=r"--keep q\b.*--ignore q\b"):
            read_samples(each)
    assert read_samples(frame, keep="q").columns == tuple("abcdq")
    assert read_samples(frame, ignore="q").columns == tuple("abcd")
    with pytest.raises(ValueError, match=r"--keep 2\b"):
        read_samples(as_arrays(tmp_path, values))
    assert read_samples(tmp_path / "a.npz", keep=2).x.shape == (180, 5)
    assert_allclose(read_samples(tmp_path / "a.npz", ignore=2).x, X[:, :4])


@pytest.mark.parametrize("name", ["age", "Day", "study_week", "class", "video"])
def test_some_headings_raise_a_doubt(name):
    with pytest.raises(ValueError, match=f"--keep {name}"):
        read_samples(FRAME.assign(**{name: (40 + 3 * X[:, 5]).round()}))


@pytest.mark.parametrize("name", ["index", "time", "frame", "trial", "target", "centroid"])
@pytest.mark.parametrize("digits", [0, 3])
def test_other_headings_alone_drop_nothing(name, digits):
    values = (700 + 30 * X[:, 5]).round(digits)
    assert name in read_samples(FRAME.assign(**{name: values})).columns


GENOTYPES = np.where(RANDOM.random(X.shape) < 0.02, 1, np.digitize(MEANS, [-1, 1]))
ORDINARY = {
    "whole numbers": (100 + 10 * X).round(),
    "coarse": (X / 3).round(),
    "sparse": np.maximum(X - 3, 0),
    "absent peaks": np.where(MEANS > 0, X + 9, 0),
    "saturated": np.clip(180 + 60 * X, 0, 255).round(),
    "counts": RANDOM.poisson(np.exp(MEANS - 2)),
    "ranks": X.argsort(axis=0).argsort(axis=0),
    "very distinctive": X + 100 * MEANS,
    "far from zero": X + 1.5e9,
    "a few huge values": np.where(RANDOM.random(X.shape) < 0.01, 1e308, X),
    "genotypes": GENOTYPES - 1,
    "one coarse among fine": np.c_[X[:, 0].round(), X[:, :1] + X[:, 1:]],
}


@pytest.mark.parametrize("width", [2, 5, 40])
@pytest.mark.parametrize("x", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_features_need_no_option(x, width):
    data = read_samples(pd.DataFrame(x[:, :width]).add_prefix("f"), person=PERSON)
    assert np.array_equal(data.x, x[:, :width])


def test_genotypes_stay_beside_other_columns():
    assert read_samples(FRAME.join(pd.DataFrame(GENOTYPES).add_prefix("g"))).x.shape == (180, 44)


def test_bookkeeping_that_outnumbers_the_measurements_is_named():
    facts = {f"q{j}": values for j, values in enumerate(DOUBTFUL.values())}
    with pytest.raises(ValueError, match="--ignore") as refusal:
        read_samples(FRAME[["person", "a", "b"]].assign(**facts))
    assert all(repr(name) in str(refusal.value) for name in facts)


def test_a_large_array_is_judged_by_some_of_its_people(tmp_path):
    person = np.arange(3000) // 3
    x = RANDOM.normal(size=(3000, 900)).astype("f4")
    x[:, 0], x[:, 1] = np.arange(3000), RANDOM.normal(size=1000)[person]
    np.savez(tmp_path / "a.npz", x=x, person=person)
    with pytest.raises(ValueError, match=r"--keep 1\."):
        read_samples(tmp_path / "a.npz")
    assert list(read_samples(tmp_path / "a.npz", keep=1).left_out) == ["0"]


SESSIONS = 3 * RANDOM.normal(size=(90, 4))[ROW // 2]
REFUSED = {
    "one column": FRAME.assign(**{"Height (cm)": DOUBTFUL["a height on record"] + ROW % 6 / 99}),
    "two columns": FRAME.assign(sex=DOUBTFUL["a sex"], **{"O'Brien": CLOCK}),
    "sessions in words": (FRAME + np.c_[SESSIONS, 0 * ROW]).assign(q=[*"aabbcc"] * 30),
    "sessions in numbers": (FRAME + np.c_[SESSIONS, 0 * ROW]).assign(q=ROW % 6 // 2),
    "a number beside a vector": FRAME[["person", "a"]].assign(v=X[:, 1:5].tolist()),
    "two vectors": FRAME[["person"]].assign(u=X[:, :4].tolist(), v=X[:, 4:6].tolist()),
    "a steady column": FRAME.assign(q=DOUBTFUL["a height on record"]),
}


@pytest.mark.parametrize("frame", REFUSED.values(), ids=REFUSED)
def test_every_option_that_a_refusal_offers_works(tmp_path, capsys, frame):
    frame.to_csv(tmp_path / "a.csv", index=False)
    words = ["measure", str(tmp_path / "a.csv"), "--json"]
    assert cli.main(words) == 2
    offers = re.findall(r"give (--.*?)\. ", capsys.readouterr().err)
    assert len(offers) > 1
    for flag, *names in map(shlex.split, offers):
        assert cli.main([*words, flag, *names]) == 0, capsys.readouterr().err
        found = json.loads(capsys.readouterr().out)
        used = {name.partition("[")[0] for name in found["columns"]}
        where = {
            "--keep": used,
            "--ignore": found["left_out"],
            "--session": [found["session_column"]],
        }
        assert set(names) <= set(where[flag])


def test_many_facts_about_a_person_are_no_panel_of_features():
    with pytest.raises(ValueError, match=r"--ignore q0 .* q9\."):
        read_samples(FRAME.join(pd.DataFrame(MEANS[:, :10]).add_prefix("q")))


def test_a_peak_that_only_people_with_one_sample_have_is_kept():
    frame = FRAME.assign(peak=np.where(PERSON < 3, X[:, 5], 0))
    assert "peak" in read_samples(frame[(PERSON >= 3) | (ROW % 6 == 0)]).columns
