import json
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from bioinfo import cli, datasets, identify, measure, read_samples, scree, synthetic
from bioinfo.core import _messages
from bioinfo.datasets import downloads


def test_measure_gives_what_the_function_gives(run):
    data = read_samples(datasets.EXAMPLE)
    expected, fields = measure(data.x, data.person), run("measure", datasets.EXAMPLE, "--json")
    assert {name for name in vars(expected) if name[0] != "_"} <= set(fields)
    assert (fields["bits"], fields["suspect_rows"], fields["suspect_places"]) == (
        expected.bits,
        [100],
        [102],
    )
    text = run("measure", datasets.EXAMPLE, "--ignore", "palm_mm")
    assert "Left out (as asked): 'palm_mm'" in text
    assert "set aside: 102" in text


def test_the_json_has_each_printed_rate(run):
    expected = measure(read_samples(datasets.EXAMPLE), rng=3).identification
    flags = "--gallery", "5,000", "2e1", "--gallery", "1.5E3", "--seed", 3
    found = run("measure", datasets.EXAMPLE, *flags, "--json")["identification"]
    rates = found.pop("rates")
    assert (found.pop("aliases"), found.pop("wild_rows")) == ([], [])
    names = "people", "matcher", "probes", "eer", "informed"
    assert [found[name] for name in names] == [getattr(expected, name) for name in names]
    misses = {each["size"]: each["fnir"] for each in found["open_set"]}
    assert misses == {n: expected.open_set(n).fnir for n in (20, 60, 1500, 5000)}
    assert [rate["size"] for rate in rates] == expected.sizes([20, 1500, 5000])
    assert rates[-1] == {
        "size": 5000,
        "rate": expected.rate(5000),
        "interval": list(expected.interval(5000)),
        "forecast": True,
    }
    assert [rate["size"] for rate in rates if not rate["forecast"]][-1] == 60
    assert "among 5,000" in run("measure", datasets.EXAMPLE, *flags)


@pytest.mark.parametrize(
    "flag",
    [
        *(f"--gallery={n}" for n in (0, -5, 2.5, "1.25e1", "10,20", "100.000", "inf")),
        "--seed=-1",
        "--fpir=1",
        "--fpir=0,1",
    ],
)
def test_a_doubtful_number_is_refused(flag, capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["measure", "any.csv", flag])
    assert "is not a" in capsys.readouterr().err


def test_refusals_come_before_the_computation(run, tmp_path, monkeypatch):
    monkeypatch.setattr("bioinfo.measure", None)
    assert "at most 6,000" in run("measure", datasets.EXAMPLE, "--gallery", "6,001", status=2)
    (tmp_path / "file").touch()
    assert "Cannot save" in run(
        "measure", datasets.EXAMPLE, "--report", tmp_path / "file", status=2
    )


def test_a_report_leaves_one_json_object_and_never_replaces_its_input(run, tmp_path):
    flags = "--report", tmp_path, "--gallery", 777, "--seed", 5, "--json"
    assert run("measure", datasets.EXAMPLE, *flags)["people"] == 60
    methods = (tmp_path / "methods.txt").read_text()
    assert all(part in methods for part in ("example.csv", "among 777", "seed 5"))
    inner = tmp_path / "people.csv"
    for inputs in ([inner], [datasets.EXAMPLE, "--labels", inner], ["x.csv", "--probe", inner]):
        assert "replace the input" in run("measure", *inputs, "--report", tmp_path, status=2)


@pytest.mark.parametrize(
    "words",
    [
        "measure --ignore palm_mm wrist_mm PATH --gallery 500",
        "measure --gallery 500 --ignore palm_mm wrist_mm PATH",
        "measure --ignore palm_mm wrist_mm --gallery 500 PATH",
        "measure --gallery 500 PATH --ignore palm_mm --ignore wrist_mm",
    ],
)
def test_flags_may_stand_before_the_path(run, words):
    fields = run(
        *(datasets.EXAMPLE if word == "PATH" else word for word in words.split()), "--json"
    )
    assert (len(fields["columns"]), fields["identification"]["rates"][2]["size"]) == (6, 500)


def test_the_watch_lists_flags_give_what_the_function_gives(run, tmp_path):
    table = pd.read_csv(datasets.EXAMPLE, index_col=0)
    table["site"] = table["person"].str[-1].astype(int) % 2
    table.to_csv(path := tmp_path / "a.csv")
    expected = identify(table, group="site", enrol=2, matcher="distance").open_set(60, 0.1)
    flags = "--group", "site", "--enrol", 2, "--matcher", "distance", "--fpir", "10%", "--json"
    (found,) = run("measure", path, *flags)["identification"]["open_set"]
    assert (found["fnir"], found["threshold"]) == pytest.approx((expected.fnir, expected.threshold))
    assert found["groups"]["1"]["fpir"] == expected.groups[1].fpir
    assert run("compare", *flags[:-1], path, path, "--json")["open_set"]["difference"] == 0


def test_an_unbounded_end_is_null(run, tmp_path):
    x, person = synthetic.population([1.0] * 80, [3] * 12)
    np.savez(tmp_path / "wide.npz", x=x, person=person)
    assert run("measure", tmp_path / "wide.npz", "--json")["interval"][1] is None


