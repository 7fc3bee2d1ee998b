"""The demo's network as firmware for a Cortex-M4, under emulation and with no heap."""

import numpy as np
import pytest

from devkit import binaries, cross, firmware, tensors
from devkit.demo import fashion_mnist, model_file


@pytest.fixture(scope="module")
def images():
    return fashion_mnist.load("test").images[:16, np.newaxis]


def host_and_board(images, folder, load, *flags):
    program = binaries.compile_model(model_file.PATH, folder / "host.precast", *flags)
    expected = binaries.run(program, {model_file.INPUT_NAME: images}, "--stacked")
    target = ["--target", "cortex-m4f", "--emit", "object", "--max-ram", "200kB"]
    model = binaries.compile_model(model_file.PATH, folder / "demo.o", *flags, *target)
    source = firmware.application({"demo": "demo.h"}, images, load)
    image = firmware.link_for_board(source, model, cross.build_small("cortex-m"))
    return expected[model_file.OUTPUT_NAME][:, 0], firmware.parse(
        firmware.run_on_board(image), "f4"
    )


@pytest.mark.parametrize("load", ["load", "loadLinked"])
def test_int8_gives_the_bits_of_the_host(load, images, tmp_path):
    samples = ({model_file.INPUT_NAME: image} for image in images)
    flags = binaries.int8_flags(tensors.save_samples(tmp_path / "calibration", samples))
    expected, actual = host_and_board(images, tmp_path, load, *flags)
    assert actual.tobytes() == expected.tobytes()


def test_float(images, tmp_path):
    expected, actual = host_and_board(images, tmp_path, "load")
    assert tensors.sqnr_db(expected, actual) > 100
