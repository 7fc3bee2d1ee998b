"""The arena is close to the least that its lifetimes allow. test_exported.py has more models."""

import pytest

from devkit import arena, binaries
from devkit.models import store
from devkit.models.catalog import RECIPES


@pytest.mark.parametrize("precision", ["fp32", "int8"])
@pytest.mark.parametrize("name", RECIPES)
def test_arena_is_near_its_bound(name, precision, compiled, int8, record_property):
    report = binaries.inspect(compiled(name, *(int8 if precision == "int8" else [])))
    record_property("above the bound (%)", excess := arena.excess_percent(report))
    assert excess <= arena.MAX_EXCESS_PERCENT


@pytest.mark.parametrize("name", ["resnet18", "mobilenet_v2"])
def test_model_that_onnx_runtime_quantized(name, tmp_path):
    program = binaries.compile_model(store.onnx_runtime_int8_model(name), tmp_path / "a.precast")
    assert arena.excess_percent(binaries.inspect(program)) <= arena.MAX_EXCESS_PERCENT


def test_int8_mobilenet_v2_fits(compiled, int8, record_property):
    needed = binaries.inspect(compiled("mobilenet_v2", *int8))["arena_bytes"]
    record_property("arena (kB)", needed / 1e3)
    assert needed < 1_900_000
