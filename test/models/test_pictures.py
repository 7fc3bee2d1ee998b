"""Pictures become the tensors that Pillow and torchvision make of them."""

import json
import subprocess

import numpy as np
import onnx
import pytest
from PIL import Image
from skimage import data
from torchvision import transforms

from devkit import binaries

MEAN, DEVIATION = "0.485,0.456,0.406", "0.229,0.224,0.225"
# One wrong level in one pixel would give less.
EXACT_DB = 120
FILTERS = {"bilinear": Image.Resampling.BILINEAR, "bicubic": Image.Resampling.BICUBIC}


def measure(picture, expected, *flags):
    """Compares a model that gives `expected` with a program that gives its input."""
    shape = f"float{list(expected[None].shape)}"
    for name, source in {"model": "wanted", "echo": "x"}.items():
        header = '<ir_version: 10, opset_import: ["": 20]>'
        model = onnx.parser.parse_model(
            f"{header} g ({shape} x) => ({shape} y) {{y = Identity({source})}}"
        )
        model.graph.initializer.append(onnx.numpy_helper.from_array(expected[None], "wanted"))
        onnx.save(model, picture.with_name(f"{name}.onnx"))
    echo = binaries.compile_model(picture.with_name("echo.onnx"), picture.with_name("echo.precast"))
    command = [binaries.PRECAST, "compare", picture.with_name("model.onnx"), echo, "--json"]
    report = subprocess.check_output([*command, "--inputs", picture, *map(str, flags)])
    return float(json.loads(report)["outputs"][0]["sqnr_db"])


def to_array(image):
    return transforms.ToTensor()(image).numpy()


@pytest.mark.parametrize("seed", range(8))
def test_noise_of_any_size(tmp_path, seed):
    random = np.random.default_rng(seed)
    image = Image.fromarray(random.integers(0, 256, (*random.integers(5, 200, 2), 3), np.uint8))
    image.save(path := tmp_path / "noise.png")
    height, width = (int(extent) for extent in random.integers(8, 64, 2))
    name = list(FILTERS)[seed % 2]
    flags = ["--image-filter", name]

    stretched = image.resize((width, height), FILTERS[name])
    assert measure(path, to_array(stretched), *flags) > EXACT_DB

    resized = transforms.Resize(70, FILTERS[name])(image)
    cropped = transforms.CenterCrop((height, width))(resized)
    assert measure(path, to_array(cropped), *flags, "--image-resize", 70) > EXACT_DB

    ratio = min(width / image.width, height / image.height)
    inner = image.resize([round(extent * ratio) for extent in image.size], FILTERS[name])
    boxed = Image.new("RGB", (width, height), (114, 114, 114))
    boxed.paste(inner, ((width - inner.width) // 2, (height - inner.height) // 2))
    assert measure(path, to_array(boxed), *flags, "--image-letterbox") > EXACT_DB


@pytest.mark.parametrize("progressive", [False, True])
def test_imagenet_recipe_on_a_jpeg(tmp_path, progressive):
    Image.fromarray(data.chelsea()).save(path := tmp_path / "cat.jpg", progressive=progressive)
    cropped = transforms.CenterCrop(224)(transforms.Resize(256)(Image.open(path)))
    mean, deviation = (np.float32(text.split(","))[:, None, None] for text in (MEAN, DEVIATION))
    flags = ["--image-resize", 256, "--image-mean", MEAN, "--image-std", DEVIATION]
    assert measure(path, (to_array(cropped) - mean) / deviation, *flags) > 40


@pytest.mark.parametrize(
    ("stored", "wanted"), [("RGBA", "RGB"), ("P", "RGB"), ("L", "RGB"), ("RGB", "L")]
)
def test_modes(tmp_path, stored, wanted):
    image = Image.fromarray(data.chelsea()).convert(stored)
    image.save(path := tmp_path / "cat.png")
    assert measure(path, to_array(image.convert(wanted))) > 55
