"""What the benchmarks share: a clock, simulated people, and the file of results."""

import json
import os
import platform
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_info

from bioinfo import synthetic

RESULTS = Path(__file__).parents[1] / "data/speed.json"


def best_time(function, *arguments, runs=5):
    """The least of up to so many `runs`, stopping after five seconds; and the answer."""
    times = []
    while len(times) < runs and sum(times) < 5:
        start = time.perf_counter()
        answer = function(*arguments)
        times.append(time.perf_counter() - start)
    return min(times), answer


def people(count, samples, features):
    return synthetic.population(synthetic.spectra(features)["power"], [samples] * count)


def store(name, rows, keep=True):
    table = pd.DataFrame(rows).round(4)
    print(table.to_string(index=False))
    if keep:
        pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
        blas = max(pools, key=lambda pool: "numpy" in pool["filepath"])  # faiss has its own.
        machine = (
            f"{os.cpu_count()} {platform.machine()} cores, {platform.system()}, "
            f"Python {platform.python_version()}, NumPy {np.__version__}, "
            f"{blas['internal_api']} with its {blas.get('architecture')} kernels"
        )
        stored = json.loads(RESULTS.read_bytes()) if RESULTS.exists() else {}
        stored[name] = {"machine": machine, "rows": json.loads(table.to_json(orient="records"))}
        RESULTS.write_text(json.dumps(stored, indent=1) + "\n")
