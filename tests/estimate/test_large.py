"""Data that stays on disk, and input past the limits."""

import subprocess
import sys
import tracemalloc

import h5py
import numpy as np
import pytest
from PIL import Image

from bioinfo import calibrated_bits, measure, read_samples, synthetic
from bioinfo.core import _labelled, _rows


@pytest.fixture(scope="module")
def in_memory():
    x, person = synthetic.population(synthetic.spectra(100)["power"], [4000] * 20)
    return x, person, measure(x, person)


@pytest.mark.parametrize("name", ["x.npy", "x.h5"])
@pytest.mark.parametrize(("dtype", "offset"), [("f4", 0), ("f8", 1e8)])
def test_files_are_read_in_blocks_with_no_loss(
    tmp_path, monkeypatch, in_memory, name, dtype, offset
):
    x, person, expected = in_memory
    order = np.random.default_rng(0).permutation(len(x))
    stored = (x[order] + offset).astype(dtype)
    np.save(tmp_path / "x.npy", stored)
    np.save(tmp_path / "labels.npy", person[order])
    with h5py.File(tmp_path / "x.h5", "w") as file:
        file["x"] = stored

    monkeypatch.setattr(_rows, "BLOCK", 2**16)
    monkeypatch.setattr(_labelled, "SAMPLE_NUMBERS", 2**16)
    tracemalloc.start()
    data = read_samples(tmp_path / name, labels=tmp_path / "labels.npy")
    bits = calibrated_bits(data, data.person)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.4 * x.nbytes
    assert bits == pytest.approx(expected.bits, rel=1e-5)
    assert measure(data.x, data.person).interval == pytest.approx(expected.interval, rel=1e-5)


REFUSALS = """
import resource, sys, numpy as np
from bioinfo import eigenfaces, masked_bits, measure, read_faces, scree
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
huge, person = lambda *shape: np.broadcast_to(np.float32(1), shape), np.arange(30_000) // 3
for function, *arguments in [
    (measure, huge(30_000, 5000), person),
    (measure, huge(30, 10**8), person[:30]),
    (measure, huge(30, 5000, 5000), person[:30]),
    (masked_bits, huge(30_000, 30_000), person),
    (scree, huge(10**7, 512)),
    (eigenfaces, huge(400, 4000, 4000)),
    (read_faces, sys.argv[1]),
]:
    try:
        function(*arguments)
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="The cap on memory is Linux's.")
def test_past_the_limits_refusal_comes_before_allocation(tmp_path, monkeypatch):
    (tmp_path / "a").mkdir()
    Image.new("1", (5000, 5000)).save(tmp_path / "a/1.png")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    out = subprocess.check_output([sys.executable, "-c", REFUSALS, tmp_path], text=True)
    assert ["the limit is" in line or "Crop or shrink" in line for line in out.splitlines()] == [
        True
    ] * 7
