import io
import json
import pickle
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bioinfo import measure, read_samples, synthetic

X, INDEX = synthetic.population([9, 4, 2, 1], [4] * 12)
X = X.round(5)
NAMES = np.array(["007", "7", *(str(p) for p in range(20, 30))])[INDEX]
FRAME = pd.DataFrame(X, columns=list("abcd")).assign(person=NAMES)[["person", *"abcd"]]
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, *ROWS = CLEAN.splitlines()
ROW = np.arange(len(X))


def csv(frame=FRAME, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def lines(*parts):
    return "\n".join(parts)


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


FORMS = {
    "clean": CLEAN,
    "semicolons and decimal commas": csv(sep=";", decimal=","),
    "tabs and decimal commas": csv(sep="\t", decimal=","),
    "quoted decimal commas": csv(decimal=","),
    "spaces": CLEAN.replace(",", "   "),
    "spaces, and comments with numbers": lines(
        "# 0.5 1 2 3", *ROWS[:9], "# 1 2 3 4.5", *ROWS[9:]
    ).replace(",", " "),
    "spaces, and a long comment of numbers": lines("# 7 0.5 1 2 3", *ROWS).replace(",", " "),
    "padded cells": CLEAN.replace(",", " , "),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "loud header": lines(" PERSON ,A, b ,C,D", *ROWS),
    "repeated names": lines("person,f,f,f,f", *ROWS),
    "numbers for names": lines("code,0,1,2,3", *ROWS),
    "no header": lines(*ROWS),
    "no header, semicolons": csv(sep=";", decimal=",", header=False),
    "title": lines("Hands, measured in 2026", "", CLEAN),
    "padded title": lines("Hands,,,,", ",,,,", CLEAN),
    "title and no header": lines("Hands", *ROWS),
    "empty rows": lines("", HEADER, "", *ROWS[:9], ",,,,", "  ", *ROWS[9:], "", ""),
    "header again": lines(HEADER, *ROWS[:9], HEADER.upper(), *ROWS[9:], HEADER),
    "header again, decimal commas": csv(FRAME[:9], sep=";", decimal=",")
    + csv(FRAME[9:], sep=";", decimal=","),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "pandas index": csv(index=True),
    "index and no header": csv(index=True, header=False),
    "index with gaps": csv(FRAME.set_axis(3 * ROW + ROW % 2), index=True),
    "index that restarts": csv(FRAME.assign(k=ROW % 24)),
    "repetitions": csv(FRAME.assign(k=ROW % 4, m=ROW % 4 // 2)),
    "repetitions and no header": csv(FRAME.assign(k=ROW % 4), header=False),
    "R's row names": csv(index=True, index_label=False),
    "file names": csv(FRAME.assign(file=[f"{i}.png" for i in ROW])),
    "person last, oddly named": csv(FRAME[[*"abcd", "person"]].rename(columns={"person": "z"})),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_of_a_table_reads_alike(write, content):
    data = read_samples(write(content))
    assert_allclose(data.x, X)
    assert data.person.tolist() == NAMES.tolist()


def test_counters_are_found_in_a_shuffled_file_and_named(write):
    frame = FRAME.assign(k=ROW, m=ROW % 4 // 2, note="fine").sample(frac=1, random_state=0)
    data = read_samples(write(csv(frame)), ignore=["D"])
    assert (data.columns, {*data.left_out}) == (("a", "b", "c"), {"d", "k", "m", "note"})
    assert all(repr(name) in str(data) for name in frame)


def test_whole_numbers_and_truth_values_are_features(write):
    frame = FRAME.assign(
        **{name: (100 * FRAME[name]).round().astype(int) for name in "abc"}, d=X[:, 3] > 0
    )
    assert read_samples(write(csv(frame, header=False))).x.shape == X.shape


def test_a_person_called_user_is_not_a_header(write):
    assert len(read_samples(write(lines(*ROWS).replace("007,", "User,", 4))).x) == len(X)


def test_spaces_that_look_alike_are_alike(write):
    frame = FRAME.assign(person="Ann " + FRAME.person)
    data = read_samples(write(csv(frame).replace(" ", "\N{NO-BREAK SPACE}", 1)))
    assert data.person.tolist() == frame.person.tolist()
    with pytest.raises(ValueError, match="column 'mass'"):
        read_samples(write(csv(FRAME.assign(mass="1\N{NARROW NO-BREAK SPACE}620"))))


def test_xlsx(write):
    book = io.BytesIO()
    FRAME.to_excel(book, startrow=2)
    data = read_samples(write(book.getvalue(), "DATA.XLSX"))
    assert_allclose(data.x, X)
    assert (data.person.tolist(), data.rows[0]) == (NAMES.tolist(), 4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(HEADER, "", *ROWS[:3], "7,1,,3,4", *ROWS), r"data\.csv, row 6, column 'b' is empty"),
        (lines(HEADER, *ROWS, "7,1,2,n/a,4"), "row 50, column 'c' holds 'n/a'"),
        (lines(HEADER, *ROWS, "7,1,2,inf,4"), "row 50, column 'c' holds 'inf'"),
        (lines(HEADER, "7,,,,", *ROWS), "row 2, column 'a' is empty"),
        (lines("7,oops,2,3,4.5", *ROWS), "row 1, column '1' holds 'oops'"),
        (lines(HEADER, *ROWS, ",1,2,3,4"), "row 50, column 'person' is empty"),
        (lines(HEADER, *ROWS * 3, "7,1,2,3,4,5"), "row 146 has 6 cells"),
        (csv(FRAME.assign(subject=ROW % 10)), "could be 'person', 'subject'"),
        (csv(FRAME.drop(columns="person")), "no column seems to name the person"),
        (lines("person\tv", "a\t1,250", "a\t980"), "thousands"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        ((CLEAN * 40 + "Zoë,1,2,3,4").encode("cp1252"), "CSV UTF-8"),
        (lines(HEADER, *ROWS, "Total,1,2,3,4"), "row 50 is a 'Total' row"),
        (csv(FRAME.assign(mass="62.5 kg")), "row 2, column 'mass' holds '62.5 kg'"),
        ("", "empty"),
        (HEADER, "no rows"),
    ],
)
def test_faults_in_a_table_are_named(write, content, message):
    with pytest.raises(ValueError, match=message):
        read_samples(write(content))


def test_errors_from_measure_name_the_files_columns(write):
    data = read_samples(write(CLEAN))
    data.x[5, 2] = np.nan
    with pytest.raises(ValueError, match="column 'c'"):
        measure(data)


def test_npz_and_hdf5(tmp_path):
    np.savez(tmp_path / "a.npz", emb=np.c_[ROW, X], labels=NAMES, visit=ROW % 2)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file["set/emb"], file["labels"], file["visit"] = np.c_[ROW, X], NAMES.astype("S"), ROW % 2
    for name in ("a.npz", "a.h5"):
        data = read_samples(tmp_path / name, session="visit")
        assert_allclose(data.x, X)
        assert (data.person.tolist(), data.session.tolist()) == (NAMES.tolist(), list(ROW % 2))
        assert measure(data).bits == pytest.approx(measure(X, NAMES, session=ROW % 2).bits)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("l.txt", lines(*NAMES)),
        ("l.txt", lines("whose", *NAMES, "")),
        ("l.csv", csv(FRAME["person"], index=True)),
        ("l.csv", lines("Our labels", "", "Subject", *NAMES)),
        ("l.json", json.dumps(NAMES.tolist())),
    ],
)
def test_npy_with_a_file_of_labels(tmp_path, write, name, content):
    np.save(tmp_path / "x.npy", X)
    data = read_samples(tmp_path / "x.npy", labels=write(content, name))
    assert isinstance(data.x, np.memmap)
    assert data.person.tolist() == NAMES.tolist()
    with pytest.raises(ValueError, match=r"3 labels.* 48"):
        read_samples(tmp_path / "x.npy", labels=write("Ann Lee\nAnn Lee\nBo Ek", "short.txt"))


def test_nothing_is_unpickled(tmp_path, write):
    np.savez(tmp_path / "a.npz", x=X, person=NAMES.astype(object))
    np.save(tmp_path / "a.npy", X.astype(object))
    for path in (tmp_path / "a.npz", tmp_path / "a.npy"):
        with pytest.raises(ValueError, match="never loaded"):
            read_samples(path)
    with pytest.raises(ValueError, match="Cannot read"):
        read_samples(write(pickle.dumps(X), "b.npz"))


@pytest.mark.parametrize(("module", "name"), [("h5py", "a.h5"), ("openpyxl", "a.xlsx")])
def test_a_missing_library_is_named(write, monkeypatch, module, name):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"pip install {module}"):
        read_samples(write("", name))
