"""Writes the items of any iterable as a folder of samples, one at a time."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from precast._errors import Error
from precast._ports import to_numpy

# An input as `precast inspect` describes it.
_Input: TypeAlias = Mapping[str, Any]
_Sample: TypeAlias = dict[str, NDArray[Any]]


def save(items: Iterable[Any], inputs: Sequence[_Input], folder: Path) -> Path:
    folder.mkdir()
    needed = [port for port in inputs if "fixed" not in port]
    if isinstance(items, Mapping) or hasattr(items, "shape"):
        items = [items]
    count = 0
    for sample in _rebatch((_name(item, needed) for item in items), needed):
        # numpy.savez would take an input called "file" for its own argument.
        with zipfile.ZipFile(folder / f"{count:09}.npz", "w") as archive:
            for name, array in sample.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
        count += 1
    if count == 0:
        raise Error("there are no samples, or too few to fill the model's batch")
    return folder


def _name(item: Any, inputs: Sequence[_Input]) -> _Sample:
    """What the model does not take, such as a label, is left out."""
    names = [port["name"] for port in inputs]
    if isinstance(item, tuple | list) and item and isinstance(item[0], Mapping):
        item = item[0]
    if not isinstance(item, Mapping):
        item = dict(zip(names, item if isinstance(item, tuple | list) else [item], strict=False))
    if missing := [name for name in names if name not in item]:
        raise Error(f'a sample has nothing for input "{missing[0]}"; the inputs are {names}')
    sample = {name: to_numpy(item[name]) for name in names}
    for name, array in sample.items():
        if array.dtype.kind not in "biuf":
            raise Error(
                f'a sample has {type(item[name]).__name__} for input "{name}", and not numbers'
            )
    return sample


def _rebatch(samples: Iterable[_Sample], inputs: Sequence[_Input]) -> Iterator[_Sample]:
    """A loader's batches need not be the model's. Rows left over in the end are dropped."""
    ranks = [len(port.get("shape", ())) for port in inputs]
    leading = [port["shape"][0] if rank else None for port, rank in zip(inputs, ranks, strict=True)]
    batch = leading[0] if leading and all(each == leading[0] for each in leading) else None
    spare: _Sample = {}
    for sample in samples:
        arrays = list(sample.values())
        extra_axes = {array.ndim - rank for array, rank in zip(arrays, ranks, strict=True)}
        counts = {array.shape[:1] for array in arrays}
        if len(counts) == 1 and extra_axes == {1}:
            yield from (
                {name: x[row] for name, x in sample.items()} for row in range(len(arrays[0]))
            )
        elif len(counts) == 1 and extra_axes == {0} and batch is not None:
            least, most = (batch, batch) if isinstance(batch, int) else (batch["min"], batch["max"])
            if spare and all(spare[name].shape[1:] == x.shape[1:] for name, x in sample.items()):
                sample = {name: np.concatenate([spare[name], x]) for name, x in sample.items()}
            while len(next(iter(sample.values()))) >= max(least, 1):
                yield {name: x[:most] for name, x in sample.items()}
                sample = {name: x[max(most, 1) :] for name, x in sample.items()}
            spare = sample
        else:
            yield sample
