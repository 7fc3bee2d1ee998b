"""Real networks on the qnn delegate, for SM8650."""

from functools import cache

import pytest

from devkit import binaries, onnx_runtime, qualcomm, tensors
from devkit.bench.accuracy import subjects

SCHEMES = {
    "resnet18": "w8a8",
    "resnet50": "w8a8",
    "mobilenet_v2": "w8a8",
    "minilm": "w8a16",
    "vit_base": "w8a16",
}
MIN_SQNR_DB = {"resnet18": 25, "minilm": 20}
# Few, as neither the emulator nor the simulator is quick.
SAMPLE_COUNT = 8

LIBRARIES = qualcomm.find_libraries()
needs_qualcomm = pytest.mark.skipif(not LIBRARIES, reason=qualcomm.ABSENT)
NO_HTP = qualcomm.why_no_htp_driver()
needs_htp = pytest.mark.skipif(bool(NO_HTP), reason=str(NO_HTP))


@pytest.fixture(scope="module")
def delegated(tmp_path_factory):
    """delegated(name) is the program. Its QDQ model lies beside it."""

    @cache
    def compile_once(name):
        subject, program = subjects.fetch(name), tmp_path_factory.mktemp(name) / "model.precast"
        flags = ["--quantize", SCHEMES[name], "--calibration", subject.calibration]
        flags += ["--delegate", "qnn", "--soc", "SM8650", "--require-full-delegation"]
        flags += ["--emit-qdq", program.with_suffix(".onnx")]
        if not NO_HTP:
            flags += ["--qnn-context", "--qnn-libs", LIBRARIES]
        return binaries.compile_model(subject.model, program, *flags)

    return compile_once


@pytest.mark.parametrize("name", SCHEMES)
def test_one_partition(name, delegated):
    report = binaries.inspect(delegated(name))
    assert report["partitions"] == {"qnn": 1, "cpu": 0}
    assert report["ops"]["cpu"] == report["ops"]["portable"] == 0


@needs_qualcomm
@pytest.mark.parametrize("name", SCHEMES)
def test_qualcomm_takes_the_qdq_model_in_fixed_point(name, delegated):
    (nodes,) = qualcomm.Emulator(delegated(name).with_suffix(".onnx")).graphs
    assert {node.type for node in nodes if node.is_float} <= {"Quantize"}


@pytest.mark.parametrize("driver", ["sim", pytest.param("htp", marks=needs_htp)])
@pytest.mark.parametrize("name", MIN_SQNR_DB)
def test_accuracy(name, driver, delegated, record_property):
    subject = subjects.fetch(name)
    samples = tensors.load_samples(subject.evaluation)[:SAMPLE_COUNT]
    flags = ["--qnn-driver", driver, *(["--qnn-libs", LIBRARIES] if driver == "htp" else [])]
    (actual,) = binaries.run_each(delegated(name), samples, *flags).values()
    (expected,) = onnx_runtime.run_each(subject.model, samples).values()
    # Padding has no meaning to compare.
    counted = tensors.stack(samples)["attention_mask"] != 0 if name == "minilm" else ...
    sqnr = tensors.sqnr_db(expected[counted], actual[counted])
    record_property("SQNR (dB)", sqnr)
    assert sqnr >= MIN_SQNR_DB[name]
