"""Each node test, with an extent of its inputs left to vary, is refused or gives the same."""

import subprocess

import onnx
from test_nodes import DISPUTED, REFUSALS, assert_conforms

from devkit import binaries
from devkit.conformance import cases, freezing

# So far beyond the extent that no list of static variants can stand in for the range.
SLACK = 70
CASES = [case for case in cases.counted() if case.name not in REFUSALS.keys() | DISPUTED.keys()]


def open_extent(model, extent):
    """A copy whose inputs have a symbol wherever they had `extent`."""
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    del copy.graph.value_info[:]
    for port in copy.graph.input:
        for dim in port.type.tensor_type.shape.dim:
            if dim.dim_value == extent:
                dim.dim_param = "n"
    for port in copy.graph.output:
        port.type.tensor_type.ClearField("shape")
    return copy


def pytest_generate_tests(metafunc):
    first_of_each_op = {case.op_type: case for case in reversed(CASES)}.values()
    chosen = CASES if metafunc.config.getoption("--every-case") else first_of_each_op
    metafunc.parametrize("case", chosen, ids=lambda case: case.name.removeprefix("test_"))


def test_range(case, tmp_path, request):
    model, inputs, expected = case.load()
    inputs = freezing.freeze(model, inputs)
    path, program = tmp_path / "model.onnx", tmp_path / "model.precast"
    targets = ["host", "portable"] if request.config.getoption("--every-case") else ["host"]
    for extent in sorted({each for array in inputs.values() for each in array.shape} - {0}):
        onnx.save(open_extent(model, extent), path)
        for target in targets:
            flags = ["--target", target, "--dim", f"n=1..{extent + SLACK}"]
            command = [binaries.PRECAST, "compile", path, "-o", program, *flags]
            result = subprocess.run(command, capture_output=True, text=True, timeout=120)
            if result.returncode != 0:
                assert result.returncode == 1, result.stderr
                assert result.stderr.count("error:") == 1, result.stderr
                assert "graph." not in result.stderr, "a verifier spoke, and not the importer"
                break
            assert_conforms(binaries.run(program, inputs), expected, f"{target} with n={extent}")
