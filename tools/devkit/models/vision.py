"""Image networks in every exported form, with a photograph and PyTorch's output for it.

The folders have the same files as those of `hub`.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from devkit import checkout, tensors
from devkit.cache import cached_directory
from devkit.models import hub, store
from devkit.models.catalog import INPUT_NAME

_STATISTICS_SAMPLES = 4
# Two photographs whose outputs agree better than this would hide most faults.
_MAX_SIMILARITY_DB = 30
_HERE = Path(__file__).parent
_SOURCES = [
    *(_HERE / name for name in ("vision.py", "seeding.py", "photos.py")),
    *(checkout.REQUIREMENTS / name for name in ("torch.txt", "torch-conda.txt")),
]


@dataclass(frozen=True)
class VisionModel:
    # A builder in torchvision.models, whose weights are seeded, or a trained model of timm.
    architecture: str
    options: dict[str, Any] = field(default_factory=dict)
    is_trained: bool = False


_NO_BACKBONE_WEIGHTS = {"weights_backbone": None}
_SMALL_VIT = {"num_layers": 4, "num_heads": 6, "hidden_dim": 384, "mlp_dim": 1536}

VISION_MODELS = {
    "resnet18": VisionModel("resnet18.a1_in1k", is_trained=True),
    "mobilenet_v2": VisionModel("mobilenet_v2"),
    "lraspp": VisionModel("segmentation.lraspp_mobilenet_v3_large", _NO_BACKBONE_WEIGHTS),
    "shufflenet_v2": VisionModel("shufflenet_v2_x1_0"),
    "vit": VisionModel("VisionTransformer", {"image_size": 224, "patch_size": 16, **_SMALL_VIT}),
    "swin_t": VisionModel("swin_t"),
    "convnext_tiny": VisionModel("convnext_tiny"),
    "deeplabv3": VisionModel("segmentation.deeplabv3_mobilenet_v3_large", _NO_BACKBONE_WEIGHTS),
    "googlenet": VisionModel("googlenet", {"aux_logits": False, "init_weights": False}),
    "squeezenet": VisionModel("squeezenet1_1"),
    "mobilenet_v3": VisionModel("mobilenet_v3_small"),
    "efficientnet": VisionModel("efficientnet_b0"),
    "regnet": VisionModel("regnet_y_400mf"),
    "mnasnet": VisionModel("mnasnet1_0"),
    "resnet50": VisionModel("resnet50.a1_in1k", is_trained=True),
    "resnext": VisionModel("resnext50_32x4d"),
    "densenet": VisionModel("densenet121"),
}


def fetch(name: str) -> Path:
    return cached_directory(f"models/vision/{name}", _SOURCES, lambda to: _fill(name, to))


def build(name: str) -> Any:
    """The network, with its library's own initial weights unless it is trained."""
    import torch

    model = VISION_MODELS[name]
    if model.is_trained:
        import timm

        return timm.create_model(model.architecture, pretrained=True).eval()

    import operator

    import torchvision

    torch.manual_seed(0)
    return operator.attrgetter(model.architecture)(torchvision.models)(**model.options).eval()


def _fill(name: str, directory: Path) -> None:
    import torch

    from devkit.models import seeding

    samples = tensors.load_samples(store.samples("calibration"))[:_STATISTICS_SAMPLES]
    photographs = torch.from_numpy(np.concatenate([sample[INPUT_NAME] for sample in samples]))
    network = build(name)
    if not VISION_MODELS[name].is_trained:
        seeding.enliven(network, photographs)

    image, other = photographs[:1].clone(), photographs[1:2]
    expected = _run(network, image)
    if not tensors.sqnr_db(expected, _run(network, other)) < _MAX_SIMILARITY_DB:
        raise RuntimeError(f"{name} gives nearly the same output for different photographs")
    tensors.save(directory / hub.INPUTS_FILE, {INPUT_NAME: image.numpy()})
    tensors.save(directory / hub.EXPECTED_FILE, {"output": expected})

    program = torch.export.export(network, (image,))
    for file, form in zip(hub.PT2_FILES, (program, program.run_decompositions()), strict=True):
        torch.export.save(form, directory / file)
    torch.onnx.export(program, (image,), directory / hub.MODEL_FILE, verbose=False)


def _run(network: Any, image: Any) -> tensors.Array:
    import torch

    with torch.no_grad():
        output = network(image)
    # Segmentation gives a dictionary.
    return np.asarray(output["out"] if isinstance(output, dict) else output)
