"""A flipped bit or a cut, anywhere in either file, is refused or changes nothing."""

import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
import xxhash

import precast
from checks import assert_refused, invoke
from devkit import binaries, tensors
from devkit.fuzz.targets import FROZEN

PROGRAM, WEIGHTS = Path("model.precast"), Path("model.weights")


def copy(kind):
    for file in (PROGRAM, WEIGHTS):
        shutil.copy(FROZEN / f"{kind}{file.suffix}", file)
    return {name: stack[0] for name, stack in tensors.load(FROZEN / f"{kind}.inputs.npz").items()}


def replace(file, contents):
    file.unlink()
    file.write_bytes(contents)


def flipped(contents, bit):
    changed = bytearray(contents)
    changed[bit // 8] ^= 1 << bit % 8
    return changed


@pytest.mark.parametrize("file", [PROGRAM, WEIGHTS], ids=str)
@pytest.mark.parametrize("kind", ["portable", "quantized", "qnn", "stateful"])
def test_flips_and_cuts(kind, file):
    inputs, whole = copy(kind), file.read_bytes()
    expected = precast.load(PROGRAM, qnn_driver="sim")(**inputs)
    random, bits = np.random.default_rng(0), 8 * len(whole)
    for bit in [*range(64 * 8), *range(bits - 16 * 8, bits), *random.integers(bits, size=300)]:
        replace(file, flipped(whole, bit))
        try:
            program = precast.load(PROGRAM, qnn_driver="sim")
        except precast.Error:
            continue
        np.testing.assert_array_equal(program(**inputs), expected)
    for size in [*range(65), len(whole) - 1, *random.integers(len(whole), size=100)]:
        replace(file, whole[:size])
        with pytest.raises(precast.Error):
            precast.load(PROGRAM, qnn_driver="sim", check_weights_hash=False)


def test_only_the_pass_over_the_weights_can_be_skipped():
    copy("portable")
    command = [binaries.PRECAST_RUN, PROGRAM, "--skip-weights-hash"]
    replace(WEIGHTS, flipped(WEIGHTS.read_bytes(), 8 * 100))
    assert_refused(*command[:2], mentions=[WEIGHTS, "checksum"])
    assert invoke(*command).returncode == 0
    replace(PROGRAM, flipped(PROGRAM.read_bytes(), 8 * 100))
    assert_refused(*command, mentions=[PROGRAM, "checksum"])


def test_a_newer_program_is_refused_with_both_versions():
    copy("portable")
    buffer = bytearray(PROGRAM.read_bytes()[:-16])
    # The version is the first field of the root table.
    (table,) = struct.unpack_from("<I", buffer)
    (back,) = struct.unpack_from("<i", buffer, table)
    (field,) = struct.unpack_from("<H", buffer, table - back + 4)
    struct.pack_into("<I", buffer, table + field, 77)
    replace(PROGRAM, buffer + struct.pack("<QQ", len(buffer), xxhash.xxh64_intdigest(buffer)))
    for tool in ([binaries.PRECAST_RUN], [binaries.PRECAST, "inspect"]):
        assert_refused(*tool, PROGRAM, mentions=["version 77", "version 1"])


def test_machine_code_can_be_refused():
    copy("cpu")
    assert_refused(binaries.PRECAST_RUN, PROGRAM, "--refuse-machine-code", mentions=["cpu"])
    copy("qnn")
    assert invoke(binaries.PRECAST_RUN, PROGRAM, "--refuse-machine-code").returncode == 0
