"""Writes the items of any iterable as a folder of samples, one at a time."""

import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from precast._errors import CompileWarning, Error
from precast._ports import find_key, to_numpy

# An input as `precast inspect` describes it.
_Input: TypeAlias = Mapping[str, Any]
_Sample: TypeAlias = dict[str, NDArray[Any]]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder. An error about a sample in it gives its number, and not its path."""
    with tempfile.TemporaryDirectory(prefix="precast-") as name:
        try:
            yield Path(name)
        except Error as error:
            error.args = (re.sub(rf"{re.escape(name)}/\w+/0*(\d+)\.npz", r"sample \1", str(error)),)
            raise


def save(items: Iterable[Any], inputs: Sequence[_Input], folder: Path) -> Path:
    folder.mkdir()
    needed = [port for port in inputs if "fixed" not in port]
    if isinstance(items, Mapping) or hasattr(items, "shape"):
        items = [items]
    count = 0
    for sample in _rebatch((_name(item, inputs) for item in items), needed):
        # numpy.savez would take an input called "file" for its own argument.
        with zipfile.ZipFile(folder / f"{count:09}.npz", "w") as archive:
            for name, array in sample.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
        count += 1
    if count == 0:
        raise Error("there are no samples, or too few to fill the model's batch")
    return folder


def _flatten(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, Any]]:
    """Each leaf, under the name that torch.export gives it. A list of numbers is one."""
    if isinstance(value, tuple | list) and (not path or any(hasattr(x, "shape") for x in value)):
        value = dict(enumerate(value))
    if isinstance(value, Mapping):
        for key, each in value.items():
            yield from _flatten(each, (*path, str(key)))
    elif value is not None:
        yield "_".join(path), value


def _name_by_position(values: list[Any], inputs: Sequence[_Input]) -> dict[str, Any]:
    """The value of a fixed input may be there or not."""
    named = {}
    for port in inputs:
        if values and ("fixed" not in port or isinstance(values[0], int | float)):
            named[port["name"]] = values.pop(0)
    return named


def _name(item: Any, inputs: Sequence[_Input]) -> _Sample:
    """What the model does not take, such as a label, is left out."""
    names = [port["name"] for port in inputs if "fixed" not in port]
    if isinstance(item, tuple | list) and item and isinstance(item[0], Mapping):
        item = item[0]
    given = dict(_flatten(item))
    if not isinstance(item, Mapping):
        given = _name_by_position(list(given.values()), inputs)
    if missing := [name for name in names if find_key(name, given) not in given]:
        raise Error(f'a sample has nothing for input "{missing[0]}"; the inputs are {names}')
    item = {name: given[find_key(name, given)] for name in names}
    sample = {name: to_numpy(value) for name, value in item.items()}
    for name, array in sample.items():
        if array.dtype.kind not in "biuf":
            raise Error(
                f'a sample has {type(item[name]).__name__} for input "{name}", and not numbers'
            )
    return sample


def _choose_batch(extent: int | Mapping[str, Any], rows: int) -> int:
    """The greatest batch that the model takes and so many rows fill, or 0."""
    if isinstance(extent, int):
        return extent if rows >= extent else 0
    choices = extent.get("values") or [min(max(rows, extent["min"]), extent["max"])]
    return int(max((each for each in choices if each <= rows), default=0))


def _rebatch(samples: Iterable[_Sample], inputs: Sequence[_Input]) -> Iterator[_Sample]:
    """A loader's batches need not be the model's. Rows of one shape are joined to fill them."""
    ranks = [len(port.get("shape", ())) for port in inputs]
    leading = [port["shape"][0] if rank else None for port, rank in zip(inputs, ranks, strict=True)]
    batch = leading[0] if leading and all(each == leading[0] for each in leading) else None
    spare: dict[tuple[tuple[int, ...], ...], _Sample] = {}
    seen = set()
    for sample in samples:
        arrays = list(sample.values())
        extra_axes = {array.ndim - rank for array, rank in zip(arrays, ranks, strict=True)}
        counts = {array.shape[:1] for array in arrays}
        if batch is not None and extra_axes == {-1}:
            sample = {name: x[None] for name, x in sample.items()}
            extra_axes, counts = {0}, {(1,)}
        if len(counts) == 1 and extra_axes == {1}:
            yield from (
                {name: x[row] for name, x in sample.items()} for row in range(len(arrays[0]))
            )
        elif len(counts) == 1 and extra_axes == {0} and batch is not None:
            shapes = tuple(x.shape[1:] for x in sample.values())
            seen.add(shapes)
            if earlier := spare.pop(shapes, None):
                sample = {name: np.concatenate([earlier[name], x]) for name, x in sample.items()}
            while rows := _choose_batch(batch, _count_rows(sample)):
                yield {name: x[:rows] for name, x in sample.items()}
                sample = {name: x[rows:] for name, x in sample.items()}
            if _count_rows(sample):
                spare[shapes] = {name: x.copy() for name, x in sample.items()}
        else:
            yield sample
    # A loader of one shape may well end with part of a batch.
    if spare and len(seen) > 1:
        rows = sum(map(_count_rows, spare.values()))
        message = f"{rows} rows were left out, as too few share their shapes to fill a batch"
        warnings.warn(message, CompileWarning, stacklevel=2)


def _count_rows(sample: _Sample) -> int:
    return len(next(iter(sample.values())))
