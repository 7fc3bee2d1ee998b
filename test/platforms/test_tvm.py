"""TVM's files, against TVM's own package."""

import ctypes
import subprocess

import numpy as np
import pytest

from devkit import binaries, checkout

tvm = pytest.importorskip("tvm", reason="`tools/dev test-platforms` installs apache-tvm")

ALLOCATOR_BYTES = 1 << 16
PLATFORM_WORDS = 6


def rewrite(file: bytes) -> bytes:
    """Loads a .params file through the shared library, and saves it again."""
    library = ctypes.CDLL(checkout.BUILD / "lib" / "libprecast.so")
    size_t, pointer = ctypes.c_size_t, ctypes.c_void_p
    library.precast_params_name.restype = library.precast_params_tensor.restype = pointer
    platform = (size_t * PLATFORM_WORDS)(PLATFORM_WORDS * ctypes.sizeof(size_t))
    memory = ctypes.create_string_buffer(ALLOCATOR_BYTES)
    assert not library.precast_platform_use_pages(
        platform, memory, size_t(ALLOCATOR_BYTES), size_t(64), None
    )
    params, size = pointer(), size_t()
    assert not library.precast_params_load(
        platform, file, size_t(len(file)), ctypes.byref(params), ctypes.byref(size), None
    )
    assert size.value == len(file)
    count = library.precast_params_count(params)
    names, tensors = (
        (pointer * count)(*(get(params, size_t(index)) for index in range(count)))
        for get in (library.precast_params_name, library.precast_params_tensor)
    )
    saved = ctypes.create_string_buffer(len(file))
    assert not library.precast_params_save(
        size_t(count), names, tensors, saved, size, ctypes.byref(size), None
    )
    return saved.raw[: size.value]


def test_whole_byte_types_keep_their_bytes():
    random = np.random.default_rng(0)
    arrays = {
        f"{name} {shape}": tvm.runtime.tensor(random.uniform(0, 100, shape).astype(name))
        for name in ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
        for shape in [(5,), (2, 0), (2, 3, 4)]
    }
    file = bytes(tvm.runtime.save_param_dict(arrays))
    assert rewrite(file) == file


@pytest.mark.parametrize(("name", "mask"), [("int4", 15), ("uint4", 15), ("uint1", 1)])
def test_narrow_types_take_a_byte_each(name, mask):
    # TVM cannot fill such a tensor from NumPy, so its bytes are arbitrary.
    file = bytes(tvm.runtime.save_param_dict({"a": tvm.runtime.empty((5,), name)}))
    assert rewrite(file) == file[:-5] + bytes(byte & mask for byte in file[-5:])


def test_precast_run(square_program, tmp_path):
    x = np.arange(6, dtype=np.float32).reshape(2, 3)
    inputs, outputs = tmp_path / "in.params", tmp_path / "out.params"
    tvm.runtime.save_param_dict_to_file({"x": tvm.runtime.tensor(x)}, str(inputs))
    command = [binaries.PRECAST_RUN, square_program, "--inputs", inputs, "--outputs", outputs]
    subprocess.run(command, check=True)
    y = tvm.runtime.load_param_dict_from_file(str(outputs))["y"].numpy()
    np.testing.assert_array_equal(y, x * x + [1, 2, 3])
