"""Samples and labels as the field stores them."""

import json
import pickle

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from PIL import Image
from scipy import io

from bioinfo import read_samples, synthetic
from bioinfo.files.images import read_image

X, INDEX = synthetic.gaussian_people([3.0] * 24, [4] * 12)
X, PERSON = X.round(4), np.array([f"Zoë{p}" for p in INDEX])
KEYS = [f"{name}-u{i % 4}" for i, name in enumerate(PERSON)]
WIDE = pd.DataFrame(X).add_prefix("f")
LABELS = pd.DataFrame({"file": KEYS, "person": PERSON}).sample(frac=1, random_state=0)


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_reads(path, **options):
    data = read_samples(path, **options)
    assert_allclose(data.x, X, atol=1e-6)
    assert list(data.person) == list(PERSON)
    return data


def write(name, text):
    with open(name, "w", encoding="utf-8") as file:
        file.write(text)
    return name


CELLS = {
    "a list": lambda row: str(row.tolist()),
    "an array, over several lines": str,
    "its repr": lambda row: repr(row.astype("f4")),
    "a list of NumPy's numbers": lambda row: str(list(row)),
    "R": lambda row: "c" + str(tuple(row.tolist())),
    "spaces": lambda row: " ".join(map(str, row)),
    "commas": lambda row: ",".join(map(str, row)),
    "a PostgreSQL array": lambda row: "{" + ",".join(map(str, row)) + "}",
}


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("cell", CELLS.values(), ids=CELLS)
def test_a_vector_in_one_cell(cell, separator):
    frame = pd.DataFrame({"person": PERSON, "embedding": map(cell, X), "confidence": X[:, 0] ** 2})
    frame.to_csv("a.csv", sep=separator, index=False)
    with pytest.raises(ValueError, match=r"--keep confidence.*--ignore confidence"):
        read_samples("a.csv")
    assert_reads("a.csv", ignore="confidence")
    assert read_samples("a.csv", keep="confidence").x.shape == (48, 25)


def test_a_short_or_broken_vector_is_not_taken_for_the_features():
    WIDE.assign(person=PERSON, box="[1, 2, 30, 40]").to_csv("a.csv", index=False)
    with pytest.raises(ValueError, match=r"'box'.*--keep.*--ignore"):
        read_samples("a.csv")
    assert_reads("a.csv", ignore="box")
    for cells, message in [
        (["[1, 2]"] + ["[1, 2, 3]"] * 47, "row 2.*vector of 3"),
        (["[1 2 ... 4]"] * 48, "cut short"),
    ]:
        pd.DataFrame({"person": PERSON, "v": cells}).to_csv("b.csv", index=False)
        with pytest.raises(ValueError, match=message):
            read_samples("b.csv")


def test_gzip_and_parquet():
    WIDE.assign(person=PERSON).to_csv("a.tsv.gz", sep="\t")
    WIDE.assign(person=PERSON).to_parquet("a.parquet")
    pd.DataFrame({"v": list(X)}, pd.Index(PERSON, name="speaker")).to_parquet("b.parquet")
    for name in ("a.tsv.gz", "a.parquet", "b.parquet"):
        assert_reads(name)


@pytest.mark.parametrize(
    "labels", [PERSON, PERSON.astype(object)[:, None]], ids=["characters", "cells"]
)
def test_matlab(labels):
    io.savemat("rows.mat", {"features": X, "labels": labels, "rate": 8000})
    io.savemat("columns.mat", {"set": {"X": X.T, "subject": labels}})
    assert_reads("rows.mat")
    assert_reads("columns.mat")


