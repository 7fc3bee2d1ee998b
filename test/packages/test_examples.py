"""Each of docs/examples, run as its page says."""

import os
import re
import sys
from pathlib import Path

import pytest
import skimage.data
from PIL import Image

import precast
from commands import run
from devkit import checkout

EXAMPLES = checkout.ROOT / "docs" / "examples"
# ImageNet's classes.
CATS, ESPRESSO = range(281, 286), 967


@pytest.fixture
def example(installed):
    path = os.pathsep.join([f"{sys.prefix}/bin", f"{installed}/bin", os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "PYTHONPATH": str(checkout.BUILD / "python")}
    return lambda script, *arguments, **options: run(
        sys.executable, EXAMPLES / script, *arguments, env=environment, **options
    )


@pytest.fixture
def pictures():
    Path("pictures").mkdir()
    for name in ("astronaut", "chelsea", "coffee", "rocket"):
        Image.fromarray(getattr(skimage.data, name)()).save(f"pictures/{name}.png")
    return Path("pictures")


def test_classifier(example, pictures, installed):
    example("classifier/export.py", pictures, "-o", "model")
    run(
        "cmake",
        "-S",
        EXAMPLES / "classifier",
        "-B",
        "build",
        "-G",
        "Ninja",
        f"-DMODEL_DIR={Path('model').absolute()}",
        f"-DCMAKE_PREFIX_PATH={installed}",
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
    )
    run("cmake", "--build", "build")
    run("clang-tidy-22", "--quiet", "-p", "build", EXAMPLES / "classifier" / "Main.cpp")
    assert int(run("build/classify", pictures / "chelsea.png")) in CATS
    assert int(run("build/classify", pictures / "coffee.png")) == ESPRESSO


def test_embeddings(example):
    sentences = ["Interest rates rose again.", "A kitten naps on the sofa.", "It may snow."]
    printed = example("embeddings/search.py", "Where is the cat sleeping?", *sentences)
    assert printed.splitlines()[0].endswith(sentences[1])


def test_chat(example):
    questions = "What is the capital of France?\nAnd what is the capital of Italy?\n"
    assert re.search("Paris.*Rome", example("chat/chat.py", input=questions), re.DOTALL)


def test_snapdragon(example, pictures):
    printed = example("snapdragon/deploy.py", pictures, "-o", "device")
    assert float(re.search(r"On the simulator: (\S+) dB", printed)[1]) > 25
    description = precast.inspect("device/resnet18.precast")
    assert (description["partitions"]["qnn"], description["cpu_alternative"]) == (1, True)
    assert Path("device/report.html").exists()
