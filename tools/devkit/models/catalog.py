"""Which reference models there are, and where each comes from."""

from dataclasses import dataclass
from typing import Literal

INPUT_NAME = "input"
OUTPUT_NAME = "logits"
BATCH_DIMENSION = "batch"


@dataclass(frozen=True)
class Recipe:
    # timm gives trained weights from the Hugging Face hub; torchvision's are seeded.
    library: Literal["timm", "torchvision"]
    architecture: str
    # The TorchScript exporter, with BATCH_DIMENSION left open.
    legacy_exporter: bool = False


BENCHMARKED = {
    "resnet18": Recipe("timm", "resnet18.a1_in1k"),
    "resnet50": Recipe("timm", "resnet50.a1_in1k"),
    "mobilenet_v2": Recipe("torchvision", "mobilenet_v2"),
}

# Nothing is tuned for these, so they show whether the compiler is general.
OTHER_FAMILIES = {
    "mobilenet_v3_small": Recipe("torchvision", "mobilenet_v3_small"),
    "resnext50_32x4d": Recipe("torchvision", "resnext50_32x4d"),
    "efficientnet_b0": Recipe("torchvision", "efficientnet_b0"),
    "squeezenet1_1": Recipe("torchvision", "squeezenet1_1"),
    "densenet121": Recipe("torchvision", "densenet121"),
    "regnet_y_400mf": Recipe("torchvision", "regnet_y_400mf"),
    "resnet18_legacy": Recipe("torchvision", "resnet18", legacy_exporter=True),
}

RECIPES = BENCHMARKED | OTHER_FAMILIES
