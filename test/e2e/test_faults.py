"""Whatever befalls a compile, the program at its path stays usable with its weights."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import checks
from devkit import binaries, checkout
from graphs import graph_of

PROGRAM = Path("out/model.precast")
X = {"x": np.ones((1, 64), np.float32)}
# Raises SIGNAL, or with 0 fails as a full disk would, at rename number AT into out/.
INTERRUPTER = """
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int rename(const char *from, const char *to) {
  static int count;
  int signal = atoi(getenv("SIGNAL"));
  if (strncmp(to, "out/", 4) == 0 && ++count == atoi(getenv("AT")) && (!signal || raise(signal)))
    return errno = ENOSPC, -1;
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
"""
RENAMES = [1, 2, 3]


@pytest.fixture(scope="module")
def interrupter(tmp_path_factory):
    library = tmp_path_factory.mktemp("interrupter") / "rename.so"
    command = ["clang-22", "-x", "c", "-", "-shared", "-fPIC", "-o", library]
    subprocess.run(command, input=INTERRUPTER, text=True, check=True)
    return lambda signal, at: {"LD_PRELOAD": library, "SIGNAL": str(int(signal)), "AT": str(at)}


@pytest.fixture(autouse=True)
def _three_models_of_which_the_first_is_compiled(_work_in_a_scratch_directory):
    PROGRAM.parent.mkdir()
    for seed in range(3):
        graph_of(lambda g: g.linear(g.input(1, 64), 256), seed=seed).save(f"{seed}.onnx")
    assert start(0).wait() == 0


def start(seed, *flags, **options):
    command = [binaries.PRECAST, "compile", f"{seed}.onnx", "-o", PROGRAM, "--quiet", *flags]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def find_installed():
    """The model whose results the program gives."""
    (actual,) = binaries.run_each(PROGRAM, [X]).values()
    for seed in range(3):
        (expected,) = checks.expected_outputs(Path(f"{seed}.onnx"), [X]).values()
        if np.allclose(actual, expected, atol=1e-4):
            return seed
    pytest.fail("the program gives the results of no model")


def list_files():
    return sorted(path.name for path in PROGRAM.parent.iterdir())


def assert_nothing_changed(process, mention):
    message = process.communicate()[1]
    assert (process.returncode, message.count("error:")) == (1, 1)
    assert mention in message
    assert find_installed() == 0
    assert list_files() == ["model.precast", "model.weights"]


@pytest.mark.parametrize("at", RENAMES)
def test_kill(at, interrupter):
    assert start(1, env=interrupter(signal.SIGKILL, at)).wait() == -signal.SIGKILL
    assert find_installed() == (1 if at == 3 else 0)
    assert start(2).wait() == 0
    assert find_installed() == 2
    # Before the program is in place, nothing tells these weights from another program's.
    assert len(list_files()) == (3 if at == 2 else 2)


@pytest.mark.parametrize("at", RENAMES[:2])
def test_rename_that_fails(at, interrupter):
    assert_nothing_changed(start(1, env=interrupter(0, at)), "No space")


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("at", RENAMES[:2])
def test_failure_after_a_kill(seed, at, interrupter):
    start(1, env=interrupter(signal.SIGKILL, 3)).wait()
    assert start(seed, env=interrupter(0, at)).wait() == 1
    assert find_installed() == 1


@pytest.mark.parametrize("room", [0, 30_000])
def test_full_disk(room):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    process = start(1, "--target", "portable", preexec_fn=limit)
    assert_nothing_changed(process, "cannot write out/model.")


def test_unwritable_folder():
    Path().chmod(0o755)
    PROGRAM.parent.chmod(0o555)
    # Without its privileges, root is bound by permissions too.
    unprivileged = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*unprivileged, binaries.PRECAST, "compile", "1.onnx", "-o", PROGRAM]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    assert_nothing_changed(process, "Permission denied")
    PROGRAM.parent.chmod(0o755)


@pytest.mark.parametrize("at", RENAMES)
def test_two_compiles_do_not_mix(at, interrupter):
    first = start(1, env=interrupter(signal.SIGSTOP, at))
    os.waitid(os.P_PID, first.pid, os.WSTOPPED)
    second = start(2)
    # Time enough for it to finish, if nothing held it back.
    deadline = time.monotonic() + 1
    while second.poll() is None and time.monotonic() < deadline:
        assert find_installed() in (0, 1, 2)
    first.send_signal(signal.SIGCONT)
    assert (first.wait(), second.wait()) == (0, 0)
    assert find_installed() == 2
    assert list_files() == ["model.precast", "model.weights"]


@pytest.mark.parametrize("crash", [signal.SIGSEGV, signal.SIGABRT], ids=lambda each: each.name)
def test_crash(crash, interrupter):
    process = start(1, env=interrupter(crash, 1))
    message = process.communicate()[1]
    assert process.returncode == os.EX_SOFTWARE
    assert f"crashed with {crash.name} while writing the program" in message
    assert "--reproducer crash.mlir" in message
    assert find_installed() == 0
    assert list_files() == ["model.precast", "model.weights"]


def replay():
    return checks.invoke(checkout.BINARIES / "precast-opt", "--run-reproducer", "crash.mlir")


def test_reproducer_repeats_the_last_stage():
    assert start(1, "--reproducer", "crash.mlir").wait() == 0
    result = replay()
    assert result.returncode == 0, result.stderr
    assert "program.method @" in result.stdout
    assert "program.method @" not in Path("crash.mlir").read_text()


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--pin", "no such node=cpu"], "no node matches"),
        (binaries.int8_flags("no such folder"), "no such folder"),
    ],
)
def test_reproducer_repeats_a_failure(flags, complaint):
    assert complaint in start(1, "--reproducer", "crash.mlir", *flags).communicate()[1]
    assert complaint in replay().stderr


def test_a_lock_that_the_user_holds_on_the_folder_is_no_hindrance():
    command = ["flock", "out", binaries.PRECAST, "compile", "1.onnx", "-o", PROGRAM]
    assert checks.invoke(*command).returncode == 0
    assert find_installed() == 1


@pytest.mark.parametrize(
    ("theirs", "flags"),
    [
        ("yolo.weights", ["-o", "yolo.precast"]),
        ("net.h", ["-o", "net.o", "--emit", "object"]),
        ("data.npz", ["-o", "a.precast", "--quantize", "w8", "--save-encodings", "data.json"]),
    ],
)
def test_a_derived_name_replaces_only_our_own_file(theirs, flags):
    command = [binaries.PRECAST, "compile", "1.onnx", *flags]
    with Path(theirs).open("wb") as file:
        np.savez(file, id=np.arange(3))
    checks.assert_refused(*command, mentions=[theirs, "not Precast's"])
    Path(theirs).unlink()
    assert [checks.invoke(*command).returncode for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("flag", ["--outputs", "--trace"])
@pytest.mark.parametrize("victim", ["out/../out/model.precast", "out/model.weights", "in.npz"])
def test_a_run_does_not_replace_what_it_reads(flag, victim):
    np.savez("in.npz", **X)
    before = Path(victim).read_bytes()
    result = checks.invoke(binaries.PRECAST_RUN, PROGRAM, "--inputs", "in.npz", flag, victim)
    assert (result.returncode, "would replace" in result.stderr) == (2, True)
    assert Path(victim).read_bytes() == before


def test_a_link_to_a_program_finds_and_guards_its_weights():
    link, weights = Path("current.precast"), PROGRAM.with_suffix(".weights")
    link.symlink_to(PROGRAM)
    checks.assert_same_bits(binaries.run(link, X), binaries.run(PROGRAM, X))
    for command in [
        [binaries.PRECAST_RUN, link, "--outputs"],
        [binaries.PRECAST, "report", link, "-o"],
    ]:
        assert "would replace" in checks.invoke(*command, weights).stderr
    assert checks.invoke(binaries.PRECAST, "compile", "1.onnx", "-o", link).returncode == 0
    assert (link.is_symlink(), find_installed()) == (False, 0)


def test_files_that_are_replaced_keep_their_permissions():
    run = [binaries.PRECAST_RUN, PROGRAM, "--outputs", "out/y.npz"]
    checks.invoke(*run)
    for path in PROGRAM.parent.iterdir():
        path.chmod(0o600)
    assert (start(1).wait(), checks.invoke(*run).returncode) == (0, 0)
    assert [path.stat().st_mode & 0o777 for path in PROGRAM.parent.iterdir()] == [0o600] * 3


def test_compiling_again_mends_damaged_weights():
    PROGRAM.with_suffix(".weights").write_bytes(bytes(100))
    assert start(1).wait() == 0
    assert find_installed() == 1
