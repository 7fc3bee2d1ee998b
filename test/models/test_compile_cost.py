"""A large network compiles quickly and in little memory."""

import pytest

from devkit import binaries
from devkit.bench.requirements import COMPILE_BUDGET, COMPILE_BUDGET_MODEL
from devkit.models import hub, store


@pytest.mark.parametrize("precision", ["fp32", "int8"])
@pytest.mark.parametrize("name", [COMPILE_BUDGET_MODEL])
def test_compile_cost(name, precision, int8, tmp_path, record_property):
    flags = int8 if precision == "int8" else []
    cost = binaries.measure_compile(store.float_model(name), tmp_path / "model.precast", *flags)
    record_property("time (s)", cost.seconds)
    record_property("peak memory (MB)", cost.peak_bytes / 1e6)
    assert cost.seconds < COMPILE_BUDGET.seconds
    assert cost.peak_bytes < COMPILE_BUDGET.peak_bytes


@pytest.mark.parametrize("file", [hub.MODEL_FILE, *hub.PT2_FILES])
def test_vit_base_needs_under_twice_its_size(file, tmp_path, record_property):
    folder = hub.fetch("vit_base")
    cost = binaries.measure_compile(folder / file, tmp_path / "model.precast")
    (tmp_path / "model.weights").unlink()
    record_property("time (s)", cost.seconds)
    record_property("peak memory (MB)", cost.peak_bytes / 1e6)
    assert cost.seconds < 60
    assert cost.peak_bytes < 2 * sum(path.stat().st_size for path in folder.glob(f"{file}*"))
