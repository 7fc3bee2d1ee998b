"""Real networks, compiled as they were exported or published, against PyTorch."""

import re
import subprocess
from collections import Counter

import pytest

from devkit import arena, binaries, tensors
from devkit.models import census, hub, vision

MIN_SQNR_DB = 70
MAX_PORTABLE_SHARE = 0.05

EVERY_FORM = [hub.MODEL_FILE, *hub.PT2_FILES]
FORMS = dict.fromkeys(vision.VISION_MODELS, EVERY_FORM) | {
    name: [hub.MODEL_FILE] if model.published else EVERY_FORM
    for name, model in hub.HUB_MODELS.items()
}
PUBLISHED_DIMS = ["--dim", "batch_size=1", "--dim", f"sequence_length={hub.TOKENS}"]
# DETR's decoder starts from zeros, so its first attention and norm see no input and fold away.
CONSTANT_LAYERS = {"detr": 1}


@pytest.fixture
def program(tmp_path):
    yield tmp_path / "model.precast"
    # Together the weights of these programs would take gigabytes.
    (tmp_path / "model.weights").unlink(missing_ok=True)


def compile_and_count_ops(model, program, flags):
    """Counts the `graph` ops that are left after simplify."""
    command = [binaries.PRECAST, "compile", model, "-o", program, "--print-ir-after", "simplify"]
    ops = Counter()
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE) as compiler:
        for line in compiler.stdout:
            if match := re.match(rb"\s*%\S+ = graph\.(\w+)", line):
                ops[match[1].decode()] += 1
    assert compiler.returncode == 0
    return ops


@pytest.mark.parametrize(
    ("name", "file"), [(name, file) for name, files in FORMS.items() for file in files]
)
def test_model(name, file, program, tmp_path, record_property):
    folder = (vision if name in vision.VISION_MODELS else hub).fetch(name)
    is_published = name in hub.HUB_MODELS and hub.HUB_MODELS[name].published
    ops = compile_and_count_ops(folder / file, program, PUBLISHED_DIMS if is_published else [])

    report = binaries.inspect(program)
    assert arena.excess_percent(report) <= arena.MAX_EXCESS_PERCENT

    inputs = tensors.load(folder / hub.INPUTS_FILE)
    if not is_published:
        ports = report["methods"][0]["inputs"]
        inputs = dict(zip((port["name"] for port in ports), inputs.values(), strict=True))
    given, results = tensors.save(tmp_path / "in.npz", inputs), tmp_path / "out.npz"
    profile = binaries.profile(program, "--inputs", given, "--outputs", results)
    (actual,) = tensors.load(results).values()
    results.unlink()
    (expected,) = tensors.load(folder / hub.EXPECTED_FILE).values()

    sqnr = tensors.sqnr_db(expected, actual)
    portable = Counter()
    for row in profile["instructions"]:
        if row["backend"] == "portable":
            portable[row["op"]] += row["share"]
    record_property("SQNR (dB)", sqnr)
    record_property("portable share (%)", 100 * portable.total())
    assert sqnr >= MIN_SQNR_DB
    assert portable.total() < MAX_PORTABLE_SHARE, portable.most_common(4)

    # Every softmax of these models belongs to an attention, and every root to a norm.
    layers = {"softmax": 0, "sqrt": 0}
    for op, count in census.count_layers(name).items():
        layers[op] = count - CONSTANT_LAYERS.get(name, 0)
    assert {op: ops[op] for op in layers} == layers
