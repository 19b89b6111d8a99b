"""`--probe` and `compare`: two files are paired rightly, or refused.

The second file mostly holds the first's own numbers, so that a right pairing changes no rate.
"""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from bioinfo import compare, dct_features, synthetic

FEATURES = list("abcd")


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Twelve people in three sessions, saved as first.csv in the working folder."""
    monkeypatch.chdir(tmp_path)
    x, person = synthetic.population([9.0] * 4, [6] * 12)
    table = pd.DataFrame(x.round(3), columns=FEATURES)
    table.insert(0, "subject", [f"s{p}" for p in person])
    table["visit"] = np.arange(len(x)) % 3
    table["scan"] = [f"scan{i}.png" for i in range(len(x))]
    table.to_csv("first.csv", index=False)
    return table


@pytest.fixture
def folders(tmp_path, monkeypatch, faces):
    """Faces, and a copy whose endings sort each person's files in another order."""
    monkeypatch.chdir(tmp_path)
    for i, (image, person) in enumerate(zip(faces.images[:120], faces.person)):
        stem = "a" + ".n" * (i % 10)
        for folder, ending in (("faces", "bmp"), ("copy", "png")):
            (tmp_path / folder / f"s{person}").mkdir(parents=True, exist_ok=True)
            Image.fromarray(image).save(tmp_path / folder / f"s{person}/{stem}.{ending}")
    return tmp_path


def rates(identification):
    return [entry["rate"] for entry in identification["rates"]]


def assert_paired(run, first, second, *flags):
    """Both attackers then have the same trials. Returns the notes."""
    fields = run("measure", first, "--probe", second, *flags, "--json")
    found = fields["identification"]
    alone = run("measure", first, *flags, "--json")["identification"]
    assert rates(found) == pytest.approx(rates(alone)) == rates(found["informed"])
    assert run("compare", first, second, *flags, "--json")["difference"] == 0
    return " ".join(fields["notes"])


def assert_refused(run, first, second, words, *flags):
    assert words in run("measure", first, "--probe", second, *flags, status=2)
    assert words in run("compare", first, second, *flags, status=2)


def test_compare_gives_what_the_function_gives_under_the_files_names(run, table, tmp_path):
    np.save("worse.npy", table[["a"]].to_numpy())
    expected = compare(
        table[FEATURES], table[["a"]], table["subject"], session=table["visit"], rng=2
    )
    words = "compare", tmp_path / "first.csv", "worse.npy", "--session", "visit", "--seed", 2
    fields = run(*words, "--json")
    assert (fields["better"], fields["difference"]) == ("a", expected.difference)
    assert (fields["b"]["name"], fields["b"]["eer"]) == ("worse.npy", expected.b.eer)
    assert run(*words).startswith(expected.lines(("first.csv", "worse.npy"))[0])


def test_files_of_one_name_are_told_apart(run, table, tmp_path):
    (tmp_path / "new").mkdir()
    table.to_csv("new/first.csv", index=False)
    assert run("compare", "first.csv", "new/first.csv", "--json")["b"]["name"] == "new/first.csv"


@pytest.mark.parametrize("dropped", [[], ["subject"], ["subject", "visit"]])
def test_shuffled_rows_and_columns_are_paired_by_name(run, table, dropped):
    shuffled = table.sample(frac=1, random_state=0).iloc[:, ::-1]
    shuffled.drop(columns=dropped).to_csv("second.csv", index=False)
    notes = assert_paired(
        run, "first.csv", "second.csv", "--person", "subject", "--session", "visit"
    )
    assert "by 'scan'" in notes


@pytest.mark.parametrize("heading", ["subject", "whose"])
def test_people_in_another_order_are_refused_though_the_groups_are_alike(run, table, heading):
    other = table.sort_values("subject", kind="stable").drop(columns="scan")
    other.rename(columns={"subject": heading}).to_csv("second.csv", index=False)
    assert_refused(run, "first.csv", "second.csv", "another order")


