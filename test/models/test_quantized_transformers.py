"""MiniLM as others quantized it keeps its size, and is as close to float as in ONNX Runtime."""

import onnx
import pytest

from devkit import arena, binaries, onnx_runtime, tensors
from devkit.models import hub

NAME = "minilm_published"
DIMS = ["--dim", "batch_size=1", "--dim", f"sequence_length={hub.TOKENS}"]


def n_bits(folder, opset=None, **options):
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    model = onnx.load(hub.fetch(NAME) / hub.MODEL_FILE)
    if opset:
        model = onnx.version_converter.convert_version(model, opset)
    quantizer = MatMulNBitsQuantizer(model, **options)
    quantizer.process()
    onnx.save(quantizer.model.model, folder / "model.onnx")
    return folder / "model.onnx"


def matmul_n_bits(folder):
    return n_bits(folder, block_size=32), "MatMulNBits"


def qdq_in_blocks(folder):
    from onnxruntime.quantization import QuantFormat

    # The quantizer declares this opset without converting to it.
    model = n_bits(folder, 21, block_size=64, is_symmetric=True, quant_format=QuantFormat.QDQ)
    return model, "DequantizeLinear"


def published_int8(folder):
    import huggingface_hub

    repository = hub.HUB_MODELS[NAME].published
    return huggingface_hub.hf_hub_download(repository, "onnx/model_quantized.onnx"), "MatMulInteger"


@pytest.mark.parametrize("make", [matmul_n_bits, qdq_in_blocks, published_int8])
def test_minilm(make, tmp_path, record_property):
    model, op_type = make(tmp_path)
    proto = onnx.load(model)
    assert sum(node.op_type == op_type for node in proto.graph.node) == 36
    program = binaries.compile_model(model, tmp_path / "model.precast", *DIMS)

    inputs = tensors.load(hub.fetch(NAME) / hub.INPUTS_FILE)
    (expected,) = tensors.load(hub.fetch(NAME) / hub.EXPECTED_FILE).values()
    (ours,) = binaries.run(program, inputs).values()
    (theirs,) = onnx_runtime.run_each(model, [inputs]).values()
    our_sqnr, their_sqnr = (tensors.sqnr_db(expected, each) for each in (ours, theirs[0]))
    size = binaries.inspect(program)["weights_bytes"] / proto.ByteSize()
    record_property("SQNR (dB)", our_sqnr)
    record_property("SQNR in ONNX Runtime (dB)", their_sqnr)
    record_property("size beside the model's (%)", 100 * size)
    assert our_sqnr >= their_sqnr - 1
    assert size < 1.02
    assert arena.excess_percent(binaries.inspect(program)) <= arena.MAX_EXCESS_PERCENT

    profile = binaries.profile(program, "--inputs", tensors.save(tmp_path / "in.npz", inputs))
    portable = profile["backends"]["portable"]["share"]
    record_property("portable share (%)", 100 * portable)
    assert portable < 0.05
