"""Targets by triple, several in one program, and the limits on memory."""

import pytest

from checks import (
    assert_float_results,
    assert_refused,
    assert_same_bits,
    calibration_flags,
    compile_for,
    invoke,
)
from devkit import binaries
from graphs import graph_of


def network(g):
    x = g.op("Relu", g.same_conv(g.input(1, 3, 10, 10), 24))
    x = g.op("Add", x, g.same_conv(g.same_conv(x, 24, group=24), 24, 1))
    return g.linear(g.op("Flatten", x), 10)


def compile_command(*flags):
    return [binaries.PRECAST, "compile", graph_of(network).save(), "-o", "out.precast", *flags]


@pytest.mark.parametrize(
    "targets",
    ["aarch64-i8mm,x86-64,cortex-m4f", "x86-64,host,aarch64", "x86_64-linux-gnu+sse4.1"],
)
def test_program_runs_the_code_that_suits_the_cpu(targets):
    g = graph_of(network)
    model, samples = g.save(), g.samples(3)
    flags = calibration_flags(samples)
    expected = binaries.run_each(compile_for("portable", model, *flags), samples)
    program = compile_for(targets, model, *flags)
    assert_same_bits(binaries.run_each(program, samples, "--threads", 2), expected)


def test_targets_that_pack_alike_share_their_weights():
    model = graph_of(network).save()
    alone, both = (
        binaries.inspect(compile_for(targets, model))["weights_bytes"]
        for targets in ("aarch64", "aarch64,aarch64-i8mm,x86-64")
    )
    assert both == alone


def test_program_for_another_cpu_is_described_but_not_run():
    program = compile_for("cortex-m4f", graph_of(network).save())
    assert binaries.inspect(program)["session_bytes"] > 0
    assert_refused(binaries.PRECAST_RUN, program, mentions=["compiled for thumbv7em"])


@pytest.mark.parametrize(
    ("target", "mention"),
    [
        ("riscv64-linux-gnu", "x86-64-v3"),
        ("aarch64-linux-android+avx2", "dotprod"),
        ("thumbv7em-none-eabi", "floating-point unit"),
        ("x86-64,", "no code can be generated"),
    ],
)
def test_unknown_target_is_wrong_usage(target, mention):
    result = invoke(*compile_command("--target", target))
    assert result.returncode == 2
    assert mention in result.stderr


@pytest.mark.parametrize(
    ("flag", "key"), [("--max-ram", "ram_bytes"), ("--max-flash", "flash_bytes")]
)
def test_limit_holds_to_the_byte(flag, key):
    assert invoke(*compile_command(flag, "-1")).returncode == 2
    assert invoke(*compile_command(flag, "1.5 MiB")).returncode == 0
    needed = binaries.inspect("out.precast")[key]
    assert invoke(*compile_command(flag, needed)).returncode == 0
    assert_refused(*compile_command(flag, needed - 1), mentions=[f"{needed} bytes", flag])


def test_residual_is_added_in_place():
    def build(g):
        # 49 pixels do not fill the last tile, which then repeats a row.
        x = g.same_conv(g.input(1, 4, 7, 7), 256, 1)
        for _ in range(3):
            x = g.op("Add", x, g.same_conv(g.same_conv(x, 4, 1), 256, 1))
        return g.same_conv(x, 4, 1)

    g = graph_of(build)
    assert_float_results(g)
    assert binaries.inspect("host.precast")["arena_bytes"] < 1.1 * 49 * 256 * 4
