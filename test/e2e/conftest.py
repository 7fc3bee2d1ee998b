from pathlib import Path

import pytest

from devkit import arm, binaries

pytest.register_assert_rewrite("checks", "meter")


def pytest_addoption(parser):
    parser.addoption("--graphs", type=int, default=40, help="how many random graphs to test")
    parser.addoption("--first-seed", type=int, default=0, help="the first random graph's seed")
    parser.addoption("--arm", action="store_true", help="test Arm's targets, under qemu-user")
    parser.addoption("--wide", action="store_true", help="test AVX-512 and VNNI, with stand-ins")


def pytest_configure(config):
    if config.getoption("--arm"):
        _emulate_arm()
    if config.getoption("--wide"):
        _stand_in_for_wide_targets()


def _emulate_arm():
    """The host stays among the targets, so that integer results are compared with its own."""
    import checks

    checks.TARGETS[:] = ["host", *arm.CPUS, "portable"]
    run_natively = binaries.run

    def run(program, inputs, *flags):
        if Path(program).stem not in checks.TARGETS[1:]:
            return run_natively(program, inputs, *flags)
        return arm.run(program, inputs, *flags, cpu=arm.CPUS.get(Path(program).stem, "max"))

    binaries.run = run


def _stand_in_for_wide_targets():
    import checks
    import wide_targets

    checks.TARGETS[:] = ["host", *wide_targets.NAMES, "portable"]
    compile_natively = binaries.compile_model

    def compile_model(model, program, *flags):
        is_wide = program.stem in wide_targets.NAMES
        compile = wide_targets.compile_with_stand_ins if is_wide else compile_natively
        return compile(model, program, *flags)

    binaries.compile_model = compile_model


@pytest.fixture(autouse=True)
def _work_in_a_scratch_directory(tmp_path, monkeypatch):
    """Tests name their files by relative paths, so a failure leaves them together in tmp_path."""
    monkeypatch.chdir(tmp_path)
