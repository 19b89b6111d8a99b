"""Which columns are measured, which name the person, and where an error points."""

import gzip
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from bioinfo import datasets, read_samples, synthetic

X, INDEX = synthetic.gaussian_people([3.0] * 4, [6] * 30)
X, ROW, RANDOM = X.round(4), np.arange(180), np.random.default_rng(0)
FRAME = pd.DataFrame(X, columns=list("abcd")).assign(person=[f"P{p}" for p in INDEX])


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        text = content if isinstance(content, str) else content.to_csv(index=False)
        (tmp_path / "data.csv").write_text(text)
        return read_samples(tmp_path / "data.csv", **options)

    return read


@pytest.mark.parametrize(
    "headings", [[450, 500, 550, 600], [901.5, 880.2, 850.9, 700.1], [1, 2, 3, 5]]
)
def test_numbers_may_be_headings(read, headings):
    assert_allclose(read(FRAME.set_axis([*headings, "code"], axis=1)).x, X)


def with_line(number, text):
    lines = FRAME.rename(columns={"person": "employee"}).to_csv(index=False).splitlines()
    lines[number - 1] = text
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            FRAME.rename(columns={"person": "who2"}).assign(label=ROW % 11),
            "'who2', 'label'.*--person",
        ),
        (FRAME.assign(**{"class": RANDOM.integers(9, size=180)}), "--keep class.*--ignore class"),
        (with_line(9, "1,2,3,4,NA"), "row 9, column 'employee' holds 'NA'"),
        (with_line(2, "failed,failed,failed,4,P0"), "row 2, column 'a' .*row 2, column 'c'"),
        (with_line(2, "mm,mm,mm,mm,"), "two header rows"),
        (with_line(58, "1,2,3,4,5,P9"), "row 58 has 6 cells"),
        (with_line(158, "1,2,3,4,5,P9"), "row 158 has 6 cells"),
        (FRAME.assign(b=np.where(ROW % 20 == 3, "lost", X[:, 1])), "row 5, .*row 85, .*and 4 more"),
        (FRAME.assign(note="two\nlines", b=np.where(ROW == 3, np.nan, 1.5)), "row 5, column 'b'"),
    ],
)
def test_doubt_and_faults_are_named_at_their_place(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("cell", "message"),
    [("=1+1", "cell C7 is a formula"), ("#DIV/0!", "row 7, column 'c' holds '#DIV")],
)
def test_a_workbooks_faults_are_named(tmp_path, cell, message):
    FRAME.to_excel(tmp_path / "a.xlsx", index=False)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    book.active["C7"] = cell
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match=message):
        read_samples(tmp_path / "a.xlsx")


def test_a_workbook_may_have_a_title_and_gaps_but_one_header(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Hands"], [], list(FRAME.columns)]:
        book.active.append(row)
    for i, row in enumerate(FRAME.to_numpy().tolist()):
        for each in [row, []] if i % 6 == 5 else [row]:
            book.active.append(each)
    book.save(tmp_path / "a.xlsx")
    assert_allclose(read_samples(tmp_path / "a.xlsx").x, X)
    two = FRAME.set_index("person").set_axis(
        pd.MultiIndex.from_product([["l", "r"], ["x", "y"]]), axis=1
    )
    two.to_excel(tmp_path / "b.xlsx")
    with pytest.raises(ValueError, match="two header rows"):
        read_samples(tmp_path / "b.xlsx")


def test_a_missing_or_damaged_file_is_explained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError, match=f"no file or folder .*{tmp_path.name}"):
        read_samples("absent.csv")
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(FRAME.to_csv().encode())[:-99])
    with pytest.raises(ValueError, match="not a whole"):
        read_samples("a.csv.gz")


def test_a_closed_pipe_is_quiet():
    code = "import sys; from bioinfo.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "scree", datasets.EXAMPLE]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