@pytest.mark.parametrize("as_cells", [True, False])
@pytest.mark.parametrize("x", [X, X.T], ids=["a row each", "a column each"])
def test_matlab_7_3_with_text_labels(x, as_cells):
    def characters(file, name, words):
        width = max(map(len, words))
        file[name] = np.array([[*map(ord, word.ljust(width))] for word in words], "u2").T
        file[name].attrs["MATLAB_class"] = np.bytes_("char")
        return file[name].ref

    with h5py.File("a.mat", "w", userblock_size=512) as file:
        file["features"] = x.T
        if as_cells:
            cells = [characters(file, f"#refs#/{i}", [name]) for i, name in enumerate(PERSON)]
            file["labels"] = np.array([cells], h5py.ref_dtype)
        else:
            characters(file, "labels", PERSON)
    with open("a.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert_reads("a.mat")


def test_one_of_two_sets_in_a_file():
    sets = {"train_f": X, "train_label": PERSON, "query_f": X[:24], "query_label": PERSON[:24]}
    io.savemat("a.mat", sets)
    with pytest.raises(ValueError, match="--ignore"):
        read_samples("a.mat")
    assert_reads("a.mat", ignore=["query_f", "query_label"])
    assert_reads("a.mat", ignore="query*")


def test_a_counter_beside_a_vector_raises_no_doubt():
    frame = pd.DataFrame({"person": PERSON, "id": np.arange(48), "embedding": list(X)})
    assert list(assert_reads(frame).left_out) == ["id"]


def test_labels_that_cannot_be_joined_are_not_taken_in_order():
    WIDE.assign(file=KEYS).to_csv("a.csv", index=False)
    write("labels.json", json.dumps({f"x{key}": name for key, name in LABELS.to_numpy()}))
    with pytest.raises(ValueError, match="no row for 48"):
        read_samples("a.csv", labels="labels.json")
    visit = pd.Series(np.arange(48) % 2, name="visit")
    WIDE.join(visit).to_csv("b.csv", index=False)
    LABELS[["person"]].join(visit).to_csv("labels.csv", index=False)
    with pytest.raises(ValueError, match="another order"):
        read_samples("b.csv", labels="labels.csv")


def test_hdf5_labels_of_fixed_length_with_accents():
    with h5py.File("a.h5", "w") as file:
        file["x"], file["person"] = X, np.char.encode(PERSON, "utf-8")
    assert_reads("a.h5")


def test_a_folder_with_an_npy_file_for_each_sample(tmp_path):
    order = np.argsort([f"{name}/{key}" for name, key in zip(PERSON, KEYS)])
    for name, key, row in zip(PERSON, KEYS, X):
        for folder in (tmp_path / "nested" / name, tmp_path / "flat"):
            folder.mkdir(parents=True, exist_ok=True)
            np.save(folder / f"{key}.npy", row[None])
    LABELS.to_csv("labels.csv", index=False)
    for data in (read_samples("nested"), read_samples("flat", labels="labels.csv")):
        assert_allclose(data.x, X[order])
        assert list(data.person) == list(PERSON[order])
    with pytest.raises(ValueError, match="no order"):
        read_samples("flat", labels=write("list.txt", "\n".join(PERSON)))
    np.save("flat/Zoë0-u0.npy", np.array([{}]))
    with pytest.raises(ValueError, match="Cannot read"):
        read_samples("flat", labels="labels.csv")


@pytest.mark.parametrize("name", ["xvectors.txt", "xvectors.ark"])
@pytest.mark.parametrize("gap", [" ", "\t"])
def test_kaldis_text_vectors_with_utt2spk(name, gap):
    write(name, "".join(f"{key}  [ {' '.join(map(str, row))} ]\n" for key, row in zip(KEYS, X)))
    LABELS.to_csv("utt2spk", sep=gap, index=False, header=False)
    assert_reads(name, labels="utt2spk")


def test_labels_join_by_key_where_both_files_name_their_rows():
    WIDE.assign(path=[f"faces/{key}.jpg" for key in KEYS]).to_csv("a.csv", index=False)
    np.savez("a.npz", x=X, files=KEYS)
    LABELS.to_csv("labels.csv", index=False)
    write("labels.json", json.dumps(dict(LABELS.to_numpy())))
    for data in ("a.csv", "a.npz"):
        assert "by the names" in str(assert_reads(data, labels="labels.csv"))
        assert_reads(data, labels="labels.json")
    WIDE.assign(sample=np.arange(48)).to_csv("b.csv", index=False)
    LABELS.assign(sample=LABELS.index)[["person", "sample"]].to_csv("numbered.csv", index=False)
    assert_reads("b.csv", labels="numbered.csv")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (LABELS.drop(5), "no row for 1 .*'Zoë1-u1'"),
        (pd.concat([LABELS, LABELS.loc[[5]]]), "more than once: 'Zoë1-u1'"),
        (LABELS.assign(file="x" + LABELS["file"]), "no row for 48"),
        (LABELS.replace("Zoë3", "NA"), "holds 'NA'"),
    ],
)
def test_a_missing_or_repeated_key_is_an_error(labels, message):
    WIDE.assign(file=KEYS).to_csv("a.csv", index=False)
    labels.to_csv("labels.csv", index=False)
    with pytest.raises(ValueError, match=message):
        read_samples("a.csv", labels="labels.csv")


