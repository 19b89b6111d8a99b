"""What a report holds: the result's own figures, and none that the result withholds."""

import warnings
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

import bioinfo.report.report
from bioinfo import Samples, calibrated_bits, datasets, dct_features, measure, scree, synthetic
from bioinfo.estimate.pipeline import LEARNT
from bioinfo.report import Report, plain_errors
from bioinfo.report.folder import FILES, MANIFEST, SECTIONS

COLUMNS = "=1+1", r"$\bad{$", "@sum", "身長"
PEOPLE = ["+1", "-2+3", " =x", "\t=y", "a;=b", *(rf"$\bad{p}$" for p in range(10))]
FAR = 3


def report_of(x, person, session=None):
    data = Samples(x, person, session)
    return Report(data, measure(data))


def unmixed(ratios, counts):
    """Independent features, each with its own ratio of variance between people to that within."""
    random, person = np.random.default_rng(0), np.repeat(np.arange(len(counts)), counts)
    means = random.normal(0, np.sqrt(ratios), (len(counts), len(ratios)))
    return random.normal(means[person]), person


def shares(report):
    return report.features.table.set_index("Feature")["Share"].sort_index().to_numpy()


def pixels(section):
    canvas = FigureCanvasAgg(section.draw(Figure(dpi=40)))
    return canvas.print_to_buffer()[0]


@pytest.fixture(scope="module")
def measured():
    x, person = synthetic.population([30.0, 8, 3, 0], [8] * len(PEOPLE))
    x[FAR] += 50
    data = Samples(x, [PEOPLE[p] for p in person], columns=COLUMNS)
    return data, measure(data, rng=4)


@pytest.fixture(scope="module")
def report(measured):
    return Report(*measured, path="/home/someone/study/hands.csv", gallery=[1234], rng=4)


@pytest.fixture(scope="module")
def saved(report, tmp_path_factory):
    folder, settings = tmp_path_factory.mktemp("report") / "new/deep", dict(matplotlib.rcParams)
    with warnings.catch_warnings(action="error", category=UserWarning):
        report.save(folder)
    assert {**matplotlib.rcParams, "backend": ""} == {**settings, "backend": ""}
    return folder


def test_the_files_that_are_guarded_are_those_written(saved):
    assert {path.name for path in saved.iterdir()} == {*FILES, MANIFEST}


@pytest.mark.parametrize("name", SECTIONS)
def test_figures_are_fit_for_print(saved, name):
    pdf = (saved / f"{name}.pdf").read_bytes()
    assert b"/FontFile2" in pdf  # A TrueType font.
    assert b"/Subtype /Image" not in pdf
    with Image.open(saved / f"{name}.png") as png:
        assert png.info["dpi"] == pytest.approx((300, 300), abs=0.01)


def test_a_refusal_writes_nothing(report, tmp_path):
    (tmp_path / "people.csv").write_text("mine")
    with pytest.raises(ValueError, match=r"people\.csv"):
        report.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_file_that_appears_while_the_figures_are_drawn_is_kept(report, tmp_path, monkeypatch):
    def draw(*_):
        (tmp_path / "methods.txt").write_text("mine")
        return {}

    monkeypatch.setattr(bioinfo.report.report, "section_files", draw)
    with pytest.raises(ValueError, match=r"methods\.txt"):
        report.save(tmp_path)


def test_names_stay_text_and_numbers_stay_numbers(saved, report):
    features = pd.read_csv(saved / "features.csv")
    assert set(features["Feature"]) == {"'=1+1", r"$\bad{$", "'@sum", "身長"}
    assert features["Loss"].to_numpy() == pytest.approx(report.features.table["Loss"])
    people = pd.read_csv(saved / "distinctiveness.csv")["person"]
    assert set(people) == {*(f"'{name}" for name in PEOPLE[:4]), *PEOPLE[4:]}
    assert '"a;=b"' in (saved / "distinctiveness.csv").read_text()
    assert pd.read_csv(saved / "suspects.csv").to_numpy().tolist() == [[FAR, "'+1"]]


