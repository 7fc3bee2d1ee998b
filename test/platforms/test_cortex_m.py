"""The demo's network as firmware for a Cortex-M4, under emulation and with no heap."""

from types import SimpleNamespace

import numpy as np
import pytest
from onnxruntime import quantization

from devkit import binaries, cross, firmware, tensors, tvm_files
from devkit.demo import fashion_mnist, model_file


@pytest.fixture(scope="module")
def images():
    return fashion_mnist.load("test").images[:16, np.newaxis]


def host_and_board(images, folder, load, *flags, target="cortex-m4f", source=model_file.PATH):
    program = binaries.compile_model(source, folder / "host.precast", *flags)
    expected = binaries.run(program, {model_file.INPUT_NAME: images}, "--stacked")
    options = ["--target", target, "--emit", "object", "--max-ram", "200kB"]
    model = binaries.compile_model(source, folder / "demo.o", *flags, *options)
    application = firmware.application({"demo": "demo.h"}, images, load)
    image = firmware.link_for_board(application, folder, cross.build_small("cortex-m"), model)
    return expected[model_file.OUTPUT_NAME][:, 0], firmware.parse(
        firmware.run_on_board(image), "f4"
    )


@pytest.mark.parametrize(
    ("load", "target"),
    [
        ("load", "cortex-m4f"),
        ("loadLinked", "cortex-m4f"),
        ("load", "thumbv7em-none-eabihf+portable"),
    ],
)
def test_int8_gives_the_bits_of_the_host(load, target, images, tmp_path):
    samples = ({model_file.INPUT_NAME: image} for image in images)
    flags = binaries.int8_flags(tensors.save_samples(tmp_path / "calibration", samples))
    expected, actual = host_and_board(images, tmp_path, load, *flags, target=target)
    assert actual.tobytes() == expected.tobytes()


def test_16_bit_activations_give_the_bits_of_the_host(images, tmp_path):
    samples = ({model_file.INPUT_NAME: image} for image in images)
    source = tmp_path / "qdq.onnx"
    quantization.quantize_static(
        model_file.PATH,
        source,
        SimpleNamespace(get_next=lambda: next(samples, None)),
        per_channel=True,
        activation_type=quantization.QuantType.QUInt16,
    )
    expected, actual = host_and_board(images, tmp_path, "load", source=source)
    assert actual.tobytes() == expected.tobytes()
    (method,) = binaries.inspect(tmp_path / "host.precast")["methods"]
    assert not {each["op"] for each in method["fallbacks"]} & {"conv", "matmul"}


def test_float(images, tmp_path):
    expected, actual = host_and_board(images, tmp_path, "load")
    assert tensors.sqnr_db(expected, actual) > 100


REWRITE_PARAMS = """
#include "precast/tensor.h"
void print(char character);
static const uint8_t kFile[] = {FILE_BYTES};

static void runAll() {
  static uint8_t memory[4096], saved[sizeof kFile];
  precast_platform platform = {sizeof platform};
  precast_params *params;
  size_t size;
  if (precast_platform_use_pages(&platform, memory, sizeof memory, 128, nullptr) ||
      precast_params_load(&platform, kFile, sizeof kFile, &params, nullptr, nullptr))
    return;
  const char *name = precast_params_name(params, 0);
  const DLTensor *tensor = precast_params_tensor(params, 0);
  if (!precast_params_save(1, &name, &tensor, saved, sizeof saved, &size, nullptr))
    for (uint8_t byte : saved) {
      print("0123456789abcdef"[byte >> 4]);
      print("0123456789abcdef"[byte & 15]);
    }
}
"""


def test_tensors_on_the_page_allocator(tmp_path):
    file = tvm_files.encode_params({"x": np.arange(24, dtype=np.float32).reshape(2, 3, 4)})
    source = REWRITE_PARAMS.replace("FILE_BYTES", ",".join(map(str, file)))
    build = cross.build("cortex-m", cross.CORTEX_M, "PrecastTensors", "PrecastCpuRuntime")
    folder = build / "bindings" / "c"
    extras = [f"-I{cross.SOURCE}/bindings/c/include", f"-I{folder}/PrecastDLPack"]
    image = firmware.link_for_board(
        source, tmp_path, build, *extras, folder / "libPrecastTensors.a"
    )
    assert bytes.fromhex(firmware.run_on_board(image)) == file
