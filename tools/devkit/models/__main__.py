"""Makes the reference models and their samples, and prints where they are."""

import argparse

from devkit.models import store
from devkit.models.catalog import BENCHMARKED, RECIPES


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/dev export-models", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: {', '.join(RECIPES)}")
    names = parser.parse_args().names or list(RECIPES)
    if unknown := [name for name in names if name not in RECIPES]:
        parser.error(f"unknown model {unknown[0]}; choose from {', '.join(RECIPES)}")

    print(store.samples("calibration"))
    print(store.samples("evaluation"))
    for name in names:
        print(store.float_model(name))
        if name in BENCHMARKED:
            print(store.onnx_runtime_int8_model(name))


if __name__ == "__main__":
    main()
