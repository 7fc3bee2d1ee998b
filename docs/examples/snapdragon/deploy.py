"""Compiles ResNet-18 for the NPUs of two Snapdragons, and for the CPU of any other phone.

It checks the result on the simulator. docs/android.md says what else an app ships.
"""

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
    exported = torch.export.export(model, (torch.zeros(1, 3, 224, 224),))
    settings = model.pretrained_cfg
    reading = {"image_crop": True, "image_mean": settings["mean"], "image_std": settings["std"]}
    program = precast.compile(
        exported,
        output=options.folder / "resnet18.precast",
        quantize="w8a8",
        calibration=options.pictures,
        delegate="qnn",
        soc=["SM8550", "SM8650"],
        require_full_delegation=True,
        cpu_alternative=True,
        # With this machine among them, the very same file can be measured here.
        target=["aarch64-linux-android", "aarch64-linux-android+dotprod", "host"],
        **reading,
    )
    print(program.summary)

    # Pictures that did not calibrate it would say more.
    errors = precast.compare(exported, program, options.pictures, **reading)
    print(f"On the simulator: {errors['outputs'][0]['sqnr_db']:.1f} dB")
    precast.report(program, options.folder / "report.html", comparison=errors)


if __name__ == "__main__":
    main()
