"""The paths of the reference models and their samples; each is made when first asked for.

The makers are imported only then, because PyTorch alone takes seconds to load.
"""

from pathlib import Path
from typing import Literal

from devkit import checkout, tensors
from devkit.cache import cached_directory
from devkit.models.catalog import INPUT_NAME, RECIPES

_SAMPLE_COUNTS = {"calibration": 64, "evaluation": 32}
_MODEL_FILE = "model.onnx"

_HERE = Path(__file__).parent
_SAMPLE_SOURCES = [
    *(checkout.REQUIREMENTS / name for name in ("common.txt", "torch.txt", "torch-conda.txt")),
    _HERE / "store.py",
    _HERE / "photos.py",
]
_FLOAT_SOURCES = [
    *_SAMPLE_SOURCES,
    *(_HERE / name for name in ("catalog.py", "networks.py", "export.py")),
]
_INT8_SOURCES = [*_FLOAT_SOURCES, _HERE / "onnx_runtime_int8.py"]


def samples(purpose: Literal["calibration", "evaluation"]) -> Path:
    """A folder of .npz files, one photograph each."""

    def fill(directory: Path) -> None:
        from devkit.models import photos

        crops = photos.crops(purpose, _SAMPLE_COUNTS[purpose])
        tensors.save_samples(directory, ({INPUT_NAME: crop} for crop in crops))

    return cached_directory(f"samples/{purpose}", _SAMPLE_SOURCES, fill)


def float_model(name: str) -> Path:
    def fill(directory: Path) -> None:
        from devkit.models.export import export

        export(RECIPES[name], tensors.load_samples(samples("calibration")), directory / _MODEL_FILE)

    return cached_directory(f"models/{name}", _FLOAT_SOURCES, fill) / _MODEL_FILE


def onnx_runtime_int8_model(name: str) -> Path:
    def fill(directory: Path) -> None:
        from devkit.models.onnx_runtime_int8 import quantize

        calibration = tensors.load_samples(samples("calibration"))
        quantize(float_model(name), calibration, directory / _MODEL_FILE)

    return cached_directory(f"models/{name}-ort-int8", _INT8_SOURCES, fill) / _MODEL_FILE
