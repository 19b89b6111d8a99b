"""Loading a table, a file of arrays or a folder, before any column has been given its role."""

import json
import re
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from numpy.lib.format import open_memmap
from numpy.lib.npyio import NpzFile
from scipy.io.matlab import MatReadError, loadmat

from bioinfo.core._checks import refuse_huge
from bioinfo.core._messages import listed, optional
from bioinfo.core._types import AnyPath
from bioinfo.core.samples import Samples
from bioinfo.files._cells import Table, table_of
from bioinfo.files._join import join, names_rows
from bioinfo.files._names import is_headed, is_position, matching_columns, names_labels
from bioinfo.files._tables import decoding, ending, existing, read_table
from bioinfo.files.images import SUFFIXES, files_in, labels_in, read_image, stacked

ARRAYS = ".npy", ".npz", ".h5", ".hdf5", ".mat"
SUBFOLDERS = "subfolders"  # What a folder's sessions are called, in place of a column's name.
FEATURES = re.compile("x|data|dataset|features?|embeddings?|images?|samples|codes?")
MASK = re.compile(r".*(mask|valid|occlusion)(s|ed|ity)?\d*")
ROLES = "person", "session", "group"
AS_ASKED, GROUPS = "as asked", "it names the groups"
# What the readers of arrays raise for a damaged file.
DAMAGE = ValueError, OSError, EOFError, TypeError, IndexError, BadZipFile, zlib.error, MatReadError


@dataclass(frozen=True)
class Choices:
    """The arguments of `read_samples`."""

    person: Any = None
    session: Any = None
    labels: AnyPath | None = None
    ignore: Sequence[str | int] = ()
    keep: Sequence[str | int] = ()
    mask: int | None = None
    features: str | None = None
    need_person: bool = True
    group: Any = None

    def ignores(self, name: str) -> bool:
        """Whether an array, or a column of labels, is to be left out. A position names neither."""
        return any(matching_columns([name], each) for each in self.ignore if not is_position(each))


class Source(NamedTuple):
    """What every loader returns."""

    data: Samples
    """Whatever the layout itself says. If `x` is None, the features are among the columns."""
    table: Table
    """The columns, or the arrays that have one value for each sample."""

    @property
    def names(self) -> list[str]:
        """Everything that a caller might name."""
        return [*self.data.columns, *self.table.names, *self.data.left_out]


def load(source: Any, choices: Choices, first: Samples | None = None) -> Source:
    """Load a DataFrame, or whatever is at a path. A second set's faces lie where the `first`'s do."""
    if isinstance(source, pd.DataFrame):
        return Source(Samples(None, None), table_of(source, "The table"))
    path = existing(source)
    if path.is_dir():
        return _from_folder(path, choices, first)
    if path.suffix.lower() in ARRAYS:
        return _from_arrays(path, choices)
    table = read_table(path)
    return Source(Samples(None, None, rows=table.cells.index.to_numpy(), notes=table.notes), table)


def load_labels(path: Path) -> Table:
    """A file of labels: a list, a table, or a map from each sample's name."""
    if path.suffix.lower() in ARRAYS:
        arrays = _open_arrays(path)
        return _table_of_lists(arrays, max(map(np.size, arrays.values()), default=0), path)
    if ending(path) == ".json":
        with decoding(path):
            labels = pd.Series(json.loads(path.read_bytes()), dtype=object, name="label")
        if labels.map(lambda label: isinstance(label, dict | list)).any():
            raise ValueError(f"{path} must be a list of labels, or map each sample's name to one.")
        return table_of(labels.to_frame(), path)
    # A label may hold spaces. They separate columns only if those are headed, numbers or keyed.
    table = read_table(path, spaces=False)
    with suppress(ValueError):
        if len(table.names) == 1 and len((spaced := read_table(path)).names) > 1:
            are_numbers = all(column.is_numeric for column in spaced.columns)
            is_keyed = names_rows(spaced.cells[0]) and not names_rows(spaced.cells.iloc[:, -1])
            if are_numbers or is_keyed or any(map(names_labels, spaced.names)):
                return spaced
    return table


def masked(x: Any, masks: dict[str, Any], choices: Choices, where: Any) -> Any:
    """A code with NaN wherever its mask hides a digit."""
    for name, mask in masks.items():
        if choices.mask is None or mask.size != x.size:
            advice = "If 0 in it hides a digit, give --mask 0. If 1 does, give --mask 1."
            advice = advice if mask.size == x.size else "It needs the code's shape."
            raise ValueError(
                f"{where}: {name!r} looks like a mask. {advice} To do without it, give --ignore {name}."
            )
        is_hidden = np.asarray(mask, bool).reshape(x.shape) == bool(choices.mask)
        x = np.where(is_hidden, np.float32(np.nan), x)
    return x


def _from_folder(path: Path, choices: Choices, first: Samples | None) -> Source:
    images, vectors = files_in(path, SUFFIXES), files_in(path, [".npy"])
    names, others = max(images, vectors, key=lambda found: len(found[0]))
    if not names:
        raise ValueError(f"{path} has no images or npy files. Give each person a subfolder.")
    is_images = names is images[0]
    if is_images and (choices.features == "network" or (first and first.places)):
        data = _seen_by_network(path, names, first)
    else:
        x = stacked(path, names, read_image if is_images else _load_vector)
        data = Samples(x, None, columns=_positions(x), rows=names)
    person, session = labels_in(data.rows)
    left_out = dict.fromkeys(others, "not an image" if is_images else "not an npy file")
    data = replace(data, person=person, left_out=left_out | data.left_out)
    if choices.ignores(SUBFOLDERS):
        data.left_out[SUBFOLDERS] = AS_ASKED
    elif session is not None:
        data = replace(data, session=session, session_column=SUBFOLDERS)
    return Source(data, Table(path, ["file"], pd.DataFrame(data.rows)))


