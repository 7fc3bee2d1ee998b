"""Packages are made once, from the checkout, and used away from it."""

import subprocess

import pytest

from devkit import checkout


@pytest.fixture(autouse=True)
def _work_in_a_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """It is moved after it is installed, as an archive would be."""
    folder = tmp_path_factory.mktemp("package")
    command = ["cmake", "--install", checkout.BUILD, "--prefix", folder / "first"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return (folder / "first").rename(folder / "moved")
