"""What was made with a release, or written against it, still works."""

import ctypes
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import interfaces
from devkit import binaries, checkout, tensors

VERSIONS = sorted(Path(__file__).parent.glob("v[0-9]*"))
SCHEMAS = checkout.ROOT / "runtime" / "schema"
# Against ONNX Runtime in float.
MIN_SQNR_DB = {
    "portable": 110,
    "cpu": 110,
    "stateful": 110,
    "ranges": 110,
    "quantized": 30,
    "qnn": 30,
}

each_version = pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)


def assert_gives_its_results(program, version, kind):
    inputs = tensors.load(version / f"{kind}.inputs.npz")
    actual = binaries.run(program, inputs, "--stacked", "--qnn-driver", "sim", "--threads", 2)
    expected = tensors.load(version / f"{kind}.expected.npz")
    assert actual.keys() == expected.keys()
    for name, wanted in expected.items():
        assert tensors.sqnr_db(wanted, actual[name]) > MIN_SQNR_DB[kind]
    return actual


@each_version
@pytest.mark.parametrize("kind", MIN_SQNR_DB)
def test_program_runs(version, kind):
    program = version / f"{kind}.precast"
    assert_gives_its_results(program, version, kind)
    assert binaries.inspect(program)["format_version"] == int(version.name[1:])


@each_version
def test_encodings_give_the_same_results(version, tmp_path):
    flags = ["--encodings", version / "encodings.json"]
    program = binaries.compile_model(version / "cnn.onnx", tmp_path / "new.precast", *flags)
    np.testing.assert_equal(
        *(
            assert_gives_its_results(each, version, "quantized")
            for each in (program, version / "quantized.precast")
        )
    )


def test_the_format_that_is_written_is_frozen(tmp_path):
    program = binaries.compile_model(VERSIONS[0] / "cnn.onnx", tmp_path / "new.precast")
    assert f"v{binaries.inspect(program)['format_version']}" in [each.name for each in VERSIONS]


def conforms(schema, frozen):
    return subprocess.run(["flatc", "--conform", frozen, schema]).returncode == 0


@each_version
@pytest.mark.parametrize("name", ["program.fbs", "cpu.fbs", "qnn.fbs"])
def test_schema_conforms(version, name):
    assert conforms(SCHEMAS / name, version / name)


def test_a_field_that_changed_would_not_conform(tmp_path):
    changed = Path(shutil.copy(SCHEMAS / "program.fbs", tmp_path))
    changed.write_text(changed.read_text().replace("weights_bytes: ulong", "weights_bytes: uint"))
    assert not conforms(changed, VERSIONS[0] / "program.fbs")


@pytest.mark.parametrize("name", interfaces.LISTS)
def test_interface_is_as_listed(name):
    """Add a new name to the last version's list. None may be removed."""
    listed = {line for each in VERSIONS for line in (each / f"{name}.txt").read_text().splitlines()}
    assert interfaces.LISTS[name]() == listed


def test_c_structs_are_taken_at_their_first_sizes():
    library = ctypes.CDLL(checkout.BUILD / "lib" / "libprecast.so")
    program, session, inputs = (ctypes.c_void_p() for _ in range(3))
    first = ctypes.c_size_t(0)

    def call(name, *arguments):
        assert getattr(library, f"precast_{name}")(*arguments, None) == 0, name

    def struct(size):
        return (ctypes.c_size_t * (size // 8))(size)

    call("program_load_file", bytes(VERSIONS[0] / "cpu.precast"), 0, ctypes.byref(program))
    call("program_describe_method", program, first, struct(40))
    call("program_describe_input", program, first, first, struct(280))
    call("session_create", program, struct(72), ctypes.byref(session))
    call("session_prepare_inputs", session, first, struct(32), ctypes.byref(inputs))
    call("session_describe_delegate", session, first, struct(32))
    memory = ctypes.create_string_buffer(4096)
    call("platform_use_pages", struct(48), memory, *map(ctypes.c_size_t, (len(memory), 256)))
    library.precast_inputs_release(inputs)
    library.precast_session_release(session)
    library.precast_program_release(program)