def _seen_by_network(root: Path, names: Sequence[str], first: Samples | None) -> Samples:
    """The photographs that show a face, or else the copies of those that did in the `first` set."""
    from bioinfo.files.network import network_features  # It loads what downloading needs.

    if places := first and first.places:
        if not (found := join({"file": first.rows}, {"file": names}, root)):
            raise ValueError(f"The files in {root} must be named as in the first set.")
        names = [names[place] for place in found.places]
    data = network_features([root / name for name in names], places=places or ())
    notes = (f"{root.name} was read with each face in its place in the first set.",)
    rows = tuple(names[row] for row in data.rows)
    return replace(data, rows=rows, notes=notes if places else data.notes)


def _load_vector(path: Path) -> Any:
    array = np.array(_open_arrays(path)["x"].squeeze(), ndmin=1)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{path} must hold numbers, not {array.dtype}.")
    return array


def _from_arrays(path: Path, choices: Choices) -> Source:
    arrays = _open_arrays(path)
    usable = {name: array for name, array in arrays.items() if not choices.ignores(name)}
    name, masks = _features_and_masks(usable, path)
    x = masked(arrays.pop(name), {mask: arrays.pop(mask) for mask in masks}, choices, path)
    # MATLAB's users often give each sample a column, and then only that length fits the labels.
    shapes = {array.shape for array in usable.values()}
    if ending(path) == ".mat" and x.shape[:1] not in shapes and x.shape[-1:] in shapes:
        x = np.moveaxis(x, -1, 0)

    table = _table_of_lists(arrays, len(x), path)
    others = [name for name in arrays if name not in table.names]
    left_out = {name: "another array" if name in usable else AS_ASKED for name in others}
    data = Samples(x, None, columns=_positions(x), left_out=left_out)
    return Source(replace(data, features="values" if masks else None), table)


def _features_and_masks(arrays: dict[str, Any], path: Path) -> tuple[str, list[str]]:
    """The name of the features, and of each array that is headed as a mask or is their binary twin."""
    numeric = [name for name, array in arrays.items() if array.ndim and array.dtype.kind in "biuf"]
    wide = [name for name in numeric if np.prod(arrays[name].shape[1:]) > 1] or numeric
    found = [name for name in wide if not is_headed(MASK, name)]
    found = [name for name in found if is_headed(FEATURES, name)] or found
    if len(found) != 1:
        raise ValueError(
            f"{path}: which array holds the features? It could be {listed(found) or 'none of them'}. "
            "Name it x, or leave the others out with --ignore."
        )
    x = arrays[found[0]]
    twins = [n for n in wide if n not in found and arrays[n].shape == x.shape and x.ndim > 1]
    binary = [name for name in twins if np.isin(arrays[name][:2], (0, 1)).all()]
    return found[0], [name for name in wide if name in binary or is_headed(MASK, name)]


def _positions(x: Any) -> tuple[str, ...]:
    return tuple(map(str, range(x.shape[1]))) if x.ndim == 2 else ()


def _table_of_lists(arrays: dict[str, Any], rows: int, path: Path) -> Table:
    lists = {n: np.ravel(a) for n, a in arrays.items() if a.shape in ((rows,), (rows, 1))}
    table = table_of(pd.DataFrame(lists, range(rows)), path)
    return replace(table, names=list(lists), cells=table.cells.iloc[:, :-1])


def _open_arrays(path: Path) -> dict[str, Any]:
    """Every array in a file by name, left on disk where that is possible. Nothing is unpickled."""
    arrays: dict[str, Any] = {}
    try:
        if ending(path) == ".npy":
            return {"x": open_memmap(path, "r")}
        if ending(path) == ".npz":
            with NpzFile(path.open("rb"), own_fid=True) as archive:
                return dict(archive)
        if ending(path) == ".mat":
            arrays = _matlab_arrays(path)
        else:
            optional("h5py", "hdf5").File(path).visititems(arrays.__setitem__)
    except DAMAGE as error:
        advice = " Python objects are never loaded, for safety: save labels with .astype(str)."
        advice *= "object" in str(error).lower()
        raise ValueError(f"Cannot read {path} as a {path.suffix} file: {error}.{advice}") from None
    return {name: array for name, array in arrays.items() if getattr(array, "shape", None)}


def _matlab_arrays(path: Path) -> dict[str, Any]:
    try:
        content = loadmat(path, simplify_cells=True)
    except NotImplementedError:  # Version 7.3 is HDF5.
        with optional("h5py", "hdf5").File(path) as file:
            content = _matlab_value(file)
    arrays = pd.json_normalize(content, sep="/").iloc[0].to_dict()  # A struct's fields too.
    for name, value in arrays.items():
        if hasattr(value, "toarray"):
            refuse_huge(value.shape, rank=np.inf)
            arrays[name] = value.toarray()
    return arrays


def _matlab_value(node: Any) -> Any:
    """A struct, text, cells or numbers of version 7.3, whose axes are stored in reverse."""
    if hasattr(node, "items"):
        return {name: _matlab_value(child) for name, child in node.items() if name[0] != "#"}
    array = node[()].T
    if node.attrs.get("MATLAB_class") == b"char":
        return np.squeeze(["".join(map(chr, row)) for row in np.atleast_2d(array)])
    if array.dtype.kind == "O":
        return np.array([_matlab_value(node.file[cell]) for cell in array.ravel()])
    return np.squeeze(array)
