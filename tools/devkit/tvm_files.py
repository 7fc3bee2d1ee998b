"""TVM's tensor blobs and .params files, which a `precast-run` without libzip can still read."""

import io
import struct
from typing import Any

import numpy as np

from devkit.tensors import Array, Tensors

_TENSOR_MAGIC = 0xDD5E40F096B4A13F
_PARAMS_MAGIC = 0xF7E58D4F05049CB7
_HEADER = "<QQiiiBBH"
_CPU = 1
# DLPack's codes for NumPy's kinds.
_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}


def encode_tensor(array: Array) -> bytes:
    element = _CODES[array.dtype.kind], 8 * array.itemsize, 1
    header = struct.pack(_HEADER, _TENSOR_MAGIC, 0, _CPU, 0, array.ndim, *element)
    return header + struct.pack(f"<{array.ndim + 1}q", *array.shape, array.nbytes) + array.tobytes()


def encode_params(tensors: Tensors) -> bytes:
    count = struct.pack("<Q", len(tensors))
    names = b"".join(struct.pack("<Q", len(name)) + name for name in map(str.encode, tensors))
    blobs = b"".join(map(encode_tensor, tensors.values()))
    return struct.pack("<QQ", _PARAMS_MAGIC, 0) + count + names + count + blobs


def decode_params(contents: bytes) -> Tensors:
    file = io.BytesIO(contents)

    def read(layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, file.read(struct.calcsize(layout)))

    def read_tensor() -> Array:
        *_, rank, code, bits, _ = read(_HEADER)
        *shape, size = read(f"<{rank + 1}q")
        (kind,) = (kind for kind, known in _CODES.items() if known == code)
        return np.frombuffer(file.read(size), f"{kind}{bits // 8}").reshape(shape)

    *_, count = read("<3Q")
    names = [file.read(*read("<Q")).decode() for _ in range(count)]
    read("<Q")
    return {name: read_tensor() for name in names}
