"""Run `measure` on simulated populations whose information is known, and store data/accuracy.csv.

python benchmarks/accuracy.py [share of the draws, for a trial that stores nothing]

Beside the grid it stores what ties it to the code: the outcome of each cell's first draw. A test
works those out again, and fails if the grid is stale.
"""

import json
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bioinfo import calibrated_bits, measure, synthetic

GRID = Path(__file__).parents[1] / "data/accuracy.csv"
STAMP = GRID.with_name("accuracy-stamp.json")
DESIGNS = {  # people × samples × features: each person's count, features, draws
    "16 × 2 × 5": ([2] * 16, 5, 200),
    "16 × 2 × 100": ([2] * 16, 100, 100),
    "16 × 18 × 100": ([18] * 16, 100, 100),
    "16 × 20 × 200": ([20] * 16, 200, 60),
    "20 × (1 to 20) × 40": (range(1, 21), 40, 100),
    "40 × 10 × 100": ([10] * 40, 100, 60),
    "40 × 10 × 116": ([10] * 40, 116, 60),  # The cliff then fills almost as many axes as people.
    "40 × 10 × 512": ([10] * 40, 512, 40),
    "100 × 2 × 64": ([2] * 100, 64, 100),
    "200 × (1, 2 or 20) × 30": ([1] * 120 + [2] * 70 + [20] * 10, 30, 100),
    "300 × 5 × 128": ([5] * 300, 128, 40),
    "1000 × 2 × 5": ([2] * 1000, 5, 100),
    "1000 × 3 × 512": ([3] * 1000, 512, 20),
}
FEW_PEOPLE = {  # Many samples of few people: the floor's hardest case. People, samples, bits, draws.
    "20 × 100 × 2": (20, 100, 8, 200),
    "20 × 200 × 2": (20, 200, 9, 200),
}
TYPES = {  # Equally likely and well separated: types, people, samples, whether the noise is heavy-tailed.
    "1 type": (1, 100, 6, True),
    "4 types": (4, 100, 6, True),
    "32 types": (32, 100, 6, True),
    "128 types, 20 × 100": (128, 20, 100, False),
}
TYPE_DRAWS = 200


def spectra(features):
    """The book's spectra, and three that the extrapolation's family does not contain."""
    rank = np.arange(1, features + 1)
    return synthetic.spectra(features) | {
        "knee": 30 / (1 + (4 * rank / features) ** 6),
        "terraces": 100 / 10 ** np.floor(4 * (rank - 1) / features),
        "straight": 8 * (1 - rank / (features + 1)),
    }


def draw_population(design, shape, rng):
    """Samples, their people, and the information in them: for types, the most that there can be."""
    if design in DESIGNS:
        counts, features, _ = DESIGNS[design]
        ratios = spectra(features)[shape]
        return *synthetic.population(ratios, counts, rng=rng), synthetic.true_bits(ratios)
    if design in FEW_PEOPLE:
        people, samples, bits, _ = FEW_PEOPLE[design]
        return *synthetic.population([2.0**bits - 1] * 2, [samples] * people, rng=rng), bits
    types, people, samples, is_heavy = TYPES[shape]
    person = np.repeat(np.arange(people), samples)
    corners = rng.integers(types, size=(people, 1)) >> np.arange(8) & 1
    noise = rng.standard_t(3 if is_heavy else 1e6, (len(person), 8))
    return 200 * corners[person] + noise, person, np.log2(types)


def one_draw(design, shape, draw):
    rng = np.random.default_rng([zlib.crc32(f"{design} {shape}".encode()), draw])
    x, person, truth = draw_population(design, shape, rng)
    result = measure(x, person)
    low, high = result.interval
    return {
        "status": result.status,
        "truth": truth,
        "estimate": result.bits or calibrated_bits(x, person),
        "half_width": (high - low) / 2,
        "covered": low <= truth <= high,  # A rejected figure has no interval, and counts as a miss.
        "alarm": result.gaussian_fits is False,
        "passed": result.gaussian_fits is True,
        "shown": result.shown_bits,
        "shown_above": result.shown_bits > truth,
        "any_suspect": bool(result.suspect_rows),
        "any_alias": bool(result.identification.aliases),
    }


def one_cell(cell):
    design, shape, draws = cell
    with threadpool_limits(1):
        results = pd.DataFrame(one_draw(design, shape, draw) for draw in range(draws))
    status = results.pop("status").mode()[0]
    row = {"design": design, "spectrum": shape, "draws": draws, "status": status}
    return {**row, **results.mean(), "sd": results["estimate"].std()}


def cells(share=1):
    """The design, the spectrum and the number of draws of each cell."""
    listed = [
        *(
            (design, shape, draws)
            for design, (_, d, draws) in DESIGNS.items()
            for shape in spectra(d)
        ),
        *((design, "flat", draws) for design, (*_, draws) in FEW_PEOPLE.items()),
        *(("not Gaussian", shape, TYPE_DRAWS) for shape in TYPES),
    ]
    return [(design, shape, max(2, round(draws * share))) for design, shape, draws in listed]


def first_draw(cell):
    """The outcome of a cell's first draw, as text and plain numbers."""
    with threadpool_limits(1):
        status, *figures = one_draw(*cell[:2], draw=0).values()
    return [
        status,
        *(round(float(np.nan_to_num(figure, nan=-1, posinf=-1)), 4) for figure in figures),
    ]


def store(grid, first_draws):
    grid.to_csv(GRID, index=False)
    stamp = {", ".join(cell[:2]): row for cell, row in zip(cells(), first_draws)}
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in stamp.items()]
    STAMP.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    share = float(sys.argv[1]) if sys.argv[1:] else 1
    with ProcessPoolExecutor() as pool:
        table = pd.DataFrame(pool.map(one_cell, cells(share))).round(3)
        print(table.to_string(index=False))
        if share == 1:
            store(table, list(pool.map(first_draw, cells())))