def test_the_methods_are_the_results_own_words(report, measured):
    result = measured[1]
    for line in filter(None, [*result.lines(gallery=[1234]), *result.notes]):
        assert report.methods.count(line) == 1
    assert "hands.csv" in report.methods
    assert "someone" not in report.methods
    assert "seed 4" in report.methods


def test_the_tables_hold_the_results_own_figures(report, measured):
    result = measured[1]
    found, curve = result.identification, report.identification.table.set_index("gallery")
    assert list(curve.loc[1234]) == [True, found.rate(1234), *found.interval(1234)]
    assert not curve.loc[15, "forecast"]
    people = report.distinctiveness.table
    assert people["bits"].is_monotonic_decreasing
    assert dict(zip(people["person"], people["rate"])) == found.person_rates(15)
    assert list(report.bits.table["bits"]) == [result.bits, result.shown_bits, result.twin_bits]
    assert report.people.table["bits"].iloc[-1] == result.bits


def test_a_features_bits_are_those_of_a_fresh_fit(report, measured):
    data, result = measured
    x, person = np.delete(data.x, FAR, axis=0), np.delete(data.person, FAR)
    worth = report.features.table.set_index("Feature")
    for j, name in enumerate(COLUMNS):
        fresh = calibrated_bits(x[:, [j]], person), calibrated_bits(np.delete(x, j, 1), person)
        assert (worth["Alone"][name], result.bits - worth["Loss"][name]) == pytest.approx(fresh)
    assert report.spectrum.table["As given"].to_numpy() == pytest.approx(scree(x))


def test_bits_go_to_the_right_feature_when_the_model_drops_a_column():
    x, person = unmixed([1, 15], [5] * 200)
    table = report_of(np.c_[np.ones(len(x)), x], person).features.table.set_index("Feature")
    alone = table["Alone"][["0", "1", "2"]].to_numpy()
    assert alone == pytest.approx([np.nan, 0.5, 2], abs=0.2, nan_ok=True)


def test_groups_of_people_hold_the_populations_bits_or_are_marked_as_bounds():
    table = report_of(*synthetic.population([3.0] * 20, [5] * 300)).people.table  # 20 bits
    bounds, estimates = table[table["lower bound"]], table[~table["lower bound"]]
    assert bounds["people"].max() < estimates["people"].max()
    assert bounds["bits"].mean() < 20
    assert estimates["bits"].mean() == pytest.approx(20, abs=1)


@pytest.mark.parametrize("repeats", ["none", "copies", "frames"])
def test_the_share_between_people_is_the_true_one(repeats):
    x, person = unmixed([0, 1, 9], [2] * 500)
    rows = np.arange(len(x)).repeat(1 if repeats == "none" else 3)
    x, session = x[rows], None
    if repeats == "frames":
        x, session = np.random.default_rng(0).normal(x, 0.01), rows
    assert shares(report_of(x, person[rows], session)) == pytest.approx([0, 0.5, 0.9], abs=0.1)


def test_large_data_is_cut_down_to_people_with_repeats(monkeypatch):
    monkeypatch.setattr(bioinfo.report.report, "MOST_NUMBERS", 400)
    report = report_of(*unmixed([9, 9], [1] * 900 + [2] * 100))
    assert "200 rows of 100 people" in report.spectrum.caption
    assert shares(report) == pytest.approx([0.9, 0.9], abs=0.06)


