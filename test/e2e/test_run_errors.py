"""A program or input that cannot be used gives one message and status 1, and keeps the output."""

import io
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from checks import assert_refused, assert_same_bits
from devkit import binaries, tensors
from graphs import graph_of

PROGRAM, WEIGHTS, INPUTS = Path("model.precast"), Path("model.weights"), Path("inputs.npz")
SHAPE = (1, 3, 11, 13)
PIXELS = np.ones(SHAPE, np.float32)


def remove(path):
    path.unlink()


def empty(path):
    path.write_bytes(b"")


def cut_in_half(path):
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])


def cut_last_byte(path):
    path.write_bytes(path.read_bytes()[:-1])


def replace_with_text(path):
    path.write_text("This is some other kind of file.\n" * 200)


def flip_one_bit(path):
    contents = bytearray(path.read_bytes())
    contents[len(contents) * 3 // 4] ^= 1
    path.write_bytes(contents)


DAMAGE = [remove, empty, cut_in_half, cut_last_byte, replace_with_text, flip_one_bit]


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two folders, with programs that differ only in the values of their weights."""
    folders = [tmp_path_factory.mktemp("twin") for _ in range(2)]
    for seed, folder in enumerate(folders):
        g = graph_of(lambda g: g.conv(g.input(*SHAPE, name="pixels"), 256), seed=seed)
        binaries.compile_model(g.save(folder / "model.onnx"), folder / PROGRAM)
    return folders


@pytest.fixture(autouse=True)
def _working_files(_work_in_a_scratch_directory, twins):
    shutil.copytree(twins[0], ".", dirs_exist_ok=True)
    tensors.save(INPUTS, {"pixels": PIXELS})
    Path("outputs.npz").write_text("earlier results")


def assert_run_refused(*flags, mentions):
    command = [binaries.PRECAST_RUN, PROGRAM, "--inputs", INPUTS, "--outputs", "outputs.npz"]
    assert_refused(*command, *flags, mentions=mentions)


def test_the_undamaged_files_run():
    (result,) = binaries.run(PROGRAM, tensors.load(INPUTS)).values()
    assert result.shape == (1, 256, 9, 11)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("file", [PROGRAM, WEIGHTS, INPUTS], ids=str)
def test_damaged_file(file, damage):
    damage(file)
    assert_run_refused(mentions=[file])


@pytest.mark.parametrize("damage", DAMAGE)
def test_inspect_of_a_damaged_program(damage):
    damage(PROGRAM)
    assert_refused(binaries.PRECAST, "inspect", PROGRAM, "--json", mentions=[PROGRAM])


def test_model_in_place_of_a_program():
    assert_refused(binaries.PRECAST_RUN, "model.onnx", mentions=["model.onnx"])


def test_weights_of_another_program(twins):
    assert (twins[1] / WEIGHTS).stat().st_size == WEIGHTS.stat().st_size
    shutil.copy(twins[1] / WEIGHTS, WEIGHTS)
    assert_run_refused(mentions=[WEIGHTS])


def test_input_of_the_wrong_name():
    tensors.save(INPUTS, {"picture": PIXELS})
    assert_run_refused(mentions=["pixels", "picture"])


def test_input_that_the_model_does_not_take():
    tensors.save(INPUTS, {"pixels": PIXELS, "surplus": PIXELS})
    assert_run_refused(mentions=["surplus"])


@pytest.mark.parametrize(
    "shape", [(1, 3, 11, 17), (1, 11, 13, 3), (3, 11, 13), (2, *SHAPE)], ids=str
)
def test_input_of_the_wrong_shape(shape):
    tensors.save(INPUTS, {"pixels": np.ones(shape, np.float32)})
    assert_run_refused(mentions=["pixels", *shape, *SHAPE])


@pytest.mark.parametrize("dtype", ["complex64", "int32", "uint8", "U1"])
def test_input_of_the_wrong_type(dtype):
    tensors.save(INPUTS, {"pixels": PIXELS.astype(dtype)})
    assert_run_refused(mentions=["pixels"])


def test_big_endian_input_is_converted():
    expected = binaries.run(PROGRAM, {"pixels": PIXELS})
    assert_same_bits(binaries.run(PROGRAM, {"pixels": PIXELS.astype(">f4")}), expected)


def test_stacked_input_without_the_extra_axis():
    assert_run_refused("--stacked", mentions=["pixels"])


def test_stacked_inputs_of_different_lengths():
    g = graph_of(lambda g: g.op("Add", g.input(4, name="left"), g.input(4, name="right")))
    binaries.compile_model(g.save(), PROGRAM)
    tensors.save(INPUTS, {"left": np.ones((3, 4), "f"), "right": np.ones((5, 4), "f")})
    assert_run_refused("--stacked", mentions=[3, 5])


@pytest.mark.parametrize("count", [2**30 + 1, 2**62 + 1])
def test_input_whose_size_wraps_to_that_of_its_data(count):
    """At four bytes an element, these counts come to one sample in 32 and in 64 bits."""
    array = io.BytesIO()
    header = {"descr": "<f4", "fortran_order": False, "shape": (count, *SHAPE)}
    np.lib.format.write_array_header_1_0(array, header)
    with zipfile.ZipFile(INPUTS, "w") as archive:
        archive.writestr("pixels.npy", array.getvalue() + PIXELS.tobytes())
    assert_run_refused("--stacked", mentions=["pixels"])


def test_output_folder_that_does_not_exist():
    command = [binaries.PRECAST_RUN, PROGRAM, "--inputs", INPUTS, "--outputs", "absent/out.npz"]
    assert_refused(*command, mentions=["absent/out.npz"])


def test_a_mistyped_name_gets_a_suggestion():
    assert_run_refused("--method", "foward", mentions=["did you mean forward?"])
    tensors.save(INPUTS, {"Pixel": PIXELS})
    assert_run_refused(mentions=["did you mean pixels?"])
