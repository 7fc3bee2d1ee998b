"""The Python package as pip builds and installs it, each time in a fresh environment."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from commands import copy_checkout, run
from devkit.models import store

PYTHON = "/usr/bin/python3"
SCRIPT = """
import pathlib, subprocess, sys
import numpy as np, precast

assert pathlib.Path(precast.__file__).is_relative_to(sys.prefix)
images = [np.load(path)["input"] for path in sorted(pathlib.Path("samples").iterdir())]
exact = precast.compile("model/model.onnx")(images[0])
precast.compile("model/model.onnx", quantize="w8a8", calibration=images[1:], output="int8.precast")
error = precast.load("int8.precast")(images[0]) - exact
subprocess.run([f"{sys.prefix}/bin/precast-run", "int8.precast"], check=True, stdout=sys.stderr)
subprocess.run([f"{sys.prefix}/bin/precast", "report", "int8.precast", "-o", "r.html"], check=True)
print(10 * np.log10((exact**2).sum() / (error**2).sum()))
"""


@pytest.fixture(scope="session")
def building():
    """pip builds in a new folder each time, which ccache is told to overlook."""
    sloppiness = "pch_defines,time_macros,include_file_mtime,include_file_ctime"
    return {
        **{name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
        "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
        "CCACHE_BASEDIR": "/",
        "CCACHE_DEPEND": "1",
        "CCACHE_SLOPPINESS": sloppiness,
        "SKBUILD_BUILD_DIR": "build",
    }


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    """A repository of the checkout as it is, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    copy_checkout(folder)
    for step in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "All"],
    ):
        run("git", *step, cwd=folder)
    return f"git+file://{folder}"


@pytest.fixture(scope="session")
def wheel(tmp_path_factory, url, building):
    folder = tmp_path_factory.mktemp("wheel")
    run(PYTHON, "-m", "venv", folder / "env")
    run(folder / "env/bin/pip", "wheel", "--no-deps", url, "-w", folder, env=building)
    (path,) = folder.glob("*.whl")
    return path


def prepare(folder):
    shutil.copytree(store.float_model("resnet18").parent, folder / "model")
    (folder / "samples").mkdir()
    for path in sorted(store.samples("calibration").glob("*.npz"))[::4]:
        shutil.copy(path, folder / "samples")
    (folder / "script.py").write_text(SCRIPT)


@pytest.mark.parametrize("source", ["wheel", "url"])
def test_it_compiles_quantizes_and_runs(source, building, request):
    run(PYTHON, "-m", "venv", "env")
    run("env/bin/pip", "install", request.getfixturevalue(source), env=building)
    names = {line.split("=")[0].split()[0] for line in run("env/bin/pip", "freeze").splitlines()}
    assert names == {"numpy", "precast"}
    prepare(Path())
    assert float(run(Path("env/bin/python").absolute(), "script.py")) > 25


@pytest.mark.skipif(os.geteuid() != 0, reason="debootstrap and chroot need root")
def test_the_wheel_needs_no_llvm(wheel):
    root = Path("root").absolute()
    run("debootstrap", "--variant=minbase", "--include=python3-venv", "bookworm", root)
    assert not list(root.glob("usr/lib/**/*LLVM*"))
    prepare(root)
    run(PYTHON, "-m", "venv", "env")
    run("env/bin/pip", "download", wheel, "-d", root / "wheels")
    install = "python3 -m venv /env && /env/bin/pip install -q --no-index /wheels/*"
    steps = f"{install} && /env/bin/python script.py"
    assert float(run("chroot", root, "sh", "-c", steps, env={"PATH": "/usr/sbin:/usr/bin"})) > 25


def test_without_mlir_pip_says_what_to_install(url):
    run(PYTHON, "-m", "venv", "env")
    environment = {**os.environ, "CMAKE_ARGS": "-DPRECAST_LLVM_ROOT=/absent"}
    result = subprocess.run(
        ["env/bin/pip", "install", url], env=environment, capture_output=True, text=True
    )
    assert result.returncode != 0
    assert "sudo apt-get install clang-22 llvm-22-dev llvm-22-tools libmlir-22-dev" in result.stderr
