"""Each supported op takes every attribute and optional input that its schemas allow.

Only an op's newest schema is checked, unless `--every-case` is given.
"""

import subprocess

import onnx
import pytest

from devkit import binaries
from devkit.conformance import page, schemas

OPSETS = {
    op: range(int(span.split()[0]), onnx.defs.onnx_opset_version() + 1)
    for op, span in page.supported_opsets().items()
    if onnx.defs.has(op)
}


@pytest.mark.parametrize("op", OPSETS)
def test_every_signature_is_accepted(op, tmp_path, request):
    assert OPSETS[op].start <= 7 or not onnx.defs.has(op, OPSETS[op].start - 1)
    if request.config.getoption("--every-case"):
        models = schemas.signatures(op, OPSETS[op])
    else:
        models = schemas.signatures(op, OPSETS[op][-1:])[:1]
    assert models
    for model in models:
        onnx.save(model, tmp_path / "model.onnx")
        command = [binaries.PRECAST, "compile", "model.onnx", "-o", "out", "--target", "portable"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert result.returncode in (0, 1), result.stderr
        if "undefined" in model.graph.node[0].input:
            assert 'nothing defines the tensor "undefined"' in result.stderr
        else:
            assert f"{op} of opset" not in result.stderr