@pytest.mark.parametrize("why", ["rejected", "learnt"])
def test_nothing_in_a_report_depends_on_a_model_that_is_withheld(why):
    data = Samples(*synthetic.population([3.0] * 3, [4] * 30))
    result = measure(data)
    cautions = (LEARNT,) if why == "learnt" else ()
    found = replace(result.identification, looks_learnt=bool(cautions), cautions=cautions)
    result = replace(result, identification=found, gaussian_fits=why == "learnt")
    other = replace(result, bits=77.0, interval=(76.0, 78.0), twin_bits=75.0, _moments=None)
    a, b = Report(data, result), Report(data, other)
    assert a.methods == b.methods
    for one, another in ((getattr(a, name), getattr(b, name)) for name in SECTIONS):
        pd.testing.assert_frame_equal(one.table, another.table)
        assert (one.caption, pixels(one)) == (another.caption, pixels(another))
    assert a.people.table.empty
    assert list(a.features.table) == ["Feature", "Share"]
    if why == "learnt":
        for text in a.methods, a.identification.caption, a.bits.caption, a.features.caption:
            assert text.startswith(result.lines()[0])


def test_with_no_model_the_rest_is_saved_and_no_caption_holds_a_name(tmp_path):
    x, person = synthetic.population([3.0] * 2, [4] * 30)
    x[:, 0] = person * 0.37
    data = Samples(x, person, columns=("<steady>", "b"))
    result = measure(data)
    report = Report(data, result)
    with warnings.catch_warnings(action="error", category=UserWarning):
        report.save(tmp_path)
    assert "<steady>" not in (tmp_path / "captions.txt").read_text()
    assert "<steady>" in result.verdict_reason
    assert list(report.bits.table["bits"]) == [result.shown_bits]
    assert shares(report)[0] == 1


def test_both_attackers_are_reported(measured):
    data = measured[0]
    result = measure(data, probe=replace(data, x=-data.x))
    report = Report(data, result, probe_path="out/negative/")
    informed = result.identification.informed
    assert report.identification.table["informed rate"].iloc[0] == informed.rate(2)
    assert report.distinctiveness.table["informed rate"].mean() == pytest.approx(informed.rate(15))
    assert "negative" in report.methods
    with warnings.catch_warnings(action="error", category=UserWarning):
        pixels(report.identification)


def test_images_are_seen_by_their_frequencies():
    faces = datasets.orl()
    data = Samples(faces.images[:120], faces.person[:120])
    report = Report(data, result := measure(data))
    expected = scree(dct_features(np.delete(data.x, list(result.suspect_rows), axis=0)))
    assert report.spectrum.table["As given"].to_numpy() == pytest.approx(expected)


def masked(x):
    return np.where(np.abs(x) < 0.1, np.nan, x > 0)


@pytest.mark.parametrize(
    ("ratios", "counts", "change"),
    [
        ([5.0], [4] * 20, np.array),
        ([1.0] * 200, [3] * 12, np.array),
        ([3.0] * 30, [8] * 10, np.array),
        ([3.0] * 3, [2] + [1] * 20, np.array),
        ([3.0] * 24, [4] * 20, masked),
        ([3.0] * 3, [4] * 20, lambda x: 1e200 * x),
        ([3.0] * 3, [4] * 20, lambda x: 1e-200 * x),
    ],
    ids=["one feature", "lower bound", "ten people", "one repeat", "masked", "huge", "tiny"],
)
def test_awkward_data_is_drawn(ratios, counts, change):
    x, person = synthetic.population(ratios, counts)
    report = report_of(change(x), person)
    assert np.isfinite(shares(report)).all()
    with warnings.catch_warnings(action="error", category=UserWarning):
        for name in SECTIONS:
            pixels(getattr(report, name))


def test_bad_arguments_are_refused_at_once(measured):
    data, result = measured
    with pytest.raises(ValueError, match="gallery"):
        Report(data, result, gallery=[10**6])
    for unlabelled in data.x, Samples(data.x, None):
        with pytest.raises(ValueError, match="Samples"):
            Report(unlabelled, result)


def test_bad_input_is_reported_plainly(capsys):
    with plain_errors():
        raise ValueError("Mend it.")
    assert "Mend it." in capsys.readouterr().err


def test_a_fault_in_the_code_keeps_its_traceback():
    with pytest.raises(KeyError), plain_errors():
        raise KeyError
