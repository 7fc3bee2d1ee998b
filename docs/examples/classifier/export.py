"""Exports ResNet-18, and calibrates it once, so that a C++ build needs no Python and no samples."""

import argparse
from pathlib import Path

import timm
import torch

import precast


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder of typical JPEG or PNG files")
    parser.add_argument("-o", dest="folder", type=Path, required=True)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)

    model = timm.create_model("resnet18.a1_in1k", pretrained=True).eval()
    exported = options.folder / "resnet18.pt2"
    torch.export.save(torch.export.export(model, (torch.zeros(1, 3, 224, 224),)), exported)
    program = precast.compile(
        exported,
        quantize="w8a8",
        calibration=options.pictures,
        image_crop=True,
        image_mean=model.pretrained_cfg["mean"],
        image_std=model.pretrained_cfg["std"],
        save_encodings=options.folder / "resnet18.json",
    )
    print(program.summary)


if __name__ == "__main__":
    main()
