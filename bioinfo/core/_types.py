"""Names for the types that signatures use most."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Array = NDArray[Any]
Interval = tuple[float, float]
AnyPath = str | os.PathLike[str]
Seed = int | np.random.Generator