def test_a_folder_of_faces(run, tmp_path, faces):
    for i, (image, person) in enumerate(zip(faces.images[:150], faces.person)):
        (tmp_path / f"s{person}").mkdir(exist_ok=True)
        Image.fromarray(image).save(tmp_path / f"s{person}/{i}.pgm")
    expected = measure(faces.images[:150], faces.person[:150]).bits
    assert run("measure", tmp_path, "--json")["bits"] == pytest.approx(expected, rel=1e-5)


def test_the_keystroke_file_with_no_options(run):
    if not downloads.is_present("keystroke"):
        pytest.skip("Needs the keystroke data: run `make data`.")
    fields = run("measure", downloads.fetch("keystroke") / "DSL-StrongPasswordData.csv", "--json")
    assert fields["bits"] == pytest.approx(7.3, abs=0.3)
    assert (fields["session_column"], list(fields["left_out"])) == ("sessionIndex", ["rep"])


def test_scree_needs_no_labels_and_plots(run, tmp_path):
    x = np.random.default_rng(0).standard_normal((30, 12))
    np.savetxt(tmp_path / "x.txt", x)
    fields = run("scree", tmp_path / "x.txt", "--plot", tmp_path / "plot.png", "--json")
    assert fields["eigenvalues"] == pytest.approx(scree(x))
    assert Image.open(tmp_path / "plot.png").width > 500
    assert "png" in run("scree", tmp_path / "x.txt", "--plot", tmp_path / "x.txt", status=2)


def test_scores_say_their_direction(run, tmp_path):
    np.savetxt(tmp_path / "low", np.arange(40))
    np.savetxt(tmp_path / "high", np.arange(30, 70))
    assert "Lower scores" in run("scores", tmp_path / "low", tmp_path / "high")
    assert run("scores", tmp_path / "high", tmp_path / "low", "--json")["eer"] == pytest.approx(
        0.125
    )


def test_bad_input_exits_with_2_and_cannot_steer_the_terminal(run):
    assert "no file" in run("measure", "\x1b[2J.csv", status=2)
    assert "\x1b" not in run("measure", "\x1b[2J.csv", status=2)
    assert "no column 'nobody'" in run("measure", datasets.EXAMPLE, "--person", "nobody", status=2)


@pytest.fixture
def terminal(capsys, monkeypatch):
    """Run the command with standard error as a terminal, on which even a short loop gets a bar."""

    def run(*arguments, quiet_seconds=0):
        monkeypatch.setattr(_messages, "QUIET_SECONDS", quiet_seconds)
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
        return cli.main(list(map(str, arguments))), *capsys.readouterr()

    return run


def left_on_screen(written):
    """What a terminal shows in the end, given that a carriage return starts the line again."""
    lines = []
    for line in written.split("\n"):
        shown = ""
        for piece in line.split("\r"):
            shown = piece + shown[len(piece) :]
        lines.append(shown.rstrip())
    return "\n".join(lines).strip()


@pytest.fixture
def two_images(tmp_path):
    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        Image.new("L", (4, 4)).save(tmp_path / name / "1.png")
    return tmp_path


def test_progress_goes_to_a_terminal_and_is_wiped(terminal):
    status, out, err = terminal("measure", datasets.EXAMPLE, "--json")
    assert (status, json.loads(out)["people"]) == (0, 60)
    assert "Passing over the rows" in err
    assert left_on_screen(err) == ""


def test_a_short_loop_gets_no_bar(terminal):
    _, _, err = terminal("measure", datasets.EXAMPLE, quiet_seconds=600)
    assert err == ""


def test_a_pipe_gets_no_bar(run, monkeypatch):
    monkeypatch.setattr(_messages, "QUIET_SECONDS", 0)
    run("measure", datasets.EXAMPLE)  # It checks that standard error is empty.


def test_an_error_under_a_bar_gets_a_clean_line(terminal, two_images):
    (two_images / "b/1.png").write_text("No image.")
    status, _, err = terminal("measure", two_images)
    assert status == 2
    assert "Reading files" in err
    assert left_on_screen(err).startswith("bioinfo: Cannot read the image")
    assert "Reading files" not in left_on_screen(err)


def test_an_interruption_wipes_the_bar(terminal, two_images, monkeypatch):
    def read_until_interrupted(path):
        if path.parent.name == "b":
            raise KeyboardInterrupt
        return np.zeros((4, 4))

    monkeypatch.setattr("bioinfo.files._sources.read_image", read_until_interrupted)
    status, out, err = terminal("measure", two_images)
    assert "Reading files" in err
    assert (status, out, left_on_screen(err)) == (130, "", "")


def test_one_sitting_each_is_refused_with_the_way_out(run, tmp_path):
    x, person = synthetic.population([4.0] * 3, [4] * 12)
    np.savez(path := tmp_path / "once.npz", x=x, person=person, visit=person % 2)
    for words in (["measure", path], ["compare", path, path]):
        assert "--ignore visit" in run(*words, status=2)
        assert "Left out (as asked): 'visit'" in run(*words, "--ignore", "visit")


def test_scree_names_a_masked_digit(run, tmp_path):
    (tmp_path / "code.csv").write_text("a,b,c\n0,1,1\n1,,0\n1,0,0\n0,0,1\n")
    assert "column 'b' holds nan" in run("scree", tmp_path / "code.csv", status=2)
