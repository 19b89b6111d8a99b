"""Rows read block by block, so that the data need not fit in memory."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, starmap
from typing import Any

import numpy as np

from bioinfo.core._checks import as_matrix
from bioinfo.core._messages import with_progress
from bioinfo.core._types import Floats, Ints
from bioinfo.core.samples import Samples

BLOCK = 2**21  # Numbers read at a time: enough for BLAS to run at full speed.
SMALL = 1 / 8  # Sums, unlike products, go fastest on blocks that fit in the processor's cache.

Step = Callable[[Floats, Ints], Floats]


@dataclass(frozen=True)
class Rows:
    """Some rows of an array, a memory map or an HDF5 data set, and steps to apply as they are read."""

    source: Any
    numbers: Ints
    """Which rows of the source, in rising order."""
    width: int
    """The number of values in each row, after the steps."""
    names: tuple[str, ...] | None = None
    """The columns' names, if the source has them."""
    steps: tuple[Step, ...] = ()
    """Each takes a block and its row numbers, and returns a new block."""

    @classmethod
    def of(cls, x: Any) -> "Rows":
        """All rows of `x`. An array is left where it is. Whoever reads it must check for NaN."""
        if isinstance(x, Samples):
            return replace(cls.of(x.x), names=x.columns or None)
        is_numeric = hasattr(x, "dtype") and x.dtype.kind in "biuf" and not np.ma.isMaskedArray(x)
        if is_numeric and len(x.shape) > 1 and 0 not in x.shape:
            return cls(x, np.arange(len(x)), math.prod(x.shape[1:]))
        matrix = as_matrix(x, finite=False)
        shape = np.shape(x) if np.ndim(x) > 2 else matrix.values.shape
        return replace(cls.of(matrix.values.reshape(shape)), names=matrix.names)

    def __len__(self) -> int:
        return len(self.numbers)

    def take(self, which: Any) -> "Rows":
        """The rows at these rising places, or where this mask is true."""
        return replace(self, numbers=self.numbers[which])

    def then(self, step: Step, width: int | None = None) -> "Rows":
        """The same rows after one more step. One that changes the columns gives their `width`."""
        changed = self if width is None else replace(self, width=width, names=None)
        return replace(changed, steps=(*self.steps, step))

    def blocks(self, size: float = 1) -> Iterator[tuple[slice, Floats]]:
        """Each block's place among these rows, and its values, which must not be written to.

        `size` is a factor on the usual size of a block.
        """
        length = math.ceil(size * BLOCK / max(self.width, math.prod(self.source.shape[1:])))
        edges = np.flatnonzero(np.diff(self.numbers // length, prepend=-1, append=-1))
        for place in with_progress([*starmap(slice, pairwise(edges))], "Passing over the rows"):
            yield place, self._read_block(self.numbers[place])

    def read(self) -> Floats:
        """All of these rows at once."""
        return np.vstack([block for _, block in self.blocks()])

    def read_at(self, places: Ints) -> Floats:
        """The rows at these places, in the order given."""
        rising, back = np.unique(places, return_inverse=True)
        return self.take(rising).read()[back]

    def _read_block(self, numbers: Ints) -> Floats:
        # One slice and then a choice in memory is much faster than asking HDF5 for single rows.
        block = np.asarray(self.source[numbers[0] : numbers[-1] + 1])
        if len(block) > len(numbers):
            block = block[numbers - numbers[0]]
        block = np.asarray(block, float, order="C").reshape(len(block), -1)
        for step in self.steps:
            block = step(block, numbers)
        return block
