"""A method's inputs and outputs, and what it takes to make a value suit one."""

import operator
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from precast._errors import Error


@dataclass(frozen=True)
class Port:
    name: str
    # As NumPy spells it for a tensor, and else "int", "float" or "bool".
    type: str
    # An extent that varies is the range of its values. A scalar has None.
    shape: tuple[int | range, ...] | None
    # The model was exported for one value of this scalar, so it may be left out.
    is_fixed: bool = False
    # Its integers stand for real values, by the scale and the zero point that `inspect` gives.
    is_quantized: bool = False


def find_key(name: str, given: Collection[str]) -> str:
    """What an input is called among `given`, since torch.export puts names in lower case."""
    if name in given:
        return name
    return next((key for key in given if key.lower() == name), name)


def to_numpy(value: Any) -> NDArray[Any]:
    if hasattr(value, "detach"):
        value = value.detach().cpu().resolve_neg()
        if str(value.dtype) == "torch.bfloat16":
            value = value.float()
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return np.from_dlpack(value)
    return np.asarray(value)


def conform(port: Port, value: Any) -> Any:
    """A copy of `value` with the port's type, and with no gaps."""
    try:
        return _to_scalar(port, value) if port.shape is None else _to_tensor(port, to_numpy(value))
    except (TypeError, ValueError, OverflowError) as error:
        raise Error(f'input "{port.name}" must be {port.type}: {error}') from None


def _to_scalar(port: Port, value: Any) -> int | float | bool:
    if port.type == "int":
        return int(np.int64(operator.index(value)))
    number = to_numpy(value)
    if number.ndim != 0 or number.dtype.kind not in ("b" if port.type == "bool" else "iuf"):
        raise TypeError(f"found {type(value).__name__}")
    return bool(number) if port.type == "bool" else float(number)


def _to_tensor(port: Port, array: NDArray[Any]) -> NDArray[Any]:
    wanted = np.dtype(np.float32 if port.type == "bfloat16" else port.type)
    # Integers for floats are usually pixels that were never normalized, and floats for a
    # quantized input were never quantized.
    is_float = array.dtype.kind == "f" or array.dtype.name == "bfloat16"
    if port.is_quantized if is_float else (wanted.kind == "f" or array.dtype.kind not in "biu"):
        raise TypeError(f"found {array.dtype}")
    with np.errstate(all="ignore"):
        rounded = _round_to_bfloat16(array) if port.type == "bfloat16" else array
        result = np.array(rounded, wanted, order="C")
    fits = np.isfinite(result) == np.isfinite(array) if wanted.kind == "f" else result == array
    if not np.all(fits):
        raise ValueError(f"some of these {array.dtype} values do not fit")
    # NumPy holds a bfloat16 as its bits, which are the high half of a float32's.
    return np.array(result.view(np.uint32) >> 16, np.uint16) if port.type == "bfloat16" else result


def _round_to_bfloat16(floats: NDArray[Any]) -> NDArray[Any]:
    """To 8 significant bits, half to even. By way of float32 it would round twice."""
    wide = np.asarray(floats, np.float64)
    step = np.ldexp(1.0, np.maximum(np.frexp(wide)[1], -125) - 8)
    return np.asarray(np.rint(wide / step) * step)