def test_a_missing_label_in_an_array_is_nobody():
    np.savez("a.npz", x=X, person=np.where(INDEX == 3, "NA", PERSON))
    with pytest.raises(ValueError, match=r"row 12, column 'person'"):
        read_samples("a.npz")


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("a.pkl", "numpy.savez"),
        ("a.pt", "numpy()"),
        ("a.ark", "copy-vector ark:a.ark"),
        ("a.scp", "scp:"),
    ],
)
def test_what_is_never_loaded_gets_a_way_to_convert_it(tmp_path, name, advice):
    (tmp_path / name).write_bytes(
        b"key \0BFV " + X.tobytes() if name == "a.ark" else pickle.dumps(X)
    )
    with pytest.raises(ValueError, match=advice):
        read_samples(name)


def test_a_turned_uncompressed_tiff_comes_out_upright(tmp_path):
    upright, tags = (10 * np.arange(24)).astype("u1").reshape(6, 4), Image.Exif()
    tags[0x0112] = 6
    Image.fromarray(np.rot90(upright)).save("a.tif", exif=tags)
    assert np.array_equal(read_image(tmp_path / "a.tif"), upright)


SHUFFLE = np.random.default_rng(0).permutation(48)
PAIRS = {
    "a real key beside pandas' index": ({"file": KEYS}, {"file": KEYS}),
    "numbers under other headings": (
        {"sample_id": 7 * np.arange(48) + 5},
        {"id": 7 * np.arange(48) + 5},
    ),
    "two columns together": ({"video": INDEX + 100, "take": [*"abcd"] * 12},) * 2,
    "paths whose last parts repeat": (
        {"path": [f"/data/{p}/{i % 4}.npy" for i, p in enumerate(PERSON)]},
        {"wav": [f"{p}/{i % 4}.wav" for i, p in enumerate(PERSON)]},
    ),
}


@pytest.mark.parametrize(("own", "theirs"), PAIRS.values(), ids=PAIRS)
def test_other_kinds_of_key(own, theirs):
    WIDE.assign(**own).to_csv("a.csv")
    pd.DataFrame({**theirs, "person": PERSON}).iloc[SHUFFLE].reset_index(drop=True).to_csv("l.csv")
    assert_reads("a.csv", labels="l.csv")


def test_two_bare_indices_that_disagree_are_not_guessed_at():
    WIDE.to_csv("a.csv")
    pd.DataFrame({"person": PERSON}).iloc[SHUFFLE].to_csv("l.csv")
    with pytest.raises(ValueError, match="different orders"):
        read_samples("a.csv", labels="l.csv")


def test_labels_as_pandas_and_numpy_save_them():
    np.save("x.npy", X)
    pd.Series(INDEX).to_csv("indexed.csv")
    pd.Series(INDEX).to_csv("bare.csv", index=False)
    np.savetxt("two.txt", np.c_[INDEX, np.arange(48) % 2], fmt="%d", header="person session")
    io.savemat("y.mat", {"y": INDEX})
    for name in ("indexed.csv", "bare.csv", "two.txt", "y.mat"):
        assert list(map(int, read_samples("x.npy", labels=name).person)) == list(INDEX)


def test_a_string_of_binary_digits_is_a_vector():
    codes = ["".join(map(str, row)) for row in 1 * (X > 0)]
    pd.DataFrame({"person": PERSON, "code": codes}).to_csv("a.csv", index=False)
    assert np.array_equal(read_samples("a.csv").x, X > 0)
