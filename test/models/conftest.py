"""Fixtures for the tests on real networks, and the table of figures that ends their run."""

from functools import cache

import pytest
from tabulate import tabulate

from devkit import binaries, tensors
from devkit.models import store
from devkit.models.catalog import BATCH_DIMENSION, RECIPES

pytest.register_assert_rewrite("pt2")


@pytest.fixture
def seeded_scratch(tmp_path, monkeypatch):
    """Works in a folder of its own, with PyTorch's generator seeded."""
    import torch

    monkeypatch.chdir(tmp_path)
    torch.manual_seed(0)


@pytest.fixture(scope="session")
def photographs():
    """The evaluation samples, which share no pixel with the calibration samples."""
    return tensors.load_samples(store.samples("evaluation"))


@pytest.fixture(scope="session")
def int8():
    return binaries.int8_flags(store.samples("calibration"))


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """compiled(name, *flags) is the program, compiled once however many tests ask for it."""

    @cache
    def compile_once(name, *flags):
        if RECIPES[name].legacy_exporter:
            flags += ("--dim", f"{BATCH_DIMENSION}=1")
        program = tmp_path_factory.mktemp(name) / "model.precast"
        return binaries.compile_model(store.float_model(name), program, *flags)

    return compile_once


def pytest_terminal_summary(terminalreporter):
    """Prints what the tests gave to record_property, whether they passed or not."""
    rows = sorted(
        (report.head_line, *figure)
        for outcome in ("passed", "failed")
        for report in terminalreporter.stats.get(outcome, [])
        for figure in report.user_properties
    )
    if rows:
        terminalreporter.section("figures")
        table = tabulate(rows, ["Test", "Figure", "Value"], tablefmt="pipe", floatfmt=".1f")
        terminalreporter.write_line(table)