def test_people_under_other_labels_never_become_a_feature(run, table):
    table[FEATURES].assign(code=np.arange(len(table)) // 6 * 7).to_csv("second.csv", index=False)
    assert "--ignore code" in run("compare", "first.csv", "second.csv", status=2)
    assert (
        run("compare", "first.csv", "second.csv", "--ignore", "code", "--json")["difference"] == 0
    )
    table.assign(subject="x" + table.subject).to_csv("second.csv", index=False)
    assert_refused(run, "first.csv", "second.csv", "'xs0'")


@pytest.mark.parametrize("dropped", [["scan"], ["scan", "subject"]])
def test_sessions_in_another_order_are_refused(run, table, dropped):
    swapped = table.iloc[[1, 0, *range(2, len(table))]]
    swapped.drop(columns=dropped).to_csv("second.csv", index=False)
    assert_refused(run, "first.csv", "second.csv", "another order", "--session", "visit")


def test_a_second_file_without_names_is_taken_on_trust_and_says_so(run, table):
    np.save("second.npy", table[FEATURES].to_numpy())
    notes = assert_paired(run, "first.csv", "second.npy", "--person", "subject")
    assert "in order" in notes


def test_whole_numbered_features_are_not_taken_for_people(run, table):
    (table[FEATURES] * 10).round().to_csv("second.csv", index=False)
    assert run("compare", "first.csv", "second.csv", "--json")["b"]["columns"] == FEATURES


def test_one_file_of_labels_serves_two_arrays(run, table):
    np.save("x.npy", table[FEATURES].to_numpy())
    np.savez("y.npz", x=table[FEATURES].to_numpy())
    table[["subject", "visit"]].to_csv("labels.csv", index=False)
    assert_paired(run, "x.npy", "y.npz", "--labels", "labels.csv", "--session", "visit")


def test_columns_without_headings_are_not_paired_one_place_out(run, table):
    table[["subject", *FEATURES]].to_csv("bare.csv", index=False, header=False)
    table[FEATURES].to_csv("second.csv", index=False, header=False)
    assert_paired(run, "bare.csv", "second.csv")
    message = run("measure", "bare.csv", "--probe", "second.csv", "--ignore", 4, status=2)
    assert "(72, 3)" in message


def test_a_column_is_ignored_in_whichever_file_has_it(run, table):
    table.assign(age=table["a"] * 2).drop(columns="b").to_csv("second.csv", index=False)
    fields = run("compare", "first.csv", "second.csv", "--ignore", "age", "b", "--json")
    assert fields["a"]["columns"] == fields["b"]["columns"] == list("acd")
    assert_refused(run, "first.csv", "second.csv", "no column 'typo'", "--ignore", "typo")


def test_missing_rows_columns_and_files_are_refused(run, table):
    table[1:].to_csv("short.csv", index=False)
    assert_refused(run, "first.csv", "short.csv", "'scan0.png'")
    table[1:].drop(columns="scan").to_csv("short.csv", index=False)
    assert_refused(run, "first.csv", "short.csv", "has 71 samples")
    assert_refused(run, "first.csv", "absent.csv", "no file")
    table.rename(columns={"b": "e"}).to_csv("second.csv", index=False)
    assert "'b'" in run("measure", "first.csv", "--probe", "second.csv", status=2)


def test_folders_are_paired_by_file_name_whatever_the_ending(run, folders):
    assert "by 'file'" in assert_paired(run, "faces", "copy")
    image = next(folders.glob("copy/*/a.png"))
    image.rename(image.with_name("b.png"))
    assert_refused(run, "faces", "copy", f"'{image.parent.name}/a'")


def test_folders_with_sessions_are_paired(run, table, tmp_path):
    for row, x in zip(table.itertuples(), table[FEATURES].to_numpy()):
        (folder := tmp_path / f"vectors/{row.subject}/day{row.visit}").mkdir(
            parents=True, exist_ok=True
        )
        np.save(folder / f"{row.Index}.npy", x)
    assert_paired(run, "vectors", "vectors")
    assert_paired(run, "vectors", "vectors", "--ignore", "subfolders")


def test_a_table_is_paired_with_a_folder_by_its_column_of_files(run, folders):
    paths = sorted(folders.glob("copy/*/*"), reverse=True)
    table = pd.DataFrame(dct_features(np.array([Image.open(path) for path in paths])))
    table["file"] = [path.relative_to(folders / "copy").as_posix() for path in paths]
    table.to_csv("features.csv", index=False)
    assert run("compare", "faces", "features.csv", "--json")["difference"] == 0


def test_sessions_that_only_the_second_file_names_are_used(run, table):
    table.drop(columns="visit").to_csv("bare.csv", index=False)
    words = "measure", "bare.csv", "--probe", "first.csv", "--json"
    assert run(*words)["session_column"] == "visit"
    assert run(*words, "--ignore", "visit")["session_column"] is None


@pytest.mark.parametrize(
    "keys",
    [
        {"sample_id": np.arange(72) + 1000},
        {"id": np.arange(72)},
        {"number": np.arange(72) + 1},
        {"rep": np.arange(72) % 6},
        {"take": [*"abcdef"] * 12},
    ],
    ids=lambda keys: next(iter(keys)),
)
def test_rows_reordered_within_each_person_are_paired_by_their_keys(run, table, keys):
    keyed = table.drop(columns=["scan", "visit"]).assign(**keys)
    keyed.to_csv("first.csv", index=False)
    reordered = keyed.iloc[np.arange(72).reshape(12, 6)[:, ::-1].ravel()]
    reordered.to_csv("second.csv", index=False)
    assert_paired(run, "first.csv", "second.csv")


def test_bookkeeping_in_an_array_is_left_out_of_its_altered_copy_too(run, table):
    age = np.random.default_rng(0).uniform(20, 70, 12).repeat(6)
    x = np.c_[np.arange(72), table[FEATURES], age]
    np.savez("a.npz", x=x, person=table.subject.to_numpy(str))
    np.save("b.npy", x)
    assert_refused(run, "a.npz", "b.npy", "--ignore 5")
    assert_paired(run, "a.npz", "b.npy", "--ignore", 5)
    assert_paired(run, "a.npz", "b.npy", "--keep", 5)


def test_bookkeeping_in_the_second_file_alone_raises_a_doubt(run, table):
    age = np.random.default_rng(0).uniform(20, 70, 12).repeat(6)
    table[FEATURES].assign(q=age).to_csv("second.csv", index=False)
    words = "compare", "first.csv", "second.csv", "--json"
    assert "--keep q" in run(*words, status=2)
    assert run(*words, "--keep", "q")["b"]["columns"] == [*FEATURES, "q"]
    assert run(*words, "--ignore", "q")["difference"] == 0
