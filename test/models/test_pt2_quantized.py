"""Models that torchao quantized, against what PyTorch computes for them."""

import re
import subprocess

import pytest
import torch
from torch import nn
from torchao import quantization
from torchao.quantization import granularity
from torchao.quantization.pt2e import quantize_pt2e
from torchao.quantization.pt2e.quantizer import x86_inductor_quantizer as x86
from torchao.utils import unwrap_tensor_subclass

from devkit import binaries, tensors
from pt2 import Apply, assert_same_as_pytorch, both_forms, compile_saved, refusal, save

pytestmark = pytest.mark.usefixtures("seeded_scratch")

ops = torch.ops.quantized_decomposed


def assert_keeps_quality_and_size(original, quantized, x, share, record_property):
    """It is as close to the float model as it is in PyTorch, and within `share` of its size."""
    program = compile_saved()
    report = binaries.inspect(program)
    (actual,) = binaries.run(
        program, {report["methods"][0]["inputs"][0]["name"]: x.numpy()}
    ).values()
    with torch.no_grad():
        exact, theirs = original(x).numpy(), quantized(x).numpy()
    size = report["weights_bytes"] / sum(each.nbytes for each in original.parameters())
    record_property("SQNR (dB)", tensors.sqnr_db(exact, actual))
    record_property("SQNR in PyTorch (dB)", tensors.sqnr_db(exact, theirs))
    record_property("share of the float size (%)", 100 * size)
    assert tensors.sqnr_db(exact, actual) >= tensors.sqnr_db(exact, theirs) - 1
    assert size < share
    return report


def count_integer_layers():
    """The convolutions and products whose input is quantized."""
    command = [binaries.PRECAST, "compile", "model.pt2", "-o", "ir.precast"]
    text = subprocess.check_output([*command, "--print-ir-after", "simplify"], text=True)
    return len(re.findall(r"graph\.(?:conv|matmul) .*: \(tensor<[\dx]*!q", text))


def perceptron():
    return nn.Sequential(nn.Linear(256, 256), nn.ReLU(), nn.Linear(256, 128)).eval()


def convert_pt2e(network, x, **settings):
    quantizer = x86.X86InductorQuantizer()
    quantizer.set_global(x86.get_default_x86_inductor_quantization_config(**settings))
    prepared = quantize_pt2e.prepare_pt2e(torch.export.export(network, (x,)).module(), quantizer)
    prepared(x)
    return quantize_pt2e.convert_pt2e(prepared)


@both_forms
def test_pt2e_static(decompose, record_property):
    def build():
        torch.manual_seed(0)
        layers = [nn.Conv2d(32, 64, 3), nn.ReLU(), nn.Conv2d(64, 64, 3), nn.ReLU(), nn.MaxPool2d(2)]
        return nn.Sequential(*layers, nn.Flatten(), nn.Linear(64 * 9, 128)).eval()

    x = torch.randn(4, 32, 10, 10)
    quantized = convert_pt2e(build(), x)
    save(quantized, x, decompose=decompose)
    assert count_integer_layers() == 3
    report = assert_keeps_quality_and_size(build(), quantized, x, 0.3, record_property)
    assert not {each["op"] for each in report["methods"][0]["fallbacks"]} & {"conv", "matmul"}


@both_forms
def test_pt2e_dynamic(decompose, record_property):
    network, x = perceptron(), torch.randn(16, 256)
    original = perceptron()
    original.load_state_dict(network.state_dict())
    quantized = convert_pt2e(network, x, is_dynamic=True)
    save(quantized, x, decompose=decompose)
    assert count_integer_layers() == 2
    assert_keeps_quality_and_size(original, quantized, x, 0.3, record_property)


GROUPS = granularity.PerGroup(32)
RECIPES = {
    "w8": (quantization.Int8WeightOnlyConfig(), 0.3),
    "w8a8": (quantization.Int8DynamicActivationInt8WeightConfig(), 0.3),
    "w4": (quantization.IntxWeightOnlyConfig(torch.int4, GROUPS), 0.2),
    "w4a8": (quantization.Int8DynamicActivationIntxWeightConfig(torch.int4, GROUPS), 0.2),
}


@both_forms
@pytest.mark.parametrize("name", RECIPES)
def test_quantized_in_place(name, decompose, record_property):
    recipe, share = RECIPES[name]
    original, quantized, x = perceptron(), perceptron(), torch.randn(2, 8, 256)
    quantized.load_state_dict(original.state_dict())
    quantization.quantize_(quantized, recipe)
    save(quantized if decompose else unwrap_tensor_subclass(quantized), x, decompose=decompose)
    assert count_integer_layers() == (2 if name == "w8a8" else 0)
    assert_keeps_quality_and_size(original, quantized, x, share, record_property)


def test_tensor_subclass_is_not_unpickled():
    network = perceptron()
    quantization.quantize_(network, RECIPES["w8"][0])
    save(network, torch.randn(2, 256))
    assert "run_decompositions" in refusal()


def per_tensor(x):
    results = [ops.quantize_per_tensor(x, 0.01, 3, -127, 100, torch.int8)]
    for choose in (ops.choose_qparams, ops.choose_qparams_symmetric):
        scale, zero = choose.tensor(x, 0, 255, 1e-6, torch.uint8)
        stored = ops.quantize_per_tensor.tensor(x, scale, zero, 0, 255, torch.uint8)
        results += [
            stored,
            ops.dequantize_per_tensor.tensor(stored, scale, zero, 0, 255, torch.uint8),
        ]
    return results


def per_token(x):
    results = []
    for choose in (ops.choose_qparams_per_token, ops.choose_qparams_per_token_asymmetric):
        parameters = (*choose(x, torch.int8), -128, 127, torch.int8)
        stored = ops.quantize_per_token(x, *parameters)
        results += [stored, ops.dequantize_per_token(stored, *parameters, torch.float32)]
    return results


def per_channel(x):
    parameters = (torch.linspace(0.02, 0.05, 6), torch.arange(6), 1, -100, 100, torch.int8)
    stored = ops.quantize_per_channel(x, *parameters)
    return stored, ops.dequantize_per_channel(stored, *parameters)


def per_group(x):
    scales, zeros = torch.linspace(0.2, 0.5, 12).view(6, 2), torch.arange(12).view(6, 2) % 3
    parameters = (scales, zeros, -8, 7, torch.int8, 8)
    stored = ops.quantize_per_channel_group(x[0], *parameters)
    return stored, ops.dequantize_per_channel_group(stored, *parameters, torch.float32)


def affine(x):
    results = []
    for mapping, block in [("ASYMMETRIC", [1, 3, 1]), ("SYMMETRIC_NO_CLIPPING_ERR", [2, 1, 16])]:
        chosen = torch.ops.torchao.choose_qparams_affine(
            x, mapping, block, torch.int8, -8, 7, zero_point_dtype=torch.int8
        )
        parameters = (block, *chosen, torch.int8, -8, 7)
        stored = torch.ops.torchao.quantize_affine(x, *parameters)
        results += [*chosen, stored, torch.ops.torchao.dequantize_affine(stored, *parameters)]
    return results


@pytest.mark.parametrize("function", [per_tensor, per_token, per_channel, per_group, affine])
def test_op(function):
    assert_same_as_pytorch(Apply(function), torch.randn(2, 6, 16))
