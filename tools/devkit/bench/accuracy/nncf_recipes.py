"""The ways in which NNCF's guide suggests quantizing a model to 8 bits."""

from functools import partial
from pathlib import Path

from devkit import checkout, tensors
from devkit.bench.accuracy.subjects import Subject
from devkit.bench.open_vino import import_nncf, openvino
from devkit.cache import cached_directory

nncf = import_nncf()

_MODEL_FILE = "model.xml"

# The mixed preset gives activations a zero point. Transformer mode has it, and smooths them too.
_FOR_CONVOLUTIONS = {"default": {}, "mixed": {"preset": nncf.QuantizationPreset.MIXED}}
_FOR_TRANSFORMERS = {"transformer": {"model_type": nncf.ModelType.TRANSFORMER}}


def quantize(subject: Subject, only: str | None = None) -> dict[str, Path]:
    """A cached model for each recipe that suits the subject, or for `only` that one."""

    def fill(options: dict[str, object], directory: Path) -> None:
        samples = tensors.load_samples(subject.calibration)
        model = openvino.Core().read_model(subject.model)
        quantized = nncf.quantize(model, nncf.Dataset(samples), subset_size=len(samples), **options)
        openvino.save_model(quantized, directory / _MODEL_FILE, compress_to_fp16=False)

    recipes = _FOR_TRANSFORMERS if subject.is_transformer else _FOR_CONVOLUTIONS
    sources = [Path(__file__), checkout.REQUIREMENTS / "openvino.txt", *subject.sources]
    return {
        name: cached_directory(f"peers/{subject.name}-nncf-{name}", sources, partial(fill, options))
        / _MODEL_FILE
        for name, options in recipes.items()
        if only in (None, name)
    }
